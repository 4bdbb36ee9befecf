sound_play(sound

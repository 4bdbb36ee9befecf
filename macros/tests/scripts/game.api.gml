sound_play(sound)
max_players = 4

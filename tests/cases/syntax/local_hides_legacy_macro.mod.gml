#macro snd global.sounds

#define init
snd = "all sounds"
play("one sound")
trace(snd)

#define play(snd)
trace(snd)

#pragma using tools.mod
#pragma include part.gml
#macro hp global.hp
#macro span
    hi - lo;
#define step(new) if new = 1 hp = span / from_part else hp = 'dir\'
for var i = 0; i < 3; i++ { total = 1 hp += [1 2][i] }
do { var late = late_name } while (late)
if (fork()) { wait(1) exit }
if (new) (other).x = 0.x
if ("k" not in self) ++new
var sound_play = tool(tool_count++);
sound_play(sound_play)
if new var sometimes = 1
return sometimes
/*
#define hidden

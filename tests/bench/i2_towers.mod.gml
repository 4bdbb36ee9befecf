// Game entities: towers shoot creeps that march in their own `on_step`, and sparks fade out.
// Steps touch only their own instance and totals, so the order of instances does not matter.
#macro FRAMES 9000
#macro RANGE 60

#define init
global.seed = 77003;
global.leaked = 0;
global.bounty = 0;
global.glow = 0;
var n = 0;
repeat (24) {
    with instance_create(40 + (n mod 8) * 80, 60 + (n div 8) * 120, CustomObject) {
        name = "Tower";
        reload = n mod 6;
    }
    n++;
}
repeat (FRAMES) {
    wait 1;
    repeat (3) creep_create(roll(360));
    towers_fire();
}
wait 1;
trace(global.leaked);
trace(global.bounty);
trace(global.glow);

#define roll(n)
global.seed = (global.seed * 48271) mod 2147483647;
return global.seed mod n;

#define creep_create(lane)
with instance_create(0, lane, CustomObject) {
    name = "Creep";
    pace = 1 + roll(3);
    life = 20 + roll(60);
    stun = 0;
    age = 0;
    on_step = creep_step;
}

#define creep_step
age++;
if stun > 0 stun--; else x += pace;
y += ((age div 16) mod 2 = 0) ? 1 : -1;
if life <= 0 {
    global.bounty += x;
    instance_destroy();
} else if x >= 640 {
    global.leaked++;
    instance_destroy();
}

#define spark_step
y -= 1;
fade -= 1;
global.glow += fade;
if fade <= 0 instance_destroy();

#define towers_fire
var creeps = instances_matching(CustomObject, "name", "Creep");
with instances_matching(CustomObject, "name", "Tower") {
    if reload > 0 {
        reload--;
        continue;
    }
    reload = 5;
    var struck = 0;
    with creeps if abs(x - other.x) + abs(y - other.y) < RANGE {
        life -= 1;
        stun = 1;
        struck++;
    }
    with instance_create(x, y, CustomObject) {
        name = "Spark";
        fade = 10 + struck;
        on_step = spark_step;
    }
}

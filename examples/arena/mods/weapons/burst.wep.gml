#define weapon_name
return "BURST RIFLE";

#define weapon_load
return 30;

#define weapon_fire
repeat (4) {
    if (!instance_exists(self)) exit;
    shoot(image_angle, 16, 1.5);
    wait 3;
}

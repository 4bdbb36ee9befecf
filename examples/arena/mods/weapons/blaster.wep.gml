// A weapon is three scripts. `self` is the player, whose `image_angle` is the aim.

#define weapon_name
return "BLASTER";

#define weapon_load
return 11;

#define weapon_fire
shoot(image_angle + random_range(-2, 2), 12, 2);

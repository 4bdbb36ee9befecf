#define weapon_name
return "BURST RIFLE";

#define weapon_fire
repeat (3) {
    shoot(0, mod_script_call("mod", "perks", "damage", 3));
    wait 2;
}

// A weapon in the mods' legacy dialect.

#define weapon_name
return "burst rifle";

#define weapon_fire(target)
// The copy that `fork` makes fires the burst, and the caller goes on at once.
if (fork()) {
    repeat (3) {
        if (instance_exists(target)) mod_script_call("mod", "arena", "hit", target, 2);
        wait 2;
    }
    exit;
}

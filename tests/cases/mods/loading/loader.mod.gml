#define init
trace(mod_sideload(), mod_exists("weapon", "Big Gun"));
wait mod_load("WEPS\big" + " gun.wep");
trace(current_frame, mod_get_names("weapon"), code_is_compiled() == mod_script_call("weapon", "Big Gun", "is_compiled"));
mod_loadlive("weps/Big Gun.wep.gml");
mod_unload("big gun.wep");
wait 3;
mod_loadtext("Extras");
mod_load("nothing");
trace(mod_get_names("mod"), mod_get_names("weapon"));
mod_unload(mod_current);
trace("runs on until it waits");
wait 1;
trace("never");

#define cleanup
trace("loader cleanup");
mod_unload(mod_current);

#define init
trace(mod_exists("mod", "pack tools"), mod_variable_get("mod", "PACK TOOLS", "level"));
trace(mod_script_call("mod", "pack tools", "own_name"));
trace(script_ref_call(["mod", "pack tools", "own_name"]));
trace(mod_script_exists("mod", "pack tools", "OWN_NAME"));

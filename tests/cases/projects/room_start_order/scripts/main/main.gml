#macro GREETING "show_debug_message($\"pragma {level}\");"
gml_pragma("global", "globalvar level; level = 3;" + GREETING);
// Instance names are usable before the room starts, those of other rooms too.
global.first_crate = inst_first;
show_debug_message([instance_exists(inst_first), instance_exists(inst_elsewhere)]);

// Each audio group's name is a constant that holds its index.
show_debug_message([audiogroup_default, audiogroup_music]);

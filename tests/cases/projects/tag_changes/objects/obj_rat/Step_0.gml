// Changed tags and built-in globals are part of a save.
show_debug_message([asset_get_tags(obj_rat), asset_get_tags(obj_bat), score]);

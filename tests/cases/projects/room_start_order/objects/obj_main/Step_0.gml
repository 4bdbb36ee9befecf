show_debug_message([instance_number(all), instance_number(obj_crate)]);
// The id table grows around the inactive instances.
repeat (300) instance_create_depth(50, 0, 0, obj_crate);
instance_destroy(obj_crate);
instance_create_depth(40, 0, 0, obj_crate);
show_debug_message([instance_number(obj_crate), inst_first.x]);
instance_activate_object(inst_second);
instance_activate_all();
show_debug_message(list_positions());
instance_deactivate_region(15, -5, 10, 10, true, true);
show_debug_message(list_positions());

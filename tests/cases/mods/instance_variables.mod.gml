#define init
var first = instance_create(0, 0, CustomProjectile), second = instance_create(10, 0, CustomObject);
var third = instance_create(20, 0, CustomProjectile);
with (second) {
    trace(alarm0, alarm_get(3));
    alarm3 = 5;
    alarm_set(0, 2);
    trace(alarm0, alarm_get(3), bbox_left, bbox_right, sprite_width, image_number);
    instance_change(CustomSlash, true);
    trace(object_get_name(object_index), instance_number(CustomObject), alarm3);
}
trace(instance_find(CustomProjectile, 1) == second, instance_number(CustomProjectile));
trace(instances_matching_gt(CustomProjectile, "bbox_left", 15)[0] == third);
with (first) {
    trace(distance_to_object(CustomProjectile), distance_to_point(3, 4), place_meeting(10, 0, all));
    x = 13;
    move_snap(8, 8);
    move_towards_point(16, 100, 4);
    trace(x, direction, vspeed);
    current_time_scale = 0.5;
    trace(speed_raw);
    speed_raw = 3;
    motion_add_ct(270, 4);
    wait 0.5;
    wait 0.5;
    trace(speed, y, alarm0);
}

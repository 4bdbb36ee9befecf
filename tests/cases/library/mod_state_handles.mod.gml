// Structure handles are wrappers, and are true whatever their index (NTT scripting/API-DS.dmd).
var list = ds_list_create(), grid = ds_grid_create(1, 1);
if (list) trace("truthy", ds_grid_valid(list), ds_grid_valid(grid), buffer_valid(buffer_create(1, buffer_fixed, 1) + 0));

// Reading the seed does not change the sequence, and a saved seed survives many draws.
random_set_seed(5);
var initial_seed = random_get_seed(), expected = [random(1), random(1)];
random_set_seed(initial_seed);
random(1);
random_get_seed();
trace(initial_seed, random(1) == expected[1]);
repeat (1000) random(1);
var saved_seed = random_get_seed();
expected = irandom(1000000);
random_set_seed(saved_seed);
trace(saved_seed > 0, irandom(1000000) == expected);

// Only the first write to maxhealth sets my_health, and only for CustomEnemy (NTT ref/CustomEnemy.gml).
var enemy_instance = instance_create(0, 0, CustomEnemy), plain = instance_create(0, 0, CustomObject);
trace(enemy_instance.maxhealth, enemy_instance.my_health, enemy_instance.candie);
enemy_instance.maxhealth = 3;
var first_health = enemy_instance.my_health;
enemy_instance.my_health = 2;
enemy_instance.maxhealth = 7;
plain.my_health = 9;
plain.maxhealth = 4;
trace(first_health, enemy_instance.maxhealth, enemy_instance.my_health, plain.my_health);

// NTT scripting/NTT-TimeScale.dmd.
current_time_scale = 0.5;
wait 0.5;
trace(current_frame, current_frame_is_active(), current_frame_get_repeat());
wait 0.5;
trace(current_frame, current_frame_is_active(), current_frame_get_repeat());
current_time_scale = 2.5;
wait 1;
trace(current_frame, current_frame_get_repeat());

#pragma gml 1
#define init
global.list = ds_list_create();
global.map = ds_map_create();
global.grid = ds_grid_create(1, 1);
global.buffer = buffer_create(1, buffer_fixed, 1);
global.destroyed = ds_list_create();
ds_list_destroy(global.destroyed);

#define get_validity
return string(ds_list_valid(global.list)) + string(ds_map_valid(global.map))
    + string(ds_grid_valid(global.grid)) + string(buffer_valid(global.buffer))
    + string(ds_list_valid(global.destroyed));

#define is_first_list_valid_by_number
return ds_list_valid(0);

#define replace_list
ds_list_destroy(global.list);
global.list = ds_list_create();

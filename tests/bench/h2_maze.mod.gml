// Data structures: carve mazes with a ds_stack, flood them with a ds_queue, tally loot in a ds_map.
#macro SIZE 48
#macro MAZES 700

#define init
global.seed = 77003;
global.step_x = [1, 0, -1, 0];
global.step_y = [0, 1, 0, -1];
global.loot = ["ammo", "medkit", "rads", "chest", "mimic", "nothing", "key"];
var doors = ds_grid_create(SIZE, SIZE), tally = ds_map_create(), checksum = 0;
repeat (MAZES) {
    maze_carve(doors);
    checksum = (checksum * 33 + maze_flood(doors, tally)) mod 999999937;
}
trace(checksum);
trace(tally[? "ammo"]);
trace(tally[? "key"]);

#define roll
global.seed = (global.seed * 48271) mod 2147483647;
return global.seed mod argument0;

#define maze_carve
/// Each cell gets one bit for each open side.
var doors = argument0, trail = ds_stack_create(), options = ds_list_create();
ds_grid_clear(doors, 0);
ds_stack_push(trail, 0);
while !ds_stack_empty(trail) {
    var cell = ds_stack_top(trail), cx = cell mod SIZE, cy = cell div SIZE;
    ds_list_clear(options);
    for (var side = 0; side < 4; side += 1) {
        var nx = cx + global.step_x[side], ny = cy + global.step_y[side];
        if nx >= 0 and ny >= 0 and nx < SIZE and ny < SIZE and doors[# nx, ny] = 0 {
            ds_list_add(options, side);
        }
    }
    if ds_list_empty(options) {
        ds_stack_pop(trail);
    } else {
        side = options[| roll(ds_list_size(options))];
        nx = cx + global.step_x[side];
        ny = cy + global.step_y[side];
        doors[# cx, cy] |= 1 << side;
        doors[# nx, ny] |= 1 << ((side + 2) mod 4);
        ds_stack_push(trail, ny * SIZE + nx);
    }
}
ds_stack_destroy(trail);
ds_list_destroy(options);

#define maze_flood
/// Returns the distance to the farthest cell.
var doors = argument0, tally = argument1, open = ds_queue_create(), seen = ds_map_create(), far = 0;
ds_queue_enqueue(open, 0);
ds_map_add(seen, 0, 0);
do {
    var cell = ds_queue_dequeue(open), sides = ds_grid_get(doors, cell mod SIZE, cell div SIZE);
    far = ds_map_find_value(seen, cell);
    var find = global.loot[(far + cell) mod 7];
    if ds_map_exists(tally, find) tally[? find] += 1; else tally[? find] = 1;
    var side = 0;
    repeat 4 {
        var next = cell + global.step_x[side] + global.step_y[side] * SIZE;
        if (sides & (1 << side)) != 0 and !ds_map_exists(seen, next) {
            ds_map_add(seen, next, far + 1);
            ds_queue_enqueue(open, next);
        }
        side += 1;
    }
} until ds_queue_empty(open);
ds_queue_destroy(open);
ds_map_destroy(seen);
return far;

// The assertions that the suites call. Each records a failure and returns a bool; none throws.

function check(holds, found, expected, note) {
    if (!holds) record_failure($"{note}: found {found}, expected {expected}");
    return holds;
}

function assert_equals(a, b, note) { return check(a == b, a, b, note); }
function assert_not_equals(a, b, note) { return check(a != b, a, "another value", note); }
function assert_less(a, b, note) { return check(a < b, a, $"< {b}", note); }
function assert_less_or_equal(a, b, note) { return check(a <= b, a, $"<= {b}", note); }
function assert_greater(a, b, note) { return check(a > b, a, $"> {b}", note); }
function assert_greater_or_equal(a, b, note) { return check(a >= b, a, $">= {b}", note); }
function assert_any_of(a, choices, note) { return check(array_contains(choices, a), a, choices, note); }
function assert_nan(a, note) { return check(is_nan(a), a, NaN, note); }
function assert_true(a, note) { return assert_equals(a, true, note); }
function assert_false(a, note) { return assert_equals(a, false, note); }
function assert_null(a, note) { return assert_equals(a, pointer_null, note); }
function assert_not_null(a, note) { return assert_not_equals(a, pointer_null, note); }
function assert_undefined(a, note) { return assert_equals(a, undefined, note); }
function assert_not_undefined(a, note) { return assert_not_equals(a, undefined, note); }
function assert_typeof(a, type, note) { return assert_equals(typeof(a), type, note); }

function error_from(body) {
    try {
        body();
    } catch (error) {
        return string(error);
    }
    return "";
}

function assert_throw(body, note) { return check(error_from(body) != "", "no error", "one", note); }
function assert_not_throws(body, note) { return assert_equals(error_from(body), "", note); }

function alike(a, b) {
    if (is_array(a) && is_array(b)) {
        var size = array_length(a);
        for (var i = 0; i < min(size, array_length(b)); i++) {
            if (!alike(a[i], b[i])) return false;
        }
        return size == array_length(b);
    }
    if (typeof(a) == "struct" && typeof(b) == "struct") return alike(struct_entries(a), struct_entries(b));
    return a == b;
}

function assert_alike(a, b, note) { return check(alike(a, b), a, b, note); }

function assert_array_equals(a, b, note) { return assert_alike(a, b, note); }
function assert_struct_equals(a, b, note) { return assert_alike(a, b, note); }

// Some tests pass a count in place of the array.
function assert_array_length(array, size, note) {
    return assert_equals(is_array(array) ? array_length(array) : array, size, note);
}

function assert_array_contains_all(array, values, note) {
    return check(array_contains_ext(array, values, true), array, values, note);
}

// Each structure is compared as an array of what it holds.

function struct_entries(struct) {
    var entries = struct_get_names(struct);
    array_sort(entries, true);
    for (var i = 0; i < array_length(entries); i++) entries[i] = [entries[i], struct[$ entries[i]]];
    return entries;
}

function list_entries(list) {
    var entries = [];
    for (var i = 0; i < ds_list_size(list); i++) {
        var value = list[| i];
        if (ds_list_is_list(list, i)) value = list_entries(value);
        else if (ds_list_is_map(list, i)) value = map_entries(value);
        array_push(entries, value);
    }
    return entries;
}

function map_entries(map) {
    var entries = ds_map_keys_to_array(map);
    array_sort(entries, true);
    for (var i = 0; i < array_length(entries); i++) {
        var key = entries[i], value = map[? key];
        if (ds_map_is_list(map, key)) value = list_entries(value);
        else if (ds_map_is_map(map, key) && ds_exists(value, ds_type_map)) value = map_entries(value);
        entries[i] = [key, value];
    }
    return entries;
}

function grid_entries(grid) {
    var columns = [];
    for (var column = 0; column < ds_grid_width(grid); column++) {
        for (var row = 0; row < ds_grid_height(grid); row++) columns[column][row] = grid[# column, row];
    }
    return columns;
}

function queue_entries(queue) {
    var entries = [];
    repeat (ds_queue_size(queue)) {
        array_push(entries, ds_queue_dequeue(queue));
        ds_queue_enqueue(queue, array_last(entries));
    }
    return entries;
}

function stack_entries(stack) {
    var entries = [];
    repeat (ds_stack_size(stack)) array_push(entries, ds_stack_pop(stack));
    for (var i = array_length(entries) - 1; i >= 0; i--) ds_stack_push(stack, entries[i]);
    return entries;
}

function assert_list_size(list, size, note) { return assert_equals(ds_list_size(list), size, note); }
function assert_list_empty(list, note) { return assert_true(ds_list_empty(list), note); }
function assert_list_equals_array(list, array, note) { return assert_alike(list_entries(list), array, note); }
function assert_map_size(map, size, note) { return assert_equals(ds_map_size(map), size, note); }
function assert_map_empty(map, note) { return assert_true(ds_map_empty(map), note); }
function assert_map_equals(a, b, note) { return assert_alike(map_entries(a), map_entries(b), note); }
function assert_grid_equals(a, b, note) { return assert_alike(grid_entries(a), grid_entries(b), note); }
function assert_grid_not_equals(a, b, note) { return assert_false(alike(grid_entries(a), grid_entries(b)), note); }
function assert_queue_size(queue, size, note) { return assert_equals(ds_queue_size(queue), size, note); }
function assert_queue_equals(a, b, note) { return assert_alike(queue_entries(a), queue_entries(b), note); }
function assert_queue_equals_array(queue, array, note) { return assert_alike(queue_entries(queue), array, note); }
function assert_stack_size(stack, size, note) { return assert_equals(ds_stack_size(stack), size, note); }
function assert_stack_equals(a, b, note) { return assert_alike(stack_entries(a), stack_entries(b), note); }

// `pairs` is a key, its value, the next key and so on.
function assert_map_equals_array(map, pairs, note) {
    var holds = assert_map_size(map, array_length(pairs) / 2, note);
    for (var i = 0; i < array_length(pairs); i += 2) {
        holds = assert_equals(map[? pairs[i]], pairs[i + 1], note) && holds;
    }
    return holds;
}

// `cells` is in row-major order.
function assert_grid_equals_array(grid, cells, note) {
    var actual = [];
    for (var row = 0; row < ds_grid_height(grid); row++) {
        for (var column = 0; column < ds_grid_width(grid); column++) array_push(actual, grid[# column, row]);
    }
    return assert_alike(actual, cells, note);
}

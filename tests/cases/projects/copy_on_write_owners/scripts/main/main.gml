// An assignment writes in place only to an array that the same variable of the same function owns.
var original = [1, 2];
var copy = original;
copy[0] = 9;
show_debug_message([original, copy]);

// The owner writes in place, also after the array has grown.
var owner = [0];
var alias = owner;
owner[0] = 5;
owner[3] = 7;
owner[1] = 6;
show_debug_message(alias);

// Every array on the path is copied, and none after an accessor.
function set_cell(grid) { grid[0][0] = 9; return grid; }
function set_cell_in_place(grid) { grid[@ 0][@ 0] = 8; }
var cells = [[1], [2]];
show_debug_message([cells, set_cell(cells)]);
set_cell_in_place(cells);
show_debug_message(cells);

// Compound assignments and increments copy too.
var counts = [1, 1];
var added = counts;
added[0] += 2;
var previous = added[1]++;
show_debug_message([counts, added, previous]);
var empty = [undefined];
var filled = empty;
filled[0] ??= 4;
show_debug_message([empty, filled]);

function set_argument() { argument[argument_count - 1][0] = 2; return argument[0]; }
var passed = [1];
show_debug_message([passed, set_argument(passed)]);

// An unset variable becomes an array.
var created;
created[0][1] = 3;
show_debug_message(created);

// The right side is evaluated before the copy is made.
var source = [1];
var nested = source;
nested[0] = nested;
show_debug_message(nested);

// A write is not lost when the right side replaces the array with a copy.
function set_second() { global.pair[1] = 2; return 1; }
global.pair = [0, 0];
global.pair[0] = set_second();
show_debug_message(global.pair);

// A library function's result has no owner.
var fresh = array_create(1);
var before = fresh;
fresh[0] = 1;
show_debug_message([before, fresh]);

// Every instance is placed before the first Create event. An inactive one still gets its own.
show_debug_message([instance_number(all), inst_first.solid, global.first_crate.x, level - 3]);
instance_deactivate_all(true);

function list_positions() {
    var positions = [];
    with (obj_crate) array_push(positions, x);
    return positions;
}

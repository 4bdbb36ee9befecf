// In a project, a write to an undeclared argument that was not passed is an error.
function write_second() {
    argument1 = 6;
    return argument1;
}
show_debug_message(write_second(1, 2));
try { write_second(1); } catch (error) { show_debug_message(error.message); }

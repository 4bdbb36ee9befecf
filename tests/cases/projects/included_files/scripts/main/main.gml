function read_line(path) {
    var file = file_text_open_read(path);
    var line = file_text_read_string(file);
    file_text_close(file);
    return line;
}
show_debug_message([
    file_exists("dialogue/intro.txt"),
    file_exists(working_directory + "DIALOGUE\\Intro.txt"),
    file_exists("excluded.txt"),
    directory_exists("dialogue"),
    file_exists("dialogue"),
]);
show_debug_message(read_line("dialogue/intro.txt"));
show_debug_message([file_find_first("dialogue/*.txt", fa_none), file_find_next()]);

// A saved file hides the included one until it is deleted.
var file = file_text_open_write("dialogue/intro.txt");
file_text_write_string(file, "saved");
file_text_close(file);
show_debug_message(read_line("dialogue/intro.txt"));
file_delete("dialogue/intro.txt");
show_debug_message(read_line("dialogue/intro.txt"));

#define init
trace(file_loaded("save.txt"), string_load("save.txt"), file_size("save.txt"));
wait file_load(["save.txt"]);
trace(file_loaded("save.txt"), file_exists("save.txt"));
string_save("hi", "notes/Save.txt");
trace(string_load("notes\save.txt"), file_load_bytes("../../data/mod_files.mod/notes/save.txt"));
var found = [];
wait file_find_all("notes", found);
trace(found);
// A file beside the mod cannot be deleted, but stops existing for it.
trace(file_exists("mod_files.out"));
file_delete("mod_files.out");
trace(file_exists("mod_files.out"));
file_load("mod_files.out");
trace(file_exists("mod_files.out"));

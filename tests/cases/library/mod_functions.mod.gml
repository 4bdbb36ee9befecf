#define init
trace(is_real(true), is_double(true), real("1.5"), real("junk"));
var a = [1, 2, 1, 3];
trace(array_find_index(a, 1), array_find_index_ext(a, 1, 1), array_find_last_index_ext(a, 1, 2), array_find_index(0, 0));
array_reverse(a);
trace(a, array_slice(a, 2, 9), native_array_reverse(a));
var rows = [["b", 2], ["a", 9], ["c", 2]];
array_sort_sub(rows, 1, false);
trace(rows);

var thing = { b: 1, a: undefined };
var copy = lq_clone(thing);
lq_set(copy, "c", 3);
lq_delete(copy, "b");
trace(thing, copy, lq_size(copy), lq_get_key(copy, 1), lq_get_value(copy, 1), lq_get_key(copy, 2));
trace(lq_get(5, "a"), lq_defget("text", "a", 7), lq_defget(thing, "a", 7), lq_exists(thing, "a"), lq_exists(5, "a"));
trace(variable_instance_get(noone, "a", "none"), variable_instance_get(thing, "b", "none"));
trace(ds_list_to_array(string_split_list("a|b", "|")), ds_list_to_array(variable_instance_get_names(thing, ds_list_create())));

var reference = script_ref_create(subtract, 10);
trace(reference, script_ref_call(reference, 4), script_ref_call(["mod", "absent", "subtract"]));
trace(mod_get_names("mod"), mod_exists("mod", thing), mod_variable_set("mod", "absent", "a", 1), script_get_index("absent"));

#define subtract(a, b)
return a - b;

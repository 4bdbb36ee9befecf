// The first write copies the array of the Create event. Later ones are in place, across saves too.
values[0] += 1;
if (values[0] == 1) alias = values;
show_debug_message(alias);

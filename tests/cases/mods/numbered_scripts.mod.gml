#define init
for (var i = 1; script_get_name(i) != undefined; i++) trace(script_ref_call(script_ref_create(i)));
trace(script_ref_create(0), script_get_name(second));

#define second
return "b";

#define another
return "a";

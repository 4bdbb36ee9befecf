#define init
trace("gun init");
wait 2;
trace("gun was left loaded");

#define is_compiled
return code_is_compiled();

#define cleanup
trace("gun cleanup");

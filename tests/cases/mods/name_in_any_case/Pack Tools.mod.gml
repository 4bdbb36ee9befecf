#define init
global.level = 3;

#define own_name
return mod_current;

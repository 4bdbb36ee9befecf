#define init
trace("the folder loads");

// Nothing after a failed statement has an effect, and the trace names that statement's line.
#define init
global.count = 0;
global.list = [0];
mod_script_call("mod", mod_current, "report");
if (fork()) { wait 1; outer(); exit; }
wait 2;
report();

#define outer
global.count += 1;
inner(1);
global.count += 10;
inner(2);

#define inner(step)
global.list[0] += step;
var lost = global.list[7];
global.list[0] = 100;
global.count = lost;
array_push(global.list, instance_create(0, 0, CustomObject));
trace("not reached");

#define report
trace(global.count, array_length(global.list), global.list[0], instance_number(CustomObject));

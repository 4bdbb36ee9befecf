#define init
on_hit = step
on_hit()
Step()
id = 1
with ({}) id = 2
#define step

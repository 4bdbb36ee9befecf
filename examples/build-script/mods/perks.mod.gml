#define init
global.bonus = 1;

#define damage(base)
return base + global.bonus;

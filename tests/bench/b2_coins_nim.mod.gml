// Function calls: ways to give change, and a take-away game solved by mutual recursion.
#macro AMOUNT 640
#macro STONES 29

#define init
global.positions = 0;
trace(count_change(AMOUNT, 6));
trace(best_move(STONES, 0));
trace(global.positions);

#define coin_value
switch (argument0) {
    case 1: return 1;
    case 2: return 5;
    case 3: return 10;
    case 4: return 25;
    case 5: return 50;
}
return 100;

#define count_change
var amount = argument0, kinds = argument1;
if amount = 0 return 1;
if amount < 0 or kinds = 0 return 0;
return count_change(amount, kinds - 1) + count_change(amount - coin_value(kinds), kinds);

#define take_bonus(stones, taken)
return (stones * taken) mod 7;

#define best_move
/// best_move(stones, points)
global.positions += 1;
if argument0 <= 0 return argument1;
var best = -1000, take = 1;
repeat (min(3, argument0)) {
    best = max(best, worst_move(argument0 - take, argument1 + take_bonus(argument0, take)));
    take += 1;
}
return best;

#define worst_move
/// worst_move(stones, points)
if argument0 <= 0 return argument1;
var worst = 1000, take = 1;
repeat (min(3, argument0)) {
    worst = min(worst, best_move(argument0 - take, argument1 - take_bonus(argument0, take)));
    take += 1;
}
return worst;

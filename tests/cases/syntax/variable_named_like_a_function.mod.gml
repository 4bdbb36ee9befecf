#define init
power = 3
var sign = -2
trace(power(power, 2), sign(sign))

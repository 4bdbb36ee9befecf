// A mod's `step` has a loop over structs, with a `trace` on a rare branch.
#define init
global.particles = [];
repeat (100) array_push(global.particles, { age: 0, rate: 0.5 });

#define step
subject();

#define subject
for (var i = 0; i < array_length(global.particles); i++) {
    var particle = global.particles[i];
    particle.age += particle.rate;
    if (i == 7 && particle.age == 1) trace("aged");
}

const FRAMES: usize = 9000;
const RANGE: i64 = 60;

struct Dice(i64);

impl Dice {
    fn new() -> Self {
        Dice(std::hint::black_box(77003))
    }
    fn roll(&mut self, n: i64) -> i64 {
        self.0 = self.0 * 48271 % 2147483647;
        self.0 % n
    }
}

enum Kind {
    Tower { reload: i64 },
    Creep { pace: i64, life: i64, stun: i64, age: i64 },
    Spark { fade: i64 },
}

struct Entity {
    x: i64,
    y: i64,
    kind: Kind,
}

#[derive(Default)]
struct Totals {
    leaked: i64,
    bounty: i64,
    glow: i64,
}

/// Returns whether the entity lives on.
fn step(e: &mut Entity, totals: &mut Totals) -> bool {
    match &mut e.kind {
        Kind::Tower { .. } => true,
        Kind::Creep { pace, life, stun, age } => {
            *age += 1;
            if *stun > 0 {
                *stun -= 1;
            } else {
                e.x += *pace;
            }
            e.y += if *age / 16 % 2 == 0 { 1 } else { -1 };
            if *life <= 0 {
                totals.bounty += e.x;
            } else if e.x >= 640 {
                totals.leaked += 1;
            }
            *life > 0 && e.x < 640
        }
        Kind::Spark { fade } => {
            e.y -= 1;
            *fade -= 1;
            totals.glow += *fade;
            *fade > 0
        }
    }
}

fn matching(world: &[Entity], test: impl Fn(&Kind) -> bool) -> Vec<usize> {
    (0..world.len()).filter(|&i| test(&world[i].kind)).collect()
}

fn towers_fire(world: &mut Vec<Entity>) {
    let creeps = matching(world, |kind| matches!(kind, Kind::Creep { .. }));
    for tower in matching(world, |kind| matches!(kind, Kind::Tower { .. })) {
        let Entity { x, y, kind: Kind::Tower { ref mut reload } } = world[tower] else { continue };
        if *reload > 0 {
            *reload -= 1;
            continue;
        }
        *reload = 5;
        let mut struck = 0;
        for &creep in &creeps {
            let e = &mut world[creep];
            if (e.x - x).abs() + (e.y - y).abs() < RANGE {
                if let Kind::Creep { life, stun, .. } = &mut e.kind {
                    *life -= 1;
                    *stun = 1;
                    struck += 1;
                }
            }
        }
        world.push(Entity { x, y, kind: Kind::Spark { fade: 10 + struck } });
    }
}

fn main() {
    let mut dice = Dice::new();
    let mut totals = Totals::default();
    let mut world: Vec<_> = (0..24)
        .map(|n| Entity {
            x: 40 + n % 8 * 80,
            y: 60 + n / 8 * 120,
            kind: Kind::Tower { reload: n % 6 },
        })
        .collect();
    for _ in 0..FRAMES {
        for _ in 0..3 {
            let (y, pace, life) = (dice.roll(360), 1 + dice.roll(3), 20 + dice.roll(60));
            world.push(Entity { x: 0, y, kind: Kind::Creep { pace, life, stun: 0, age: 0 } });
        }
        towers_fire(&mut world);
        world.retain_mut(|e| step(e, &mut totals));
    }
    println!("{}\n{}\n{}", totals.leaked, totals.bounty, totals.glow);
}

// Each script is an explicit state machine, queued under the frame it wakes on.
const COURIERS: i64 = 1500;
const ERRANDS: i64 = 100;

enum Stage {
    Idle,
    Fetching,
    Bringing,
    Paid,
}

struct Courier {
    stage: Stage,
    street: i64,
    parcel: i64,
    errands: i64,
    fare: i64,
    purse: i64,
}

enum Script {
    Courier(Courier),
    Sparkle { amount: i64, left: i64 },
}

#[derive(Default)]
struct Town {
    due: [Vec<Script>; 8],
    frame: usize,
    steps: i64,
    coins: i64,
    sparkles: i64,
}

impl Town {
    fn wait(&mut self, frames: i64, script: Script) {
        self.due[(self.frame + frames as usize) % 8].push(script);
    }

    fn resume_courier(&mut self, mut c: Courier) {
        loop {
            let (goal, rate) = match c.stage {
                Stage::Idle if c.errands == ERRANDS => return self.coins += c.purse,
                Stage::Idle => {
                    c.parcel = (c.parcel * 75 + 74) % 65537;
                    (c.stage, c.fare, c.errands) = (Stage::Fetching, 0, c.errands + 1);
                    continue;
                }
                Stage::Paid => {
                    self.wait(3, Script::Sparkle { amount: c.fare % 4, left: 2 });
                    (c.stage, c.purse) = (Stage::Idle, c.purse + c.fare);
                    continue;
                }
                Stage::Fetching => (c.parcel % 16, 2),
                Stage::Bringing => (c.parcel / 16 % 16, 1),
            };
            if c.street != goal {
                c.street += (goal - c.street).signum();
                c.fare += rate;
                self.steps += 1;
                return self.wait(1, Script::Courier(c));
            }
            if let Stage::Bringing = c.stage {
                c.stage = Stage::Paid;
                return self.wait(1 + c.parcel % 5, Script::Courier(c));
            }
            c.stage = Stage::Bringing;
        }
    }
}

fn main() {
    let mut town = Town::default();
    for number in 0..std::hint::black_box(COURIERS) {
        town.resume_courier(Courier {
            stage: Stage::Idle,
            street: number % 16,
            parcel: number,
            errands: 0,
            fare: 0,
            purse: 0,
        });
    }
    let mut waking = Vec::new();
    while town.due.iter().any(|queue| !queue.is_empty()) {
        town.frame += 1;
        std::mem::swap(&mut waking, &mut town.due[town.frame % 8]);
        for script in waking.drain(..) {
            match script {
                Script::Courier(courier) => town.resume_courier(courier),
                Script::Sparkle { amount, left } => {
                    town.sparkles += amount;
                    if left > 1 {
                        town.wait(3, Script::Sparkle { amount, left: left - 1 });
                    }
                }
            }
        }
    }
    println!("{}\n{}\n{}", town.steps, town.coins, town.sparkles);
}

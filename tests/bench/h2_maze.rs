use std::collections::{HashMap, VecDeque};

const SIZE: i64 = 48;
const MAZES: usize = 700;
const STEPS: [(i64, i64); 4] = [(1, 0), (0, 1), (-1, 0), (0, -1)];
const LOOT: [&str; 7] = ["ammo", "medkit", "rads", "chest", "mimic", "nothing", "key"];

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

fn neighbour(cell: i64, side: usize) -> i64 {
    cell + STEPS[side].0 + STEPS[side].1 * SIZE
}

fn maze_carve(doors: &mut [u8], dice: &mut Dice) {
    doors.fill(0);
    let (mut trail, mut options) = (vec![0], Vec::new());
    while let Some(&cell) = trail.last() {
        options.clear();
        for (side, (dx, dy)) in STEPS.into_iter().enumerate() {
            let (nx, ny) = (cell % SIZE + dx, cell / SIZE + dy);
            if nx >= 0 && ny >= 0 && nx < SIZE && ny < SIZE && doors[(ny * SIZE + nx) as usize] == 0
            {
                options.push(side);
            }
        }
        if options.is_empty() {
            trail.pop();
        } else {
            let side = options[dice.roll(options.len() as i64) as usize];
            let next = neighbour(cell, side);
            doors[cell as usize] |= 1 << side;
            doors[next as usize] |= 1 << ((side + 2) % 4);
            trail.push(next);
        }
    }
}

fn maze_flood(doors: &[u8], tally: &mut HashMap<&str, u64>) -> i64 {
    let (mut open, mut seen, mut far) = (VecDeque::from([0]), HashMap::from([(0, 0)]), 0);
    while let Some(cell) = open.pop_front() {
        far = seen[&cell];
        *tally.entry(LOOT[((far + cell) % 7) as usize]).or_default() += 1;
        for side in (0..4).filter(|side| doors[cell as usize] & (1 << side) != 0) {
            let next = neighbour(cell, side);
            seen.entry(next).or_insert_with(|| {
                open.push_back(next);
                far + 1
            });
        }
    }
    far
}

fn main() {
    let mut dice = Dice::new();
    let (mut doors, mut tally, mut checksum) = (vec![0; (SIZE * SIZE) as usize], HashMap::new(), 0);
    for _ in 0..MAZES {
        maze_carve(&mut doors, &mut dice);
        checksum = (checksum * 33 + maze_flood(&doors, &mut tally)) % 999_999_937;
    }
    println!("{checksum}\n{}\n{}", tally["ammo"], tally["key"]);
}

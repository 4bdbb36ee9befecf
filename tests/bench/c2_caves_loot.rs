const CAVE_W: usize = 96;
const CAVE_H: usize = 64;
const CAVES: usize = 420;
const CAPACITY: usize = 1500;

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

fn cave_create(dice: &mut Dice) -> Vec<Vec<i64>> {
    (0..CAVE_W).map(|_| (0..CAVE_H).map(|_| (dice.roll(100) < 46) as i64).collect()).collect()
}

fn walls_around(cave: &[Vec<i64>], cx: usize, cy: usize) -> i64 {
    cave[cx - 1..cx + 2].iter().map(|column| column[cy - 1] + column[cy] + column[cy + 1]).sum()
}

fn cave_smooth(from: &[Vec<i64>], into: &mut [Vec<i64>]) -> i64 {
    let mut walls = 0;
    for cx in 1..CAVE_W - 1 {
        for cy in 1..CAVE_H - 1 {
            into[cx][cy] = walls_around(from, cx, cy) / 5;
            walls += into[cx][cy];
        }
    }
    walls
}

fn best_haul(items: &[(usize, i64)]) -> i64 {
    let mut best = vec![0; CAPACITY + 1];
    for &(weight, worth) in items {
        for space in (weight..CAPACITY + 1).rev() {
            best[space] = best[space].max(best[space - weight] + worth);
        }
    }
    best[CAPACITY]
}

fn main() {
    let mut dice = Dice::new();
    let (mut total_walls, mut total_worth) = (0, 0);
    for _ in 0..CAVES {
        let mut front = cave_create(&mut dice);
        let mut back = cave_create(&mut dice);
        for _ in 0..20 {
            total_walls += cave_smooth(&front, &mut back);
            std::mem::swap(&mut front, &mut back);
        }
        let chest: Vec<_> =
            (0..200).map(|_| (5 + dice.roll(60) as usize, 1 + dice.roll(500))).collect();
        total_worth += best_haul(&chest);
    }
    println!("{total_walls}\n{total_worth}");
}

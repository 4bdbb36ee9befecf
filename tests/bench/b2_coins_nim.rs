use std::hint::black_box;

const AMOUNT: i64 = 640;
const STONES: i64 = 29;

fn coin_value(kind: usize) -> i64 {
    [1, 5, 10, 25, 50, 100][kind - 1]
}

fn count_change(amount: i64, kinds: usize) -> i64 {
    if amount == 0 {
        return 1;
    }
    if amount < 0 || kinds == 0 {
        return 0;
    }
    count_change(amount, kinds - 1) + count_change(amount - coin_value(kinds), kinds)
}

fn take_bonus(stones: i64, taken: i64) -> i64 {
    stones * taken % 7
}

fn best_move(stones: i64, points: i64, positions: &mut u64) -> i64 {
    *positions += 1;
    if stones <= 0 {
        return points;
    }
    let mut best = -1000;
    for take in 1..stones.min(3) + 1 {
        best = best.max(worst_move(stones - take, points + take_bonus(stones, take), positions));
    }
    best
}

fn worst_move(stones: i64, points: i64, positions: &mut u64) -> i64 {
    if stones <= 0 {
        return points;
    }
    let mut worst = 1000;
    for take in 1..stones.min(3) + 1 {
        worst = worst.min(best_move(stones - take, points - take_bonus(stones, take), positions));
    }
    worst
}

fn main() {
    let mut positions = 0;
    println!("{}", count_change(black_box(AMOUNT), black_box(6)));
    println!("{}", best_move(black_box(STONES), 0, &mut positions));
    println!("{positions}");
}

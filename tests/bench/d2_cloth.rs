const COLUMNS: usize = 30;
const ROWS: usize = 20;
const SPACING: f64 = 8.0;
const FRAMES: i64 = 6000;

struct Knot {
    x: f64,
    y: f64,
    old_x: f64,
    old_y: f64,
    pinned: bool,
}

struct Thread {
    a: usize,
    b: usize,
    rest: f64,
}

fn knot_move(knot: &mut Knot, wind: f64) {
    if knot.pinned {
        return;
    }
    let (vx, vy) = ((knot.x - knot.old_x) * 0.99, (knot.y - knot.old_y) * 0.99);
    (knot.old_x, knot.old_y) = (knot.x, knot.y);
    knot.x += vx + wind;
    knot.y += vy + 0.125;
}

fn thread_tighten(knots: &mut [Knot], &Thread { a, b, rest }: &Thread) {
    let (dx, dy) = (knots[b].x - knots[a].x, knots[b].y - knots[a].y);
    let length = (dx * dx + dy * dy).sqrt();
    let pull = (length - rest) / length * 0.5;
    if !knots[a].pinned {
        knots[a].x += dx * pull;
        knots[a].y += dy * pull;
    }
    if !knots[b].pinned {
        knots[b].x -= dx * pull;
        knots[b].y -= dy * pull;
    }
}

fn main() {
    let (mut knots, mut threads) = (Vec::new(), Vec::new());
    for n in 0..COLUMNS * ROWS {
        let (x, y) = ((n % COLUMNS) as f64 * SPACING, (n / COLUMNS) as f64 * SPACING);
        knots.push(Knot { x, y, old_x: x, old_y: y, pinned: n < COLUMNS });
        if n % COLUMNS > 0 {
            threads.push(Thread { a: n - 1, b: n, rest: SPACING });
        }
        if n >= COLUMNS {
            threads.push(Thread { a: n - COLUMNS, b: n, rest: SPACING });
        }
    }
    for frame in 0..std::hint::black_box(FRAMES) {
        let gust = (frame / 50 % 5 - 2) as f64 / 32.0;
        for knot in &mut knots {
            knot_move(knot, gust);
        }
        for _ in 0..3 {
            for thread in &threads {
                thread_tighten(&mut knots, thread);
            }
        }
    }
    let checksum: f64 =
        knots.iter().map(|knot| (knot.x * 16.0).floor() + (knot.y * 16.0).floor()).sum();
    println!("{checksum}");
}

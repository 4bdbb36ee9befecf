const MAP_SIZE: u32 = 2500;
const OCTAVES: u32 = 6;
const SEA_LEVEL: u64 = 118;

fn hash_cell(cx: u32, cy: u32, salt: u32) -> f64 {
    let mut h = cx * 374761 + cy * 668265 + salt * 9973;
    h = h.wrapping_add(h << 10);
    h ^= h >> 6;
    h = h.wrapping_add(h << 3);
    h ^= h >> 11;
    (h & 0xffff) as f64 / 65535.0
}

fn smooth(t: f64) -> f64 {
    t * t * (3.0 - 2.0 * t)
}

fn lerp(a: f64, b: f64, t: f64) -> f64 {
    a + (b - a) * t
}

fn value_noise(px: f64, py: f64, salt: u32) -> f64 {
    let (cx, cy) = (px as u32, py as u32);
    let (tx, ty) = (smooth(px - cx as f64), smooth(py - cy as f64));
    let top = lerp(hash_cell(cx, cy, salt), hash_cell(cx + 1, cy, salt), tx);
    let bottom = lerp(hash_cell(cx, cy + 1, salt), hash_cell(cx + 1, cy + 1, salt), tx);
    lerp(top, bottom, ty)
}

fn terrain_height(col: f64, row: f64) -> u64 {
    let (mut total, mut strength, mut scale) = (0.0, 0.5, 1.0 / 90.0);
    for octave in 0..OCTAVES {
        total += strength * value_noise(col * scale, row * scale, octave);
        strength *= 0.5;
        scale *= 2.0;
    }
    (total * 255.0) as u64
}

fn main() {
    let (mut land, mut checksum) = (0, 0);
    for cell in 0..std::hint::black_box(MAP_SIZE * MAP_SIZE) {
        let level = terrain_height((cell % MAP_SIZE) as f64, (cell / MAP_SIZE) as f64);
        if level > SEA_LEVEL {
            land += 1;
        }
        checksum = (checksum * 33 + level) % 999_999_937;
    }
    println!("{land}\n{checksum}");
}

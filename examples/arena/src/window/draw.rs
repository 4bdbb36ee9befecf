//! Draws a scene with plain shapes, so that the game needs no files.

use arena::{ARENA_HEIGHT, ARENA_WIDTH, Role, Scene, Shape, Speech};
use macroquad::prelude::*;

const WIDTH: f32 = ARENA_WIDTH as f32;
const HEIGHT: f32 = ARENA_HEIGHT as f32;
const TILE: usize = 60;
const FLOOR: Color = Color::from_hex(0x0e_1020);
const GRID: Color = Color::from_hex(0x1a_1e38);
const INK: Color = Color::from_hex(0xe8_ecff);
const FAINT_INK: Color = Color::from_hex(0x7a_82ad);
const ACCENT: Color = Color::from_hex(0x5e_e6ff);
const KEYS: &str =
    "WASD move   mouse aim and fire   Q weapon   hold R rewind   F5 save   F9 load   N new game";

pub fn frame(scene: &Scene, is_rewinding: bool, notice: &str) {
    floor();
    scene.shapes.iter().for_each(shape);
    let progress = &scene.progress;
    if progress.in_cutscene {
        draw_rectangle(0.0, 0.0, WIDTH, 56.0, BLACK);
        draw_rectangle(0.0, HEIGHT - 56.0, WIDTH, 56.0, BLACK);
    } else {
        draw_text(&scene.weapon, 20.0, 36.0, 32.0, ACCENT);
        text_at(&progress.headline, 0.5, 36.0, 32, INK);
        text_at(&format!("{:06}", progress.points), 1.0, 36.0, 32, INK);
    }
    progress.speech.iter().for_each(speech);
    if is_rewinding {
        draw_rectangle(0.0, 0.0, WIDTH, HEIGHT, ACCENT.with_alpha(0.08));
        text_at("<< REWIND", 0.5, 110.0, 48, ACCENT);
    }
    text_at(KEYS, 0.5, HEIGHT - 14.0, 16, FAINT_INK);
    draw_multiline_text(notice, 20.0, 76.0, 16.0, Some(1.2), YELLOW);
}

fn floor() {
    clear_background(FLOOR);
    for along in (0..WIDTH as usize).step_by(TILE).map(|along| along as f32) {
        draw_line(along, 0.0, along, HEIGHT, 2.0, GRID);
        draw_line(0.0, along, WIDTH, along, 2.0, GRID);
    }
}

fn shape(shape: &Shape) {
    let [x, y, radius] = [shape.circle.x, shape.circle.y, shape.circle.radius].map(|it| it as f32);
    let [red, green, blue] = shape.colour;
    let colour = Color::from_rgba(red, green, blue, 255);
    let faded = |share: f32| colour.with_alpha(shape.alpha * share);
    let disc = |radius, colour| draw_poly(x, y, 32, radius, 0.0, colour);
    match shape.role {
        Role::Bullet => {
            let tail = vec2(x, y) - Vec2::from(shape.velocity) * 3.0;
            draw_line(tail.x, tail.y, x, y, radius, faded(0.45));
            disc(radius * 2.2, faded(0.14));
            disc(radius, faded(1.0));
            disc(radius * 0.5, WHITE);
        }
        Role::Effect if shape.sides == 0 => disc(radius, faded(1.0)),
        Role::Effect => draw_poly_lines(x, y, shape.sides, radius, -shape.angle, 3.0, faded(1.0)),
        Role::Player(health) | Role::Enemy(health) => {
            [1.3, 1.6, 1.9].into_iter().for_each(|glow| disc(radius * glow, faded(0.05)));
            let sides = if shape.sides == 0 { 32 } else { shape.sides };
            draw_poly(x, y, sides, radius, -shape.angle, faded(0.3));
            draw_poly_lines(x, y, sides, radius - 2.0, -shape.angle, 4.0, faded(1.0));
            if matches!(shape.role, Role::Player(_)) {
                let muzzle =
                    vec2(x, y) + Vec2::from_angle(-shape.angle.to_radians()) * radius * 1.9;
                draw_line(x, y, muzzle.x, muzzle.y, 5.0, INK);
            }
            if health < 1.0 {
                let (left, top) = (x - radius, y + radius + 9.0);
                draw_rectangle(left, top, radius * 2.0, 4.0, faded(0.25));
                draw_rectangle(left, top, radius * 2.0 * health, 4.0, faded(1.0));
            }
        }
    }
}

fn speech(Speech { speaker, words }: &Speech) {
    let (left, top, width, height) = (160.0, HEIGHT - 140.0, WIDTH - 320.0, 72.0);
    draw_rectangle(left, top, width, height, BLACK.with_alpha(0.8));
    draw_rectangle_lines(left, top, width, height, 2.0, FAINT_INK);
    draw_text(speaker, left + 16.0, top + 22.0, 16.0, ACCENT);
    draw_text(words, left + 16.0, top + 54.0, 32.0, INK);
}

/// `across` is 0 at the left margin and 1 at the right.
fn text_at(text: &str, across: f32, y: f32, size: u16, colour: Color) {
    let room = WIDTH - 40.0 - measure_text(text, None, size, 1.0).width;
    draw_text(text, (20.0 + room * across).round(), y, size.into(), colour);
}

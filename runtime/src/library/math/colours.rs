//! Colours. A colour is the number `$bbggrr`, and each component goes from 0 to 255.

functions! {
    make_colour_rgb = ["make_colour_rgb", "make_color_rgb"],
    make_colour_hsv = ["make_colour_hsv", "make_color_hsv"],
    merge_colour = ["merge_colour", "merge_color"],
    colour_get_red = ["colour_get_red", "color_get_red"],
    colour_get_green = ["colour_get_green", "color_get_green"],
    colour_get_blue = ["colour_get_blue", "color_get_blue"],
    colour_get_hue = ["colour_get_hue", "color_get_hue"],
    colour_get_saturation = ["colour_get_saturation", "color_get_saturation"],
    colour_get_value = ["colour_get_value", "color_get_value"],
}

const FULL: f64 = 255.0;

#[inline]
fn components(colour: i64) -> [f64; 3] {
    [0, 8, 16].map(|shift| f64::from((colour >> shift) as u8))
}

/// The greatest component, and how far below it the least is.
fn value_and_chroma(colour: i64) -> (f64, f64) {
    let [red, green, blue] = components(colour);
    let value = red.max(green).max(blue);
    (value, value - red.min(green).min(blue))
}

/// The colour with these components. Each keeps its low 8 bits.
#[inline]
pub fn make_colour_rgb(red: i64, green: i64, blue: i64) -> u32 {
    u32::from_le_bytes([red as u8, green as u8, blue as u8, 0])
}

/// The colour with this hue, saturation and value. The hue goes round every 255.
pub fn make_colour_hsv(hue: f64, saturation: f64, value: f64) -> u32 {
    let sixths = hue.rem_euclid(FULL) * 6.0 / FULL;
    let [red, green, blue] = [5.0, 3.0, 1.0].map(|phase| {
        let around = (phase + sixths) % 6.0;
        let absence = around.min(4.0 - around).clamp(0.0, 1.0);
        (value * (1.0 - absence * saturation / FULL)).round().clamp(0.0, FULL) as i64
    });
    make_colour_rgb(red, green, blue)
}

/// A blend that is `from` at amount 0 and `to` at 1.
#[inline]
pub fn merge_colour(from: i64, to: i64, amount: f64) -> u32 {
    let (from, to) = (components(from), components(to));
    let [red, green, blue] = [0, 1, 2].map(|at| (from[at] + (to[at] - from[at]) * amount) as i64);
    make_colour_rgb(red, green, blue)
}

/// The red component.
#[inline]
pub fn colour_get_red(colour: i64) -> f64 {
    components(colour)[0]
}

/// The green component.
#[inline]
pub fn colour_get_green(colour: i64) -> f64 {
    components(colour)[1]
}

/// The blue component.
#[inline]
pub fn colour_get_blue(colour: i64) -> f64 {
    components(colour)[2]
}

/// The hue: 0 for red and for greys, 85 for green and 170 for blue.
pub fn colour_get_hue(colour: i64) -> f64 {
    let ([red, green, blue], (value, chroma)) = (components(colour), value_and_chroma(colour));
    let sixths = match value {
        _ if chroma == 0.0 => 0.0,
        _ if value == red => (green - blue) / chroma,
        _ if value == green => 2.0 + (blue - red) / chroma,
        _ => 4.0 + (red - green) / chroma,
    };
    sixths.rem_euclid(6.0) * FULL / 6.0
}

/// The saturation: 0 for greys.
pub fn colour_get_saturation(colour: i64) -> f64 {
    let (value, chroma) = value_and_chroma(colour);
    chroma * FULL / value.max(1.0)
}

/// The value, which is the greatest component.
pub fn colour_get_value(colour: i64) -> f64 {
    value_and_chroma(colour).0
}

//! Numbers from strings: decimal, `0x` or `0b`, with optional white space, sign and `_` separators.

use std::borrow::Cow;

/// Whether `text` is negative, its radix, and its digits without separators.
fn split_numeral(text: &str) -> Option<(bool, u32, Cow<'_, str>)> {
    let text = text.trim();
    let unsigned = text.strip_prefix(['-', '+']).unwrap_or(text);
    let (radix, digits) = match unsigned.split_at_checked(2) {
        Some(("0x", digits)) => (16, digits),
        Some(("0b", digits)) => (2, digits),
        _ => (10, unsigned),
    };
    // Rust's parsers would also take a second sign, "inf" and "nan".
    digits.starts_with(|c: char| c.is_digit(radix) || c == '.').then(|| {
        let digits =
            if digits.contains('_') { digits.replace('_', "").into() } else { digits.into() };
        (text.starts_with('-'), radix, digits)
    })
}

/// Any numeral as a real.
pub fn parse_number(text: &str) -> Option<f64> {
    let (is_negative, radix, digits) = split_numeral(text)?;
    let magnitude = match radix {
        10 => digits.parse().ok()?,
        _ => u64::from_str_radix(&digits, radix).ok()? as f64,
    };
    Some(if is_negative { -magnitude } else { magnitude })
}

/// An integer numeral, exactly. A hex or binary one may fill all 64 bits.
pub fn parse_integer(text: &str) -> Option<i64> {
    let (is_negative, radix, digits) = split_numeral(text)?;
    let magnitude = i128::from(u64::from_str_radix(&digits, radix).ok()?);
    let integer = if is_negative { -magnitude } else { magnitude };
    if radix == 10 { integer.try_into().ok() } else { Some(integer as i64) }
}

/// As [`parse_number`], but ignores whatever follows the numeral.
pub(crate) fn parse_number_prefix(text: &str) -> Option<f64> {
    if let Some(number) = parse_number(text) {
        return Some(number);
    }
    let text = text.trim_start();
    match text.strip_prefix(['-', '+']).unwrap_or(text).as_bytes() {
        [b'0', b'x', digits @ ..] if digits.first().is_some_and(u8::is_ascii_hexdigit) => {
            let digit_count = digits.iter().take_while(|it| it.is_ascii_hexdigit()).count();
            parse_number(&text[..text.len() - digits.len() + digit_count])
        }
        [b'0'..=b'9' | b'.', ..] => parse_real_prefix(text.as_bytes()).map(|(number, _)| number),
        _ => None,
    }
}

/// The longest number that starts `text`, and its length. Includes `inf` and `NaN` as whole words,
/// since those are written for reals.
pub(crate) fn parse_real_prefix(text: &[u8]) -> Option<(f64, usize)> {
    let skip = |start: usize, predicate: fn(&u8) -> bool| {
        start + text[start..].iter().take_while(|byte| predicate(byte)).count()
    };
    let skip_one_of = |start: usize, bytes: &[u8]| {
        start + usize::from(text.get(start).is_some_and(|byte| bytes.contains(byte)))
    };
    let parse = |end: usize| Some((str::from_utf8(&text[..end]).ok()?.parse().ok()?, end));
    let sign_end = skip_one_of(0, b"+-");
    let mantissa_end =
        skip(skip_one_of(skip(sign_end, u8::is_ascii_digit), b"."), u8::is_ascii_digit);
    if mantissa_end == sign_end {
        return parse(skip(sign_end, u8::is_ascii_alphabetic));
    }
    let exponent_end =
        skip(skip_one_of(skip_one_of(mantissa_end, b"eE"), b"+-"), u8::is_ascii_digit);
    parse(exponent_end).or_else(|| parse(mantissa_end))
}

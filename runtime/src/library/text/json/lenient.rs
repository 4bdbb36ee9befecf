//! Rewrites the JSON that GameMaker accepts as standard JSON, which is all that `serde_json` reads.

use std::io::Write;

/// Removes comments and trailing commas, and normalizes strings. Comments and commas become
/// spaces, so that the parser's errors keep their line and column.
pub fn normalize_json(mut rest: &[u8]) -> Vec<u8> {
    let mut output = Vec::with_capacity(rest.len());
    // The index in `output` of the last byte of the last token, and of a comma that follows a value.
    let (mut last_token, mut last_comma) = (None, None);
    while let Some((&byte, after)) = rest.split_first() {
        if let Some(length) = measure_comment(rest) {
            output.extend(rest[..length].iter().map(|it| if *it == b'\n' { b'\n' } else { b' ' }));
            rest = &rest[length..];
            continue;
        }
        rest = after;
        match byte {
            b' ' | b'\t' | b'\r' | b'\n' => {
                output.push(byte);
                continue;
            }
            b'"' | b'\'' => rest = copy_string(rest, byte, &mut output),
            _ => output.push(byte),
        }
        match (byte, last_comma.take()) {
            (b']' | b'}', Some(comma)) => output[comma] = b' ',
            (b',', _) if last_token.is_some_and(|index| !b"[{,".contains(&output[index])) => {
                last_comma = Some(output.len() - 1);
            }
            _ => {}
        }
        last_token = Some(output.len() - 1);
    }
    output
}

/// The length of the comment that starts `text`, if one does.
fn measure_comment(text: &[u8]) -> Option<usize> {
    match text {
        [b'/', b'/', ..] => Some(memchr::memchr2(b'\r', b'\n', text).unwrap_or(text.len())),
        [b'/', b'*', body @ ..] => memchr::memmem::find(body, b"*/").map(|end| end + "/**/".len()),
        _ => None,
    }
}

/// Copies the string that `quote` has opened, in double quotes and with its control characters
/// escaped. Returns the text after it.
fn copy_string<'a>(mut rest: &'a [u8], quote: u8, output: &mut Vec<u8>) -> &'a [u8] {
    output.push(b'"');
    loop {
        let is_special = |byte: &u8| matches!(byte, b'"' | b'\'' | b'\\' | ..b' ');
        let (plain, special) =
            rest.split_at(rest.iter().position(is_special).unwrap_or(rest.len()));
        output.extend(plain);
        let Some((&byte, after)) = special.split_first() else { return special };
        rest = after;
        match (byte, after) {
            _ if byte == quote => {
                output.push(b'"');
                return rest;
            }
            (b'\\', [escaped, after @ ..]) => {
                output.extend((*escaped != b'\'').then_some(b'\\'));
                output.push(*escaped);
                rest = after;
            }
            (b'"', _) => output.extend(br#"\""#),
            (..b' ', _) => _ = write!(output, "\\u{byte:04x}"),
            _ => output.push(byte),
        }
    }
}

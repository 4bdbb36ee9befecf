//! Damages a file at random, mostly in ways that still parse.

use fastrand::Rng;

/// Separated by `|`.
const PIECES: &str = "(|)|[|]|{|}|,|;|.|:|?|=|==|+=|??|??=|++|--|-|!|~|*|/|%|<<|&&|^^|@|#|$|\"|'|`|\\|\
    $\"{|@\"|[@|[?|[#|[$|/*|*/|//|\n|\r|\0|\u{feff}|\u{202e}|é|🙂|\\u{|\\x|\\777|0|-1|0.5|.|1e999|0x|$FF|\
    #ff00aa|0b2|9223372036854775807|9223372036854775808|99999999999999999999999|1_0|NaN|infinity|\
    undefined|self|other|all|noone|global|argument|argument0|argument15|argument_count|id|x|alarm|\
    var |static |globalvar |enum |function |function()|constructor|new |delete |if |then |else |while |\
    for |do |until |repeat |with |switch |case |default:|break;|continue;|return |exit;|try |catch |\
    finally |throw |wait |wait(1)|fork()| in | not | div | mod |begin |end |_GMLINE_|_GMFUNCTION_|nameof(|\
    \n#define |\n#macro |\n#macro A:|\n#region |\n#pragma fast\n|\n#pragma gml 1\n|\n#pragma gml 2\n|\
    \n#pragma include |\n#pragma using |\n/load |\n/loadmod |\n/gml |\n/gml2 |\n/unloadmod |..|../|C:\\|\
    object |sprite |${raw}|...|fn|Self|match|w|Value|_";

#[derive(PartialEq)]
enum Class {
    Word,
    Number,
    Space,
    Sign,
}

fn class(byte: u8) -> Class {
    match byte {
        b'0'..=b'9' => Class::Number,
        b'_' | b'a'..=b'z' | b'A'..=b'Z' => Class::Word,
        b' ' | b'\t' | b'\r' | b'\n' => Class::Space,
        _ => Class::Sign,
    }
}

fn tokens(text: &[u8]) -> Vec<&[u8]> {
    text.chunk_by(|a, b| class(*a) == class(*b) && class(*a) != Class::Sign).collect()
}

fn lines(text: &[u8]) -> Vec<&[u8]> {
    text.split_inclusive(|byte| *byte == b'\n').collect()
}

/// One change to `text`, which may take parts from `donor`.
pub fn mutated(text: &[u8], donor: &[u8], random: &mut Rng) -> Vec<u8> {
    let split = if random.u8(..3) == 0 { lines } else { tokens };
    let mut parts = split(text);
    let piece = random.choice(PIECES.split('|').collect::<Vec<_>>()).unwrap_or_default().as_bytes();
    let byte = [random.u8(..)];
    if parts.is_empty() {
        return piece.to_vec();
    }
    let at = random.usize(..parts.len());
    let run = at..parts.len().min(at + random.usize(1..6));
    match random.u8(..16) {
        0 => parts.truncate(at),
        1 => parts[at] = &byte,
        2 | 3 => parts[at] = piece,
        4 | 5 => parts.insert(at, piece),
        6 => drop(parts.drain(run)),
        7 => {
            let repeated = parts[run].repeat(1 << random.u8(..9));
            parts.splice(at..at, repeated);
        }
        8..=10 => {
            let donated = split(donor);
            let taken = donated.iter().skip(random.usize(..=donated.len())).take(run.len());
            parts.splice(at..at, taken.copied());
        }
        _ => {
            let alike = parts.iter().filter(|part| class(part[0]) == class(parts[at][0]));
            parts[at] = random.choice(alike.copied().collect::<Vec<_>>()).unwrap_or(piece);
        }
    }
    parts.concat()
}

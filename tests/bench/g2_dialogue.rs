const SPEECHES: usize = 80000;
const BOX_WIDTH: usize = 28;
const HEROES: &[&str] = &["Ada", "Brannoch", "Cyrus", "Delphine", "Eko"];
const GOODS: &[&str] = &["rusty key", "map", "healing draught", "silver arrow"];
const LINES: &[&str] = &[
    "Well met, <hero>! I will sell you this <item> for <price>, and not a coin less.",
    "They say that <hero> lost a <item> in the old mine. Bring it back and <price> is yours.",
    "<hero>? Never heard of <hero>. Now put down the <item> or pay me <price> for it.",
];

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

fn pick(dice: &mut Dice, list: &[&'static str]) -> &'static str {
    list[dice.roll(list.len() as i64) as usize]
}

fn speech_make(dice: &mut Dice) -> String {
    pick(dice, LINES)
        .replace("<hero>", &pick(dice, HEROES).to_uppercase())
        .replace("<item>", pick(dice, GOODS))
        .replace("<price>", &format!("{} gold", dice.roll(900) + 10))
}

fn text_wrap(text: &str) -> Vec<String> {
    let mut rows: Vec<String> = Vec::new();
    for word in text.split(' ') {
        match rows.last_mut() {
            Some(row) if row.len() + 1 + word.len() <= BOX_WIDTH => {
                row.push(' ');
                row.push_str(word);
            }
            _ => rows.push(word.to_owned()),
        }
    }
    rows
}

fn text_scramble(text: &str, shift: u8) -> String {
    text.chars()
        .map(|c| match c {
            'a'..='z' => (b'a' + (c as u8 - b'a' + shift) % 26) as char,
            _ => c,
        })
        .collect()
}

fn text_hash(text: &str, hash: u32) -> u32 {
    text.chars().fold(hash, |hash, c| (((hash << 5) + hash) ^ c as u32) & 0xffffff)
}

fn main() {
    let mut dice = Dice::new();
    let (mut row_count, mut checksum) = (0, 5381);
    for _ in 0..SPEECHES {
        let rows = text_wrap(&speech_make(&mut dice));
        for (i, row) in rows.iter().enumerate() {
            checksum = text_hash(&text_scramble(row, i as u8 + 1), checksum);
        }
        row_count += rows.len();
    }
    println!("{row_count}\n{checksum}");
}

use std::{cmp::Ordering, rc::Rc};

const EDITS: usize = 130000;
const CELLS: i64 = 20000;
const HISTORY: usize = 256;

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

type Tree = Option<Rc<Node>>;

struct Node {
    key: i64,
    tile: [i64; 2],
    left: Tree,
    right: Tree,
}

fn tree_set(tree: &Tree, key: i64, tile: [i64; 2]) -> Tree {
    let Some(node) = tree else {
        return Some(Rc::new(Node { key, tile, left: None, right: None }));
    };
    let (tile, left, right) = match key.cmp(&node.key) {
        Ordering::Less => (node.tile, tree_set(&node.left, key, tile), node.right.clone()),
        Ordering::Greater => (node.tile, node.left.clone(), tree_set(&node.right, key, tile)),
        Ordering::Equal => (tile, node.left.clone(), node.right.clone()),
    };
    Some(Rc::new(Node { key: node.key, tile, left, right }))
}

fn tree_area(tree: &Tree) -> i64 {
    tree.as_ref().map_or(0, |node| {
        node.tile[0] * node.tile[1] + tree_area(&node.left) + tree_area(&node.right)
    })
}

fn main() {
    let mut dice = Dice::new();
    let mut history: Vec<Tree> = vec![None; HISTORY];
    let (mut level, mut checksum) = (None, 0);
    for edit in 0..EDITS {
        let cell = dice.roll(CELLS);
        level = tree_set(&level, cell, [1 + dice.roll(4), 1 + cell % 3]);
        history[edit % HISTORY] = level.clone();
        if (edit + 1) % 5000 == 0 {
            level = history[dice.roll(HISTORY as i64) as usize].clone();
            checksum = (checksum * 33 + tree_area(&level)) % 999_999_937;
        }
    }
    println!("{}\n{checksum}", tree_area(&level));
}

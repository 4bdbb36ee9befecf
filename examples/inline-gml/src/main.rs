//! GML inside Rust source: a typed call, a function of the game's, and a script that waits.

use gml2rs_runtime::{Error, World};

#[derive(Clone, Default)]
pub struct Announced(Vec<String>);

#[gml2rs_macros::bindings]
mod game {
    use super::Announced;

    pub fn announce(announced: &mut Announced, text: String) {
        announced.0.push(text);
    }
}

gml2rs_macros::gml! {
    mod fight;
    api "src/main.rs";

    /// Each level adds a tenth.
    function damage(base, level) {
        return base * (1 + level / 10);
    }

    function countdown(from) {
        for (var n = from; n > 0; n--) {
            announce($"{n}...");
            wait 30;
        }
        announce($"fight, on frame {current_frame}");
    }
}

fn play() -> Result<Vec<String>, Error> {
    let mut world = World::new();
    world.set_state(Announced::default());
    game::bind(&mut world)?;

    let fight = fight::load(&mut world)?;
    fight.countdown(&mut world, 3)?;
    while world.waiting() > 0 {
        world.step()?;
    }
    let hit: f64 = fight.damage(&mut world, 10, 5)?;
    let mut lines = world.state::<Announced>()?.0.clone();
    lines.push(format!("a hit for {hit}"));
    Ok(lines)
}

fn main() -> Result<(), Error> {
    play()?.iter().for_each(|line| println!("{line}"));
    Ok(())
}

#[test]
fn the_countdown_ends_in_a_fight() {
    assert_eq!(play().unwrap(), ["3...", "2...", "1...", "fight, on frame 90", "a hit for 15"]);
}

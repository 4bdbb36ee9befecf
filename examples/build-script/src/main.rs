//! A game that fires each weapon of its mod folder, which `build.rs` has compiled.

use gml2rs_runtime::{Error, World};

#[derive(Clone, Default)]
struct Log(Vec<String>);

#[gml2rs_macros::bindings]
mod game {
    use super::{Error, Log, World};

    /// The degrees between a shotgun's pellets.
    pub const SPREAD: f64 = 10.0;

    pub fn shoot(world: &mut World, direction: f64, damage: f64) -> Result<(), Error> {
        let line = format!("frame {}: {damage} damage at {direction}", world.frame());
        world.state_mut::<Log>()?.0.push(line);
        Ok(())
    }
}

gml2rs_macros::include_mods!("mods");

fn play() -> Result<Vec<String>, Error> {
    let mut world = World::new();
    world.set_state(Log::default());
    game::bind(&mut world)?;
    mods::load(&mut world)?;

    for weapon in world.mods("wep") {
        let name = world.call(weapon, "weapon_name", ())?;
        world.state_mut::<Log>()?.0.push(name);
        world.call::<()>(weapon, "weapon_fire", ())?;
        while world.waiting() > 0 {
            world.step()?;
        }
    }
    Ok(world.state::<Log>()?.0.clone())
}

fn main() -> Result<(), Error> {
    play()?.iter().for_each(|line| println!("{line}"));
    Ok(())
}

#[test]
fn each_weapon_fires_with_the_perk() {
    let expected = [
        "BURST RIFLE",
        "frame 0: 4 damage at 0",
        "frame 2: 4 damage at 0",
        "frame 4: 4 damage at 0",
        "SHOTGUN",
        "frame 6: 2 damage at -10",
        "frame 6: 2 damage at 0",
        "frame 6: 2 damage at 10",
    ];
    assert_eq!(play().unwrap(), expected);
}

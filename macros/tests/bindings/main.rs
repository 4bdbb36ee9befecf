//! A game's side of embedding: bindings, state, handles, instances and conversions.

mod appearance;
mod conversions;
mod declared;
mod game;
mod handles;
mod instances;
mod saved_state;

use gml2rs_project::{ApiText, Input, Options};
use gml2rs_runtime::abi::AsState;
use gml2rs_runtime::{Error, Script, World};

/// A world that moves every value whenever it can.
fn world() -> World {
    let mut world = World::new();
    world.as_state_mut().heap.collect_at_every_chance();
    world.set_state(game::Game::default());
    game::api::bind(&mut world).unwrap();
    world
}

/// Interprets a script, which is quicker to build than a `gml!`.
fn load(world: &mut World, name: &str, text: &str) -> Result<Script, Error> {
    let api_texts = vec![ApiText { file: None, text: Ok(game::api::API.into()) }];
    let source = Input::Text { name, file: "test.gml", text, directory: ".".as_ref() };
    let loaded = gml2rs_project::load(source, &Options { api_texts, ..Options::default() });
    let bundle = loaded.bundle.unwrap_or_else(|| panic!("{:?}", loaded.diagnostics));
    Ok(world.load(&gml2rs_interpreter::bundle(&bundle, gml2rs_interpreter::Engine::Vm))?[0])
}

fn message<T>(result: Result<T, Error>) -> String {
    result.err().expect("it should fail").message().to_owned()
}

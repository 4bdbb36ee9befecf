//! Interpreting the mods that a world loads and that were not compiled with it.

use crate::Engine;
use gml2rs_project::{api_from_texts, compile_source, on_large_stack};
use gml2rs_runtime::abi::AsState;
use gml2rs_runtime::abi::program::Interpreter;
use gml2rs_runtime::{Error, World};
use std::sync::{Arc, OnceLock};

/// Lets `mod_load` and `/gml` run text that no loaded bundle holds, such as a mod that another
/// has just written. It knows the `#[bindings]` that are bound by now, and `api` adds the name
/// and the text of each API file.
///
/// ```
/// use gml2rs_interpreter::Engine;
///
/// let mut world = gml2rs_runtime::World::new();
/// world.bind("shake", |amount: f64| assert_eq!(amount, 4.0));
/// gml2rs_interpreter::install(&mut world, Engine::Vm, &[("api.gml", "shake(amount)")]);
/// world.command("/gml shake(2 + 2)")?;
/// # Ok::<(), gml2rs_runtime::Error>(())
/// ```
pub fn install(world: &mut World, engine: Engine, api: &[(&str, &str)]) {
    let bound = world.as_state().declarations().iter().map(|text| ("api.gml", *text));
    let api: Vec<_> = api.iter().copied().chain(bound).collect();
    world.as_state_mut().set_interpreter(for_run_time(engine, &api));
}

#[doc(hidden)]
pub fn for_run_time(engine: Engine, api: &[(impl AsRef<str>, impl AsRef<str>)]) -> Interpreter {
    let files: Vec<(String, String)> =
        api.iter().map(|(name, text)| (name.as_ref().into(), text.as_ref().into())).collect();
    let api = OnceLock::new();
    Arc::new(move |source| {
        let prepared = on_large_stack(|| {
            let api = api.get_or_init(|| api_from_texts(&files)).as_ref().map_err(String::clone)?;
            compile_source(source, api)
                .map(|program| crate::program(&program, engine, Some(source)))
        });
        prepared.map_err(|errors| {
            Error::with_kind(
                gml2rs_runtime::ErrorKind::Load,
                format!("cannot load `{}`:\n{errors}", source.path),
            )
        })
    })
}

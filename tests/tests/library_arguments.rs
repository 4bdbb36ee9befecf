//! Calls every library function with awkward arguments: each call returns or raises a GML error.

use gml2rs_interpreter::Engine;
use gml2rs_project::{Input, Options};
use gml2rs_runtime::abi::AsState;
use gml2rs_runtime::abi::library::{self, Function, Role};
use gml2rs_runtime::{Script, World};
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::path::Path;

/// `GML2RS_CALLS` sets another count, for a longer search.
const CALLS_PER_FUNCTION: usize = 50;
const CALLS_PER_WORLD: usize = 50;

fn world_with_samples(data: &Path) -> (World, Script) {
    let text = include_str!("library_arguments.ntgml");
    let source =
        Input::Text { name: "samples", file: "samples.ntgml", text, directory: Path::new("") };
    let loaded = gml2rs_project::load(source, &Options::default());
    let program = loaded.bundle.unwrap_or_else(|| panic!("{:?}", loaded.diagnostics));
    let mut world = World::new();
    world.set_memory_limit(2 << 20);
    world.on_print(|_| ());
    world.on_warning(|_| ());
    world.set_data_folder(data);
    let scripts = world.load(&gml2rs_interpreter::bundle(&program, Engine::Vm)).unwrap();
    (world, scripts[0])
}

/// The argument that an error complains of, counted from 0.
fn refused_argument(message: &str) -> Option<usize> {
    let (number, _) = message.split_once(": argument ")?.1.split_once(' ')?;
    number.parse::<usize>().ok()?.checked_sub(1)
}

/// Gives how many of the calls returned.
fn exercise(
    function: &Function,
    mut world: World,
    script: Script,
    random: &mut fastrand::Rng,
) -> usize {
    let signature = &function.signature;
    let callee = world.as_state_mut().library_value(function);
    let most = signature.most().unwrap_or(signature.parameters.len() + 3);
    let mut attempt = |picks: &[u32]| {
        let call = || world.call::<Option<String>>(script, "attempt", (callee, picks.to_vec()));
        let outcome = catch_unwind(AssertUnwindSafe(call));
        let outcome = outcome.unwrap_or_else(|_| panic!("`{function:?}` panicked on {picks:?}"));
        // A heap that stays past its limit is an error even outside `try`.
        outcome.unwrap_or_else(|error| Some(error.to_string()))
    };
    let mut returned = 0;
    for _ in 0..CALLS_PER_WORLD {
        let count = random.usize(signature.required()..=most);
        let mut picks: Vec<u32> = (0..count).map(|_| random.u32(..1 << 20)).collect();
        // Most values have the wrong type, so draw again until the function's body is reached.
        for _ in 0..100 {
            let error = attempt(&picks);
            returned += usize::from(error.is_none());
            let refused = error.as_deref().and_then(refused_argument);
            let Some(pick) = refused.and_then(|index| picks.get_mut(index)) else { break };
            *pick = random.u32(..1 << 20);
        }
    }
    returned
}

#[test]
fn no_argument_makes_a_library_function_panic() {
    let calls = std::env::var("GML2RS_CALLS").map_or(CALLS_PER_FUNCTION, |it| it.parse().unwrap());
    let data = tempfile::tempdir().unwrap();
    let (world, script) = world_with_samples(data.path());
    let (mut functions, mut never_returned) = (0, Vec::new());
    for function in library::all().filter(|function| function.role != Role::Compiler) {
        let mut random = fastrand::Rng::with_seed(1);
        let rounds = 0..calls.div_ceil(CALLS_PER_WORLD);
        let returned: usize =
            rounds.map(|_| exercise(function, world.clone(), script, &mut random)).sum();
        functions += 1;
        never_returned.extend((returned == 0).then_some(function));
    }
    // Some need more than these samples offer, and always fail here.
    assert!(never_returned.len() * 8 < functions, "too few bodies ran: {never_returned:?}");
}

//! Runs every case on every engine: as it is, with a collection at every chance, and with a save
//! and a load before every frame.
//!
//! A test's name is `CASE::ENGINE`, then `::collecting` or `::saving`, so any part of it filters.

use gml2rs_runner::RunOptions;
use gml2rs_tests::{Case, Engine, engines};
use libtest_mimic::{Arguments, Failed, Trial};
use std::path::Path;
use std::process::ExitCode;
use std::sync::Arc;

/// Runs a case through a save before each frame, and gives the checksums. A checksum is a hash of
/// the save, so engines that agree on it would load each other's saves as they load their own.
fn checksums(case: &Case, engine: &dyn Engine) -> Result<String, Failed> {
    let (data, state) = (tempfile::tempdir()?, tempfile::NamedTempFile::new()?);
    let settings = RunOptions {
        save_every_frame: true,
        state_file: Some(state.path().to_owned()),
        ..case.settings(data.path())
    };
    case.check(&engine.run(case, &settings)?)?;
    Ok(std::fs::read_to_string(state.path())?)
}

fn main() -> ExitCode {
    let cases = Case::all_in(&Path::new(env!("CARGO_MANIFEST_DIR")).join("cases"));
    let cases: Vec<_> = cases.into_iter().map(Arc::new).collect();
    let engines = engines(&cases, &Path::new(env!("CARGO_TARGET_TMPDIR")).join("gml2rs-cache"));
    let mut trials = Vec::new();
    for case in cases {
        for (engine_name, engine) in &engines {
            for (suffix, collect_at_every_chance) in [("", false), ("::collecting", true)] {
                let (case, engine) = (case.clone(), engine.clone());
                let name = format!("{}::{engine_name}{suffix}", case.name);
                trials.push(Trial::test(name, move || {
                    let data = tempfile::tempdir()?;
                    let settings =
                        RunOptions { collect_at_every_chance, ..case.settings(data.path()) };
                    Ok(case.check(&engine.run(&case, &settings)?)?)
                }));
            }
            let (case, engine, reference) = (case.clone(), engine.clone(), engines[0].1.clone());
            trials.push(Trial::test(format!("{}::{engine_name}::saving", case.name), move || {
                let [own, expected] = [engine, reference].map(|it| checksums(&case, &*it));
                let (own, expected) = (own?, expected?);
                match own.lines().zip(expected.lines()).find(|(own, expected)| own != expected) {
                    Some((own, expected)) => Err(format!("{own}, and on the VM {expected}").into()),
                    None => Ok(()),
                }
            }));
        }
    }
    libtest_mimic::run(&Arguments::from_args(), trials).exit_code()
}

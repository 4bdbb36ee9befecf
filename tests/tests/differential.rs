//! A quick fixed batch of generated programs, and checks that the batch is worth running.

use gml2rs::native::Cache;
use gml2rs_build::generate::{Level, Options, Wrappers, translate};
use gml2rs_project::on_large_stack;
use gml2rs_tests::differential::{
    CUT_SHORT, FINISHED, Mode, Program, Runner, check, generate, load, shrink,
};
use std::ops::Range;
use std::path::Path;

fn assert_agreement(seeds: Range<u64>, modes: &[Mode]) {
    let cache = Cache::at(&Path::new(env!("CARGO_TARGET_TMPDIR")).join("gml2rs-cache")).unwrap();
    let findings = check(seeds, modes, &Runner { cache, optimise: false });
    let reports: Vec<String> =
        findings.iter().map(|it| format!("seed {}, {}", it.seed, it.difference)).collect();
    assert!(
        reports.is_empty(),
        "{}\nTo shrink one: cargo run -p gml2rs-tests --bin differential -- --count 1 --first SEED",
        reports.join("\n")
    );
}

#[test]
fn every_engine_agrees() {
    assert_agreement(0..60, &Mode::ALL);
}

#[test]
fn the_interpreters_agree_on_more() {
    assert_agreement(60..260, &[Mode::Vm, Mode::Tree]);
}

#[test]
fn most_parts_of_a_program_run_to_their_end_and_some_fail() {
    let output: String =
        (0..100).map(|seed| Runner::reference(&generate(seed)).unwrap().output).collect();
    let [finished, cut_short] = [FINISHED, CUT_SHORT].map(|mark| output.matches(mark).count());
    assert!(cut_short > 10 && finished > 2 * cut_short, "{finished} to {cut_short}");
}

#[test]
fn the_programs_reach_every_kind_of_fast_path() {
    let mut unseen: Vec<&str> =
        "check store_plain get_by_class get_built_in get_cached set_cached \
        dispatch_class callee_key has_statics allocate list_get grid_get grid_set string_char_at \
        chr ord concat case_number as_whole on_wholes on_signed_wholes load_element store_element \
        set_element array_push equal_to_real equal_to_int64 equal_to_text whole_repeat_count \
        collect_keeping collect_on_return take_resume_point resume_with fork"
            .split_whitespace()
            .collect();
    for seed in 0..1000 {
        let (bundle, options) = (
            load(&generate(seed)).unwrap(),
            Options { level: Level::Exhaustive, wrappers: Wrappers::None },
        );
        let rust = on_large_stack(|| translate(&bundle, &options).tokens().to_string());
        // Names and strings from the GML are in capitals or in quotes.
        let words = || rust.split(|c: char| !(c.is_alphanumeric() || "_\"".contains(c)));
        unseen.retain(|wanted| !words().any(|word| word == *wanted));
        if unseen.is_empty() {
            return;
        }
    }
    panic!("no generated program's Rust has {unseen:?}");
}

#[test]
fn a_failure_shrinks_to_a_few_lines() {
    let divides_by_zero = |program: &Program| {
        Runner::reference(program).is_ok_and(|outcome| outcome.output.contains("by zero"))
    };
    let program = (0..).map(generate).find(divides_by_zero).unwrap();
    let small = shrink(program.clone(), |programs| programs.iter().map(divides_by_zero).collect());
    assert!(divides_by_zero(&small));
    assert!(small.source().len() * 4 < program.source().len(), "{}", small.source());
}

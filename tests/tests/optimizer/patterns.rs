//! Ordinary GML that is hard to compile well. In each program, `subject` is the hot function.

use crate::load_programs;
use gml2rs::native::{self, Cache, Level};
use gml2rs_interpreter::Engine;
use gml2rs_optimizer::mir::{Op, Stmt, walk_instructions, walk_statements};
use gml2rs_project::on_large_stack;
use gml2rs_runner::RunOptions;
use std::collections::BTreeSet;
use std::path::Path;

/// The name of `op`, if it allocates a struct or looks up a type, member or callee at run time.
fn describe_slow_operation(op: Op) -> Option<String> {
    match op {
        Op::CallLibrary(function) | Op::CallIntrinsic(function) => {
            Some(function.rust_name.to_owned())
        }
        Op::Arithmetic(_)
        | Op::ArithmeticInline(_)
        | Op::Compare(..)
        | Op::CompareInline(..)
        | Op::GetMember(..)
        | Op::GetMemberInline(..)
        | Op::SetMember(_)
        | Op::SetMemberInline(..)
        | Op::GetElement(_)
        | Op::SetElement
        | Op::NewStruct(_)
        | Op::Call(_)
        | Op::Construct(_)
        | Op::CallValue
        | Op::CallMethod(_)
        | Op::SaveFrame(_) => format!("{op:?}").split('(').next().map(str::to_owned),
        _ => None,
    }
}

/// Lists those in the loop of each `subject`, or in its body if it has no loop. Without this, a
/// function that is not specialized would pass the test of exits.
#[test]
fn the_remaining_slow_operations_match_the_snapshot() {
    let mut report = String::new();
    for (name, bundle) in load_programs("patterns") {
        let program = &bundle.programs[0];
        let index = program.functions.iter().position(|it| &*it.name == "subject").unwrap();
        let subject = &gml2rs_optimizer::optimize(program, Level::Budgeted).functions[index];
        let mut hot_block = None;
        walk_statements(&subject.mir.body, &mut |stmt| {
            if let Stmt::Loop { body, .. } = stmt {
                hot_block.get_or_insert(body);
            }
        });
        let mut operations = BTreeSet::new();
        walk_instructions(hot_block.unwrap_or(&subject.mir.body), &mut |instruction| {
            if !subject.mir.sites[instruction.site].is_cold {
                operations.extend(describe_slow_operation(instruction.op));
            }
        });
        let version = if subject.fallback.is_some() { "specialized" } else { "generic" };
        report += &format!("{name}: {version} {operations:?}\n");
    }
    insta::assert_snapshot!("slow_operations", report);
}

#[test]
fn no_guard_fails() {
    let programs = load_programs("patterns");
    let cache = Cache::at(&Path::new(env!("CARGO_TARGET_TMPDIR")).join("gml2rs-cache")).unwrap();
    let options = native::Options { level: Level::Budgeted, optimise: false, deny_warnings: true };
    let bundles = programs.iter().map(|(name, bundle)| (name.as_str(), bundle));
    let executable = native::compile_several(bundles, &options, &cache).unwrap();
    let settings = RunOptions { frames: Some(3), seed: Some(0), ..RunOptions::default() };
    let mut failures = String::new();
    for (name, bundle) in &programs {
        let expected = on_large_stack(|| {
            gml2rs_runner::capture(&gml2rs_interpreter::bundle(bundle, Engine::Vm), &settings)
        });
        let mut command = executable.command(Some(name), &settings);
        let actual = command.env("GML2RS_TRACE_EXITS", "1").output().unwrap();
        assert_eq!(String::from_utf8_lossy(&actual.stdout), expected.output, "{name}");
        let errors = String::from_utf8_lossy(&actual.stderr);
        failures.extend(errors.lines().next().map(|line| format!("{name}: {line}\n")));
    }
    assert!(failures.is_empty(), "{failures}");
}

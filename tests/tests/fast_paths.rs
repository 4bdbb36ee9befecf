//! The arithmetic that fast paths rest on, and the Rust that each fast path writes.

use gml2rs_build::generate::{Level, Options, Wrappers, translate};
use gml2rs_runtime::abi::library::typed;
use gml2rs_runtime::abi::ops::{Arithmetic, DEFAULT_EPSILON, quotient, remainder, truncate};
use gml2rs_runtime::abi::{State, Value, fast};
use gml2rs_tests::Case;
use std::path::Path;

const _: () = assert!(size_of::<Value>() == 8);
const _: () = {
    const fn can_be_snapshot_on_any_thread<T: Send + Clone>() {}
    can_be_snapshot_on_any_thread::<State>();
};

/// Reals that crowd around whole numbers, halves and powers of two.
fn awkward_reals(seed: u64) -> impl Iterator<Item = f64> {
    let mut random = fastrand::Rng::with_seed(seed);
    let next = move || {
        let whole = match random.u8(..4) {
            0 => (1u64 << random.u32(..60)) as f64 + f64::from(random.i8(-2..=2)),
            1 => random.u8(..4).into(),
            _ => (random.u64(..) >> random.u32(8..64)) as f64,
        };
        let real = match random.u8(..12) {
            0 => whole.next_up(),
            1 => whole.next_down(),
            2 => whole + 0.5,
            3 => whole + random.f64(),
            4 => whole + DEFAULT_EPSILON * (random.f64() * 4.0 - 2.0),
            5 if random.u8(..8) == 0 => [f64::NAN, f64::INFINITY, f64::MAX][random.usize(..3)],
            _ => whole,
        };
        if random.u8(..4) == 0 { -real } else { real }
    };
    std::iter::repeat_with(next).take(100_000)
}

#[track_caller]
fn assert_same(fast: f64, plain: f64, operands: impl std::fmt::Debug) {
    let same = fast.to_bits() == plain.to_bits() || (fast.is_nan() && plain.is_nan());
    assert!(same, "{operands:?} gives {fast:?}, not {plain:?}");
}

#[test]
fn rounding_agrees_with_the_standard_library() {
    for real in awkward_reals(1) {
        assert_same(typed::floor(real), real.floor(), ("floor", real));
        assert_same(typed::ceil(real), real.ceil(), ("ceil", real));
        assert_same(typed::round(real), real.round_ties_even(), ("round", real));
        assert_same(truncate(real), real.trunc(), ("truncate", real));
    }
}

#[test]
fn division_agrees_with_the_standard_library() {
    for (a, b) in awkward_reals(2).zip(awkward_reals(3)) {
        assert_same(remainder(a, b), a % b, (a, "mod", b));
        if b.abs() >= 1.0 {
            let plain = (a.trunc() / b.trunc()).trunc() + 0.0;
            assert_same(quotient(a, b), plain, (a, "div", b));
        }
    }
}

#[test]
fn an_index_is_truncated_or_out_of_any_range() {
    let in_range = |index: i64| u32::try_from(index).ok();
    for real in awkward_reals(4) {
        let plain = if real > -1.0 { real as i64 } else { -1 };
        let found = in_range(fast::real_to_index(real));
        // Out of range, the guard fails. It may do that on a fraction.
        assert!(found == in_range(plain) || (found.is_none() && real.fract() != 0.0), "{real:?}");
    }
}

#[test]
fn a_whole_has_the_bits_of_its_real() {
    for real in awkward_reals(5) {
        let is_whole = real.fract() == 0.0 && real.to_bits() != (-0.0f64).to_bits();
        let expected =
            (is_whole && (-(2f64.powi(50))..2f64.powi(50)).contains(&real)).then_some(real as i64);
        assert_eq!(Value::real(real).as_whole(), expected, "{real:?}");
    }
}

#[test]
fn arithmetic_on_wholes_agrees_with_arithmetic_on_reals() {
    let wholes = |seed| awkward_reals(seed).filter_map(fast::real_to_whole);
    for (left, right) in wholes(6).zip(wholes(7)) {
        for op in Arithmetic::ALL.into_iter().filter(|op| *op != Arithmetic::Divide) {
            let result = match op {
                Arithmetic::Multiply | Arithmetic::Remainder => op.on_signed_wholes(left, right),
                _ => op.on_wholes(left, right),
            };
            if let Some(result) = result {
                let expected = op.on_reals(left as f64, right as f64).unwrap();
                assert_same(result as f64, expected, (left, op, right));
            }
        }
    }
}

/// In a case of `fast_paths`, the function called `subject` shows the fast path.
#[test]
fn each_fast_path_matches_its_snapshot() {
    for case in Case::all_in(&Path::new(env!("CARGO_MANIFEST_DIR")).join("cases/fast_paths")) {
        let options = Options { level: Level::Budgeted, wrappers: Wrappers::None };
        let (_, module) = translate(&case.load().unwrap(), &options).files().remove(1);
        let start = module
            .find("\nfn subject(")
            .unwrap_or_else(|| panic!("{} has no `subject`", case.name));
        let (function, _) = module[start..].split_once("\n}\n").unwrap();
        insta::assert_snapshot!(case.name, format!("{function}\n}}"));
    }
}

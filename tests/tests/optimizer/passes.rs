//! The MIR of a few small functions after each pass that changes it.

use crate::load_programs;
use gml2rs_optimizer::{Level, mir, optimize_observed};

#[test]
fn each_pass_matches_its_snapshot() {
    for (name, bundle) in load_programs("passes") {
        let program = &bundle.programs[0];
        let (mut report, mut previous) = (String::new(), String::new());
        optimize_observed(program, Level::Budgeted, &mut |pass, function| {
            assert_eq!(mir::verify_function(function).err(), None, "{name} after {pass}");
            if &*program.functions[function.id.index()].name != "subject" {
                return;
            }
            let listing = mir::print_function(program, function);
            if listing != previous {
                // After the first listing, a diff shows what each pass does.
                let diff = similar::TextDiff::from_lines(&previous, &listing);
                report += &format!("== {pass}\n{}", diff.unified_diff().context_radius(1));
                previous = listing;
            }
        });
        insta::assert_snapshot!(name, report);
    }
}

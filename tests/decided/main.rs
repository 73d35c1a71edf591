//! Decided compares, dead blocks and the ranges of values, through the binary.

mod execution;
mod guards;
mod invariants;
mod loops;
mod memory;
mod memory_execution;
mod noise;
mod pointers;
mod samples;
mod scale;
#[path = "../support/mod.rs"]
mod support;
mod values;
mod why_not;
mod wording;

use support::LLVM;

/// What `%q` always is. A fixture that has no `define` is the body of a function of `parameters`.
fn result(parameters: &str, fixture: &str) -> Option<bool> {
    let text = match fixture.contains("define ") {
        true => fixture.to_owned(),
        false => format!("define void @f({parameters}) {{\nentry:\n{fixture}\nret void\n}}\n"),
    };
    let text =
        text.replace(" | ", "\n") + "\ndeclare void @llvm.assume(i1)\ndeclare void @use(i1)\n";
    // Only a well-formed function is analysed, so a near miss that is not would prove nothing.
    let probed = text.replacen("%q = ", "%probe = icmp eq i8 0, 0\n%q = ", 1);
    let findings = LLVM.check(&probed);
    let result_of = |name: &str| {
        [true, false].into_iter().find(|result| {
            findings.iter().any(|found| found["message"] == format!("`{name}` is always {result}"))
        })
    };
    assert_eq!(result_of("%probe"), Some(true), "{probed}\n{findings:?}");
    result_of("%q")
}

/// `%q` always has the result, and does not once any one of the slips is made. ` | ` ends a line.
#[track_caller]
fn decides(parameters: &str, fixture: &str, expected: bool, slips: &[(&str, &str)]) {
    assert_eq!(result(parameters, fixture), Some(expected));
    for (right, wrong) in slips {
        let slipped = [parameters, fixture].map(|text| text.replacen(right, wrong, 1));
        assert_ne!(slipped, [parameters, fixture], "no `{right}` in the fixture");
        assert_eq!(result(&slipped[0], &slipped[1]), None, "with `{wrong}` for `{right}`");
    }
}

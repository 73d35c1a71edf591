//! The random programs against the product.

use std::ops::Range;
use std::slice;

use crate::generate::{PROGRAMS_IN_A_FILE, Program, generate};
use crate::judge::{Check, Failure, Judge, Tally, file, product};
use crate::print::{FORMS, Form};
use crate::program::{CONTRACT, GENERIC, NAMED_NESTS, SHAPED_OPS};
use crate::reduce::reduce;

const MOST_REPORTS: usize = 8;

const KINDS_OF_FACT: [&str; 7] = [
    "compare",
    "range",
    "bounds inside",
    "bounds outside",
    "bounds padded",
    "mask full",
    "mask empty",
];

/// `FOLDLENS_SEEDS` is a count such as `5000`, or a range such as `71..72`.
fn seeds(default: u64) -> Range<u64> {
    let Ok(text) = std::env::var("FOLDLENS_SEEDS") else { return 0..default };
    let (start, end) = text.split_once("..").unwrap_or(("0", &text));
    let number = |text: &str| text.parse().expect("FOLDLENS_SEEDS is a count or a range");
    number(start)..number(end)
}

fn alone(program: &Program, check: Check) -> Option<Failure> {
    let mut tally = Tally::default();
    let mut judge = Judge::new(slice::from_ref(program), &mut tally);
    judge.check(check);
    judge.failures.pop()
}

fn report(failure: &Failure, programs: &[Program]) -> String {
    let texts = match failure.check {
        Check::Valid(form) | Check::Refines(form) => {
            let text = file(programs, form);
            format!("{text}-- after `fix`:\n{}", product(&["fix"], programs, form))
        }
        Check::Facts(form) | Check::Formulas(form) => file(programs, form),
        Check::SameFindings => FORMS.map(|form| file(programs, form)).join("-- generic:\n"),
    };
    format!("== seed {}, {:?}: {}\n{texts}", failure.seed, failure.check, failure.message)
}

/// Prints each failure, reduced, and fails if there is one.
fn hunt(default_seeds: u64, checks: &[Check]) -> Tally {
    let (mut tally, mut reports) = (Tally::default(), 0);
    let share_a_file = |a: &u64, b: &u64| a / PROGRAMS_IN_A_FILE == b / PROGRAMS_IN_A_FILE;
    for seeds in Vec::from_iter(seeds(default_seeds)).chunk_by(share_a_file) {
        let programs: Vec<Program> = seeds.iter().copied().map(generate).collect();
        let mut judge = Judge::new(&programs, &mut tally);
        checks.iter().for_each(|&check| judge.check(check));
        judge.failures.sort_by_key(|failure| failure.seed);
        judge.failures.dedup_by_key(|failure| failure.seed);
        let earlier = reports;
        for &Failure { seed, check, .. } in &judge.failures {
            // A text that does not verify accuses its whole file, and may hide other faults there.
            if let Some(Failure { check, .. }) = alone(&generate(seed), check) {
                let fails = |it: &Program| alone(it, check).is_some_and(|it| it.check == check);
                let small = reduce(generate(seed), fails);
                eprintln!("{}", report(&alone(&small, check).unwrap(), &[small]));
                reports += 1;
                assert!(
                    reports < MOST_REPORTS,
                    "stopped after {reports} failures, which are above"
                );
            }
        }
        // Aliases are shared in a file, so a failure may need the other programs.
        if let Some(failure) = judge.failures.first().filter(|_| reports == earlier) {
            eprintln!("{}", report(failure, &programs));
            reports += 1;
        }
    }
    eprintln!("{tally:?}");
    assert_eq!(reports, 0, "the failures are above");
    tally
}

fn fixes_refine(form: Form) {
    let tally = hunt(120, &[Check::Refines(form)]);
    assert!(tally.changed * 100 >= tally.programs * 70, "too few programs are fixed");
    assert!(tally.defined_runs * 100 >= tally.runs * 60, "too few runs are defined");
}

#[test]
fn a_fixed_program_refines_the_original_in_the_custom_form() {
    fixes_refine(Form::Custom);
}

#[test]
fn a_fixed_program_refines_the_original_in_the_generic_form() {
    fixes_refine(Form::Generic);
}

#[test]
fn no_run_contradicts_a_fact() {
    let tally = hunt(120, &FORMS.map(Check::Facts));
    assert!(tally.confirmed.values().sum::<usize>() * 2 > tally.facts, "too few facts are run");
    // A few seeds need not have every kind.
    if seeds(120).count() >= 120 {
        for kind in KINDS_OF_FACT {
            assert!(tally.confirmed.contains_key(kind), "no run confirms a fact `{kind}`");
        }
    }
}

#[test]
fn both_forms_get_the_same_findings() {
    hunt(90, &[Check::SameFindings]);
}

#[test]
fn the_formula_of_a_nest_computes_its_outputs() {
    let tally = hunt(120, &FORMS.map(Check::Formulas));
    if seeds(120).count() >= 120 {
        let named = NAMED_NESTS.iter().filter(|it| tally.confirmed.contains_key(it.0));
        assert!(named.count() * 2 > NAMED_NESTS.len(), "too few named operations are run");
        assert!([GENERIC, CONTRACT].iter().all(|&it| tally.confirmed.contains_key(it)));
    }
}

#[test]
fn the_programs_use_each_operation_of_the_tables() {
    let text = file(&Vec::from_iter((0..300).map(generate)), Form::Generic);
    let names = SHAPED_OPS.iter().map(|op| op.name).chain(NAMED_NESTS.iter().map(|it| it.0));
    for name in names.chain(["affine.parallel", "xla.range", "gpu.known_grid_size"]) {
        assert!(text.contains(name), "no program has `{name}`");
    }
}

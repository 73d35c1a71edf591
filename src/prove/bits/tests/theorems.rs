//! What must be decided at real widths, each with a near miss that must be refuted.

use super::parse;
use crate::prove::bits::{Prover, prover::Answer};
use crate::prove::{Budget, Verdict};

fn ask(line: &str, width: u32) -> Answer {
    let terms = parse::terms(line, width);
    let [facts @ .., source, target] = &terms[..] else { panic!("no question in {line}") };
    Prover::new(facts, Budget::default()).refines(source, target)
}

#[test]
fn theorems_are_proved_and_their_near_misses_refuted() {
    let mut failures = Vec::new();
    let lines = include_str!("theorems.txt").lines();
    for line in lines.filter(|line| !line.is_empty() && !line.starts_with('#')) {
        let (theorem, change) = line.split_once(" but ").expect(line);
        let (piece, replacement) = change.split_once(" ->").expect(line);
        for width in [32, 64] {
            if !ask(theorem, width).is_proved() {
                failures.push(format!("not proved at i{width}: {theorem}"));
            }
            let miss = theorem.replace(piece, replacement);
            if !matches!(ask(&miss, width), Verdict::Refuted(_)) {
                failures.push(format!("not refuted at i{width}: {miss}"));
            }
        }
    }
    assert!(failures.is_empty(), "{}", failures.join("\n"));
}

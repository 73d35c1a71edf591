//! What the prover tells beside its verdict, and how it bears large or hard questions.

use super::parse;
use crate::prove::bits::{BinOp, Decision, Flags, Pred, Proof, Prover, Samples, Sign, Term};
use crate::prove::{Budget, GaveUp, Verdict};

/// The facts, and the last term.
fn question(text: &str) -> (Vec<Term>, Term) {
    let mut facts = parse::terms(text, 32);
    let last = facts.pop().unwrap();
    (facts, last)
}

fn proof(text: &str) -> Proof {
    let (facts, condition) = question(text);
    Prover::new(&facts, Budget::default())
        .refines(&condition, &Term::bool(true))
        .proof()
        .expect(text)
}

#[test]
fn a_proof_names_the_facts_it_needs_and_prefers_earlier_ones() {
    let facts = "(ne n 0) (ult x y) (ult n 9) (ule y z) (ne z 7) (ult x z)";
    assert_eq!(proof(&format!("{facts} (ne x z)")).needed_facts(), [1, 3]);
    assert_eq!(proof(&format!("{facts} (ule (and x 3) 3)")).needed_facts(), [0; 0]);
}

#[test]
fn a_proof_names_the_flags_it_needs() {
    let flags = |text| {
        let proof = proof(text);
        format!("{:?}", proof.needed_flags_under(&proof.needed_facts()))
    };
    assert_eq!(flags("(sgt (add nuw nsw x 1) x)"), "[((add nuw nsw v0:32 1:32), <nsw>)]");
    assert_eq!(flags("(ne (add nsw x 1) x)"), "[]");
    assert_eq!(
        flags("(ne (poison_unless x n:1) (select n:1 (add x 1) x))"),
        "[((poison_unless v0:32 v3:1), <>)]"
    );
}

#[test]
fn contradictory_facts_are_reported() {
    let is_contradictory = |text| {
        Prover::new(&proof(text).facts, Budget::default()).never(&Term::bool(true)).is_proved()
    };
    assert!(is_contradictory("(ult x y) (ult y x) (eq z 5)"));
    assert!(!is_contradictory("(ule x y) (ule y x) (eq x y)"));
}

#[test]
fn poison_refines_nothing_and_is_refined_by_anything() {
    let (_, condition) = question("(sgt (add nsw x 1) x)");
    let prover = Prover::new(&[], Budget::default());
    assert!(matches!(prover.decide(&condition), Decision::Always(true, _)));
    assert!(matches!(prover.refines(&Term::bool(true), &condition), Verdict::Refuted(_)));
}

#[test]
fn bounds_use_facts_and_flags() {
    let ends = |text, sign| {
        let (facts, term) = question(text);
        let bounds = Prover::new(&facts, Budget::default()).bounds(&term)?;
        Some(format!("{} {}", bounds.min(sign), bounds.max(sign)))
    };
    assert_eq!(ends("(ult x y) (ule y 10) (mul x 4)", Sign::Unsigned).unwrap(), "0 36");
    assert_eq!(ends("(sgt x 0) (add nsw x 5)", Sign::Signed).unwrap(), "6 2147483647");
    assert_eq!(ends("(sgt x -9) (slt x 5) (abs x)", Sign::Signed).unwrap(), "0 8");
    assert_eq!(ends("(smin (smax x -3) 7)", Sign::Signed).unwrap(), "-3 7");
    assert_eq!(ends("(ugt x 40) (shl y x)", Sign::Signed), None);
}

#[test]
fn samples_are_steered_to_facts_and_outcomes() {
    let (facts, condition) =
        question("(eq (and n 255) 77) (ult 1000 y) (ult y 1010) (eq (add (mul x 3) y) 123456)");
    let mut samples = Samples::new(&facts, &[&condition]);
    assert!(samples.valid().count_ones() >= 32);
    let points = samples.seek(&condition, true);
    let input = samples.simplest(points).unwrap();
    assert!(facts.iter().chain([&condition]).all(|term| input.evaluate(term).holds()));
}

#[test]
fn factoring_ends_as_unknown() {
    let (facts, product) =
        question("(ugt x 1) (ugt y 1) (eq (mul (zext:64 x) (zext:64 y)) 9223371873002223329:64)");
    assert_eq!(
        Prover::new(&facts, Budget::default()).never(&product),
        Verdict::Unknown(GaveUp::OutOfBudget)
    );
}

#[test]
fn a_long_shared_chain_needs_no_deep_stack() {
    let step = |term: Term, index: i128| {
        let low = term.trunc(16, Flags::NONE).extend(Sign::Unsigned, 32, Flags::NONE);
        low.binary(BinOp::Add, Flags::NONE, &Term::int(32, index)).binary(
            BinOp::Xor,
            Flags::NONE,
            &low,
        )
    };
    let [x, y] = parse::terms("x y", 32).try_into().unwrap();
    let chain = (0..5000).fold(x.clone(), step);
    assert_eq!(chain.depth(), 20_000);
    assert_eq!(
        chain.substitute(|term| (*term == x).then(|| y.clone())),
        (0..5000).fold(y.clone(), step)
    );
    let is_small = chain.compare(Pred::Ult, &Term::int(32, 1 << 17));
    assert!(Prover::new(&[], Budget::default()).never(&is_small.not()).is_proved());
}

//! Rewrites that the checker must refuse, each beside one that it proves.

use super::*;
use crate::language::Context;
use crate::language::one_item::OneItem;
use crate::llvm::Llvm;
use crate::llvm::facts::{Facts, Reach};
use crate::llvm::ir::{Constant, Flags, Intrinsic, Opcode, Type};
use crate::llvm::view::View;
use crate::prove::bits::{Int, Pred};

/// Runs `test` on the question at `%r`. In `body`, `; ` parts the lines.
fn at_root<T>(parameters: &str, body: &str, test: impl FnOnce(&mut Question<'_, '_>) -> T) -> T {
    let text =
        format!("define void @f({parameters}) {{\n{}\nret void\n}}\n", body.replace("; ", "\n"));
    let module = OneItem::<Llvm>::read(&text);
    let context = Context::new(&module, 0);
    let view = View::new(&module.item, &context).expect("the function is well formed");
    let (facts, root) = (Facts::new(&view), named(view.function, "%r"));
    let mut question = Question::new(facts.at(root, Purpose::Rewrite));
    question.lowering.open(root, 24, |_| true);
    for lane in question.lowering.lanes(root).unwrap() {
        question.lowering.term(root, lane).unwrap();
    }
    question.gather(Reach::Transitive, &mut []);
    test(&mut question)
}

fn named(function: &Function, name: &str) -> ValueId {
    let mut values = function.parameters().chain(function.instructions());
    values.find(|&value| function.name(value) == name).unwrap()
}

/// Reads steps such as `add nsw %x 1; ult #0 4`, where `#0` is the first step and `1,2` a vector.
/// One word alone is a result without steps.
fn rewrite(function: &Function, text: &str) -> Rewrite {
    let target = named(function, "%r");
    let mut rewrite = Rewrite::to_constant(target, Constant::zero(&Type::BOOL));
    let source = |word: &str, ty: &Type| match word.as_bytes()[0] {
        b'%' => Source::Value(named(function, word)),
        b'#' => Source::Step(word[1..].parse().unwrap()),
        _ if word == "null" => Source::Constant(Constant::zero(ty)),
        _ => {
            let width = ty.scalar().width().unwrap();
            let lane = |it: &str| Constant::from_bits(Int::from_i128(width, it.parse().unwrap()));
            Source::Constant(Constant::from_lanes(ty, word.split(',').map(lane).collect()))
        }
    };
    if !text.contains(' ') {
        return Rewrite { result: source(text, function.ty(target)), ..rewrite };
    }
    for line in text.split("; ") {
        let words: Vec<&str> = line.split(' ').collect();
        let [name, flags @ .., a, b] = &words[..] else { panic!("a step has two operands") };
        let flags = flags.iter().fold(Flags::NONE, |all, it| all | Flags::from_word(it).unwrap());
        let first = source(a, &Type::BOOL);
        let mut ty = rewrite.ty(function, &first).clone();
        let mut operands: smallvec::SmallVec<_> = [first, source(b, &ty)].into_iter().collect();
        let pred = Pred::ALL.into_iter().find(|pred| pred.name() == *name);
        let operation = match (pred, Intrinsic::from_word(name)) {
            (Some(pred), _) => {
                ty = ty.with_scalar(Type::BOOL);
                Operation::ICmp(pred)
            }
            (_, Some(Intrinsic::Abs)) => {
                operands[1] = source(b, &Type::BOOL);
                Operation::Intrinsic(Intrinsic::Abs)
            }
            _ => Operation::Opcode(Opcode::from_word(name).unwrap()),
        };
        rewrite.result = Source::Step(rewrite.steps.len());
        rewrite.steps.push(Step { operation, flags, ty, operands });
    }
    rewrite
}

fn verdict(question: &mut Question<'_, '_>, steps: &str, hints: &Hints<'_>) -> Result<(), Refusal> {
    let rewrite = rewrite(question.lowering.facts.view.function, steps);
    proved(question, rewrite, hints).map(drop)
}

fn checked(parameters: &str, body: &str, steps: &str) -> Result<(), Refusal> {
    at_root(parameters, body, |question| verdict(question, steps, &Hints::default()))
}

const RANGE: &str = "%l = icmp sgt i8 %x, 2; %h = icmp slt i8 %x, 11; %r = and i1 %l, %h";

#[test]
fn a_wrong_constant_predicate_or_operand_is_refuted() {
    let range = |steps| checked("i8 %x, i8 %y", RANGE, steps);
    assert_eq!(range("add %x -3; ult #0 8"), Ok(()));
    for wrong in ["add %x -3; ult #0 9", "add %x -3; slt #0 8", "add %y -3; ult #0 8", "%l", "1"] {
        assert_eq!(range(wrong), Err(Refusal::Refuted), "{wrong}");
    }
}

#[test]
fn an_added_flag_is_refuted_if_it_would_be_written() {
    assert_eq!(checked("i8 %x", RANGE, "add nsw %x -3; ult #0 8"), Err(Refusal::Refuted));
    let flagged = "add %x -3; ult samesign #0 8";
    at_root("i8 %x", RANGE, |question| {
        let rewrite = rewrite(question.lowering.facts.view.function, flagged);
        assert_eq!(
            check(question, rewrite, &Hints::default()).unwrap().steps[1].flags,
            Flags::NONE
        );
    });
    let recent = format!("%s = icmp samesign ult i8 %x, 1; {RANGE}");
    assert_eq!(checked("i8 %x", &recent, flagged), Err(Refusal::Refuted));

    let magnitude = "%n = sub i8 0, %x; %c = icmp slt i8 %x, 0; %r = select i1 %c, i8 %n, i8 %x";
    assert_eq!(checked("i8 %x", magnitude, "abs %x 0"), Ok(()));
    assert_eq!(checked("i8 %x", magnitude, "abs %x 1"), Err(Refusal::Refuted));
}

#[test]
fn poison_may_not_spread_further() {
    let body = "%r = select i1 %a, i1 %b, i1 false";
    assert_eq!(checked("i1 %a, i1 noundef %b", body, "and %a %b"), Ok(()));
    assert_eq!(checked("i1 %a, i1 %b", body, "and %a %b"), Err(Refusal::Refuted));
}

#[test]
fn a_value_that_may_be_undef_gains_no_use() {
    let body = "%r = shl i8 %x, 1";
    assert_eq!(checked("i8 noundef %x", body, "add %x %x"), Ok(()));
    assert_eq!(checked("i8 %x", body, "add %x %x"), Err(Refusal::RepeatsUndef));
}

#[test]
fn a_scalar_that_lanes_share_gains_no_use() {
    let body = "%i = insertelement <2 x i8> zeroinitializer, i8 %x, i32 0; \
                %s = shufflevector <2 x i8> %i, <2 x i8> %i, <2 x i32> zeroinitializer; \
                %t = shufflevector <2 x i8> %i, <2 x i8> %i, <2 x i32> <i32 1, i32 0>; \
                %r = add <2 x i8> %s, <i8 0, i8 1>";
    let apart = "add %i %t; add #0 0,1";
    assert_eq!(checked("i8 noundef %x", body, apart), Err(Refusal::Refuted), "`%t` is not opened");
    let opened = |parameters| {
        at_root(parameters, body, |question| {
            let other = named(question.lowering.facts.view.function, "%t");
            question.lowering.open(other, 1, |_| true);
            verdict(question, apart, &Hints::default())
        })
    };
    assert_eq!(opened("i8 noundef %x"), Ok(()));
    assert_eq!(opened("i8 %x"), Err(Refusal::RepeatsUndef));
}

#[test]
fn every_lane_is_proved() {
    let lanes = |body, steps| checked("<2 x i8> %x", body, steps);
    let differing = "%r = icmp ule <2 x i8> %x, <i8 3, i8 5>";
    assert_eq!(lanes(differing, "ult %x 4,6"), Ok(()));
    assert_eq!(lanes(differing, "ult %x 4,7"), Err(Refusal::Refuted));
    let alike = "%r = icmp ule <2 x i8> %x, <i8 3, i8 3>";
    assert_eq!(lanes(alike, "ult %x 4"), Ok(()));
    assert_eq!(lanes(alike, "ult %x 4,7"), Err(Refusal::Refuted));
}

#[test]
fn pointers_are_compared_but_not_replaced() {
    let step =
        |flags| format!("%g = getelementptr {flags} i8, ptr %p, i64 4; %r = icmp eq ptr %g, null");
    assert_eq!(checked("ptr %p", &step("inbounds"), "eq %p null"), Ok(()));
    assert_eq!(checked("ptr %p", &step(""), "eq %p null"), Err(Refusal::Refuted));
    let same_address = "%c = icmp eq ptr %p, %q; %r = select i1 %c, ptr %p, ptr %q";
    assert!(matches!(checked("ptr %p, ptr %q", same_address, "%q"), Err(Refusal::Unmodelled(_))));
}

#[test]
fn only_the_premises_of_the_place_count() {
    let body = |arm| {
        format!(
            "%g = icmp ult i8 %x, 4; br i1 %g, {arm}; no:; ret void; yes:; %r = icmp ult i8 %x, 9"
        )
    };
    assert_eq!(checked("i8 %x", &body("label %yes, label %no"), "1"), Ok(()));
    assert_eq!(checked("i8 %x", &body("label %no, label %yes"), "1"), Err(Refusal::Refuted));
}

#[test]
fn a_new_division_is_refused_although_its_term_refines() {
    // Where `%y` is 0 the original is only poison, and the division undefined.
    let body = "%y = shl nuw i8 1, %n; %r = lshr i8 %x, %n";
    assert!(matches!(checked("i8 %x, i8 %n", body, "udiv %x %y"), Err(Refusal::Unmodelled(_))));
}

#[test]
fn invalid_code_is_refused() {
    let body = "%r = icmp ult i8 %x, 1; %later = icmp eq i8 %x, 0";
    assert_eq!(checked("i8 %x, i16 %w", body, "eq %x 0"), Ok(()));
    for invalid in ["%later", "%r", "%x", "eq %x %w"] {
        let verdict = checked("i8 %x, i16 %w", body, invalid);
        assert!(matches!(verdict, Err(Refusal::Invalid(_))), "{invalid}");
    }
}

#[test]
fn a_hint_cannot_make_a_wrong_rewrite_pass() {
    at_root("i8 noundef %x", "%r = icmp ult i8 %x, 9", |question| {
        let other = question.prove(&Term::bool(true)).unwrap();
        let hints = Hints { proofs: vec![&other], ..Hints::default() };
        assert_eq!(verdict(question, "1", &hints), Err(Refusal::Refuted));

        let x = question.lowering.term(ValueId(0), Lane::Any).unwrap();
        let hints = Hints { undef_choices: &[(x, Term::int(8, 0))], ..Hints::default() };
        assert!(matches!(verdict(question, "1", &hints), Err(Refusal::Unmodelled(_))));
    });
}

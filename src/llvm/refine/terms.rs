//! Terms that fold their constants, so that one semantics serves both proofs and runs.
//!
//! A *condition* is a term of one bit that is never poison and never undefined.

use rustc_hash::FxHashMap;

use crate::prove::bits::{BinOp, Flags, Int, Op, Pred, Sign, Term, Value};

pub fn literal(term: &Term) -> Option<Value> {
    match term.op() {
        Op::Const(value) => Some(Value::Int(value)),
        Op::Poison => Some(Value::Poison),
        _ => None,
    }
}

/// Undefined behaviour folds to poison, since the machine records it apart from the values.
pub fn apply(op: Op, flags: Flags, width: u32, args: &[&Term]) -> Term {
    let known: Option<Vec<_>> = args.iter().map(|arg| Some((arg.width(), literal(arg)?))).collect();
    if let Some(known) = known {
        let value = Value::apply(op, flags, width, &known).int();
        return value.map_or_else(|| Term::poison(width), Term::constant);
    }
    let is_number = || args[0].as_variable().is_some_and(|var| !var.may_be_poison);
    match op {
        Op::Select | Op::Branch if let Some(outcome) = truth(args[0]) => {
            args[if outcome { 1 } else { 2 }].clone()
        }
        Op::Branch if args[1] == args[2] => args[1].clone(),
        Op::PoisonUnless if truth(args[1]) == Some(true) => args[0].clone(),
        Op::PoisonUnless if truth(args[1]) == Some(false) => Term::poison(width),
        Op::PoisonUnless if args[1].op() == Op::IsNotPoison && args[1].args()[0] == *args[0] => {
            args[0].clone()
        }
        Op::Freeze if args[0].as_constant().is_some() || is_number() => args[0].clone(),
        Op::Freeze if args[0].op() == Op::Poison => args[1].clone(),
        Op::IsNotPoison if is_number() => Term::bool(true),
        _ => Term::new(op, flags, width, args),
    }
}

pub fn truth(condition: &Term) -> Option<bool> {
    condition.as_constant().map(|value| value.is_one())
}

pub fn binary(op: BinOp, a: &Term, b: &Term) -> Term {
    flagged(op, Flags::NONE, a, b)
}

pub fn flagged(op: BinOp, flags: Flags, a: &Term, b: &Term) -> Term {
    apply(Op::Binary(op), flags, a.width(), &[a, b])
}

pub fn resize(term: &Term, sign: Sign, width: u32) -> Term {
    match width.cmp(&term.width()) {
        std::cmp::Ordering::Less => apply(Op::Trunc, Flags::NONE, width, &[term]),
        std::cmp::Ordering::Equal => term.clone(),
        std::cmp::Ordering::Greater => apply(Op::Extend(sign), Flags::NONE, width, &[term]),
    }
}

/// The number of `width` bits that is nearest to `term`. Each is read with its own sign.
pub fn saturate(term: &Term, from: Sign, to: Sign, width: u32) -> Term {
    let wide = term.width();
    let clamp = |op, term: &Term, bound: Int| {
        apply(op, Flags::NONE, wide, &[term, &Term::constant(bound.resize(to, wide))])
    };
    let raised = clamp(Op::Max(from), term, Int::least(width, to));
    resize(&clamp(Op::Min(from), &raised, Int::greatest(width, to)), to, width)
}

/// The `width` bits of `term` from bit `from` on.
pub fn slice(term: &Term, from: u32, width: u32) -> Term {
    let moved = match from {
        0 => term.clone(),
        _ => binary(BinOp::LShr, term, &Term::int(term.width(), from.into())),
    };
    resize(&moved, Sign::Unsigned, width)
}

/// The parts side by side, with the first in the low bits.
pub fn concatenate(parts: &[Term]) -> Term {
    let width = parts.iter().map(Term::width).sum();
    let (mut whole, mut at) = (resize(&parts[0], Sign::Unsigned, width), parts[0].width());
    for part in &parts[1..] {
        let wide = resize(part, Sign::Unsigned, width);
        whole = binary(BinOp::Or, &whole, &binary(BinOp::Shl, &wide, &Term::int(width, at.into())));
        at += part.width();
    }
    whole
}

pub fn is_value(term: &Term) -> Term {
    apply(Op::IsNotPoison, Flags::NONE, 1, &[term])
}

pub fn holds(term: &Term) -> Term {
    apply(Op::Holds, Flags::NONE, 1, &[term])
}

/// The condition that neither is poison and that they compare so.
pub fn test(pred: Pred, a: &Term, b: &Term) -> Term {
    if pred == Pred::Eq && a == b {
        return is_value(a);
    }
    holds(&apply(Op::Compare(pred), Flags::NONE, 1, &[a, b]))
}

/// For terms that are never poison.
pub fn equal(a: &Term, b: &Term) -> Term {
    if a == b { Term::bool(true) } else { test(Pred::Eq, a, b) }
}

pub fn as_number(term: &Term) -> Option<u64> {
    term.as_constant()?.to_u64()
}

pub fn test_number(pred: Pred, a: &Term, number: i128) -> Term {
    test(pred, a, &Term::int(a.width(), number))
}

pub fn poison_unless(term: &Term, condition: &Term) -> Term {
    apply(Op::PoisonUnless, Flags::NONE, term.width(), &[term, condition])
}

pub fn not(condition: &Term) -> Term {
    match condition.args() {
        [inner, _] if inner.not() == *condition => inner.clone(),
        _ => binary(BinOp::Xor, condition, &Term::bool(true)),
    }
}

pub fn and(a: &Term, b: &Term) -> Term {
    match (truth(a), truth(b)) {
        (Some(true), _) | (_, Some(false)) => b.clone(),
        (Some(false), _) | (_, Some(true)) => a.clone(),
        _ if a == b => a.clone(),
        _ => binary(BinOp::And, a, b),
    }
}

pub fn or(a: &Term, b: &Term) -> Term {
    let is_and = |term: &Term| term.op() == Op::Binary(BinOp::And);
    match (truth(a), truth(b), a.args(), b.args()) {
        (Some(false), ..) | (_, Some(true), ..) => b.clone(),
        (Some(true), ..) | (_, Some(false), ..) => a.clone(),
        _ if a == b => a.clone(),
        _ if *a == not(b) => Term::bool(true),
        // The two arms of a branch meet again.
        (.., [x, yes], [y, no]) if is_and(a) && is_and(b) && x == y && *yes == not(no) => x.clone(),
        _ => binary(BinOp::Or, a, b),
    }
}

pub fn all(conditions: impl IntoIterator<Item = Term>) -> Term {
    conditions.into_iter().fold(Term::bool(true), |all, next| and(&all, &next))
}

pub fn any(conditions: impl IntoIterator<Item = Term>) -> Term {
    conditions.into_iter().fold(Term::bool(false), |any, next| or(&any, &next))
}

/// Whether the way in which `premise` is built shows that it implies `claim`.
pub fn is_part_of(claim: &Term, premise: &Term) -> bool {
    let mut rest = premise;
    while rest != claim && rest.op() == Op::Binary(BinOp::And) && rest.args()[1] != *claim {
        rest = &rest.args()[0];
    }
    rest == claim || rest.op() == Op::Binary(BinOp::And) || truth(claim) == Some(true)
}

pub fn implies(premise: &Term, claim: &Term) -> Term {
    or(&not(premise), claim)
}

/// Only the arm that the condition chooses counts.
pub fn choose(condition: &Term, yes: &Term, no: &Term) -> Term {
    apply(Op::Branch, Flags::NONE, yes.width(), &[condition, yes, no])
}

/// The condition that `target` may stand for `source`.
pub fn refines(source: &Term, target: &Term) -> Term {
    implies(&is_value(source), &test(Pred::Eq, source, target))
}

/// The condition that both are poison, or both the same number.
pub fn same(a: &Term, b: &Term) -> Term {
    or(&test(Pred::Eq, a, b), &not(&or(&is_value(a), &is_value(b))))
}

/// A condition on a term that is a choice between others, from the condition on each of them.
pub fn on_each_case(term: &Term, condition: &mut impl FnMut(&Term) -> Term) -> Term {
    fold_cases(term, &mut FxHashMap::default(), condition)
}

fn fold_cases(
    term: &Term,
    done: &mut FxHashMap<Term, Term>,
    condition: &mut impl FnMut(&Term) -> Term,
) -> Term {
    if let Some(known) = done.get(term) {
        return known.clone();
    }
    let result = match (term.op(), term.args()) {
        (Op::Branch, [chosen, yes, no]) => {
            choose(chosen, &fold_cases(yes, done, condition), &fold_cases(no, done, condition))
        }
        _ => condition(term),
    };
    done.insert(term.clone(), result.clone());
    result
}

/// Replaces variables, and folds what that makes constant.
pub fn substitute(roots: &[Term], replace: impl FnMut(&Term) -> Option<Term>) -> Vec<Term> {
    substitute_within(roots, |_| true, replace)
}

/// Like `substitute`, but looks only into the terms that `may_change`.
pub fn substitute_within(
    roots: &[Term],
    may_change: impl Fn(&Term) -> bool,
    mut replace: impl FnMut(&Term) -> Option<Term>,
) -> Vec<Term> {
    let mut done = FxHashMap::<&Term, Term>::default();
    let mut pending: Vec<(&Term, bool)> = roots.iter().rev().map(|root| (root, false)).collect();
    while let Some((term, has_args)) = pending.pop() {
        let new = if done.contains_key(term) {
            continue;
        } else if has_args {
            rebuilt(term, &term.args().iter().map(|arg| &done[arg]).collect::<Vec<_>>())
        } else if !may_change(term) {
            term.clone()
        } else if term.as_variable().is_some() {
            replace(term).unwrap_or_else(|| term.clone())
        } else {
            pending.push((term, true));
            pending.extend(term.args().iter().rev().map(|arg| (arg, false)));
            continue;
        };
        done.insert(term, new);
    }
    roots.iter().map(|root| done[root].clone()).collect()
}

fn rebuilt(term: &Term, args: &[&Term]) -> Term {
    match (term.op(), args) {
        _ if args.iter().copied().eq(term.args()) => term.clone(),
        (Op::Holds, [test]) if test.op() == Op::Compare(Pred::Eq) && test.flags().is_empty() => {
            self::test(Pred::Eq, &test.args()[0], &test.args()[1])
        }
        (Op::Binary(BinOp::And), [a, b]) if is_condition(a) && is_condition(b) => and(a, b),
        (Op::Binary(BinOp::Or), [a, b])
            if term.flags().is_empty() && is_condition(a) && is_condition(b) =>
        {
            or(a, b)
        }
        (op, _) => apply(op, term.flags(), term.width(), args),
    }
}

/// Whether its first few levels show it to be a condition.
fn is_condition(term: &Term) -> bool {
    fn within(term: &Term, levels: u32) -> bool {
        match term.op() {
            Op::Const(_) | Op::Holds | Op::IsNotPoison => true,
            Op::Var(var) => !var.may_be_poison,
            Op::Binary(BinOp::And | BinOp::Or | BinOp::Xor) if term.flags().is_empty() => {
                levels > 0 && term.args().iter().all(|arg| within(arg, levels - 1))
            }
            _ => false,
        }
    }
    term.width() == 1 && within(term, 4)
}

//! Terms that fold their constants, so that one semantics serves both proofs and runs.
//!
//! A *condition* is a term of one bit that is never poison and never undefined.

use crate::prove::bits::{BinOp, Flags, Op, Pred, Sign, Term, Value};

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
        Op::PoisonUnless if truth(args[1]) == Some(true) => args[0].clone(),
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

pub fn implies(premise: &Term, claim: &Term) -> Term {
    or(&not(premise), claim)
}

/// Only the arm that the condition chooses counts.
pub fn choose(condition: &Term, yes: &Term, no: &Term) -> Term {
    if yes == no {
        return yes.clone();
    }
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

/// Replaces variables, and folds what that makes constant.
pub fn substitute(roots: &[Term], mut replace: impl FnMut(&Term) -> Option<Term>) -> Vec<Term> {
    let mut done = rustc_hash::FxHashMap::<&Term, Term>::default();
    for term in crate::prove::bits::post_order(roots) {
        let args: Vec<&Term> = term.args().iter().map(|arg| &done[arg]).collect();
        let new = match term.as_variable() {
            Some(_) => replace(term).unwrap_or_else(|| term.clone()),
            None if args.iter().copied().eq(term.args()) => term.clone(),
            None if term.op() == Op::Holds && args[0].op() == Op::Compare(Pred::Eq) => {
                let is_plain = args[0].flags().is_empty();
                let [a, b] = [0, 1].map(|index| &args[0].args()[index]);
                if is_plain { test(Pred::Eq, a, b) } else { holds(args[0]) }
            }
            None => apply(term.op(), term.flags(), term.width(), &args),
        };
        done.insert(term, new);
    }
    roots.iter().map(|root| done[root].clone()).collect()
}

//! Proves that an instruction may gain a flag.
//!
//! # Why it is sound
//!
//! A flag only makes poison. So it may be added if, in each lane and under the premises of the
//! place, the instruction with it is poison only where the one without it is. No premise comes from
//! the uses of the result, so all of them see the value that they saw before.
//!
//! That must hold whatever each use of an `undef` chooses: `sub %x, %x` may wrap. Each use of such a
//! variable therefore gets a copy of its own. Guards, promises and ranges hold for every choice, and
//! so of each copy. An invariant of a loop is proved for one number, and is left out.

use rustc_hash::{FxHashMap, FxHashSet};

use super::Proved;
use crate::llvm::facts::{Lowering, Operator, Premise, Question, Why};
use crate::llvm::ir::{Flags, ValueId};
use crate::prove::Cap;
use crate::prove::bits::{Term, Var, post_order, variables};
use crate::query::Condition;

const USES: Cap = Cap::new(8, "uses of one value that may be undef");

#[derive(Clone, Copy, Debug)]
pub struct AddedFlag {
    pub target: ValueId,
    pub flag: Flags,
}

/// Proves a flag of the instruction at whose place `question` is asked.
pub fn check_flag(question: &mut Question<'_, '_>, flag: Flags) -> Option<Proved<AddedFlag>> {
    let (facts, target) = (question.lowering.facts, question.lowering.place());
    let function = facts.view.function;
    let is_possible = question.lowering.is_at(target) && function[target].opcode.flags().has(flag);
    let Operator { op, flags, operands } =
        Operator::of(function, target).filter(|_| is_possible)?;
    let width = facts.width(function.ty(target))?;
    let may_choose = |premise: &Premise| {
        variables([&premise.term]).into_iter().any(|var| question.lowering.may_be_undef(var))
    };
    let is_for_one_number =
        |it: &Premise| matches!(it.why, Why::Invariant(..) | Why::Recurrence(..)) && may_choose(it);
    let premises = question.premises().iter().filter(|it| !is_for_one_number(it));
    let premises: Vec<Term> = premises.map(|premise| premise.term.clone()).collect();

    let lowering = &mut question.lowering;
    for lane in lowering.lanes(target)? {
        let terms = operands.iter().map(|&operand| lowering.term(operand, lane));
        let terms: Vec<Term> = terms.collect::<Option<_>>()?;
        let mut uses = Uses::of(lowering, &terms);
        let terms = terms.iter().map(|term| uses.apart(lowering, term));
        let terms: Vec<Term> = terms.collect::<Option<_>>()?;
        let is_number =
            |flags| Term::new(op, flags, width, &terms.iter().collect::<Vec<_>>()).is_not_poison();
        let holds = is_number(flags | flag.to_bits()).poison_unless(&is_number(flags));
        let verdict = facts.queries().decide(&uses.for_each_copy(&premises), &holds);
        matches!(verdict, Condition::Always(true, _)).then_some(())?;
    }
    Some(Proved(AddedFlag { target, flag }))
}

/// The uses of variables that may be `undef`.
struct Uses {
    /// The terms that have such a variable in them.
    affected: FxHashSet<Term>,
    /// For each variable, one for each use so far. The first is the variable itself.
    copies: FxHashMap<Var, Vec<Term>>,
}

impl Uses {
    fn of(lowering: &Lowering<'_, '_>, terms: &[Term]) -> Self {
        let mut affected = FxHashSet::default();
        for term in post_order(terms) {
            if term.as_variable().is_some_and(|var| lowering.may_be_undef(var))
                || term.args().iter().any(|arg| affected.contains(arg))
            {
                affected.insert(term.clone());
            }
        }
        Self { affected, copies: FxHashMap::default() }
    }

    /// The term with a copy for each use. `None` if there are too many.
    fn apart(&mut self, lowering: &mut Lowering<'_, '_>, term: &Term) -> Option<Term> {
        if !self.affected.contains(term) {
            return Some(term.clone());
        }
        let Some(var) = term.as_variable() else {
            let args = term.args().iter().map(|arg| self.apart(lowering, arg));
            return Some(term.with_args(&args.collect::<Option<Vec<_>>>()?));
        };
        let copies = self.copies.entry(var).or_default();
        USES.check(copies.len() + 1).ok()?;
        let number = match copies.is_empty() {
            true => var.number,
            false => lowering.fresh(var.width).as_variable()?.number,
        };
        copies.push(Term::variable(Var { number, ..var }));
        copies.last().cloned()
    }

    /// The premises, and the same of the second copies, of the third, and so on.
    fn for_each_copy(&self, premises: &[Term]) -> Vec<Term> {
        let mut all = premises.to_vec();
        for position in 1..self.copies.values().map(Vec::len).max().unwrap_or(0) {
            let copy = |term: &Term| self.copies.get(&term.as_variable()?)?.get(position).cloned();
            let copied = premises.iter().map(|premise| premise.substitute(copy));
            all.extend(copied.filter(|copied| !premises.contains(copied)));
        }
        all
    }
}

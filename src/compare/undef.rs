//! Whether a refinement still holds where a value may be another number at each use.
//!
//! # Model
//!
//! Each use of such a value picks its own number. The target refines the source if, for all picks of
//! the target, the source has picks that give the same result or poison. A fact holds for every pick,
//! since a guard on `undef` would be undefined behaviour.
//!
//! # Why it is sound
//!
//! If the target uses each such value once, the source picks that same number at all its uses, and
//! the proof for single numbers applies. Otherwise each use in the target gets a variable of its own,
//! and a second proof shows that every input is covered by some assignment of those variables to the
//! source's uses. Where one instruction's term mentions an operand twice, that is still one use, so
//! such a term is first replaced by a variable. Past any cap the answer is no.

use rustc_hash::{FxHashMap, FxHashSet};

use super::claim::Claim;
use super::obligation::Obligation;
use super::{Cone, Form};
use crate::prove::bits::{Op, Pred, Samples, Term, Value, Var, post_order, variables};
use crate::prove::{Budget, Cap, Verdict};

/// The most ways in which the source's uses are matched with the target's.
const MATCHES: Cap = Cap::new(81, "ways to match the uses of undef");
/// The most of those that one proof may need.
const CASES: Cap = Cap::new(4, "cases in a proof about undef");
const USES: Cap = Cap::new(4, "uses of one value that may be undef");
/// The most operators of a term that is unfolded into a tree.
const TREE: Cap = Cap::new(200, "operators in a term whose uses of undef are told apart");

/// `claim` has been proved with each variable as one number, after the terms in `cut` became variables.
pub fn survives(
    obligation: &Obligation,
    claim: &Claim,
    cut: &[(Term, Term)],
    budget: Budget,
) -> bool {
    let mut undef = Undef(obligation.undef.iter().copied().collect());
    if undef.0.is_empty() || undef.with_cut(cut).repeated(&claim.target).is_empty() {
        return true;
    }
    let variable = |term: &Term| Some(cut.iter().find(|pair| pair.0 == *term)?.1.clone());
    let values = obligation.values.iter().map(|term| term.substitute(variable));
    let units = units(claim, &values.collect(), &undef);
    let (claim, cut) = claim.cut(&units.iter().collect::<Vec<_>>());
    survives_split(&claim, undef.with_cut(&cut), budget)
}

/// Lanes are proved apart, but one use chooses for all the lanes that it reaches. So where lanes share
/// a value that may be undef, a form must reach each value of the cone in one way only.
pub fn survives_across_lanes(cone: &Cone, form: &Form) -> bool {
    let mut seen = FxHashSet::default();
    let mut undef = cone.root().lanes.iter().flat_map(|lane| variables([lane]));
    !undef.any(|var| cone.undef.contains(&var) && !seen.insert(var)) || reaches_once(cone, form)
}

/// Whether the form reaches no value of the cone in two ways.
fn reaches_once(cone: &Cone, form: &Form) -> bool {
    let (mut open, mut reached) = (form.values(), FxHashSet::default());
    while let Some(value) = open.pop() {
        if !reached.insert(value) {
            return false;
        }
        open.extend_from_slice(&cone.values[value].operands);
    }
    true
}

struct Undef(FxHashSet<Var>);

impl Undef {
    fn with_cut(&mut self, cut: &[(Term, Term)]) -> &Self {
        let inheriting = cut.iter().filter(|(term, _)| self.is_in(term));
        let variables: Vec<Var> = inheriting.filter_map(|pair| pair.1.as_variable()).collect();
        self.0.extend(variables);
        self
    }

    fn is_in(&self, term: &Term) -> bool {
        variables([term]).iter().any(|var| self.0.contains(var))
    }

    /// The variables that `term` uses more than once, each with its number of uses.
    fn repeated(&self, term: &Term) -> Vec<(Var, u32)> {
        let mut uses = uses(term);
        uses.retain(|(var, count)| *count > 1 && self.0.contains(var));
        uses
    }
}

/// Each variable, with the number of paths that lead to it.
fn uses(term: &Term) -> Vec<(Var, u32)> {
    let order = post_order([term]);
    let mut paths = FxHashMap::from_iter([(term, 1u32)]);
    for &user in order.iter().rev() {
        let count = paths[user];
        for arg in user.args() {
            let total = paths.entry(arg).or_default();
            *total = total.saturating_add(count);
        }
    }
    order.into_iter().filter_map(|term| Some((term.as_variable()?, paths[term]))).collect()
}

/// The source's subterms that do not mirror an instruction. The repetitions inside one are not uses
/// that could be chosen apart.
fn units(claim: &Claim, values: &FxHashSet<Term>, undef: &Undef) -> Vec<Term> {
    let mut units = Vec::new();
    claim.source.substitute(|term| {
        let is_operand = |arg: &Term| values.contains(arg) || !undef.is_in(arg);
        let is_instruction = !matches!(term.op(), Op::PoisonUnless | Op::Branch)
            && term.args().iter().all(is_operand);
        (!is_instruction).then(|| {
            units.push(term.clone());
            term.clone()
        })
    });
    units
}

/// Gives each use in the target a variable of its own, and proves that some choice among those for
/// each use in the source has the same result.
fn survives_split(claim: &Claim, undef: &Undef, budget: Budget) -> bool {
    let repeated = undef.repeated(&claim.target);
    let count_of = |var| repeated.iter().find(|entry| entry.0 == var).map(|entry| entry.1);
    let ways = |(var, uses)| count_of(var).map_or(1, |count| count.saturating_pow(uses));
    let matches = uses(&claim.source).into_iter().map(ways).fold(1, u32::saturating_mul);
    if !MATCHES.admits(matches as usize) || repeated.iter().any(|it| !USES.admits(it.1 as usize)) {
        return false;
    }
    let stride = claim.unused_number();
    let copy =
        |var: Var, nth: u32| Term::variable(Var { number: var.number + nth * stride, ..var });

    let mut seen: FxHashMap<Var, u32> = FxHashMap::default();
    let mut next_copy = |var| copy(var, *seen.entry(var).and_modify(|nth| *nth += 1).or_default());
    let mut target_use = |var| count_of(var).map(|_| next_copy(var));
    let Some(target) = unfold(&claim.target, &mut target_use, &mut 0) else {
        return false;
    };
    let source = |mut digits: u32| {
        let mut source_use = |var| {
            let count = count_of(var)?;
            let nth = digits % count;
            digits /= count;
            Some(copy(var, nth))
        };
        unfold(&claim.source, &mut source_use, &mut 0)
    };
    let Some(sources) = (0..matches).map(source).collect::<Option<Vec<_>>>() else { return false };
    let facts = (0..repeated.iter().map(|entry| entry.1).max().unwrap_or(1)).flat_map(|nth| {
        let in_copy = |term: &Term| {
            let var = term.as_variable()?;
            Some(copy(var, nth.min(count_of(var)? - 1)))
        };
        claim.substitute(in_copy).facts
    });
    is_covered(facts.collect(), &sources, target, budget)
}

/// Proves that on each input `target` refines one of `sources`.
fn is_covered(facts: Vec<Term>, sources: &[Term], target: Term, budget: Budget) -> bool {
    let mut samples = Samples::new(&facts, &sources.iter().chain([&target]).collect::<Vec<_>>());
    let (mut open, goal) = (samples.valid(), samples.column(&target));
    let mut left: Vec<(&Term, u64)> =
        sources.iter().map(|source| (source, samples.column(source).differs(&goal))).collect();
    if left.iter().fold(open, |open, entry| open & entry.1) != 0 {
        return false;
    }
    let mut claim = Claim { facts, source: target.clone(), target };
    for _ in CASES.take(0..) {
        let Some(&(source, misses)) = left.iter().min_by_key(|entry| (entry.1 & open).count_ones())
        else {
            return false;
        };
        claim.source = source.clone();
        let input = match claim.prove(budget) {
            Verdict::Refuted(input) => input,
            verdict => return verdict.is_proved(),
        };
        // The next case need only cover the inputs that this one does not.
        let agrees = source.compare(Pred::Eq, &claim.target).holds();
        claim.facts.extend([source.is_not_poison(), agrees.not()]);
        open &= misses;
        let result = input.evaluate(&claim.target);
        left = sources.iter().map(|it| (it, samples.column(it).differs(&goal))).collect();
        left.retain(|(source, _)| match input.evaluate(source) {
            value @ Value::Int(_) => value == result,
            Value::Poison | Value::Undefined => true,
        });
    }
    false
}

/// Asks `replace` about each use of a variable, from left to right. `None` if the tree is too large.
fn unfold(
    term: &Term,
    replace: &mut impl FnMut(Var) -> Option<Term>,
    size: &mut usize,
) -> Option<Term> {
    *size += 1;
    TREE.check(*size).ok()?;
    if let Some(var) = term.as_variable() {
        return Some(replace(var).unwrap_or_else(|| term.clone()));
    }
    let args: Option<Vec<Term>> = term.args().iter().map(|it| unfold(it, replace, size)).collect();
    Some(term.with_args(&args?))
}

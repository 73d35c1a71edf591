//! Puts questions about expressions to the prover, with the guards and loop invariants of a place.

use std::cell::OnceCell;

use super::Evolution;
use super::expr::{Atom, Expr, Monomial};
use super::invariants::{Invariant, Origin};
use super::values::Values;
use crate::llvm::facts::{Lowering, Premise, Purpose, Why};
use crate::llvm::flow::LoopId;
use crate::llvm::ir::{self, BlockId, ValueId};
use crate::prove::Budget;
use crate::prove::bits::{BinOp, Flags, Int, Pred, Proof, Prover, Sign, Term, UnOp};
use crate::report::{Prose, Reason};

/// What one question costs of the function's budget.
const QUESTION_STEPS: usize = 16;
/// A side condition only sharpens a result, so it gets this much of the prover's budget, in percent.
const SHARE_OF_BUDGET: u64 = 10;
/// The size of the two sides together, past which only their ranges are compared.
const LARGEST_QUESTION: u32 = 28;
const MOST_COUNTERS: usize = 4;
const MOST_FLAGGED: usize = 6;
/// The dominators whose branches are searched for values that cannot be poison.
const LOOK_UP: usize = 12;

/// A place, and values that may be taken not to be poison there.
#[derive(Clone)]
pub(super) struct Premises {
    at: ValueId,
    roots: Values,
}

/// What a result rests on. It is put into words only if it is shown.
#[derive(Clone)]
pub(super) enum Ground {
    Proved(Premises, Pred, Expr, Expr),
    Stated(Reason),
}

pub(super) type Grounds = Vec<Ground>;

pub(super) struct Question<'e, 'a> {
    evolution: &'e Evolution<'a>,
    premises: &'e Premises,
    pub lowering: Lowering<'a, 'a>,
    /// The roots, the conditions of the branches above, and what these are computed from.
    defined: OnceCell<Vec<ValueId>>,
    iterations: Vec<(Atom, Term)>,
}

/// The facts for a question: those of its place, and then one for each of `origins`.
pub(super) struct Given {
    pub premises: Vec<Premise>,
    origins: Vec<Option<Origin>>,
}

impl Premises {
    pub fn at(at: ValueId, roots: &[ValueId]) -> Self {
        Self { at, roots: roots.into() }
    }

    pub fn on_entry(evolution: &Evolution<'_>, id: LoopId, roots: &[ValueId]) -> Self {
        Self::at(evolution.first_instruction(evolution.header(id)), roots)
    }
}

impl Evolution<'_> {
    pub(super) fn proves(
        &self,
        premises: &Premises,
        pred: Pred,
        a: &Expr,
        b: &Expr,
    ) -> Option<Ground> {
        let ground = || Ground::Proved(premises.clone(), pred, a.clone(), b.clone());
        if let Some(holds) = self.by_ranges(premises, pred, a, b) {
            return holds.then(ground);
        }
        self.spend(QUESTION_STEPS).then(|| self.proof(premises, pred, a, b))?.map(|_| ground())
    }

    pub(super) fn proves_power_of_two(&self, premises: &Premises, expr: &Expr) -> bool {
        let mut question = Question::new(self, premises);
        let bits = question.term(expr).filter(|_| self.spend(QUESTION_STEPS));
        bits.is_some_and(|bits| {
            let goal =
                bits.unary(UnOp::Ctpop, Flags::NONE).compare(Pred::Eq, &Term::int(expr.width(), 1));
            self.prove_briefly(&question.given(Vec::new()), goal).is_some()
        })
    }

    fn by_ranges(&self, premises: &Premises, pred: Pred, a: &Expr, b: &Expr) -> Option<bool> {
        let block = Some(self.function[premises.at].block);
        let zero = Int::zero(a.width());
        let (a, b) = match pred.sign() {
            _ if a == b => return Some(zero.compare(pred, zero)),
            Some(sign) => (self.range(a, sign, block), self.range(b, sign, block)),
            None => (self.range(&a.minus(b), Sign::Unsigned, block), (zero, zero)),
        };
        let [one, other] = [a.0.compare(pred, b.1), a.1.compare(pred, b.0)];
        (one == other).then_some(one)
    }

    fn proof(&self, premises: &Premises, pred: Pred, a: &Expr, b: &Expr) -> Option<(Proof, Given)> {
        if a.size() + b.size() > LARGEST_QUESTION {
            return None;
        }
        let mut question = Question::new(self, premises);
        let goal = question.compare(pred, a, b)?;
        let flagged = question.flagged_sources();
        let given = question.given(flagged);
        Some((self.prove_briefly(&given, goal)?, given))
    }

    /// That `goal` is true or poison.
    fn prove_briefly(&self, given: &Given, goal: Term) -> Option<Proof> {
        #[derive(PartialEq, Eq, Hash)]
        struct SideCondition(Vec<Term>, Term, Budget);
        let context = self.view.module.context;
        let budget = Budget::percent(context.budget().scale(SHARE_OF_BUDGET) as u32);
        let question = SideCondition(Premise::terms(&given.premises), goal, budget);
        context.cached(question, |SideCondition(facts, goal, budget)| {
            Prover::new(facts, *budget).refines(goal, &Term::bool(true)).proof()
        })
    }

    pub(super) fn reasons(&self, grounds: &[Ground]) -> Vec<Reason> {
        let reasons = grounds.iter().flat_map(|ground| match ground {
            Ground::Stated(reason) => vec![reason.clone()],
            Ground::Proved(_, _, a, b) if a.as_constant().and(b.as_constant()).is_some() => {
                Vec::new()
            }
            Ground::Proved(premises, pred, a, b) => {
                let proved = self.proof(premises, *pred, a, b);
                proved.map(|(proof, given)| given.reasons(self, &proof)).unwrap_or_default()
            }
        });
        distinct(reasons)
    }
}

pub(super) fn distinct(reasons: impl IntoIterator<Item = Reason>) -> Vec<Reason> {
    let mut kept = Vec::new();
    for reason in reasons {
        if !kept.contains(&reason) {
            kept.push(reason);
        }
    }
    kept
}

impl Given {
    /// Those that the proof needs, the invariants first.
    pub fn reasons(&self, evolution: &Evolution<'_>, proof: &Proof) -> Vec<Reason> {
        let first_own = self.premises.len() - self.origins.len();
        let (others, own): (Vec<_>, Vec<_>) =
            proof.needed_facts().into_iter().partition(|&it| it < first_own);
        let own = own.into_iter().filter_map(|index| self.origins[index - first_own]);
        let others =
            others.into_iter().map(|index| self.premises[index].why.reason(evolution.facts));
        distinct(own.flat_map(|origin| evolution.reasons_for(origin)).chain(others))
    }

    pub fn has_invariants(&self) -> bool {
        self.origins.iter().any(Option::is_some)
    }
}

impl<'e, 'a> Question<'e, 'a> {
    pub fn new(evolution: &'e Evolution<'a>, premises: &'e Premises) -> Self {
        let lowering = evolution.facts.at(premises.at, Purpose::Decide);
        Self { evolution, premises, lowering, defined: OnceCell::new(), iterations: Vec::new() }
    }

    fn block(&self) -> BlockId {
        self.evolution.function[self.premises.at].block
    }

    fn is_available(&self, value: ValueId) -> bool {
        self.evolution.view.is_available(value, self.premises.at)
    }

    fn defined(&self) -> &[ValueId] {
        self.defined.get_or_init(|| {
            let (evolution, above) =
                (self.evolution, |&it: &BlockId| self.evolution.flow.immediate_dominator(it));
            let blocks = std::iter::successors(above(&self.block()), above).take(LOOK_UP);
            let conditions = blocks.filter_map(|block| Some(evolution.branch(block)?.0));
            let mut defined = evolution.sources(self.premises.roots.iter().copied());
            defined.extend(evolution.sources(conditions));
            defined.retain(|&value| self.is_available(value));
            defined
        })
    }

    /// That the flags behind the roots hold, which the expressions do not say.
    fn flagged_sources(&mut self) -> Vec<Term> {
        let evolution = self.evolution;
        let mut sources = evolution.sources(self.premises.roots.iter().copied());
        let has_flags =
            |it: &ir::Instruction| it.flags != ir::Flags::NONE && it.opcode.is_integer_binary();
        sources.retain(|&it| {
            self.is_available(it) && evolution.function.instruction(it).is_some_and(has_flags)
        });
        let terms = sources.into_iter().take(MOST_FLAGGED).filter_map(|it| self.lowering.value(it));
        terms.map(|term| term.is_not_poison()).collect()
    }

    /// Everything that bears on what has been lowered, with `known` as well.
    pub fn given(&mut self, known: Vec<Term>) -> Given {
        let mut own: Vec<_> = known.into_iter().map(|term| (term, None)).collect();
        let mut counters = Vec::new();
        self.add_invariants(&mut counters, &mut own);
        let mut premises = self.lowering.premises();
        // A guard may bring in the counter of another loop.
        if self.add_invariants(&mut counters, &mut own) {
            premises = self.lowering.premises();
        }
        let untold = || Why::Told(Reason::at(Default::default(), Prose::default()));
        premises.extend(own.iter().map(|(term, _)| Premise { term: term.clone(), why: untold() }));
        Given { premises, origins: own.into_iter().map(|(_, origin)| origin).collect() }
    }

    /// For each counter that has been lowered and is not yet in `done`. Whether there was one.
    fn add_invariants(
        &mut self,
        done: &mut Vec<ValueId>,
        own: &mut Vec<(Term, Option<Origin>)>,
    ) -> bool {
        let (evolution, before) = (self.evolution, done.len());
        while done.len() < MOST_COUNTERS {
            let is_new = |value: &ValueId| {
                evolution.is_counter(*value)
                    && !done.contains(value)
                    && self.defined().contains(value)
            };
            let Some(phi) = self.lowering.lowered().map(|it| it.0).find(is_new) else { break };
            for invariant in evolution.invariants(phi, self.block(), done) {
                if invariant.left.size() + invariant.right.size() > LARGEST_QUESTION {
                    continue;
                }
                own.extend(self.invariant(&invariant).map(|term| (term, Some(invariant.origin))));
            }
            done.push(phi);
        }
        done.len() > before
    }

    fn invariant(&mut self, invariant: &Invariant) -> Option<Term> {
        let Invariant { pred, left, right, tested, origin } = invariant;
        let evolution = self.evolution;
        let header = evolution.first_instruction(evolution.function[origin.phi].block);
        let mut needed = evolution.sources(tested.iter().copied());
        needed.retain(|&value| evolution.view.is_available(value, header));
        for side in [left, right] {
            side.any_leaf(&mut |leaf| {
                needed.extend(if let Atom::Value(value) = leaf { Some(*value) } else { None });
                false
            });
        }
        needed.retain(|value| !self.defined().contains(value));
        needed.sort();
        needed.dedup();
        let relation = self.compare(*pred, left, right)?;
        let needed: Option<Vec<Term>> =
            needed.into_iter().map(|it| self.lowering.value(it)).collect();
        let is_safe = |term: &Term| {
            term.as_constant().is_some() || term.as_variable().is_some_and(|it| !it.may_be_poison)
        };
        let conditions: Vec<Term> =
            needed?.iter().filter(|it| !is_safe(it)).map(Term::is_not_poison).collect();
        Some(match conditions.is_empty() {
            true => relation,
            false => Term::all_of(conditions).branch(&relation, &Term::bool(true)),
        })
    }

    fn compare(&mut self, pred: Pred, a: &Expr, b: &Expr) -> Option<Term> {
        let has_loops = a.has_loops() || b.has_loops();
        let counters =
            if has_loops { self.evolution.counters_among(self.defined()) } else { Vec::new() };
        let [a, b] = [a, b].map(|side| self.evolution.with_counters(side, &counters));
        Some(self.term(&a)?.compare(pred, &self.term(&b)?))
    }

    fn term(&mut self, expr: &Expr) -> Option<Term> {
        let is_subtracted =
            |term: &&Monomial| term.coefficient.is_all_ones() && !term.factors.is_empty();
        let (subtracted, added): (Vec<_>, Vec<_>) =
            expr.terms().iter().rev().partition(is_subtracted);
        let mut sum: Option<Term> = None;
        for term in added {
            let term = self.product(term, term.coefficient)?;
            sum = Some(sum.map_or(term.clone(), |sum| sum.binary(BinOp::Add, Flags::NONE, &term)));
        }
        subtracted.into_iter().try_fold(
            sum.unwrap_or_else(|| Term::int(expr.width(), 0)),
            |sum, term| {
                Some(sum.binary(BinOp::Sub, Flags::NONE, &self.product(term, -term.coefficient)?))
            },
        )
    }

    fn product(&mut self, term: &Monomial, coefficient: Int) -> Option<Term> {
        let factors = term.factors.iter().map(|atom| self.atom(atom, coefficient.width()));
        let mut factors: Vec<Term> = factors.collect::<Option<_>>()?;
        if factors.is_empty() || !coefficient.is_one() {
            factors.push(Term::constant(coefficient));
        }
        factors
            .into_iter()
            .reduce(|product, factor| product.binary(BinOp::Mul, Flags::NONE, &factor))
    }

    fn atom(&mut self, atom: &Atom, width: u32) -> Option<Term> {
        Some(match atom {
            Atom::Value(value) => {
                let term = self.lowering.value(*value)?.resize(Sign::Unsigned, width);
                match self.evolution.address_of_constant(*value).map(|address| address.offset) {
                    None | Some(0) => term,
                    Some(offset) => term.binary(BinOp::Sub, Flags::NONE, &Term::int(width, offset)),
                }
            }
            Atom::Truncated(x) => self.term(x)?.resize(Sign::Unsigned, width),
            Atom::Extended(sign, x) => self.term(x)?.resize(*sign, width),
            Atom::Quotient(a, b) => {
                // The division need not have run, so it must not say that its divisor is not zero.
                let (a, b) = (self.term(a)?, self.term(b)?);
                let is_safe = b.as_constant().is_some_and(|it| !it.is_zero());
                let b = if is_safe { b } else { b.max(Sign::Unsigned, &Term::int(width, 1)) };
                a.binary(BinOp::UDiv, Flags::NONE, &b)
            }
            Atom::Extreme(kind, a, b) if kind.is_max => {
                self.term(a)?.max(kind.sign, &self.term(b)?)
            }
            Atom::Extreme(kind, a, b) => self.term(a)?.min(kind.sign, &self.term(b)?),
            Atom::Steps(..) => self.iteration(atom, width),
        })
    }

    /// A variable of its own, as far as the loop's count lets it go.
    fn iteration(&mut self, steps: &Atom, width: u32) -> Term {
        if let Some((_, term)) =
            self.iterations.iter().find(|it| it.0 == *steps && it.1.width() == width)
        {
            return term.clone();
        }
        let most = self.evolution.range(&Expr::atom(steps.clone(), width), Sign::Unsigned, None).1;
        let term = self.lowering.fresh(width).min(Sign::Unsigned, &Term::constant(most));
        self.iterations.push((steps.clone(), term.clone()));
        term
    }
}

//! Compares between expressions, on which counts, wrap flags and subscripts depend.
//!
//! A side condition is settled by ranges, or else is a question like any other. Its loop invariants
//! come from a [`Supplier`], so this module does not know how they are derived. They may need the
//! count of a loop that is still being counted. The memo then answers that the count is unknown, so
//! no count ever serves as a premise of itself.

use super::Evolution;
use super::expr::{Atom, Expr};
use super::grounds::{Ground, Site};
use super::terms::{ExprLowering, SIZE};
use crate::llvm::facts::{
    Conclusion, Lowering, Premise, PremiseProvider, Purpose, Question, Reach, Why,
};
use crate::llvm::flow::LoopId;
use crate::llvm::ir::{self, ValueId};
use crate::prove::Cap;
use crate::prove::bits::{Flags, Int, Pred, Sign, Term, UnOp};

/// What one query costs of the function's budget.
const QUERY_STEPS: usize = 16;
const FLAGGED: Cap = Cap::new(6, "instructions whose flags a side condition uses");
const EQUATION: Cap = Cap::new(64, "operators and leaves in two forms of one expression");

/// Makes the provider of loop invariants for a question, in the same terms as its goal.
pub(super) type Supplier = for<'e> fn(ExprLowering<'e>) -> Box<dyn PremiseProvider + 'e>;

pub(super) struct SideConditions<'e> {
    evolution: &'e Evolution<'e>,
    site: Site,
}

/// The instructions with flags behind a site's roots. They are not poison, which says more than
/// their expressions do.
struct FlaggedSources(Vec<ValueId>);

impl<'e> SideConditions<'e> {
    pub fn at(evolution: &'e Evolution<'e>, site: Site) -> Self {
        Self { evolution, site }
    }

    /// At the start of a loop's header, where none of `roots` is poison.
    pub fn on_entry(evolution: &'e Evolution<'e>, id: LoopId, roots: &[ValueId]) -> Self {
        Self::at(evolution, Site::new(evolution.first_instruction(evolution.header(id)), roots))
    }

    pub fn prove(&self, pred: Pred, a: &Expr, b: &Expr) -> Option<Ground> {
        let by_prover =
            || self.evolution.spend(QUERY_STEPS) && self.conclusion(pred, a, b).is_some();
        let holds = self.by_ranges(pred, a, b).unwrap_or_else(by_prover);
        holds.then(|| Ground::Holds(self.site.clone(), pred, a.clone(), b.clone()))
    }

    /// Of two forms of one expression. They share most of their terms, so they may be large.
    pub fn prove_equal(&self, a: &Expr, b: &Expr) -> Option<Ground> {
        let holds = self.evolution.spend(QUERY_STEPS) && self.equality(a, b).is_some();
        holds.then(|| Ground::Equal(self.site.clone(), a.clone(), b.clone()))
    }

    /// Of the step of a tested counter.
    pub fn is_power_of_two(&self, expr: &Expr) -> bool {
        let (mut lowering, mut terms) = self.begin();
        let bits = match expr.as_atom() {
            // A step that is poison ends every run that takes it.
            Some(&Atom::Value(step)) => {
                lowering.value(step).filter(|it| it.width() == expr.width())
            }
            _ => terms.term(&mut lowering, expr),
        };
        bits.filter(|_| self.evolution.spend(QUERY_STEPS)).is_some_and(|bits| {
            let count = bits.unary(UnOp::Ctpop, Flags::NONE);
            let goal = count.compare(Pred::Eq, &Term::int(expr.width(), 1));
            self.ask(lowering, terms, FlaggedSources(Vec::new()), &goal).is_some()
        })
    }

    /// Asks the prover, whatever the ranges say.
    pub fn conclusion(&self, pred: Pred, a: &Expr, b: &Expr) -> Option<Conclusion> {
        self.conclusion_within(SIZE, pred, a, b)
    }

    pub fn equality(&self, a: &Expr, b: &Expr) -> Option<Conclusion> {
        self.conclusion_within(EQUATION, Pred::Eq, a, b)
    }

    fn conclusion_within(&self, size: Cap, pred: Pred, a: &Expr, b: &Expr) -> Option<Conclusion> {
        size.check((a.size() + b.size()) as usize).ok()?;
        let attempt = |(mut lowering, mut terms): (Lowering<'e, 'e>, ExprLowering<'e>)| {
            let goal = terms.compare(&mut lowering, pred, a, b)?;
            self.ask(lowering, terms, self.flagged_sources(), &goal)
        };
        attempt(self.begin()).or_else(|| {
            let (lowering, terms) = self.begin();
            attempt((lowering, terms.with_held_extremes([a, b])?))
        })
    }

    fn by_ranges(&self, pred: Pred, a: &Expr, b: &Expr) -> Option<bool> {
        let block = Some(self.evolution.function[self.site.at].block);
        let range = |expr: &Expr, sign| self.evolution.intervals().range(expr, sign, block);
        let zero = Int::zero(a.width());
        let (a, b) = match pred.sign() {
            _ if a == b => return Some(zero.compare(pred, zero)),
            Some(sign) => (range(a, sign), range(b, sign)),
            None => (range(&a.minus(b), Sign::Unsigned), (zero, zero)),
        };
        let [one, other] = [a.0.compare(pred, b.1), a.1.compare(pred, b.0)];
        (one == other).then_some(one)
    }

    fn begin(&self) -> (Lowering<'e, 'e>, ExprLowering<'e>) {
        let lowering = self.evolution.facts.at(self.site.at, Purpose::Decide);
        (lowering, ExprLowering::new(self.evolution, self.site.clone()))
    }

    fn ask(
        &self,
        lowering: Lowering<'e, 'e>,
        terms: ExprLowering<'e>,
        mut flagged: FlaggedSources,
        goal: &Term,
    ) -> Option<Conclusion> {
        let (mut question, mut invariants) =
            (Question::new(lowering), (self.evolution.invariants)(terms));
        question.gather(Reach::Transitive, &mut [&mut flagged, &mut *invariants]);
        Some(question.conclusion(question.prove_side_condition(goal)?))
    }

    fn flagged_sources(&self) -> FlaggedSources {
        let (evolution, at) = (self.evolution, self.site.at);
        let has_flags =
            |it: &ir::Instruction| it.flags != ir::Flags::NONE && it.opcode.is_integer_binary();
        let sources = evolution.poison().sources(self.site.roots.iter().copied()).into_iter();
        let flagged = sources.filter(|&it| {
            evolution.view.is_available(it, at)
                && evolution.function.instruction(it).is_some_and(has_flags)
        });
        FlaggedSources(FLAGGED.take(flagged).collect())
    }
}

impl PremiseProvider for FlaggedSources {
    fn premises(&mut self, lowering: &mut Lowering<'_, '_>) -> Vec<Premise> {
        let premise = |&value: &ValueId| {
            Some(Premise {
                term: lowering.value(value)?.is_not_poison(),
                why: Why::NotPoison(value),
            })
        };
        self.0.iter().filter_map(premise).collect()
    }
}

//! Expressions as the prover's terms, at one site.
//!
//! An expression may name a value that is poison and was never used: the step of a loop that ended at
//! once, or the limit of a test that did not run. It is then right whatever number stands there. A goal
//! need only be true or poison, so such a value is frozen.

use std::cell::OnceCell;

use super::Evolution;
use super::expr::{Atom, Expr, Monomial};
use super::grounds::Site;
use crate::llvm::facts::Lowering;
use crate::llvm::ir::{BlockId, ValueId};
use crate::prove::Cap;
use crate::prove::bits::{BinOp, Flags, Int, Pred, Sign, Term};

/// Past this size of the two sides of a compare, only their ranges are used.
pub(super) const SIZE: Cap = Cap::new(28, "operators and leaves in a compare of recurrences");
/// The dominators whose branches are searched for values that cannot be poison.
const DOMINATORS: Cap = Cap::new(12, "dominators whose branches rule out poison");

pub(super) struct ExprLowering<'e> {
    pub evolution: &'e Evolution<'e>,
    site: Site,
    defined: OnceCell<Vec<ValueId>>,
    iterations: Vec<(Atom, Term)>,
    /// Atoms that are lowered as a value that equals them at the site.
    held: Vec<(Atom, ValueId)>,
    frozen: Vec<(ValueId, Term)>,
}

impl<'e> ExprLowering<'e> {
    pub fn new(evolution: &'e Evolution<'e>, site: Site) -> Self {
        Self {
            evolution,
            site,
            defined: OnceCell::new(),
            iterations: Vec::new(),
            held: Vec::new(),
            frozen: Vec::new(),
        }
    }

    /// An expression spells out a minimum or a maximum, but guards speak of the value that holds it.
    /// `None` if no such value is known for these expressions.
    pub fn with_held_extremes(self, exprs: [&Expr; 2]) -> Option<Self> {
        exprs.into_iter().any(has_extreme).then_some(())?;
        let held = |&value: &ValueId| {
            self.evolution.function.instruction(value)?.intrinsic()?;
            let expr = self.evolution.expr(value).filter(|it| !it.has_loops())?;
            Some((expr.as_atom().filter(|it| matches!(it, Atom::Extreme(..)))?.clone(), value))
        };
        let held: Vec<_> = self.defined().iter().filter_map(held).collect();
        (!held.is_empty()).then_some(Self { held, ..self })
    }

    pub fn block(&self) -> BlockId {
        self.evolution.function[self.site.at].block
    }

    /// The values that are not poison at the site: its roots, the conditions of the branches above,
    /// and what these are computed from.
    pub fn defined(&self) -> &[ValueId] {
        self.defined.get_or_init(|| {
            let (evolution, above) =
                (self.evolution, |&it: &BlockId| self.evolution.flow.immediate_dominator(it));
            let blocks = DOMINATORS.take(std::iter::successors(above(&self.block()), above));
            let conditions = blocks.filter_map(|block| Some(evolution.branch(block)?.0));
            let mut defined = evolution.poison().sources(self.site.roots.iter().copied());
            defined.extend(evolution.poison().sources(conditions));
            defined.retain(|&value| evolution.view.is_available(value, self.site.at));
            defined
        })
    }

    pub fn compare(
        &mut self,
        lowering: &mut Lowering<'_, '_>,
        pred: Pred,
        a: &Expr,
        b: &Expr,
    ) -> Option<Term> {
        let has_loops = a.has_loops() || b.has_loops();
        let counters = if has_loops {
            self.evolution.counters().counters_among(self.defined())
        } else {
            Vec::new()
        };
        let [a, b] = [a, b].map(|side| self.evolution.counters().with_counters(side, &counters));
        Some(self.term(lowering, &a)?.compare(pred, &self.term(lowering, &b)?))
    }

    pub fn term(&mut self, lowering: &mut Lowering<'_, '_>, expr: &Expr) -> Option<Term> {
        let is_subtracted =
            |term: &&Monomial| term.coefficient.is_all_ones() && !term.factors.is_empty();
        let (subtracted, added): (Vec<_>, Vec<_>) =
            expr.terms().iter().rev().partition(is_subtracted);
        let mut sum: Option<Term> = None;
        for term in added {
            let term = self.product(lowering, term, term.coefficient)?;
            sum = Some(sum.map_or(term.clone(), |sum| sum.binary(BinOp::Add, Flags::NONE, &term)));
        }
        subtracted.into_iter().try_fold(
            sum.unwrap_or_else(|| Term::int(expr.width(), 0)),
            |sum, term| {
                Some(sum.binary(
                    BinOp::Sub,
                    Flags::NONE,
                    &self.product(lowering, term, -term.coefficient)?,
                ))
            },
        )
    }

    fn product(
        &mut self,
        lowering: &mut Lowering<'_, '_>,
        term: &Monomial,
        coefficient: Int,
    ) -> Option<Term> {
        let factors =
            term.factors.iter().map(|atom| self.atom(lowering, atom, coefficient.width()));
        let mut factors: Vec<Term> = factors.collect::<Option<_>>()?;
        if factors.is_empty() || !coefficient.is_one() {
            factors.push(Term::constant(coefficient));
        }
        factors
            .into_iter()
            .reduce(|product, factor| product.binary(BinOp::Mul, Flags::NONE, &factor))
    }

    fn atom(&mut self, lowering: &mut Lowering<'_, '_>, atom: &Atom, width: u32) -> Option<Term> {
        if let Some(&(_, value)) = self.held.iter().find(|entry| entry.0 == *atom) {
            return lowering.value(value).filter(|term| term.width() == width);
        }
        Some(match atom {
            Atom::Value(value) => {
                let term = self.leaf(lowering, *value)?.resize(Sign::Unsigned, width);
                match self.evolution.address_of_constant(*value).map(|address| address.offset) {
                    None | Some(0) => term,
                    Some(offset) => term.binary(BinOp::Sub, Flags::NONE, &Term::int(width, offset)),
                }
            }
            Atom::Truncated(x) => self.term(lowering, x)?.resize(Sign::Unsigned, width),
            Atom::Extended(sign, x) => self.term(lowering, x)?.resize(*sign, width),
            Atom::Quotient(a, b) => {
                // The division need not have run, so it must not say that its divisor is not zero.
                let (a, b) = (self.term(lowering, a)?, self.term(lowering, b)?);
                let is_safe = b.as_constant().is_some_and(|it| !it.is_zero());
                let b = if is_safe { b } else { b.max(Sign::Unsigned, &Term::int(width, 1)) };
                a.binary(BinOp::UDiv, Flags::NONE, &b)
            }
            Atom::Extreme(kind, a, b) if kind.is_max => {
                self.term(lowering, a)?.max(kind.sign, &self.term(lowering, b)?)
            }
            Atom::Extreme(kind, a, b) => {
                self.term(lowering, a)?.min(kind.sign, &self.term(lowering, b)?)
            }
            Atom::Steps(..) => self.iteration(lowering, atom, width),
        })
    }

    fn leaf(&mut self, lowering: &mut Lowering<'_, '_>, value: ValueId) -> Option<Term> {
        if let Some((_, term)) = self.frozen.iter().find(|entry| entry.0 == value) {
            return Some(term.clone());
        }
        let term = lowering.value(value)?;
        // No premise ties a parameter that may be poison to another value, so it can be a number too.
        let is_safe = self.evolution.function.instruction(value).is_none()
            || term.as_variable().is_some_and(|it| !it.may_be_poison)
            || self.defined().contains(&value);
        if is_safe {
            return Some(term);
        }
        let frozen = term.freeze(&lowering.fresh(term.width()));
        self.frozen.push((value, frozen.clone()));
        Some(frozen)
    }

    /// A variable of its own, as far as the loop's count lets it go.
    fn iteration(&mut self, lowering: &mut Lowering<'_, '_>, steps: &Atom, width: u32) -> Term {
        if let Some((_, term)) =
            self.iterations.iter().find(|it| it.0 == *steps && it.1.width() == width)
        {
            return term.clone();
        }
        let most = self
            .evolution
            .intervals()
            .range(&Expr::atom(steps.clone(), width), Sign::Unsigned, None)
            .1;
        let term = lowering.fresh(width).min(Sign::Unsigned, &Term::constant(most));
        self.iterations.push((steps.clone(), term.clone()));
        term
    }
}

fn has_extreme(expr: &Expr) -> bool {
    let mut atoms = expr.terms().iter().flat_map(|term| &term.factors);
    atoms.any(|atom| matches!(atom, Atom::Extreme(..)) || atom.operands().any(has_extreme))
}

use super::flatten::Flatten;
use super::polynomial::{Monomial, Poly};
use super::proof::Grounds;
use super::propose::{Extractor, GuidedProver, Identities, Identity, is_plain, is_slight};
use super::{Constraint, Expr, Facts, Naming, Proof, Var};
use crate::language::limits::NESTING;
use crate::prove::{Budget, Share};
use crate::report::{Prose, prose};

/// Up to this size, an expression that does not simplify is tried again part by part.
const MOST_RETRIED: u32 = 200;

/// A cheaper form, proved the same wherever the original is defined.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Simplified {
    expr: Expr,
    proof: Proof,
    identities: Identities,
    is_quiet: bool,
}

impl Simplified {
    pub fn expr(&self) -> &Expr {
        &self.expr
    }

    pub fn proof(&self) -> &Proof {
        &self.proof
    }

    /// Whether it is cheaper but no easier to read, as when a constant is factored out.
    pub fn is_quiet(&self) -> bool {
        self.is_quiet
    }

    pub fn identities(&self) -> impl Iterator<Item = Identity> {
        self.identities.iter()
    }

    pub fn assumptions(&self, name: Naming<'_>) -> impl Iterator<Item = Prose> {
        self.conditions(name).map(|condition| prose!("assumes ").then(condition))
    }

    pub(super) fn conditions(&self, name: Naming<'_>) -> impl Iterator<Item = Prose> {
        self.proof.assumptions().iter().map(|divisor| prose!("`{} > 0`", divisor.show(name)))
    }

    pub(super) fn new(expr: Expr, proof: Proof, identity: Identity) -> Self {
        Self { expr, proof, identities: Identities::NONE.with(identity), is_quiet: false }
    }
}

/// A form on the way to the simplest, which is proved the same over the integers.
pub(super) struct Step {
    pub expr: Expr,
    grounds: Grounds,
    identities: Identities,
    is_quiet: bool,
}

impl Step {
    pub fn new(expr: Expr, grounds: Grounds, identity: Identity) -> Self {
        Self { expr, grounds, identities: Identities::NONE.with(identity), is_quiet: false }
    }

    /// This step after `earlier`, if there was one.
    pub fn after(self, earlier: Option<Self>) -> Self {
        let Some(earlier) = earlier else { return self };
        Self {
            expr: self.expr,
            grounds: earlier.grounds.and(self.grounds),
            identities: earlier.identities.union(self.identities),
            is_quiet: earlier.is_quiet && self.is_quiet,
        }
    }

    pub fn conclude(self, proof: impl FnOnce(&Expr, Grounds) -> Proof) -> Simplified {
        let Self { expr, grounds, identities, is_quiet } = self;
        Simplified { proof: proof(&expr, grounds), expr, identities, is_quiet }
    }
}

/// The simplest form that can be found without context; `None` if that is `expr` itself.
pub fn simplify(expr: &Expr, budget: Budget) -> Option<Simplified> {
    Facts { premises: Vec::new(), budget }.simplify(expr, &[])
}

/// Repeats `step` until it finds nothing, so that a result never simplifies again. Each step must
/// lower the cost.
fn repeat(expr: &Expr, step: impl Fn(&Expr) -> Option<Step>) -> Option<Step> {
    let mut result = step(expr)?;
    while let Some(next) = step(&result.expr) {
        result = next.after(Some(result));
    }
    Some(result)
}

fn is_better(after: &Expr, before: &Expr) -> bool {
    after.cost() < before.cost()
        && after.depth() <= before.depth().max(NESTING)
        && (after.is_affine() || !before.is_affine())
}

impl Facts {
    /// The result holds only variables of `expr` and of `usable`. Contradictory premises give none.
    pub fn simplify(&self, expr: &Expr, usable: &[Var]) -> Option<Simplified> {
        let last = self.simplest_step(expr, usable)?;
        Some(last.conclude(|simpler, grounds| self.refinement(expr, simpler, grounds)))
    }

    pub(super) fn simplest_step(&self, expr: &Expr, usable: &[Var]) -> Option<Step> {
        repeat(expr, |expr| self.simplify_once(expr, usable))
    }

    fn simplify_once(&self, expr: &Expr, usable: &[Var]) -> Option<Step> {
        if (self.premises.is_empty() || !expr.has_division()) && is_plain(expr) {
            return None;
        }
        let premises = if expr.has_division() { &self.premises[..] } else { &[] };
        let mut prover = GuidedProver::new(premises, [expr], self.budget)?;
        let after = Extractor::new(prover.algebra(), expr, usable, self.budget).cheapest(expr);
        if !is_better(&after, expr) {
            // What the search knows of the whole can hide a simple form of a part.
            let is_nested =
                premises.is_empty() && expr.size() <= MOST_RETRIED && expr.divisions().len() > 1;
            return is_nested.then(|| self.simplify_operands(expr, usable)).flatten();
        }
        if prover.theory.is_contradictory() {
            return None;
        }
        let Some(grounds) = prover.prove_equal(expr, &after) else {
            return self.simplify_operands(expr, usable);
        };
        let identities = prover.algebra().identities(expr, &after);
        Some(Step { is_quiet: is_slight(expr, &after), expr: after, grounds, identities })
    }

    /// For when the whole is too hard. Half the budget keeps the descent short.
    fn simplify_operands(&self, expr: &Expr, usable: &[Var]) -> Option<Step> {
        let facts =
            Self { premises: self.premises.clone(), budget: self.budget.share(Share::Part) };
        let mut result = None;
        let whole = expr.map_operands(|operand| {
            let Some(step) = facts.simplify_once(operand, usable) else { return operand.clone() };
            let operand = step.expr.clone();
            result = Some(step.after(result.take()));
            operand
        });
        let result = Step { expr: whole, ..result? };
        let is_defined =
            !GuidedProver::new(&self.premises, [expr], self.budget)?.theory.is_contradictory();
        (is_defined && is_better(&result.expr, expr)).then_some(result)
    }

    /// A cheaper left side, with which the constraint holds at the same points.
    pub(super) fn simplify_constraint(&self, constraint: &Constraint) -> Option<Simplified> {
        let last = repeat(&constraint.expr, |expr| {
            let constraint = Constraint { expr: expr.clone(), ..*constraint };
            self.rescale(&constraint).or_else(|| self.simplify_once(expr, &[]))
        })?;
        Some(last.conclude(|expr, grounds| {
            let replacement = Constraint { expr: expr.clone(), ..*constraint };
            self.equivalence(std::slice::from_ref(constraint), &[replacement], grounds)
        }))
    }

    fn rescale(&self, before: &Constraint) -> Option<Step> {
        let mut prover = GuidedProver::new(&[], [&before.expr], self.budget)?;
        let flat = prover.algebra().flatten(&before.expr)?;
        let (mut poly, mut identity) = ((*flat).clone(), Identity::Scale);
        // a floordiv c + b >= 0 exactly where a + b * c >= 0.
        if let [atom] = prover.theory.quotients_in(&poly)[..]
            && let Some(sign) = poly.coefficient(&Monomial::of(atom)).filter(|sign| sign.is_unit())
            && !before.is_equality
        {
            let quotient = prover.theory.definition(atom)?;
            let others = poly.minus_product(&Poly::atom(atom), &Poly::constant(sign.clone()));
            let own = match sign.is_positive() {
                true => quotient.numerator.clone(),
                false => (&quotient.divisor - &quotient.numerator).plus(-1),
            };
            (poly, identity) = (&own + &others.times(&quotient.divisor), Identity::Compare);
        }
        let content = Some(poly.content()).filter(|content| content.is_positive())?;
        let poly =
            Some(poly.map(|_, factor| factor.floor_div(&content))).filter(|p| *p != *flat)?;
        let expr = Extractor::new(prover.algebra(), &before.expr, &[], self.budget).best(&poly)?;
        if !is_better(&expr, &before.expr) || prover.theory.is_contradictory() {
            return None;
        }
        let after = Constraint { expr: expr.clone(), ..*before };
        let grounds = prover.prove_same_points(std::slice::from_ref(before), &[after])?;
        Some(Step::new(expr, grounds, identity))
    }
}

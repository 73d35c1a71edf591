use super::flatten::Flatten;
use super::polynomial::{Monomial, Poly};
use super::propose::{Engine, Extractor, Identities, Identity, is_plain, is_slight};
use super::{Constraint, Expr, Facts, Naming, Premise, Proof, Var};
use crate::language::limits::NESTING;
use crate::prove::Budget;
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

    /// This step after `earlier`, if there was one.
    pub(super) fn after(self, earlier: Option<Self>) -> Self {
        let Some(earlier) = earlier else { return self };
        Self {
            expr: self.expr,
            proof: earlier.proof.and(self.proof),
            identities: earlier.identities.union(self.identities),
            is_quiet: earlier.is_quiet && self.is_quiet,
        }
    }
}

/// The simplest form that can be found without context; `None` if that is `expr` itself.
pub fn simplify(expr: &Expr, budget: Budget) -> Option<Simplified> {
    Facts { premises: Vec::new(), budget }.simplify(expr, &[])
}

/// Repeats `step` until it finds nothing, so that a result never simplifies again. Each step must
/// lower the cost.
fn repeat(expr: &Expr, step: impl Fn(&Expr) -> Option<Simplified>) -> Option<Simplified> {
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
        repeat(expr, |expr| self.simplify_once(expr, usable))
    }

    fn simplify_once(&self, expr: &Expr, usable: &[Var]) -> Option<Simplified> {
        if (self.premises.is_empty() || !expr.has_division()) && is_plain(expr) {
            return None;
        }
        let premises = if expr.has_division() { &self.premises[..] } else { &[] };
        let mut engine = Engine::new(premises, [expr], self.budget)?;
        let after = Extractor::new(engine.algebra(), expr, usable, self.budget).cheapest(expr);
        if !is_better(&after, expr) {
            // What the search knows of the whole can hide a simple form of a part.
            let is_nested =
                premises.is_empty() && expr.size() <= MOST_RETRIED && expr.divisions().len() > 1;
            return is_nested.then(|| self.simplify_operands(expr, usable)).flatten();
        }
        if engine.theory.is_contradictory() {
            return None;
        }
        let Some(proof) = engine.prove_equal(expr, &after) else {
            return self.simplify_operands(expr, usable);
        };
        let identities = engine.algebra().identities(expr, &after);
        Some(Simplified { is_quiet: is_slight(expr, &after), expr: after, proof, identities })
    }

    /// For when the whole is too hard. Half the budget keeps the descent short.
    fn simplify_operands(&self, expr: &Expr, usable: &[Var]) -> Option<Simplified> {
        let percent = self.budget.scale(u64::from(Budget::DEFAULT_PERCENT)) / 2;
        let facts =
            Self { premises: self.premises.clone(), budget: Budget::percent(percent as u32) };
        let mut result = None;
        let whole = expr.map_operands(|operand| {
            let Some(step) = facts.simplify_once(operand, usable) else { return operand.clone() };
            let operand = step.expr.clone();
            result = Some(step.after(result.take()));
            operand
        });
        let result = Simplified { expr: whole, ..result? };
        let is_defined =
            !Engine::new(&self.premises, [expr], self.budget)?.theory.is_contradictory();
        (is_defined && is_better(&result.expr, expr)).then_some(result)
    }

    /// A cheaper left side, with which the constraint holds at the same points.
    pub(super) fn simplify_constraint(&self, constraint: &Constraint) -> Option<Simplified> {
        repeat(&constraint.expr, |expr| {
            let constraint = Constraint { expr: expr.clone(), ..*constraint };
            self.rescale(&constraint).or_else(|| self.simplify_once(expr, &[]))
        })
    }

    fn rescale(&self, before: &Constraint) -> Option<Simplified> {
        let mut engine = Engine::new(&[], [&before.expr], self.budget)?;
        let flat = engine.algebra().flatten(&before.expr)?;
        let (mut poly, mut identity) = ((*flat).clone(), Identity::Scale);
        // a floordiv c + b >= 0 exactly where a + b * c >= 0.
        if let [atom] = engine.theory.quotients_in(&poly)[..]
            && let Some(sign) = poly.coefficient(&Monomial::of(atom)).filter(|sign| sign.is_unit())
            && !before.is_equality
        {
            let quotient = engine.theory.definition(atom)?;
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
        let expr = Extractor::new(engine.algebra(), &before.expr, &[], self.budget).best(&poly)?;
        if !is_better(&expr, &before.expr) || engine.theory.is_contradictory() {
            return None;
        }
        let after = Constraint { expr, ..*before };
        let mut implies = |a: &Constraint, b: &Constraint| {
            engine
                .refute(&Premise::cases(b.denials().map(|denial| vec![a.clone(), denial])))
                .proof()
        };
        let proof = implies(before, &after)?.and(implies(&after, before)?);
        Some(Simplified::new(after.expr, proof, identity))
    }
}

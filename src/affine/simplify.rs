use super::flatten::Flatten;
use super::outline::Outline;
use super::polynomial::{Monomial, Poly};
use super::proof::Grounds;
use super::propose::{
    Extractor, Growth, GuidedProver, Identities, Identity, Operands, is_factoring, is_irreducible,
};
use super::refinement::Kept;
use super::{Constraint, Expr, Facts, Naming, Proof, Var};
use crate::prove::{Budget, Cap, GaveUp, Share};
use crate::report::{Prose, prose};
use crate::text::limits::NESTING;

const RETRIED: Cap = Cap::new(200, "nodes in an expression to try again part by part");

/// A cheaper form, proved the same wherever the original is defined and safe from overflow.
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

    /// Whether it only factors the terms, which is neither easier nor harder to read.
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
pub(super) struct Derivation {
    pub expr: Expr,
    grounds: Grounds,
    identities: Identities,
    is_quiet: bool,
}

impl Derivation {
    pub fn new(expr: Expr, grounds: Grounds, identity: Identity) -> Self {
        Self { expr, grounds, identities: Identities::NONE.with(identity), is_quiet: false }
    }

    fn of_search(prover: &mut GuidedProver, before: &Expr, expr: Expr, grounds: Grounds) -> Self {
        let identities = prover.algebra().identities(before, &expr);
        Self { is_quiet: is_factoring(before, &expr), expr, grounds, identities }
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

/// Where a row of steps ends for the sake of the overflow rule.
enum Stop {
    AtEnd,
    OnTheWay,
}

/// The simplest form that can be found without context; `None` if that is `expr` itself.
pub fn simplify(expr: &Expr, budget: Budget) -> Option<Simplified> {
    Facts { premises: Vec::new(), budget }.simplify(expr, &[])
}

fn is_better(after: &Expr, before: &Expr) -> bool {
    after.cost() < before.cost()
        && after.depth() <= before.depth().max(NESTING)
        && (after.is_affine() || !before.is_affine())
}

impl Facts {
    /// The result holds only variables of `expr` and of `usable`. Contradictory premises give none.
    pub fn simplify(&self, expr: &Expr, usable: &[Var]) -> Option<Simplified> {
        let last = self.derive(expr, usable)?;
        Some(last.conclude(|simpler, grounds| self.refinement(expr, simpler, grounds)))
    }

    pub(super) fn derive(&self, expr: &Expr, usable: &[Var]) -> Option<Derivation> {
        let step = |expr: &Expr| self.simplify_once(expr, usable);
        let finish = |first: Derivation| match self.derive(&first.expr, usable) {
            Some(rest) => self.if_safe(expr, rest.after(Some(first)), Kept::Value),
            None => Some(first),
        };
        let stopped = match self.repeat(expr, step(expr)?, Kept::Value, step) {
            Some((last, Stop::AtEnd)) => return Some(last),
            // The next `fix` may find another way on from there.
            Some((form, Stop::OnTheWay)) => finish(form),
            None => None,
        };
        // The steps to the cheapest form use up the spare bits. A first step that keeps the parts
        // of `expr` brings no new large value, so the steps from there may stop in time.
        stopped.or_else(|| {
            RETRIED.admits(expr.size() as usize).then_some(())?;
            (self.simplify_to_own_parts(expr, usable).and_then(finish))
                .or_else(|| self.simplify_outline(expr).and_then(finish))
        })
    }

    /// After `first`, repeats `step` until it finds nothing, so that a result never simplifies
    /// again. Each step must lower the cost, and bring overflow no nearer.
    fn repeat(
        &self,
        expr: &Expr,
        first: Derivation,
        kept: Kept,
        step: impl Fn(&Expr) -> Option<Derivation>,
    ) -> Option<(Derivation, Stop)> {
        let mut steps = vec![first];
        while let Some(next) = step(&steps[steps.len() - 1].expr) {
            steps.push(next);
        }
        if steps.len() == 1 {
            return Some((steps.pop()?, Stop::AtEnd));
        }
        let (count, safety) = self.last_stop(expr, &steps, kept)?;
        let stop = if count == steps.len() { Stop::AtEnd } else { Stop::OnTheWay };
        let taken = steps.into_iter().take(count);
        let result = taken.reduce(|earlier, next| next.after(Some(earlier)))?;
        Some((Derivation { grounds: result.grounds.and(safety), ..result }, stop))
    }

    /// Two steps may each use up the spare bits, so their end is checked against their start. If it
    /// fails, a form on the way will do only if the next `fix` would not go on from there.
    /// Gives how many of the steps to take.
    fn last_stop(
        &self,
        start: &Expr,
        steps: &[Derivation],
        kept: Kept,
    ) -> Option<(usize, Grounds)> {
        let safety = |from: &Expr, stop: usize| self.logged_safety(from, &steps[stop].expr, kept);
        let mut stop = steps.len() - 1;
        let mut stops = vec![stop];
        loop {
            if let Some(grounds) = safety(start, stop) {
                return Some((stop + 1, grounds));
            }
            let is_stop = |&form: &usize| {
                let from = &steps[form].expr;
                stops.iter().all(|&later| later > form + 1 && safety(from, later).is_none())
            };
            stop = (0..stop).rfind(is_stop)?;
            stops.push(stop);
        }
    }

    fn logged_safety(&self, original: &Expr, form: &Expr, kept: Kept) -> Option<Grounds> {
        let safety = self.safety(original, form, kept);
        if safety.is_none() {
            let what = format_args!(
                "a proof that `{form:?}` brings overflow no nearer than `{original:?}`"
            );
            GaveUp::Unsupported.log(what);
        }
        safety
    }

    pub(super) fn if_safe(
        &self,
        original: &Expr,
        result: Derivation,
        kept: Kept,
    ) -> Option<Derivation> {
        let safety = self.logged_safety(original, &result.expr, kept)?;
        Some(Derivation { grounds: result.grounds.and(safety), ..result })
    }

    fn simplify_once(&self, expr: &Expr, usable: &[Var]) -> Option<Derivation> {
        if (self.premises.is_empty() || !expr.has_division()) && is_irreducible(expr) {
            return None;
        }
        self.search(expr, usable, Operands::Unchecked)
    }

    fn search(&self, expr: &Expr, usable: &[Var], operands: Operands) -> Option<Derivation> {
        let premises = if expr.has_division() { &self.premises[..] } else { &[] };
        let mut prover = GuidedProver::new(premises, [expr], self.budget)?;
        let after =
            Extractor::new(prover.algebra(), expr, usable, operands, self.budget).cheapest(expr);
        if !is_better(&after, expr) {
            // What the search knows of the whole can hide a simple form of a part.
            let is_nested = premises.is_empty()
                && expr.divisions().len() > 1
                && RETRIED.admits(expr.size() as usize);
            return is_nested.then(|| self.simplify_operands(expr, usable)).flatten();
        }
        if prover.theory.is_contradictory() {
            return None;
        }
        if operands == Operands::Unchecked
            && !Growth::new(expr, Operands::Bounded, self.budget)
                .admits_all(&mut prover.algebra(), &after)
        {
            return self.search(expr, usable, Operands::Bounded);
        }
        let Some(equality) = prover.prove_equal(expr, &after) else {
            return self.simplify_operands(expr, usable).or_else(|| self.simplify_outline(expr));
        };
        let grounds = match (prover.prove_safe_value(expr, &after), operands) {
            (Some(safety), _) => equality.and(safety),
            (None, Operands::Unchecked) => return self.search(expr, usable, Operands::Bounded),
            (None, Operands::Bounded) => return self.search(expr, usable, Operands::Existing),
            (None, Operands::Existing) => return self.simplify_operands(expr, usable),
        };
        Some(Derivation::of_search(&mut prover, expr, after, grounds))
    }

    /// For when the whole is too hard. Half the budget keeps the descent short.
    fn simplify_operands(&self, expr: &Expr, usable: &[Var]) -> Option<Derivation> {
        let facts =
            Self { premises: self.premises.clone(), budget: self.budget.share(Share::Part) };
        let mut result = None;
        let whole = expr.map_operands(|operand| {
            let Some(step) = facts.simplify_once(operand, usable) else { return operand.clone() };
            let operand = step.expr.clone();
            result = Some(step.after(result.take()));
            operand
        });
        let result = Derivation { expr: whole, ..result? };
        let is_defined =
            !GuidedProver::new(&self.premises, [expr], self.budget)?.theory.is_contradictory();
        (is_defined && is_better(&result.expr, expr)).then_some(())?;
        self.if_safe(expr, result, Kept::Value)
    }

    fn simplify_to_own_parts(&self, expr: &Expr, usable: &[Var]) -> Option<Derivation> {
        let mut prover = GuidedProver::new(&self.premises, [expr], self.budget)?;
        let after = Extractor::new(prover.algebra(), expr, usable, Operands::Existing, self.budget)
            .of_own_parts(expr);
        is_better(&after, expr).then_some(())?;
        let grounds = prover.prove_refines(expr, &after)?;
        Some(Derivation::of_search(&mut prover, expr, after, grounds))
    }

    /// For when the inner quotients make the proof too hard. What holds for any numbers in their
    /// places holds for them too.
    fn simplify_outline(&self, expr: &Expr) -> Option<Derivation> {
        let outline = Outline::of(expr)?;
        let facts = Self { premises: Vec::new(), budget: self.budget.share(Share::Part) };
        let step = facts.simplify_once(&outline.expr, &[])?;
        let result = Derivation { expr: outline.filled(&step.expr), ..step };
        is_better(&result.expr, expr).then_some(())?;
        self.if_safe(expr, result, Kept::Value)
    }

    /// A cheaper left side, with which the constraint holds at the same points.
    pub(super) fn simplify_constraint(&self, constraint: &Constraint) -> Option<Simplified> {
        let step = |expr: &Expr| {
            let constraint = Constraint { expr: expr.clone(), ..*constraint };
            self.rescale(&constraint).or_else(|| self.simplify_once(expr, &[]))
        };
        let (last, _) = self.repeat(&constraint.expr, step(&constraint.expr)?, Kept::Sign, step)?;
        Some(last.conclude(|expr, grounds| {
            let replacement = Constraint { expr: expr.clone(), ..*constraint };
            self.equivalence(std::slice::from_ref(constraint), &[replacement], grounds)
        }))
    }

    fn rescale(&self, before: &Constraint) -> Option<Derivation> {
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
        let expr =
            Extractor::new(prover.algebra(), &before.expr, &[], Operands::Bounded, self.budget)
                .best(&poly)?;
        if !is_better(&expr, &before.expr) || prover.theory.is_contradictory() {
            return None;
        }
        let after = Constraint { expr: expr.clone(), ..*before };
        let grounds = prover.prove_same_points(std::slice::from_ref(before), &[after])?;
        self.if_safe(&before.expr, Derivation::new(expr, grounds, identity), Kept::Sign)
    }
}

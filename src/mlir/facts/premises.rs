//! Gathers the premises that bear on some expressions, for the query service.
//!
//! The set starts from the subjects' own facts, and is closed under operands. It then takes the
//! path condition of each gate on the way that shares a variable with it. So every value whose
//! facts are in the set is an operand of a subject or of a guard, and is not poison unless a subject
//! is. To leave a premise out is always sound.

use std::rc::Rc;

use smallvec::SmallVec;

use super::arithmetic::literal;
use super::{Fact, Knowledge, Wording};
use crate::affine::{Constraint, Expr, Point, Premise, Proof, Var, stays_irreducible};
use crate::mlir::paths::Gate;
use crate::mlir::syntax::OpId;
use crate::prove::{Cap, Verdict};

const FACTS: Cap = Cap::new(40, "facts in one question");
/// Each definition that divides makes a question much harder.
const DIVIDING_DEFINITIONS: Cap = Cap::new(4, "definitions with a division in one question");

/// A set of facts. Variables are numbered by first use, so that a shape that recurs is proved once.
#[derive(Clone, Default)]
pub struct PremiseSet {
    pub(super) facts: SmallVec<[Rc<Fact>; 16]>,
    vars: SmallVec<[Var; 8]>,
    /// Those of `vars` that a result must treat as symbols.
    pub symbols: Vec<Var>,
    /// How many of `vars` have had their own facts added.
    expanded: usize,
    pub has_path_facts: bool,
}

impl PremiseSet {
    pub fn mention(&mut self, expr: &Expr) {
        expr.walk(&mut |part| part.as_var().into_iter().for_each(|var| self.add(var)));
    }

    fn add(&mut self, var: Var) {
        if !self.vars.contains(&var) {
            self.vars.push(var);
        }
    }

    fn push(&mut self, fact: &Rc<Fact>) {
        let divides = |fact: &&Rc<Fact>| matches!(&fact.wording, Wording::Equals { formula, .. } if formula.has_division());
        let is_too_hard = divides(&fact)
            && !DIVIDING_DEFINITIONS.admits(self.facts.iter().filter(divides).count() + 1);
        if is_too_hard || !FACTS.admits(self.facts.len() + 1) {
            return;
        }
        fact.vars().iter().for_each(|&var| self.add(var));
        self.has_path_facts |= matches!(fact.wording, Wording::Counts { .. });
        self.facts.push(Rc::clone(fact));
    }

    pub fn fact_count(&self) -> usize {
        self.facts.len()
    }

    pub fn constrains(&self, var: Var) -> bool {
        self.facts.iter().any(|fact| fact.vars().contains(&var))
    }

    pub fn vars(&self) -> &[Var] {
        &self.vars
    }

    /// `var` as the solver knows it. It must have been mentioned.
    pub fn local(&self, var: Var) -> Var {
        let position =
            self.vars.iter().position(|&other| other == var).expect("a variable of the question");
        if self.symbols.contains(&var) {
            Var::Symbol(position as u32)
        } else {
            Var::Dim(position as u32)
        }
    }

    pub fn inward(&self, expr: &Expr) -> Expr {
        expr.substitute(&mut |var| self.local(var).into())
    }

    pub fn outward(&self, expr: &Expr) -> Expr {
        expr.substitute(&mut |(Var::Dim(position) | Var::Symbol(position))| {
            self.vars[position as usize].into()
        })
    }
}

impl Knowledge<'_> {
    fn expand(&self, question: &mut PremiseSet) {
        while let Some(&var) = question.vars.get(question.expanded) {
            question.expanded += 1;
            self.number(var).facts.iter().for_each(|fact| question.push(fact));
        }
    }

    fn enter(&mut self, question: &mut PremiseSet, gate: Gate) {
        let path = self.path_condition(gate);
        path.counters.iter().for_each(|counter| question.mention(counter));
        path.facts.iter().for_each(|fact| question.push(fact));
        question.has_path_facts |= !path.facts.is_empty();
        self.expand(question);
    }

    /// What is known of `subjects` where the operation `id` runs.
    pub fn premises_at<'e>(
        &mut self,
        id: OpId,
        subjects: impl IntoIterator<Item = &'e Expr>,
    ) -> PremiseSet {
        let mut question = PremiseSet::default();
        subjects.into_iter().for_each(|subject| question.mention(subject));
        self.expand(&mut question);
        let mut others: Vec<(Gate, SmallVec<[Var; 8]>)> = Vec::new();
        for gate in self.paths.gates(id).0 {
            let mut alone = PremiseSet::default();
            self.enter(&mut alone, gate);
            others.push((gate, alone.vars));
        }
        while let Some(index) =
            others.iter().position(|(_, vars)| vars.iter().any(|var| question.vars.contains(var)))
        {
            self.enter(&mut question, others.remove(index).0);
        }
        question
    }

    /// Whether the facts of `question` evidently make `expr` no simpler, which spares the search.
    pub fn cannot_simplify(&self, question: &PremiseSet, expr: &Expr) -> bool {
        // The other values are mostly upper bounds, and should leave room.
        const LARGE: i128 = 1 << 20;
        let own = expr.vars();
        let start = |var: Var| {
            let limits = self.number(var).limits;
            let wanted = if own.contains(&var) { 0 } else { LARGE };
            i64::try_from(wanted.min(limits.high()).max(limits.low())).unwrap_or(0)
        };
        let premises: Vec<&Premise> = question.facts.iter().map(|fact| &fact.premise).collect();
        stays_irreducible(expr, &premises, &start)
    }

    /// The facts of `question`, and after them `more`.
    pub fn premises(&self, question: &PremiseSet, more: &[Premise]) -> Vec<Premise> {
        let facts = question.facts.iter().map(|fact| fact.renamed(|var| question.local(var)));
        let local = |premise: &Premise| premise.substitute(&mut |var| question.local(var).into());
        facts.chain(more.iter().map(local)).collect()
    }

    /// Proves that the facts and `more` cannot all hold, or gives a point where they do.
    pub fn refute(&self, question: &PremiseSet, more: &[Premise]) -> Verdict<Proof, Point> {
        self.context.queries().affine_refute(&self.premises(question, more))
    }

    /// A proof that `claim` never holds, unless the facts contradict each other.
    pub fn rules_out(&self, question: &PremiseSet, claim: &[Premise]) -> Option<Proof> {
        let all = self.premises(question, claim);
        let (facts, claim) = all.split_at(question.facts.len());
        self.context.queries().affine_rules_out(facts, claim)
    }

    /// Proves `goal` at one width of `index`, where every value is within its limits.
    pub(super) fn proves_at_width(
        &self,
        question: &PremiseSet,
        goal: &Constraint,
        width: usize,
    ) -> bool {
        let narrow = question.vars.iter().filter(|&&var| self.number(var).width.bits(64) <= 64);
        let limits = narrow.flat_map(|&var| {
            let limits = self.number(var).limits.0[width];
            [
                Constraint::at_least(var.into(), literal(limits.low)),
                Constraint::at_least(literal(limits.high), var),
            ]
        });
        let verdict = self.refute(question, &[Premise::all(limits), Premise::any(goal.denials())]);
        // What is proved here is later stated without a proviso.
        verdict.proof().is_some_and(|proof| {
            let mut used = proof.premises().iter().filter_map(|&index| question.facts.get(index));
            !used.any(|fact| self.has_proviso(fact))
        })
    }
}

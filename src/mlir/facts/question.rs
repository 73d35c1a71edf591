//! Gathers the facts that bear on some expressions, asks the solver, and words the reasons.

use super::arithmetic::literal;
use super::{Bounds, Fact, Knowledge, Why};
use crate::affine::{Constraint, Expr, Kind, Op, Point, Premise, Proof, Var, stays_plain};
use crate::compare::relation;
use crate::mlir::dialect::Known;
use crate::mlir::syntax::{OpId, RegionId};
use crate::prove::Verdict;
use crate::prove::bits::Sign;
use crate::report::{Prose, Reason, prose};

/// The nearest facts up to this number are used, from this many enclosing regions.
const MOST_FACTS: usize = 40;
const MOST_REGIONS: usize = 24;
/// Each definition that divides makes a question much harder.
const MOST_DIVIDING_DEFINITIONS: usize = 4;
const MOST_REASONS: usize = 6;

/// Variables are numbered by first use, so that a shape that recurs is proved once.
#[derive(Clone, Default)]
pub struct Question {
    facts: Vec<Fact>,
    vars: Vec<Var>,
    /// Those of `vars` that a result must treat as symbols.
    pub symbols: Vec<Var>,
    /// How many of `vars` have had their own facts added.
    expanded: usize,
    pub has_path_facts: bool,
    is_cut_short: bool,
}

impl Question {
    pub fn mention(&mut self, expr: &Expr) {
        expr.walk(&mut |part| {
            self.vars.extend(part.as_var().filter(|var| !self.vars.contains(var)))
        });
    }

    fn push(&mut self, fact: &Fact) {
        let divides = |fact: &&Fact| matches!(&fact.why, Why::Equals { formula, .. } if formula.has_division());
        let is_too_hard = divides(&fact)
            && self.facts.iter().filter(divides).count() >= MOST_DIVIDING_DEFINITIONS;
        if is_too_hard || self.facts.len() >= MOST_FACTS {
            self.is_cut_short = true;
            return;
        }
        fact.exprs().for_each(|expr| self.mention(expr));
        self.has_path_facts |= matches!(fact.why, Why::Counts { .. });
        self.facts.push(fact.clone());
    }

    pub fn fact_count(&self) -> usize {
        self.facts.len()
    }

    pub fn constrains(&self, var: Var) -> bool {
        self.facts.iter().flat_map(Fact::exprs).any(|expr| expr.vars().contains(&var))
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
    fn expand(&self, question: &mut Question) {
        while let Some(&var) = question.vars.get(question.expanded) {
            question.expanded += 1;
            self.number(var).facts.iter().for_each(|fact| question.push(fact));
        }
    }

    /// The regions around an operation from which facts reach it, innermost first.
    pub(super) fn path(&self, id: OpId) -> Vec<RegionId> {
        let regions = self.tree.ancestors(id).map(|outer| self.tree.op(outer).region);
        regions
            .take_while(|&region| self.worlds[region as usize] != region)
            .take(MOST_REGIONS)
            .collect()
    }

    fn enter(&mut self, question: &mut Question, region: RegionId) {
        let entered = self.entered(region);
        entered.counters.iter().for_each(|counter| question.mention(counter));
        entered.facts.iter().for_each(|fact| question.push(fact));
        question.has_path_facts |= !entered.facts.is_empty();
        self.expand(question);
    }

    /// What is known of `subjects` where the operation `id` runs.
    pub fn question<'e>(
        &mut self,
        id: OpId,
        subjects: impl IntoIterator<Item = &'e Expr>,
    ) -> Question {
        let mut question = Question::default();
        subjects.into_iter().for_each(|subject| question.mention(subject));
        self.expand(&mut question);
        let mut others: Vec<(RegionId, Vec<Var>)> = Vec::new();
        for region in self.path(id) {
            let mut alone = Question::default();
            self.enter(&mut alone, region);
            others.push((region, alone.vars));
        }
        while let Some(index) =
            others.iter().position(|(_, vars)| vars.iter().any(|var| question.vars.contains(var)))
        {
            self.enter(&mut question, others.remove(index).0);
        }
        question
    }

    /// Like `question`, if every point that meets its facts is one at which the operation runs.
    pub fn exact_question(&mut self, id: OpId, subject: &Expr) -> Option<Question> {
        let (tree, path) = (self.tree, self.path(id));
        let mut around = tree.ancestors(id);
        let is_reached =
            around.by_ref().take(path.len() + 1).all(|outer| tree.op(outer).is_in_entry_block)
                && around.next().is_some_and(|outer| tree.op(outer).known == Known::Function);
        let mut question = Question::default();
        question.mention(subject);
        for region in is_reached.then_some(path)? {
            self.entered(region).is_exact.then(|| self.enter(&mut question, region))?;
        }
        self.expand(&mut question);
        let is_exact = !question.is_cut_short
            && question.vars.iter().all(|&var| self.number(var).is_determined);
        is_exact.then_some(question)
    }

    /// Whether the facts of `question` plainly make `expr` no simpler, which spares the search.
    pub fn leaves_plain(&self, question: &Question, expr: &Expr) -> bool {
        // The other values are mostly upper bounds, and should leave room.
        const LARGE: i128 = 1 << 20;
        let own = expr.vars();
        let start = |var: Var| {
            let limits = self.number(var).limits;
            let wanted = if own.contains(&var) { 0 } else { LARGE };
            i64::try_from(wanted.min(limits.high()).max(limits.low())).unwrap_or(0)
        };
        let premises: Vec<&Premise> = question.facts.iter().map(|fact| &fact.premise).collect();
        stays_plain(expr, &premises, &start)
    }

    /// The facts of `question`, and after them `more`.
    pub fn premises(&self, question: &Question, more: &[Premise]) -> Vec<Premise> {
        let all = question.facts.iter().map(|fact| &fact.premise).chain(more);
        all.map(|premise| premise.substitute(&mut |var| question.local(var).into())).collect()
    }

    /// Proves that the facts and `more` cannot all hold, or gives a point where they do.
    pub fn refute(&self, question: &Question, more: &[Premise]) -> Verdict<Proof, Point> {
        self.context.queries().affine_refute(&self.premises(question, more))
    }

    /// A proof that `claim` never holds, unless the facts contradict each other.
    pub fn rules_out(&self, question: &Question, claim: &[Premise]) -> Option<Proof> {
        let proof = self.refute(question, claim).proof()?;
        (!self.refute(question, &[]).is_proved()).then_some(proof)
    }

    /// Proves `goal` at one width of `index`, where every value is within its limits.
    pub(super) fn proves_at_width(
        &self,
        question: &Question,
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

    /// The facts at these indices in words, in the order of the text.
    pub fn reasons(&self, question: &Question, premises: &[usize]) -> Vec<Reason> {
        let mut facts: Vec<&Fact> =
            premises.iter().filter_map(|&index| question.facts.get(index)).collect();
        // A long chain of plain definitions would bury the facts that decide.
        if facts.len() > MOST_REASONS {
            facts.retain(|fact| {
                !matches!(fact.why, Why::Equals { by_flag: false, .. }) || self.has_proviso(fact)
            });
        }
        facts.sort_by_key(|fact| fact.at);
        let mut reasons: Vec<Reason> = facts
            .iter()
            .map(|fact| {
                Reason::at(
                    self.tree.span(fact.at),
                    self.words(fact).then(self.provisos(fact.exprs())),
                )
            })
            .collect();
        reasons.dedup();
        reasons
    }

    pub fn show_extreme(&self, word: &str, operands: &[Expr]) -> String {
        let list = operands.iter().map(|operand| self.show(operand)).collect::<Vec<_>>().join(", ");
        if operands.len() == 1 { list } else { format!("{word}({list})") }
    }

    /// Such as `0 <= %i < %n`.
    pub fn show_bounds(&self, name: &str, bounds: &Bounds) -> String {
        let sign = if bounds.sign == Sign::Unsigned { "u" } else { "" };
        let (lower, upper) =
            (self.show_extreme("max", &bounds.lower), self.show_extreme("min", &bounds.upper));
        format!("{lower} <={sign} {name} <{sign} {upper}")
    }

    fn has_proviso(&self, fact: &Fact) -> bool {
        !self.doubtful_divisors(fact.exprs()).is_empty()
    }

    /// Names the divisors that are not known to be positive.
    pub fn provisos<'e>(&self, exprs: impl Iterator<Item = &'e Expr>) -> Prose {
        let proviso = |divisor| prose!(", with `{}` taken as positive", self.show(divisor));
        Prose::join(self.doubtful_divisors(exprs).into_iter().map(proviso), "")
    }

    fn doubtful_divisors<'e>(&self, exprs: impl Iterator<Item = &'e Expr>) -> Vec<&'e Expr> {
        let mut divisors: Vec<&Expr> = Vec::new();
        for expr in exprs {
            expr.walk(&mut |part| {
                if let Kind::Binary(Op::FloorDiv | Op::CeilDiv | Op::Mod, _, divisor) = part.kind()
                    && self.limits(divisor).low() < 1
                    && !divisors.contains(&divisor)
                {
                    divisors.push(divisor);
                }
            });
        }
        divisors
    }

    fn words(&self, fact: &Fact) -> Prose {
        let show = |expr| self.show(expr);
        match &fact.why {
            Why::Counts { variable, bounds } => {
                prose!("`{}`", self.show_bounds(&show(variable), bounds))
            }
            Why::Steps { variable, bounds } => prose!(
                "`{}` steps by `{}` from `{}`",
                show(variable),
                show(&bounds.step),
                show(&bounds.lower[0])
            ),
            Why::Compared { left, pred, right } => {
                prose!("`{} {} {}` in this branch", show(left), relation(*pred), show(right))
            }
            Why::Equals { variable, formula, by_flag: false } => {
                prose!("`{} = {}`", show(variable), show(formula))
            }
            Why::Equals { variable, formula, by_flag: true } => {
                prose!("`{} = {}`, by its `nsw` flag", show(variable), show(formula))
            }
            Why::Extreme { variable, word, operands } => {
                prose!("`{} = {}`", show(variable), self.show_extreme(word, operands))
            }
            Why::Within { variable, low, high } => {
                let low = low.map_or(String::new(), |low| format!("{low} <= "));
                prose!(
                    "`{}{}{}`",
                    low,
                    show(variable),
                    high.map_or(String::new(), |high| format!(" <= {high}"))
                )
            }
            Why::Stated(word) => {
                let stated = |constraint: &Constraint| {
                    prose!("`{}`", constraint.show(&|var| self.name(var)))
                };
                Prose::join(fact.premise.constraints().map(stated), &format!(" {word} "))
            }
        }
    }
}

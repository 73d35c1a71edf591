//! A chain of integer operations as one formula.
//!
//! # Model
//!
//! A *link* says what one value is in terms of its operation's operands. A chain starts from a
//! value and puts in links, the latest first, so that each is put in once.
//!
//! # Why it is sound
//!
//! An exact link holds over the integers wherever its value is not poison, and names only operands
//! whose poison would reach that value. So every value that an exact chain names is visible at its
//! root, and is not poison unless the root is. The checker and the hovers use only exact chains.
//! The search also uses links that `guess` offers, since it only proposes.

mod cancel;
mod guess;
mod search;
mod settled;
mod spell;

use std::cmp::Reverse;
use std::rc::Rc;

use smallvec::SmallVec;

pub use search::{Search, Simpler};

use super::decide::{Here, Linear, by_linear_reasoning, simplest_under};
use super::dialect::{Arithmetic, IntegerType, Semantics, Width};
use super::facts::{Limits, PremiseSet};
use super::syntax::{At, OpId, Value};
use super::view::View;
use crate::affine::{Expr, Extremum, Kind, Op, Var};
use crate::prove::Cap;
use crate::prove::bits::Sign;
use crate::report::{Reason, prose};

const LINKS: Cap = Cap::new(24, "operations in one chain");
const NODES: Cap = Cap::new(64, "nodes in the formula of a chain");

pub struct Link {
    pub var: Var,
    pub op: OpId,
    pub formula: Expr,
    /// What it rests on beyond the operation's meaning and its operands' ranges.
    pub reasons: Vec<Reason>,
}

pub struct Chain {
    /// The root's own comes first.
    pub links: Vec<Rc<Link>>,
    pub expr: Expr,
}

impl Chain {
    pub fn exact(view: &mut View<'_>, root: &Expr) -> Self {
        Self::of(view, root, |view, var, _| exact_link(view, var))
    }

    /// `link` is also shown the formula so far.
    fn of(
        view: &mut View<'_>,
        root: &Expr,
        mut link: impl FnMut(&mut View<'_>, Var, &Expr) -> Option<Rc<Link>>,
    ) -> Self {
        let mut chain = Self { links: Vec::new(), expr: root.clone() };
        let mut tried: SmallVec<[Var; 16]> = SmallVec::new();
        loop {
            let place = |var: &Var| {
                let value = view.knowledge.number(*var).value;
                (view.tree.definition(value).at, Reverse(value.number))
            };
            let untried = chain.expr.vars().into_iter().filter(|var| !tried.contains(var));
            let Some(var) = untried.max_by_key(place) else { return chain };
            tried.push(var);
            let Some(link) = link(view, var, &chain.expr) else { continue };
            let longer = link.put_in(&chain.expr);
            if LINKS.admits(chain.links.len() + 1) && NODES.admits(longer.size() as usize) {
                chain.expr = longer;
                chain.links.push(link);
            }
        }
    }

    /// An expression over the chain's values, in terms of those of its formula.
    pub fn expanded(&self, expr: &Expr) -> Expr {
        self.links.iter().fold(expr.clone(), |expr, link| link.put_in(&expr))
    }

    /// The values that the root is computed from, the earliest links' last.
    pub fn operands(&self) -> impl Iterator<Item = Var> {
        self.links.iter().rev().flat_map(|link| link.formula.vars())
    }

    /// What is known of the formula's values where `id` runs. It helps only with divisions.
    pub fn premises(&self, view: &mut View<'_>, id: OpId) -> PremiseSet {
        if !self.expr.has_division() {
            let mut question = PremiseSet::default();
            question.mention(&self.expr);
            return question;
        }
        let promises = |link: &&Rc<Link>| {
            matches!(view.body.semantics(link.op), Semantics::Linearize { is_disjoint: true, .. })
        };
        let promising = self.links.iter().filter(promises).map(|link| Expr::from(link.var));
        let subjects: Vec<Expr> = std::iter::once(self.expr.clone()).chain(promising).collect();
        view.knowledge.premises_at(id, &subjects)
    }

    /// The simplest form of the formula where `id` runs, unless that is the formula itself.
    pub fn simplified(&self, view: &mut View<'_>, id: OpId) -> Option<Here> {
        let question = self.premises(view, id);
        simplest_under(view, question, &self.expr, &[])
    }

    pub fn reasons(&self) -> impl Iterator<Item = Reason> {
        self.links.iter().rev().flat_map(|link| link.reasons.iter().cloned())
    }

    /// The constants among the operands of the chain's operations.
    pub fn constants(&self, view: &View<'_>) -> Vec<Literal> {
        literals(view, self.links.iter().map(|link| link.op))
    }
}

impl Link {
    fn put_in(&self, expr: &Expr) -> Expr {
        let value = &mut |var: Var| if var == self.var { self.formula.clone() } else { var.into() };
        without_identities(&expr.substitute(value))
    }
}

/// A value that a constant operation defines.
#[derive(Clone, Copy)]
pub struct Literal {
    pub value: Value,
    pub number: i128,
    pub ty: IntegerType,
}

pub fn literals(view: &View<'_>, users: impl Iterator<Item = OpId>) -> Vec<Literal> {
    let literal = |(user, at): (OpId, At)| {
        let definer = view.tree.is_use(at).then(|| view.knowledge.definer(user, at))??;
        let &Semantics::Constant { value: number, ty } = view.body.semantics(definer) else {
            return None;
        };
        Some(Literal { value: view.tree.value(at), number, ty })
    };
    let tokens = users.flat_map(|user| view.tree.own_tokens(user).map(move |at| (user, at)));
    tokens.filter_map(literal).collect()
}

/// Flattens sums, and drops `+ 0`, `* 1` and `floordiv 1`, which any folder removes.
pub fn without_identities(expr: &Expr) -> Expr {
    let expr = expr.map_operands(without_identities);
    match expr.kind() {
        Kind::Sum(terms) => {
            let flat = terms.iter().flat_map(|term| match term.kind() {
                Kind::Sum(inner) => inner,
                _ => std::slice::from_ref(term),
            });
            Expr::sum(flat.filter(|term| **term != Expr::ZERO).cloned())
        }
        Kind::Binary(Op::Mul, Expr::Constant(1), operand)
        | Kind::Binary(Op::Mul | Op::FloorDiv | Op::CeilDiv, operand, Expr::Constant(1)) => {
            operand.clone()
        }
        _ => expr,
    }
}

/// The type of the results of an operation that can be the root of a chain.
pub fn result_type(view: &View<'_>, id: OpId) -> Option<IntegerType> {
    let ty = match view.body.semantics(id) {
        Semantics::Apply(_)
        | Semantics::Extreme(..)
        | Semantics::Linearize { .. }
        | Semantics::Delinearize { .. } => IntegerType::INDEX,
        Semantics::Binary { ty, .. }
        | Semantics::Select { ty, .. }
        | Semantics::Cast { to: ty, .. } => *ty,
        _ => return None,
    };
    matches!(ty.width, Width::Index | Width::Bits(2..=64)).then_some(ty)
}

fn exact_link(view: &mut View<'_>, var: Var) -> Option<Rc<Link>> {
    if let Some(known) = view.links.get(&var) {
        return known.clone();
    }
    let link = view.knowledge.computed_by(var).and_then(|op| {
        let (formula, reasons) = (constant(view, op, var))
            .or_else(|| settled::link(view, op))
            .or_else(|| equation(view, op, var))?;
        Some(Rc::new(Link { var, op, formula, reasons }))
    });
    view.links.insert(var, link.clone());
    link
}

fn constant(view: &mut View<'_>, op: OpId, var: Var) -> Option<(Expr, Vec<Reason>)> {
    let number = view.knowledge.number(var).limits.constant()?;
    let question = view.knowledge.premises_at(op, [&var.into()]);
    let premises = view.knowledge.premises(&question, &[]);
    let range = view.queries().affine_range(&premises, &question.inward(&var.into()));
    Some((number.into(), view.knowledge.reasons(&question, &range.premises)))
}

fn equation(view: &mut View<'_>, op: OpId, var: Var) -> Option<(Expr, Vec<Reason>)> {
    if let Some(operand) = view.body.passed_on(op) {
        let width = view.knowledge.number(var).width;
        let formula = view.knowledge.read(op, operand, width);
        let text = prose!("`{} = {}`", view.knowledge.name(var), view.tree.word(operand));
        return Some((formula, vec![Reason::at(view.tree.span(view.tree.op(op).name), text)]));
    }
    let (tree, width) = (view.tree, result_type(view, op)?.width);
    match *view.body.semantics(op) {
        Semantics::Binary { op: Arithmetic::Extreme(which, sign), operands, .. } => {
            let operands = operands.map(|at| view.knowledge.read(op, at, width));
            let mut is_natural =
                |it| view.knowledge.stays_within(op, it, Limits::between(0, i128::MAX));
            (sign == Sign::Signed || operands.iter().all(&mut is_natural)).then_some(())?;
            winner(view, op, which, operands.into())
        }
        Semantics::Extreme(which, ref used) => {
            let results = view.knowledge.application(op, used)?.exprs;
            winner(view, op, which, results)
        }
        Semantics::Select { operands: [condition, yes, no], .. } => {
            let (outcome, reasons) = outcome(view, view.knowledge.definer(op, condition)?)?;
            Some((view.knowledge.read(op, if outcome { yes } else { no }, width), reasons))
        }
        _ => {
            let (formula, by_flag) = view.knowledge.equation(var)?;
            let flag = by_flag.then(|| {
                let text = prose!("`{}` has the flag `nsw`", view.knowledge.name(var));
                Reason::at(tree.span(tree.op(op).name), text)
            });
            Some((formula, flag.into_iter().collect()))
        }
    }
}

/// The result that always decides a minimum or a maximum.
fn winner(
    view: &mut View<'_>,
    op: OpId,
    which: Extremum,
    mut results: Vec<Expr>,
) -> Option<(Expr, Vec<Reason>)> {
    let question = view.knowledge.premises_at(op, &results);
    let inward: Vec<Expr> = results.iter().map(|result| question.inward(result)).collect();
    let premises = view.knowledge.premises(&question, &[]);
    let mut used = Vec::new();
    for (index, proof) in view.queries().never_winning(&premises, which, &inward).iter().rev() {
        proof.assumptions().is_empty().then_some(())?;
        results.remove(*index);
        used.extend(proof.premises());
    }
    let [winner] = <[Expr; 1]>::try_from(results).ok()?;
    Some((winner, view.knowledge.reasons(&question, &used)))
}

fn outcome(view: &mut View<'_>, condition: OpId) -> Option<(bool, Vec<Reason>)> {
    if let Semantics::Constant { value, .. } = *view.body.semantics(condition) {
        return Some((value != 0, Vec::new()));
    }
    let Linear::Always(result, question, proof) = by_linear_reasoning(view, condition) else {
        return None;
    };
    Some((result, view.knowledge.reasons(&question, proof.premises())))
}

//! Looks for a simpler way to compute an operation's results, and has the checker prove it.

use std::rc::Rc;

use rustc_hash::{FxHashMap, FxHashSet};

use super::cancel::Shape;
use super::spell::Speller;
use super::{Chain, Link, exact_link, guess, result_type, settled};
use crate::affine::{Expr, Kind, Var};
use crate::mlir::check::{Fix, confirm};
use crate::mlir::dialect::{Known, Semantics, Width};
use crate::mlir::rewrite::{Computation, Rewrite};
use crate::mlir::syntax::{OpId, Origin, Value};
use crate::mlir::view::View;
use crate::prove::Cap;
use crate::report::{Place, Reason};

const RESULTS: Cap = Cap::new(16, "results of one operation in a chain");
const FREED: Cap = Cap::new(32, "operations that a simpler chain frees");

/// The search through one item, in the order of the text.
#[derive(Default)]
pub struct Search {
    /// The forms found so far. A later chain takes them as links, so that it has a finding only if
    /// it cancels further.
    found: FxHashMap<Value, Rc<Link>>,
    /// The values that have turned out to be constant.
    constant: FxHashSet<Value>,
}

pub struct Simpler {
    /// One for each result. An operation with several needs none for those that are unused.
    pub results: Vec<Option<Computation>>,
    /// An operation of the user's own dialect may have none.
    pub fix: Option<Fix>,
    pub reasons: Vec<Reason>,
    /// The other operations that the fix leaves unused.
    pub freed: Vec<OpId>,
}

/// How far a chain is followed.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Depth {
    /// It guesses, and stops at a value that it has met twice, so that the result can name it.
    ToShared,
    Guessed,
    Exact,
}

/// A form of one result.
struct Form {
    root: Var,
    /// Over the values of the chain's formula.
    expr: Expr,
    computation: Computation,
    is_simplified: bool,
    reasons: Vec<Reason>,
}

impl Search {
    pub fn note_decided(&mut self, condition: Value) {
        self.constant.insert(condition);
    }

    /// The number that a value has turned out to be.
    pub fn constant_of(&self, value: Value) -> Option<(i64, &[Reason])> {
        let link = self.found.get(&value)?;
        Some((link.formula.as_constant()?, &link.reasons))
    }

    /// Whether `simplest` is worth asking. This mostly looks only at the operations.
    pub fn may_simplify(&self, view: &mut View<'_>, id: OpId) -> bool {
        let (tree, shape) = (view.tree, Shape { view, id });
        let has_constant_operand = || {
            let mut uses = tree.own_tokens(id).filter(|&at| tree.is_use(at));
            uses.any(|at| self.constant.contains(&tree.value(at)))
        };
        result_type(view, id).is_some()
            && !shape.is_identity()
            && (shape.may_cancel()
                || !self.constant.is_empty() && has_constant_operand()
                || settled::number(view, id).is_some())
    }

    pub fn simplest(&mut self, view: &mut View<'_>, id: OpId) -> Option<Simpler> {
        let (tree, width) = (view.tree, result_type(view, id)?.width);
        let count = tree.result_count(id);
        // An `undef` of the `llvm` dialect may differ at each use.
        (!tree.op_name(id).starts_with("llvm.") && RESULTS.admits(count as usize)).then_some(())?;
        let values: Vec<Value> = (0..count).map(|it| tree.result(id, it)).collect::<Option<_>>()?;
        let is_needed = |value: &Value| count == 1 || view.uses_of_result(*value).next().is_some();
        let needed: Vec<Value> = values.iter().copied().filter(is_needed).collect();
        let roots: Vec<Expr> =
            needed.iter().map(|&it| view.knowledge.variable(it, width)).collect();

        let mut seen: Vec<Vec<Expr>> = Vec::new();
        let mut candidates = Vec::new();
        let mut next = Some(Depth::ToShared);
        while let Some(depth) = next.take() {
            let chains: Vec<Chain> =
                roots.iter().map(|it| self.chain(view, it, depth, &mut next)).collect();
            let formulas = chains.iter().map(|chain| chain.expr.clone()).collect();
            if seen.contains(&formulas) {
                continue;
            }
            seen.push(formulas);
            let forms = chains.iter().map(|chain| form(view, id, width, chain));
            let Some(forms) = forms.collect::<Option<Vec<Form>>>() else { continue };
            candidates.extend(gain(view, id, &forms).map(|(gain, freed)| (gain, freed, forms)));
        }
        candidates.sort_by_key(|&(gain, ..)| std::cmp::Reverse(gain));
        candidates.into_iter().find_map(|(_, freed, forms)| {
            let of = |value: &Value| {
                Some(forms[needed.iter().position(|it| it == value)?].computation.clone())
            };
            let results: Vec<_> = values.iter().map(of).collect();
            let fix = confirm(view, Rewrite::Results { op: id, by: results.clone() })?;
            let (own, mut reasons) = (Place::Span(tree.span(tree.op(id).name)), Vec::new());
            for (&value, form) in needed.iter().zip(forms) {
                for reason in form.reasons {
                    let is_new = reason.place != own && !reasons.contains(&reason);
                    reasons.extend(is_new.then_some(reason));
                }
                self.constant.extend(form.expr.as_constant().map(|_| value));
                let (var, formula, reasons) = (form.root, form.expr, reasons.clone());
                self.found.insert(value, Rc::new(Link { var, op: id, formula, reasons }));
            }
            Some(Simpler { results, fix, reasons, freed })
        })
    }

    /// `next` becomes the first later depth at which the chain may be another.
    fn chain(
        &self,
        view: &mut View<'_>,
        root: &Expr,
        depth: Depth,
        next: &mut Option<Depth>,
    ) -> Chain {
        Chain::of(view, root, |view, var, so_far| {
            let found = self.found.get(&view.knowledge.number(var).value);
            let link = found.filter(|link| link.var == var).cloned();
            let link = link.or_else(|| exact_link(view, var));
            let link = link.or_else(|| {
                let guessed = (depth != Depth::Exact).then(|| guess::link(view, var))??;
                next.get_or_insert(Depth::Exact);
                Some(guessed)
            })?;
            let mut mentions = 0;
            so_far.walk(&mut |part| mentions += usize::from(part.as_var() == Some(var)));
            let stops = depth == Depth::ToShared && mentions > 1 && link.formula.cost() > 0;
            if stops {
                *next = Some(Depth::Guessed);
            }
            (!stops).then_some(link)
        })
    }
}

fn form(view: &mut View<'_>, id: OpId, width: Width, chain: &Chain) -> Option<Form> {
    let root = chain.links.first()?.var;
    let simplified = chain.simplified(view, id);
    // Without a simpler formula, only a root that passes an operand through can go.
    let is_constant = |link: &&Rc<Link>| link.formula.as_constant().is_some();
    let constants = chain.links.iter().filter(is_constant);
    let own = constants.fold(chain.links[0].put_in(&root.into()), |own, link| link.put_in(&own));
    (simplified.is_some() || own.operands().is_empty()).then_some(())?;
    let is_simplified = simplified.is_some();
    let (expr, used) =
        simplified.map_or((chain.expr.clone(), Vec::new()), |it| (it.expr, it.reasons));
    let speller = Speller::new(view, chain, width);
    let computation = match view.integer_result(id) {
        Some(_) => speller.arithmetic(&expr)?,
        None => speller.affine(&expr)?,
    };
    let reasons = chain.reasons().chain(used).collect();
    Some(Form { root, expr, computation, is_simplified, reasons })
}

/// How many operations the forms save, if they are worth a finding, and which others they free.
fn gain(view: &mut View<'_>, id: OpId, forms: &[Form]) -> Option<(u32, Vec<OpId>)> {
    let computations = || forms.iter().map(|form| &form.computation);
    let named: Vec<Value> = computations().flat_map(Computation::values).collect();
    let (added, freed) = (computations().map(operations).sum::<u32>(), freed_by(view, id, &named));
    let removed: u32 = freed.iter().chain([&id]).map(|&op| operations_in(view, op)).sum();
    let is_worth = match view.body.semantics(id) {
        _ if forms.is_empty() => false,
        // What a map comes to is told at the map.
        Semantics::Apply(_) | Semantics::Extreme(..) => added == 0,
        Semantics::Delinearize { .. } => computations()
            .all(|it| !matches!(it, Computation::Affine { map, .. } if map.has_division())),
        _ if added == 0 => true,
        _ if !forms[0].is_simplified => false,
        // As many operations are simpler only if a division no longer waits for its operand.
        _ if added == removed => forms[0].expr.has_division() && added == 1,
        _ => added < removed,
    };
    is_worth.then(|| (removed.saturating_sub(added), freed))
}

fn operators(expr: &Expr) -> u32 {
    let own = match expr.kind() {
        Kind::Sum(terms) => terms.len() as u32 - 1,
        kind => u32::from(matches!(kind, Kind::Binary(..))),
    };
    own + expr.operands().iter().map(operators).sum::<u32>()
}

fn operations(computation: &Computation) -> u32 {
    match computation {
        Computation::Value(..) | Computation::Constant(..) => 0,
        Computation::Affine { map, .. } => operators(map).max(1),
        _ => 1 + computation.operands().iter().map(operations).sum::<u32>(),
    }
}

fn operations_in(view: &mut View<'_>, id: OpId) -> u32 {
    let tree = view.tree;
    match tree.op(id).known {
        Known::Constant => 0,
        Known::Apply | Known::Linearize | Known::Delinearize => {
            let of_result = |position| {
                let var = view.knowledge.variable(tree.result(id, position)?, Width::Index);
                Some(operators(&view.knowledge.equation(var.as_var()?)?.0))
            };
            RESULTS.take(0..tree.result_count(id)).filter_map(of_result).sum::<u32>().max(1)
        }
        _ => 1,
    }
}

/// The operations that nothing uses once `id` is gone, unless they define one of `named`.
fn freed_by(view: &View<'_>, id: OpId, named: &[Value]) -> Vec<OpId> {
    let tree = view.tree;
    let (mut gone, mut next) = (vec![id], 0);
    let mut released: FxHashMap<u32, usize> = FxHashMap::default();
    while let Some(&user) = gone.get(next).filter(|_| FREED.admits(gone.len())) {
        next += 1;
        for at in tree.own_tokens(user).filter(|&at| tree.is_use(at)) {
            *released.entry(tree.value(at).definition).or_default() += 1;
            let definition = tree.definition_of(at);
            let is_unused = |result| {
                let value = tree.value(result);
                released.get(&value.definition).map_or(0, |&it| it) == view.uses(value).len()
                    && named.iter().all(|it| it.definition != value.definition)
            };
            let is_freed = matches!(definition.origin, Origin::Result(_))
                && tree.op(definition.op).known.is_pure()
                && tree.results(definition.op).all(is_unused);
            gone.extend(is_freed.then_some(definition.op));
        }
    }
    gone.split_off(1)
}

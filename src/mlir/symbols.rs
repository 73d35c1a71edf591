//! The rule of `affine.apply` that a symbol operand is not a dimension.
//!
//! MLIR classes each `index` value as a valid symbol, as only a valid dimension, or as neither.
//! Most affine operations ask for at least a dimension, so a fix that makes a value more valid is
//! harmless to them. But `affine.apply` takes a symbol operand that is neither, and refuses one
//! that is only a dimension. Making a value more valid can therefore break a distant operation.
//!
//! A value is only a dimension if it is the variable of an affine loop, or is computed from one by
//! `affine.apply`, `affine.linearize_index` and `affine.delinearize_index`. A fix may also turn
//! `affine.min` and `affine.max` into `affine.apply`, and replace a result by a value behind it, through
//! any operation whose meaning is known. So the operands at risk are those that operations without
//! regions join to a loop variable, and their class depends only on the values behind them.

use std::sync::Arc;

use super::Context;
use super::body::Body;
use super::dialect::{Known, Semantics};
use super::syntax::{At, OpId, Origin, Tree};

pub struct SymbolRule {
    /// For each definition, whether it is, or may become, only a dimension.
    follows_loop: Vec<bool>,
    /// For each definition, whether a symbol operand at risk is computed from it.
    is_pinned: Vec<bool>,
    /// For each definition, whether an operand that must be a dimension or a symbol is computed from it.
    must_stay_valid: Vec<bool>,
}

impl SymbolRule {
    pub fn new(body: &Arc<Body>, context: &Context<'_>) -> Self {
        Self::with_dimension_counts(&body.tree, |id| dimension_count(body, context, id))
    }

    /// Takes every operand for a symbol, and so pins at least as much.
    pub fn without_maps(tree: &Tree) -> Self {
        Self::with_dimension_counts(tree, |_| 0)
    }

    fn with_dimension_counts(tree: &Tree, dimension_count: impl Fn(OpId) -> usize) -> Self {
        let is_loop = |id: OpId| {
            let known = tree.ops.get(id as usize).map(|op| op.known);
            matches!(known, Some(Known::AffineFor | Known::AffineParallel))
        };
        let is_variable = |origin, op| !matches!(origin, Origin::Result(_)) && is_loop(op);
        let mut rule = Self {
            follows_loop: tree.definitions.iter().map(|it| is_variable(it.origin, it.op)).collect(),
            is_pinned: Vec::new(),
            must_stay_valid: Vec::new(),
        };
        let (mut at_risk, mut classed) = (Vec::new(), Vec::new());
        for id in tree.op_ids() {
            let known = tree.op(id).known;
            let takes_any = matches!(
                known,
                Known::Apply | Known::Extreme(_) | Known::Linearize | Known::Delinearize
            );
            let is_link = tree.op(id).regions.is_empty();
            if is_link && operands(tree, id).any(|at| rule.may_be_dimension(tree, at)) {
                tree.results(id).for_each(|at| rule.follows_loop[definition(tree, at)] = true);
            }
            if known == Known::Apply {
                let symbols = operands(tree, id).skip(dimension_count(id));
                at_risk.extend(symbols.filter(|&at| rule.may_be_dimension(tree, at)));
            }
            let name = tree.op_name(id);
            if !takes_any && name.starts_with("affine.") && name != "affine.yield" {
                classed.extend(operands(tree, id));
            }
        }
        Self { is_pinned: behind(tree, at_risk), must_stay_valid: behind(tree, classed), ..rule }
    }

    /// Whether the value at `at` might be refused as a symbol of `affine.apply`.
    pub fn may_be_dimension(&self, tree: &Tree, at: At) -> bool {
        self.follows_loop[definition(tree, at)] || tree.definition_of(at).at > at
    }

    /// Whether the operation must keep its name, its operands and its place.
    pub fn pins(&self, tree: &Tree, id: OpId) -> bool {
        tree.results(id).any(|at| self.is_pinned[definition(tree, at)])
    }

    /// Whether the operation must stay because, without it, one around it might become pure, and that
    /// one's results symbols.
    pub fn pins_from_outside(&self, tree: &Tree, id: OpId) -> bool {
        tree.ancestors(id).skip(1).any(|outer| self.pins(tree, outer))
    }

    /// Whether a result of the operation may have to be a valid dimension or symbol.
    pub fn feeds_affine_operation(&self, tree: &Tree, id: OpId) -> bool {
        tree.results(id).any(|at| self.must_stay_valid[definition(tree, at)])
    }
}

/// For each definition, whether one of these uses is computed from it.
fn behind(tree: &Tree, mut uses: Vec<At>) -> Vec<bool> {
    let mut is_behind = vec![false; tree.definitions.len()];
    let mut is_followed = vec![false; tree.ops.len()];
    while let Some(at) = uses.pop() {
        let defined = tree.definition_of(at);
        is_behind[definition(tree, at)] = true;
        if matches!(defined.origin, Origin::Result(_))
            && !std::mem::replace(&mut is_followed[defined.op as usize], true)
        {
            // What its regions take from outside decides whether they can be speculated.
            let op = tree.op(defined.op);
            let is_outer = |at: At| !(op.name..op.end).contains(&tree.definition_of(at).at);
            uses.extend((op.name..op.end).filter(|&at| tree.is_use(at) && is_outer(at)));
        }
    }
    is_behind
}

fn definition(tree: &Tree, at: At) -> usize {
    tree.token(at).link as usize
}

fn operands(tree: &Tree, id: OpId) -> impl Iterator<Item = At> {
    tree.own_tokens(id).filter(|&at| tree.is_use(at))
}

/// Where the map is not known, every operand may be a symbol.
fn dimension_count(body: &Arc<Body>, context: &Context<'_>, id: OpId) -> usize {
    let Semantics::Apply(used) = body.semantics(id) else { return 0 };
    body.source(used.map, context).map_or(0, |source| source.parsed().dims.len())
}

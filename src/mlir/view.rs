//! One item as its findings, its hovers and the checker see it.

use std::cell::OnceCell;
use std::rc::Rc;
use std::sync::Arc;

use rustc_hash::FxHashMap;

use super::Context;
use super::body::Body;
use super::chain::Link;
use super::dialect::{IntegerType, Semantics, Width};
use super::facts::{Knowledge, Lowered};
use super::symbols::SymbolRule;
use super::syntax::{At, OpId, Origin, Tree, Value};
use crate::affine::Var;
use crate::query::Queries;

/// Every table in it is built on first need.
pub struct View<'a> {
    pub body: &'a Arc<Body>,
    pub tree: &'a Tree,
    pub context: &'a Context<'a>,
    pub knowledge: Knowledge<'a>,
    /// The exact links of chains that have been asked for.
    pub links: FxHashMap<Var, Option<Rc<Link>>>,
    uses: OnceCell<Vec<Vec<At>>>,
    by_name: OnceCell<FxHashMap<&'a str, Vec<At>>>,
    symbol_rule: OnceCell<SymbolRule>,
}

impl<'a> View<'a> {
    pub fn new(body: &'a Arc<Body>, context: &'a Context<'a>) -> Self {
        let (links, uses, by_name, symbol_rule) = Default::default();
        let (tree, knowledge) = (&body.tree, Knowledge::new(body, context));
        Self { body, tree, context, knowledge, links, uses, by_name, symbol_rule }
    }

    pub fn queries(&self) -> &'a Queries<'a> {
        self.context.queries()
    }

    /// With a bracket missing, a name defined twice or an operation's name escaped, the structure is
    /// only a guess.
    pub fn has_context(&self) -> bool {
        self.tree.is_balanced && self.tree.redefinitions.is_empty() && !self.tree.has_escaped_name
    }

    pub fn uses(&self, value: Value) -> &[At] {
        &self.uses.get_or_init(|| self.tree.uses())[value.definition as usize]
    }

    /// Unlike `uses`, it leaves out those of `%r#1` for `%r#0`.
    pub fn uses_of_result(&self, value: Value) -> impl Iterator<Item = At> {
        self.uses(value).iter().copied().filter(move |&at| self.tree.value(at) == value)
    }

    /// The tokens that define a name anywhere in the item, in order.
    pub fn definitions_named(&self, name: &str) -> &[At] {
        let all = self.by_name.get_or_init(|| {
            let mut all: FxHashMap<&str, Vec<At>> = FxHashMap::default();
            for definition in &self.tree.definitions {
                all.entry(self.tree.bare_name(definition.at)).or_default().push(definition.at);
            }
            all.values_mut().for_each(|same| same.sort_unstable());
            all
        });
        all.get(name).map_or(&[], Vec::as_slice)
    }

    /// Whether each mention of a name is known to be a definition, or a use that follows its
    /// definition. Otherwise a use that is added or moved might be captured, or one be missed.
    pub fn resolves_surely(&self, name: &str) -> bool {
        self.definitions_named(name).iter().all(|&at| {
            !matches!(self.tree.definition_of(at).origin, Origin::Guessed | Origin::Free)
                && self.uses(self.tree.value(at)).first().is_none_or(|&first| at < first)
        })
    }

    pub fn symbol_rule(&self) -> &SymbolRule {
        self.symbol_rule.get_or_init(|| SymbolRule::new(self.body, self.context))
    }

    /// The type of the result of an integer operation.
    pub fn integer_result(&self, id: OpId) -> Option<IntegerType> {
        match *self.body.semantics(id) {
            Semantics::Compare { ty, .. } => Some(ty.with(Width::Bits(1))),
            Semantics::Constant { ty, .. }
            | Semantics::Binary { ty, .. }
            | Semantics::Select { ty, .. } => Some(ty),
            Semantics::Cast { to, .. } => Some(to),
            _ => None,
        }
    }

    /// The result of `id` and what it is computed from, as bit-vector terms.
    pub fn lowered(&mut self, id: OpId) -> Option<Lowered> {
        let uses = self.uses.get_or_init(|| self.tree.uses());
        self.knowledge.lowered(id, &|value| uses[value.definition as usize].len() as u32)
    }
}

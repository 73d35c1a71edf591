//! One item as its findings, its hovers and the checker see it.

use std::cell::OnceCell;
use std::sync::Arc;

use rustc_hash::FxHashMap;

use super::Context;
use super::body::Body;
use super::dialect::{Form, IntegerType, Width};
use super::facts::{Knowledge, Lowered};
use super::symbols::SymbolRule;
use super::syntax::{At, OpId, Tree, Value};
use crate::query::Queries;

/// Every table in it is built on first need.
pub struct View<'a> {
    pub body: &'a Arc<Body>,
    pub tree: &'a Tree,
    pub context: &'a Context<'a>,
    pub knowledge: Knowledge<'a>,
    uses: OnceCell<Vec<Vec<At>>>,
    by_name: OnceCell<FxHashMap<&'a str, Vec<At>>>,
    symbol_rule: OnceCell<SymbolRule>,
    asserts: OnceCell<bool>,
}

impl<'a> View<'a> {
    pub fn new(body: &'a Arc<Body>, context: &'a Context<'a>) -> Self {
        let (uses, by_name, symbol_rule, asserts) = Default::default();
        let (tree, knowledge) = (&body.tree, Knowledge::new(body, context));
        Self { body, tree, context, knowledge, uses, by_name, symbol_rule, asserts }
    }

    pub fn queries(&self) -> &'a Queries<'a> {
        self.context.queries()
    }

    /// With a bracket missing or a name defined twice, what encloses what is only a guess.
    pub fn has_context(&self) -> bool {
        self.tree.is_balanced && self.tree.redefinitions.is_empty()
    }

    pub fn uses(&self, value: Value) -> &[At] {
        &self.uses.get_or_init(|| self.tree.uses())[value.definition as usize]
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

    pub fn symbol_rule(&self) -> &SymbolRule {
        self.symbol_rule.get_or_init(|| SymbolRule::new(self.body, self.context))
    }

    /// Whether some operation may end the program because a condition is false.
    pub fn has_assertion(&self) -> bool {
        let asserts = |id| self.tree.op_name(id).ends_with("assert");
        *self.asserts.get_or_init(|| self.tree.op_ids().any(asserts))
    }

    /// The type of the result of an integer operation.
    pub fn integer_result(&self, id: OpId) -> Option<IntegerType> {
        match *self.body.form(id) {
            Form::Compare { ty, .. } => Some(ty.with(Width::Bits(1))),
            Form::Constant { ty, .. } | Form::Binary { ty, .. } | Form::Select { ty, .. } => {
                Some(ty)
            }
            Form::Cast { to, .. } => Some(to),
            _ => None,
        }
    }

    /// The result of `id` and what it is computed from, as bit-vector terms.
    pub fn lowered(&mut self, id: OpId) -> Option<Lowered> {
        let uses = self.uses.get_or_init(|| self.tree.uses());
        self.knowledge.lowered(id, &|value| uses[value.definition as usize].len() as u32)
    }
}

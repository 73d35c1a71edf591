//! `undefined-name` and `duplicate-name`, where every definition in scope is understood.

use std::sync::Arc;

use rustc_hash::{FxHashMap, FxHashSet};

use super::Findings;
use crate::mlir::dialect::Known;
use crate::mlir::names::{defined_symbol, referenced_symbol, symbol_spelling};
use crate::mlir::syntax::{At, Kind, OpId, Origin};
use crate::mlir::verify::not_analysed;
use crate::mlir::view::View;
use crate::report::{Code, Finding, Place, Reason, prose};
use crate::text::Span;

pub(super) fn find(view: &View<'_>, found: &mut Findings) {
    let mut names = NameCheck { view, found };
    names.values();
    names.blocks();
    names.aliases();
    names.symbols();
}

struct NameCheck<'c, 'a> {
    view: &'c View<'a>,
    found: &'c mut Findings,
}

impl NameCheck<'_, '_> {
    fn undefined(&mut self, at: At) {
        let tree = self.view.tree;
        let message = format!("`{}` is not defined", tree.word(at));
        self.found.report(Finding::new(Code::UndefinedName, tree.span(at), message));
    }

    fn duplicate(&mut self, span: Span, name: &str, first: Place) {
        let reason = Reason { place: first, text: prose!("`{}` is first defined here", name) };
        let finding =
            Finding::new(Code::DuplicateName, span, format!("`{name}` is already defined"));
        // Which value or block a name means is then only a guess.
        let effect = not_analysed(self.view.tree).filter(|_| name.starts_with(['%', '^']));
        self.found.report(finding.because([reason]).because(effect));
    }

    fn is_understood(&self, id: OpId) -> bool {
        self.view.tree.op(id).known != Known::Unknown || self.view.tree.is_generic(id)
    }

    fn values(&mut self) {
        let tree = self.view.tree;
        for &(at, first) in &tree.redefinitions {
            self.duplicate(tree.span(at), tree.bare_name(at), Place::Span(tree.span(first)));
        }
        if tree.definitions.iter().all(|definition| definition.origin != Origin::Free) {
            return;
        }
        let is_free = |&at: &At| {
            tree.kind(at) == Kind::Value && tree.definition_of(at).origin == Origin::Free
        };
        let (certain, doubtful): (Vec<At>, Vec<At>) =
            (0..tree.tokens.len() as At).filter(is_free).partition(|&at| {
                tree.op_at(at).is_some_and(|id| {
                    self.is_understood(id) && tree.op(id).known != Known::Function
                })
            });
        // An operation of unknown grammar may define any name that it holds.
        let guessed = tree.definitions.iter().filter(|found| found.origin == Origin::Guessed);
        let doubtful: FxHashSet<&str> = doubtful
            .into_iter()
            .chain(guessed.map(|found| found.at))
            .map(|at| tree.bare_name(at))
            .collect();
        for at in certain {
            if !doubtful.contains(tree.bare_name(at))
                && self.view.context.is_undefined(tree.bare_name(at))
            {
                self.undefined(at);
            }
        }
    }

    fn blocks(&mut self) {
        let tree = self.view.tree;
        let mut defined = FxHashMap::default();
        for label in &tree.labels {
            let at = label.tokens.start;
            let first = *defined.entry((label.region, tree.word(at))).or_insert(at);
            if first != at {
                self.duplicate(tree.span(at), tree.word(at), Place::Span(tree.span(first)));
            }
        }
        if !tree.text.contains('^') {
            return;
        }
        for id in tree.op_ids() {
            let region = tree.op(id).region;
            let is_missing = |&at: &At| {
                tree.kind(at) == Kind::Label && !defined.contains_key(&(region, tree.word(at)))
            };
            if self.is_understood(id)
                && tree.parent(id).is_some_and(|owner| self.is_understood(owner))
            {
                tree.own_tokens(id).filter(is_missing).for_each(|at| self.undefined(at));
            }
        }
    }

    fn aliases(&mut self) {
        let tree = self.view.tree;
        // A dialect reads what is between its own angle brackets as it likes.
        let mut foreign_end = 0;
        for at in tree.tokens_of(|kind| matches!(kind, Kind::Attribute | Kind::Type)) {
            if at < foreign_end {
                continue;
            }
            if tree.kind(at + 1) == Kind::Open(b'<') {
                foreign_end = tree.after(at + 1);
            } else if tree.is_alias_name(at) && self.view.context.is_undefined(tree.word(at)) {
                self.undefined(at);
            }
        }
    }

    fn symbols(&mut self) {
        let tree = self.view.tree;
        for id in tree.op_ids() {
            let op = tree.op(id);
            let defined = match op.known {
                Known::Alias => Some((tree.word(op.name).into(), tree.span(op.name))),
                Known::Function | Known::Global if op.region == 0 => defined_symbol(tree, id),
                Known::Reference => {
                    self.reference(id);
                    continue;
                }
                _ => continue,
            };
            if let Some((name, span)) = defined.filter(|(name, _)| self.is_defined_earlier(name)) {
                self.duplicate(span, &name, Place::Definition(name.clone()));
            }
        }
    }

    fn is_defined_earlier(&self, name: &Arc<str>) -> bool {
        let Some(found) =
            self.view.context.first_definition(name).filter(|found| found.order.is_lt())
        else {
            return false;
        };
        // That an unknown operation defines a symbol is only a guess.
        let tree = &found.item.body.tree;
        tree.children(0).all(|id| tree.op(id).known != Known::Unknown)
    }

    fn reference(&mut self, id: OpId) {
        let tree = self.view.tree;
        let may_be_table = |outer| matches!(tree.op(outer).known, Known::Unknown | Known::Module);
        let symbol = referenced_symbol(tree, id);
        if let Some(at) = symbol.filter(|_| !tree.ancestors(id).any(may_be_table))
            && self.view.context.is_undefined(&symbol_spelling(tree.word(at)))
        {
            self.undefined(at);
        }
    }
}

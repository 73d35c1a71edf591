//! What a name stands for.

use super::Hoverer;
use crate::mlir::body::alias;
use crate::mlir::names::{defined_symbol, definer, shorten, symbol_spelling};
use crate::mlir::syntax::{At, OpId, Origin, Tree};
use crate::report::{Block, Reason, prose};
use crate::text::demangled;

const MOST_TOKENS: At = 96;

/// An operation up to its first region, on one line.
pub(super) fn header(tree: &Tree, id: OpId) -> String {
    let (first, end) = (tree.op(id).first, tree.header(id).end);
    let shown = end.min(first + MOST_TOKENS);
    shorten(tree.one_line(first..shown), shown < end)
}

impl Hoverer<'_> {
    pub(super) fn definition(&self, at: At) -> Option<Block> {
        let tree = &self.body.tree;
        let definition = tree.definition_of(at);
        let label = tree.labels.iter().find(|label| label.tokens.contains(&definition.at));
        let text = match (definition.origin, label) {
            (Origin::Free, _) => {
                let name = tree.bare_name(at);
                let other = &self.context.lookup(name)?.item.body.tree;
                let id = other
                    .children(0)
                    .find(|&id| other.results(id).any(|at| other.word(at) == name))?;
                return Some(Block::Paragraph(prose!("Defined by `{}`", header(other, id))));
            }
            (Origin::Result(_), _) if definition.at == at => return None,
            (Origin::Result(_), _) => prose!("defined by `{}`", header(tree, definition.op)),
            (_, Some(label)) => prose!("an argument of `{}`", tree.word(label.tokens.start)),
            _ => match defined_symbol(tree, definition.op) {
                Some((name, _)) => prose!("an argument of `{}`", name),
                None => prose!("defined by `{}`", header(tree, definition.op)),
            },
        };
        Some(Block::Reasons(vec![Reason::at(tree.span(definition.at), text)]))
    }

    pub(super) fn alias(&self, at: At) -> Option<Vec<Block>> {
        if let Some(source) = self.source(at) {
            return Some(self.context.queries().affine_hover(source.parsed(), source.text()));
        }
        let (body, id) = alias(self.body.tree.word(at), self.context)?;
        Some(vec![Block::Code(header(&body.tree, id))])
    }

    pub(super) fn symbol(&self, at: At) -> Option<Vec<Block>> {
        let tree = &self.body.tree;
        let (other, id) = definer(tree, self.context, at)?;
        let (name, text) = (symbol_spelling(tree.word(at)), header(other, id));
        Some(demangled(&name).into_iter().chain([text]).map(Block::Code).collect())
    }
}

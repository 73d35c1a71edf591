//! What is known about the place under the cursor.

mod accesses;
mod blocks;
mod conditions;
mod definitions;
mod formulas;
mod lanes;
mod location;
mod payload;
mod reference;
mod restated;
mod structured;
mod values;

use std::sync::Arc;

use super::Context;
use super::body::{Body, Source};
use super::syntax::{At, Kind};
use super::view::View;
use crate::report::Hover;

struct Hoverer<'a> {
    body: &'a Arc<Body>,
    context: &'a Context<'a>,
    view: View<'a>,
}

pub fn hover(body: &Arc<Body>, context: &Context<'_>, offset: u32) -> Option<Hover> {
    let (mut hoverer, tree) =
        (Hoverer { body, context, view: View::new(body, context) }, &body.tree);
    let token = tree.token_at(offset);
    if token.is_none_or(|at| tree.kind(at) != Kind::Value)
        && let Some(hover) = hoverer.affine_text(offset)
    {
        return Some(hover);
    }
    let at = token?;
    if let Some(hover) = location::hover(tree, context, at) {
        return Some(hover);
    }
    let blocks = match tree.kind(at) {
        Kind::Value => hoverer.value(at)?,
        Kind::Symbol => hoverer.symbol(at)?,
        Kind::Label => hoverer.block(at)?,
        _ if tree.is_alias_name(at) => hoverer.alias(at)?,
        _ => {
            let id = tree.op_at(at).filter(|&id| at < tree.header(id).end)?;
            let mut blocks = hoverer.operation(id, at).unwrap_or_default();
            // On a keyword the meaning is shown only where nothing else is.
            if at == tree.op(id).name || blocks.is_empty() && tree.is_keyword(id, at) {
                blocks.extend(reference::blocks(tree, id));
            }
            let span = tree.span_of(tree.header(id));
            return (!blocks.is_empty()).then_some(Hover { span, blocks });
        }
    };
    Some(Hover { span: tree.span(at), blocks })
}

impl Hoverer<'_> {
    fn affine_text(&mut self, offset: u32) -> Option<Hover> {
        let (tree, queries) = (&self.body.tree, self.context.queries());
        let last =
            self.body.written.partition_point(|written| tree.span(written.first).start <= offset);
        let written =
            self.body.written[..last].last().filter(|written| offset < written.span.end)?;
        Some(match written.parsed.part_at(offset) {
            Some(part) => Hover {
                span: part.span,
                blocks: self.part_here(written, part).unwrap_or_else(|| {
                    queries.affine_hover_part(&written.parsed, &tree.text, part)
                }),
            },
            None => Hover {
                span: written.span.join(tree.span(written.first)),
                blocks: queries.affine_hover(&written.parsed, &tree.text),
            },
        })
    }

    fn source(&self, at: At) -> Option<Source> {
        self.body.source(at, self.context)
    }
}

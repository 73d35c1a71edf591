//! A location as places in the source.

use crate::mlir::syntax::{At, Tree};
use crate::mlir::{Context, location};
use crate::report::{Block, Hover, SourcePlace, prose};

const MOST_FUSED: usize = 8;

pub fn hover(tree: &Tree, context: &Context<'_>, at: At) -> Option<Hover> {
    let (tokens, chains) = location::at(tree, context, at)?;
    let mut lines = Vec::new();
    for (position, chain) in chains.iter().take(MOST_FUSED).enumerate() {
        let lead = if position == 0 { "" } else { "fused with " };
        lines.push(lead.to_owned() + &SourcePlace::lines(chain).collect::<Vec<_>>().join("\n"));
    }
    lines.extend(
        (chains.len() > MOST_FUSED).then(|| format!("and {} more", chains.len() - MOST_FUSED)),
    );
    let block = match lines.is_empty() {
        // The alias's definition says as much, and shows a name that has no place.
        true if tokens.len() == 1 => return None,
        true => Block::Paragraph(prose!("This location names no place in the source.")),
        false => Block::Code(lines.join("\n")),
    };
    Some(Hover { span: tree.span_of(tokens), blocks: vec![block] })
}

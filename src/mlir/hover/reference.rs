//! What a known operation does, wherever it stands.

use crate::language::OwnMeaning;
use crate::mlir::dialect::description_of;
use crate::mlir::syntax::{OpId, Tree};
use crate::report::{Block, Prose, prose};

/// Its meaning, what makes it poison or undefined, and a link to the reference.
pub(super) fn blocks(tree: &Tree, id: OpId) -> Vec<Block> {
    let written = tree.written_name(id);
    let own = tree.own_meaning(id).map(|meaning| match meaning {
        OwnMeaning::SameAs(known) => {
            prose!("The settings say that `{}` is the same as `{}`.", written, known)
        }
        OwnMeaning::PassesOperand(position) => {
            prose!("The settings say that `{}` gives its operand {}.", written, position)
        }
    });
    own.map(Block::Paragraph).into_iter().chain(described(tree.qualified_name(id))).collect()
}

fn described(name: &str) -> Vec<Block> {
    // Without its dialect, a name may be any dialect's.
    let Some(entry) = description_of(name).filter(|_| name.contains('.') || name == "module")
    else {
        return Vec::new();
    };
    let (initial, rest) = entry.about.trim_start().split_at(1);
    let meaning = prose!("`{}` {}", name, initial.to_lowercase()).then(Prose::fill(rest, &[]));
    let hazards = entry.hazards().map(|hazard| Prose::fill(hazard, &[]));
    let text = Prose::join([meaning].into_iter().chain(hazards), " ");
    let link = entry.url().map(|url| Block::Link { title: "MLIR reference", url });
    [Block::Paragraph(text)].into_iter().chain(link).collect()
}

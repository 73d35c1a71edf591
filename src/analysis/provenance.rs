//! Where code came from. It is looked up when it is asked for, so no cached finding depends on
//! debug information.

use super::version::Version;
use super::view::View;
use super::{Cancel, Snapshot};
use crate::language::{Context, Language};
use crate::report::{Provenance, SourcePlace};

impl Snapshot {
    /// The function that holds `offset`, and the place in the source of the code there.
    pub fn provenance(&self, offset: u32) -> Provenance {
        with_version!(self, version => ask(version, offset, Language::provenance))
            .unwrap_or_default()
    }

    /// The place in the source that the token at `offset` stands for.
    pub fn source_place(&self, offset: u32) -> Option<SourcePlace> {
        with_version!(self, version => ask(version, offset, Language::source_place))?
    }
}

fn ask<L: Language, T>(
    version: &Version<L>,
    offset: u32,
    question: fn(&L::Item, &Context<'_, L>, u32) -> T,
) -> Option<T> {
    let (item, never) = (version.item_at(offset)?, Cancel::default());
    let view = View::new(version, &never);
    let context = Context::new(&view, item);
    Some(question(version.items[item].tree(), &context, offset - version.starts[item]))
}

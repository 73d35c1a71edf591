//! The dump of a function, with what an earlier dump of its whole module adds.
//!
//! Only what no pass takes back is borrowed: the target, the types and the declarations of functions.
//! Attribute groups and metadata are numbered anew in each dump, so they stay unknown. The group of
//! the function itself is spelled out in a comment above it, apart from its string attributes.

use std::ops::Range;

use super::variants::edited;
use crate::language::{Conventions, Module, Placed, Resolved};
use crate::llvm::Llvm;
use crate::llvm::ir::{DATA_LAYOUT, Entity, FRAGMENT, INTERPOSITION, TRIPLE};
use crate::llvm::refine::{self, Refinement};
use crate::llvm::view::Unit;
use crate::prove::Budget;
use crate::query::Memo;
use crate::text::{Edit, Span};

pub struct Completed<'a> {
    pub document: &'a dyn Module<Llvm>,
    /// An item of the whole module. With `None`, nothing is added.
    pub whole: Option<usize>,
}

/// Whether item `index` is in a chunk that may leave out the rest of its module.
pub fn is_fragment(document: &dyn Module<Llvm>, index: usize) -> bool {
    document.resolve(index, FRAGMENT).is_some()
}

/// Checks two dumps of which one may be a fragment, each with the attributes that its comment gives.
pub fn check_fragments<'a>(
    source: refine::Placed<'a>,
    target: refine::Placed<'a>,
) -> Result<Refinement, String> {
    let (Some(old), Some(new)) = (with_attributes(source.0), with_attributes(target.0)) else {
        return super::check(source, target);
    };
    let mut verdict = super::check((&old, source.1), (&new, target.1))?;
    if let Refinement::Refuted(found) = &mut verdict {
        // The text after the header is the same, so a place keeps its distance from the end.
        let moved = |at: u32| at + target.0.item.text.len() as u32 - new.item.text.len() as u32;
        let is_in_body = new.item.function().is_some_and(|it| it.header.end <= found.at.start);
        let in_body = is_in_body.then(|| Span::new(moved(found.at.start), moved(found.at.end)));
        found.at = in_body.unwrap_or(target.0.item.name);
    }
    Ok(verdict)
}

/// `None` if the header names a group that no comment spells out.
fn with_attributes(unit: &Unit) -> Option<Unit> {
    let (item, header) = (&unit.item, unit.item.function()?.header);
    let is_group = |span: &&Span| header.encloses(**span) && item.text[**span].starts_with('#');
    let Some(&group) = item.references.iter().find(is_group) else {
        return Some(edited(unit, &[]));
    };
    let above = item.text[..header.start as usize].trim_end().rsplit(['\n', '\r']).next()?;
    Some(edited(unit, &[Edit::replace(group, above.strip_prefix("; Function Attrs: ")?)]))
}

impl Completed<'_> {
    fn borrow(&self, name: &str) -> Option<Resolved> {
        let found = self.document.resolve(self.whole?, name)?;
        let lasts = match &self.document.item(found.item).item.item.entity {
            _ if [DATA_LAYOUT, TRIPLE, INTERPOSITION].contains(&name) => true,
            Entity::Type(_) => true,
            // An intrinsic needs no declaration, and its group would be unknown.
            Entity::Global(global, None) => {
                global.signature().is_some() && !name.starts_with("@llvm.")
            }
            _ => false,
        };
        (lasts && !found.is_ambiguous).then_some(found)
    }
}

impl Module<Llvm> for Completed<'_> {
    fn resolve(&self, from: usize, name: &str) -> Option<Resolved> {
        if name == FRAGMENT && self.whole.is_some() {
            return None;
        }
        self.document.resolve(from, name).or_else(|| self.borrow(name))
    }

    fn text(&self) -> &str {
        self.document.text()
    }

    fn item(&self, index: usize) -> Placed<'_, Llvm> {
        self.document.item(index)
    }

    fn chunk(&self, index: usize) -> Range<usize> {
        self.document.chunk(index)
    }

    fn redefinitions(&self, from: usize, name: &str) -> &[u32] {
        self.document.redefinitions(from, name)
    }

    fn is_understood(&self, index: usize) -> bool {
        self.document.is_understood(index)
    }

    fn budget(&self) -> Budget {
        self.document.budget()
    }

    fn conventions(&self) -> &Conventions {
        self.document.conventions()
    }

    fn memo(&self) -> &Memo {
        self.document.memo()
    }
}

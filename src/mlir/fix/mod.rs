//! Turns proved rewrites into edits.

mod shared;
mod text;
mod unused;

use std::collections::BTreeMap;
use std::sync::Arc;

pub use shared::sizes_another_loop;
pub use text::{erase, erase_entries, line_break, replace, unwrap};

use super::Mlir;
use super::syntax::Value;
use crate::affine::{self, Map};
use crate::language::Module;
use crate::prove::bits;
use crate::text::{Edit, Span};

/// What only a prover can make.
pub trait Evidence {}

impl Evidence for affine::Proof {}
impl Evidence for bits::Proof {}

pub struct Fix(Change);

enum Change {
    Local(Local),
    /// Gives a map other results, along with the equal maps in the chunk's types.
    Shared {
        map: Span,
        simpler: Map,
    },
    /// Replaces an alias by an earlier one.
    Merge {
        map: Span,
        into: Arc<str>,
        kept: Map,
    },
}

/// Edits within one item.
struct Local {
    edits: Vec<Edit>,
    /// The values that the new text names, once for each time.
    uses: Vec<Value>,
    /// Other fixes may change the text between the edits.
    is_scattered: bool,
}

impl Local {
    fn span(&self) -> Span {
        self.edits.iter().map(|edit| edit.span).reduce(Span::join).unwrap_or_default()
    }
}

impl Fix {
    pub fn local(_: &impl Evidence, edits: Vec<Edit>, uses: Vec<Value>) -> Self {
        Self(Change::Local(Local { edits, uses, is_scattered: false }))
    }

    /// Like `local`, for edits that have nothing to do with the text between them.
    pub fn scattered(_: &impl Evidence, edits: Vec<Edit>, uses: Vec<Value>) -> Self {
        Self(Change::Local(Local { edits, uses, is_scattered: true }))
    }

    pub fn shared(_: &affine::Proof, map: Span, simpler: Map) -> Self {
        Self(Change::Shared { map, simpler })
    }

    pub fn merge(_: &affine::Proof, map: Span, into: Arc<str>, kept: Map) -> Self {
        Self(Change::Merge { map, into, kept })
    }

    pub fn is_merge(&self) -> bool {
        matches!(self.0, Change::Merge { .. })
    }
}

/// The parts of the document that this round's fixes have taken: each start with its end.
#[derive(Default)]
struct Claims(BTreeMap<u32, u32>);

impl Claims {
    /// Takes all of the spans, or none.
    fn take(&mut self, spans: &[Span]) -> bool {
        let is_free = |span: &Span| {
            self.0.range(..span.end).next_back().is_none_or(|(_, &end)| end <= span.start)
        };
        let is_taken = spans.iter().all(is_free);
        self.0.extend(spans.iter().filter(|_| is_taken).map(|span| (span.start, span.end)));
        is_taken
    }
}

pub fn edits(module: &dyn Module<Mlir>, fixes: &[(usize, &Fix)]) -> Vec<Edit> {
    let mut claims = Claims::default();
    let mut chunks = shared::Chunks::new(module);
    let mut edits = Vec::new();
    let mut locals: Vec<(usize, &Local)> = Vec::new();
    for &(index, fix) in fixes {
        crate::prove::checkpoint();
        let wide = match &fix.0 {
            Change::Local(local) => {
                let start = module.item(index).start;
                let spans: Vec<Span> = match local.is_scattered {
                    true => local.edits.iter().map(|edit| edit.span.shifted(start)).collect(),
                    false => vec![local.span().shifted(start)],
                };
                if claims.take(&spans) {
                    locals.push((index, local));
                }
                continue;
            }
            Change::Shared { map, simpler } => chunks.rewrite(index, *map, simpler),
            Change::Merge { map, into, kept } => chunks.merge(index, *map, into, kept),
        };
        if claims.take(&wide.claimed) {
            edits.extend(wide.edits);
        }
    }
    if !edits.is_empty() {
        // An operation that a local fix leaves unused may hold a shared edit, so they take turns.
        return edits;
    }
    for group in locals.chunk_by(|a, b| a.0 == b.0) {
        let placed = module.item(group[0].0);
        let fixes: Vec<&Local> = group.iter().map(|&(_, local)| local).collect();
        let own = unused::with_removals(&placed.item.body.tree, &fixes);
        edits.extend(own.into_iter().map(|edit| edit.shifted(placed.start)));
    }
    edits
}

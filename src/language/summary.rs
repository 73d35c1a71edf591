use std::sync::Arc;

use crate::report::Finding;
use crate::text::Span;

/// What is announced to chunks that may be parts of one module, and that would then affect each
/// other. They get no fact and no fix that rests on being whole.
pub const ENTANGLED: &str = "an entangled chunk";

/// What the rest of the document needs to know of an item.
#[derive(Clone, Debug, Default)]
pub struct Summary {
    pub nesting: Nesting,
    pub defines: Vec<Definition>,
    /// A valid module may define those names again.
    pub may_repeat: bool,
    /// Names that no user can write, by which an item is found in its scope, such as the function
    /// that a map is. Of several items with one key, the first counts.
    pub keys: Vec<Arc<str>>,
    /// Names that must be defined for the item to be valid. They decide what a marker means.
    pub needs: Vec<Arc<str>>,
    /// Other names that the item may refer to, such as the symbols of an unknown operation.
    pub mentions: Vec<Arc<str>>,
    /// The item begins a chunk but may be a mere comment, across which items affect each other
    /// even without a name.
    pub entangles: bool,
    /// The item says that the document is split at its markers.
    pub splits_at_markers: bool,
    /// Names that no user can write, which every item of the chunk sees, whatever its scope. Of
    /// several items that announce one name, the last counts.
    pub announces: Vec<Arc<str>>,
    /// The part that other items may rely on, such as a function's header. They are analysed again
    /// when its text changes, and not otherwise.
    pub interface: Span,
    /// The item may define module-level names that `defines` lacks.
    pub hides_definitions: bool,
    /// `syntax` and `limit` findings. An item that has one is never fixed.
    pub errors: Vec<Finding>,
}

/// A module-level name.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Definition {
    pub name: Arc<str>,
    pub span: Span,
}

/// How an item changes the scope of those after it.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Nesting {
    #[default]
    Same,
    /// Opens a scope that also sees the names around it. The item's own names are outside.
    Opens,
    Closes,
    /// Begins a chunk, which sees nothing of the others.
    NewChunk,
    /// Begins a chunk, unless the document is valid only if its markers are mere comments.
    Marker,
}

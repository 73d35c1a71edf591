use crate::text::Span;

/// The control-flow graph of one function.
#[derive(Clone, Debug, Default)]
pub struct Graph {
    /// With `@`, as written.
    pub name: String,
    pub name_span: Span,
    /// As in the text, so the entry is the first. Empty if the function is not well formed.
    pub nodes: Vec<GraphNode>,
    pub edges: Vec<GraphEdge>,
    /// Each after those around it.
    pub loops: Vec<GraphLoop>,
}

/// A block.
#[derive(Clone, Debug)]
pub struct GraphNode {
    pub name: String,
    /// Its instructions.
    pub code: Span,
    /// It is proved never to run.
    pub is_dead: bool,
    /// The index of the innermost loop that holds it.
    pub in_loop: Option<usize>,
}

#[derive(Clone, Debug)]
pub struct GraphEdge {
    pub from: usize,
    pub to: usize,
    /// When it is taken, such as `true`; empty if its block has no other.
    pub label: String,
    /// It is proved never to be taken.
    pub is_dead: bool,
    pub is_back_edge: bool,
}

/// A natural loop.
#[derive(Clone, Copy, Debug)]
pub struct GraphLoop {
    pub header: usize,
    pub parent: Option<usize>,
}

impl GraphNode {
    pub fn new(name: String, code: Span, is_dead: bool) -> Self {
        Self { name, code, is_dead, in_loop: None }
    }
}

impl GraphEdge {
    pub fn new(from: usize, to: usize, label: String, is_dead: bool) -> Self {
        Self { from, to, label, is_dead, is_back_edge: false }
    }
}

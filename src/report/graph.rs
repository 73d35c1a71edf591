use crate::text::Span;

/// Of a longer block, the first lines and the last one are shown.
const MOST_LINES: usize = 12;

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

impl Graph {
    /// Each edge, and whether it is the only one of several that its block can take.
    pub fn decided_edges(&self) -> impl Iterator<Item = (&GraphEdge, bool)> {
        self.edges.chunk_by(|a, b| a.from == b.from).flat_map(|edges| {
            let is_decided = edges.len() > 1 && edges.iter().filter(|it| !it.is_dead).count() == 1;
            edges.iter().map(move |edge| (edge, is_decided && !edge.is_dead))
        })
    }
}

impl GraphNode {
    pub fn new(name: String, code: Span, is_dead: bool) -> Self {
        Self { name, code, is_dead, in_loop: None }
    }

    /// The lines that a picture shows of it. `text` is the document's.
    pub fn excerpt(&self, text: &str) -> Vec<String> {
        let code = text[self.code].lines().map(str::trim);
        let is_shown = |line: &&str| !line.is_empty() && !line.starts_with("#dbg_");
        let mut lines: Vec<_> =
            code.filter(is_shown).map(|it| without_metadata(it).to_owned()).collect();
        if lines.len() > MOST_LINES {
            let hidden = MOST_LINES - 2..lines.len() - 1;
            lines.splice(hidden.clone(), [format!("... {} more lines", hidden.len())]);
        }
        lines
    }
}

/// Without the attachments of LLVM IR, such as `, !dbg !7`, and without MLIR's `loc(...)`.
fn without_metadata(mut line: &str) -> &str {
    let is_attachment = |it: &str| {
        it.split_once(" !")
            .is_some_and(|(kind, node)| !kind.contains(' ') && node.parse::<u32>().is_ok())
    };
    while let Some((code, _)) = line.rsplit_once(", !").filter(|it| is_attachment(it.1)) {
        line = code;
    }
    line.rsplit_once(" loc(").filter(|_| line.ends_with(')')).map_or(line, |(code, _)| code)
}

impl GraphEdge {
    pub fn new(from: usize, to: usize, label: String, is_dead: bool) -> Self {
        Self { from, to, label, is_dead, is_back_edge: false }
    }
}

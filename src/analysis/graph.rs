//! The control-flow graphs of a document's functions.

use super::job::cancellable;
use super::view::View;
use super::{Cancel, Cancelled, Snapshot, parallel};
use crate::language::{Context, Language};
use crate::llvm::mark_loops;
use crate::report::{Graph, Outline, SymbolKind};
use crate::text::Span;

impl Snapshot {
    /// Of the functions whose names, as written, are wanted; in the order of the text.
    pub fn graphs(&self, is_wanted: &(dyn Fn(&str) -> bool + Sync)) -> Vec<Graph> {
        let never = Cancel::default();
        with_version!(self, version => {
            let view = View::new(version, &never);
            let items: Vec<_> = view.all().collect();
            parallel::map(&items, |&index| graphs_of(&view, index, is_wanted)).concat()
        })
    }

    /// Of the function on the line of `offset`, with that function's span.
    pub fn graph_at(
        &self,
        offset: u32,
        cancel: &Cancel,
    ) -> Result<Option<(Span, Graph)>, Cancelled> {
        with_version!(self, version => cancellable(cancel, || graph_at(&View::new(version, cancel), offset)))
    }
}

fn graphs_of<L: Language>(
    view: &View<'_, L>,
    index: usize,
    is_wanted: &dyn Fn(&str) -> bool,
) -> Vec<Graph> {
    let (item, start) = (view.version.items[index].tree(), view.version.starts[index]);
    let mut graphs = L::graphs(item, &Context::new(view, index), is_wanted);
    for graph in &mut graphs {
        graph.name_span = graph.name_span.shifted(start);
        graph.nodes.iter_mut().for_each(|node| node.code = node.code.shifted(start));
        if !graph.nodes.is_empty() {
            mark_loops(graph);
        }
    }
    graphs
}

fn graph_at<L: Language>(view: &View<'_, L>, offset: u32) -> Option<(Span, Graph)> {
    let version = view.version;
    let line = version.source.line_span(version.source.line_of(offset));
    version.items_meeting(line).find_map(|index| {
        let (outline, start) = (L::outline(version.items[index].tree()), version.starts[index]);
        let function = function_meeting(&outline, &|span| span.shifted(start).meets(line))?;
        let mut graphs = graphs_of(view, index, &|name| name == function.name).into_iter();
        let graph = graphs.find(|it| it.name_span == function.name_span.shifted(start))?;
        Some((function.span.shifted(start), graph))
    })
}

/// The innermost one.
fn function_meeting<'a>(
    entries: &'a [Outline],
    meets: &dyn Fn(Span) -> bool,
) -> Option<&'a Outline> {
    let entry = entries.iter().find(|entry| meets(entry.span))?;
    function_meeting(&entry.children, meets)
        .or((entry.kind == SymbolKind::Function).then_some(entry))
}

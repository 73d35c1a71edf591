//! The control-flow graphs of a document's functions.

use super::view::View;
use super::{Cancel, Snapshot, parallel};
use crate::language::{Context, Language};
use crate::llvm::mark_loops;
use crate::report::Graph;

impl Snapshot {
    /// Of the functions whose names, as written, are wanted; in the order of the text.
    pub fn graphs(&self, is_wanted: &(dyn Fn(&str) -> bool + Sync)) -> Vec<Graph> {
        let never = Cancel::default();
        with_version!(self, version => graphs(&View::new(version, &never), is_wanted))
    }
}

fn graphs<L: Language>(
    view: &View<'_, L>,
    is_wanted: &(dyn Fn(&str) -> bool + Sync),
) -> Vec<Graph> {
    let of_item = |&index: &usize| {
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
    };
    parallel::map(&view.all().collect::<Vec<_>>(), of_item).into_iter().flatten().collect()
}

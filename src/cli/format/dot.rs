//! Control-flow graphs in Graphviz's language. Text from the file stands only in quoted labels.

use std::io::{self, Write};

use crate::cli::terminal::harmless;
use crate::report::{Graph, GraphEdge, GraphNode};
use crate::text::{Source, demangled};

const MOST_COLUMNS: usize = 72;

const DEAD: &str = "style=dashed, color=gray60, fontcolor=gray50";

pub fn write(out: &mut impl Write, source: &Source, graphs: &[Graph]) -> io::Result<()> {
    writeln!(out, "digraph {{")?;
    writeln!(out, "  graph [fontname=monospace, labeljust=l];")?;
    writeln!(out, "  node [shape=box, fontname=monospace, style=filled, fillcolor=white];")?;
    writeln!(out, "  edge [fontname=monospace];")?;
    for (number, graph) in graphs.iter().enumerate() {
        let name = demangled(&graph.name).unwrap_or_else(|| graph.name.clone());
        let line = source.line_of(graph.name_span.start) + 1;
        writeln!(out, "  subgraph cluster_{number} {{")?;
        writeln!(out, "    label=\"{}, line {line}\";", quoted(&name))?;
        Function { graph, number, source }.write(out)?;
        writeln!(out, "  }}")?;
    }
    writeln!(out, "}}")
}

struct Function<'a> {
    graph: &'a Graph,
    number: usize,
    source: &'a Source,
}

impl Function<'_> {
    fn write(&self, out: &mut impl Write) -> io::Result<()> {
        let Self { graph, number, .. } = self;
        for (index, node) in graph.nodes.iter().enumerate() {
            writeln!(out, "    f{number}b{index} [{}];", self.node_attributes(node))?;
        }
        for (index, _) in graph.loops.iter().enumerate().filter(|(_, it)| it.parent.is_none()) {
            self.write_loop(out, index)?;
        }
        for (edge, is_decided) in graph.decided_edges() {
            let (from, to) = (edge.from, edge.to);
            let attributes = self.edge_attributes(edge, is_decided);
            writeln!(out, "    f{number}b{from} -> f{number}b{to} [{attributes}];")?;
        }
        Ok(())
    }

    fn write_loop(&self, out: &mut impl Write, index: usize) -> io::Result<()> {
        let Self { graph, number, .. } = self;
        let header = quoted(&graph.nodes[graph.loops[index].header].name);
        writeln!(out, "    subgraph cluster_{number}_{index} {{")?;
        writeln!(out, "      label=\"loop {header}\"; color=royalblue; bgcolor=\"#4169e118\";")?;
        for (block, _) in graph.nodes.iter().enumerate().filter(|it| it.1.in_loop == Some(index)) {
            writeln!(out, "      f{number}b{block};")?;
        }
        for (inner, _) in graph.loops.iter().enumerate().filter(|it| it.1.parent == Some(index)) {
            self.write_loop(out, inner)?;
        }
        writeln!(out, "    }}")
    }

    fn node_attributes(&self, node: &GraphNode) -> String {
        let lines: Vec<_> = node.excerpt(self.source.text()).iter().map(|it| quoted(it)).collect();
        let (name, code) = (quoted(&node.name), lines.join("\\l  "));
        match node.is_dead {
            true => format!("label=\"{name} (never runs)\\l  {code}\\l\", {DEAD}"),
            false => format!("label=\"{name}\\l  {code}\\l\""),
        }
    }

    fn edge_attributes(&self, edge: &GraphEdge, is_decided: bool) -> String {
        let (remark, style) = match edge.is_dead {
            true if self.graph.nodes[edge.from].is_dead => ("", DEAD),
            true => (" (never)", DEAD),
            false if is_decided => (" (always)", "penwidth=2.5"),
            false => ("", "penwidth=1"),
        };
        // A back edge must not pull its header below the loop's other blocks.
        let back = match (edge.is_back_edge, edge.is_dead) {
            (false, _) => "",
            (true, true) => ", constraint=false",
            (true, false) => ", constraint=false, color=royalblue",
        };
        let label = quoted(&edge.label) + remark;
        format!("label=\"{}\", {style}{back}", label.trim_start())
    }
}

/// For the inside of a label, where Graphviz reads backslashes and HTML's entities.
fn quoted(text: &str) -> String {
    let mut shown: String = text.chars().take(MOST_COLUMNS).collect();
    if shown.len() < text.len() {
        shown += "...";
    }
    let shown = harmless(&shown).replace(['\n', '\t'], " ");
    shown.replace('\\', "\\\\").replace('"', "\\\"").replace('&', "&amp;")
}

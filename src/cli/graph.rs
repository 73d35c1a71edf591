use std::io::{self, BufWriter, Write};
use std::path::PathBuf;
use std::process::ExitCode;

use clap::Args;

use super::arguments::ReadFlags;
use super::failure::{COULD_NOT_RUN, Failure, Outcome};
use super::format::dot;
use super::terminal;
use crate::analysis::log::bare_name;
use crate::text::is_called;

/// Print the control-flow graph for Graphviz, with loops, dead blocks and decided branches marked
///
/// To see it: foldlens graph a.ll --function f | dot -Tsvg > f.svg
#[derive(Args)]
pub struct Graph {
    /// A file, or - for standard input
    file: PathBuf,

    /// Draw only this function, by its symbol or its demangled name
    #[arg(long, value_name = "NAME")]
    function: Option<String>,

    #[command(flatten)]
    read: ReadFlags,
}

impl Graph {
    pub fn run(self) -> Outcome {
        let snapshot = self.read.reader()?.open(&self.file)?;
        let wanted = self.function.as_deref().map(bare_name);
        let graphs =
            snapshot.graphs(&|name| wanted.is_none_or(|it| is_called(bare_name(name), it)));
        if graphs.is_empty() {
            let which = wanted.map(|name| format!(" `@{name}`")).unwrap_or_default();
            return Err(Failure::in_file(&self.file, format!("no function{which} is defined")));
        }
        let (flawed, drawn): (Vec<_>, _) = graphs.into_iter().partition(|it| it.nodes.is_empty());
        for graph in &flawed {
            let (path, name) = (self.file.display(), &graph.name);
            terminal::note(&format!("{path}: `{name}` is not drawn, as it is not well formed"));
        }
        if !drawn.is_empty() {
            let mut out = BufWriter::new(io::stdout().lock());
            dot::write(&mut out, snapshot.source(), &drawn)?;
            out.flush()?;
        }
        Ok(ExitCode::from(if flawed.is_empty() { 0 } else { COULD_NOT_RUN }))
    }
}

//! The command line: one file a command, all through the facade.

mod arguments;
mod check;
mod explain;
mod extract;
mod facts;
mod failure;
mod fix;
mod format;
mod graph;
mod heap;
mod input;
mod passes;
mod prove;
mod simplify;
mod terminal;

use std::io::{self, Write};
use std::process::ExitCode;
use std::thread;

use clap::{CommandFactory, Parser};

use crate::server::{self, Transport};
use crate::text::limits::STACK_BYTES;
use arguments::{Arguments, Command};
use failure::{Failure, Outcome};

/// Runs the command that the process's arguments name, and returns its exit status.
pub fn run() -> ExitCode {
    let arguments = Arguments::parse();
    tracing_subscriber::fmt().with_writer(io::stderr).with_max_level(arguments.log).init();
    if !matches!(arguments.command, None | Some(Command::Serve(_))) {
        heap::grow_in_large_steps();
    }
    let worker = thread::Builder::new().stack_size(STACK_BYTES).spawn(|| dispatch(arguments));
    let outcome = worker.map_err(Failure::from).and_then(|worker| {
        worker.join().unwrap_or_else(|_| Err(Failure::new("stopped by an internal error")))
    });
    outcome.unwrap_or_else(|failure| failure.report())
}

fn dispatch(arguments: Arguments) -> Outcome {
    match arguments.command.unwrap_or_else(|| Command::Serve(Default::default())) {
        Command::Serve(serve) => {
            let settings = serve.settings()?;
            let transport = match (serve.socket, serve.port) {
                (Some(path), _) => Transport::Socket(path),
                (None, Some(port)) => Transport::Port(port),
                (None, None) => Transport::Stdio,
            };
            Ok(server::run(transport, settings)?)
        }
        Command::Check(check) => check.run(),
        Command::Fix(fix) => fix.run(),
        Command::Explain(explain) => explain.run(),
        Command::Simplify(simplify) => simplify.run(),
        Command::Prove(prove) => prove.run(),
        Command::Extract(extract) => extract.run(),
        Command::Facts(facts) => facts.run(),
        Command::Passes(passes) => passes.run(),
        Command::Graph(graph) => graph.run(),
        Command::Completions { shell } => {
            let mut script = Vec::new();
            clap_complete::generate(shell, &mut Arguments::command(), "foldlens", &mut script);
            io::stdout().write_all(&script)?;
            Ok(ExitCode::SUCCESS)
        }
    }
}

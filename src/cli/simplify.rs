use std::io::{self, Write};
use std::process::ExitCode;

use clap::Args;

use super::arguments::BudgetFlag;
use super::failure::{Failure, Outcome};
use super::terminal;
use crate::affine;
use crate::report::Finding;

/// Print the simplest form of one affine map, set or expression
#[derive(Args)]
pub struct Simplify {
    /// Such as '(d0)[s0] -> ((d0 * s0) floordiv s0)', with or without affine_map<...>
    #[arg(value_name = "MAP", allow_hyphen_values = true)]
    text: String,

    #[command(flatten)]
    budget: BudgetFlag,
}

impl Simplify {
    pub fn run(self) -> Outcome {
        let placed = |found: &Finding| {
            let column = self.text[..found.span.start as usize].chars().count() + 1;
            format!("column {column}: {}", found.message)
        };
        let simplest = affine::simplify_text(&self.text, self.budget.budget())
            .map_err(|error| Failure::new(placed(&error)))?;
        writeln!(io::stdout(), "{}", terminal::harmless(&simplest.text))?;
        simplest.assumptions.iter().for_each(|fact| terminal::note(&format!("assuming {fact}")));
        simplest.warnings.iter().for_each(|warning| terminal::note(&placed(warning)));
        Ok(ExitCode::SUCCESS)
    }
}

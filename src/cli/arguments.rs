use std::path::{Path, PathBuf};
use std::sync::Arc;

use clap::builder::{PossibleValuesParser, TypedValueParser};
use clap::{Args, Parser, Subcommand, ValueEnum};
use tracing::level_filters::LevelFilter;

use super::failure::Failure;
use super::input::{self, Reader};
use super::{check, explain, facts, fix, prove, simplify};
use crate::analysis::{Choices, LanguageId, Settings};
use crate::language::IndexBits;
use crate::prove::Budget;
use crate::report::HintKind;

const EXAMPLES: &str = "\
Examples:
  foldlens check kernels/
  foldlens fix --diff loop.ll
  foldlens explain loop.ll:12:8
  foldlens simplify '(d0) -> ((d0 floordiv 4) floordiv 8)'

With no command, foldlens speaks LSP on standard input and output.
Exit status: 0 done, 1 something was found, 2 could not run.";

/// Proved simplifications of MLIR (.mlir) and LLVM IR (.ll), in the editor and the terminal
#[derive(Parser)]
#[command(name = "foldlens", version, after_help = EXAMPLES)]
pub struct Arguments {
    #[command(subcommand)]
    pub command: Option<Command>,

    /// Speak LSP on standard input and output, as with no command
    #[arg(long)]
    stdio: bool,

    /// How much to log to standard error: off, error, warn, info, debug or trace
    #[arg(long, global = true, value_name = "LEVEL", default_value = "warn", display_order = 100)]
    pub log: LevelFilter,
}

#[derive(Subcommand)]
pub enum Command {
    Check(check::Check),
    Fix(fix::Fix),
    Explain(explain::Explain),
    Simplify(simplify::Simplify),
    Prove(prove::Prove),
    Extract(super::extract::Extract),
    Facts(facts::Facts),
    Passes(super::passes::Passes),
    Graph(super::graph::Graph),
    Serve(Serve),
    /// Print the completion script for a shell
    Completions {
        shell: clap_complete::Shell,
    },
}

/// Run the language server, on standard input and output or as a daemon
///
/// The settings given here hold until an editor sends its own.
#[derive(Args, Default)]
pub struct Serve {
    /// Serve many editors on this Unix socket, which only its owner can open
    #[arg(long, value_name = "PATH", group = "transport")]
    pub socket: Option<PathBuf>,

    /// Serve many editors on this loopback port; 0 picks a free one
    #[arg(long, value_name = "N", group = "transport")]
    pub port: Option<u16>,

    /// Serve one editor on standard input and output (the default)
    #[arg(long, group = "transport")]
    stdio: bool,

    /// The inlay hints to show; with no value, none [default: all]
    #[arg(long, value_name = "KIND", value_delimiter = ',', num_args = 0..)]
    hints: Option<Vec<Hints>>,

    #[command(flatten)]
    settings: SettingFlags,
}

#[derive(Clone, Copy, PartialEq, ValueEnum)]
enum Hints {
    Compares,
    Maps,
    TripCounts,
    Refinements,
}

impl Serve {
    pub fn settings(&self) -> Result<Settings, Failure> {
        let mut settings = self.settings.settings()?;
        for (flag, kind) in [
            (Hints::Compares, HintKind::Compare),
            (Hints::Maps, HintKind::Map),
            (Hints::TripCounts, HintKind::TripCount),
            (Hints::Refinements, HintKind::Refinement),
        ] {
            match self.hints.as_ref().map(|shown| shown.contains(&flag)) {
                Some(true) => _ = settings.hidden_hints.remove(&kind),
                Some(false) => _ = settings.hidden_hints.insert(kind),
                None => {}
            }
        }
        Ok(settings)
    }
}

#[derive(Args, Default)]
pub struct BudgetFlag {
    /// The prover's effort for each question, in percent of the default
    #[arg(long, value_name = "PERCENT")]
    #[arg(value_parser = clap::value_parser!(u32).range(..=i64::from(Budget::MAX_PERCENT)))]
    budget: Option<u32>,
}

impl BudgetFlag {
    pub fn budget(&self) -> Budget {
        self.budget.map_or_else(Budget::default, Budget::percent)
    }
}

#[derive(Args, Default)]
struct SettingFlags {
    /// Read the editor's settings from this JSON file; the other flags are laid over them
    #[arg(id = "settings", long, value_name = "FILE")]
    file: Option<PathBuf>,

    /// The width of MLIR's `index` [default: results hold at both]
    #[arg(long, value_name = "BITS", value_parser = PossibleValuesParser::new(["32", "64"])
        .try_map(|bits| bits.parse().ok().and_then(IndexBits::only).ok_or("unknown width")))]
    index_bits: Option<IndexBits>,

    /// Give a code another severity (error, warning, information, hint) or turn it off; repeatable
    #[arg(long, value_name = "CODE=LEVEL", value_delimiter = ',')]
    severity: Vec<String>,

    #[command(flatten)]
    budget: BudgetFlag,
}

impl SettingFlags {
    fn settings(&self) -> Result<Settings, Failure> {
        let mut settings = self.file.as_deref().map(settings_in).transpose()?.unwrap_or_default();
        settings.budget = self.budget.budget.map_or(settings.budget, Budget::percent);
        if let Some(bits) = self.index_bits {
            settings.conventions.index_bits = bits;
        }
        for choice in &self.severity {
            let pair = choice.split_once('=').ok_or_else(|| "expected CODE=LEVEL".to_owned());
            pair.and_then(|(code, level)| settings.set_severity(code, level))
                .map_err(|cause| Failure::new(format!("--severity {choice}: {cause}")))?;
        }
        Ok(settings)
    }
}

fn settings_in(path: &Path) -> Result<Settings, Failure> {
    let text = input::text(path)?;
    let json: serde_json::Value = serde_json::from_str(text.trim_start_matches('\u{feff}'))
        .map_err(|error| Failure::in_file(path, format!("not JSON: {error}")))?;
    if !json.is_object() {
        return Err(Failure::in_file(path, "the settings must be a JSON object"));
    }
    let mut settings = Settings::default();
    let problems = Choices::within(&json).unwrap_or_default().apply(&mut settings);
    match problems.is_empty() {
        true => Ok(settings),
        false => Err(Failure::in_file(path, problems.join("; "))),
    }
}

/// The flags of every command that reads files.
#[derive(Args)]
pub struct ReadFlags {
    /// The language, for standard input or a file with another extension
    #[arg(long, value_parser = PossibleValuesParser::new(["mlir", "llvm"])
        .try_map(|name| LanguageId::from_name(&name).ok_or("unknown language")))]
    language: Option<LanguageId>,

    #[command(flatten)]
    settings: SettingFlags,
}

impl ReadFlags {
    pub fn reader(&self) -> Result<Reader, Failure> {
        Ok(Reader { language: self.language, settings: Arc::new(self.settings.settings()?) })
    }
}

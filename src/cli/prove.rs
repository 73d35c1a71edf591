use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use clap::{Args, ValueEnum};
use serde_json::{Map, Value, json};

use super::arguments::ReadFlags;
use super::failure::{FOUND, Failure, Outcome};
use super::format::write_json;
use super::terminal::{harmless, with_progress_over};
use crate::analysis::log::bare_name;
use crate::analysis::{Cancel, Counterexample, Pair, Refinement, Snapshot, summary_of_log};
use crate::text::is_called;

/// Say whether each target function of LLVM IR refines its source
///
/// One file pairs @src with @tgt, @src2 with @tgt2, and so on. Two files pair functions by name.
/// A log pairs each function with its previous dump, where a pass changed it.
#[derive(Args)]
pub struct Prove {
    /// A file with pairs, a log, or the file with the sources; - for standard input
    source: PathBuf,

    /// The file with the targets
    target: Option<PathBuf>,

    /// Check only the pairs with this function
    #[arg(long, value_name = "NAME")]
    function: Option<String>,

    /// How to print the verdicts
    #[arg(long, value_enum, default_value = "text")]
    format: Format,

    #[command(flatten)]
    read: ReadFlags,
}

#[derive(Clone, Copy, ValueEnum)]
enum Format {
    Text,
    Json,
}

fn in_file(path: &Path) -> impl Fn(String) -> Failure {
    move |cause| Failure::in_file(path, cause)
}

impl Prove {
    pub fn run(self) -> Outcome {
        let reader = self.read.reader()?;
        let first = reader.open(&self.source)?;
        let second = self.target.as_deref().map(|path| reader.open(path)).transpose()?;
        let pairs = self.pairs(&first, second.as_ref())?;
        let check = |pair: &Pair<'_>| pair.check(&Cancel::default())?.map_err(Failure::new);
        let verdicts = with_progress_over("pairs", &pairs, check);
        let verdicts: Vec<_> = verdicts.into_iter().collect::<Result<_, _>>()?;
        let (rows, mut out) = (pairs.iter().zip(&verdicts), io::stdout().lock());
        match self.format {
            Format::Json => write_json(&mut out, &rows.map(as_json).collect::<Vec<_>>())?,
            Format::Text => {
                let mut text: String = rows.map(as_text).collect();
                if pairs.iter().any(|pair| pair.transition.is_some()) {
                    text += &format!("\n{}\n", summary_of_log(&pairs, &verdicts));
                }
                out.write_all(harmless(&text).as_bytes())?;
            }
        }
        let are_proved = verdicts.iter().all(|verdict| matches!(verdict, Refinement::Proved(_)));
        Ok(if are_proved { ExitCode::SUCCESS } else { ExitCode::from(FOUND) })
    }

    fn pairs<'a>(
        &self,
        first: &'a Snapshot,
        second: Option<&'a Snapshot>,
    ) -> Result<Vec<Pair<'a>>, Failure> {
        let (source, function) = (&self.source, self.function.as_deref());
        if second.is_none() && first.has_passes() {
            return first.pairs_of_log(function).map_err(in_file(source));
        }
        let target = self.target.as_ref().unwrap_or(source);
        let sources = first.functions_to_pair().map_err(in_file(source))?;
        let mut pairs = match second {
            Some(second) => {
                let targets = second.functions_to_pair().map_err(in_file(target))?;
                Pair::by_name(sources, targets).map_err(Failure::new)?
            }
            None => Pair::in_one(sources).map_err(in_file(source))?,
        };
        if let Some(name) = function.map(bare_name) {
            pairs.retain(|it| {
                [&it.source, &it.target].iter().any(|it| is_called(bare_name(&it.name), name))
            });
            if pairs.is_empty() {
                return Err(Failure::new(format!("no pair has a function `@{name}`")));
            }
        }
        for pair in &pairs {
            pair.source.verify().map_err(in_file(source))?;
            pair.target.verify().map_err(in_file(target))?;
        }
        Ok(pairs)
    }
}

fn word_and_reason(verdict: &Refinement) -> (&'static str, Option<&str>) {
    match verdict {
        Refinement::Proved(remark) => ("proved", *remark),
        Refinement::Refuted(found) => ("refuted", Some(&found.reason)),
        Refinement::Unknown(reason) => ("unknown", Some(reason)),
    }
}

fn as_json((pair, verdict): (&Pair<'_>, &Refinement)) -> Value {
    let (word, reason) = word_and_reason(verdict);
    let mut row = json!({"source": pair.source.name, "target": pair.target.name, "verdict": word});
    if let Some(transition) = &pair.transition {
        row["pass"] = transition.pass.into();
        row["line"] = transition.line.into();
        row["when"] = if transition.is_before_pass { "before" } else { "after" }.into();
    }
    if let Some(reason) = reason {
        row["reason"] = reason.into();
    }
    if let Refinement::Refuted(found) = verdict {
        let inputs = found.inputs.iter().chain(&found.surroundings);
        row["inputs"] =
            inputs.map(|(name, value)| (name.clone(), json!(value))).collect::<Map<_, _>>().into();
    }
    row
}

fn as_text((pair, verdict): (&Pair<'_>, &Refinement)) -> String {
    let (source, target) = (&pair.source.name, &pair.target.name);
    let (word, reason) = word_and_reason(verdict);
    let names = match &pair.transition {
        Some(transition) => format!("{source} after {}", transition.culprit()),
        None if source == target => source.clone(),
        None => format!("{source} => {target}"),
    };
    let reason = reason.map(|reason| format!(": {reason}")).unwrap_or_default();
    let mut text = format!("{names}: {word}{reason}\n");
    if let Refinement::Refuted(found) = verdict {
        text += &counterexample_text(found);
    }
    text
}

fn counterexample_text(found: &Counterexample) -> String {
    let lines = |list: &[(String, String)], is_cut: bool| -> Vec<String> {
        let line = |(name, value): &(String, String)| match name.as_str() {
            "ret" => format!("ret {value}"),
            _ => format!("{name} = {value}"),
        };
        is_cut.then(|| "...".into()).into_iter().chain(list.iter().map(line)).collect()
    };
    let lists = [
        ("input", lines(&found.inputs, false)),
        ("outside", lines(&found.surroundings, false)),
        ("parting", found.parting.iter().cloned().collect()),
        ("source", lines(&found.values[0], found.are_cut[0])),
        ("target", lines(&found.values[1], found.are_cut[1])),
    ];
    let titled = |(title, lines): (&'static str, Vec<String>)| {
        let titles = std::iter::once(title).chain(std::iter::repeat(""));
        titles.zip(lines).map(|(title, line)| format!("  {title:8}{line}\n"))
    };
    lists.into_iter().flat_map(titled).collect()
}

//! Writing for a person at a terminal.

use std::borrow::Cow;
use std::io::{self, Write};

use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};

use crate::analysis::parallel;

/// `text` with its control characters spelled out, so that a file cannot drive the terminal.
pub fn harmless(text: &str) -> Cow<'_, str> {
    let is_control = |c: char| c.is_control() && !matches!(c, '\n' | '\t');
    if !text.contains(is_control) {
        return text.into();
    }
    let spell = |c: char| if is_control(c) { c.escape_default().to_string() } else { c.into() };
    text.chars().map(spell).collect()
}

/// One line on standard error.
pub fn note(message: &str) {
    // There is nowhere left to report a failure to write this.
    let _ = writeln!(io::stderr(), "foldlens: {}", harmless(message).replace('\n', "\\n"));
}

/// Works on the files in parallel. The bar shows only on a terminal.
pub fn with_progress<I: Sync, T: Send>(files: &[I], work: impl Fn(&I) -> T + Sync) -> Vec<T> {
    with_progress_over("files", files, work)
}

/// The same for any things, which the bar calls by a plural `noun`.
pub fn with_progress_over<I: Sync, T: Send>(
    noun: &str,
    things: &[I],
    work: impl Fn(&I) -> T + Sync,
) -> Vec<T> {
    if things.len() < 2 {
        return things.iter().map(work).collect();
    }
    let bar = progress_bar(noun, things.len());
    parallel::map(things, |thing| {
        let result = work(thing);
        bar.inc(1);
        result
    })
}

/// It shows only on a terminal, until it is dropped.
pub fn progress_bar(noun: &str, length: usize) -> ProgressBar {
    let style = ProgressStyle::with_template(&format!("{{bar:40}} {{pos}}/{{len}} {noun}"));
    let bar = ProgressBar::new(length as u64)
        .with_style(style.expect("the template is valid"))
        .with_finish(ProgressFinish::AndClear);
    bar.tick();
    bar
}

/// `1 file`, `2 files`.
pub fn counted(count: usize, noun: &str) -> String {
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}

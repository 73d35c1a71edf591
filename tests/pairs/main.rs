//! What is built on `prove`: logs, flags, the review of a pair, and `extract`.

#[path = "../support/mod.rs"]
mod support;

mod extract;
mod flags;
mod logs;
mod poison;
mod random;
mod review;

/// `;` separates the lines of the body.
fn function(header: &str, body: &str) -> String {
    let lines: String = body.split(';').map(|line| format!("  {}\n", line.trim())).collect();
    format!("define {header} {{\n{lines}}}\n")
}

/// The flags that the hover at `$0` names as holding.
fn holding(fixture: &str) -> String {
    let hover = support::LLVM.hover(fixture);
    let named = hover.lines().find_map(|line| line.strip_suffix("` holds, and is not written."));
    named.unwrap_or_default().replace('`', "")
}

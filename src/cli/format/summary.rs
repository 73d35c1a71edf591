//! Findings grouped by their pattern, for a first look at a large folder.

use std::cmp::Reverse;
use std::io::{self, Write};

use rustc_hash::FxHashMap;
use serde::Serialize;

use super::{Located, json, text, write_json};
use crate::cli::terminal::{counted, harmless};

/// Findings of one kind that differ only in their names, numbers and widths.
struct Group<'a> {
    pattern: String,
    count: usize,
    /// The first in the order of the files.
    example: &'a Located,
}

fn groups(findings: &[Located]) -> Vec<Group<'_>> {
    let mut groups: Vec<Group<'_>> = Vec::new();
    let mut places = FxHashMap::default();
    for found in findings {
        let key = (found.spares_panic, found.severity, found.code, pattern(found));
        let place = *places.entry(key).or_insert_with_key(|(.., pattern)| {
            groups.push(Group { pattern: pattern.clone(), count: 0, example: found });
            groups.len() - 1
        });
        groups[place].count += 1;
    }
    groups.sort_by_key(|it| Reverse((it.example.spares_panic, it.example.severity, it.count)));
    groups
}

/// The message. One that begins with a value's name gets that value's instruction in its place.
fn pattern(found: &Located) -> String {
    let code = &found.excerpt.text[found.excerpt.marked.clone()];
    let rest = found.message.strip_prefix("`%").and_then(|it| it.split_once('`'));
    match rest.filter(|(name, _)| name.chars().all(is_in_word) && !code.contains([':', '='])) {
        Some((_, rest)) => abstracted(&format!("`{code}`{rest}")),
        None => abstracted(&found.message),
    }
}

fn is_in_word(c: char) -> bool {
    c.is_alphanumeric() || "%_.$-#".contains(c)
}

/// Values become `%a`, `%b` and so on, numbers other than 0 become `C`, and integer types `iN`.
fn abstracted(mut text: &str) -> String {
    let (mut result, mut names) = (String::new(), Vec::new());
    let is_number = |word: &str| !word.is_empty() && word.bytes().all(|it| it.is_ascii_digit());
    while let Some(first) = text.chars().next() {
        let length = text.find(|c| !is_in_word(c)).unwrap_or(text.len()).max(first.len_utf8());
        let (word, rest) = text.split_at(length);
        text = rest;
        if word.len() > 1 && first == '%' {
            let index = names.iter().position(|&name| name == word).unwrap_or(names.len());
            names.extend((index == names.len()).then_some(word));
            result.extend(['%', ('a'..='z').nth(index).unwrap_or('_')]);
        } else if word != "0" && is_number(word.trim_start_matches('-')) {
            result.push('C');
        } else if word.strip_prefix('i').is_some_and(is_number) {
            result.push_str("iN");
        } else {
            result.push_str(word);
        }
    }
    result
}

pub fn write_text(out: &mut impl Write, findings: &[Located], files: usize) -> io::Result<()> {
    for Group { pattern, count, example } in groups(findings) {
        let gain = if example.spares_panic { ", so a panic or trap cannot happen" } else { "" };
        writeln!(out, "{}: {}{gain}", counted(count, "finding"), harmless(&pattern))?;
        writeln!(out, "{}\n", text::render(example))?;
    }
    writeln!(out, "{}", text::totals(findings, files))
}

#[derive(Serialize)]
struct Row<'a> {
    pattern: String,
    count: usize,
    spares_panic: bool,
    example: json::Finding<'a>,
}

pub fn write_rows(out: &mut impl Write, findings: &[Located]) -> io::Result<()> {
    let rows = groups(findings).into_iter().map(|Group { pattern, count, example }| Row {
        pattern,
        count,
        spares_panic: example.spares_panic,
        example: json::Finding::new(example),
    });
    write_json(out, &rows.collect::<Vec<_>>())
}

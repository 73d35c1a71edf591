//! Findings grouped by their pattern, for a first look at a large folder.

use std::cmp::Reverse;
use std::io::{self, Write};

use annotate_snippets::Renderer;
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

/// The message in full. Failing that, one that begins with a value's name gets that value's
/// instruction in its place.
fn pattern(found: &Located) -> String {
    if let Some(in_full) = &found.in_full {
        return abstracted(in_full);
    }
    let code = &found.excerpt.text[found.excerpt.marked.clone()];
    let named = found.message.strip_prefix('`').filter(|it| it.starts_with('%'));
    let rest = named.and_then(|it| it[word_length(it)..].strip_prefix('`'));
    match rest.filter(|_| !code.contains([':', '='])) {
        // The flag only says that both orders agree, so it makes no other pattern.
        Some(rest) => abstracted(&format!("`{}`{rest}", code.replace("icmp samesign ", "icmp "))),
        None => abstracted(&found.message),
    }
}

/// Of the name, number or keyword at the start of a text, or else of its first character.
fn word_length(text: &str) -> usize {
    let quoted = text.strip_prefix(['%', '@']).and_then(|it| it.strip_prefix('"')?.find('"'));
    let is_in_word = |c: char| c.is_alphanumeric() || "%@_.$-#".contains(c);
    let plain = || text.find(|c| !is_in_word(c)).unwrap_or(text.len());
    quoted
        .map_or_else(plain, |length| length + 3)
        .max(text.chars().next().map_or(0, char::len_utf8))
}

/// Values become `%a`, `%b` and so on, and integer types other than `i1` become `iN`. Numbers other
/// than 0 become `C`, or `C1`, `C2` and so on if they differ.
fn abstracted(mut text: &str) -> String {
    let words: Vec<&str> = std::iter::from_fn(|| {
        let word;
        (word, text) = text.split_at(word_length(text));
        Some(word).filter(|it| !it.is_empty())
    })
    .collect();
    let is_digits = |word: &str| !word.is_empty() && word.bytes().all(|it| it.is_ascii_digit());
    let distinct = |is_wanted: &dyn Fn(&str) -> bool| {
        let mut found = Vec::new();
        for &word in words.iter().filter(|it| is_wanted(it)) {
            found.extend((!found.contains(&word)).then_some(word));
        }
        found
    };
    let names = distinct(&|word| word.len() > 1 && word.starts_with('%'));
    let numbers = distinct(&|word| word != "0" && is_digits(word.trim_start_matches('-')));
    let replaced = |&word: &&str| {
        let place = |all: &[&str]| all.iter().position(|&it| it == word);
        match (place(&names), place(&numbers)) {
            (Some(index), _) => format!("%{}", ('a'..='z').nth(index).unwrap_or('_')),
            (_, Some(_)) if numbers.len() == 1 => "C".into(),
            (_, Some(index)) => format!("C{}", index + 1),
            _ if word != "i1" && word.strip_prefix('i').is_some_and(is_digits) => "iN".into(),
            _ => word.to_owned(),
        }
    };
    words.iter().map(replaced).collect()
}

pub fn write_text(
    out: &mut impl Write,
    renderer: &Renderer,
    findings: &[Located],
    files: usize,
) -> io::Result<()> {
    for Group { pattern, count, example } in groups(findings) {
        let gain = if example.spares_panic { ", so a panic or trap cannot happen" } else { "" };
        writeln!(out, "{}: {}{gain}", counted(count, "finding"), harmless(&pattern))?;
        writeln!(out, "{}\n", text::render(renderer, example))?;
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

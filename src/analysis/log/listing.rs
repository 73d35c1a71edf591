//! One function of a dump, with the numbers that the printer chose kept apart from the rest.

use std::borrow::Cow;

use rustc_hash::FxHashMap;

use crate::analysis::LanguageId;
use crate::prove::Cap;

const ALIAS_BYTES: Cap = Cap::new(1 << 14, "bytes in an alias that is spelled out");

/// Stands in a shape for a numbered name.
const HOLE: char = '\0';

pub struct Listing<'a> {
    pub lines: Vec<Line<'a>>,
    /// For each numbered name, the line that defines it, if the function has that line.
    pub definitions: Vec<Option<usize>>,
}

pub struct Line<'a> {
    /// Without the indentation of the function as a whole.
    pub text: &'a str,
    /// The text without indentation, comments, locations and numbers, and with aliases spelled out.
    pub shape: String,
    /// The names in its holes, numbered by first appearance in the function.
    pub names: Vec<usize>,
}

/// What MLIR's aliases stand for. A dump of a module uses them, and one of a function may not.
#[derive(Default, PartialEq)]
pub struct Aliases<'a>(FxHashMap<&'a str, String>);

impl<'a> Aliases<'a> {
    pub fn of_dump(dump: &'a str) -> Self {
        let mut aliases = Self::default();
        let lines = dump.lines().filter(|line| line.starts_with(['#', '!']));
        for (name, value) in lines.filter_map(|line| line.split_once(" = ")) {
            if value.starts_with("loc(") {
                continue;
            }
            let mut spelled = String::new();
            for token in tokens(value.trim_end(), LanguageId::Mlir) {
                spelled += aliases.spelling(token);
            }
            if ALIAS_BYTES.admits(spelled.len()) {
                aliases.0.entry(name).or_insert(spelled);
            }
        }
        aliases
    }

    fn spelling<'s>(&'s self, token: &'s str) -> &'s str {
        let alias = token.starts_with(['#', '!']).then(|| self.0.get(token)).flatten();
        alias.map_or(token, String::as_str)
    }
}

impl<'a> Listing<'a> {
    pub fn new(text: &'a str, language: LanguageId, aliases: &Aliases<'_>) -> Self {
        let mut listing = Self { lines: Vec::new(), definitions: Vec::new() };
        // Parameters keep their names, since their numbers are positions.
        let mut known: FxHashMap<Cow<'_, str>, Option<usize>> = FxHashMap::default();
        let mut is_header = true;
        let margin = &text[..text.len() - text.trim_start_matches(' ').len()];
        for text in text.lines().map(str::trim_end).filter(|line| !line.is_empty()) {
            let text = text.strip_prefix(margin).unwrap_or(text);
            let mut line = Line { text, shape: String::new(), names: Vec::new() };
            let code = text.trim_start();
            if is_header && code.starts_with(';') {
                line.shape = code.to_owned();
                listing.lines.push(line);
                continue;
            }
            let tokens: Vec<_> = tokens(code, language).collect();
            let defining = defining_tokens(&tokens);
            for (position, &token) in tokens.iter().enumerate() {
                let is_label = language == LanguageId::Llvm && position == 0 && defining == 1;
                let name: Cow<'_, str> = match is_label && !token.starts_with('%') {
                    true => format!("%{token}").into(),
                    false => token.into(),
                };
                let Some(stem) = stem(&name, language) else {
                    line.shape += aliases.spelling(token);
                    continue;
                };
                let is_local = name.starts_with(['%', '^']);
                let defines = is_local
                    && (position < defining || tokens[position + 1..].starts_with(&[" ", "="]));
                let id = match known.get(&name) {
                    _ if is_header && is_local => None,
                    Some(None) => None,
                    // Regions that lie side by side use the same names again.
                    Some(&Some(id)) if !defines || listing.definitions[id].is_none() => Some(id),
                    _ => {
                        listing.definitions.push(None);
                        Some(listing.definitions.len() - 1)
                    }
                };
                match id {
                    Some(id) => {
                        line.shape.extend(stem.chars().chain([HOLE]));
                        line.names.push(id);
                        if defines {
                            listing.definitions[id] = Some(listing.lines.len());
                        }
                    }
                    None => line.shape += token,
                }
                known.insert(name, id);
            }
            line.shape.truncate(line.shape.trim_end().len());
            is_header = false;
            listing.lines.push(line);
        }
        listing
    }

    /// Whether the two differ in nothing but their numbers.
    pub fn is_same_as(&self, other: &Self) -> bool {
        let mut pairs = self.lines.iter().zip(&other.lines);
        self.lines.len() == other.lines.len()
            && pairs.all(|(a, b)| a.shape == b.shape && a.names == b.names)
    }
}

/// How many tokens at the start of a line name what it defines: results, a label, or a block's head.
fn defining_tokens(tokens: &[&str]) -> usize {
    match tokens {
        [first, ..] if first.starts_with('^') => tokens.len(),
        [first, ..] if first.starts_with('%') => {
            tokens.iter().position(|&token| token == "=").unwrap_or(0)
        }
        [_, ":", ..] => 1,
        _ => 0,
    }
}

/// What is left of a name whose number the printer chose; `None` for any other token.
fn stem(name: &str, language: LanguageId) -> Option<&str> {
    let bare = name.trim_end_matches(|it: char| it.is_ascii_digit());
    let has_number = bare.len() < name.len();
    match (language, bare) {
        (LanguageId::Llvm, "%" | "!" | "#") | (LanguageId::Mlir, "%" | "%arg" | "^bb") => {
            has_number.then_some(bare)
        }
        // MLIR tells `%cst` from `%cst_0` by a counter that runs through the function.
        (LanguageId::Mlir, _) if name.starts_with('%') => {
            Some(bare.strip_suffix('_').filter(|_| has_number).unwrap_or(name))
        }
        _ => None,
    }
}

/// Names, words, strings and single characters, up to a comment and without MLIR's locations.
fn tokens(mut rest: &str, language: LanguageId) -> impl Iterator<Item = &str> {
    let comment = if language == LanguageId::Llvm { ";" } else { "//" };
    std::iter::from_fn(move || {
        while language == LanguageId::Mlir && rest.starts_with(" loc(") {
            let mut depth = 0;
            while !rest.is_empty() {
                let token = next_token(&mut rest);
                depth += i32::from(token == "(") - i32::from(token == ")");
                if token == ")" && depth == 0 {
                    break;
                }
            }
        }
        (!rest.is_empty() && !rest.starts_with(comment)).then(|| next_token(&mut rest))
    })
}

fn next_token<'a>(rest: &mut &'a str) -> &'a str {
    let is_name_byte = |byte: u8| byte.is_ascii_alphanumeric() || b"_.$-".contains(&byte);
    let (bytes, mut end) = (rest.as_bytes(), 1);
    if bytes[0] == b'"' {
        while end < bytes.len() && bytes[end] != b'"' {
            end += if bytes[end] == b'\\' { 2 } else { 1 };
        }
        end += 1;
    } else if is_name_byte(bytes[0]) || b"%^!#@".contains(&bytes[0]) {
        while end < bytes.len() && is_name_byte(bytes[end]) {
            end += 1;
        }
    }
    let token;
    (token, *rest) = rest.split_at(rest.ceil_char_boundary(end));
    token
}

//! Words that MLIR does not have, and the nearest that it does.

use std::sync::LazyLock;

use rustc_hash::FxHashSet;

use super::attributes::keywords_of;
use super::description::{Grammar, Piece};
use super::table::{self, UNDESCRIBED};
use super::{FLOATS, Known, Type};
use crate::mlir::syntax::{At, OpId, Tree};
use crate::report::{Code, Finding, nearest};
use crate::text::Span;

/// The builtin types that are worth offering, with what they are.
pub const TYPES: [(&str, &str); 14] = [
    ("index", "An integer as wide as the target's addresses, for sizes and subscripts."),
    ("i1", "A truth value."),
    ("i8", "An integer of 8 bits, without a sign of its own."),
    ("i16", "An integer of 16 bits, without a sign of its own."),
    ("i32", "An integer of 32 bits, without a sign of its own."),
    ("i64", "An integer of 64 bits, without a sign of its own."),
    ("f32", "An IEEE 754 number of 32 bits."),
    ("f16", "An IEEE 754 number of 16 bits."),
    ("f64", "An IEEE 754 number of 64 bits."),
    ("bf16", "A number of 16 bits with the exponent of `f32`."),
    ("memref", "A buffer with a shape, such as `memref<4x?xf32>`."),
    ("tensor", "An array that is a value, such as `tensor<4x?xf32>`."),
    ("vector", "Lanes that are computed together, such as `vector<8xf32>`."),
    ("complex", "A complex number, such as `complex<f32>`."),
];

/// Flags that are often put on an operation that does not take them, or in LLVM's spelling.
const FLAGS: [&str; 4] = ["nsw", "nuw", "overflow", "fastmath"];

/// Whether some release has an operation of this name; `None` if its dialect is not listed in full.
pub fn is_operation(name: &str) -> Option<bool> {
    let (dialect, own) = name.split_once('.')?;
    let (_, current, former) = UNDESCRIBED.iter().find(|entry| entry.0 == dialect)?;
    let mut others = current.split(' ').chain(former.split(' '));
    Some(table::find(name).is_some() || !own.is_empty() && others.any(|it| it == own))
}

/// The warning for an operation that has no entry, if its name is surely not known.
pub(super) fn unknown_operation(tree: &Tree, id: OpId) -> Option<Finding> {
    static CURRENT: LazyLock<FxHashSet<String>> = LazyLock::new(|| {
        let named = |(dialect, current, _): (&'static str, &'static str, _)| {
            current.split_whitespace().map(move |own| format!("{dialect}.{own}"))
        };
        let described = table::all().map(|entry| entry.name.to_owned());
        described.chain(UNDESCRIBED.into_iter().flat_map(named)).collect()
    });
    let name = tree.op_name(id);
    let meant = match name.split_once('.') {
        Some((dialect, own)) if is_operation(name).is_none() => {
            let mut dialects = UNDESCRIBED.iter().map(|entry| entry.0);
            let known = dialects.find(|known| is_slip(dialect, known) && !tree.is_generic(id))?;
            Some(&**CURRENT.get(&format!("{known}.{own}"))?)
        }
        Some((dialect, own)) => {
            (is_operation(name) == Some(false) && !name.contains('\\')).then_some(())?;
            let own_name = |it: &'static String| it.strip_prefix(dialect)?.strip_prefix('.');
            let mut known: Vec<&'static str> = CURRENT.iter().filter_map(own_name).collect();
            known.sort_unstable_by_key(|it| (it.len().abs_diff(own.len()), *it));
            nearest(own, known)
                .and_then(|it| CURRENT.get(&format!("{dialect}.{it}")))
                .map(|it| &**it)
        }
        // Only a function lets its operations leave out their dialect.
        None if tree.op(id).known == Known::Unknown
            && !tree.is_generic(id)
            && tree.parent(id).is_some_and(|it| tree.op_name(it) == "func.func") =>
        {
            Some(nearest(name, ["return", "call"])?)
        }
        None => return None,
    };
    let span = word_span(tree, tree.op(id).name, name);
    let message = format!("`{name}` is not a known operation");
    Some(Finding::new(Code::UnknownWord, span, message).suggesting(name, meant))
}

/// Whether `typed` is the dialect `known` with one slip. Other dialects have short names such as
/// `tpu`, or add a letter to a name as `cmath` does, so those are no slips.
fn is_slip(typed: &str, known: &str) -> bool {
    let (a, b) = (typed.as_bytes(), known.as_bytes());
    let is_near = a.len().abs_diff(b.len()) <= 1
        && (a.first() == b.first() || a.get(1) == b.first() && a.first() == b.get(1))
        && strsim::osa_distance(typed, known) == 1;
    let is_swap = || a.len() == b.len() && a.iter().zip(b).filter(|it| it.0 != it.1).count() == 2;
    let is_extension = || a.starts_with(b) && a.last() != b.last();
    is_near && if b.len() > 3 { !is_extension() } else { is_swap() }
}

/// The warning for the word at `at`, where the grammar has no place for it. Any other word than a
/// misspelled keyword or a stray flag may belong to a syntax that the table does not model.
pub(super) fn unknown_keyword(tree: &Tree, id: OpId, at: At) -> Option<Finding> {
    let (word, keywords) = (tree.word(at), tree.op(id).grammar?.keywords());
    let message = format!("`{word}` is not known in `{}`", tree.op_name(id));
    let finding = Finding::new(Code::UnknownWord, tree.span(at), message);
    match FLAGS.contains(&word) {
        true if keywords.contains(&"overflow") && word.len() == 3 => Some(Finding {
            message: format!("expected `overflow<{word}>`, found `{word}`"),
            ..finding
        }),
        true => Some(finding),
        false if keywords.contains(&word) => None,
        false => Some(finding.suggesting(word, keywords)).filter(|it| it.repair.is_some()),
    }
}

/// The warning for the type at `at`, if it or its element type begins with no builtin type's word.
pub(super) fn unknown_type(tree: &Tree, at: At, ty: &Type) -> Option<Finding> {
    let Type::Other(text) = ty.element() else { return None };
    let word = text.split('<').next()?.trim_end();
    let is_word = word.starts_with(|first: char| first.is_ascii_alphabetic());
    (is_word && !is_type(word)).then_some(())?;
    let message = format!("`{word}` is not a known type");
    let known = TYPES.iter().map(|ty| ty.0).chain(FLOATS.iter().map(|float| float.0));
    Some(
        Finding::new(Code::UnknownWord, word_span(tree, at, word), message).suggesting(word, known),
    )
}

/// Whether a builtin type begins with this word.
pub(super) fn is_type(word: &str) -> bool {
    let bits = word.strip_prefix(['s', 'u']).unwrap_or(word).strip_prefix('i');
    bits.is_some_and(|bits| bits.parse::<u32>().is_ok())
        || matches!(word, "tuple" | "none")
        || TYPES.iter().any(|ty| ty.0 == word)
        || FLOATS.iter().any(|float| float.0 == word)
}

/// Where `word` stands in the name or the type at `at`.
fn word_span(tree: &Tree, at: At, word: &str) -> Span {
    let whole = tree.span_of(tree.type_at(at));
    let text = &tree.text[whole];
    let is_whole = |&start: &usize| {
        (start == 0 || text[..start].ends_with(['"', '<', 'x', ' ']))
            && !text[start + word.len()..].starts_with(|next: char| next.is_ascii_alphanumeric())
    };
    let start = text.match_indices(word).map(|found| found.0).find(is_whole);
    start.map_or(whole, |start| {
        let start = whole.start + start as u32;
        Span::new(start, start + word.len() as u32)
    })
}

impl Grammar {
    /// The words of the custom form, with those that an attribute's value may be.
    pub fn keywords(&self) -> Vec<&'static str> {
        let mut all = Vec::new();
        self.gather_keywords(self.syntax, &mut all);
        all
    }

    fn gather_keywords(&self, pieces: &'static [Piece], all: &mut Vec<&'static str>) {
        for piece in pieces {
            match *piece {
                Piece::Word(word) | Piece::Sets(word, _) => all.push(word.trim_matches('`')),
                Piece::Bound(_, _, word) => all.push(word),
                Piece::Value(name) => {
                    all.extend(self.attribute(name).into_iter().flat_map(keywords_of))
                }
                Piece::TypeBefore(_, next) => self.gather_keywords(std::slice::from_ref(next), all),
                Piece::Within(_, inner) | Piece::Optional(inner) | Piece::Strict(inner) => {
                    self.gather_keywords(inner, all);
                }
                Piece::Either(first, second) => {
                    self.gather_keywords(first, all);
                    self.gather_keywords(second, all);
                }
                _ => {}
            }
        }
    }
}

impl Tree {
    /// Whether the token is a keyword, a flag or an attribute's name in the grammar of an operation.
    pub fn is_keyword(&self, id: OpId, at: At) -> bool {
        let (word, grammar) = (self.word(at), self.op(id).grammar);
        grammar.is_some_and(|it| it.keywords().contains(&word) || it.attribute(word).is_some())
    }
}

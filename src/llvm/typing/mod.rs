//! Help while typing: what fits a place, and the signature of a call.

mod callee;
mod glossary;

use std::collections::BTreeSet;

pub use callee::callee;
use rustc_hash::FxHashSet;

use super::intrinsics::{self, Described};
use super::ir::{Flags, FloatType, Item, Opcode, Type, name};
use super::read::{Kind, Lexer, TYPES, Wanted, wanted_after};
use crate::report::{Fitting, Symbol, SymbolKind, Word};

/// Judges by the line up to `offset`. Where that tells nothing, every name fits.
pub fn fitting(item: &Item, offset: u32) -> Fitting {
    let line = item.text[..offset as usize].rsplit(['\n', '\r']).next().unwrap_or_default();
    let tokens = Lexer::new(line, 0).all().filter(|token| token.kind != Kind::Comment);
    let tokens: Vec<_> = tokens.map(|token| (token.kind, &line[token.span])).collect();
    let is_in_body = item.function().is_some_and(|function| {
        let is_closed = item.text[item.span].ends_with('}') && offset >= item.span.end;
        offset - line.len() as u32 > function.header.end && !is_closed
    });
    // The later lines of a `switch` or an `invoke` are no statements.
    let follows_label = is_in_body && tokens.last().is_some_and(|token| token.1 == "label");
    let wanted = if follows_label { Some(Wanted::Block) } else { wanted_after(line, is_in_body) };
    let Some(wanted) = wanted else { return Fitting::default() };

    let result = item.global().and_then(|it| it.signature()).map(|it| &it.result.ty);
    let only_type = match tokens.last() {
        Some((Kind::Word, "ret")) if is_in_body => result.cloned(),
        Some((Kind::Word, "br")) if is_in_body => Some(Type::BOOL),
        _ => None,
    };
    if let (Wanted::Type, Some(ty)) = (&wanted, only_type) {
        let text = ty.to_string();
        let own = Word { about: glossary::of_word(&text), text };
        let words = after_opcode(&tokens).into_iter().map(word).chain([own]).collect();
        return Fitting { words, names: Box::new(|_| false) };
    }
    let words = match &wanted {
        Wanted::Opcode => opcodes(tokens.iter().any(|token| token.0 == Kind::Assigned)),
        Wanted::Type => {
            let usual = after_opcode(&tokens).into_iter().chain(types(&tokens, is_in_body));
            let mut words: Vec<_> = usual.map(word).collect();
            let is_new = |ty: &String| words.iter().all(|word| word.text != *ty);
            let own: Vec<_> = types_of_values(item).into_iter().filter(is_new).collect();
            words.extend(own.into_iter().map(|text| Word { text, about: "" }));
            words
        }
        Wanted::Words(words) => {
            words.iter().copied().chain(after_opcode(&tokens)).map(word).collect()
        }
        Wanted::Value(ty) => literals(ty).iter().copied().chain(["poison"]).map(word).collect(),
        Wanted::Callee(result) => intrinsics_giving(result),
        Wanted::Block => Vec::new(),
    };
    let own = match tokens[..] {
        [(Kind::Assigned, own), _, (_, opcode), ..] if opcode != "phi" => {
            name::canonical(own).into_owned()
        }
        _ => String::new(),
    };
    Fitting { words, names: Box::new(move |symbol| *symbol.name != own && fits(&wanted, symbol)) }
}

fn fits(wanted: &Wanted, symbol: &Symbol) -> bool {
    let may_be = |ty: &Type| symbol.detail.is_empty() || symbol.detail == ty.to_string();
    match (wanted, symbol.kind) {
        (Wanted::Block, SymbolKind::Block) | (Wanted::Type, SymbolKind::Type) => true,
        (Wanted::Value(ty), SymbolKind::Value | SymbolKind::Parameter) => may_be(ty),
        (Wanted::Value(ty), SymbolKind::Global | SymbolKind::Function) => {
            ty.address_space().is_some() && symbol.name.starts_with('@')
        }
        (Wanted::Callee(_), SymbolKind::Value | SymbolKind::Parameter) => may_be(&Type::Pointer(0)),
        (Wanted::Callee(_), SymbolKind::Function) => true,
        // These may follow wherever a type or a sign could, and are offered only after their sigil.
        (Wanted::Type | Wanted::Words(_), SymbolKind::Metadata) => true,
        (Wanted::Words(words), SymbolKind::AttributeGroup) => words.is_empty(),
        _ => false,
    }
}

fn word(text: &'static str) -> Word {
    Word { text: text.into(), about: glossary::of_word(text) }
}

/// Only a result can be `void`, and only a call's argument `metadata`.
fn types(tokens: &[(Kind, &str)], is_in_body: bool) -> impl Iterator<Item = &'static str> {
    let is_call = tokens.iter().any(|it| matches!(it.1, "call" | "invoke" | "callbr"));
    let is_argument = tokens.iter().any(|it| it.0 == Kind::Global);
    let is_named = tokens.first().is_some_and(|it| it.0 == Kind::Assigned);
    TYPES.into_iter().filter(move |&ty| match ty {
        "label" => false,
        "void" => !is_argument && !is_named && (is_call || !is_in_body),
        "metadata" => is_argument,
        "token" => is_call || !is_in_body,
        _ => true,
    })
}

/// The types of the function's own values, but for named ones, which are offered as names.
fn types_of_values(item: &Item) -> BTreeSet<String> {
    let Some(function) = item.function() else { return BTreeSet::new() };
    let values = function.parameters().chain(function.instructions());
    let types: FxHashSet<&Type> = values.map(|value| function.ty(value)).collect();
    let is_offered = |ty: &&Type| !matches!(ty, Type::Void | Type::Unknown | Type::Named(_));
    let is_known = |text: &String| !text.contains('?');
    types.into_iter().filter(is_offered).map(Type::to_string).filter(is_known).collect()
}

fn opcodes(needs_result: bool) -> Vec<Word> {
    use Opcode::*;
    let has_result = |opcode: Opcode| match opcode {
        Store | Fence => false,
        _ => !opcode.is_terminator() || matches!(opcode, Invoke | CallBr | CatchSwitch),
    };
    let fitting = Opcode::known().filter(|&opcode| !needs_result || has_result(opcode));
    fitting.map(|it| Word { text: it.word().into(), about: glossary::of_opcode(it) }).collect()
}

/// The flags that may still come, if the line ends in an opcode and its flags.
fn after_opcode(tokens: &[(Kind, &str)]) -> Vec<&'static str> {
    let flags = tokens.iter().rev().take_while(|token| Flags::from_word(token.1).is_some()).count();
    let (before, written) = tokens.split_at(tokens.len() - flags);
    let opcode = match before {
        [.., (_, "atomicrmw"), _] | [] => None,
        [.., (_, last)] => Opcode::from_word(last),
    };
    let is_new = |flag: &&str| written.iter().all(|token| token.1 != *flag);
    let flags = opcode.into_iter().flat_map(|opcode| opcode.flags().words()).filter(is_new);
    flags.chain((opcode == Some(Opcode::Br)).then_some("label")).collect()
}

fn literals(ty: &Type) -> &'static [&'static str] {
    match ty {
        Type::Int(1) => &["true", "false"],
        Type::Pointer(_) => &["null"],
        Type::Vector(_) | Type::Array(_) | Type::Struct(_) | Type::Named(_) => &["zeroinitializer"],
        _ => &[],
    }
}

/// Those that can have this result. Each has the suffix for its type, if the result decides that.
fn intrinsics_giving(result: &Type) -> Vec<Word> {
    let offer = |it: Described| {
        let suffix = it.prototype.suffix_type(result).and_then(suffix).unwrap_or_default();
        Word { text: format!("@llvm.{}{suffix}", it.stem), about: it.about }
    };
    intrinsics::all().filter(|it| it.prototype.may_give(result)).map(offer).collect()
}

/// Such as `.v4f32`.
fn suffix(ty: &Type) -> Option<String> {
    let lanes =
        ty.vector().map(|it| format!("{}v{}", if it.is_scalable { "nx" } else { "" }, it.lanes));
    let (kind, bits) = match *ty.scalar() {
        Type::Int(bits) => ("i", bits),
        Type::Float(FloatType::BFloat) => ("bf", 16),
        Type::Float(FloatType::PpcFp128) => ("ppcf", 128),
        Type::Float(float) => ("f", float.bits()),
        _ => return None,
    };
    Some(format!(".{}{kind}{bits}", lanes.unwrap_or_default()))
}

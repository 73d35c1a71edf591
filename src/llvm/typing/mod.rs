//! Help while typing: what fits a place, and the signature of a call.

mod callee;
mod glossary;

pub use callee::callee;

use super::ir::{Flags, Intrinsic, Item, Opcode, Type, name};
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

    let words = match &wanted {
        Wanted::Opcode => opcodes(tokens.iter().any(|token| token.0 == Kind::Assigned)),
        Wanted::Type => after_opcode(&tokens).into_iter().chain(types()).map(word).collect(),
        Wanted::Words(words) => {
            words.iter().copied().chain(after_opcode(&tokens)).map(word).collect()
        }
        Wanted::Value(ty) => literals(ty).iter().copied().chain(["poison"]).map(word).collect(),
        Wanted::Callee(result) => intrinsics(result),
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

fn types() -> impl Iterator<Item = &'static str> {
    TYPES.into_iter().filter(|&ty| ty != "label")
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
fn intrinsics(result: &Type) -> Vec<Word> {
    let suffix = |ty: &Type| {
        let lanes = ty
            .vector()
            .map(|it| format!("{}v{}", if it.is_scalable { "nx" } else { "" }, it.lanes));
        Some(format!(".{}i{}", lanes.unwrap_or_default(), ty.scalar().width()?))
    };
    let offer = |&intrinsic: &Intrinsic| {
        let suffix = match intrinsic.signature().0 {
            "T" => suffix(result)?,
            "U" => suffix(result).map(|_| String::new())?,
            "{ T, i1 }" => {
                suffix(result.member(0).filter(|ty| ty.with_overflow_bit() == *result)?)?
            }
            exact => (exact == result.to_string()).then(String::new)?,
        };
        Some(Word {
            text: format!("@llvm.{}{suffix}", intrinsic.word()),
            about: glossary::of_intrinsic(intrinsic),
        })
    };
    Intrinsic::ALL.iter().filter_map(offer).collect()
}

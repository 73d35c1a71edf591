//! The signature of the call around the cursor.

use super::glossary;
use crate::language::Context;
use crate::llvm::Llvm;
use crate::llvm::ir::{Intrinsic, Item, name};
use crate::llvm::read::{Kind, Lexer};
use crate::report::Callee;

pub fn callee(item: &Item, context: &Context<'_, Llvm>, offset: u32) -> Option<Callee> {
    let instructions = &item.function()?.instructions;
    let current = instructions.partition_point(|it| it.span.start <= offset).checked_sub(1)?;
    let (written, argument) =
        open_call(&item.text[instructions[current].span.start as usize..offset as usize])?;
    let name = name::canonical(written);
    let intrinsic = Intrinsic::from_name(&name);
    let declared = context.lookup(&name).and_then(|found| {
        let declaration = &found.item.item;
        let signature = declaration.global()?.signature()?;
        let fixed = signature.parameters.iter().map(|it| &declaration.text[it.span]);
        let all = fixed.chain(signature.is_variadic.then_some("..."));
        Some((signature.result.ty.to_string(), all.collect()))
    });
    let (result, parameters): (String, Vec<&str>) = declared.or_else(|| {
        intrinsic
            .map(Intrinsic::signature)
            .map(|(result, parameters)| (result.into(), parameters.into()))
    })?;
    let is_variadic = parameters.last() == Some(&"...");
    Some(Callee {
        head: format!("{result} {written}"),
        active: if is_variadic { argument.min(parameters.len() - 1) } else { argument },
        parameters: parameters.into_iter().map(String::from).collect(),
        about: intrinsic.map_or("", glossary::of_intrinsic),
    })
}

/// The name before the outermost bracket that is still open, and the commas directly in that.
fn open_call(text: &str) -> Option<(&str, usize)> {
    let (mut depth, mut name, mut commas) = (0_u32, None, 0);
    for token in Lexer::new(text, 0).all() {
        match token.kind {
            Kind::Comment if token.span.end as usize == text.len() => return None,
            Kind::Comment => {}
            Kind::Sign(b'(' | b'[' | b'{' | b'<') => depth += 1,
            Kind::Sign(b')' | b']' | b'}' | b'>') if depth > 1 => depth -= 1,
            Kind::Sign(b')' | b']' | b'}' | b'>') => (depth, name, commas) = (0, None, 0),
            Kind::Sign(b',') if depth == 1 => commas += 1,
            kind if depth == 0 => name = (kind == Kind::Global).then(|| &text[token.span]),
            _ => {}
        }
    }
    name.filter(|_| depth > 0).map(|name| (name, commas))
}

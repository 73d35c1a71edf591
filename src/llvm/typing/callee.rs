//! The signature of the call around the cursor.

use crate::language::Context;
use crate::llvm::Llvm;
use crate::llvm::intrinsics;
use crate::llvm::ir::{Item, name};
use crate::llvm::read::{Kind, Lexer};
use crate::report::Callee;

pub fn callee(item: &Item, context: &Context<'_, Llvm>, offset: u32) -> Option<Callee> {
    let instructions = &item.function()?.instructions;
    let current = instructions.partition_point(|it| it.span.start <= offset).checked_sub(1)?;
    let (written, argument) =
        open_call(&item.text[instructions[current].span.start as usize..offset as usize])?;
    let name = name::canonical(written);
    let intrinsic = intrinsics::find(&name);
    let declared = context.lookup(&name).and_then(|found| {
        let declaration = &found.item.item;
        let signature = declaration.global()?.signature()?;
        let fixed = signature.parameters.iter().map(|it| &declaration.text[it.span]);
        let all = fixed.chain(signature.is_variadic.then_some("..."));
        Some((signature.result.ty.to_string(), all.map(String::from).collect()))
    });
    let (result, parameters): (String, Vec<String>) = declared.or_else(|| {
        intrinsic.map(|it| (it.prototype.result.to_string(), it.prototype.written_parameters()))
    })?;
    let is_variadic = parameters.last().is_some_and(|last| last == "...");
    Some(Callee {
        head: format!("{result} {written}"),
        active: if is_variadic { argument.min(parameters.len() - 1) } else { argument },
        parameters,
        about: intrinsic.map_or("", |it| it.about),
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

//! Debug locations as places in the source.

use std::iter::successors;

use super::cursor::Cursor;
use super::node::{Node, string};
use crate::llvm::ir::{Function, Instruction, Item};
use crate::llvm::read::{Kind, Lexer};
use crate::llvm::view::ModuleView;
use crate::prove::Cap;
use crate::report::{Prose, Provenance, SourcePlace, prose};
use crate::text::Span;

pub const CHAIN: Cap = Cap::new(256, "scopes or inlined calls around a source location");

/// A label has the place of the first instruction of its block that has one.
pub fn provenance(item: &Item, module: &ModuleView<'_>, offset: u32) -> Provenance {
    let Some(function) = item.function().filter(|_| item.span.touches(offset)) else {
        return Provenance::default();
    };
    let places = match function.header.contains(offset) {
        true => attached(function, function.header, module),
        false => in_body(function, module, offset),
    };
    Provenance { function: Some(item.text[item.name].into()), places: places.unwrap_or_default() }
}

fn in_body(function: &Function, module: &ModuleView<'_>, offset: u32) -> Option<Vec<SourcePlace>> {
    let next = function.instructions.partition_point(|it| it.span.end <= offset);
    let instruction = function.instructions.get(next)?;
    if instruction.span.contains(offset) {
        return of_instruction(function, instruction, module);
    }
    function.blocks.get(instruction.block.index()).filter(|it| it.name.span.contains(offset))?;
    (function.instructions[next..].iter().take_while(|it| it.block == instruction.block))
        .find_map(|it| of_instruction(function, it, module))
}

/// Of `!dbg`, of a node's number, or of anything in a node's own definition.
pub fn source_place(item: &Item, module: &ModuleView<'_>, offset: u32) -> Option<SourcePlace> {
    let cursor = Cursor::new(item, offset).or_else(|| Cursor::new(item, offset.checked_sub(1)?))?;
    let node = match cursor.text() {
        "!dbg" => Node::find(module, cursor.next().1)?,
        // Any other reference leads to its node, from which the reader may want to go on.
        name if cursor.kind == Kind::Node && cursor.span != item.name => {
            let is_attached = cursor.earlier().next().is_some_and(|it| it.1 == "!dbg");
            Node::find(module, name).filter(|node| is_attached || node.kind == "!DILocation")?
        }
        _ => Node::of_item(item)?,
    };
    place(module, &node)
}

/// Where an instruction was written, in one sentence.
pub fn sentence(function: &Function, at: &Instruction, module: &ModuleView<'_>) -> Option<Prose> {
    let chain = of_instruction(function, at, module)?;
    let own = chain.first().filter(|place| place.line.is_some())?;
    Some(match &chain[1..] {
        [] => prose!("It comes from `{}`.", own),
        [call] => prose!("It comes from `{}`, inlined at `{}`.", own, call),
        [call, outer] => {
            prose!("It comes from `{}`, inlined at `{}`, and that at `{}`.", own, call, outer)
        }
        [call, between @ .., outermost] => prose!(
            "It comes from `{}`, inlined at `{}`, and through {} more {} at `{}`.",
            own,
            call,
            between.len(),
            if between.len() == 1 { "call" } else { "calls" },
            outermost
        ),
    })
}

fn of_instruction(
    function: &Function,
    instruction: &Instruction,
    module: &ModuleView<'_>,
) -> Option<Vec<SourcePlace>> {
    attached(function, Span::new(instruction.body.end, instruction.span.end), module)
}

/// The chain of the `!dbg` in a span.
fn attached(function: &Function, span: Span, module: &ModuleView<'_>) -> Option<Vec<SourcePlace>> {
    let tokens = Lexer::new(&function.text, span.start as usize).all();
    let code =
        tokens.take_while(|it| it.span.end <= span.end).filter(|it| it.kind != Kind::Comment);
    let name = code.map(|it| &function.text[it.span]).skip_while(|&it| it != "!dbg").nth(1)?;
    chain(module, &Node::find(module, name)?)
}

/// The node's place, and each call into which it was inlined.
pub fn chain<'a>(module: &ModuleView<'a>, innermost: &Node<'a>) -> Option<Vec<SourcePlace>> {
    let caller = |callee: &Node<'a>| callee.follow(module, "inlinedAt");
    let calls = CHAIN.take(successors(caller(innermost), caller)).map(|call| place(module, &call));
    [place(module, innermost)].into_iter().chain(calls).collect()
}

/// Of a location, with its function; or of a declaration. A line or column of zero stands for none.
pub fn place<'a>(module: &ModuleView<'a>, node: &Node<'a>) -> Option<SourcePlace> {
    let scope = match node.kind {
        "!DILocation" => Some(node.follow(module, "scope")?),
        "!DIGlobalVariableExpression" => {
            let variable = node.follow(module, "var").filter(|it| it.kind == "!DIGlobalVariable");
            return place(module, &variable?);
        }
        _ => None,
    };
    let file = scope.as_ref().unwrap_or(node).follow(module, "file")?;
    let mut scopes = CHAIN.take(successors(scope, |inner| inner.follow(module, "scope")));
    let number = |name| node.number(name).and_then(|it| it.try_into().ok()).filter(|&it| it > 0);
    Some(SourcePlace {
        line: number("line"),
        column: number("column"),
        name: scopes.find(|scope| scope.kind == "!DISubprogram").and_then(|it| it.own_name()),
        ..self::file(&file)?
    })
}

/// The place that a `!DIFile` is, which has no line.
pub fn file(node: &Node<'_>) -> Option<SourcePlace> {
    let directory = node.field("directory").and_then(string).filter(|it| !it.is_empty());
    Some(SourcePlace { file: string(node.field("filename")?)?, directory, ..<_>::default() })
}

//! Inline assembly: its words, its text line by line, and what each constraint asks.

use super::cursor::Cursor;
use super::reference;
use crate::llvm::constant;
use crate::llvm::ir::{excerpt, name};
use crate::llvm::read::Kind;
use crate::llvm::view::ModuleView;
use crate::report::{Block, Prose, prose};

const MOST_LINES: usize = 24;
const LONGEST_LINE: usize = 160;

pub fn hover(module: &ModuleView<'_>, cursor: &Cursor<'_>) -> Option<Vec<Block>> {
    let (function, call) = cursor.in_function()?;
    function[call].call()?;
    let callee = function.operand_places(call).first()?.span;
    (callee.contains(cursor.span.start) && function.text[callee].starts_with("asm"))
        .then_some(())?;
    if cursor.kind != Kind::String {
        let mut blocks = reference::assembly_word(cursor.text())?.of(cursor.text());
        // Like any constant, it says how many identical uses it has.
        let is_first = cursor.span.start == callee.start;
        let whole = is_first.then(|| constant::hover(module, cursor.item, callee.start)).flatten();
        let uses = whole.into_iter().flat_map(|hover| hover.blocks);
        blocks.splice(1..1, uses.filter(|block| matches!(block, Block::Paragraph(_))));
        return Some(blocks);
    }
    let contents = name::unescaped(&cursor.text()[1..cursor.text().len() - 1]);
    let block = match (cursor.span.end == callee.end, contents.trim().is_empty()) {
        (true, true) => Block::Paragraph(prose!("The assembly has no operands and no clobbers.")),
        (true, false) => Block::List(constraints(&contents)),
        (false, true) => Block::Paragraph(prose!(
            "The assembly has no instructions. It matters only to the optimiser, by its constraints and effects."
        )),
        (false, false) => Block::Code(lines(&contents)),
    };
    Some(vec![block, reference::link("inlineasmexprs")])
}

fn lines(text: &str) -> String {
    let all: Vec<_> = text.lines().map(str::trim).filter(|line| !line.is_empty()).collect();
    let shown = all.iter().take(MOST_LINES).map(|line| excerpt(line, LONGEST_LINE));
    let rest = (all.len() > MOST_LINES).then(|| format!("; {} more lines", all.len() - MOST_LINES));
    shown.chain(rest).collect::<Vec<_>>().join("\n")
}

/// One entry for each operand, and one for all that is clobbered.
fn constraints(text: &str) -> Vec<Prose> {
    let (clobbers, operands): (Vec<_>, Vec<_>) =
        text.split(',').partition(|it| it.starts_with('~'));
    let numbered = operands.into_iter().enumerate().take(MOST_LINES);
    let mut entries: Vec<_> =
        numbered.map(|(number, it)| prose!("`${}` is ", number).then(operand(it))).collect();
    let clobbered = |it: &str| match it.trim_matches(['~', '{', '}']) {
        "memory" => prose!("any memory"),
        register => prose!("`{}`", register),
    };
    if !clobbers.is_empty() {
        let all = Prose::join(clobbers.into_iter().map(clobbered), ", ");
        entries.push(prose!("It may change ").then(all));
    }
    entries
}

fn operand(constraint: &str) -> Prose {
    let code = constraint.trim_start_matches(['=', '&', '*', '%', '!']);
    let has = |prefix: char| constraint[..constraint.len() - code.len()].contains(prefix);
    if has('!') {
        return prose!("a block to which the assembly may jump");
    }
    let register = code.strip_prefix('{').and_then(|it| it.strip_suffix('}'));
    let place = match register.filter(|it| !it.contains('{')) {
        // `{@ccz}` is a condition of the flags.
        Some(register) if !register.starts_with('@') => prose!("in `{}`", register),
        _ if code.parse::<u32>().is_ok() => prose!("in the same place as `${}`", code),
        _ => match reference::constraint(code) {
            Some(place) => prose!("{}", place),
            None => prose!("under the constraint `{}`", code),
        },
    };
    let indirect = if has('*') { ", whose address is passed" } else { "" };
    let early = if has('&') { ", which may be written before the inputs are read" } else { "" };
    let role = if has('=') { "an output" } else { "an input" };
    prose!("{} ", role).then(place).then(prose!("{}{}", indirect, early))
}

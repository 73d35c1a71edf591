//! The finding and the hover of a constant expression.

use super::address::{self, Address};
use super::fold;
use crate::llvm::evidence::Derived;
use crate::llvm::fix::{Analysis, Fix, Fold};
use crate::llvm::ir::{
    Constant, ConstantKind, ConstantSite, Function, GlobalKind, Item, Opcode, Type, excerpt,
};
use crate::llvm::read::{Kind, Lexer};
use crate::llvm::view::{ModuleView, calls_unknown_intrinsic};
use crate::prove::bits::Sign;
use crate::report::{Block, Code, Finding, Hover, Prose, prose};
use crate::text::Span;

/// Marks a result of constant folding.
#[derive(Clone, Debug)]
pub struct Folding(());

/// Offers each outermost fold that leaves fewer operations.
pub fn analyse(module: &ModuleView<'_>, item: &Item, analysis: &mut Analysis) {
    // What an alias stands for may be written without its type, but only as an expression.
    let is_alias =
        item.global().is_some_and(|it| matches!(it.kind, GlobalKind::Alias | GlobalKind::IFunc));
    if item.constants.is_empty() || item.has_errors || is_alias {
        return;
    }
    let has_splats = item.constants.iter().any(ConstantSite::is_splat);
    let (mut folds, mut settled): (Vec<Fold>, Option<Span>) = (Vec::new(), None);
    for site in item.constants.iter().rev().filter(|site| site.node.form.is_expression()) {
        let is_covered = settled.is_some_and(|outer| outer.encloses(site.span));
        if is_covered || item.use_orders.iter().any(|it| it.span.encloses(site.span)) {
            continue;
        }
        let from = site.constant();
        let to = fold(module, &from).portable(has_splats);
        // A named struct may be packed, which its constants must then show.
        let is_writable = || {
            to.is_printable(item.has_typed_pointers)
                && !to.any(&|it| matches!(it.ty, Type::Named(_)))
                && !has_symbolic_space(&to)
        };
        // LLVM's reader would finish what a fold of their parts begins.
        if is_callee(item, site.span) || may_associate_itself(item, site.span, &to) {
            settled = Some(site.span);
        } else if to.expression_count() < from.expression_count() && is_writable() {
            settled = Some(site.span);
            folds.push(Fold { span: site.span, from, to });
        }
    }
    if let Some(function) = item.function().filter(|_| !folds.is_empty()) {
        let pinned = pinned_instructions(function);
        folds.retain(|fold| {
            let next = pinned.partition_point(|it| it.end < fold.span.end);
            !pinned.get(next).is_some_and(|it| it.encloses(fold.span))
        });
    }
    for fold in folds.into_iter().rev() {
        let shown = excerpt(&fold.to.to_string(), 80);
        let finding =
            Finding::new(Code::ConstantFolds, fold.span, format!("this constant is `{shown}`"));
        let fix = Fix::Constant(Box::new(Derived::new(fold, Folding(()))));
        analysis.offer(finding, format!("Replace with `{shown}`"), fix);
    }
}

/// The name of an address space such as `"G"` is not kept, so it cannot be written again.
fn has_symbolic_space(constant: &Constant) -> bool {
    constant.to_string().contains(&format!("addrspace({})", Type::SYMBOLIC_SPACE))
}

/// A global may not be `!associated` with itself, though it may be with an expression of itself.
fn may_associate_itself(item: &Item, span: Span, folded: &Constant) -> bool {
    let is_in_body = item.function().is_some_and(|function| span.start >= function.header.end);
    let is_global = matches!(folded.kind, ConstantKind::Global(_));
    is_global && !is_in_body && item.text[..span.start as usize].contains('!')
}

/// A call that becomes direct has more rules to meet, such as having a `!dbg`.
fn is_callee(item: &Item, span: Span) -> bool {
    item.function().is_some()
        && Lexer::new(&item.text, span.end as usize).token().kind == Kind::Sign(b'(')
}

/// Those in which nothing is folded. The values of a block that a phi lists twice must stay equal,
/// and the verifier may check an argument of an intrinsic once it is a number.
fn pinned_instructions(function: &Function) -> Vec<Span> {
    let repeats = |phi| {
        let mut sources = function.targets(phi).to_vec();
        sources.sort_unstable();
        sources.windows(2).any(|pair| pair[0] == pair[1])
    };
    let is_pinned = |&it: &_| match function.opcode(it) {
        Some(Opcode::Phi) => repeats(it),
        _ => calls_unknown_intrinsic(function, it),
    };
    function.instructions().filter(is_pinned).map(|it| function[it].span).collect()
}

/// Of the innermost compound constant at `offset`. In a function, a vector literal is left to its
/// instruction.
pub fn hover(module: &ModuleView<'_>, item: &Item, offset: u32) -> Option<Hover> {
    let is_vector_literal =
        |site: &ConstantSite| site.node.ty.vector().is_some() && !site.node.form.is_expression();
    let mut sites = item.constants.iter().filter(|site| site.span.contains(offset));
    let site = sites.find(|site| item.function().is_none() || !is_vector_literal(site))?;
    let constant = site.constant();
    let folded = fold(module, &constant);
    let (answer, about) = describe(module, &folded, &item.text[site.span], folded == constant);

    let (document, index) = module.context.unrecorded();
    let sites =
        document.chunk(index).flat_map(|index| document.item(index).item.item.constants.iter());
    let uses = match sites.filter(|other| other.node == site.node).count() {
        1 => prose!("This is its only use in the file."),
        count => prose!("The file has {} identical uses of it.", count),
    };
    let default = module
        .has_used_default_layout()
        .then(|| prose!("The file names no data layout, so this is by the default one."));
    let sentences = about.into_iter().chain(default).chain([uses]);
    Some(Hover {
        span: site.span,
        blocks: vec![Block::Code(answer), Block::Paragraph(Prose::join(sentences, " "))],
    })
}

/// The value, and a sentence on it.
fn describe(
    module: &ModuleView<'_>,
    folded: &Constant,
    written: &str,
    is_same: bool,
) -> (String, Option<Prose>) {
    let plus = |base: &str, offset: i128| match offset {
        0 => base.to_owned(),
        _ => format!(
            "{base} {} {}",
            if offset < 0 { '-' } else { '+' },
            bytes(offset.unsigned_abs())
        ),
    };
    if let Some(Address { base, offset, .. }) = address::of_folded(module, folded) {
        let extent = base.as_deref().filter(|_| offset != 0).and_then(|name| {
            let global =
                module.global(name).filter(|it| it.is_definition && !it.is_interposable())?;
            Some(prose!("`{}` takes {}.", name, bytes(module.global_size(global)?.into())))
        });
        return (plus(base.as_deref().unwrap_or("null"), offset), extent);
    }
    if let Some((base, offset)) = address::of_integer(module, folded)
        && let Some(offset) = offset.to_i128(Sign::Signed)
    {
        return (plus(&base, offset), Some(prose!("This is that address as an `{}`.", folded.ty)));
    }
    let value = if is_same { excerpt(written, 200) } else { excerpt(&folded.to_string(), 200) };
    (format!("{} {value}", folded.ty), None)
}

pub fn bytes(count: u128) -> String {
    format!("{count} {}", if count == 1 { "byte" } else { "bytes" })
}

//! The rules of LLVM's verifier: what is reported as `invalid`, and what the analyses rely on.
//!
//! The analyses take three things for granted: a value has one definition and one type; a
//! definition dominates its uses, so what is known of it there holds at each use; and the edges of
//! the flow graph are all the ways in which control moves between blocks. `verified_flow` checks
//! those, and the shapes of the operands that lowering indexes without a look. It reads one item
//! alone. No analysis rests on the rules in `module`, which need the definitions around it.
//!
//! A function with any flaw is not analysed, but a flaw is an error only where every LLVM from 14 to
//! 22 refuses it. The others are doubts, such as an unknown instruction that may end its block.

mod flow;
mod intrinsics;
mod module;
mod types;

pub use flow::is_available;

use super::Llvm;
use super::fix::Analysis;
use super::flow::Flow;
use super::ir::{Flaw, Function, Item, Signature};
use super::view::{ModuleView, Unit};
use crate::language::Context;
use crate::report::{Code, Finding, Reason};

/// The function's flow if it is well formed; else its flaws, in the order of the text.
pub fn verified_flow(
    item: &Item,
    function: &Function,
    signature: &Signature,
) -> Result<Flow, Box<[Flaw]>> {
    let mut flaws = function.flaws.clone();
    if item.has_errors {
        return Err(flaws.into());
    }
    let read =
        function.instructions().filter(|value| function.misread.binary_search(value).is_err());
    flaws.extend(
        read.filter_map(|value| types::check(function, signature, value).err().map(|it| *it)),
    );
    let flow = flow::check(function, &mut flaws);
    flaws.sort_by_key(|flaw| flaw.span);
    flow.filter(|_| flaws.is_empty()).ok_or_else(|| flaws.into())
}

/// Reports the item's unknown words and errors, and says so if its function is not analysed.
pub fn analyse(unit: &Unit, context: &Context<'_, Llvm>, analysis: &mut Analysis) {
    let (item, module) = (&unit.item, ModuleView::new(context));
    item.remarks.iter().for_each(|remark| analysis.report(remark.clone()));
    let Some(function) = item.function().filter(|_| !item.has_errors) else { return };
    let (flaws, misfits) = (unit.flaws(), module::check(&module, function));
    if flaws.is_empty() && misfits.is_empty() {
        return;
    }
    let has_synonyms = module::has_type_synonyms(&module, item);
    let sure = flaws.iter().filter(|flaw| !(flaw.compares_types && has_synonyms));
    let mut errors: Vec<Finding> = sure.filter_map(|flaw| flaw.error.clone()).collect();
    if let Some(first) = errors.first_mut() {
        first.reasons.push(Reason::not_analysed(&item.text, item.name));
    } else if let Some(flaw) = flaws.first() {
        let cause = if flaw.compares_types { "gives one type two names" } else { flaw.cause };
        let message = format!("`{}` is not analysed: it {cause}", &item.text[item.name]);
        analysis.report(Finding::new(Code::NotAnalysed, flaw.span, message));
    }
    errors.extend(misfits.into_iter().filter(|_| !has_synonyms));
    errors.into_iter().for_each(|error| analysis.report(error));
}

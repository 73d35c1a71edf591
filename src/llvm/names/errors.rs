//! Module-level names that are defined never or twice, where LLVM refuses that.

use std::cmp::Ordering;

use crate::language::Context;
use crate::llvm::Llvm;
use crate::llvm::fix::Analysis;
use crate::llvm::ir::{Item, name};
use crate::report::{Code, Finding, Place, Reason, prose};
use crate::text::Span;

pub fn analyse(item: &Item, context: &Context<'_, Llvm>, analysis: &mut Analysis) {
    if item.has_errors {
        return;
    }
    let undefined = |span, name: &str| {
        Finding::new(Code::UndefinedName, span, format!("`{name}` is not defined"))
    };
    let duplicate = |span: Span, first| {
        let message = format!("`{}` is defined twice", &item.text[span]);
        let reason = Reason { place: first, text: prose!("the first definition") };
        Finding::new(Code::DuplicateName, span, message).because([reason])
    };
    let own = item.name_at(item.name);
    if !item.name.is_empty()
        && !name::may_repeat(&own)
        && context.first_definition(&own).is_some_and(|first| first.order == Ordering::Less)
    {
        analysis.report(duplicate(item.name, Place::Definition(own.into())));
    }
    for &span in &item.references {
        let name = item.name_at(span);
        // `llvm-cxxfilt` demangles a global, but not the definition of its own comdat.
        if span.is_empty() && name::is_demangled(&name) {
            continue;
        }
        // Intrinsics need no declaration since LLVM 21, and a missing group is taken as empty.
        if !name.starts_with("@llvm.") && !name.starts_with('#') && context.is_undefined(&name) {
            analysis.report(undefined(span, &name));
        }
    }
}

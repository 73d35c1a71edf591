//! `index-simplifies`: a chain of integer operations has a simpler form.
//!
//! ```mlir
//! %q = arith.divui %t, %c16 : index
//! %r = arith.remui %t, %c16 : index
//! %m = arith.muli %q, %c16 : index
//! %s = arith.addi %m, %r : index   // is `%t`
//! ```
//!
//! The fix gives the uses to a value that exists, or writes a constant or fewer operations under the
//! same name. A form may have been found by a guess, so there is no finding unless the checker
//! proves it.

use super::{Findings, quoted};
use crate::mlir::chain::Simpler;
use crate::mlir::rewrite::Computation;
use crate::mlir::syntax::{OpId, Value};
use crate::mlir::view::View;
use crate::report::{Code, Finding, HintKind};

pub(super) fn find(view: &mut View<'_>, found: &mut Findings, id: OpId) -> Option<()> {
    found.chains.may_simplify(view, id).then(|| search(view, found, id))?
}

/// For an operation that is known to be worth it.
pub(super) fn search(view: &mut View<'_>, found: &mut Findings, id: OpId) -> Option<()> {
    let Simpler { results, fix, reasons, freed } = found.chains.simplest(view, id)?;
    let (tree, span) = (view.tree, view.tree.span_of(view.tree.without_location(id)));
    let is_whole = results.iter().all(Option::is_some);
    // An unused result has no form, and the others then need their names.
    let notation = |(value, it): (Value, &Option<Computation>)| {
        let form = it.as_ref()?.notation(tree);
        Some(if is_whole { form } else { format!("{} = {form}", tree.name_of(value)) })
    };
    let forms: Vec<String> = tree.result_values(id).zip(&results).filter_map(notation).collect();
    let text = quoted(&forms.join(", "));
    let (message, title) = match results[..] {
        [Some(Computation::Constant(..))] => ("this is always", "Replace by"),
        [_] => ("this simplifies to", "Simplify to"),
        _ if !is_whole => ("this simplifies to", "Simplify to"),
        _ => ("these results are", "Simplify to"),
    };
    // This fix removes those operations, and with them their own findings.
    let removed = freed.iter().filter(|_| fix.is_some());
    found.superseded.extend(removed.map(|&op| tree.span(tree.op(op).name).start));
    let finding = Finding::new(Code::IndexSimplifies, span, format!("{message} `{text}`"));
    found.offer(finding.because(reasons), format!("{title} `{text}`"), fix);
    found.hint(HintKind::Map, span.end, if is_whole { format!("= {text}") } else { text });
    Some(())
}

//! `map-simplifies`: a result of a map, or a subscript, has a simpler form for all operands.
//!
//! ```mlir
//! affine_map<(d0) -> ((d0 floordiv 4) * 4 + d0 mod 4)>   // is `d0`
//! ```
//!
//! The fix changes the text where it stands, so an alias changes for all its uses.

use super::{Findings, quoted};
use crate::affine::{Notation, Parsed, Proof};
use crate::mlir::body::Written;
use crate::mlir::check::check;
use crate::mlir::rewrite::{Change, Rewrite};
use crate::mlir::view::View;
use crate::report::{Code, Finding, HintKind, Reason, prose};
use crate::text::Span;

pub(super) fn find(view: &mut View<'_>, found: &mut Findings, written: &Written) {
    let (tree, parsed) = (view.tree, &written.parsed);
    for (index, result) in parsed.results.iter().enumerate() {
        if found.covered.contains(&result.span.start) {
            continue;
        }
        let Some(simpler) = view.queries().simplify_written(parsed, &result.expr) else { continue };
        let text = quoted(&parsed.show(&tree.text, simpler.expr()));
        let within = if parsed.notation == Notation::Xla { " within the domain" } else { "" };
        let mut message = format!("this simplifies to `{text}`{within}");
        for assumption in simpler.assumptions(&|var| parsed.name(&tree.text, var)) {
            message += &format!("; {assumption}");
        }
        let finding = Finding::new(Code::MapSimplifies, result.span, message)
            .because(domain_reasons(&tree.text, parsed, simpler.proof()));
        let change = Change::Replace { index, by: simpler.expr().clone() };
        let fix = check(view, Rewrite::Everywhere { first: written.first, change });
        let is_told = tree.op_at(written.first).is_some_and(|id| found.hinted.contains(&id));
        if !simpler.is_quiet() && !is_told {
            found.hint(HintKind::Map, result.span.end, format!("= {text}"));
        }
        found.offer_as(simpler.is_quiet(), finding, format!("Simplify to `{text}`"), fix);
    }
}

/// The parts of an XLA map's domain that the proof uses.
fn domain_reasons(text: &str, parsed: &Parsed, proof: &Proof) -> Vec<Reason> {
    let used = proof.premises().iter().filter_map(|&index| parsed.constraints.get(index));
    let mut spans: Vec<Span> = used.map(|constraint| constraint.1).collect();
    spans.dedup();
    spans.into_iter().map(|span| Reason::at(span, prose!("`{}`", quoted(&text[span])))).collect()
}

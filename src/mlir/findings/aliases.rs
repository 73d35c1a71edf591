//! Two aliases that are the same function.

use super::{Finder, simplified};
use crate::mlir::body::{Stands, Written};
use crate::mlir::fix::Fix;
use crate::mlir::item::function_name;
use crate::report::{Code, Finding, Place, Reason, prose};

impl Finder<'_> {
    pub(super) fn duplicate_alias(&mut self, written: &Written) -> Option<()> {
        let Stands::AsAlias(id) = written.stands else { return None };
        let (tree, function) = (&self.body.tree, function_name(written)?);
        let earlier = &self
            .context
            .first_definition(&function)
            .filter(|found| found.order.is_lt())?
            .item
            .body;
        let (kept, into) = earlier.written.iter().find_map(|other| match other.stands {
            Stands::AsAlias(id) if function_name(other)? == function => {
                Some((other.parsed.map(), earlier.tree.word(earlier.tree.op(id).name)))
            }
            _ => None,
        })?;
        let name = tree.word(tree.op(id).name);
        // A name that is defined twice is an error of its own.
        if name == into || self.context.lookup(name)?.order.is_ne() {
            return None;
        }
        let proof = written.parsed.map().same_function(&kept, self.context.budget())?;
        let reason = Reason {
            place: Place::Definition(into.into()),
            text: prose!("`{}` is defined here", into),
        };
        let message = format!("`{name}` is the same function as `{into}`");
        let finding = Finding::new(Code::AliasDuplicate, tree.span(tree.op(id).name), message);
        // The same round may simplify the alias that is kept.
        let resizes = written.parsed.results.iter().zip(&kept.results).any(|(own, other)| {
            let simpler = simplified(&written.parsed, other, self.context);
            let mut forms = std::iter::once(other).chain(simpler.as_ref().map(|it| it.expr()));
            forms.any(|form| self.would_resize(written, &own.expr, form))
        });
        if resizes {
            self.analysis.report(finding.because([reason]));
            return Some(());
        }
        let fix = Fix::merge(&proof, written.span, into.into(), kept);
        self.analysis.offer(
            finding.because([reason]),
            format!("Merge `{name}` into `{into}`"),
            fix,
        );
        Some(())
    }
}

//! Shows that a rewrite needs a flag, by a run in which it would be wrong without it.

use super::run::either;
use super::{Run, Witness};
use crate::llvm::facts::{Facts, FlagUse, Ignored};
use crate::llvm::rewrite::Rewrite;
use crate::prove::bits::{Pred, Term};
use crate::report::{Reason, prose};

/// The reasons for these flags. One is called necessary only if the rewrite is refuted without that
/// flag, with all else kept. That a proof used it is not enough: another flag may do as well.
pub fn flag_reasons(facts: &Facts<'_>, rewrite: &Rewrite, uses: Vec<FlagUse>) -> Vec<Reason> {
    let differs = |run: &Run<'_, '_>| {
        let (old, new) = (run.lanes(rewrite.target)?, run.replacement(rewrite)?);
        let in_lane = |(old, new): (&Term, &Term)| old.compare(Pred::Eq, new).holds().not();
        old.iter().zip(&new).map(in_lane).reduce(|a, b| either(&a, &b))
    };
    let is_necessary =
        |&ignored: &Ignored| Witness::find(facts, rewrite.target, Some(ignored), &differs).is_ok();
    let reason = |FlagUse { mut reason, removals }| {
        if removals.iter().all(is_necessary) {
            reason.text = reason.text.then(prose!("; without that, this would not follow"));
        }
        reason
    };
    uses.into_iter().map(reason).collect()
}

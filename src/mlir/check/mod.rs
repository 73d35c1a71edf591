//! The checker: the only way from a [`Rewrite`] to a fix.
//!
//! # Model
//!
//! A fix must *refine* the program: every run that was defined gives the same results, at each
//! width of `index`. And what `mlir-opt` accepted, it must still accept.
//!
//! # Why it is sound
//!
//! Neither the rule that proposed a rewrite nor the writer is trusted. The checker has the rewrite
//! written, and reads the new text back with the reader that reads the user's text. If that reader
//! does not know the new operation, or finds it ill-typed, the rewrite is refused. Otherwise the
//! checker lowers what it has read, and proves it against the original, under premises that it
//! gathers itself. A rewrite that writes no new operation, such as the removal of a loop, is proved
//! from the condition that it rests on.
//!
//! The verifier also has rules that reach beyond one operation. Each is checked here:
//!
//! | rule | where |
//! | --- | --- |
//! | a symbol of `affine.apply` is not a dimension | [`SymbolRule`](super::symbols::SymbolRule) |
//! | a bare dimension sizes a `linalg` loop, or makes a layout the identity | [`spelling`] |
//! | equal types stay equal, and every use of an alias has a definition | [`chunk`] |
//! | names are unique, and blocks end with a terminator | [`regions`], [`computation`], [`results`] |
//! | the text of an operation of the user's own dialect is not known | [`own`] |
//! | an operand of an affine operation stays a dimension or a symbol | [`results`] |
//! | a name has one role in a list of subscripts | [`roles`] |
//! | some operands have rules only while they are constants | [`constants`] |
//!
//! Several fixes may be applied together. Each refines one value of the original program, and
//! refinements compose. Where a proof rests on the rest of a list, the fix claims the whole list.

mod accesses;
mod chunk;
mod computation;
mod constants;
mod everywhere;
mod own;
mod read_back;
mod regions;
mod results;
mod roles;
mod site;
mod spelling;
#[cfg(test)]
mod tests;

pub use chunk::Chunks;
pub use computation::BitProofs;

use super::rewrite::{Change, Computation, Rewrite};
use super::site::Site;
use super::syntax::OpId;
use super::view::View;
use super::write::{Patch, write};
use crate::text::Span;

/// A rewrite whose text has been checked. Its fields are private, so only this module makes one.
#[derive(Debug)]
pub struct Proved<T> {
    rewrite: T,
    patch: Patch,
    reach: Reach,
}

pub type Fix = Proved<Rewrite>;

/// The text that a fix needs for itself while it is applied.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Reach {
    Within(Span),
    /// Only its own edits, which lie far apart.
    Scattered,
    /// It goes on in the other items of the chunk, by way of [`Chunks`].
    Chunk,
}

/// Why a rewrite is no fix, for `--log debug`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
struct Refusal(&'static str);

type Checked<T> = Result<T, Refusal>;

const UNWRITABLE: Refusal = Refusal("it cannot be written there");
const UNREADABLE: Refusal = Refusal("its text does not read back as a valid operation");
const UNPROVED: Refusal = Refusal("its text is not proved to refine the original");
const SYMBOL_RULE: Refusal = Refusal("a symbol of `affine.apply` might become a dimension");

fn require(holds: bool, otherwise: Refusal) -> Checked<()> {
    if holds { Ok(()) } else { Err(otherwise) }
}

impl Fix {
    pub fn patch(&self) -> &Patch {
        &self.patch
    }

    pub fn reach(&self) -> Reach {
        self.reach
    }

    pub fn is_merge(&self) -> bool {
        matches!(self.rewrite, Rewrite::MergeAlias { .. })
    }
}

pub fn check(view: &mut View<'_>, rewrite: Rewrite) -> Option<Fix> {
    confirm(view, rewrite).flatten()
}

/// Like `check`, but it gives `Some(None)` for a rewrite that is proved and may not be written.
pub fn confirm(view: &mut View<'_>, rewrite: Rewrite) -> Option<Option<Fix>> {
    logged(view, rewrite).map(|(fix, _)| fix)
}

/// Like `confirm`, with the bit-vector proofs, from which a finding takes its reasons.
pub fn check_computation(
    view: &mut View<'_>,
    op: OpId,
    by: Computation,
) -> Option<(Option<Fix>, BitProofs)> {
    let (fix, proofs) = logged(view, Rewrite::Compute { op, by })?;
    Some((fix, proofs?))
}

fn logged(view: &mut View<'_>, rewrite: Rewrite) -> Option<(Option<Fix>, Option<BitProofs>)> {
    let log = |Refusal(why): &Refusal| {
        tracing::debug!(target: "foldlens", "refused a rewrite, since {why}: {rewrite:?}");
    };
    let patch = write(view, &rewrite).ok_or(UNWRITABLE).inspect_err(log).ok()?;
    let (reach, proofs) = check_patch(view, &rewrite, &patch).inspect_err(log).ok()?;
    let allowed = own::check(view.tree, &rewrite, &patch)
        .and(constants::check(view, &rewrite))
        .and(roles::check(view, &rewrite, &patch));
    let is_writable = allowed.inspect_err(log).is_ok();
    Some((is_writable.then_some(Proved { rewrite, patch, reach }), proofs))
}

fn check_patch(
    view: &mut View<'_>,
    rewrite: &Rewrite,
    patch: &Patch,
) -> Checked<(Reach, Option<BitProofs>)> {
    let reach = match *rewrite {
        Rewrite::Everywhere { first, ref change } => everywhere::check(view, first, change, patch)?,
        Rewrite::MergeAlias { first, ref into } => everywhere::check_merge(view, first, into)?,
        _ if !view.has_context() => return Err(Refusal("the item's structure is only a guess")),
        Rewrite::AtSite { site, ref change, is_composed } => {
            site::check(view, site, change, is_composed, patch)?
        }
        Rewrite::DropExtremum { op, ref losers } => {
            let change = Change::Remove { indices: losers.clone() };
            site::check(view, Site::only(op), &change, false, patch)?
        }
        Rewrite::KeepBranch { op, outcome } => {
            regions::check_branch(view, op, outcome).map(|()| Reach::Within(patch.span()))?
        }
        Rewrite::RemoveLoop { op, counter } => {
            regions::check_loop(view, op, counter).map(|()| Reach::Within(patch.span()))?
        }
        Rewrite::Results { op, ref by } => results::check(view, op, by, patch)?,
        Rewrite::SetInBounds { op, .. } => accesses::check_in_bounds(view, op, patch)?,
        Rewrite::ConstantMask { op, .. } => accesses::check_constant_mask(view, op, patch)?,
        Rewrite::DropMask { op, is_full: true } => accesses::check_unmasked(view, op, patch)?,
        Rewrite::DropMask { op, is_full: false } => accesses::check_skipped(view, op)?,
        Rewrite::Compute { op, ref by } => return computation::check(view, op, by, patch),
    };
    Ok((reach, None))
}

//! What is proved on demand at one place of LLVM IR: changes of flags, and a finding as a pair.

use super::diagnostics::Grader;
use super::job::cancellable;
use super::view::View;
use super::{Cancel, Cancelled, Diagnostic, Document, LanguageId, Pair, Snapshot};
use crate::language::{Context, Module};
use crate::llvm::{Llvm, extract, flags, pairs};
use crate::report::{Code, Finding};
use crate::text::{Edit, Span};

/// An edit that is the author's choice, so that `fix` never makes it.
pub struct FlagChange {
    pub title: String,
    pub edits: Vec<Edit>,
}

impl FlagChange {
    fn placed((title, edits): (String, Vec<Edit>), start: u32) -> Self {
        Self { title, edits: edits.into_iter().map(|edit| edit.shifted(start)).collect() }
    }
}

impl Snapshot {
    /// Runs `work` on the item at `offset`, if that is LLVM IR.
    fn in_item<T>(
        &self,
        offset: u32,
        cancel: &Cancel,
        work: impl FnOnce(&View<'_, Llvm>, usize) -> Option<T>,
    ) -> Result<Option<T>, Cancelled> {
        let Self::Llvm(version) = self else { return Ok(None) };
        cancellable(cancel, || work(&View::new(version, cancel), version.item_at(offset)?))
    }

    /// Adds the flags that hold of the instruction at `offset`.
    pub fn added_flags(
        &self,
        offset: u32,
        cancel: &Cancel,
    ) -> Result<Option<FlagChange>, Cancelled> {
        self.in_item(offset, cancel, |view, index| {
            let (placed, context) = (view.item(index), Context::new(view, index));
            let change = flags::with_flags(placed.item, &context, offset - placed.start)?;
            Some(FlagChange::placed(change, placed.start))
        })
    }

    /// Drops the flags for which the target at `span` is refuted, with the diagnostic that says so.
    pub fn dropped_flags(
        &self,
        span: Span,
        cancel: &Cancel,
    ) -> Result<Option<(FlagChange, Diagnostic)>, Cancelled> {
        self.in_item(span.start, cancel, |view, index| {
            let placed = view.item(index);
            let finding = finding_at(view, index, span, |code| code == Code::RefinementFails)?;
            let diagnostic = Grader::new(view).diagnostic(index, &finding, None)?;
            let change = pairs::without_flags(placed.item, &Context::new(view, index))?;
            Some((FlagChange::placed(change, placed.start), diagnostic))
        })
    }

    /// Where a finding at `span` begins that can be extracted.
    pub fn extractable(&self, span: Span, cancel: &Cancel) -> Result<Option<u32>, Cancelled> {
        self.in_item(span.start, cancel, |view, index| {
            let finding = finding_at(view, index, span, extract::is_extractable)?;
            Some(view.item(index).start + finding.span.start)
        })
    }

    /// The finding of the instruction at `offset` as a pair that is proved; or why there is none.
    pub fn extract(
        &self,
        offset: u32,
        cancel: &Cancel,
    ) -> Result<Result<String, String>, Cancelled> {
        let version = match self.llvm("extract") {
            Ok(version) => version,
            Err(cause) => return Ok(Err(cause)),
        };
        let check = |text: &str| {
            let document = Document::new(LanguageId::Llvm, text.into(), version.settings.clone());
            let snapshot = document.snapshot();
            let pair = Pair::in_one(snapshot.functions_to_pair().ok()?).ok()?.pop()?;
            pair.source.verify().and(pair.target.verify()).ok()?;
            let verdict = pair.check(cancel);
            cancel.stop_if_cancelled();
            verdict.ok()?.ok()
        };
        let extracted = self.in_item(offset, cancel, |view, index| {
            let finding = finding_at(view, index, Span::at(offset), extract::is_extractable)?;
            let (placed, context) = (view.item(index), Context::new(view, index));
            let pair =
                extract::extract(placed.item, &context, (finding.code, finding.span.start), &check);
            let line = version.source.line_of(placed.start + finding.span.start) + 1;
            let name = pairs::defined_function(placed.item)?;
            let heading = format!("In `{name}`, on line {line}, {}.", finding.message);
            Some(match pair {
                Some(pair) => Ok(format!("; {}\n\n{pair}", heading.replace(['\n', '\r'], " "))),
                None => Err(format!("{}, but no small pair for that is proved", finding.message)),
            })
        })?;
        let none = "no decided or simpler compare, and no `always-poison`, is found here";
        Ok(extracted.unwrap_or_else(|| Err(none.into())))
    }
}

/// The first finding of these codes whose instruction meets `span`.
fn finding_at(
    view: &View<'_, Llvm>,
    index: usize,
    span: Span,
    is_wanted: fn(Code) -> bool,
) -> Option<Finding> {
    let placed = view.item(index);
    let function = placed.item.item.function()?;
    let is_here = |finding: &Finding| {
        let instruction = function.instruction_at(finding.span.start);
        instruction.map_or(finding.span, |it| function[it].span).shifted(placed.start).meets(span)
    };
    let analysis = view.analyses(index..index + 1, &|_, _| {}).pop()?;
    let mut findings = analysis.entries.iter().map(|entry| &entry.finding);
    findings.find(|finding| is_wanted(finding.code) && is_here(finding)).cloned()
}

//! The pairs of a log: each function with its previous dump, where a pass changed it.

use rustc_hash::FxHashMap;

use super::log::{Banner, Change, Dump, Moment, bare_name};
use super::refinement::PairedFunction;
use super::view::View;
use super::{Cancel, Pair, Refinement, Snapshot};
use crate::language::Module;
use crate::llvm::{Llvm, pairs};
use crate::text::Span;
use crate::text::is_called;

/// What a log says of the way from one dump of a function to the next.
pub struct Transition<'a> {
    /// The pass that made the change; or, if `is_before_pass`, the one after those that did.
    pub pass: &'a str,
    pub is_before_pass: bool,
    /// That of the banner which names the pass, from 1.
    pub line: u32,
    /// The passes in between whose dumps show only a loop. They may have made the change.
    partial_dumps: usize,
    /// Whether the pass is known to have seen nothing but this function.
    is_local: bool,
    /// Whether one of the two dumps leaves out its module.
    pub(super) has_fragment: bool,
}

impl Snapshot {
    /// Whether its pairs are those of a log. One dump alone may still hold `@src` and `@tgt`.
    pub fn has_passes(&self) -> bool {
        self.is_log() && super::log::banners(self.source().text()).nth(1).is_some()
    }

    /// The name of the function of LLVM IR whose item holds `offset`.
    pub fn function_at(&self, offset: u32) -> Option<String> {
        let Self::Llvm(version) = self else { return None };
        pairs::defined_function(version.items[version.item_at(offset)?].tree()).map(String::from)
    }

    /// In the order of the log, for all functions or for the one that is named.
    pub fn pairs_of_log(&self, function: Option<&str>) -> Result<Vec<Pair<'_>>, String> {
        let (version, never) = (self.llvm("prove")?, Cancel::default());
        let (view, dumps) = (View::new(version, &never), self.dumps());
        let first_item = |dump: &Dump<'_>| version.item_at(dump.banner.span.start).unwrap_or(0);
        // Each dump by its banner, with the last dump of a whole module before it if it is none.
        let (mut by_banner, mut last_whole) = (FxHashMap::default(), None);
        for dump in &dumps {
            let is_fragment = pairs::is_fragment(&view, first_item(dump));
            last_whole = if is_fragment { last_whole } else { Some(first_item(dump)) };
            by_banner.insert(dump.banner.span, (dump, is_fragment, last_whole));
        }
        let side = |banner: Span, name: &str| {
            let &(dump, is_fragment, whole) = by_banner.get(&banner)?;
            let (item, name) = definition(&view, first_item(dump), name)?;
            // A log may hold several compilations.
            let whole_module = whole.filter(|&it| is_fragment && view.resolve(it, &name).is_some());
            Some((PairedFunction { name, version, item, whole_module }, dump, is_fragment))
        };
        let mut found = Vec::new();
        for dump in &dumps {
            let wanted = dump.functions.iter().filter(|it| {
                it.change == Change::Changed
                    && function.is_none_or(|name| is_called(it.name, bare_name(name)))
            });
            found.extend(wanted.filter_map(|changed| {
                let (source, earlier, was_fragment) = side(changed.since?, changed.name)?;
                let (target, _, is_fragment) = side(dump.banner.span, changed.name)?;
                let (named, is_before_pass) = match (earlier.banner.moment, dump.banner.moment) {
                    (_, Moment::After) => (dump, false),
                    (Moment::Before, _) => (earlier, false),
                    _ => (dump, true),
                };
                let transition = Transition {
                    pass: named.banner.pass,
                    is_before_pass,
                    line: version.source.line_of(named.banner.span.start) + 1,
                    partial_dumps: changed.partial_dumps,
                    is_local: !is_before_pass && named.unit().is_some() && !is_wide(&named.banner),
                    has_fragment: was_fragment || is_fragment,
                };
                Some(Pair { source, target, transition: Some(transition) })
            }));
        }
        if found.is_empty() {
            let what = function.map_or("a function".into(), |it| format!("`@{}`", bare_name(it)));
            return Err(format!("no pair: the log does not show {what} before and after a change"));
        }
        Ok(found)
    }
}

/// The item and the name of the function `bare` in the chunk of item `near`.
fn definition(view: &View<'_, Llvm>, near: usize, bare: &str) -> Option<(usize, String)> {
    view.chunk(near).find_map(|item| {
        let unit = view.item(item).item;
        let name = pairs::defined_function(unit)?;
        (bare_name(&unit.item.text[unit.item.name]) == bare).then(|| (item, name.into()))
    })
}

/// Whether the pass ran on the module, or on a part of its call graph.
fn is_wide(banner: &Banner<'_>) -> bool {
    banner.unit.is_some_and(|unit| unit.starts_with(['[', '(']))
}

impl Transition<'_> {
    /// A pass that sees a function's callers may rightly change what it does for other inputs.
    pub(super) fn judge(&self, verdict: Refinement) -> Refinement {
        match verdict {
            Refinement::Refuted(found) if !self.is_local => Refinement::Unknown(format!(
                "{}, but the pass may know the callers and globals",
                pairs::failure(&found)
            )),
            verdict => verdict,
        }
    }

    /// Such as `InstCombinePass (line 8)`.
    pub fn culprit(&self) -> String {
        let lead = if self.is_before_pass { "a pass before " } else { "" };
        let others = if self.partial_dumps > 0 { " or a loop pass before it" } else { "" };
        format!("{lead}{} (line {}){others}", self.pass, self.line)
    }
}

/// A few sentences on the verdicts of a log's first pairs.
pub fn summary_of_log(pairs: &[Pair<'_>], verdicts: &[Refinement]) -> String {
    let rows = || {
        let rows = pairs.iter().zip(verdicts);
        rows.filter_map(|(pair, verdict)| Some((pair, pair.transition.as_ref()?, verdict)))
    };
    let unknown = || rows().filter(|row| matches!(row.2, Refinement::Unknown(_)));
    let proved = verdicts.iter().filter(|it| matches!(it, Refinement::Proved(_))).count();
    let (checked, open) = (verdicts.len(), unknown().count());
    let first_wrong = rows().find_map(|(pair, transition, verdict)| match verdict {
        Refinement::Refuted(found) => Some(format!(
            "The first pass found to go wrong is {}, on `{}`: {}.",
            transition.culprit(),
            pair.target.name,
            pairs::failure(found)
        )),
        _ => None,
    });
    let mut sentences = vec![
        first_wrong.unwrap_or_else(|| "No pass is found to go wrong.".into()),
        format!("Changes: {proved} proved, {} refuted, {open} unknown.", checked - proved - open),
    ];
    if unknown().any(|row| row.1.has_fragment) {
        sentences.push("Some dumps lack their module, which `-print-module-scope` adds.".into());
    }
    sentences.join("\n")
}

//! A version as one job sees it, and the rule for when an item's analysis still holds.

use std::cmp::Reverse;
use std::hash::{DefaultHasher, Hash, Hasher};
use std::ops::Range;
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};

use tracing::span::EnteredSpan;

use super::index::Index;
use super::item::{Cached, Seen};
use super::job::contained;
use super::parallel;
use super::version::Version;
use crate::language::{Analysis, Context, Conventions, Language, Module, Placed, Resolved};
use crate::prove::{Budget, Cancel};
use crate::query::Memo;
use crate::report::{Place, TokenKind};
use crate::text::Span;

/// Items of fewer bytes are analysed in the order of the text.
const SMALL_ITEM_BYTES: usize = 4096;

pub struct View<'a, L: Language> {
    pub version: &'a Version<L>,
    pub index: &'a Index,
    cancel: &'a Cancel,
}

pub type Analysed<L> = Arc<Analysis<<L as Language>::Fix>>;

impl<'a, L: Language> View<'a, L> {
    pub fn new(version: &'a Version<L>, cancel: &'a Cancel) -> Self {
        Self { version, index: version.index(), cancel }
    }

    pub fn all(&self) -> Range<usize> {
        0..self.version.items.len()
    }

    /// The items that may have findings, in order.
    pub fn unquiet(&self) -> Vec<usize> {
        self.index.quiet.others(self.version.items.len(), self.budget())
    }

    /// Analyses the whole document, and gives the items that have findings.
    pub fn findings(&self, progress: &(dyn Fn(usize, usize) + Sync)) -> Vec<(usize, Analysed<L>)> {
        let items = self.unquiet();
        let analysed = items.iter().copied().zip(self.analyses(items.iter().copied(), progress));
        let found: Vec<_> = analysed.filter(|(_, analysis)| !analysis.entries.is_empty()).collect();
        self.index.quiet.record(self.budget(), found.iter().map(|&(index, _)| index).collect());
        // Only now, so that an edited item finds the answers that its last version held.
        self.version.memo.sweep();
        found
    }

    /// The analyses of these items. `progress` hears how many of the stale ones are done.
    pub fn analyses(
        &self,
        items: impl Iterator<Item = usize> + Clone,
        progress: &(dyn Fn(usize, usize) + Sync),
    ) -> Vec<Analysed<L>> {
        let known: Vec<_> = items.clone().map(|index| self.known_analysis(index)).collect();
        let stale = items.zip(&known).filter(|(_, known)| known.is_none());
        let mut stale: Vec<_> = stale.map(|(index, _)| index).enumerate().collect();
        stale.sort_by_key(|&(_, index)| self.rank(index));
        let done = AtomicUsize::new(0);
        let mut fresh = parallel::map(&stale, |&(position, index)| {
            let analysis = self.analyse(index);
            progress(done.fetch_add(1, Ordering::Relaxed) + 1, stale.len());
            (position, analysis)
        });
        fresh.sort_by_key(|&(position, _)| position);
        let mut fresh = fresh.into_iter().map(|(_, analysis)| analysis);
        known.into_iter().filter_map(|analysis| analysis.or_else(|| fresh.next())).collect()
    }

    /// The order in which items are analysed, chosen to keep all cores busy.
    fn rank(&self, index: usize) -> (Reverse<usize>, usize) {
        let item = &self.version.items[index];
        if L::is_in_log(item.state) {
            // Dumps that follow each other are alike, so threads that took them together would wait
            // for the same item or prove the same things.
            (Reverse(0), index.reverse_bits())
        } else {
            // A large item that began last would leave the other cores idle.
            (Reverse(item.text.len() / SMALL_ITEM_BYTES), 0)
        }
    }

    /// The item's cached analysis, if all that it rests on is unchanged.
    pub fn known_analysis(&self, index: usize) -> Option<Analysed<L>> {
        let now = (self.index.stamp, index);
        let holds = |cached: &Cached<L>| {
            cached.understood.is_none_or(|was| was == self.is_understood(index))
                && cached.lookups.iter().all(|(name, seen)| *seen == self.see(index, name))
        };
        let mut kept = self.version.items[index].cached();
        let cached = (kept.iter_mut().rev())
            .find(|it| it.budget == self.budget() && (it.verified == now || holds(it)))?;
        cached.verified = now;
        Some(cached.analysis.clone())
    }

    fn analyse(&self, index: usize) -> Analysed<L> {
        let item = &self.version.items[index];
        let _only_job = item.analysing.take(self.cancel);
        if let Some(meanwhile) = self.known_analysis(index) {
            return meanwhile;
        }
        let _logged = self.logging(index);
        let context = Context::new(self, index);
        let analysis = contained(|| self.cancel.watching(|| L::analyse(item.tree(), &context)));
        let mut analysis = analysis.unwrap_or_else(|message| {
            let mut failed = Analysis::default();
            failed.report(item.failure(message));
            failed
        });
        analysis.entries.sort_by_key(|entry| entry.finding.span.start);
        let analysis = Arc::new(analysis);
        let record = context.into_record();
        let seen = |name: Arc<str>| {
            let seen = self.see(index, &name);
            (name, seen)
        };
        item.keep(Cached {
            analysis: analysis.clone(),
            budget: self.budget(),
            lookups: record.names.into_iter().map(seen).collect(),
            understood: record.understood,
            verified: (self.index.stamp, index),
            _answers: record.answers,
        });
        analysis
    }

    /// Until this is dropped, the thread's log names the line on which the item's code begins.
    pub fn logging(&self, index: usize) -> EnteredSpan {
        let line = || {
            let tokens = L::tokens(self.version.items[index].tree());
            let code = tokens.iter().find(|token| token.kind != TokenKind::Comment);
            let start = self.version.starts[index] + code.map_or(0, |token| token.span.start);
            self.version.source.line_of(start) + 1
        };
        tracing::debug_span!("item", line = line()).entered()
    }

    fn see(&self, from: usize, name: &str) -> Option<Seen> {
        let Resolved { item, is_ambiguous } = self.resolve(from, name)?;
        let interface = self.index.items[item].interface.clone();
        let redefinitions = is_ambiguous.then(|| {
            let mut hasher = DefaultHasher::new();
            for &later in self.index.redefinitions(from, name) {
                self.index.items[later as usize].interface.hash(&mut hasher);
            }
            hasher.finish()
        });
        Some(Seen { interface, order: item.cmp(&from), redefinitions })
    }

    /// Where in the document a place named by item `index` is.
    pub fn locate(&self, index: usize, place: &Place) -> Option<Span> {
        match place {
            Place::Span(span) => Some(span.shifted(self.version.starts[index])),
            Place::Definition(name) => {
                let Placed { summary, start, .. } = self.item(self.resolve(index, name)?.item);
                let definition = summary.defines.iter().find(|found| found.name == *name)?;
                Some(definition.span.shifted(start))
            }
        }
    }
}

impl<L: Language> Module<L> for View<'_, L> {
    fn text(&self) -> &str {
        self.version.source.text()
    }

    fn item(&self, index: usize) -> Placed<'_, L> {
        let item = &self.version.items[index];
        Placed { item: item.tree(), summary: item.summary(), start: self.version.starts[index] }
    }

    fn chunk(&self, index: usize) -> Range<usize> {
        self.index.chunk(index)
    }

    fn extent(&self, index: usize) -> Range<usize> {
        self.index.extent(index)
    }

    fn resolve(&self, from: usize, name: &str) -> Option<Resolved> {
        self.index.find(from, name)
    }

    fn redefinitions(&self, from: usize, name: &str) -> &[u32] {
        self.index.redefinitions(from, name)
    }

    fn is_understood(&self, index: usize) -> bool {
        self.index.is_understood(index)
    }

    fn budget(&self) -> Budget {
        self.version.settings.budget
    }

    fn conventions(&self) -> &Conventions {
        &self.version.settings.conventions
    }

    fn memo(&self) -> &Memo {
        &self.version.memo
    }
}

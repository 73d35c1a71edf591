//! A document's text at one moment, as a list of items.

use std::ops::Range;
use std::sync::{Arc, Mutex, MutexGuard, OnceLock, PoisonError};

use rustc_hash::{FxHashMap, FxHashSet};

use super::index::{Index, repeats_a_name};
use super::item::Item;
use super::job::contained;
use super::{Settings, parallel};
use crate::language::{Language, Nesting};
use crate::query::Memo;
use crate::text::limits::DOCUMENT_BYTES;
use crate::text::{Source, Span};

pub struct Version<L: Language> {
    pub(super) source: Source,
    pub(super) settings: Arc<Settings>,
    pub(super) memo: Arc<Memo>,
    pub(super) starts: Vec<u32>,
    pub(super) items: Vec<Arc<Item<L>>>,
    index: OnceLock<Arc<Index>>,
    earlier: Mutex<Earlier>,
}

/// An index from before some edits, and how many items at the start and at the end they spared.
#[derive(Clone, Default)]
struct Earlier {
    index: Arc<Index>,
    first: usize,
    last: usize,
}

impl<L: Language> Clone for Version<L> {
    fn clone(&self) -> Self {
        Self {
            source: self.source.clone(),
            settings: self.settings.clone(),
            memo: self.memo.clone(),
            starts: self.starts.clone(),
            items: self.items.clone(),
            index: self.index.clone(),
            earlier: Mutex::new(self.earlier().clone()),
        }
    }
}

impl<L: Language> Version<L> {
    pub(super) fn new(text: String, settings: Arc<Settings>) -> Self {
        let mut version = Self {
            source: Source::new(text),
            settings,
            memo: Arc::default(),
            starts: Vec::new(),
            items: Vec::new(),
            index: OnceLock::new(),
            earlier: Mutex::default(),
        };
        version.split_again(0, 0);
        version
    }

    pub(super) fn set_settings(&mut self, settings: Arc<Settings>) {
        if settings.conventions == self.settings.conventions {
            self.settings = settings;
        } else {
            *self = Self::new(self.source.text().to_owned(), settings);
        }
    }

    pub(super) fn is_too_large(&self) -> bool {
        self.source.text().len() > DOCUMENT_BYTES
    }

    /// Only splits; reading and analysing wait until something is asked.
    pub(super) fn edit(&mut self, span: Span, new: &str) {
        let first = self.item_at(span.start).unwrap_or(0).saturating_sub(1);
        let untouched = self.starts.partition_point(|&start| start < span.end).max(first + 1);
        let untouched = untouched.min(self.starts.len());
        for start in &mut self.starts[untouched..] {
            *start = *start - span.len() + new.len() as u32;
        }
        self.source.replace(span, new);
        if let Some(index) = self.index.take() {
            *self.earlier() = Earlier { index, first: usize::MAX, last: usize::MAX };
        }
        self.split_again(first, untouched);
    }

    /// Splits from item `first` until a boundary meets that of an old item from `untouched` on.
    fn split_again(&mut self, first: usize, untouched: usize) {
        if self.is_too_large() {
            self.starts.clear();
            self.items.clear();
            *self.earlier() = Earlier::default();
            return;
        }
        let text = self.source.text();
        let (mut at, mut state) = match first {
            0 => (self.source.content_start(), L::State::default()),
            _ => (self.starts[first], self.items[first].state),
        };
        let (mut pieces, mut kept) = (Vec::new(), untouched);
        loop {
            kept += self.starts[kept..].iter().take_while(|&&start| start < at).count();
            let rest = &text[at as usize..];
            let rejoins = self.starts.get(kept) == Some(&at) && self.items[kept].state == state;
            if rest.is_empty() || rejoins {
                break;
            }
            let (length, next) = contained(|| L::split(rest, state)).unwrap_or((rest.len(), state));
            let length = rest.ceil_char_boundary(length.max(1));
            pieces.push((at, &rest[..length], state));
            (at, state) = (at + length as u32, next);
        }
        let items = self.reusing(first..kept, &pieces);
        let earlier = self.earlier.get_mut().unwrap_or_else(PoisonError::into_inner);
        earlier.first = earlier.first.min(first);
        earlier.last = earlier.last.min(self.items.len() - kept);
        self.starts.splice(first..kept, pieces.iter().map(|&(start, ..)| start));
        self.items.splice(first..kept, items);
    }

    /// Items for these pieces of text; one of the `old` ones where it has the same text. In a log,
    /// equal pieces get one item, so what a pass has left alone is read and analysed once.
    fn reusing(&self, old: Range<usize>, pieces: &[(u32, &str, L::State)]) -> Vec<Arc<Item<L>>> {
        let mut by_text: FxHashMap<&str, Arc<Item<L>>> =
            self.items[old].iter().map(|item| (&*item.text, Arc::clone(item))).collect();
        let mut items = Vec::with_capacity(pieces.len());
        for &(_, text, state) in pieces {
            let new = || Arc::new(Item::new(text, state, &self.settings.conventions));
            items.push(if L::is_in_log(state) {
                let same = by_text.entry(text).or_insert_with(new);
                if same.state != state {
                    *same = new();
                }
                Arc::clone(same)
            } else {
                // Outside a log each is taken once, since it keeps the analysis of one place.
                let same = if by_text.is_empty() { None } else { by_text.remove(text) };
                same.filter(|item| item.state == state).unwrap_or_else(new)
            });
        }
        items
    }

    /// The dump around `offset` as a document of its own, with its offset in this one. Of the other
    /// dumps it reads only the first few, until a repeated name shows that the text is no one module.
    /// `None` outside a log, and once the whole log is read.
    pub(super) fn unread_dump(&self, offset: u32) -> Option<(Self, u32)> {
        let is_unread =
            |&item: &usize| self.index.get().is_none() && L::is_in_log(self.items[item].state);
        let item = self.item_at(offset).filter(is_unread)?;
        repeats_a_name(self.items.iter().map(|item| item.summary())).then_some(())?;
        let begins_dump = |&item: &usize| self.items[item].summary().nesting == Nesting::NewChunk;
        let first = (0..=item).rfind(begins_dump)?;
        let end = (item + 1..self.items.len()).find(begins_dump).unwrap_or(self.items.len());
        let (start, items) = (self.starts[first], self.items[first..end].to_vec());
        let dump = Self {
            source: Source::new(items.iter().map(|item| &*item.text).collect()),
            settings: self.settings.clone(),
            memo: self.memo.clone(),
            starts: self.starts[first..end].iter().map(|own| own - start).collect(),
            items,
            index: OnceLock::new(),
            earlier: Mutex::default(),
        };
        Some((dump, start))
    }

    /// The item that holds `offset`; at the end of the text, the last.
    pub(super) fn item_at(&self, offset: u32) -> Option<usize> {
        self.starts.partition_point(|&start| start <= offset).checked_sub(1)
    }

    pub(super) fn items_meeting(&self, span: Span) -> Range<usize> {
        let first = self.item_at(span.start.saturating_sub(1)).unwrap_or(0);
        first..self.item_at(span.end).map_or(0, |last| last + 1)
    }

    /// Reads the items that are not read yet.
    pub(super) fn index(&self) -> &Index {
        self.index.get_or_init(|| {
            let (first, last) = {
                let earlier = self.earlier();
                (earlier.first, earlier.last)
            };
            let changed = &self.items[first..self.items.len() - last];
            // Equal items of a log are one, and a second thread would only wait for it.
            let mut met = FxHashSet::default();
            let is_new = |item: &&Arc<Item<L>>| !item.is_read() && met.insert(Arc::as_ptr(item));
            let unread: Vec<_> = changed.iter().filter(is_new).collect();
            parallel::map(&unread, |item| {
                item.read();
            });
            let new = changed.iter().map(|item| item.read().outside.clone()).collect();
            // Taken only now, since reading may be cancelled.
            let earlier = std::mem::take(&mut *self.earlier()).index;
            let old = first..earlier.items.len() - last;
            Arc::new(Arc::unwrap_or_clone(earlier).spliced(old, new))
        })
    }

    /// The items with a syntax error, in order.
    pub(super) fn unreadable(&self) -> impl Iterator<Item = usize> {
        self.index().notable.iter().copied().filter(|&index| self.items[index].is_unreadable())
    }

    fn earlier(&self) -> MutexGuard<'_, Earlier> {
        self.earlier.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

//! A document of one item, for tests of what lies below the facade.

use std::ops::Range;
use std::sync::Arc;

use super::{Conventions, Language, Module, Placed, Resolved, Summary};
use crate::prove::Budget;
use crate::query::Memo;

pub struct OneItem<L: Language> {
    pub item: L::Item,
    text: Arc<str>,
    summary: Summary,
    memo: Memo,
    conventions: Conventions,
}

impl<L: Language> OneItem<L> {
    pub fn read(text: &str) -> Self {
        let (memo, conventions) = Default::default();
        let (item, summary) = L::read(text.into(), L::State::default(), &conventions);
        Self { item, text: text.into(), summary, memo, conventions }
    }
}

impl<L: Language> Module<L> for OneItem<L> {
    fn text(&self) -> &str {
        &self.text
    }

    fn item(&self, _: usize) -> Placed<'_, L> {
        Placed { item: &self.item, summary: &self.summary, start: 0 }
    }

    fn chunk(&self, _: usize) -> Range<usize> {
        0..1
    }

    fn resolve(&self, _: usize, _: &str) -> Option<Resolved> {
        None
    }

    fn redefinitions(&self, _: usize, _: &str) -> &[u32] {
        &[]
    }

    fn is_understood(&self, _: usize) -> bool {
        true
    }

    fn budget(&self) -> Budget {
        Budget::default()
    }

    fn conventions(&self) -> &Conventions {
        &self.conventions
    }

    fn memo(&self) -> &Memo {
        &self.memo
    }
}

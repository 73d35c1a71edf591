use std::any::Any;
use std::hash::{BuildHasher, Hash};
use std::sync::Arc;

use dashmap::DashMap;
use rustc_hash::FxBuildHasher;
use smallvec::SmallVec;

/// Keeps one answer in the memo.
pub type Held = Arc<dyn Any + Send + Sync>;

/// One document's answers, by question. An answer stays while some item's analysis holds it.
#[derive(Default)]
pub struct Memo {
    answers: DashMap<u64, SmallVec<[Held; 1]>, FxBuildHasher>,
}

impl Memo {
    /// The question with its answer, which is computed if it is not known.
    pub(super) fn ask<Q, A>(&self, question: Q, compute: impl FnOnce(&Q) -> A) -> Arc<(Q, A)>
    where
        Q: Eq + Hash + Send + Sync + 'static,
        A: Send + Sync + 'static,
    {
        let hash = FxBuildHasher.hash_one(&question);
        let known = self.answers.get(&hash).and_then(|bucket| {
            bucket
                .iter()
                .filter_map(|held| Arc::clone(held).downcast::<(Q, A)>().ok())
                .find(|pair| pair.0 == question)
        });
        // No guard is held while computing, so two threads may both compute; their answers are equal.
        known.unwrap_or_else(|| {
            let answer = compute(&question);
            let pair = Arc::new((question, answer));
            self.answers.entry(hash).or_default().push(pair.clone());
            pair
        })
    }

    /// Drops the answers that nothing holds.
    pub fn sweep(&self) {
        self.answers.retain(|_, bucket| {
            bucket.retain(|held| Arc::strong_count(held) > 1);
            !bucket.is_empty()
        });
    }
}

//! Remembers answers to questions that may lead back to themselves.
//!
//! A phi's recurrence is found by looking at its next value while the phi itself is still just a
//! name. What is computed from such a stand-in is true, but may be improved once the real answer is
//! there. So each entry records the open questions that it saw, and is forgotten when one of them
//! gets a better answer.

use std::cell::{Cell, RefCell};
use std::hash::Hash;

use rustc_hash::FxHashMap;

use crate::prove::Cap;

const LEVELS: Cap = Cap::new(Levels::BITS as usize, "recurrences that depend on each other");

/// The open questions, as one bit for each level. This also bounds all recursion.
type Levels = u64;

pub struct Cache<K, V>(RefCell<FxHashMap<K, (V, Basis)>>);

/// The stand-ins that an answer saw.
#[derive(Clone, Copy)]
struct Basis {
    levels: Levels,
    /// The innermost question that was open.
    question: Option<usize>,
}

struct Pending {
    level: u32,
    outer: Option<usize>,
    state: State,
}

#[derive(Clone, Copy)]
enum State {
    Open,
    Improved,
    /// The stand-in was the answer, in view of the stand-ins at these levels.
    Unchanged(Levels),
}

#[derive(Default)]
pub struct Memo {
    questions: RefCell<Vec<Pending>>,
    innermost: Cell<Option<usize>>,
    seen: Cell<Levels>,
}

impl<K, V> Default for Cache<K, V> {
    fn default() -> Self {
        Self(RefCell::default())
    }
}

impl Memo {
    pub fn get<K: Eq + Hash, V: Clone>(&self, table: &Cache<K, V>, key: &K) -> Option<V> {
        let entries = table.0.borrow();
        let (answer, basis) = entries.get(key)?;
        self.seen.set(self.seen.get() | self.still_open(*basis)?);
        Some(answer.clone())
    }

    /// `None` if a stand-in has been improved on.
    fn still_open(&self, Basis { mut levels, mut question }: Basis) -> Option<Levels> {
        let questions = self.questions.borrow();
        while let Some(at) = question.filter(|_| levels != 0) {
            let Pending { level, outer, state } = questions[at];
            let was_seen = levels >> level & 1 == 1;
            match state {
                State::Open => break,
                State::Improved if was_seen => return None,
                State::Unchanged(more) if was_seen => levels = levels & !(1 << level) | more,
                _ => {}
            }
            question = outer;
        }
        Some(levels)
    }

    /// For a question that does not lead back to itself, except through one that is guarded.
    pub fn remember<K: Eq + Hash, V: Clone>(
        &self,
        table: &Cache<K, V>,
        key: K,
        compute: impl FnOnce() -> V,
    ) -> V {
        self.get(table, &key).unwrap_or_else(|| {
            let seen_before = self.seen.replace(0);
            let answer = compute();
            self.put(table, key, answer.clone(), self.seen.get());
            self.seen.set(self.seen.get() | seen_before);
            answer
        })
    }

    /// While `compute` runs, and if too many questions are open, the answer is `stand_in`.
    pub fn guarded<K: Eq + Hash + Clone, V: Clone>(
        &self,
        table: &Cache<K, V>,
        key: K,
        stand_in: V,
        compute: impl FnOnce() -> Option<V>,
    ) -> V {
        self.remember(table, key.clone(), || {
            let (outer, at) = (self.innermost.get(), self.questions.borrow().len());
            let level = outer.map_or(0, |outer| self.questions.borrow()[outer].level + 1);
            if !LEVELS.admits(level as usize + 1) {
                return stand_in;
            }
            self.questions.borrow_mut().push(Pending { level, outer, state: State::Open });
            self.innermost.set(Some(at));
            self.put(table, key, stand_in.clone(), 1 << level);
            let answer = compute();
            self.innermost.set(outer);
            self.seen.set(self.seen.get() & !(1 << level));
            self.questions.borrow_mut()[at].state =
                if answer.is_some() { State::Improved } else { State::Unchanged(self.seen.get()) };
            answer.unwrap_or(stand_in)
        })
    }

    fn put<K: Eq + Hash, V>(&self, table: &Cache<K, V>, key: K, answer: V, levels: Levels) {
        let basis = Basis { levels, question: self.innermost.get() };
        table.0.borrow_mut().insert(key, (answer, basis));
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// The answers to "ten more than question 0", inside that question and after it.
    fn inside_and_after(answer: Option<u32>) -> (u32, u32, u32) {
        let (memo, table, computed) = (Memo::default(), Cache::default(), Cell::new(0));
        let dependent = || {
            memo.remember(&table, 1, || {
                computed.set(computed.get() + 1);
                memo.get(&table, &0).unwrap() + 10
            })
        };
        let mut inside = 0;
        memo.guarded(&table, 0, 1, || {
            inside = dependent();
            answer
        });
        (inside, dependent(), computed.get())
    }

    #[test]
    fn what_saw_a_stand_in_is_computed_again() {
        assert_eq!(inside_and_after(Some(2)), (11, 12, 2));
    }

    #[test]
    fn what_saw_the_final_answer_is_kept() {
        assert_eq!(inside_and_after(None), (11, 11, 1));
    }
}

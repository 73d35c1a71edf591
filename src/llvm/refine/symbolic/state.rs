//! What has happened on the way to an instruction, and the versions of memory that it made.

use std::rc::Rc;

use super::Symbolic;
use super::events::EVENT_WIDTH;
use super::visible::Footprint;
use crate::llvm::refine::terms;
use crate::llvm::refine::value::{Scalar, Value};
use crate::llvm::refine::world::{Access, Data};
use crate::prove::bits::Term;

/// A set of indices into `Symbolic::locals`.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub struct Locals(u128);

/// An index into `Symbolic::versions`.
#[derive(Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct VersionId(pub(super) usize);

#[derive(Clone)]
pub struct State {
    pub(super) last_event: Term,
    /// The last event that may have freed an object.
    pub(super) last_free: Term,
    pub(super) memory: VersionId,
    /// The local objects to which a pointer of unknown origin may point.
    pub(super) escaped: Locals,
    /// Whether each local object is live. One that is left out is.
    pub(super) live: Vec<Term>,
    /// The writes whose bytes have not yet been compared with the other side's.
    pub(super) unseen: Vec<VersionId>,
}

pub struct Version {
    pub before: VersionId,
    /// The event that made it, or else the last one.
    pub event: Term,
    pub change: Rc<Change>,
}

pub enum Change {
    Everything,
    /// A store that is an event.
    Stored {
        access: Access,
        value: Value,
    },
    Written(Write),
    /// A call or a loop. It has the footprint whose condition holds.
    Reached(Vec<(Term, Rc<Footprint>)>),
    /// Where the condition holds, this is the other version.
    Joined {
        condition: Term,
        other: VersionId,
    },
}

pub struct Write {
    pub pointer: Scalar,
    /// `None` for the whole object.
    pub size: Option<Term>,
    /// `None` for bytes of which nothing is known.
    pub data: Option<Data>,
    pub reached: Term,
    pub escaped: Locals,
}

impl Locals {
    pub const ALL: Self = Self(u128::MAX);

    /// Those past the first 128 are in every set.
    pub fn has(self, index: usize) -> bool {
        index >= 128 || self.0 >> index & 1 == 1
    }

    pub fn add(&mut self, index: usize) {
        self.0 |= 1_u128.checked_shl(index as u32).unwrap_or(0);
    }
}

impl Version {
    pub fn entry() -> Self {
        Self {
            before: VersionId(0),
            event: Term::int(EVENT_WIDTH, 0),
            change: Rc::new(Change::Everything),
        }
    }
}

impl State {
    pub(super) fn entry() -> Self {
        let start = Term::int(EVENT_WIDTH, 0);
        let (escaped, live, unseen) = Default::default();
        Self {
            last_event: start.clone(),
            last_free: start,
            memory: VersionId(0),
            escaped,
            live,
            unseen,
        }
    }

    pub(super) fn is_live(&self, local: usize) -> Term {
        self.live.get(local).cloned().unwrap_or(Term::bool(true))
    }

    pub(super) fn set_live(&mut self, local: usize, is_live: Term) {
        self.live.resize(self.live.len().max(local + 1), Term::bool(true));
        self.live[local] = is_live;
    }
}

impl Symbolic<'_> {
    pub(super) fn change_memory(&mut self, change: Change) {
        let (before, event) = (self.state.memory, self.state.last_event.clone());
        self.state.memory = VersionId(self.versions.len());
        self.versions.push(Version { before, event, change: Rc::new(change) });
    }

    /// Stands where edges meet, each with the condition that it is taken.
    pub fn join(&mut self, mut edges: Vec<(Term, State)>) {
        self.state = edges.pop().map_or_else(State::entry, |edge| edge.1);
        for (condition, other) in edges.into_iter().rev() {
            let state = &mut self.state;
            state.last_event = terms::choose(&condition, &other.last_event, &state.last_event);
            state.last_free = terms::choose(&condition, &other.last_free, &state.last_free);
            state.escaped.0 |= other.escaped.0;
            for local in 0..state.live.len().max(other.live.len()) {
                state.set_live(
                    local,
                    terms::choose(&condition, &other.is_live(local), &state.is_live(local)),
                );
            }
            state.unseen.extend(other.unseen);
            state.unseen.sort();
            state.unseen.dedup();
            if other.memory != state.memory {
                self.change_memory(Change::Joined { condition, other: other.memory });
            }
        }
    }
}

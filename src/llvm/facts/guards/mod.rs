//! What branches, assumptions and the absence of undefined behaviour say, and where.
//!
//! # Model
//!
//! A *guard* is a claim about a value that holds in every run that goes on from some instruction, or
//! along one of its edges. Runs with undefined behaviour do not count. Branching on poison or `undef`
//! is undefined, so a claim also says that its value is neither.
//!
//! # Why it is sound
//!
//! A guard is used only at places that its instruction or edge dominates. The guard's operands are
//! defined before it, so any path that defines one of them again passes the guard again before it
//! gets to the place. The claim is thus about the very values that the place sees, in loops too.
//! An edge counts as dominating only if its target has no other way in, back edges apart. The guards
//! on the ways into a join are stated under the condition that their way was taken.

mod claims;
mod joins;

use std::ops::Range;

use smallvec::SmallVec;

pub use claims::Claim;
pub use joins::{Join, Route};

use super::Facts;
use super::operator::inputs;
use crate::llvm::ir::{BlockId, Function, Opcode, ValueId};
use crate::llvm::view::View;
use crate::prove::Cap;

/// The values of a guard's cone under which it is found.
const SUBJECTS: Cap = Cap::new(12, "values under which a guard is found");

/// The guards on one value that a search may pass over because they are on other paths.
const SKIPPED: Cap = Cap::new(512, "guards on other paths that are passed over");

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct GuardId(u32);

pub struct Guard {
    pub claim: Claim,
    /// The instruction that says so.
    pub source: ValueId,
    /// The edge of a terminator on which it holds; `None` if it holds after `source`.
    pub target: Option<BlockId>,
    subjects: Range<u32>,
}

/// A guard on one value, from the first instruction that it dominates.
#[derive(Clone, Copy)]
struct Entry {
    subject: ValueId,
    place: Place,
    guard: GuardId,
    /// The nearest entry for the same value that dominates this one.
    outer: Option<u32>,
}

/// An instruction, ordered after all that dominate it and so that these are nested.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Place {
    tree_position: u32,
    at: ValueId,
}

#[derive(Default)]
pub struct Guards {
    /// Block by block: those of the body, then those of the edges by target.
    guards: Vec<Guard>,
    by_block: Vec<Range<u32>>,
    subjects: Vec<ValueId>,
    /// By subject, then by place.
    entries: Vec<Entry>,
}

impl Guards {
    pub fn new(facts: &Facts<'_>) -> Self {
        let view = facts.view;
        let mut index =
            Self { by_block: vec![0..0; view.function.block_count()], ..Self::default() };
        for block in facts.window.blocks(view) {
            index.add_block(facts, block, facts.window.instructions(view, block));
        }
        for (block, instructions) in facts.window.far_dominators(view) {
            index.add_block(facts, block, instructions);
        }
        index.link(view);
        index
    }

    pub fn iter(&self) -> impl Iterator<Item = &Guard> {
        self.guards.iter()
    }

    fn add_block(
        &mut self,
        facts: &Facts<'_>,
        block: BlockId,
        instructions: impl Iterator<Item = ValueId>,
    ) {
        let start = self.guards.len() as u32;
        for source in instructions {
            claims::of(facts, source, &mut |claim, target| {
                self.add(facts.view, claim, source, target)
            });
        }
        self.by_block[block.index()] = start..self.guards.len() as u32;
    }

    fn add(&mut self, view: &View<'_>, claim: Claim, source: ValueId, target: Option<BlockId>) {
        let guard = GuardId(self.guards.len() as u32);
        let subjects = subjects(view, &claim);
        let from = match target {
            None => Some(ValueId(source.0 + 1)),
            Some(target) if sole_source(view, target) == Some(view.function[source].block) => {
                view.function.instructions_in(target).next()
            }
            Some(_) => None,
        };
        if let Some(place) = from.map(|at| Place::of(view, at)) {
            let entry = |&subject| Entry { subject, place, guard, outer: None };
            self.entries.extend(subjects.iter().map(entry));
        }
        let start = self.subjects.len() as u32;
        self.subjects.extend(subjects);
        self.guards.push(Guard {
            claim,
            source,
            target,
            subjects: start..self.subjects.len() as u32,
        });
    }

    fn link(&mut self, view: &View<'_>) {
        self.entries.sort_unstable_by_key(|entry| (entry.subject, entry.place, entry.guard.0));
        for index in 1..self.entries.len() {
            let Entry { subject, place, .. } = self.entries[index];
            let before = (self.entries[index - 1].subject == subject).then_some(index as u32 - 1);
            let outer = self
                .chain(before)
                .find(|&it| self.entries[it as usize].place.dominates(view, place));
            self.entries[index].outer = outer;
        }
    }

    fn chain(&self, first: Option<u32>) -> impl Iterator<Item = u32> {
        std::iter::successors(first, |&index| self.entries[index as usize].outer)
    }

    /// The guards on `value` that hold whenever `at` runs, the nearest first.
    pub fn on(
        &self,
        view: &View<'_>,
        value: ValueId,
        at: ValueId,
    ) -> impl Iterator<Item = GuardId> {
        let place = Place::of(view, at);
        let end =
            self.entries.partition_point(|entry| (entry.subject, entry.place) <= (value, place));
        let last = end.checked_sub(1).filter(|&last| self.entries[last].subject == value);
        let mut candidates = SKIPPED.take(self.chain(last.map(|last| last as u32)));
        let nearest = candidates.find(|&it| self.entries[it as usize].place.dominates(view, place));
        self.chain(nearest).map(|index| self.entries[index as usize].guard)
    }

    /// Those that hold after the block's body if `target` is `None`, or else on its edges to `target`.
    pub fn leaving(
        &self,
        block: BlockId,
        target: Option<BlockId>,
    ) -> impl DoubleEndedIterator<Item = GuardId> + use<> {
        let Range { start, end } = self.by_block[block.index()];
        let guards = &self.guards[start as usize..end as usize];
        let first = guards.partition_point(|guard| guard.target < target) as u32;
        let last = guards.partition_point(|guard| guard.target <= target) as u32;
        (start + first..start + last).map(GuardId)
    }

    /// Those that branches and assumptions state whenever `block` begins, the nearest first.
    pub fn on_entry(&self, view: &View<'_>, block: BlockId) -> impl Iterator<Item = GuardId> {
        let above = |&below: &BlockId| view.flow.immediate_dominator(below);
        let steps =
            std::iter::successors(Some(block), above).map_while(move |it| Some((it, above(&it)?)));
        let all = steps.flat_map(|(below, above)| {
            let on_edge = sole_source(view, below).map(|from| self.leaving(from, Some(below)));
            on_edge.into_iter().flatten().chain(self.leaving(above, None).rev())
        });
        all.filter(|&id| self[id].claim.is_stated())
    }

    /// Those that the `count` instructions after `at`, in its block, give.
    pub fn between(
        &self,
        block: BlockId,
        at: ValueId,
        count: usize,
    ) -> impl Iterator<Item = GuardId> {
        let Range { start, end } = self.by_block[block.index()];
        let skipped =
            self.guards[start as usize..end as usize].partition_point(|it| it.source <= at);
        let is_near = move |&id: &GuardId| {
            self[id].target.is_none() && self[id].source.index() <= at.index() + count
        };
        (start + skipped as u32..end).map(GuardId).take_while(is_near)
    }

    /// The values that the guard says something of.
    pub fn subjects(&self, id: GuardId) -> &[ValueId] {
        let Range { start, end } = self[id].subjects;
        &self.subjects[start as usize..end as usize]
    }
}

impl std::ops::Index<GuardId> for Guards {
    type Output = Guard;

    fn index(&self, id: GuardId) -> &Guard {
        &self.guards[id.0 as usize]
    }
}

impl Place {
    fn of(view: &View<'_>, at: ValueId) -> Self {
        Self { tree_position: view.flow.tree_position(view.function[at].block), at }
    }

    fn dominates(self, view: &View<'_>, other: Self) -> bool {
        let block = |place: Self| view.function[place.at].block;
        self <= other && view.flow.dominates(block(self), block(other))
    }
}

/// The one block from which `block` is entered, back edges apart. It may have many edges to it.
fn sole_source(view: &View<'_>, block: BlockId) -> Option<BlockId> {
    const EDGES: Cap = Cap::new(256, "edges into a block that may have one source");
    let flow = view.flow;
    flow.sole_entry(block).or_else(|| {
        let (above, sources) = (flow.immediate_dominator(block)?, flow.predecessors(block));
        let fits = |&from: &BlockId| from == above || flow.dominates(block, from);
        (EDGES.admits(sources.len()) && sources.iter().all(fits)).then_some(above)
    })
}

/// The top of a claim's cone, without constants.
fn subjects(view: &View<'_>, claim: &Claim) -> SmallVec<[ValueId; 12]> {
    let function = view.function;
    let mut found = SmallVec::<[ValueId; 12]>::new();
    let add = |found: &mut SmallVec<_>, value: ValueId| {
        if function.constant(value).is_none()
            && !found.contains(&value)
            && SUBJECTS.admits(found.len() + 1)
        {
            found.push(value);
        }
    };
    add(&mut found, claim.value());
    let mut next = 0;
    while let Some(&value) = found.get(next) {
        next += 1;
        match function.opcode(value) {
            // That an address is valid says next to nothing of its indices.
            Some(Opcode::GetElementPtr) if !claim.is_stated() => {
                add(&mut found, function.operands(value)[0]);
            }
            Some(Opcode::Phi)
                if claim.is_stated() && Join::of(view, function[value].block).is_some() =>
            {
                for (incoming, from) in function.incoming(value) {
                    add(&mut found, incoming);
                    // `a && b` is a phi of `false` and `b`, chosen by `a`.
                    let chooser = function.constant(incoming).and(tested(function, from));
                    chooser.into_iter().for_each(|chooser| add(&mut found, chooser));
                }
            }
            _ => inputs(function, value).iter().for_each(|&input| add(&mut found, input)),
        }
    }
    found
}

/// The condition of the branch, or the value of the switch, that ends a block.
pub fn tested(function: &Function, block: BlockId) -> Option<ValueId> {
    let last = function.terminator(block);
    let is_choice = matches!(function[last].opcode, Opcode::Br | Opcode::Switch);
    function.operands(last).first().copied().filter(|_| is_choice)
}

//! Which earlier access a load repeats.
//!
//! # Model
//!
//! A load has a *source* if a load or store of the same type and [`Address`] dominates it, and no
//! instruction on any path from there may write those bytes.
//!
//! # Why it is sound
//!
//! - The values in the address dominate the source, so the path from its last run to the load
//!   computes none of them anew. Equal addresses are therefore the same bytes.
//! - Another thread may write without a race only if this one synchronises with it, so each atomic
//!   access and fence counts as a write. A racing load gives `undef`, which any result refines.
//! - A load whose metadata can make it poison is no source, since the later load would not be.
//! - `alias` errs towards "may write".

mod address;
mod alias;

use std::cell::RefCell;
use std::rc::Rc;

use rustc_hash::{FxHashMap, FxHashSet};
use smallvec::{SmallVec, smallvec};

use super::{Facts, Supposition};
use crate::llvm::ir::{Flags, Function, Opcode, ValueId};
use crate::prove::Cap;
use address::Address;

const USERS: Cap = Cap::new(96, "users of a pointer that are searched for an earlier access");
const SCANNED: Cap = Cap::new(512, "instructions between two accesses of one address");

/// The nearest access that dominates a load and has its type and address.
#[derive(Clone, Copy)]
pub struct EarlierAccess {
    pub access: ValueId,
    /// An instruction in between that may write there.
    pub clobber: Option<ValueId>,
}

/// The answers so far.
#[derive(Default)]
pub struct Memory {
    earlier: RefCell<FxHashMap<ValueId, Option<EarlierAccess>>>,
    /// For an object whose address does not escape, the pointers that may lead into it.
    private: RefCell<FxHashMap<ValueId, Option<Rc<FxHashSet<ValueId>>>>>,
}

impl EarlierAccess {
    /// What it loaded or stored.
    pub fn value(self, function: &Function) -> ValueId {
        match function[self.access].opcode {
            Opcode::Store => function.operands(self.access)[0],
            _ => self.access,
        }
    }
}

impl Facts<'_> {
    /// The access whose value a load in a reachable block is sure to give.
    pub fn source_of(&self, load: ValueId) -> Option<EarlierAccess> {
        let is_supposed = self.supposition == Some(Supposition::Unchanged(load));
        self.earlier_access(load).filter(|earlier| earlier.clobber.is_none() || is_supposed)
    }

    pub fn earlier_access(&self, load: ValueId) -> Option<EarlierAccess> {
        if let Some(&known) = self.memory.earlier.borrow().get(&load) {
            return known;
        }
        let found = self.find_earlier_access(load);
        self.memory.earlier.borrow_mut().insert(load, found);
        found
    }

    fn find_earlier_access(&self, load: ValueId) -> Option<EarlierAccess> {
        let (view, function) = (self.view, self.view.function);
        if !is_simple(function, load) || !view.flow.is_reachable(function[load].block) {
            return None;
        }
        let is_candidate = |&it: &ValueId| {
            function[it].element_type() == Some(function.ty(load))
                && is_simple(function, it)
                && !may_make_poison(function, it)
                && it != load
                && view.is_available(it, load)
        };
        let mut candidates = self.accesses_near(load);
        candidates.retain(|it| is_candidate(it));
        candidates.sort_unstable_by_key(|&it| (view.flow.position(function[it].block), it));
        candidates.first()?;
        let address = Address::of(view, load)?;
        let is_same = |&it: &ValueId| Address::of(view, it).as_ref() == Some(&address);
        let access = candidates.into_iter().rfind(is_same)?;
        let is_invariant = function[load].flags.has(Flags::INVARIANT_LOAD);
        let clobber = match is_invariant {
            true => None,
            false => {
                self.between(access, load)?.into_iter().find(|&it| self.may_write(it, &address))
            }
        };
        Some(EarlierAccess { access, clobber })
    }

    /// The loads and stores whose address is computed from the same pointer as that of `load`.
    fn accesses_near(&self, load: ValueId) -> SmallVec<[ValueId; 8]> {
        let (view, function) = (self.view, self.view.function);
        let mut pointers: SmallVec<[ValueId; 8]> = smallvec![address::root(function, load)];
        let (mut accesses, mut scanned) = (SmallVec::new(), 0);
        while let Some(pointer) = pointers.pop() {
            // Those just before the load in the text are the likeliest to dominate it.
            let users = view.users(pointer);
            let before = &users[..users.partition_point(|&user| user <= load)];
            for &user in USERS.take(before.iter().rev()) {
                match function[user].opcode {
                    Opcode::GetElementPtr if view.flow.is_reachable(function[user].block) => {
                        pointers.push(user);
                    }
                    Opcode::Load | Opcode::Store => accesses.push(user),
                    _ => {}
                }
            }
            scanned += before.len().min(USERS.most());
            if !SCANNED.admits(scanned) {
                break;
            }
        }
        accesses
    }

    /// Every instruction on a path from the last run of `first` to `last`, which it dominates.
    /// `None` if they are too many.
    fn between(&self, first: ValueId, last: ValueId) -> Option<Vec<ValueId>> {
        let (function, flow) = (self.view.function, self.view.flow);
        let (top, bottom) = (function[first].block, function[last].block);
        let mut found = Vec::new();
        let mut add = |from: u32, to: u32| {
            SCANNED.check(found.len() + (to - from) as usize).ok()?;
            found.extend((from..to).map(ValueId));
            Some(())
        };
        if top == bottom {
            add(first.0 + 1, last.0)?;
            return Some(found);
        }
        add(function.instructions_in(bottom).next()?.0, last.0)?;
        let (mut pending, mut seen) = (flow.predecessors(bottom).to_vec(), FxHashSet::default());
        while let Some(block) = pending.pop() {
            if !seen.insert(block) {
                continue;
            }
            let end = function.terminator(block).0 + 1;
            if block == top {
                add(first.0 + 1, end)?;
            } else {
                add(function.instructions_in(block).next()?.0, end)?;
                pending.extend(flow.predecessors(block));
            }
        }
        Some(found)
    }
}

fn is_simple(function: &Function, access: ValueId) -> bool {
    function[access].flags.among(Flags::VOLATILE | Flags::ATOMIC) == Flags::NONE
}

fn may_make_poison(function: &Function, access: ValueId) -> bool {
    function[access].opcode == Opcode::Load && function[access].has_metadata_that_makes_poison()
}

//! The instructions behind a root: which are looked into, and which would go with it.

use rustc_hash::{FxHashMap, FxHashSet};
use smallvec::{SmallVec, smallvec};

use crate::compare::VALUES;
use crate::llvm::facts::{Lowering, Origin};
use crate::llvm::ir::{Flags, Function, Opcode, ValueId};
use crate::llvm::view::{View, is_pure};
use crate::prove::Cap;

/// How many instructions with other users are looked into, in all and in a row. They stay whatever
/// the root becomes, and so matter only for what they tell about the rest.
const SHARED: Cap = Cap::new(5, "instructions with other users in a cone");
const SHARED_DEPTH: u32 = 2;

/// Up to `limit` instructions that are worth looking into, the root first.
pub fn region(view: &View<'_>, root: ValueId, limit: Cap) -> SmallVec<[ValueId; 16]> {
    let function = view.function;
    let mut values: SmallVec<[ValueId; 16]> = smallvec![root];
    let mut depths: SmallVec<[u32; 16]> = smallvec![0];
    let (mut next, mut shared) = (0, 0);
    while let Some(&user) = values.get(next) {
        for &operand in function.operands(user) {
            if !is_computed(view, operand) {
                continue;
            }
            let is_own = |user| values.iter().zip(&depths).any(|it| it == (user, &0));
            let depth = if view.users(operand).iter().all(is_own) { 0 } else { depths[next] + 1 };
            let is_spare = || function[operand].opcode != Opcode::Phi && SHARED.admits(shared + 1);
            if let Some(known) = values.iter().position(|&value| value == operand) {
                depths[known] = depths[known].min(depth);
            } else if (depth == 0 || depth <= SHARED_DEPTH && is_spare())
                && limit.admits(values.len() + 1)
            {
                shared += usize::from(depth > 0);
                values.push(operand);
                depths.push(depth);
            }
        }
        next += 1;
    }
    values
}

/// Whether the prover may be told how the value comes about.
pub fn is_computed(view: &View<'_>, value: ValueId) -> bool {
    let function = view.function;
    match function.opcode(value) {
        Some(Opcode::Phi) => {
            let block = function[value].block;
            function.targets(value).iter().all(|&source| !view.flow.dominates(block, source))
        }
        Some(Opcode::Load) => {
            let address = function.operands(value)[0];
            function.opcode(address) == Some(Opcode::GetElementPtr)
                && function.constant(function.operands(address)[0]).is_some()
        }
        _ => is_pure(function, value),
    }
}

/// The values of a cone, each after its operands.
pub struct Walk<'a> {
    function: &'a Function,
    pub values: Vec<ValueId>,
    /// For each value that has a term, whether that is a variable of its own.
    inputs: FxHashMap<ValueId, bool>,
    /// The set of the positions of the instructions that only the root keeps alive.
    pub freed: u64,
}

impl<'a> Walk<'a> {
    /// `None` if the root is opaque, or the values are too many.
    pub fn of(lowering: &Lowering<'_, 'a>, root: ValueId) -> Option<Self> {
        let (view, function) = (lowering.facts.view, lowering.facts.view.function);
        let mut walk =
            Self { function, values: Vec::new(), inputs: FxHashMap::default(), freed: 0 };
        let lowered = || lowering.lowered().filter(|entry| function.constant(entry.0).is_none());
        for (value, _, term) in lowered() {
            let origin = term.as_variable().map(|var| lowering.origin(var));
            walk.inputs.insert(value, matches!(origin, Some(Origin::Value(it, _)) if *it == value));
        }
        // The condition that a phi's value depends on is no operand, and so is found only here.
        let mut seen = FxHashSet::default();
        lowered().for_each(|(value, ..)| walk.visit(value, &mut seen));
        if walk.inputs.get(&root) != Some(&false)
            || walk.values.last() != Some(&root)
            || !VALUES.admits(walk.values.len())
        {
            return None;
        }
        for (index, &value) in walk.values.iter().enumerate().rev() {
            let is_freed = |user: &ValueId| {
                let position = walk.values.iter().position(|value| value == user);
                position.is_some_and(|at| walk.freed >> at & 1 == 1 && walk.is_open(*user))
            };
            let is_table_entry = function.opcode(value) == Some(Opcode::Load)
                && walk.is_open(value)
                && !function[value].flags.has(Flags::ATOMIC);
            let is_removable = is_pure(function, value) || is_table_entry;
            if value == root || is_removable && view.users(value).iter().all(is_freed) {
                walk.freed |= 1 << index;
            }
        }
        Some(walk)
    }

    pub fn has_term(&self, value: ValueId) -> bool {
        self.inputs.contains_key(&value)
    }

    fn is_open(&self, value: ValueId) -> bool {
        match self.inputs.get(&value) {
            Some(is_input) => !is_input,
            None => is_pure(self.function, value) && self.function[value].opcode != Opcode::Phi,
        }
    }

    fn visit(&mut self, value: ValueId, seen: &mut FxHashSet<ValueId>) {
        if self.function.constant(value).is_some() || !seen.insert(value) {
            return;
        }
        // Terms pass over some instructions, such as the call whose field is extracted. Those are
        // listed for their cost.
        if self.inputs.get(&value) == Some(&false) {
            self.function.operands(value).iter().for_each(|&operand| self.visit(operand, seen));
        }
        self.values.push(value);
    }

    pub fn operands(&self, index: usize) -> impl Iterator<Item = usize> {
        let value = self.values[index];
        let operands = if self.is_open(value) { self.function.operands(value) } else { &[] };
        operands.iter().filter_map(move |it| self.values[..index].iter().position(|v| v == it))
    }
}

//! Finds a function's variables, the phis that they need, and the value that each load reads.

use rustc_hash::{FxHashMap, FxHashSet};

use crate::llvm::flow::{Flow, Lists};
use crate::llvm::ir::{BlockId, Flags, Function, Opcode, Type, ValueId};
use crate::prove::Cap;

const WORK: Cap = Cap::new(4_000_000, "variables times blocks of a function that is promoted");

/// What a variable holds at some place.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Held {
    Undef,
    Value(ValueId),
    /// By its index in `Values::phis`.
    Phi(usize),
}

pub struct Phi {
    pub variable: ValueId,
    pub ty: Type,
    pub block: BlockId,
    /// One for each of the block's predecessors.
    pub incoming: Vec<Held>,
    /// What it is, if all that comes in is one value.
    same_as: Option<Held>,
}

#[derive(Default)]
pub struct Values {
    pub phis: Vec<Phi>,
    /// For each load of a variable in a reachable block.
    loads: FxHashMap<ValueId, Held>,
}

impl Values {
    /// `None` if there is no variable.
    pub fn of(function: &Function, flow: &Flow, users: &Lists<ValueId>) -> Option<Self> {
        let with_type = |it: ValueId| Some((it, variable_type(function, it, &users[it.index()])?));
        let variables: Vec<_> =
            function.instructions_in(BlockId::ENTRY).filter_map(with_type).collect();
        WORK.check(variables.len() * function.block_count()).ok()?;
        let mut values = Self::default();
        for variable in variables {
            crate::prove::checkpoint();
            values.add(function, flow, variable, &users[variable.0.index()]);
        }
        values.merge_trivial_phis();
        (!values.loads.is_empty()).then_some(values)
    }

    /// Gives a phi to each join into which the variable is live. Most are merged afterwards.
    fn add(
        &mut self,
        function: &Function,
        flow: &Flow,
        (variable, ty): (ValueId, &Type),
        users: &[ValueId],
    ) {
        let (mut at_end, mut exposed) = (FxHashMap::default(), Vec::new());
        for &user in users.iter().filter(|&&it| flow.is_reachable(function[it].block)) {
            let block = function[user].block;
            match (function[user].opcode, at_end.get(&block)) {
                (Opcode::Load, Some(&held)) => _ = self.loads.insert(user, held),
                (Opcode::Load, None) => exposed.push(user),
                (Opcode::Store, _) => {
                    _ = at_end.insert(block, Held::Value(function.operands(user)[0]))
                }
                _ => _ = at_end.insert(block, Held::Undef),
            }
        }
        let (mut at_start, first_phi) = (FxHashMap::default(), self.phis.len());
        let mut live: Vec<BlockId> = exposed.iter().map(|&load| function[load].block).collect();
        let mut seen = FxHashSet::default();
        while let Some(block) = live.pop() {
            if seen.insert(block) {
                live.extend(flow.predecessors(block).iter().filter(|it| !at_end.contains_key(it)));
            }
        }
        let mut live = Vec::from_iter(seen);
        live.sort_unstable_by_key(|&block| flow.position(block));
        let leaving = |at_start: &FxHashMap<BlockId, Held>, block: &BlockId| {
            at_end.get(block).copied().unwrap_or_else(|| at_start[block])
        };
        for block in live {
            let held = match flow.predecessors(block) {
                [] => Held::Undef,
                [from] => leaving(&at_start, from),
                _ => {
                    let (ty, incoming) = (ty.clone(), Vec::new());
                    self.phis.push(Phi { variable, ty, block, incoming, same_as: None });
                    Held::Phi(self.phis.len() - 1)
                }
            };
            at_start.insert(block, held);
        }
        for phi in &mut self.phis[first_phi..] {
            let sources = flow.predecessors(phi.block).iter();
            phi.incoming = sources.map(|from| leaving(&at_start, from)).collect();
        }
        self.loads.extend(exposed.into_iter().map(|load| (load, at_start[&function[load].block])));
    }

    /// A phi of one value and itself is that value, which then dominates it.
    fn merge_trivial_phis(&mut self) {
        let mut has_news = true;
        while std::mem::take(&mut has_news) {
            for index in 0..self.phis.len() {
                let phi = &self.phis[index];
                let incoming = phi.incoming.iter().map(|&it| self.resolved(it));
                let mut others = incoming.filter(|&it| it != Held::Phi(index));
                let only = others.next().filter(|&first| others.all(|it| it == first));
                if phi.same_as.is_none() && only.is_some() {
                    (self.phis[index].same_as, has_news) = (only, true);
                }
            }
        }
    }

    /// Past loads of variables, and past phis that are merged.
    pub fn resolved(&self, held: Held) -> Held {
        let behind = |held: &Held| match *held {
            Held::Value(value) => self.loads.get(&value).copied(),
            Held::Phi(index) => self.phis[index].same_as,
            Held::Undef => None,
        };
        std::iter::successors(Some(held), behind).last().unwrap_or(held)
    }

    pub fn is_kept(&self, phi: usize) -> bool {
        self.phis[phi].same_as.is_none()
    }

    pub fn is_load(&self, value: ValueId) -> bool {
        self.loads.contains_key(&value)
    }
}

/// `None` unless it is a variable. Its accesses give the type, since rustc allocates arrays of bytes.
fn variable_type<'a>(
    function: &'a Function,
    alloca: ValueId,
    users: &[ValueId],
) -> Option<&'a Type> {
    let is_access =
        |&&user: &&ValueId| matches!(function[user].opcode, Opcode::Load | Opcode::Store);
    (function[alloca].opcode == Opcode::Alloca).then_some(())?;
    let ty = function[*users.iter().find(is_access)?].element_type()?;
    let is_whole_access = |user: ValueId| {
        function[user].element_type() == Some(ty)
            && function[user].flags.among(Flags::VOLATILE | Flags::ATOMIC) == Flags::NONE
    };
    let keeps_it_private = |&user: &ValueId| match function[user].opcode {
        Opcode::Load => is_whole_access(user) && !function[user].has_metadata_that_makes_poison(),
        Opcode::Store => is_whole_access(user) && function.operands(user)[0] != alloca,
        Opcode::Call => function.callee(user).is_some_and(|it| it.starts_with("@llvm.lifetime.")),
        _ => false,
    };
    let is_variable = function.operands(alloca).iter().all(|&count| function.int(count) == Some(1))
        && (ty.width().is_some() || ty.address_space().is_some())
        && users.iter().all(keeps_it_private);
    is_variable.then_some(ty)
}

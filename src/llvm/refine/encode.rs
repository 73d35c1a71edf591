//! Walks all paths of a function at once, with its loops cut open at their headers.
//!
//! Entering a loop is an event whose results are the header's phis on *any* iteration, and going
//! round again is an event that ends the path. So the goals are the base and the step of an
//! induction, whose hypothesis is that both sides are at their headers with the same phis and memory.

use rustc_hash::FxHashMap;

use super::choices::Input;
use super::loops::LoopPair;
use super::machine::Machine;
use super::symbolic::{Action, Kind, State, Symbolic};
use super::value::{self, Value};
use super::{Modelled, Role, Side, terms};
use crate::llvm::ir::{BlockId, Opcode, ValueId};
use crate::prove::bits::{Pred, Term};
use crate::prove::{Cap, checkpoint};

/// Events and objects are numbered in 16 bits.
const INSTRUCTIONS: Cap = Cap::new(2000, "instructions in a function whose refinement is proved");

struct Edge {
    from: BlockId,
    taken: Term,
    state: State,
    slots: FxHashMap<ValueId, Value>,
}

struct Encoder<'a, 'w> {
    machine: Machine<'a, Symbolic<'w>>,
    loops: &'a [LoopPair],
    edges: FxHashMap<BlockId, Vec<Edge>>,
}

pub fn encode<'a>(
    side: &'a Side<'a>,
    world: &'a mut Symbolic<'_>,
    arguments: &[Vec<Input>],
    loops: &'a [LoopPair],
) -> Modelled<()> {
    if !INSTRUCTIONS.admits(side.view.function.instructions().count()) {
        return Err(format!("a function has more than {} instructions", INSTRUCTIONS.most()));
    }
    world.begin(side.role);
    let arguments = arguments.iter().map(|inputs| world.sample(inputs)).collect();
    let machine = Machine::enter(side, world, arguments)?;
    let mut encoder = Encoder { machine, loops, edges: FxHashMap::default() };
    side.view.flow.order().iter().try_for_each(|&block| encoder.block(block))
}

impl<'a> Encoder<'a, '_> {
    fn loop_at(&self, header: BlockId) -> Option<(usize, &'a LoopPair)> {
        self.loops.iter().enumerate().find(|it| it.1.headers[self.machine.role as usize] == header)
    }

    fn block(&mut self, block: BlockId) -> Modelled<()> {
        checkpoint();
        let function = self.machine.side.view.function;
        if block != BlockId::ENTRY {
            let Some(edges) = self.edges.remove(&block) else { return Ok(()) };
            self.arrive(block, &edges)?;
        }
        let (forest, role) = (&self.machine.side.view.flow.loops, self.machine.role);
        let is_innermost = |pair: &LoopPair| {
            forest.with_header(pair.headers[role as usize]) == forest.innermost(block)
        };
        self.machine.world.in_loop = self.loops.iter().position(is_innermost);
        let last = function.terminator(block);
        for id in function.instructions_in(block) {
            if id != last && function[id].opcode != Opcode::Phi {
                self.machine.step(id)?;
            }
        }
        if function[last].opcode == Opcode::Ret {
            let arguments = self.machine.returned(last)?;
            self.machine.world.act(last, Action::new(Kind::Return, arguments))?;
            return Ok(());
        }
        let successors = self.machine.successors(last)?;
        let (reached, state) =
            (self.machine.world.reached.clone(), self.machine.world.state.clone());
        for (to, condition) in successors {
            let (flow, taken) = (self.machine.side.view.flow, terms::and(&reached, &condition));
            if terms::truth(&taken) == Some(false) {
                continue;
            } else if flow.position(to) > flow.position(block) {
                let (state, slots) = (state.clone(), self.machine.slots.clone());
                let edge = Edge { from: block, taken, state, slots };
                self.edges.entry(to).or_default().push(edge);
            } else if flow.dominates(to, block) {
                (self.machine.world.reached, self.machine.world.state) = (taken, state.clone());
                self.repeat(block, to)?;
            } else {
                return Err("a loop has more than one entry".into());
            }
        }
        Ok(())
    }

    fn arrive(&mut self, block: BlockId, edges: &[Edge]) -> Modelled<()> {
        let (machine, mut phis) = (&mut self.machine, FxHashMap::default());
        let states = edges.iter().map(|edge| (edge.taken.clone(), edge.state.clone())).collect();
        machine.world.reached = terms::any(edges.iter().map(|edge| edge.taken.clone()));
        machine.world.join(states);
        let merged = |&slot: &ValueId| {
            let cases = edges.iter().map(|edge| (edge.taken.clone(), edge.slots[&slot].clone()));
            (slot, value::merge(cases.collect()))
        };
        machine.slots = edges[0].slots.keys().map(merged).collect();
        let function = machine.side.view.function;
        for phi in function.phis(block) {
            let cases = edges
                .iter()
                .map(|edge| Ok((edge.taken.clone(), machine.incoming(phi, edge.from)?)));
            phis.insert(phi, value::merge(cases.collect::<Modelled<_>>()?));
        }
        if let Some((number, pair)) = self.loop_at(block) {
            self.enter_loop(number, pair, &mut phis)?;
        }
        phis.into_iter().for_each(|(phi, value)| self.machine.define(phi, value));
        Ok(())
    }

    /// The hypothesis takes a phi that is never `undef` for one number, so the source picks one.
    fn passed_on(&mut self, value: Value, may_be_undef: bool) -> Modelled<Value> {
        let choices = &mut self.machine.world.choices;
        match self.machine.role {
            Role::Source if !may_be_undef => Ok(choices.member(Role::Source, &value)),
            Role::Target if may_be_undef && choices.has_linked_scalars(Role::Target, &value) => {
                Err("the lanes of a phi may share one `undef`".into())
            }
            _ => Ok(value),
        }
    }

    /// Turns the first values of a header's phis into those of any iteration.
    fn enter_loop(
        &mut self,
        number: usize,
        pair: &LoopPair,
        phis: &mut FxHashMap<ValueId, Value>,
    ) -> Modelled<()> {
        let (role, function) = (self.machine.role, self.machine.side.view.function);
        let (mut action, mut paired) = (Action::new(Kind::Loop(number), Vec::new()), Vec::new());
        for it in &pair.phis {
            let first = phis.remove(&it.phis[role as usize]).ok_or("a phi has no value")?;
            paired.push((it.phis[role as usize], first.len()));
            action.results.extend(first.iter().map(|scalar| (scalar.ty(), it.may_be_undef)));
            action.arguments.extend(self.passed_on(first, it.may_be_undef)?);
        }
        // Of a phi without a counterpart, nothing is known.
        let world = &mut *self.machine.world;
        for value in phis.values_mut() {
            let inputs: Vec<_> = value.iter().map(|it| world.input(it.ty(), true, true)).collect();
            *value = world.sample(&inputs);
        }
        let first = function.instructions_in(pair.headers[role as usize]).next();
        let mut results = world.act(first.ok_or("a block is empty")?, action)?.into_iter();
        phis.extend(
            paired.into_iter().map(|(phi, count)| (phi, results.by_ref().take(count).collect())),
        );
        // The results of a counter are the target's values, on either side.
        for it in pair.phis.iter().filter(|it| it.counts_up && role == Role::Target) {
            let counter = world.choices.member(role, &phis[&it.phis[1]]).remove(0).bits;
            world.assume(terms::not(&terms::test_number(Pred::Slt, &counter, 0)));
        }
        Ok(())
    }

    fn repeat(&mut self, latch: BlockId, header: BlockId) -> Modelled<()> {
        let (number, pair) = self.loop_at(header).ok_or("a loop has no counterpart")?;
        let branch = self.machine.side.view.function.terminator(latch);
        let mut action = Action::new(Kind::Iteration(number), Vec::new());
        action.annotations = self.machine.side.attachments(branch)?;
        for it in &pair.phis {
            let next = self.machine.incoming(it.phis[self.machine.role as usize], latch)?;
            action.arguments.extend(self.passed_on(next, it.may_be_undef)?);
        }
        self.machine.world.act(branch, action).map(drop)
    }
}

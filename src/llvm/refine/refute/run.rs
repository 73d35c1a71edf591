//! Runs one side. Where a branch depends on a choice, the source takes every way, and the target one.

use super::{Arguments, Refuter};
use crate::llvm::ir::{BlockId, Opcode, ValueId};
use crate::llvm::refine::concrete::{Concrete, Record};
use crate::llvm::refine::machine::Machine;
use crate::llvm::refine::value::{Scalar, ScalarType, Value};
use crate::llvm::refine::{Modelled, Role, terms};
use crate::prove::bits::Term;
use crate::prove::{Cap, Steps};

const RUN_LENGTH: Cap = Cap::new(1500, "instructions in one run");
const PATHS: Cap = Cap::new(8, "paths of the source on one input");

/// One path through one side.
pub struct Run {
    pub record: Record,
    /// The condition on its choices under which it takes this path.
    pub is_taken: Term,
    pub trace: Vec<Step>,
    /// At each branch on a choice, which way it took and how many there were.
    forks: Vec<(usize, usize)>,
}

/// An instruction that has run.
pub struct Step {
    pub id: ValueId,
    pub value: Value,
    /// How many observations, and how many requirements, came before it.
    pub before: (usize, usize),
}

impl Refuter<'_> {
    /// `None` if a run is not known to be real, or the source is undefined.
    pub(super) fn run_both(
        &self,
        world: &mut Concrete<'_>,
        given: &Arguments,
        steps: &Steps,
    ) -> Option<(Vec<Run>, Run)> {
        let (mut sources, mut ways) = (Vec::new(), Vec::new());
        loop {
            PATHS.check(sources.len() + 1).ok()?;
            let run = self.run(world, Role::Source, given, &ways, steps).ok()?;
            let open = run.forks.iter().rposition(|(way, count)| way + 1 < *count);
            ways = run.forks[..open.map_or(0, |it| it + 1)].iter().map(|fork| fork.0).collect();
            sources.push(run);
            match ways.last_mut() {
                Some(way) => *way += 1,
                None => break,
            }
        }
        Some((sources, self.run(world, Role::Target, given, &[], steps).ok()?))
    }

    /// The source takes `ways` at its first branches on a choice, and then always the first way.
    fn run(
        &self,
        world: &mut Concrete<'_>,
        role: Role,
        given: &Arguments,
        ways: &[usize],
        steps: &Steps,
    ) -> Modelled<Run> {
        let side = self.setting.sides[role as usize];
        world.begin(role)?;
        let mut scalar = |(ty, given): (&ScalarType, &Option<Scalar>)| {
            given.clone().unwrap_or_else(|| ty.with_bits(world.choices.undef(role, ty.width)))
        };
        let arguments: Vec<Value> = self
            .shapes
            .iter()
            .zip(given)
            .map(|(a, b)| a.iter().zip(b).map(&mut scalar).collect())
            .collect();
        let mut machine = Machine::enter(side, world, arguments.clone())?;
        let mut run = Run {
            record: Record::default(),
            is_taken: Term::bool(true),
            trace: Vec::new(),
            forks: Vec::new(),
        };
        let mut block = Some(BlockId::ENTRY);
        while let Some(current) = block.filter(|_| !machine.world.has_stopped()) {
            let count = side.view.function.instructions_in(current).len();
            steps
                .spend(count)
                .and(RUN_LENGTH.check(run.trace.len() + count))
                .map_err(|why| why.to_string())?;
            block = run.block(&mut machine, current, &arguments, ways)?;
        }
        if world.record.is_unreal
            || role == Role::Source && world.is_undefined() && run.forks.is_empty()
        {
            return Err("the run does not count".into());
        }
        Ok(Run { record: std::mem::take(&mut world.record), ..run })
    }
}

impl Run {
    /// Gives the next block, if there is one.
    fn block(
        &mut self,
        machine: &mut Machine<'_, Concrete<'_>>,
        block: BlockId,
        arguments: &[Value],
        ways: &[usize],
    ) -> Modelled<Option<BlockId>> {
        let function = machine.side.view.function;
        let mut successors = Vec::new();
        for id in function.instructions_in(block) {
            let before = (machine.world.record.observed.len(), machine.world.record.required.len());
            let mut returned = None;
            match function[id].opcode {
                Opcode::Phi => {}
                Opcode::Ret => {
                    let value = returned.insert(machine.returned(id)?);
                    machine.world.finish(id, value, arguments)?;
                }
                opcode if opcode.is_terminator() => successors = machine.successors(id)?,
                _ => machine.step(id)?,
            }
            let value = returned.or_else(|| machine.peek(id).cloned()).unwrap_or_default();
            self.trace.push(Step { id, value, before });
            if machine.world.has_stopped() {
                return Ok(None);
            }
        }
        successors.retain(|edge| terms::truth(&edge.1) != Some(false));
        let way = match (successors.len(), machine.role) {
            (0, _) => return Ok(None),
            (1, _) => 0,
            (count, Role::Target) => machine.world.random.usize(..count),
            (count, Role::Source) => {
                let way = ways.get(self.forks.len()).copied().unwrap_or(0);
                self.forks.push((way, count));
                way
            }
        };
        let (next, condition) = successors.get(way).ok_or("a path has changed")?;
        self.is_taken = terms::and(&self.is_taken, condition);
        let phis = function.phis(*next).map(|phi| Ok((phi, machine.incoming(phi, block)?)));
        for (phi, value) in phis.collect::<Modelled<Vec<_>>>()? {
            machine.define(phi, value);
        }
        Ok(Some(*next))
    }
}

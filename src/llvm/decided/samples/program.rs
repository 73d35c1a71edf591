//! The part of a function on which its compares and branches depend, as steps on registers.
//!
//! Its meaning comes from the lowering, so a run draws just the values that the prover leaves free.

use std::hash::BuildHasher;
use std::ops::Range;

use rustc_hash::{FxBuildHasher, FxHashMap};
use smallvec::SmallVec;

use crate::llvm::facts::{
    Claim, Facts, Lane, Lowering, Operator, Origin, Purpose, inputs, promises, tested,
};
use crate::llvm::ir::{self, BlockId, Function, Intrinsic, Opcode, ValueId};
use crate::prove::bits::{Flags, Int, Op, Pred, Term, Value, post_order};

pub type Register = usize;
pub type GoalId = usize;

/// The sets of outcomes that a compare and a rule should show.
const BOTH_RESULTS: u64 = 0b11;
const KEPT: u64 = 0b10;

#[derive(Clone)]
pub enum Step {
    Apply {
        to: Register,
        op: Op,
        flags: Flags,
        args: SmallVec<[Register; 3]>,
    },
    Copy {
        to: Register,
        from: Register,
    },
    Draw {
        to: Register,
        is_address: bool,
    },
    /// The run ends unless the condition is true.
    Require(Register, GoalId),
}

/// The register of a phi's value for each predecessor.
pub type Incoming = SmallVec<[(BlockId, Register); 2]>;

#[derive(Default)]
pub struct Block {
    pub phis: Vec<(Register, Incoming)>,
    pub steps: Vec<Step>,
    pub compares: Vec<(Register, GoalId)>,
    pub exit: Exit,
}

#[derive(Default)]
pub enum Exit {
    #[default]
    End,
    Jump(BlockId),
    /// To the target of the case that the register equals, and else to the last target.
    Choice {
        tested: Register,
        cases: Vec<Int>,
        targets: Vec<BlockId>,
        goal: GoalId,
        may_leave_loop: bool,
    },
}

#[derive(Default)]
pub struct Program {
    /// Each register's width and first value. One without a value or a step is never known.
    pub registers: Vec<(u32, Option<Value>)>,
    /// For each register that is drawn, numbers that make a test on it go another way.
    pub notable: Vec<SmallVec<[Int; 1]>>,
    pub blocks: Vec<Block>,
    /// For each goal, the set of the outcomes that it should show.
    pub wanted: Vec<u64>,
}

impl Program {
    /// With the goal of each of the `compares`.
    pub fn of(facts: &Facts<'_>, compares: &[ValueId]) -> (Self, FxHashMap<ValueId, GoalId>) {
        let function = facts.view.function;
        let mut builder = Builder {
            facts,
            function,
            program: Self::default(),
            registers: vec![None; function.value_count()],
            pending: Vec::new(),
            steps: Vec::new(),
            parts: Vec::new(),
        };
        builder.program.blocks.resize_with(function.block_count(), Block::default);
        let goals = compares.iter().map(|&compare| (compare, builder.watch(compare))).collect();
        function
            .blocks()
            .filter(|&it| facts.view.flow.is_reachable(it))
            .for_each(|it| builder.exit(it));
        builder.keep_claims();
        let mut program = builder.finish();
        program.notable = super::notable::numbers(&program);
        (program, goals)
    }

    pub fn size(&self) -> usize {
        self.blocks.iter().map(|block| 1 + block.phis.len() + block.steps.len()).sum()
    }
}

struct Builder<'f, 'a> {
    facts: &'f Facts<'a>,
    function: &'a Function,
    program: Program,
    registers: Vec<Option<Register>>,
    /// The values that have a register and no steps yet.
    pending: Vec<(ValueId, Register)>,
    steps: Vec<Step>,
    /// The steps that belong to each instruction; `None` for those before the entry.
    parts: Vec<(Option<ValueId>, Range<usize>)>,
}

impl Builder<'_, '_> {
    fn fresh(&mut self, width: u32, value: Option<Value>) -> Register {
        self.program.registers.push((width, value));
        self.program.registers.len() - 1
    }

    fn constant(&mut self, number: Int) -> Register {
        self.fresh(number.width(), Some(Value::Int(number)))
    }

    fn goal(&mut self, wanted: u64) -> GoalId {
        self.program.wanted.push(wanted);
        self.program.wanted.len() - 1
    }

    fn register(&mut self, value: ValueId) -> Register {
        if let Some(known) = self.registers[value.index()] {
            return known;
        }
        let ty = self.function.ty(value);
        let width = self.facts.width(ty).filter(|_| ty.vector().is_none());
        let register = match (width, self.function.constant(value).and_then(|it| it.to_bits())) {
            (Some(_), Some(number)) => self.constant(number),
            _ => self.fresh(width.unwrap_or(1), None),
        };
        if width.is_some() && self.program.registers[register].1.is_none() {
            self.pending.push((value, register));
        }
        *self.registers[value.index()].insert(register)
    }

    fn watch(&mut self, compare: ValueId) -> GoalId {
        let (register, goal) = (self.register(compare), self.goal(BOTH_RESULTS));
        self.program.blocks[self.function[compare].block.index()].compares.push((register, goal));
        goal
    }

    fn exit(&mut self, block: BlockId) {
        let (function, last) = (self.function, self.function.terminator(block));
        let (cases, targets) = match (function[last].opcode, function.targets(last)) {
            (Opcode::Br, &[yes, no]) => (vec![Int::from_bool(true)], vec![yes, no]),
            (Opcode::Switch, &[default, ..]) => {
                let number = |(case, to)| Some((function.constant(case)?.to_bits()?, to));
                let (cases, mut targets): (Vec<_>, Vec<_>) =
                    function.incoming(last).filter_map(number).unzip();
                targets.push(default);
                (cases, targets)
            }
            (_, &[next, ..]) => return self.program.blocks[block.index()].exit = Exit::Jump(next),
            (_, []) => return,
        };
        let Some(tested) = tested(function, block).map(|it| self.register(it)) else { return };
        let goal = self.goal(u64::MAX >> u64::BITS.saturating_sub(targets.len() as u32));
        let loops = &self.facts.view.flow.loops;
        let may_leave_loop = loops
            .innermost(block)
            .is_some_and(|id| targets.iter().any(|&to| !loops.contains(id, to)));
        self.program.blocks[block.index()].exit =
            Exit::Choice { tested, cases, targets, goal, may_leave_loop };
    }

    /// Adds what assumptions state, and what instructions rely on of the values in the program.
    fn keep_claims(&mut self) {
        self.drain();
        for (source, claim) in self.facts.claims() {
            let value = without_fixed_steps(self.function, claim.value());
            let is_used = |value: &ValueId| {
                self.function.constant(*value).is_none() && self.registers[value.index()].is_some()
            };
            if !claim.is_stated()
                && !is_used(&value)
                && !inputs(self.function, value).iter().any(is_used)
            {
                continue;
            }
            let register = self.register(if claim.is_stated() { claim.value() } else { value });
            let (start, width) = (self.steps.len(), self.program.registers[register].0);
            let condition = match *claim {
                Claim::Is(_, truth) => self.compare(Pred::Eq, register, Int::from_bool(truth)),
                Claim::NonZero(_) => self.compare(Pred::Ne, register, Int::zero(width)),
                Claim::NotPoison(_) => {
                    self.apply(Op::IsNotPoison, Flags::NONE, 1, [register].as_slice().into())
                }
                // An unknown condition ends the run, which leaves these few places to the prover.
                _ => self.fresh(1, None),
            };
            self.require(condition);
            self.parts.push((Some(source), start..self.steps.len()));
        }
        self.drain();
    }

    fn compare(&mut self, pred: Pred, register: Register, number: Int) -> Register {
        let args = [register, self.constant(number)];
        self.apply(Op::Compare(pred), Flags::NONE, 1, args.as_slice().into())
    }

    fn apply(
        &mut self,
        op: Op,
        flags: Flags,
        width: u32,
        args: SmallVec<[Register; 3]>,
    ) -> Register {
        let to = self.fresh(width, None);
        self.steps.push(Step::Apply { to, op, flags, args });
        to
    }

    fn require(&mut self, condition: Register) {
        let goal = self.goal(KEPT);
        self.steps.push(Step::Require(condition, goal));
    }

    fn drain(&mut self) {
        while let Some((value, register)) = self.pending.pop() {
            let start = self.steps.len();
            self.compute(value, register);
            let place = self.function.instruction(value).map(|_| value);
            self.parts.push((place, start..self.steps.len()));
        }
    }

    fn compute(&mut self, value: ValueId, to: Register) {
        let (function, opcode) = (self.function, self.function.opcode(value));
        if opcode == Some(Opcode::Phi) {
            let reached =
                function.incoming(value).filter(|it| self.facts.view.flow.is_reachable(it.1));
            let reached: SmallVec<[_; 2]> = reached.collect();
            let incoming =
                reached.into_iter().map(|(it, from)| (from, self.register(it))).collect();
            return self.program.blocks[function[value].block.index()].phis.push((to, incoming));
        }
        // Its premises are no promises of the call, so it is left unknown.
        if function.instruction(value).and_then(|it| it.intrinsic()) == Some(Intrinsic::VScale) {
            return;
        }
        match Operator::of(function, value).filter(|_| opcode != Some(Opcode::Call)) {
            Some(Operator { op, flags, operands }) => {
                let args = operands.iter().map(|&it| self.register(it)).collect();
                self.steps.push(Step::Apply { to, op, flags, args });
            }
            None => self.lower(value, to),
        }
    }

    fn lower(&mut self, value: ValueId, to: Register) {
        let at = place_of(self.function, value);
        let mut lowering = self.facts.at(at, Purpose::Decide);
        lowering.open(value, 1, |it| it == value);
        let Some(term) = lowering.term(value, Lane::Any) else { return };
        let origin = term.as_variable().map(|var| lowering.origin(var));
        if origin != Some(&Origin::Value(value, Lane::Any)) {
            let from = self.flatten(&lowering, &term);
            return self.steps.push(Step::Copy { to, from });
        }
        if self.facts.is_object(value) {
            self.program.registers[to].1 = Some(Value::Int(address(term.width(), value)));
            return;
        }
        self.steps
            .push(Step::Draw { to, is_address: self.function.ty(value).address_space().is_some() });
        for (promise, _) in promises(self.facts, value, &term) {
            let condition = self.flatten(&lowering, &promise);
            self.require(condition);
        }
    }

    fn flatten(&mut self, lowering: &Lowering<'_, '_>, root: &Term) -> Register {
        let mut placed: FxHashMap<&Term, Register> = FxHashMap::default();
        for term in post_order([root]) {
            let width = term.width();
            let register = match term.op() {
                Op::Const(number) => self.constant(number),
                Op::Var(var) => match lowering.origin(var) {
                    Origin::Value(value, _) => self.register(*value),
                    Origin::Global(name) => self.constant(address(width, name)),
                    Origin::Undef | Origin::Hidden => {
                        let to = self.fresh(width, None);
                        self.steps.push(Step::Draw { to, is_address: false });
                        to
                    }
                },
                op => self.apply(
                    op,
                    term.flags(),
                    width,
                    term.args().iter().map(|it| placed[it]).collect(),
                ),
            };
            placed.insert(term, register);
        }
        placed[root]
    }

    fn finish(mut self) -> Program {
        // The sort is stable, so an instruction's value comes before its claims.
        self.parts.sort_by_key(|part| part.0);
        for (place, steps) in self.parts {
            let block = place.map_or(BlockId::ENTRY, |it| self.function[it].block);
            self.program.blocks[block.index()].steps.extend_from_slice(&self.steps[steps]);
        }
        self.program
    }
}

/// The instruction itself, or for a parameter or a constant the end of the entry block.
fn place_of(function: &Function, value: ValueId) -> ValueId {
    function.instruction(value).map_or_else(|| function.terminator(BlockId::ENTRY), |_| value)
}

/// A pointer is null just if the one from which `inbounds` steps lead to it is.
fn without_fixed_steps(function: &Function, mut pointer: ValueId) -> ValueId {
    while function.opcode(pointer) == Some(Opcode::GetElementPtr)
        && function[pointer].flags.has(ir::Flags::INBOUNDS)
        && let [base, indices @ ..] = function.operands(pointer)
        && indices.iter().all(|&index| function.constant(index).is_some())
    {
        pointer = *base;
    }
    pointer
}

/// Objects lie far apart, well aligned, and in the lower half of memory.
fn address(width: u32, object: impl std::hash::Hash) -> Int {
    let slot = Int::new(width, FxBuildHasher.hash_one(object) | 1);
    slot.shl(width / 2 + 2).lshr(2)
}

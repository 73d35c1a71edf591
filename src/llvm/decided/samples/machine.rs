//! One run of a program, which remembers the drawn value behind each result.

use std::rc::Rc;

use fastrand::Rng;
use smallvec::SmallVec;

use super::program::{Block, Exit, GoalId, Program, Register, Step};
use crate::llvm::ir::BlockId;
use crate::prove::bits::{BinOp, Flags, Int, Op, Pred, Sign, Value};

/// The steps that a run goes on past its last news.
const PATIENCE: usize = 60;
/// The rounds of a loop whose end depends on what is drawn, and of one that only counts.
const ROUNDS: u32 = 12;
const COUNTED_ROUNDS: u32 = 600;

/// Hears what a run does.
pub trait Observer {
    /// Notes an outcome of a goal.
    fn is_news(&mut self, goal: GoalId, outcome: u32) -> bool;
    /// The set of the outcomes of a goal that are still sought.
    fn missing(&self, goal: GoalId) -> u64;
    fn lead(&mut self, goal: GoalId, steps: usize, lead: impl FnOnce() -> Lead);
}

/// The value of a register at one of the times that it is drawn.
#[derive(Clone, Copy)]
struct Draw {
    register: Register,
    time: u32,
    value: Int,
}

/// All that a run draws: the changes, and else what follows from a seed.
#[derive(Clone)]
pub struct Draws {
    /// Each with the step from which on it is used.
    seeds: Rc<[(usize, u64)]>,
    changes: Rc<[Draw]>,
}

/// A compare of a value that depends on a draw.
#[derive(Clone, Copy)]
struct Test {
    draw: Draw,
    pred: Pred,
    own: Int,
    other: Int,
}

/// How to get to a place, and a test that made the run go as it did there.
pub struct Lead {
    draws: Draws,
    test: Option<Test>,
    pub steps: usize,
}

/// One of the draws or tests on which a value depends, by its index in the run.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Cause {
    None,
    Draw(u32),
    Test(u32),
}

#[derive(Clone, Copy)]
struct Held {
    /// `None` if the program does not follow it.
    value: Option<Value>,
    cause: Cause,
}

pub struct Machine<'p> {
    program: &'p Program,
    held: Vec<Held>,
    /// For each block, the run that last came to it, and how often it came before.
    visits: Vec<(u32, u32)>,
    runs: u32,
    /// How often this run has been in the present block before.
    time: u32,
    steps: usize,
    deadline: usize,
    drawn: Vec<Draw>,
    tests: Vec<Test>,
    rng: Rng,
}

impl Draws {
    pub fn new(seed: u64) -> Self {
        Self { seeds: Rc::new([(0, seed)]), changes: Rc::new([]) }
    }

    fn seed_at(&self, step: usize) -> u64 {
        self.seeds.iter().rfind(|it| it.0 <= step).map_or(0, |it| it.1)
    }

    fn changed(&self, register: Register, time: u32) -> Option<Int> {
        Some(self.changes.iter().rfind(|it| (it.register, it.time) == (register, time))?.value)
    }
}

/// Most values are small and most pointers valid, so that few runs break a flag or a rule. Those
/// that are compared with `notable` numbers are often one of them, the more so late in a loop.
fn usual(
    seed: u64,
    register: Register,
    time: u32,
    width: u32,
    is_address: bool,
    notable: &[Int],
) -> Int {
    let mut rng = Rng::with_seed(seed << 48 ^ u64::from(time) << 28 ^ register as u64);
    let is_notable = rng.u32(..4) <= time.min(1);
    match rng.choice(notable).filter(|_| is_notable) {
        Some(&number) => number,
        None if is_address => Int::new(width, 16 + rng.u64(..4)).shl(8),
        None => Int::new(width, rng.u64(..4 << (seed % 4))),
    }
}

impl Lead {
    /// The draws of a run that comes to the place, goes on at random, and may come back.
    pub fn continued(&self, rng: &mut Rng) -> Draws {
        let earlier = self.draws.seeds.iter().copied().filter(|it| it.0 < self.steps);
        let seeds = earlier.chain([(self.steps, rng.u64(..))]).collect();
        Draws { seeds, changes: Rc::clone(&self.draws.changes) }
    }

    /// The first tries guess that the compared value moves with the drawn one, or against it.
    pub fn changed(&self, tries: u8, rng: &mut Rng) -> Option<Draws> {
        let Test { draw, pred, own, other } = self.test?;
        let (old, width) = (draw.value, draw.value.width());
        let flips = |it: &Int| it.compare(pred, other) != own.compare(pred, other);
        let aim = [0, 1, -1].map(|by| other.offset(by)).into_iter().find(flips).unwrap_or(!own);
        let fitted = |number: Int| number.resize(Sign::Signed, width);
        let value = match if tries < 3 { tries } else { rng.u8(..8) } {
            0 | 3 => old + fitted(aim - own),
            1 => !old,
            2 => old - fitted(aim - own),
            4 => old ^ fitted(aim ^ own),
            5 => fitted(aim).shl(rng.u32(..width.min(9))),
            6 => Int::new(width, rng.u64(..4)),
            _ => Int::new(width, rng.u64(..)).lshr(rng.u32(..width)),
        };
        let changes = self.draws.changes.iter().copied().chain([Draw { value, ..draw }]);
        Some(Draws { seeds: Rc::clone(&self.draws.seeds), changes: changes.collect() })
    }
}

impl<'p> Machine<'p> {
    pub fn new(program: &'p Program) -> Self {
        let held = program.registers.iter().map(|&(_, value)| Held { value, cause: Cause::None });
        Self {
            program,
            held: held.collect(),
            visits: vec![(0, 0); program.blocks.len()],
            runs: 0,
            time: 0,
            deadline: 0,
            steps: 0,
            drawn: Vec::new(),
            tests: Vec::new(),
            rng: Rng::with_seed(0),
        }
    }

    /// Goes on for about `steps`, and while there is news. Gives the steps that it took.
    pub fn run(&mut self, draws: &Draws, steps: usize, observer: &mut impl Observer) -> usize {
        (self.runs, self.time, self.steps) = (self.runs + 1, 0, 0);
        self.deadline = steps + steps / 2 + PATIENCE;
        self.drawn.clear();
        self.tests.clear();
        let mut at = BlockId::ENTRY;
        while let Some(next) = self.block(&self.program.blocks[at.index()], draws, observer)
            && self.steps < self.deadline
        {
            self.enter(at, next);
            at = next;
        }
        self.steps
    }

    fn be_patient(&mut self) {
        self.deadline = self.deadline.max(self.steps + PATIENCE);
    }

    /// All phis read their operands before any is set.
    fn enter(&mut self, from: BlockId, to: BlockId) {
        let (run, before) = self.visits[to.index()];
        self.time = if run == self.runs { before + 1 } else { 0 };
        self.visits[to.index()] = (self.runs, self.time);
        let arriving = self.program.blocks[to.index()].phis.iter().filter_map(|(phi, incoming)| {
            Some((*phi, self.held[incoming.iter().find(|it| it.0 == from)?.1]))
        });
        let arriving: SmallVec<[_; 8]> = arriving.collect();
        self.steps += arriving.len();
        arriving.into_iter().for_each(|(phi, held)| self.held[phi] = held);
    }

    /// Gives the next block. A compare counts only if its whole block keeps the rules, since an
    /// assumption after it is a premise too.
    fn block(
        &mut self,
        block: &Block,
        draws: &Draws,
        observer: &mut impl Observer,
    ) -> Option<BlockId> {
        self.steps += 1;
        for step in &block.steps {
            self.steps += 1;
            self.step(step, draws, observer)?;
        }
        let next = match &block.exit {
            Exit::End => None,
            Exit::Jump(next) => Some(*next),
            Exit::Choice { tested, cases, targets, goal, may_leave_loop } => {
                let number = self.held[*tested].value?.int();
                let case = number
                    .map(|it| cases.iter().position(|&case| case == it).unwrap_or(cases.len()));
                self.observe(*goal, case.map(|it| it as u32), *tested, cases, draws, observer);
                let is_counted = self.held[*tested].cause == Cause::None;
                if *may_leave_loop && is_counted {
                    self.be_patient();
                }
                let rounds = if is_counted || !may_leave_loop { COUNTED_ROUNDS } else { ROUNDS };
                Some(targets[case?]).filter(|_| self.time < rounds)
            }
        };
        for &(compare, goal) in &block.compares {
            let result = self.held[compare].value.and_then(Value::int).map(|it| it.is_one().into());
            self.observe(goal, result, compare, &[], draws, observer);
        }
        next
    }

    fn step(&mut self, step: &Step, draws: &Draws, observer: &mut impl Observer) -> Option<()> {
        let width = |register: Register| self.program.registers[register].0;
        match *step {
            Step::Copy { to, from } => self.held[to] = self.held[from],
            Step::Draw { to, is_address } => {
                let time = self.time;
                let value = draws.changed(to, time).unwrap_or_else(|| {
                    usual(
                        draws.seed_at(self.steps),
                        to,
                        time,
                        width(to),
                        is_address,
                        &self.program.notable[to],
                    )
                });
                let cause = Cause::Draw(self.drawn.len() as u32);
                self.drawn.push(Draw { register: to, time, value });
                self.held[to] = Held { value: Some(Value::Int(value)), cause };
            }
            Step::Apply { to, op, flags, ref args } => {
                let value = self
                    .quickly(op, flags, width(to), args)
                    .or_else(|| self.apply(op, flags, width(to), args));
                self.held[to] = Held { value, cause: self.cause(op, args) };
                if value == Some(Value::Undefined) {
                    return None;
                }
            }
            Step::Require(condition, goal) => {
                let holds = self.held[condition].value?.holds();
                self.observe(goal, holds.then_some(1), condition, &[], draws, observer);
                return holds.then_some(());
            }
        }
        Some(())
    }

    fn apply(&self, op: Op, flags: Flags, width: u32, args: &[Register]) -> Option<Value> {
        let argument =
            |&arg: &Register| Some((self.program.registers[arg].0, self.held[arg].value?));
        let args: SmallVec<[_; 3]> = args.iter().map(argument).collect::<Option<_>>()?;
        Some(Value::apply(op, flags, width, &args))
    }

    /// The commonest operators, where they give a number.
    fn quickly(&self, op: Op, flags: Flags, width: u32, args: &[Register]) -> Option<Value> {
        let number = |index: usize| self.held[*args.get(index)?].value?.int();
        let a = number(0)?;
        Some(Value::Int(match op {
            Op::Binary(op @ (BinOp::Add | BinOp::Sub | BinOp::Mul)) => {
                let b = number(1)?;
                let breaks =
                    |sign| flags.contains(Flags::no_wrap(sign)) && a.overflows(op, sign, b);
                (!Sign::BOTH.into_iter().any(breaks)).then(|| a.binary(op, b))?
            }
            _ if !flags.is_empty() => return None,
            Op::Binary(op @ (BinOp::And | BinOp::Or | BinOp::Xor)) => a.binary(op, number(1)?),
            Op::Compare(pred) => Int::from_bool(a.compare(pred, number(1)?)),
            Op::Extend(sign) => a.resize(sign, width),
            Op::Trunc => a.resize(Sign::Unsigned, width),
            Op::Select => number(if a.is_one() { 1 } else { 2 })?,
            _ => return None,
        }))
    }

    /// That of a random operand, so that repeated runs come upon each.
    fn cause(&mut self, op: Op, args: &[Register]) -> Cause {
        let first = if args.len() > 1 { self.rng.usize(..args.len()) } else { 0 };
        let mut order = (first..args.len()).chain(0..first);
        let Some(side) = order.find(|&it| self.held[args[it]].cause != Cause::None) else {
            return Cause::None;
        };
        let (cause, number) =
            (self.held[args[side]].cause, |side: usize| self.held[args[side]].value?.int());
        let (Op::Compare(pred), Cause::Draw(draw)) = (op, cause) else { return cause };
        let (Some(own), Some(other)) = (number(side), number(1 - side)) else { return cause };
        let pred = if side == 0 { pred } else { pred.swapped() };
        self.tests.push(Test { draw: self.drawn[draw as usize], pred, own, other });
        Cause::Test(self.tests.len() as u32 - 1)
    }

    /// `cases` are the numbers that give the outcomes of a switch.
    fn observe(
        &mut self,
        goal: GoalId,
        outcome: Option<u32>,
        register: Register,
        cases: &[Int],
        draws: &Draws,
        observer: &mut impl Observer,
    ) {
        if outcome.is_some_and(|outcome| observer.is_news(goal, outcome)) {
            self.be_patient();
        }
        let (missing, Held { value, cause }) = (observer.missing(goal), self.held[register]);
        if missing == 0 || value.is_none() {
            return;
        }
        observer.lead(goal, self.steps, || {
            let test = match cause {
                Cause::None => None,
                Cause::Test(index) => Some(self.tests[index as usize]),
                Cause::Draw(index) => {
                    let draw = self.drawn[index as usize];
                    let own = value.and_then(Value::int).unwrap_or(draw.value);
                    let case = cases.get(missing.trailing_zeros() as usize);
                    let other =
                        case.filter(|it| it.width() == own.width()).copied().unwrap_or(!own);
                    Some(Test { draw, pred: Pred::Eq, own, other })
                }
            };
            Lead { draws: draws.clone(), test, steps: self.steps }
        });
    }
}

//! Runs a function, with poison and undefined behaviour, at one width of `index`.
//!
//! A run goes on after it leaves a buffer, because no fact may follow from an access being in
//! bounds. An element that was never stored holds a number made from its address.

mod accesses;
mod affine;
mod control;
mod integers;
mod shaped;
mod structured;

use std::collections::BTreeMap;

use accesses::{Address, Buffer};
pub use shaped::positions_in;
pub use structured::{Array, NestRun};

use crate::inputs::Input;
use crate::program::{Block, Function, Kind, Meaning, Op, Value, wrap};

/// An integer read as signed, so that `true` is -1. `None` is poison.
pub type Datum = Option<i128>;

/// Why a run has no result.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Stop {
    Undefined(&'static str),
    /// Affine operations and loop variables are taken not to overflow.
    NearOverflow,
    TooLong,
}

pub type Ran<T> = Result<T, Stop>;

/// What an affine operation does with a large step.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Overflow {
    /// The run counts only while each step has two bits to spare. This is for an original.
    Stops,
    /// This is for a fixed program.
    Wraps,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Event {
    Print(Datum),
    Store(Address, Datum),
}

/// How far an access goes.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Reach {
    Inside,
    Padded,
    Outside,
}

#[derive(Default)]
pub struct Trace {
    pub events: Vec<Event>,
    /// For each value, the least and the greatest that any lane has held, apart from poison.
    pub ranges: Vec<Option<(i128, i128)>>,
    /// The furthest that the access on each line has gone.
    pub reaches: BTreeMap<usize, Reach>,
    /// The last run of the nest of loops on each line.
    pub nests: BTreeMap<usize, NestRun>,
}

impl Trace {
    fn reach(&mut self, op: &Op, reach: Reach) {
        let furthest = self.reaches.entry(op.line).or_insert(reach);
        *furthest = reach.max(*furthest);
    }
}

pub fn run(function: &Function, input: &Input, overflow: Overflow) -> Ran<Trace> {
    let count = function.values.len();
    let mut machine = Machine {
        function,
        index_bits: input.index_bits,
        thread: input.thread,
        overflow,
        data: vec![Vec::new(); count],
        buffers: Vec::new(),
        originals: Vec::new(),
        launched: None,
        iteration: Vec::new(),
        allocations: 0,
        mask: None,
        memory: BTreeMap::new(),
        iterations: 0,
        trace: Trace { ranges: vec![None; count], ..Trace::default() },
    };
    // The number for a buffer chooses its sizes.
    let argument = |(&parameter, &number): (&Value, &i128)| match function.ty(parameter).storage() {
        Some(_) => {
            let sizes = [13, 7].map(|most| number.rem_euclid(most)).into();
            machine.handle(Buffer { sizes, ..Buffer::default() })
        }
        None => Some(number),
    };
    let arguments: Vec<Datum> =
        function.body.arguments.iter().zip(&input.arguments).map(argument).collect();
    machine.block(&function.body, &arguments)?;
    Ok(machine.trace)
}

struct Machine<'a> {
    function: &'a Function,
    index_bits: u32,
    thread: i128,
    overflow: Overflow,
    /// The lanes of each value. A scalar has one.
    data: Vec<Vec<Datum>>,
    /// The datum of a buffer is its position here.
    buffers: Vec<Buffer>,
    /// For each tensor that a write has made, the one whose elements it began with.
    originals: Vec<Buffer>,
    /// The block, the thread and the number of blocks along `x`, within a `gpu.launch`.
    launched: Option<[i128; 3]>,
    /// The variables of the `linalg` operation that is running.
    iteration: Vec<i128>,
    allocations: i128,
    /// That of the `vector.mask` that is running.
    mask: Option<Value>,
    memory: BTreeMap<Address, Datum>,
    iterations: u32,
    trace: Trace,
}

fn defined(datum: Datum) -> Ran<i128> {
    datum.ok_or(Stop::Undefined("poison decides a branch, a bound, an address or a divisor"))
}

fn positive(datum: Datum) -> Ran<i128> {
    let number = defined(datum)?;
    if number > 0 { Ok(number) } else { Err(Stop::Undefined("a step or divisor is not positive")) }
}

impl Machine<'_> {
    fn bits(&self, value: Value) -> u32 {
        self.function.ty(value).bits(self.index_bits)
    }

    /// A scalar is the same in each lane.
    fn lane(&self, value: Value, lane: usize) -> Datum {
        *self.data[value].get(lane).or(self.data[value].first())?
    }

    fn scalar(&self, value: Value) -> Datum {
        self.lane(value, 0)
    }

    /// The lanes of all these values in a row.
    fn get(&self, values: &[Value]) -> Vec<Datum> {
        values.iter().flat_map(|&value| self.data[value].clone()).collect()
    }

    /// Gives each value as many of `data` as it has lanes.
    fn set(&mut self, values: &[Value], data: &[Datum]) {
        let mut data = data.iter();
        for &value in values {
            let (bits, count) = (self.bits(value), self.lane_count(value));
            let lanes = data.by_ref().take(count).map(|it| it.map(|number| wrap(number, bits)));
            self.data[value] = lanes.collect();
            for &number in self.data[value].iter().flatten() {
                let (low, high) = self.trace.ranges[value].unwrap_or((number, number));
                self.trace.ranges[value] = Some((low.min(number), high.max(number)));
            }
        }
    }

    fn lane_count(&self, value: Value) -> usize {
        self.function.ty(value).lane_count()
    }

    fn block(&mut self, block: &Block, arguments: &[Datum]) -> Ran<Vec<Datum>> {
        self.set(&block.arguments, arguments);
        for op in &block.ops {
            let results = self.op(op)?;
            self.set(&op.results, &results);
            if let Some([least, greatest]) = op.range
                && !(least..=greatest).contains(&defined(results[0])?)
            {
                return Err(Stop::Undefined("a value is outside its declared range"));
            }
        }
        Ok(self.get(&block.yielded))
    }

    /// One lane of the result of an operation that treats all lanes alike.
    fn lanewise(&self, op: &Op, lane: usize) -> Ran<Datum> {
        let operands: Vec<Datum> = op.operands.iter().map(|&it| self.lane(it, lane)).collect();
        let bits = op.operands.first().map_or(0, |&first| self.bits(first));
        Ok(match &op.kind {
            Kind::Constant { value, .. } => Some(*value),
            Kind::Integer { op: integer, flags } => match integer.meaning {
                Meaning::Binary(it) => integers::binary(it, flags, bits, operands[0], operands[1])?,
                Meaning::Cast(cast) => {
                    let to = self.bits(op.results[0]);
                    operands[0].and_then(|number| integers::cast(cast, flags, bits, to, number))
                }
                Meaning::Select => operands[0].and_then(|it| operands[if it != 0 { 1 } else { 2 }]),
            },
            Kind::Compare { predicate, .. } => {
                let pair = operands[0].zip(operands[1]);
                pair.map(|(a, b)| integers::compare(predicate, bits, a, b).into())
            }
            _ => unreachable!("no other operation has lanes"),
        })
    }

    fn op(&mut self, op: &Op) -> Ran<Vec<Datum>> {
        let operands = self.get(&op.operands);
        let bits = op.operands.first().map_or(0, |&first| self.bits(first));
        Ok(vec![match &op.kind {
            Kind::Constant { .. } | Kind::Integer { .. } | Kind::Compare { .. } => {
                return (0..self.lane_count(op.results[0]))
                    .map(|it| self.lanewise(op, it))
                    .collect();
            }
            Kind::Shaped { op: shaped, lists } => return self.shaped(op, shaped.meaning, lists),
            Kind::Masked => {
                self.mask = Some(op.operands[0]);
                let results = self.branch(op, true);
                self.mask = None;
                return results;
            }
            Kind::While => return self.repeat_while(op, operands),
            Kind::IndexingLoop => return self.indexing_loop(op, operands),
            Kind::Parallel { bounds, .. } => return self.parallel(op, bounds),
            Kind::AffineParallel { steps } => return self.affine_parallel(op, steps),
            Kind::Structured(nest) => return self.nest(op, nest),
            Kind::Launch => return self.launch(op),
            Kind::Execute | Kind::InParallel => return self.branch(op, true),
            Kind::Blocks => return self.blocks(&op.regions),
            Kind::Jump { .. } => return Ok(Vec::new()),
            Kind::Apply | Kind::Min => self.extreme(&op.maps[0], i128::min)?,
            Kind::Max => self.extreme(&op.maps[0], i128::max)?,
            Kind::Linearize { basis, is_disjoint } => {
                self.linearize(&operands, basis, *is_disjoint)?
            }
            Kind::Delinearize { basis } => {
                return self.delinearize(&operands, basis, op.results.len());
            }
            Kind::Load => {
                let address = self.element(op, op.operands[0])?;
                self.load(address)
            }
            Kind::Store => {
                let address = self.element(op, op.operands[1])?;
                self.store(address, operands[0])
            }
            Kind::Print => return Ok(self.print(op.operands[0])),
            Kind::If => return self.branch(op, defined(operands[0])? != 0),
            Kind::AffineIf => return self.branch(op, self.holds(&op.maps[0])?),
            Kind::AffineFor { step } => {
                let lower = defined(self.extreme(&op.maps[0], i128::max)?)?;
                let upper = defined(self.extreme(&op.maps[1], i128::min)?)?;
                let limit = 1 << (self.index_bits - 1);
                return self.repeat(op, lower..upper, *step, limit, &operands);
            }
            Kind::For { is_unsigned } => {
                let read = |it| if *is_unsigned { integers::unsigned(it, bits) } else { it };
                let range = read(defined(operands[0])?)..read(defined(operands[1])?);
                let limit = 1 << (bits - u32::from(!is_unsigned));
                return self.repeat(op, range, positive(operands[2])?, limit, &operands[3..]);
            }
        }])
    }

    fn print(&mut self, value: Value) -> Vec<Datum> {
        self.trace.events.extend(self.data[value].iter().copied().map(Event::Print));
        Vec::new()
    }
}

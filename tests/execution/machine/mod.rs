//! Runs a function, with poison and undefined behaviour, at one width of `index`.
//!
//! Memory has no bounds, because no fact may follow from an access being in bounds. An element
//! that was never stored holds a number made from its address.

mod affine;
mod integers;

use std::collections::BTreeMap;

use crate::program::{Block, Function, Kind, Meaning, Op, Type, Value, wrap};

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
    Store([i128; 2], Datum),
}

#[derive(Default)]
pub struct Trace {
    pub events: Vec<Event>,
    /// Each result of a compare that was not poison.
    pub compares: Vec<(Value, bool)>,
}

const MOST_ITERATIONS: u32 = 200;

pub fn run(
    function: &Function,
    inputs: &[i128],
    index_bits: u32,
    overflow: Overflow,
) -> Ran<Trace> {
    let mut machine = Machine {
        function,
        index_bits,
        overflow,
        data: vec![None; function.values.len()],
        memory: BTreeMap::new(),
        iterations: 0,
        trace: Trace::default(),
    };
    let inputs: Vec<Datum> = inputs.iter().copied().map(Some).collect();
    machine.block(&function.body, &inputs)?;
    Ok(machine.trace)
}

struct Machine<'a> {
    function: &'a Function,
    index_bits: u32,
    overflow: Overflow,
    data: Vec<Datum>,
    memory: BTreeMap<[i128; 2], Datum>,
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
        if let Type::Int(bits) = self.function.ty(value) { bits } else { self.index_bits }
    }

    fn get(&self, values: &[Value]) -> Vec<Datum> {
        values.iter().map(|&value| self.data[value]).collect()
    }

    fn set(&mut self, values: &[Value], data: &[Datum]) {
        for (&value, datum) in values.iter().zip(data) {
            self.data[value] = datum.map(|number| wrap(number, self.bits(value)));
        }
    }

    fn block(&mut self, block: &Block, arguments: &[Datum]) -> Ran<Vec<Datum>> {
        self.set(&block.arguments, arguments);
        for op in &block.ops {
            let results = self.op(op)?;
            self.set(&op.results, &results);
        }
        Ok(self.get(&block.yielded))
    }

    fn op(&mut self, op: &Op) -> Ran<Vec<Datum>> {
        let operands = self.get(&op.operands);
        let bits = op.operands.first().map_or(0, |&first| self.bits(first));
        Ok(vec![match &op.kind {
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
                let result = pair.map(|(a, b)| integers::compare(predicate, bits, a, b));
                self.trace.compares.extend(result.map(|result| (op.results[0], result)));
                result.map(i128::from)
            }
            Kind::Apply | Kind::Min => self.extreme(&op.maps[0], i128::min)?,
            Kind::Max => self.extreme(&op.maps[0], i128::max)?,
            Kind::Linearize { basis, is_disjoint } => {
                self.linearize(&operands, basis, *is_disjoint)?
            }
            Kind::Delinearize { basis } => {
                return self.delinearize(&operands, basis, op.results.len());
            }
            Kind::Load => {
                let address = self.address(&op.maps[0])?;
                let fresh = address[0] * 1021 + address[1];
                self.memory.get(&address).copied().unwrap_or(Some(fresh))
            }
            Kind::Store => {
                let address = self.address(&op.maps[0])?;
                self.memory.insert(address, operands[0]);
                return self.record(Event::Store(address, operands[0]));
            }
            Kind::Print => return self.record(Event::Print(operands[0])),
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

    fn record(&mut self, event: Event) -> Ran<Vec<Datum>> {
        self.trace.events.push(event);
        Ok(Vec::new())
    }

    fn branch(&mut self, op: &Op, condition: bool) -> Ran<Vec<Datum>> {
        let taken = op.regions.get(usize::from(!condition));
        taken.map_or(Ok(Vec::new()), |block| self.block(block, &[]))
    }

    /// Runs a loop, whose variable overflows at `limit`.
    fn repeat(
        &mut self,
        op: &Op,
        range: std::ops::Range<i128>,
        step: i128,
        limit: i128,
        initial: &[Datum],
    ) -> Ran<Vec<Datum>> {
        let (mut variable, mut carried) = (range.start, initial.to_vec());
        while variable < range.end {
            self.iterations += 1;
            if self.iterations > MOST_ITERATIONS {
                return Err(Stop::TooLong);
            }
            carried.insert(0, Some(variable));
            carried = self.block(&op.regions[0], &carried)?;
            variable += step;
            if variable >= limit {
                return Err(Stop::NearOverflow);
            }
        }
        Ok(carried)
    }
}

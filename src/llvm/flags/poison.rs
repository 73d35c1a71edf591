//! `always-poison`: an instruction that makes poison of any operands that it can get.
//!
//! ```llvm
//! %a = or i8 %x, -128
//! %r = add nuw i8 %a, -128    ; `nuw` never holds
//! ```
//!
//! Nearly every instruction gives a number when all inputs are 0, so a few samples pick the suspects
//! without any term. The prover then decides, with no premise from branches.

use smallvec::SmallVec;

use crate::llvm::facts::{Facts, Operator, Purpose};
use crate::llvm::fix::Analysis;
use crate::llvm::ir::{Function, ValueId};
use crate::prove::bits::{Flags, Int, MAX_WIDTH, Op, Term, Value};
use crate::report::{Code, Finding};

/// Every input takes each of these in turn.
const SAMPLES: [i128; 3] = [0, 1, -1];

/// How many instructions back a sample is computed.
const SAMPLE_DEPTH: u32 = 4;

pub fn analyse(facts: &Facts<'_>, analysis: &mut Analysis) {
    let function = facts.view.function;
    for value in function.instructions() {
        if let Some(cause) = cause(facts, value) {
            let message = format!("`{}` is always poison: {cause}", function.name(value));
            analysis.report(Finding::new(Code::AlwaysPoison, function[value].body, message));
        }
    }
}

/// Why an instruction is poison for every input. `None` also if an operand is to blame.
pub fn cause(facts: &Facts<'_>, value: ValueId) -> Option<String> {
    let function = facts.view.function;
    let operator = Operator::of(function, value)?;
    let is_shift = matches!(operator.op, Op::Binary(op) | Op::Saturating(op, _) if op.is_shift());
    let is_poison_on = |input| sample(function, value, input, SAMPLE_DEPTH) == Some(Value::Poison);
    let is_suspect =
        (is_shift || !operator.flags.is_empty()) && SAMPLES.into_iter().all(is_poison_on);
    if !is_suspect || !facts.is_live(function[value].block) {
        return None;
    }
    let mut lowering = facts.at(value, Purpose::Decide);
    lowering.value(value)?;
    let mut lanes = Vec::new();
    for lane in lowering.lanes(value)? {
        let operands = operator.operands.iter().map(|&operand| lowering.term(operand, lane));
        lanes.push(operands.collect::<Option<Vec<Term>>>()?);
    }
    let (queries, width) = (facts.queries(), facts.width(function.ty(value))?);
    let is_poison_with = |flags: Flags| {
        lanes.iter().all(|operands| {
            let term = Term::new(operator.op, flags, width, &operands.iter().collect::<Vec<_>>());
            queries.prove(&[], &term.is_not_poison().not()).is_some()
        })
    };
    let are_numbers = Term::all_of(lanes.iter().flatten().map(Term::is_not_poison));
    if !is_poison_with(operator.flags) || !matches!(queries.satisfy(&[], &are_numbers), Ok(Some(_)))
    {
        return None;
    }
    if is_shift && is_poison_with(Flags::NONE) {
        return Some(format!("it shifts by {width} bits or more"));
    }
    Some(match operator.flags.iter().find(|&flag| is_poison_with(flag)) {
        Some(Flags::ZERO_POISON) => "its operand is zero".into(),
        Some(Flags::MIN_POISON) => "its operand is the least number".into(),
        flag => {
            let flags = flag.unwrap_or(operator.flags);
            let amount = operator.operands.last().and_then(|&it| function.int(it));
            match is_shift && amount.is_none() {
                true => format!("it either breaks `{flags}` or shifts by {width} bits or more"),
                false => format!("`{flags}` never holds"),
            }
        }
    })
}

/// The first lane of an integer, if all that it is computed from is `input`. An operand that would
/// be poison counts as an input too.
fn sample(function: &Function, value: ValueId, input: i128, depth: u32) -> Option<Value> {
    let width_of = |value| function.ty(value).scalar().width().filter(|&it| it <= MAX_WIDTH);
    if let Some(constant) = function.constant(value) {
        return Some(Value::Int(constant.lane(0)?.to_bits()?));
    }
    let width = width_of(value)?;
    let Some(operator) = Operator::of(function, value).filter(|_| depth > 0) else {
        return Some(Value::Int(Int::from_i128(width, input)));
    };
    let operand = |&operand: &ValueId| {
        let width = width_of(operand)?;
        let number = sample(function, operand, input, depth - 1).and_then(Value::int);
        Some((width, Value::Int(number.unwrap_or_else(|| Int::from_i128(width, input)))))
    };
    let operands: SmallVec<[_; 3]> =
        operator.operands.iter().map(operand).collect::<Option<_>>()?;
    Some(Value::apply(operator.op, operator.flags, width, &operands))
}

//! A form as instructions.

use smallvec::SmallVec;

use crate::compare::{self, Form, Operand};
use crate::llvm::ir::{Constant, Flags, Function, Type, ValueId};
use crate::llvm::rewrite::{Operation, Rewrite, Source, Step};
use crate::prove::bits::Op;

/// Where a form is written: at `root`, with `values` for the values of its cone.
struct Place<'a> {
    function: &'a Function,
    root: ValueId,
    values: &'a [ValueId],
}

/// `None` if the form has an operator that is no instruction.
pub fn rewrite(
    function: &Function,
    root: ValueId,
    values: &[ValueId],
    form: &Form,
) -> Option<Rewrite> {
    let (place, (steps, result)) = (Place { function, root, values }, form.steps());
    let steps = steps.iter().map(|it| step(&place, it)).collect::<Option<_>>()?;
    Some(Rewrite { target: root, steps, result: source(&place, &result, None) })
}

fn step(place: &Place<'_>, step: &compare::Step) -> Option<Step> {
    let function = place.function;
    let pointer = step.operands.iter().find_map(|operand| match operand {
        Operand::Value(index) => Some(function.ty(place.values[*index]))
            .filter(|ty| ty.scalar().address_space().is_some()),
        _ => None,
    });
    let mut operands: SmallVec<[Source; 3]> =
        step.operands.iter().map(|operand| source(place, operand, pointer)).collect();
    let operation = Operation::of(step.op)?;
    if step.op == Op::Abs {
        operands.push(Source::Constant(Constant::zero(&Type::BOOL)));
    }
    let ty = function.ty(place.root).with_scalar(Type::Int(step.width));
    Some(Step { operation, flags: Flags::NONE, ty, operands })
}

/// `pointer` is the type of the pointer that the operand is compared with.
fn source(place: &Place<'_>, operand: &Operand, pointer: Option<&Type>) -> Source {
    match (operand, pointer) {
        (Operand::Value(index), _) => Source::Value(place.values[*index]),
        (Operand::Step(index), _) => Source::Step(*index),
        (Operand::Constant(_), Some(pointer)) => Source::Constant(Constant::zero(pointer)),
        (Operand::Constant(lanes), None) => {
            let ty = place.function.ty(place.root).with_scalar(Type::Int(lanes[0].width()));
            let lanes = lanes.iter().map(|&lane| Constant::from_bits(lane)).collect();
            Source::Constant(Constant::from_lanes(&ty, lanes))
        }
    }
}

//! A form as instructions.

use smallvec::SmallVec;

use super::question::Question;
use crate::compare::{self, Operand, Simplified};
use crate::llvm::ir::{Constant, Flags, Intrinsic, Opcode, Type};
use crate::llvm::rewrite::{Operation, Rewrite, Source, Step};
use crate::prove::bits::{Op, Sign};

/// `None` if the form cannot be written at the root's place.
pub fn rewrite(question: &Question<'_, '_>, simplified: &Simplified) -> Option<Rewrite> {
    let (steps, result) = simplified.form().steps();
    let steps = steps.iter().map(|it| step(question, it)).collect::<Option<_>>()?;
    let (view, result) = (question.lowering.facts.view, source(question, &result, None));
    Rewrite::new(view, question.root, steps, result, simplified.proof())
}

fn step(question: &Question<'_, '_>, step: &compare::Step) -> Option<Step> {
    let function = question.function;
    let pointer = step.operands.iter().find_map(|operand| match operand {
        Operand::Value(index) => Some(function.ty(question.values[*index]))
            .filter(|ty| ty.scalar().address_space().is_some()),
        _ => None,
    });
    let mut operands: SmallVec<[Source; 3]> =
        step.operands.iter().map(|operand| source(question, operand, pointer)).collect();
    let operation = match step.op {
        Op::Compare(pred) => Operation::ICmp(pred),
        Op::Binary(op) => Operation::Plain(Opcode::from_bin_op(op)),
        Op::Trunc => Operation::Plain(Opcode::Trunc),
        Op::Extend(Sign::Unsigned) => Operation::Plain(Opcode::ZExt),
        Op::Extend(Sign::Signed) => Operation::Plain(Opcode::SExt),
        Op::Select => Operation::Plain(Opcode::Select),
        op @ Op::Overflows(..) => Operation::Overflows(Intrinsic::from_word(&op.to_string())?),
        op => Operation::Intrinsic(Intrinsic::from_word(&op.to_string())?),
    };
    if step.op == Op::Abs {
        operands.push(Source::Constant(Constant::zero(&Type::BOOL)));
    }
    let ty = function.ty(question.root).with_scalar(Type::Int(step.width));
    Some(Step { operation, flags: Flags::NONE, ty, operands })
}

/// `pointer` is the type of the pointer that the operand is compared with.
fn source(question: &Question<'_, '_>, operand: &Operand, pointer: Option<&Type>) -> Source {
    match (operand, pointer) {
        (Operand::Value(index), _) => Source::Value(question.values[*index]),
        (Operand::Step(index), _) => Source::Step(*index),
        (Operand::Constant(_), Some(pointer)) => Source::Constant(Constant::zero(pointer)),
        (Operand::Constant(lanes), None) => {
            let ty = question.function.ty(question.root).with_scalar(Type::Int(lanes[0].width()));
            let lanes = lanes.iter().map(|&lane| Constant::from_bits(lane)).collect();
            Source::Constant(Constant::from_lanes(&ty, lanes))
        }
    }
}

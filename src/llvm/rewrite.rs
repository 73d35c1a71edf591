//! What a fix does to a function, apart from how its text changes. A rewrite is only a proposal
//! until the checker has proved it.

use smallvec::SmallVec;

use super::ir::{Constant, Flags, Function, Intrinsic, Opcode, Type, ValueId};
use crate::prove::bits::{Op, Pred, Sign};

/// Gives an instruction's uses another value, which new instructions may compute in its place.
#[derive(Clone, Debug)]
pub struct Rewrite {
    pub target: ValueId,
    pub steps: Vec<Step>,
    /// The last step, if there are steps.
    pub result: Source,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Source {
    /// A parameter, instruction or constant that the function has.
    Value(ValueId),
    Constant(Constant),
    /// The result of an earlier step, by its position.
    Step(usize),
}

/// A new instruction, scalar or vector. The checker drops the flags that the file's LLVM may lack.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Step {
    pub operation: Operation,
    pub flags: Flags,
    /// Of its result.
    pub ty: Type,
    pub operands: SmallVec<[Source; 3]>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Operation {
    /// An integer operator, a cast between integers, or `select`.
    Opcode(Opcode),
    ICmp(Pred),
    /// With all its arguments, the `i1` of `abs`, `ctlz` and `cttz` too.
    Intrinsic(Intrinsic),
    /// The overflow bit of an intrinsic such as `umul.with.overflow`. It takes two instructions.
    Overflows(Intrinsic),
}

impl Operation {
    /// `None` for an operator of the prover that is no instruction.
    pub fn of(op: Op) -> Option<Self> {
        Some(match op {
            Op::Compare(pred) => Self::ICmp(pred),
            Op::Binary(op) => Self::Opcode(Opcode::from_bin_op(op)),
            Op::Trunc => Self::Opcode(Opcode::Trunc),
            Op::Extend(Sign::Unsigned) => Self::Opcode(Opcode::ZExt),
            Op::Extend(Sign::Signed) => Self::Opcode(Opcode::SExt),
            Op::Select => Self::Opcode(Opcode::Select),
            op @ Op::Overflows(..) => Self::Overflows(Intrinsic::from_word(&op.to_string())?),
            op => Self::Intrinsic(Intrinsic::from_word(&op.to_string())?),
        })
    }
}

impl Rewrite {
    pub fn to_constant(target: ValueId, constant: Constant) -> Self {
        Self { target, steps: Vec::new(), result: Source::Constant(constant) }
    }

    /// The operands of all its steps.
    pub fn sources(&self) -> impl Iterator<Item = &Source> {
        self.steps.iter().flat_map(|step| &step.operands)
    }

    pub fn ty<'a>(&'a self, function: &'a Function, source: &'a Source) -> &'a Type {
        match source {
            Source::Value(value) => function.ty(*value),
            Source::Constant(constant) => &constant.ty,
            Source::Step(step) => &self.steps[*step].ty,
        }
    }

    /// The values of the function that it uses, once for each use and from left to right.
    pub fn values(&self) -> Vec<ValueId> {
        let (mut values, mut pending) = (Vec::new(), vec![&self.result]);
        while let Some(source) = pending.pop() {
            match source {
                Source::Value(value) => values.push(*value),
                Source::Constant(_) => {}
                Source::Step(step) => pending.extend(self.steps[*step].operands.iter().rev()),
            }
        }
        values
    }
}

/// The name under which an intrinsic is called with this result and this first argument.
pub fn intrinsic_name(intrinsic: Intrinsic, result: &Type, first: &Type) -> String {
    let is_three_way = matches!(intrinsic, Intrinsic::SCmp | Intrinsic::UCmp);
    let overloads = is_three_way.then_some(result).into_iter().chain([first]).map(mangled);
    format!("@llvm.{}.{}", intrinsic.word(), overloads.collect::<Vec<_>>().join("."))
}

/// An integer type, or a vector of it, as the name of an intrinsic spells it.
fn mangled(ty: &Type) -> String {
    match ty.vector() {
        Some(it) => {
            format!("{}v{}{}", if it.is_scalable { "nx" } else { "" }, it.lanes, it.element)
        }
        None => ty.to_string(),
    }
}

//! The instructions that are one of the prover's operators, lane by lane.

use crate::llvm::ir::{Attribute, Attributes, Detail, Function, Intrinsic, Opcode, ValueId};
use crate::prove::bits::{BinOp, Flags, Op, Sign, UnOp};

#[derive(Clone, Copy)]
pub struct Operator<'a> {
    pub op: Op,
    pub flags: Flags,
    pub operands: &'a [ValueId],
}

impl<'a> Operator<'a> {
    /// The attributes of a call's result are not part of it.
    pub fn of(function: &'a Function, value: ValueId) -> Option<Self> {
        let instruction = function.instruction(value)?;
        let op = match instruction.opcode {
            Opcode::Call => return Self::of_call(function, value),
            Opcode::ExtractValue => return Self::of_checked(function, value),
            Opcode::ICmp => Op::Compare(instruction.predicate()?),
            opcode => of_opcode(opcode)?,
        };
        Some(Self { op, flags: instruction.flags.to_bits(), operands: function.operands(value) })
    }

    fn of_call(function: &'a Function, call: ValueId) -> Option<Self> {
        let arguments = function.arguments(call);
        let flag = arguments.get(1).and_then(|&flag| function.int(flag));
        let (op, flags) = of_intrinsic(modelled_intrinsic(function, call)?, flag)?;
        Some(Self { op, flags, operands: &arguments[..operand_count(op, arguments.len())] })
    }

    /// A field of `*.with.overflow`.
    fn of_checked(function: &'a Function, field: ValueId) -> Option<Self> {
        let call = *function.operands(field).first()?;
        let (op, sign) = checked_operator(modelled_intrinsic(function, call)?)?;
        let op = match &function[field].detail {
            Detail::Indices(indices) if **indices == [0] => Op::Binary(op),
            Detail::Indices(indices) if **indices == [1] => Op::Overflows(op, sign),
            _ => return None,
        };
        Some(Self { op, flags: Flags::NONE, operands: function.arguments(call) })
    }
}

/// `flag` is the second argument, if that is a number. Only `abs`, `ctlz` and `cttz` read it.
pub fn of_intrinsic(intrinsic: Intrinsic, flag: Option<u128>) -> Option<(Op, Flags)> {
    use Intrinsic as I;
    use Sign::{Signed, Unsigned};
    let with_flag = |op, flags| Some((op, if flag? == 1 { flags } else { Flags::NONE }));
    let op = match intrinsic {
        I::Abs => return with_flag(Op::Abs, Flags::MIN_POISON),
        I::Ctlz => return with_flag(Op::Unary(UnOp::Ctlz), Flags::ZERO_POISON),
        I::Cttz => return with_flag(Op::Unary(UnOp::Cttz), Flags::ZERO_POISON),
        I::Ctpop => Op::Unary(UnOp::Ctpop),
        I::Bswap => Op::Unary(UnOp::Bswap),
        I::BitReverse => Op::Unary(UnOp::BitReverse),
        I::SMin => Op::Min(Signed),
        I::SMax => Op::Max(Signed),
        I::UMin => Op::Min(Unsigned),
        I::UMax => Op::Max(Unsigned),
        I::UAddSat => Op::Saturating(BinOp::Add, Unsigned),
        I::SAddSat => Op::Saturating(BinOp::Add, Signed),
        I::USubSat => Op::Saturating(BinOp::Sub, Unsigned),
        I::SSubSat => Op::Saturating(BinOp::Sub, Signed),
        I::UShlSat => Op::Saturating(BinOp::Shl, Unsigned),
        I::SShlSat => Op::Saturating(BinOp::Shl, Signed),
        I::Fshl => Op::FunnelLeft,
        I::Fshr => Op::FunnelRight,
        I::SCmp => Op::ThreeWay(Signed),
        I::UCmp => Op::ThreeWay(Unsigned),
        _ => return None,
    };
    Some((op, Flags::NONE))
}

/// How many of an intrinsic's arguments are operands of `op`. The others are flags.
pub fn operand_count(op: Op, arguments: usize) -> usize {
    if matches!(op, Op::Abs | Op::Unary(_)) { 1 } else { arguments }
}

/// For instructions and constant expressions alike.
pub fn of_opcode(opcode: Opcode) -> Option<Op> {
    Some(match opcode {
        Opcode::Trunc => Op::Trunc,
        Opcode::ZExt => Op::Extend(Sign::Unsigned),
        Opcode::SExt => Op::Extend(Sign::Signed),
        Opcode::Select => Op::Select,
        _ => Op::Binary(opcode.bin_op()?),
    })
}

/// The intrinsic of a call with no attribute that makes poison, but for promises of its result.
pub fn modelled_intrinsic(function: &Function, value: ValueId) -> Option<Intrinsic> {
    let call = function.instruction(value).filter(|it| it.opcode == Opcode::Call)?.call()?;
    let is_harmless = |it: &Attributes| {
        it.range.is_none()
            && it.align == 0
            && !it.has(Attribute::NonNull)
            && !it.has(Attribute::OpaquePromise)
    };
    call.intrinsic.filter(|_| {
        call.arguments.iter().all(is_harmless) && !call.result.has(Attribute::OpaquePromise)
    })
}

/// The values from which a term for `value` is computed. Empty if it is opaque, or a phi.
pub fn inputs(function: &Function, value: ValueId) -> &[ValueId] {
    if let Some(operator) = Operator::of(function, value) {
        return operator.operands;
    }
    match function.opcode(value) {
        Some(Opcode::Call) => match modelled_intrinsic(function, value) {
            Some(Intrinsic::Expect) => &function.arguments(value)[..1],
            Some(Intrinsic::PtrMask) => function.arguments(value),
            _ => &[],
        },
        Some(
            Opcode::PtrToInt
            | Opcode::PtrToAddr
            | Opcode::IntToPtr
            | Opcode::BitCast
            | Opcode::Freeze
            | Opcode::GetElementPtr
            | Opcode::ExtractElement
            | Opcode::InsertElement
            | Opcode::ShuffleVector
            | Opcode::ExtractValue
            | Opcode::InsertValue,
        ) => function.operands(value),
        _ => &[],
    }
}

/// What an intrinsic such as `sadd.with.overflow` computes.
pub fn checked_operator(intrinsic: Intrinsic) -> Option<(BinOp, Sign)> {
    Some(match intrinsic {
        Intrinsic::UAddWithOverflow => (BinOp::Add, Sign::Unsigned),
        Intrinsic::SAddWithOverflow => (BinOp::Add, Sign::Signed),
        Intrinsic::USubWithOverflow => (BinOp::Sub, Sign::Unsigned),
        Intrinsic::SSubWithOverflow => (BinOp::Sub, Sign::Signed),
        Intrinsic::UMulWithOverflow => (BinOp::Mul, Sign::Unsigned),
        Intrinsic::SMulWithOverflow => (BinOp::Mul, Sign::Signed),
        _ => return None,
    })
}

/// Whether it is an `icmp`, or the overflow bit of a `*.with.overflow` intrinsic.
pub fn is_compare(function: &Function, value: ValueId) -> bool {
    match function.opcode(value) {
        Some(Opcode::ExtractValue) => {
            Operator::of(function, value).is_some_and(|it| matches!(it.op, Op::Overflows(..)))
        }
        opcode => opcode == Some(Opcode::ICmp),
    }
}

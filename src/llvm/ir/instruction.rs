use std::ops::Range;

use super::{Attributes, BlockId, Flags, Intrinsic, Opcode, Type};
use crate::prove::bits::Pred;
use crate::text::Span;

/// Stands for the number of a metadata node that is written in place, or whose meaning is not modelled.
pub const UNKNOWN_NODE: u32 = u32::MAX;

/// Its operands, targets, type and name are asked of the function.
#[derive(Clone, Debug)]
pub struct Instruction {
    pub opcode: Opcode,
    pub flags: Flags,
    pub block: BlockId,
    /// All of it, from its name to its last attached metadata.
    pub span: Span,
    /// From the opcode to the last operand or option: what a finding underlines.
    pub body: Span,
    pub detail: Detail,
    /// The number of the node that is attached as `!range`. With `UNKNOWN_NODE`, the result may be
    /// poison anywhere.
    pub range_metadata: Option<u32>,
    pub(in crate::llvm) operands: Run,
    pub(in crate::llvm) targets: Run,
}

/// Neighbouring entries of one of the function's lists.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Run {
    pub start: u32,
    pub end: u32,
}

#[derive(Clone, Debug)]
pub enum Detail {
    None,
    /// Of `icmp`.
    Predicate(Pred),
    /// The source element type of `getelementptr`.
    Source(Type),
    /// Of `alloca`, `load` and `store`: the type in memory, and the alignment (0 if not written).
    Memory {
        ty: Type,
        align: u64,
    },
    /// Of `extractvalue` and `insertvalue`.
    Indices(Box<[u32]>),
    /// Of `call`, `invoke` and `callbr`.
    Call(Box<Call>),
    /// Of a branch: the number of the node that is attached as `!llvm.loop`.
    Loop(u32),
}

/// What a call site itself says. The view adds what the callee's declaration says.
#[derive(Clone, Debug, Default)]
pub struct Call {
    pub intrinsic: Option<Intrinsic>,
    pub attributes: Attributes,
    pub result: Attributes,
    /// One for each argument.
    pub arguments: Vec<Attributes>,
    pub bundles: Vec<Bundle>,
    /// How many arguments come before the `...`, if the call spells a variadic type.
    pub fixed_arguments: Option<usize>,
}

#[derive(Clone, Debug)]
pub struct Bundle {
    /// Without its quotes.
    pub tag: Box<str>,
    /// Positions in the call's operands.
    pub operands: Run,
}

impl Instruction {
    pub fn predicate(&self) -> Option<Pred> {
        match self.detail {
            Detail::Predicate(predicate) => Some(predicate),
            _ => None,
        }
    }

    pub fn call(&self) -> Option<&Call> {
        match &self.detail {
            Detail::Call(call) => Some(call),
            _ => None,
        }
    }

    pub fn intrinsic(&self) -> Option<Intrinsic> {
        self.call()?.intrinsic
    }

    /// Whether a load may be poison although memory holds a value. With `!noundef` that is undefined.
    pub fn has_metadata_that_makes_poison(&self) -> bool {
        let has_promise = self.range_metadata.is_some() || self.flags.has(Flags::NONNULL);
        has_promise && !self.flags.has(Flags::NOUNDEF)
    }

    /// The type that a `getelementptr` steps over, an `alloca` makes, or a `load` or `store` moves.
    pub fn element_type(&self) -> Option<&Type> {
        match &self.detail {
            Detail::Source(ty) | Detail::Memory { ty, .. } => Some(ty),
            _ => None,
        }
    }
}

impl Run {
    pub fn range(self) -> Range<usize> {
        self.start as usize..self.end as usize
    }
}

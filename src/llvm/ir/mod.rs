//! LLVM IR as read, without any analysis. Spans are relative to the item's text.

mod attributes;
mod constant;
mod flaw;
mod function;
mod instruction;
mod item;
mod layout;
pub mod name;
mod opcode;
mod print;
mod types;

pub use crate::flow::BlockId;
pub use attributes::{Attribute, Attributes, WrappedRange};
pub use constant::{Compound, Constant, ConstantKind, ConstantSite, Form};
pub use flaw::Flaw;
pub use function::{
    BasicBlock, Function, Local, Mention, Name, OperandPlace, Value, ValueId, ValueKind,
};
pub use instruction::{Bundle, Call, Detail, Instruction, Run, UNKNOWN_NODE};
pub use item::{
    BlockAddress, DATA_LAYOUT, Entity, FRAGMENT, Global, GlobalKind, INTERPOSITION, Item, Linkage,
    Parameter, Signature, TRIPLE, UnnamedAddr, UseOrder,
};
pub use layout::{DataLayout, PointerLayout};
pub use opcode::{Flags, Intrinsic, Opcode};
pub use print::excerpt;
pub use types::{ArrayType, FloatType, FunctionType, StructType, Type, VectorType};

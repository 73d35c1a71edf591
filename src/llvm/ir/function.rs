use std::borrow::Cow;
use std::ops::Index;
use std::sync::Arc;

use super::{Constant, ConstantKind, Flaw, Instruction, Opcode, Run, Type};
use crate::flow::BlockId;
use crate::text::Span;

/// A parameter, an instruction (also one without a result) or a constant of one function.
///
/// They are numbered densely in that order, instructions as in the text. Equal constants are one
/// value, `undef` too, although each use of that may differ.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct ValueId(pub u32);

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Local {
    Value(ValueId),
    Block(BlockId),
}

/// How a value or block is called.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Name {
    /// With a value's `%`, without a label's `:`. Empty where the text leaves it out.
    pub span: Span,
    /// Its number, written or implicit, if it has no other name.
    pub number: Option<u32>,
}

/// A parameter or an instruction's result.
#[derive(Clone, Debug)]
pub struct Value {
    pub ty: Type,
    pub name: Name,
}

#[derive(Clone, Copy, Debug)]
pub enum ValueKind<'a> {
    /// With its position.
    Parameter(usize),
    Instruction(&'a Instruction),
    Constant,
}

#[derive(Clone, Debug)]
pub struct BasicBlock {
    pub name: Name,
    /// From its label to the end of its last instruction.
    pub span: Span,
    pub(in crate::llvm) instructions: Run,
}

#[derive(Clone, Copy, Debug)]
pub struct OperandPlace {
    pub span: Span,
    /// Where its type is written; empty if nowhere.
    pub ty: Span,
}

/// A local name outside operands and targets: in metadata, a debug record or `uselistorder`.
#[derive(Clone, Copy, Debug)]
pub struct Mention {
    pub span: Span,
    pub local: Local,
}

/// The body of a function. `function[value]` is an instruction, and `function[block]` a block.
#[derive(Debug, Default)]
pub struct Function {
    /// The item's text.
    pub text: Arc<str>,
    /// From `define` up to the body.
    pub header: Span,
    pub(in crate::llvm) parameter_count: u32,
    /// Parameters and instructions.
    pub(in crate::llvm) values: Vec<Value>,
    pub(in crate::llvm) instructions: Vec<Instruction>,
    pub(in crate::llvm) constants: Vec<Constant>,
    pub(in crate::llvm) blocks: Vec<BasicBlock>,
    pub(in crate::llvm) operands: Vec<ValueId>,
    pub(in crate::llvm) operand_places: Vec<OperandPlace>,
    pub(in crate::llvm) targets: Vec<BlockId>,
    pub(in crate::llvm) target_spans: Vec<Span>,
    pub(in crate::llvm) mentions: Vec<Mention>,
    /// What the reader found wrong with it.
    pub(in crate::llvm) flaws: Vec<Flaw>,
    /// In order, the instructions with an operand that is not the value which its use describes.
    pub(in crate::llvm) misread: Vec<ValueId>,
    pub(in crate::llvm) has_duplicate_names: bool,
    /// Signs of the version of LLVM that it is written for.
    pub(in crate::llvm) has_typed_pointers: bool,
    pub(in crate::llvm) has_splats: bool,
    pub(in crate::llvm) needs_llvm_17: bool,
    pub(in crate::llvm) uses_three_way_compare: bool,
}

impl ValueId {
    pub fn index(self) -> usize {
        self.0 as usize
    }
}

impl Function {
    /// The size of a table by `ValueId::index`.
    pub fn value_count(&self) -> usize {
        self.values.len() + self.constants.len()
    }

    pub fn block_count(&self) -> usize {
        self.blocks.len()
    }

    pub fn parameters(&self) -> impl ExactSizeIterator<Item = ValueId> + use<> {
        (0..self.parameter_count).map(ValueId)
    }

    /// All of them, as in the text; those that cannot be reached too.
    pub fn instructions(&self) -> impl DoubleEndedIterator<Item = ValueId> + use<> {
        (self.parameter_count..self.values.len() as u32).map(ValueId)
    }

    pub fn blocks(&self) -> impl DoubleEndedIterator<Item = BlockId> + use<> {
        (0..self.blocks.len() as u32).map(BlockId)
    }

    pub fn instructions_in(
        &self,
        block: BlockId,
    ) -> impl DoubleEndedIterator<Item = ValueId> + ExactSizeIterator + Clone + use<> {
        let run = self[block].instructions;
        (run.start..run.end).map(ValueId)
    }

    pub fn phis(&self, block: BlockId) -> impl Iterator<Item = ValueId> {
        self.instructions_in(block).take_while(|&value| self[value].opcode == Opcode::Phi)
    }

    /// The block's last instruction. No block is empty in a function that has a view.
    pub fn terminator(&self, block: BlockId) -> ValueId {
        ValueId(self[block].instructions.end - 1)
    }

    /// One entry for each edge.
    pub fn successors(&self, block: BlockId) -> &[BlockId] {
        self.targets(self.terminator(block))
    }

    pub fn kind(&self, value: ValueId) -> ValueKind<'_> {
        match (self.instruction(value), self.constant(value)) {
            (Some(instruction), _) => ValueKind::Instruction(instruction),
            (_, Some(_)) => ValueKind::Constant,
            _ => ValueKind::Parameter(value.index()),
        }
    }

    pub fn instruction(&self, value: ValueId) -> Option<&Instruction> {
        self.instructions.get(value.0.checked_sub(self.parameter_count)? as usize)
    }

    /// The instruction in or just after which `offset` is.
    pub fn instruction_at(&self, offset: u32) -> Option<ValueId> {
        let index =
            self.instructions.partition_point(|it| it.span.start <= offset).checked_sub(1)?;
        let value = ValueId(self.parameter_count + index as u32);
        self[value].span.touches(offset).then_some(value)
    }

    pub fn opcode(&self, value: ValueId) -> Option<Opcode> {
        Some(self.instruction(value)?.opcode)
    }

    pub fn constant(&self, value: ValueId) -> Option<&Constant> {
        self.constants.get(value.index().checked_sub(self.values.len())?)
    }

    /// Whether a value is `null` or `zeroinitializer`.
    pub fn is_null(&self, value: ValueId) -> bool {
        self.constant(value).is_some_and(|it| it.kind == ConstantKind::Zero)
    }

    /// The bits of a scalar integer constant.
    pub fn int(&self, value: ValueId) -> Option<u128> {
        self.constant(value)?.as_int()
    }

    pub fn ty(&self, value: ValueId) -> &Type {
        self.constant(value).map_or_else(|| &self.values[value.index()].ty, |constant| &constant.ty)
    }

    /// Empty for what is not an instruction.
    pub fn operands(&self, value: ValueId) -> &[ValueId] {
        self.instruction(value).map_or(&[], |it| &self.operands[it.operands.range()])
    }

    pub fn operand_places(&self, value: ValueId) -> &[OperandPlace] {
        self.instruction(value).map_or(&[], |it| &self.operand_places[it.operands.range()])
    }

    /// The successors of a terminator, or the incoming blocks of a phi.
    pub fn targets(&self, value: ValueId) -> &[BlockId] {
        self.instruction(value).map_or(&[], |it| &self.targets[it.targets.range()])
    }

    /// Where each of `targets` is written.
    pub fn target_spans(&self, value: ValueId) -> &[Span] {
        self.instruction(value).map_or(&[], |it| &self.target_spans[it.targets.range()])
    }

    /// Each value of a phi with its block, or each case of a switch with its target (the first
    /// pair of a switch is the tested value with the default).
    pub fn incoming(&self, value: ValueId) -> impl Iterator<Item = (ValueId, BlockId)> {
        self.operands(value).iter().copied().zip(self.targets(value).iter().copied())
    }

    /// The arguments of a call; empty for anything else.
    pub fn arguments(&self, value: ValueId) -> &[ValueId] {
        let call = self.instruction(value).and_then(Instruction::call);
        call.map_or(&[], |call| &self.operands(value)[1..=call.arguments.len()])
    }

    /// The name, with `@`, of the function that a call names directly.
    pub fn callee(&self, value: ValueId) -> Option<&str> {
        self.instruction(value)?.call()?;
        match &self.constant(self.operands(value)[0])?.kind {
            ConstantKind::Global(name) => Some(name),
            _ => None,
        }
    }

    /// As an operand would be written: `%x`, `%3`, `-1`, `@g`. Empty for what has no result.
    pub fn name(&self, value: ValueId) -> Cow<'_, str> {
        let Some(Value { name, .. }) = self.values.get(value.index()) else {
            return self.constant(value).map(Constant::to_string).unwrap_or_default().into();
        };
        match name.number {
            Some(number) if name.span.is_empty() => format!("%{number}").into(),
            _ => self.text[name.span].into(),
        }
    }

    /// With `%`.
    pub fn block_name(&self, block: BlockId) -> String {
        let name = self[block].name;
        name.number.map_or_else(|| format!("%{}", &self.text[name.span]), |n| format!("%{n}"))
    }

    /// Every parameter, block and result, as in the text.
    pub fn locals(&self) -> impl Iterator<Item = Local> {
        let in_block = |block| {
            let results = self.instructions_in(block).map(Local::Value);
            std::iter::once(Local::Block(block)).chain(results)
        };
        let all = self.parameters().map(Local::Value).chain(self.blocks().flat_map(in_block));
        all.filter(|&local| {
            let name = self.local_name(local);
            name.number.is_some() || !name.span.is_empty()
        })
    }

    pub fn local_name(&self, local: Local) -> Name {
        match local {
            Local::Value(value) => self.values[value.index()].name,
            Local::Block(block) => self[block].name,
        }
    }

    /// Every use of a local name that is defined: operands, then targets, then mentions.
    pub fn uses(&self) -> impl Iterator<Item = (Span, Local)> {
        let operands = self.operands.iter().zip(&self.operand_places);
        let values = operands.filter(|(value, _)| value.index() < self.values.len());
        let targets = self.targets.iter().zip(&self.target_spans);
        let blocks = targets.filter(|(block, _)| **block != BlockId::UNDEFINED);
        (values.map(|(&value, place)| (place.span, Local::Value(value))))
            .chain(blocks.map(|(&block, &span)| (span, Local::Block(block))))
            .chain(self.mentions.iter().map(|mention| (mention.span, mention.local)))
    }

    /// An instruction, or a parameter's name. Empty for a constant.
    pub fn definition_span(&self, value: ValueId) -> Span {
        match self.kind(value) {
            ValueKind::Parameter(position) => self.values[position].name.span,
            ValueKind::Instruction(instruction) => instruction.span,
            ValueKind::Constant => Span::default(),
        }
    }
}

/// Panics if the value is not an instruction.
impl Index<ValueId> for Function {
    type Output = Instruction;

    fn index(&self, value: ValueId) -> &Instruction {
        &self.instructions[(value.0 - self.parameter_count) as usize]
    }
}

impl Index<BlockId> for Function {
    type Output = BasicBlock;

    fn index(&self, block: BlockId) -> &BasicBlock {
        &self.blocks[block.index()]
    }
}

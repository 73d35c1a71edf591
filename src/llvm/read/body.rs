//! Builds a function from its statements, and resolves its names at the end.

use std::borrow::Cow;
use std::collections::hash_map::Entry;

use rustc_hash::FxHashMap;

use crate::llvm::ir::{
    BasicBlock, BlockId, Constant, ConstantKind, Function, Instruction, Local, Mention, Name,
    Opcode, OperandPlace, Run, Type, Value, ValueId, name,
};
use crate::text::Span;

/// An operand that is a name, until it is resolved. Any other is the index of a constant.
const NAMED: ValueId = ValueId(u32::MAX);

#[derive(PartialEq, Eq, Hash)]
enum Key<'a> {
    Number(u32),
    Text(Cow<'a, str>),
}

impl<'a> Key<'a> {
    #[inline]
    fn of(bare: &'a str) -> Self {
        match bare.as_bytes().first() {
            Some(b'0'..=b'9' | b'"') => name::number(bare)
                .map_or_else(|| Self::Text(name::canonical_bare(bare)), Self::Number),
            _ => Self::Text(bare.into()),
        }
    }
}

pub struct Body<'a> {
    text: &'a str,
    pub function: Function,
    /// The local names in metadata and directives.
    pub mentioned: Vec<Span>,
    locals: FxHashMap<Key<'a>, Local>,
    constants: FxHashMap<Constant, u32>,
    /// For each operand that is a name, the type that its use gives it.
    expected: Vec<Type>,
    next_number: u32,
    /// An instruction that is not understood may have taken a number.
    is_numbering_unsure: bool,
}

impl<'a> Body<'a> {
    pub fn new(text: &'a str) -> Self {
        let lines = text.len() / 32;
        let function = Function {
            values: Vec::with_capacity(lines),
            instructions: Vec::with_capacity(lines),
            operands: Vec::with_capacity(2 * lines),
            operand_places: Vec::with_capacity(2 * lines),
            ..Function::default()
        };
        Self {
            text,
            function,
            mentioned: Vec::new(),
            locals: FxHashMap::with_capacity_and_hasher(lines, Default::default()),
            constants: FxHashMap::with_capacity_and_hasher(14, Default::default()),
            expected: Vec::with_capacity(2 * lines),
            next_number: 0,
            is_numbering_unsure: false,
        }
    }

    fn flaw(&mut self, span: Span, cause: &'static str) {
        self.function.flaw.get_or_insert((span, cause));
    }

    /// An empty span takes the next number.
    fn define(&mut self, span: Span, local: Local) -> Name {
        let bare =
            &self.text[span][usize::from(matches!(local, Local::Value(_)) && !span.is_empty())..];
        let key = if span.is_empty() { Key::Number(self.next_number) } else { Key::of(bare) };
        let number = if let Key::Number(number) = key { Some(number) } else { None };
        if number.is_some_and(|number| number < self.next_number) {
            self.flaw(span, "has a number that is out of order");
        } else if span.is_empty() && self.is_numbering_unsure || bare == "\"\"" {
            self.function.has_unsure_names = true;
            self.flaw(span, "has a value whose number is not certain");
        }
        self.next_number = self.next_number.max(number.map_or(0, |it| it.saturating_add(1)));
        match self.locals.entry(key) {
            Entry::Vacant(entry) => _ = entry.insert(local),
            Entry::Occupied(first) => {
                self.function.duplicates.push((span, *first.get()));
                self.flaw(span, "defines a name twice");
            }
        }
        Name { span, number }
    }

    pub fn add_parameter(&mut self, ty: Type, span: Span) {
        let name = self.define(span, Local::Value(ValueId(self.function.parameter_count)));
        self.function.values.push(Value { ty, name });
        self.function.parameter_count += 1;
    }

    /// `label` is empty, and at the first instruction, if the block has none.
    pub fn begin_block(&mut self, label: Span) {
        let name = self.define(label, Local::Block(BlockId(self.function.blocks.len() as u32)));
        let next = self.function.values.len() as u32;
        let instructions = Run { start: next, end: next };
        self.function.blocks.push(BasicBlock { name, span: label, instructions });
    }

    pub fn current_block(&self) -> BlockId {
        BlockId(self.function.blocks.len() as u32 - 1)
    }

    pub fn add_instruction(&mut self, instruction: Instruction, ty: Type, span: Span) {
        let id = ValueId(self.function.values.len() as u32);
        let is_opaque = instruction.opcode == Opcode::Opaque;
        let name = if span.is_empty() && (is_opaque || ty == Type::Void) {
            self.is_numbering_unsure |= is_opaque;
            Name { span, number: None }
        } else {
            self.define(span, Local::Value(id))
        };
        self.function.has_unsure_names |= is_opaque;
        let block = &mut self.function.blocks[instruction.block.index()];
        (block.instructions.end, block.span.end) = (id.0 + 1, instruction.span.end);
        self.function.values.push(Value { ty, name });
        self.function.instructions.push(instruction);
    }

    /// Any type will do for a name whose `ty` is `Unknown`.
    pub fn add_named_operand(&mut self, ty: Type, place: OperandPlace) {
        self.expected.push(ty);
        self.function.operands.push(NAMED);
        self.function.operand_places.push(place);
    }

    pub fn add_constant_operand(&mut self, constant: Constant, place: OperandPlace) {
        let id = self.constant_index(constant);
        self.function.operands.push(id);
        self.function.operand_places.push(place);
    }

    pub fn constant_index(&mut self, constant: Constant) -> ValueId {
        let all = &mut self.function.constants;
        ValueId(*self.constants.entry(constant).or_insert_with_key(|constant| {
            all.push(constant.clone());
            all.len() as u32 - 1
        }))
    }

    fn lookup(&self, span: Span) -> Option<Local> {
        self.locals.get(&Key::of(&self.text[span][1..])).copied()
    }

    fn undefined(&mut self, span: Span) {
        self.function.undefined.push(span);
        self.flaw(span, "uses a name that it does not define");
    }

    pub fn finish(mut self) -> Function {
        self.resolve_operands();
        for index in 0..self.function.target_spans.len() {
            let span = self.function.target_spans[index];
            let found = self.lookup(span);
            match found {
                Some(Local::Block(_)) => {}
                Some(Local::Value(_)) => self.flaw(span, "uses a value as a block"),
                None => self.undefined(span),
            }
            let block =
                if let Some(Local::Block(block)) = found { block } else { BlockId::UNDEFINED };
            self.function.targets.push(block);
        }
        for span in std::mem::take(&mut self.mentioned) {
            match self.lookup(span) {
                Some(local) => self.function.mentions.push(Mention { span, local }),
                None => self.undefined(span),
            }
        }
        let mut function = self.function;
        function.values.shrink_to_fit();
        function.instructions.shrink_to_fit();
        function.operands.shrink_to_fit();
        function.operand_places.shrink_to_fit();
        function
    }

    fn resolve_operands(&mut self) {
        let first_constant = self.function.values.len() as u32;
        let mut expected = std::mem::take(&mut self.expected).into_iter();
        for user in self.function.instructions() {
            let is_opaque = self.function[user].opcode == Opcode::Opaque;
            for index in self.function[user].operands.range() {
                let constant = match self.function.operands[index] {
                    NAMED => {
                        let span = self.function.operand_places[index].span;
                        let ty = expected.next().unwrap_or(Type::Unknown);
                        if let Some(value) = self.resolve_value(span, &ty, is_opaque) {
                            self.function.operands[index] = value;
                            continue;
                        }
                        self.constant_index(Constant { ty, kind: ConstantKind::Undef })
                    }
                    constant => constant,
                };
                self.function.operands[index] = ValueId(first_constant + constant.0);
            }
        }
    }

    fn resolve_value(&mut self, span: Span, ty: &Type, is_opaque: bool) -> Option<ValueId> {
        match self.lookup(span) {
            Some(Local::Value(value)) => {
                let known = &mut self.function.values[value.index()].ty;
                if *known == Type::Unknown {
                    *known = ty.clone();
                } else if known != ty && *ty != Type::Unknown {
                    self.flaw(span, "uses a value with another type than it has");
                }
                return Some(value);
            }
            Some(local) => {
                self.function.mentions.push(Mention { span, local });
                self.flaw(span, "uses a block as a value");
            }
            // It may be a type.
            None if is_opaque => {}
            None => self.undefined(span),
        }
        None
    }
}

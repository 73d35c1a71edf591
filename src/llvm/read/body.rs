//! Builds a function from its statements, and resolves its names at the end.

use std::borrow::Cow;
use std::collections::hash_map::Entry;

use rustc_hash::FxHashMap;

use crate::llvm::ir::{
    BasicBlock, BlockId, Constant, ConstantKind, Flaw, Function, Instruction, Local, Mention, Name,
    Opcode, OperandPlace, Run, Type, Value, ValueId, name,
};
use crate::report::{Code, Finding, Reason, Repair, prose};
use crate::text::Span;

/// An operand that is a name, until it is resolved. Any other is the index of a constant.
const NAMED: ValueId = ValueId(u32::MAX);

const UNDEFINED: &str = "uses a name that it does not define";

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

fn is_block(local: Local) -> bool {
    matches!(local, Local::Block(_))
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
    /// The local that took the number before `next_number`, and where.
    last_numbered: Option<(Local, Span)>,
    /// By the first local of a number and by whether they are blocks, the later ones of that number.
    renumbered: FxHashMap<(Local, bool), Vec<Local>>,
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
            last_numbered: None,
            renumbered: FxHashMap::default(),
            is_numbering_unsure: false,
        }
    }

    fn doubt(&mut self, span: Span, cause: &'static str) {
        self.function.flaws.push(Flaw::doubt(span, cause));
    }

    /// An empty span takes the next number.
    fn define(&mut self, span: Span, local: Local) -> Name {
        let bare =
            &self.text[span][usize::from(matches!(local, Local::Value(_)) && !span.is_empty())..];
        let is_unnamed = span.is_empty() || bare == "\"\"";
        let key = if span.is_empty() { Key::Number(self.next_number) } else { Key::of(bare) };
        let number = if let Key::Number(number) = key { Some(number) } else { None };
        if span.is_empty() && self.is_numbering_unsure || bare == "\"\"" {
            self.is_numbering_unsure = true;
            self.doubt(span, "has a value whose number is not certain");
        }
        let first = match self.locals.entry(key) {
            Entry::Occupied(first) => Some(*first.get()),
            Entry::Vacant(entry) => {
                entry.insert(local);
                None
            }
        };
        let is_written = |first| !self.function.local_name(first).span.is_empty();
        match (first, number) {
            (Some(_), _) if is_unnamed => self.doubt(span, "defines a name twice"),
            (Some(first), _) if is_written(first) => self.duplicate(span, first, number.is_some()),
            (_, Some(number)) if number < self.next_number => self.out_of_order(span),
            (_, Some(number)) => {
                (self.next_number, self.last_numbered) =
                    (number.saturating_add(1), Some((local, span)));
            }
            _ => {}
        }
        if let (Some(first), Some(_)) = (first, number) {
            self.renumbered.entry((first, is_block(local))).or_default().push(local);
        }
        Name { span, number }
    }

    fn duplicate(&mut self, span: Span, first: Local, is_number: bool) {
        let message = format!("`{}` is defined twice", &self.text[span]);
        let reason =
            Reason::at(self.function.local_name(first).span, prose!("the first definition"));
        let mut error = Finding::new(Code::DuplicateName, span, message).because([reason]);
        error.repair = is_number.then_some(Repair::Renumber);
        self.function.has_duplicate_names = true;
        self.function.flaws.push(Flaw::error("defines a name twice", error));
    }

    fn out_of_order(&mut self, span: Span) {
        let Some((last, last_span)) = self.last_numbered else { return };
        let (what, place) = match last {
            _ if !last_span.is_empty() => ("an earlier definition", last_span),
            Local::Block(BlockId::ENTRY) => ("the unnamed entry block", last_span),
            Local::Block(_) => ("the unnamed block after a terminator", last_span),
            Local::Value(value) => match self.function.instruction(value) {
                Some(instruction) => ("the unnamed result of an instruction", instruction.span),
                None => ("an unnamed parameter", last_span),
            },
        };
        let (found, next) = (&self.text[span], self.next_number);
        let message =
            format!("expected `%{next}` or higher, found `{found}`: {what} is `%{}`", next - 1);
        let reason = Reason::at(place, prose!("this is `%{}`", next - 1));
        let mut error = Finding::new(Code::Invalid, span, message).because([reason]);
        error.repair = Some(Repair::Renumber);
        let cause = match last {
            Local::Block(BlockId::ENTRY) if last_span.is_empty() => {
                "has a number that is out of order, since its unnamed entry block takes one"
            }
            _ => "has a number that is out of order",
        };
        self.function.flaws.push(Flaw::error(cause, error));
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
            let name = self.define(span, Local::Value(id));
            // A named type may be that of a function, whose result may be `void`.
            self.is_numbering_unsure |=
                span.is_empty() && instruction.call().is_some() && matches!(ty, Type::Named(_));
            name
        };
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

    /// Of several locals with one number, a use means the nearest of its kind above it.
    fn lookup(&self, span: Span, wants_block: bool) -> Option<Local> {
        let first = *self.locals.get(&Key::of(&self.text[span][1..]))?;
        let Some(later) = self.renumbered.get(&(first, wants_block)) else { return Some(first) };
        let end = |local| match local {
            Local::Value(value) => self.function.definition_span(value).end,
            Local::Block(block) => self.function[block].span.start,
        };
        Some(match later.partition_point(|&local| end(local) <= span.start) {
            0 if is_block(first) == wants_block => first,
            above => later[above.saturating_sub(1)],
        })
    }

    fn undefined(&mut self, span: Span) {
        let name = &self.text[span];
        if self.is_numbering_unsure && name::number(&name[1..]).is_some() {
            return self.doubt(span, UNDEFINED);
        }
        let error = Finding::new(Code::UndefinedName, span, format!("`{name}` is not defined"));
        self.function.flaws.push(Flaw::error(UNDEFINED, error));
    }

    fn wrong_kind(&mut self, span: Span, found: Local) {
        let (cause, wanted, kind) = match found {
            Local::Value(_) => ("uses a value as a block", "block", "value"),
            Local::Block(_) => ("uses a block as a value", "value", "block"),
        };
        let message = format!("expected a {wanted}, but `{}` is a {kind}", &self.text[span]);
        self.misuse(Flaw::invalid(span, cause, message), found);
    }

    /// Adds the flaw of a use that does not agree with its definition.
    fn misuse(&mut self, flaw: Flaw, local: Local) {
        let defined = self.function.local_name(local).span;
        if defined.is_empty() && self.is_numbering_unsure {
            return self.doubt(flaw.span, flaw.cause);
        }
        let reason = Reason::at(defined, prose!("`{}` is defined here", &self.text[flaw.span]));
        self.function.flaws.push(flaw.because(reason));
    }

    pub fn finish(mut self) -> Function {
        self.resolve_operands();
        for index in 0..self.function.target_spans.len() {
            let span = self.function.target_spans[index];
            let found = self.lookup(span, true);
            match found {
                Some(Local::Block(_)) => {}
                Some(value) => self.wrong_kind(span, value),
                None => self.undefined(span),
            }
            let block =
                if let Some(Local::Block(block)) = found { block } else { BlockId::UNDEFINED };
            self.function.targets.push(block);
        }
        for span in std::mem::take(&mut self.mentioned) {
            match self.lookup(span, false) {
                Some(local) => self.function.mentions.push(Mention { span, local }),
                None => self.undefined(span),
            }
        }
        let mut function = self.function;
        // A new number could capture a use that has no definition.
        if function.flaws.iter().any(|flaw| flaw.cause == UNDEFINED) {
            let errors = function.flaws.iter_mut().filter_map(|flaw| flaw.error.as_mut());
            errors.for_each(|error| error.repair = None);
        }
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
            let flaws = self.function.flaws.len();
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
            if self.function.flaws.len() > flaws {
                self.function.misread.push(user);
            }
        }
    }

    fn resolve_value(&mut self, span: Span, ty: &Type, is_opaque: bool) -> Option<ValueId> {
        match self.lookup(span, false) {
            Some(local @ Local::Value(value)) => {
                let known = &mut self.function.values[value.index()].ty;
                if *known == Type::Unknown {
                    *known = ty.clone();
                } else if known != ty && *ty != Type::Unknown {
                    let name = &self.text[span];
                    let message =
                        format!("expected a value of type `{ty}`, but `{name}` is `{known}`");
                    let cause = "uses a value with another type than it has";
                    self.misuse(Flaw { cause, ..Flaw::mistyped(span, message) }, local);
                }
                return Some(value);
            }
            Some(local) => {
                self.function.mentions.push(Mention { span, local });
                if is_opaque {
                    self.doubt(span, "has an unknown instruction that names a block");
                } else {
                    self.wrong_kind(span, local);
                }
            }
            // It may be a type.
            None if is_opaque => {}
            None => self.undefined(span),
        }
        None
    }
}

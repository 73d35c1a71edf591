//! The operands of each instruction.

use std::sync::Arc;

use super::body::Body;
use super::keywords::{ATOMIC_OPERATIONS, predicates};
use super::lexer::Kind;
use super::parser::{Parsed, Parser};
use super::types::is_type_word;
use super::wanted::Wanted;
use crate::llvm::ir::{Constant, Detail, Flags, Flaw, Opcode, OperandPlace, StructType, Type};
use crate::text::Span;

/// An instruction while it is read.
pub struct Reading {
    pub opcode: Opcode,
    pub flags: Flags,
    pub is_must_tail: bool,
    pub ty: Type,
    pub detail: Detail,
    pub first_operand: u32,
    pub first_target: u32,
}

impl Reading {
    pub fn new(body: &Body<'_>) -> Self {
        Self {
            opcode: Opcode::Opaque,
            flags: Flags::NONE,
            is_must_tail: false,
            ty: Type::Unknown,
            detail: Detail::None,
            first_operand: body.function.operands.len() as u32,
            first_target: body.function.target_spans.len() as u32,
        }
    }
}

/// Whether one of `flags` came to `opcode` after LLVM 17.
fn has_recent_flag(opcode: Opcode, flags: Flags) -> bool {
    match opcode {
        Opcode::GetElementPtr => flags != Flags::INBOUNDS | Flags::NUSW,
        _ => opcode.is_cast() || matches!(opcode, Opcode::Or | Opcode::ICmp),
    }
}

fn token_type() -> Type {
    Type::Other(Arc::new("token".into()))
}

impl Parser<'_> {
    pub fn spanned_type(&mut self) -> Parsed<(Type, Span)> {
        let start = self.token.span.start;
        Ok((self.ty()?, self.since(start)))
    }

    pub fn operand(&mut self, ty: &Type, ty_span: Span) -> Parsed<()> {
        let start = self.token.span.start;
        // After `metadata`, a local name is the type of the value that follows it.
        if self.token.kind == Kind::Local && !matches!(ty, Type::Label | Type::Metadata) {
            let place = OperandPlace { span: self.bump(), ty: ty_span };
            self.body().add_named_operand(ty.clone(), place);
            return Ok(());
        }
        let constant =
            if *ty == Type::Metadata { self.metadata().map(|_| None)? } else { self.mention(ty)? };
        let place = OperandPlace { span: self.since(start), ty: ty_span };
        self.body().add_constant_operand(constant.unwrap_or_else(|| Constant::zero(ty)), place);
        Ok(())
    }

    pub fn typed_operand(&mut self) -> Parsed<Type> {
        let (ty, span) = self.spanned_type()?;
        self.operand(&ty, span)?;
        Ok(ty)
    }

    fn next_operand(&mut self) -> Parsed<Type> {
        self.expect(b',')?;
        self.typed_operand()
    }

    /// Two operands after one type.
    fn pair(&mut self) -> Parsed<Type> {
        let (ty, span) = self.spanned_type()?;
        self.operand(&ty, span)?;
        self.expect(b',')?;
        self.operand(&ty, span)?;
        Ok(ty)
    }

    fn target(&mut self) -> Parsed<()> {
        self.want(|| Wanted::Block);
        let span = self.expect_kind(Kind::Local, "a block")?;
        self.body().function.target_spans.push(span);
        Ok(())
    }

    pub fn label(&mut self) -> Parsed<()> {
        self.expect_word("label")?;
        self.target()
    }

    pub fn labels(&mut self) -> Parsed<()> {
        self.expect(b'[')?;
        self.list(b']', Self::label)
    }

    /// Takes a comma that leads to another operand, not to attached metadata or an option.
    fn has_more(&mut self) -> bool {
        let is_more = self.at(b',') && {
            let next = self.peek();
            next.kind != Kind::MetadataName
                && !matches!(self.source(next.span), "align" | "addrspace")
        };
        is_more && self.eat(b',')
    }

    /// From the opcode to the last operand.
    pub fn operation(&mut self, it: &mut Reading) -> Parsed<()> {
        if matches!(self.word(), "tail" | "musttail" | "notail") {
            it.is_must_tail = self.word() == "musttail";
            self.bump();
            if self.word() != "call" {
                return self.expected_among("`call`", ["call"]);
            }
        }
        let word = self.word();
        self.want(|| Wanted::Opcode);
        let span = self.expect_kind(Kind::Word, "an instruction")?;
        let Some(opcode) = Opcode::from_word(word) else {
            if is_type_word(word) {
                return self.expected_at(span, "an instruction");
            }
            self.unknown_word(
                span,
                "instruction",
                Opcode::known().map(Opcode::word).chain(["tail"]),
            );
            self.names_in_rest_of_line(true);
            return Ok(());
        };
        it.flags = self.instruction_flags(opcode);
        if self.is_at_unknown_flag(opcode) {
            self.unknown_word(self.token.span, "flag", opcode.flags().words());
            self.names_in_rest_of_line(true);
            return Ok(());
        }
        if self.is_at_unknown_predicate(opcode) {
            let known = predicates(opcode).chain(opcode.flags().words());
            self.unknown_word(self.token.span, "predicate", known);
            self.names_in_rest_of_line(true);
            return Ok(());
        }
        it.opcode = opcode;
        self.needs_llvm_17 |= it.flags != Flags::NONE && has_recent_flag(opcode, it.flags);
        it.ty = match opcode {
            Opcode::Call | Opcode::Invoke | Opcode::CallBr => self.call(it)?,
            _ if opcode.only_computes() => self.computation(it)?,
            _ if opcode.is_terminator() => self.terminator(opcode)?,
            _ => self.effect(it)?,
        };
        Ok(())
    }

    /// Those that fit. The flags of other opcodes are flaws.
    fn instruction_flags(&mut self, opcode: Opcode) -> Flags {
        let mut flags = Flags::NONE;
        while let Some(flag) = Flags::from_word(self.word()) {
            let span = self.bump();
            if opcode.flags().has(flag) {
                flags |= flag;
                continue;
            }
            let fitting =
                opcode.flags().words().map(|word| format!("`{word}`")).collect::<Vec<_>>();
            let takes = if fitting.is_empty() { "no flags".into() } else { fitting.join(", ") };
            let (word, opcode) = (self.source(span), opcode.word());
            let message = format!("`{word}` does not fit `{opcode}`, which takes {takes}");
            let flaw = Flaw::invalid(span, "has a flag that does not fit", message);
            self.body().function.flaws.push(flaw);
        }
        flags
    }

    fn is_at_unknown_flag(&self, opcode: Opcode) -> bool {
        let leads_to_type = || match self.peek() {
            next if next.kind == Kind::Word => {
                let word = self.source(next.span);
                is_type_word(word) || Flags::from_word(word).is_some()
            }
            // Elsewhere this is the operand after a mistyped type.
            next if next.kind == Kind::Local => opcode == Opcode::GetElementPtr,
            next if next.kind == Kind::Sign(b'[') => opcode != Opcode::Phi,
            next => matches!(next.kind, Kind::Sign(b'<' | b'{')),
        };
        (opcode.only_computes() || opcode == Opcode::Load)
            && !matches!(opcode, Opcode::ICmp | Opcode::FCmp)
            && self.token.kind == Kind::Word
            && !is_type_word(self.word())
            && !self.token.starts_line
            && leads_to_type()
    }

    /// The predicate of the other compare is known, and an error.
    fn is_at_unknown_predicate(&self, opcode: Opcode) -> bool {
        let word = self.word();
        let is_predicate = |opcode| predicates(opcode).any(|it| it == word);
        matches!(opcode, Opcode::ICmp | Opcode::FCmp)
            && !is_predicate(Opcode::ICmp)
            && !is_predicate(Opcode::FCmp)
            && self.token.kind == Kind::Word
            && !is_type_word(word)
            && !self.token.starts_line
            && !self.peek().starts_line
    }

    fn computation(&mut self, it: &mut Reading) -> Parsed<Type> {
        Ok(match it.opcode {
            opcode if opcode.is_binary() => self.pair()?,
            opcode if opcode.is_cast() => {
                self.typed_operand()?;
                self.expect_word("to")?;
                self.ty()?
            }
            Opcode::ICmp | Opcode::FCmp => {
                it.detail = self.predicate(it.opcode)?.map_or(Detail::None, Detail::Predicate);
                self.pair()?.with_scalar(Type::BOOL)
            }
            Opcode::Phi => self.phi()?,
            Opcode::GetElementPtr => {
                it.detail = Detail::Source(self.ty()?);
                let mut ty = self.next_operand()?;
                while self.has_more() {
                    let index = self.typed_operand()?;
                    ty = Type::of_address([&ty, &index]);
                }
                ty
            }
            Opcode::ExtractValue | Opcode::InsertValue => self.member_access(it)?,
            Opcode::FNeg | Opcode::Freeze => self.typed_operand()?,
            opcode => {
                let (first, second) = (self.typed_operand()?, self.next_operand()?);
                match opcode {
                    Opcode::ExtractElement => opcode.result_type(&[&first, &second]),
                    _ => opcode.result_type(&[&first, &second, &self.next_operand()?]),
                }
                .unwrap_or(Type::Unknown)
            }
        })
    }

    fn phi(&mut self) -> Parsed<Type> {
        let (ty, span) = self.spanned_type()?;
        let mut has_entry = self.at(b'[');
        while has_entry {
            self.expect(b'[')?;
            self.operand(&ty, span)?;
            self.expect(b',')?;
            self.target()?;
            self.expect(b']')?;
            has_entry = self.has_more();
        }
        Ok(ty)
    }

    fn member_access(&mut self, it: &mut Reading) -> Parsed<Type> {
        let whole = self.typed_operand()?;
        if it.opcode == Opcode::InsertValue {
            self.next_operand()?;
        }
        self.expect(b',')?;
        let mut indices: Vec<u32> = vec![self.number("an index")?];
        while self.has_more() {
            indices.push(self.number("an index")?);
        }
        let member = indices.iter().try_fold(&whole, |ty, &index| ty.member(index.into())).cloned();
        it.detail = Detail::Indices(indices.into());
        Ok(if it.opcode == Opcode::InsertValue { whole } else { member.unwrap_or(Type::Unknown) })
    }

    fn effect(&mut self, it: &mut Reading) -> Parsed<Type> {
        let ty = match it.opcode {
            Opcode::Alloca => {
                if self.eat_word("inalloca") {
                    it.flags |= Flags::INALLOCA;
                }
                self.eat_word("swifterror");
                it.detail = Detail::Memory { ty: self.ty()?, align: 0 };
                if self.has_more() {
                    self.typed_operand()?;
                }
                return Ok(Type::Pointer(0));
            }
            Opcode::Load => {
                let ty = self.ty()?;
                self.next_operand()?;
                it.detail = Detail::Memory { ty: ty.clone(), align: 0 };
                ty
            }
            Opcode::Store => {
                it.detail = Detail::Memory { ty: self.typed_operand()?, align: 0 };
                self.next_operand().map(|_| Type::Void)?
            }
            Opcode::CmpXchg => {
                self.eat_word("weak");
                it.flags |= self.flags(it.opcode);
                self.typed_operand()?;
                self.next_operand()?;
                let fields = vec![self.next_operand()?, Type::BOOL];
                Type::Struct(Arc::new(StructType { fields, is_packed: false }))
            }
            Opcode::AtomicRmw => {
                self.want(|| Wanted::Words(ATOMIC_OPERATIONS.into()));
                let span = self.expect_kind(Kind::Word, "an operation such as `add` or `xchg`")?;
                if !ATOMIC_OPERATIONS.contains(&self.source(span)) {
                    self.unknown_word(span, "atomic operation", ATOMIC_OPERATIONS);
                }
                self.typed_operand()?;
                self.next_operand()?
            }
            Opcode::VaArg => {
                self.typed_operand()?;
                self.expect(b',')?;
                return self.ty();
            }
            Opcode::Fence => Type::Void,
            _ => return self.pad(it.opcode),
        };
        self.orderings(it.opcode, it.flags)?;
        Ok(ty)
    }

    /// `, align 4` and `, addrspace(1)`.
    pub fn options(&mut self, it: &mut Reading) -> Parsed<()> {
        let has_options = matches!(
            it.opcode,
            Opcode::Alloca | Opcode::Load | Opcode::Store | Opcode::CmpXchg | Opcode::AtomicRmw
        );
        while has_options && self.at(b',') && self.peek().kind != Kind::MetadataName {
            self.bump();
            if it.opcode == Opcode::Alloca && self.eat_word("addrspace") {
                it.ty = Type::Pointer(self.address_space()?);
                continue;
            }
            self.expect_word("align")?;
            let bytes = self.alignment()?;
            if let Detail::Memory { align, .. } = &mut it.detail {
                *align = bytes;
            }
        }
        Ok(())
    }

    fn pad(&mut self, opcode: Opcode) -> Parsed<Type> {
        if opcode == Opcode::LandingPad {
            let ty = self.ty()?;
            self.eat_word("cleanup");
            while self.eat_word("catch") || self.eat_word("filter") {
                self.typed_operand()?;
            }
            return Ok(ty);
        }
        self.pad_after("within")?;
        self.expect(b'[')?;
        self.list(b']', |parser| parser.typed_operand().map(drop))?;
        Ok(token_type())
    }

    fn pad_after(&mut self, word: &'static str) -> Parsed<()> {
        self.expect_word(word)?;
        self.operand(&token_type(), Span::default())
    }

    fn unwind(&mut self) -> Parsed<()> {
        self.expect_word("unwind")?;
        if self.eat_word("to") { self.expect_word("caller") } else { self.label() }
    }

    fn terminator(&mut self, opcode: Opcode) -> Parsed<Type> {
        match opcode {
            Opcode::Ret => match self.spanned_type()? {
                (Type::Void, _) => {}
                (ty, span) => self.operand(&ty, span)?,
            },
            Opcode::Br if self.word() == "label" => self.label()?,
            Opcode::Br => {
                self.labelled_operand()?;
                self.expect(b',')?;
                self.label()?;
            }
            Opcode::Switch => {
                self.labelled_operand()?;
                self.expect(b'[')?;
                while !self.eat(b']') {
                    if !is_type_word(self.word()) && self.token.kind != Kind::Local {
                        return self.expected("a case or `]`");
                    }
                    self.labelled_operand()?;
                }
            }
            Opcode::IndirectBr => {
                self.typed_operand()?;
                self.expect(b',')?;
                self.labels()?;
            }
            Opcode::Resume => drop(self.typed_operand()?),
            Opcode::CatchSwitch => {
                self.pad_after("within")?;
                self.labels()?;
                return self.unwind().map(|()| token_type());
            }
            Opcode::CatchRet => {
                self.pad_after("from")?;
                self.expect_word("to")?;
                self.label()?;
            }
            Opcode::CleanupRet => {
                self.pad_after("from")?;
                self.unwind()?;
            }
            _ => {}
        }
        Ok(Type::Void)
    }

    fn labelled_operand(&mut self) -> Parsed<()> {
        self.typed_operand()?;
        self.expect(b',')?;
        self.label()
    }
}

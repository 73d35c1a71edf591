use ethnum::U256;

use super::keywords::predicates;
use super::lexer::{Kind, Lexer, respaced};
use super::parser::{Parsed, Parser};
use super::wanted::Wanted;
use crate::intern::Interned;
use crate::llvm::ir::{
    BlockAddress, Compound, Constant, ConstantKind, ConstantSite, Flags, Flaw, Form, Opcode, Type,
    name,
};
use crate::prove::bits::{Int, MAX_WIDTH, Pred};
use crate::report::{Code, Finding};
use crate::text::Span;

const LITERAL_WORDS: [&str; 6] = ["true", "false", "null", "poison", "undef", "zeroinitializer"];

/// Whether a word begins a constant that is not an expression.
pub fn is_constant_word(word: &str) -> bool {
    matches!(
        word,
        "true"
            | "false"
            | "null"
            | "none"
            | "undef"
            | "poison"
            | "zeroinitializer"
            | "splat"
            | "blockaddress"
            | "dso_local_equivalent"
            | "no_cfi"
            | "ptrauth"
            | "asm"
    )
}

/// The low bits of an integer literal.
fn literal_bits(text: &str) -> Option<U256> {
    let digits = |text: &str, radix: u32| {
        text.chars().try_fold(U256::ZERO, |sum, digit| {
            Some(sum.wrapping_mul(radix.into()).wrapping_add(digit.to_digit(radix)?.into()))
        })
    };
    if let Ok(small) = text.parse::<i64>() {
        return Some(ethnum::I256::from(small).as_u256());
    }
    match text.as_bytes() {
        [b'u', ..] => digits(&text[3..], 16),
        // Its highest set bit is its sign.
        [b's', ..] => digits(&text[3..], 16).map(|bits| {
            let is_whole = text[3..].trim_start_matches('0').len() <= 64 && bits != 0;
            let sign = U256::MAX.checked_shl(256 - bits.leading_zeros()).filter(|_| is_whole);
            bits | sign.unwrap_or_default()
        }),
        [b'-', ..] => digits(&text[1..], 10).map(U256::wrapping_neg),
        _ => digits(text, 10),
    }
}

/// Whether it is a type whose constants cannot be checked from this item alone.
fn is_open(ty: &Type) -> bool {
    matches!(ty.scalar(), Type::Named(_) | Type::Other(_) | Type::Unknown)
}

impl Parser<'_> {
    pub fn typed_constant(&mut self) -> Parsed<Constant> {
        let ty = self.ty()?;
        self.constant(&ty)
    }

    /// An expression gives its own type if `ty` is `Unknown`.
    pub fn constant(&mut self, ty: &Type) -> Parsed<Constant> {
        let (start, written) = (self.token.span.start, self.source(self.token.span));
        let of_kind = |kind| Constant { ty: ty.clone(), kind };
        let as_text = || of_kind(ConstantKind::Other(written.into()));
        let is_pointer = ty.address_space().is_some();
        let (constant, fits) = match (self.token.kind, written) {
            (Kind::Integer, _) => match (ty, literal_bits(written)) {
                (Type::Int(..=128), Some(bits)) => (Constant::int(ty, bits.as_u128()), true),
                (&Type::Int(width @ ..=MAX_WIDTH), Some(bits)) => {
                    (Constant::from_bits(Int::from_u256(width, bits)), true)
                }
                (_, bits) => (as_text(), bits.is_some() && ty.width().is_some()),
            },
            (Kind::Float, _) => {
                if let Type::Float(float) = *ty
                    && let Some(message) = super::floats::misfit(written, float)
                {
                    self.remarks.push(Finding::new(Code::Invalid, self.token.span, message));
                }
                (as_text(), matches!(ty, Type::Float(_)))
            }
            (Kind::Bytes, _) => {
                self.check_string(ty);
                (as_text(), matches!(ty, Type::Array(_)))
            }
            (Kind::Global, _) => {
                (of_kind(ConstantKind::Global(name::canonical(written).into())), is_pointer)
            }
            (Kind::Word, "true" | "false") => {
                (Constant::int(&Type::BOOL, u128::from(written == "true")), *ty == Type::BOOL)
            }
            (Kind::Word, "null") => (Constant::zero(ty), is_pointer),
            (Kind::Word, "none") => (as_text(), false),
            (Kind::Word, "zeroinitializer") => (Constant::zero(ty), true),
            (Kind::Word, "undef") => (of_kind(ConstantKind::Undef), true),
            (Kind::Word, "poison") => (of_kind(ConstantKind::Poison), true),
            (Kind::Word, "blockaddress" | "dso_local_equivalent" | "no_cfi") => {
                self.code_address(written)?;
                let constant = of_kind(ConstantKind::Other(self.respaced_since(start).into()));
                return self.checked(constant, is_pointer, ty, start);
            }
            _ => {
                let (compound, fits) = self.nested(|parser| parser.compound(ty))?;
                let constant = self.intern(compound, self.since(start));
                return self.checked(constant, fits, ty, start);
            }
        };
        let span = self.bump();
        if !fits && !is_open(ty) && self.is_at_operand() {
            let message =
                format!("expected a value of type `{ty}`, found `{}`", self.excerpt(span));
            self.body().function.flaws.push(Flaw::mistyped(span, message));
            return Ok(Constant::poison(ty));
        }
        self.checked(constant, fits, ty, start)
    }

    /// Reports a `c"..."` that is not as long as its array, or whose array is not of bytes.
    fn check_string(&mut self, ty: &Type) {
        let (span, Type::Array(array)) = (self.token.span, ty) else { return };
        let contents = self.source(Span::new(span.start + 2, span.end - 1));
        let length = name::unescape(contents.as_bytes()).len() as u64;
        // The length of other text depends on the file's encoding and line ends.
        let is_sure = contents.is_ascii() && !contents.contains(['\n', '\r']);
        if is_sure
            && !is_open(&array.element)
            && (array.length, &array.element) != (length, &Type::Int(8))
        {
            let message =
                format!("expected a value of type `{ty}`, but this string is `[{length} x i8]`");
            self.remarks.push(Finding::new(Code::Invalid, span, message));
        }
    }

    fn checked(
        &mut self,
        constant: Constant,
        fits: bool,
        ty: &Type,
        start: u32,
    ) -> Parsed<Constant> {
        match ty {
            Type::Unknown => Ok(constant),
            _ if fits && constant.ty == *ty => Ok(constant),
            _ if is_open(ty) => {
                let kind = ConstantKind::Other(self.respaced_since(start).into());
                Ok(Constant { ty: ty.clone(), kind })
            }
            _ => {
                let failure =
                    self.expected_at(self.since(start), &format!("a value of type `{ty}`"));
                self.recode_as_invalid(self.since(start));
                failure
            }
        }
    }

    pub fn intern(&mut self, mut compound: Compound, span: Span) -> Constant {
        let text = self.source(span);
        if self.has_typed_pointers && compound.form.is_expression() && text.contains('*') {
            let tokens = Lexer::new(text, 0).all().filter(|token| token.kind != Kind::Comment);
            compound.spelling =
                Some(tokens.map(|it| &text[it.span]).collect::<Vec<_>>().join(" ").into());
        }
        let site = ConstantSite { span, node: Interned::new(compound) };
        let constant = site.constant();
        self.constants.push(site);
        constant
    }

    pub fn code_address(&mut self, keyword: &str) -> Parsed<()> {
        self.bump();
        if keyword != "blockaddress" {
            return self.expect_kind(Kind::Global, "a function").map(drop);
        }
        self.expect(b'(')?;
        self.block_address()?;
        self.expect(b')')
    }

    pub fn block_address(&mut self) -> Parsed<()> {
        let function = self.expect_kind(Kind::Global, "a function")?;
        self.expect(b',')?;
        let block = self.expect_kind(Kind::Local, "a block")?;
        self.block_addresses.push(BlockAddress { function, block });
        Ok(())
    }

    fn constants_until(&mut self, close: u8) -> Parsed<Vec<Constant>> {
        let mut operands = Vec::new();
        self.list(close, |parser| parser.typed_constant().map(|operand| operands.push(operand)))?;
        Ok(operands)
    }

    /// The compound, and whether its parts fit together.
    fn compound(&mut self, ty: &Type) -> Parsed<(Compound, bool)> {
        let word = self.word();
        let of = |form, operands| Compound::new(ty.clone(), form, operands);
        if let Kind::Sign(open @ (b'[' | b'{' | b'<')) = self.token.kind {
            self.bump();
            let is_packed = open == b'<' && self.eat(b'{');
            // In ASCII, each of these brackets is two before its partner.
            let operands = self.constants_until(if is_packed { b'}' } else { open + 2 })?;
            if is_packed {
                self.expect(b'>')?;
            }
            let count = operands.len() as u64;
            let fits = match ty {
                Type::Vector(it) => open == b'<' && count == u64::from(it.lanes) && !it.is_scalable,
                Type::Array(it) => open == b'[' && count == it.length,
                Type::Struct(it) => {
                    (open == b'{' || is_packed) && operands.len() == it.fields.len()
                }
                _ => false,
            };
            let agrees = (0..).zip(&operands).all(|(index, it)| {
                ty.member(index)
                    .is_some_and(|member| *member == it.ty || is_open(member) || is_open(&it.ty))
            });
            let lanes_agree =
                ty.vector().is_none_or(|it| operands.iter().all(|c| c.ty == it.element));
            let is_named = matches!(ty, Type::Named(_));
            Ok((of(Form::Aggregate, operands), is_named || fits && agrees && lanes_agree))
        } else if word == "splat" || word == "ptrauth" {
            self.bump();
            self.expect(b'(')?;
            let operands = self.constants_until(b')')?;
            let (form, fits) = match (word, &operands[..]) {
                ("splat", [lane]) => {
                    (Form::Splat, ty.vector().is_some_and(|it| it.element == lane.ty))
                }
                ("splat", _) => (Form::Splat, false),
                _ => (Form::PtrAuth, ty.address_space().is_some()),
            };
            Ok((of(form, operands), fits))
        } else {
            match Opcode::from_word(word) {
                Some(opcode) if opcode.only_computes() && !self.begins_instruction() => {
                    self.expression(opcode, ty)
                }
                _ => {
                    self.want(|| Wanted::Value(ty.clone()));
                    self.expected_among("a value", LITERAL_WORDS)
                }
            }
        }
    }

    /// After a line that is cut short, an opcode is no constant expression.
    fn begins_instruction(&self) -> bool {
        let next = self.peek();
        self.token.starts_line && super::types::is_type_word(self.source(next.span))
    }

    fn expression(&mut self, opcode: Opcode, declared: &Type) -> Parsed<(Compound, bool)> {
        let start = self.bump().start;
        let flags = self.flags(opcode);
        if opcode == Opcode::GetElementPtr {
            return self.address_expression(flags);
        }
        let predicate = self.predicate(opcode)?;
        let head = self.source(self.since(start));
        self.expect(b'(')?;
        if opcode.is_cast() {
            let operand = self.typed_constant()?;
            self.expect_word("to")?;
            let ty = self.ty()?;
            self.expect(b')')?;
            let fits = opcode.can_cast(&operand.ty, &ty) || is_open(&operand.ty) || is_open(&ty);
            let form = Form::Operation(opcode, flags);
            return Ok((Compound::new(ty, form, vec![operand]), fits));
        }
        let (mut operands, mut indices) = (Vec::new(), Vec::new());
        self.list(b')', |parser| match parser.token.kind {
            Kind::Integer => parser.number("an index").map(|index| indices.push(index)),
            _ => parser.typed_constant().map(|operand| operands.push(operand)),
        })?;
        let (form, ty) = match (opcode, predicate) {
            (Opcode::FCmp | Opcode::ExtractValue | Opcode::InsertValue | Opcode::FNeg, _) => {
                (Form::Other { head: respaced(head).into(), indices }, Some(declared.clone()))
            }
            (_, Some(predicate)) => (Form::ICmp(predicate), result_type(opcode, &operands)),
            _ => (Form::Operation(opcode, flags), result_type(opcode, &operands)),
        };
        let fits = ty.is_some();
        Ok((Compound::new(ty.unwrap_or(Type::Unknown), form, operands), fits))
    }

    fn address_expression(&mut self, flags: Flags) -> Parsed<(Compound, bool)> {
        let start = self.token.span.start;
        let mut in_range = None;
        if self.eat_word("inrange") {
            self.skip_parentheses()?;
            in_range = Some(self.respaced_since(start).into());
        }
        self.expect(b'(')?;
        let source = self.ty()?;
        self.expect(b',')?;
        let mut operands = vec![self.typed_constant()?];
        while self.eat(b',') {
            // Before LLVM 19 the word marked one index.
            if self.eat_word("inrange") {
                in_range = Some(format!("inrange(index {})", operands.len()).into());
            }
            operands.push(self.typed_constant()?);
        }
        self.expect(b')')?;
        let ty = Type::of_address(operands.iter().map(|operand| &operand.ty));
        let is_index = |index: &Constant| index.ty.scalar().width().is_some() || is_open(&index.ty);
        let fits = ty.scalar().address_space().is_some() && operands[1..].iter().all(is_index);
        let form = Form::GetElementPtr { source, flags, in_range };
        Ok((Compound::new(ty, form, operands), fits))
    }

    /// The flags that `opcode` may have.
    pub fn flags(&mut self, opcode: Opcode) -> Flags {
        let mut flags = Flags::NONE;
        while let Some(flag) = Flags::from_word(self.word()).filter(|it| opcode.flags().has(*it)) {
            flags |= flag;
            self.bump();
        }
        flags
    }

    /// Reads the predicate of a compare, and gives that of `icmp`.
    pub fn predicate(&mut self, opcode: Opcode) -> Parsed<Option<Pred>> {
        let (example, other) = match opcode {
            Opcode::ICmp => ("eq", Opcode::FCmp),
            Opcode::FCmp => ("oeq", Opcode::ICmp),
            _ => return Ok(None),
        };
        let word = self.word();
        if predicates(opcode).any(|known| known == word) {
            self.bump();
            return Ok(Pred::ALL
                .into_iter()
                .find(|it| opcode == Opcode::ICmp && it.name() == word));
        }
        let what = format!("a predicate such as `{example}` or `ult`");
        let failure = self.expected_among(&what, predicates(opcode));
        if predicates(other).any(|known| known == word) {
            self.recode_as_invalid(self.token.span);
        }
        failure
    }
}

fn result_type(opcode: Opcode, operands: &[Constant]) -> Option<Type> {
    let types: Vec<&Type> = operands.iter().map(|operand| &operand.ty).collect();
    opcode.result_type(&types)
}

//! `call`, `invoke` and `callbr`.

use std::sync::Arc;

use smallvec::SmallVec;

use super::attributes::{Modifiers, Until};
use super::instructions::Reading;
use super::lexer::{Kind, respaced};
use super::parser::{Parsed, Parser};
use super::wanted::Wanted;
use crate::llvm::ir::{
    Attribute, Bundle, Call, Compound, Constant, Detail, Flaw, Form, FunctionType, Intrinsic,
    Opcode, OperandPlace, Run, Type, name,
};
use crate::report::{Reason, prose};
use crate::text::Span;

/// An attribute that is not known may make poison, and a bundle may add any effect.
fn is_modelled(call: &Call, intrinsic: Intrinsic) -> bool {
    let mut attributes = call.arguments.iter().chain([&call.result, &call.attributes]);
    !attributes.any(|it| it.has(Attribute::Unknown))
        && (call.bundles.is_empty() || matches!(intrinsic, Intrinsic::Assume | Intrinsic::Guard))
}

impl Parser<'_> {
    pub fn call(&mut self, it: &mut Reading) -> Parsed<Type> {
        let (mut call, mut modifiers) = (Box::<Call>::default(), Modifiers::default());
        self.modifiers(&mut call.result, &mut modifiers, Until::Anything)?;
        let (written, written_span) = self.spanned_type()?;
        let result =
            if let Type::Function(function) = &written { &function.result } else { &written };
        self.check_attributes(result);
        self.want(|| Wanted::Callee(result.clone()));
        let callee = self.token;
        let pointer = Type::Pointer(modifiers.address_space);
        let assembly = self.callee(&pointer)?;

        let mut arguments = SmallVec::<[(Type, bool); 6]>::new();
        self.expect(b'(')?;
        self.list(b')', |parser| {
            if parser.eat_word("...") {
                return Ok(());
            }
            let (ty, span) = parser.spanned_type()?;
            let is_metadata = ty == Type::Metadata;
            call.arguments.push(if is_metadata {
                Default::default()
            } else {
                let attributes = parser.attributes(Until::Anything)?;
                parser.check_attributes(&ty);
                attributes
            });
            let is_number =
                parser.token.kind == Kind::Integer || matches!(parser.word(), "true" | "false");
            parser.operand(&ty, span)?;
            arguments.push((ty, is_number));
            Ok(())
        })?;
        if let Type::Function(function) = &written
            && let Some(flaw) = self.argument_flaw(it, function, &arguments)
        {
            let reason = Reason::at(written_span, prose!("the type of the call"));
            self.body().function.flaws.push(flaw.because(reason));
        }
        if let Type::Function(function) = &written {
            call.fixed_arguments = function.is_variadic.then_some(function.parameters.len());
        }
        call.attributes = self.attributes(Until::NextLine)?;
        if self.eat(b'[') {
            self.list(b']', |parser| parser.bundle(it).map(|bundle| call.bundles.push(bundle)))?;
        }

        if let Some(span) = assembly {
            let parameters = arguments.iter().map(|argument| argument.0.clone()).collect();
            let signature = FunctionType { result: result.clone(), parameters, is_variadic: false };
            self.set_assembly(it, span, pointer, signature);
        } else if callee.kind == Kind::Global && it.opcode == Opcode::Call && !it.is_must_tail {
            call.intrinsic = Intrinsic::from_name(&name::canonical(self.source(callee.span)))
                .filter(|known| {
                    let types: SmallVec<[_; 4]> =
                        arguments.iter().map(|it| (&it.0, it.1)).collect();
                    known.accepts(result, &types) && is_modelled(&call, *known)
                });
            self.body().function.uses_three_way_compare |=
                matches!(call.intrinsic, Some(Intrinsic::SCmp | Intrinsic::UCmp));
        }
        it.detail = Detail::Call(call);
        self.destinations(it.opcode)?;
        Ok(result.clone())
    }

    /// The first argument that does not fit the type which the call spells out.
    fn argument_flaw(
        &mut self,
        it: &Reading,
        function: &FunctionType,
        arguments: &[(Type, bool)],
    ) -> Option<Flaw> {
        let (position, message) = function.misfit(arguments.iter().map(|argument| &argument.0))?;
        let close = self.previous;
        let place =
            self.body().function.operand_places.get(it.first_operand as usize + 1 + position);
        Some(Flaw::mistyped(place.map_or(close, |place| place.ty), message))
    }

    /// Gives the span of inline assembly, whose operand is set once its type is known.
    fn callee(&mut self, pointer: &Type) -> Parsed<Option<Span>> {
        let start = self.token.span.start;
        if self.eat_word("asm") {
            while matches!(self.word(), "sideeffect" | "alignstack" | "inteldialect" | "unwind")
                || self.token.kind == Kind::Word && !self.token.starts_line
            {
                self.bump();
            }
            self.string()?;
            self.expect(b',')?;
            self.string()?;
            let place = OperandPlace { span: self.since(start), ty: Span::default() };
            self.body().add_constant_operand(Constant::poison(pointer), place);
            return Ok(Some(place.span));
        }
        // Its address space may come from the data layout.
        let is_direct = self.token.kind == Kind::Global;
        self.operand(if is_direct { pointer } else { &Type::Unknown }, Span::default())?;
        Ok(None)
    }

    fn set_assembly(&mut self, it: &Reading, span: Span, ty: Type, signature: FunctionType) {
        let (text, signature) =
            (respaced(self.source(span)).into(), Type::Function(Arc::new(signature)));
        let form = Form::InlineAsm { text, signature };
        let constant = self.intern(Compound::new(ty, form, Vec::new()), span);
        let body = self.body();
        body.function.operands[it.first_operand as usize] = body.constant_index(constant);
    }

    fn bundle(&mut self, it: &Reading) -> Parsed<Bundle> {
        let position =
            |parser: &mut Self| parser.body().function.operands.len() as u32 - it.first_operand;
        let (tag, start) = (self.string()?.into(), position(self));
        self.expect(b'(')?;
        self.list(b')', |parser| parser.typed_operand().map(drop))?;
        Ok(Bundle { tag, operands: Run { start, end: position(self) } })
    }

    fn destinations(&mut self, opcode: Opcode) -> Parsed<()> {
        if opcode == Opcode::Call {
            return Ok(());
        }
        self.expect_word("to")?;
        self.label()?;
        if opcode == Opcode::CallBr {
            return self.labels();
        }
        self.expect_word("unwind")?;
        self.label()
    }
}

//! Global variables, aliases and functions.

use super::attributes::{Modifiers, Until};
use super::body::Body;
use super::lexer::Kind;
use super::parser::{Parsed, Parser};
use crate::llvm::ir::{
    Attributes, ConstantSite, Function, Global, GlobalKind, Linkage, Opcode, Parameter, Signature,
    Type, UnnamedAddr,
};
use crate::text::Span;

fn global(kind: GlobalKind, modifiers: &Modifiers, value_type: Type) -> Box<Global> {
    Box::new(Global {
        kind,
        linkage: modifiers.linkage.unwrap_or(Linkage::External),
        unnamed_addr: modifiers.unnamed_addr.unwrap_or(UnnamedAddr::No),
        address_space: modifiers.address_space,
        value_type,
        initializer: None,
        align: 0,
        is_definition: true,
        is_dso_local: modifiers.is_dso_local || modifiers.linkage == Some(Linkage::Local),
        is_externally_initialized: modifiers.is_externally_initialized,
        is_absolute: false,
    })
}

impl Parser<'_> {
    /// What follows `@name =`.
    pub fn variable(&mut self) -> Parsed<Box<Global>> {
        let (mut attributes, mut modifiers) = (Attributes::default(), Modifiers::default());
        self.modifiers(&mut attributes, &mut modifiers, Until::FirstColumn)?;
        let kind = match self.word() {
            "global" => GlobalKind::Variable { is_constant: false },
            "constant" => GlobalKind::Variable { is_constant: true },
            "alias" => GlobalKind::Alias,
            "ifunc" => GlobalKind::IFunc,
            _ => return self.expected("`global`, `constant`, `alias` or `ifunc`"),
        };
        self.bump();
        let mut global = global(kind, &modifiers, self.ty()?);
        if !matches!(global.kind, GlobalKind::Variable { .. }) {
            self.expect(b',')?;
            let has_no_type = Opcode::from_word(self.word()).is_some();
            let aliasee =
                if has_no_type { self.constant(&Type::Unknown)? } else { self.typed_constant()? };
            global.address_space = aliasee.ty.address_space().unwrap_or_default();
            global.initializer = Some(aliasee);
        } else if matches!(modifiers.linkage, Some(Linkage::External | Linkage::ExternWeak)) {
            global.is_definition = false;
        } else {
            global.initializer = Some(self.constant(&global.value_type)?);
        }
        while self.eat(b',') {
            match self.token.kind {
                Kind::MetadataName => {
                    global.is_absolute |= self.attachment()?.0 == "!absolute_symbol"
                }
                Kind::Word => {
                    self.modifiers(&mut attributes, &mut modifiers, Until::FirstColumn)?
                }
                _ => return self.expected("a property such as `align 4`"),
            }
        }
        self.attributes(Until::NextLine)?;
        global.align = attributes.align;
        Ok(global)
    }

    /// From `define` or `declare` up to the body. Sets `name` as soon as it is read, and gives the
    /// names of the parameters too.
    pub fn header(&mut self, name: &mut Span) -> Parsed<(Box<Global>, Vec<Span>)> {
        let is_definition = self.word() == "define";
        self.bump();
        let mut is_absolute = self.attachments()?;
        let (mut attributes, mut modifiers) = (Attributes::default(), Modifiers::default());
        self.modifiers(&mut attributes, &mut modifiers, Until::Anything)?;
        let (ty, span) = self.spanned_type()?;
        let result = Parameter { ty, attributes, span };
        if self.token.kind != Kind::Global {
            return self.expected("the function's name");
        }
        *name = self.bump_definition();
        // LLVM replaces the attributes of an intrinsic as it reads it.
        let keeps_attributes = !self.source(*name).starts_with("@llvm.");
        if keeps_attributes {
            self.check_attributes(&result.ty);
        }

        let (parameters, attributes) = (Vec::new(), Attributes::default());
        let mut signature = Signature { result, parameters, is_variadic: false, attributes };
        let mut names = Vec::new();
        self.expect(b'(')?;
        self.list(b')', |parser| {
            if parser.eat_word("...") {
                signature.is_variadic = true;
                return Ok(());
            }
            let (ty, Span { start, .. }) = parser.spanned_type()?;
            let attributes = parser.attributes(Until::Anything)?;
            if keeps_attributes {
                parser.check_attributes(&ty);
            }
            let is_named = parser.token.kind == Kind::Local;
            names.push(if is_named { parser.bump() } else { Span::at(parser.previous.end) });
            signature.parameters.push(Parameter { ty, attributes, span: parser.since(start) });
            Ok(())
        })?;

        let until = if is_definition { Until::Anything } else { Until::FirstColumn };
        self.modifiers(&mut signature.attributes, &mut modifiers, until)?;
        while self.eat_word("prefix") || self.eat_word("prologue") || self.eat_word("personality") {
            self.typed_constant()?;
        }
        is_absolute |= is_definition && self.attachments()?;
        let align = signature.attributes.align;
        let function = global(GlobalKind::Function(signature), &modifiers, Type::Unknown);
        Ok((Box::new(Global { align, is_definition, is_absolute, ..*function }), names))
    }

    /// Gives whether `!absolute_symbol` is among them.
    fn attachments(&mut self) -> Parsed<bool> {
        let mut is_absolute = false;
        while self.token.kind == Kind::MetadataName {
            is_absolute |= self.attachment()?.0 == "!absolute_symbol";
        }
        Ok(is_absolute)
    }

    /// It is read even if its opening brace is missing.
    pub fn function_body(&mut self, parameters: &[Parameter], names: &[Span]) -> Function {
        let mut body = Box::new(Body::new(self.text));
        for (parameter, &name) in parameters.iter().zip(names) {
            body.add_parameter(parameter.ty.clone(), name);
        }
        self.body = Some(body);
        if self.expect(b'{').is_ok() || self.token.kind != Kind::End {
            self.statements();
        }
        let mut function = self.body.take().map(|body| body.finish()).unwrap_or_default();
        function.has_splats = self.constants.iter().any(ConstantSite::is_splat);
        function.has_typed_pointers = self.has_typed_pointers;
        function.needs_llvm_17 =
            self.needs_llvm_17 || function.has_splats || function.uses_three_way_compare;
        function
    }
}

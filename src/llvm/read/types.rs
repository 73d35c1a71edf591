use std::sync::Arc;

use super::lexer::Kind;
use super::parser::{Parsed, Parser};
use super::wanted::Wanted;
use crate::llvm::ir::{ArrayType, FloatType, FunctionType, StructType, Type, VectorType, name};
use crate::text::limits::NESTING;

/// LLVM's own limit.
const WIDEST_INTEGER: u32 = 1 << 23;

/// The type that one word names.
#[inline]
fn simple_type(word: &str) -> Option<Type> {
    if let [b'i', b'0'..=b'9', ..] = word.as_bytes() {
        return word[1..].parse().ok().filter(|n| (1..=WIDEST_INTEGER).contains(n)).map(Type::Int);
    }
    Some(match word {
        "ptr" => Type::Pointer(0),
        "void" => Type::Void,
        "label" => Type::Label,
        "metadata" => Type::Metadata,
        "token" | "x86_mmx" | "x86_amx" => Type::Other(Arc::new(word.into())),
        _ => Type::Float(FloatType::ALL.iter().find(|float| float.1 == word)?.0),
    })
}

pub fn is_type_word(word: &str) -> bool {
    word == "target" || simple_type(word).is_some()
}

impl Parser<'_> {
    pub fn ty(&mut self) -> Parsed<Type> {
        let mut ty = match simple_type(self.word()) {
            Some(ty) => {
                self.bump();
                match ty {
                    Type::Pointer(_) if self.eat_word("addrspace") => {
                        Type::Pointer(self.address_space()?)
                    }
                    _ => ty,
                }
            }
            None => self.nested(Self::compound_type)?,
        };
        let mut levels = 0;
        loop {
            let kind = self.token.kind;
            let space = match kind {
                Kind::Sign(b'*') => 0,
                Kind::Word if self.eat_word("addrspace") => self.address_space()?,
                Kind::Sign(b'(') if levels == NESTING => return self.too_deep(),
                Kind::Sign(b'(') => {
                    ty = self.nested(|parser| parser.function_type(ty))?;
                    levels += 1;
                    continue;
                }
                _ => return Ok(ty),
            };
            self.expect(b'*')?;
            (ty, self.has_typed_pointers) = (Type::Pointer(space), true);
        }
    }

    /// What follows `addrspace`.
    pub fn address_space(&mut self) -> Parsed<u32> {
        self.expect(b'(')?;
        let kind = self.token.kind;
        let space = match kind {
            Kind::String => self.string().map(|_| Type::SYMBOLIC_SPACE)?,
            _ => self.number("an address space")?,
        };
        self.expect(b')')?;
        Ok(space)
    }

    fn compound_type(&mut self) -> Parsed<Type> {
        let start = self.token.span.start;
        if self.token.kind == Kind::Local {
            self.references.push(self.token.span);
            let span = self.bump();
            Ok(Type::Named(Arc::new(name::canonical(self.source(span)).into_owned())))
        } else if self.eat(b'[') {
            let length = self.number("the number of elements")?;
            let element = self.element_type(b']')?;
            Ok(Type::Array(Arc::new(ArrayType { length, element })))
        } else if self.eat(b'{') {
            self.struct_type(false)
        } else if self.eat(b'<') {
            if self.eat(b'{') { self.struct_type(true) } else { self.vector_type() }
        } else if self.eat_word("target") {
            self.skip_parentheses()?;
            Ok(Type::Other(Arc::new(self.respaced_since(start))))
        } else {
            self.want(|| Wanted::Type);
            self.expected_among("a type", super::keywords::TYPES)
        }
    }

    fn element_type(&mut self, close: u8) -> Parsed<Type> {
        self.expect_word("x")?;
        let element = self.ty()?;
        self.expect(close)?;
        Ok(element)
    }

    fn vector_type(&mut self) -> Parsed<Type> {
        let is_scalable = self.eat_word("vscale");
        if is_scalable {
            self.expect_word("x")?;
        }
        let lanes = self.number::<std::num::NonZeroU32>("the number of lanes")?.get();
        let start = self.peek().span;
        let element = self.element_type(b'>')?;
        if element.vector().is_some() {
            return self.expected_at(start, "a scalar type");
        }
        Ok(Type::Vector(Arc::new(VectorType { lanes, is_scalable, element })))
    }

    fn struct_type(&mut self, is_packed: bool) -> Parsed<Type> {
        let mut fields = Vec::new();
        self.list(b'}', |parser| parser.ty().map(|field| fields.push(field)))?;
        if is_packed {
            self.expect(b'>')?;
        }
        Ok(Type::Struct(Arc::new(StructType { fields, is_packed })))
    }

    fn function_type(&mut self, result: Type) -> Parsed<Type> {
        let mut function = FunctionType { result, parameters: Vec::new(), is_variadic: false };
        self.expect(b'(')?;
        self.list(b')', |parser| {
            if parser.eat_word("...") {
                function.is_variadic = true;
            } else {
                function.parameters.push(parser.ty()?);
            }
            Ok(())
        })?;
        Ok(Type::Function(Arc::new(function)))
    }
}

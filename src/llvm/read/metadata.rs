//! Metadata. Only the names in it and lists of ranges mean something here.

use std::borrow::Cow;

use smallvec::SmallVec;

use super::lexer::Kind;
use super::parser::{Parsed, Parser};
use crate::llvm::ir::{Constant, Type, WrappedRange, name};

impl<'a> Parser<'a> {
    /// What follows `!0 =`, and the ranges that it lists.
    pub fn metadata_definition(&mut self) -> Parsed<Box<[WrappedRange]>> {
        self.eat_word("distinct");
        if !self.eat(b'!') {
            return match self.token.kind {
                Kind::MetadataName => self.metadata().map(|_| Box::default()),
                _ => self.expected("a metadata node"),
            };
        }
        self.expect(b'{')?;
        let (mut bounds, mut are_all_bounds) = (SmallVec::<[Constant; 2]>::new(), true);
        self.list(b'}', |parser| {
            match parser.metadata()? {
                Some(constant) if are_all_bounds => bounds.push(constant),
                _ => are_all_bounds = false,
            }
            Ok(())
        })?;
        let ranges = bounds.chunks(2).map(|pair| WrappedRange::between(&pair[0], pair.get(1)?));
        Ok(are_all_bounds.then(|| ranges.collect()).flatten().unwrap_or_default())
    }

    /// Any metadata. Gives the constant, if it is one.
    pub fn metadata(&mut self) -> Parsed<Option<Constant>> {
        let elements = |parser: &mut Self, open, close| {
            parser.expect(open)?;
            parser.nested(|parser| parser.list(close, |parser| parser.metadata().map(drop)))
        };
        let kind = self.token.kind;
        match kind {
            Kind::Node => _ = self.bump(),
            Kind::MetadataName => match self.bump() {
                name if self.source(name) == "!DIArgList" => elements(self, b'(', b')')?,
                _ => self.skip_parentheses()?,
            },
            Kind::Sign(b'!') => {
                self.bump();
                match self.token.kind {
                    Kind::String => _ = self.bump(),
                    _ => elements(self, b'{', b'}')?,
                }
            }
            _ if self.eat_word("null") => {}
            _ if self.eat_word("distinct") => return self.nested(Self::metadata),
            _ => {
                let ty = self.ty()?;
                return self.mention(&ty);
            }
        }
        Ok(None)
    }

    /// A value that is no operand. Gives the constant, if it is one.
    pub fn mention(&mut self, ty: &Type) -> Parsed<Option<Constant>> {
        match &mut self.body {
            Some(body) if self.token.kind == Kind::Local => {
                body.mentioned.push(self.token.span);
                self.bump();
                Ok(None)
            }
            _ => self.constant(ty).map(Some),
        }
    }

    /// `!kind !0`. Gives the kind, and the node's number if it has one.
    pub fn attachment(&mut self) -> Parsed<(Cow<'a, str>, Option<u32>)> {
        let kind = self.expect_kind(Kind::MetadataName, "attached metadata")?;
        let node = self.token;
        if !matches!(node.kind, Kind::Node | Kind::MetadataName | Kind::Sign(b'!')) {
            return self.expected("a metadata node");
        }
        self.metadata()?;
        let number = name::canonical(self.source(node.span))[1..].parse().ok();
        Ok((name::unescaped(self.source(kind)), number))
    }

    /// `#dbg_value(...)` and its like.
    pub fn debug_record(&mut self) -> Parsed<()> {
        self.bump();
        self.needs_llvm_17 = true;
        self.expect(b'(')?;
        self.list(b')', |parser| parser.metadata().map(drop))
    }
}

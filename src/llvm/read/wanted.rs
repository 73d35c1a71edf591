//! What the reader wants next where a line stops short. Completion so follows the one grammar.

use super::Heading;
use super::body::Body;
use super::lexer::Kind;
use super::parser::Parser;
use crate::llvm::ir::Type;
use crate::text::Span;

#[derive(Clone, Debug)]
pub enum Wanted {
    Opcode,
    Type,
    Value(Type),
    Block,
    /// With the type of the call's result.
    Callee(Type),
    /// None if a sign must come next.
    Words(Vec<&'static str>),
}

/// `None` if the line is complete, or has an error before its end.
pub fn wanted_after(line: &str, is_in_body: bool) -> Option<Wanted> {
    let mut parser = Parser::new(line);
    if is_in_body {
        parser.body = Some(Box::new(Body::new(line)));
        parser.statements();
    } else {
        let _ =
            parser.entity(&mut Heading { name: Span::at(0), interface: Span::at(0), target: None });
    }
    parser.wanted
}

impl Parser<'_> {
    /// Notes what would come next, if the text ends here. The first note counts.
    #[inline]
    pub fn want(&mut self, wanted: impl FnOnce() -> Wanted) {
        if self.token.kind == Kind::End && self.errors.is_empty() {
            self.wanted.get_or_insert_with(wanted);
        }
    }
}

//! What stands around the expressions in each form.

use super::expression::{Parser, Read};
use super::{Notation, Parsed, Part};
use crate::affine::{Constraint, Expr};
use crate::report::{Code, Finding};
use crate::text::Span;

/// Reads all of `text[within]`. Spans count from the start of `text`.
pub fn parse(text: &str, within: Span, notation: Notation) -> Result<Parsed, Finding> {
    let mut parser = Parser::new(text, within, notation);
    match notation {
        Notation::Map => parser.wrapped("affine_map", Parser::map),
        Notation::Set => parser.wrapped("affine_set", Parser::set),
        Notation::Subscripts => parser.list("", Parser::result),
        Notation::Bare => parser.result(),
        Notation::Xla => parser.indexing_map(),
    }?;
    match parser.scanner.token {
        "" => Ok(parser.parsed),
        _ if notation == Notation::Bare => Err(parser.scanner.expected("an operator")),
        _ => Err(parser.scanner.expected("nothing more")),
    }
}

impl Parser<'_> {
    fn wrapped(&mut self, keyword: &str, read: fn(&mut Self) -> Read<()>) -> Read<()> {
        if !self.scanner.take(keyword) {
            return read(self);
        }
        self.scanner.expect("<")?;
        read(self)?;
        self.scanner.expect(">")
    }

    fn map(&mut self) -> Read<()> {
        self.declarations()?;
        self.scanner.expect("->")?;
        self.scanner.expect("(")?;
        self.list(")", Self::result)
    }

    fn set(&mut self) -> Read<()> {
        self.declarations()?;
        self.scanner.expect(":")?;
        self.scanner.expect("(")?;
        self.list(")", Self::constraint)
    }

    fn indexing_map(&mut self) -> Read<()> {
        self.map()?;
        if !self.scanner.take(",") {
            return Ok(());
        }
        self.scanner.expect("domain")?;
        self.scanner.expect(":")?;
        self.list("", Self::range)
    }

    fn declarations(&mut self) -> Read<()> {
        self.scanner.expect("(")?;
        self.list(")", |parser| parser.declaration(false))?;
        if self.scanner.take("[") {
            self.list("]", |parser| parser.declaration(true))?;
        }
        if self.parsed.notation == Notation::Xla && self.scanner.take("{") {
            self.list("}", |parser| parser.declaration(true))?;
        }
        Ok(())
    }

    fn declaration(&mut self, is_symbol: bool) -> Read<()> {
        let name = self.scanner.token;
        if !self.scanner.is_at_name() {
            return Err(self.scanner.expected("a name"));
        }
        let span = self.scanner.advance();
        if self.find(name).is_some() {
            let message = format!("`{name}` is declared twice");
            return Err(Finding::new(Code::DuplicateName, span, message));
        }
        self.declare(span, is_symbol);
        Ok(())
    }

    /// Elements between commas, and then `closing`, which is empty for the end of the text.
    fn list(&mut self, closing: &str, element: impl Fn(&mut Self) -> Read<()>) -> Read<()> {
        let mut has_more = !self.scanner.take(closing);
        while has_more {
            element(self)?;
            has_more = self.scanner.take(",");
            if !has_more && !self.scanner.take(closing) {
                return Err(match closing {
                    "" => self.scanner.expected("an operator or `,`"),
                    _ => self.scanner.expected(&format!("`,` or `{closing}`")),
                });
            }
        }
        Ok(())
    }

    fn result(&mut self) -> Read<()> {
        let start = self.scanner.span.start;
        let expr = self.sum()?;
        self.parsed.results.push(Part { expr, span: self.scanner.since(start) });
        Ok(())
    }

    fn constraint(&mut self) -> Read<()> {
        let start = self.scanner.span.start;
        let left = self.sum()?;
        let error = self.scanner.expected("`>=`, `<=` or `==`");
        let relation = self.scanner.token;
        self.scanner.advance();
        if !matches!(relation, ">" | "<" | "=") || !self.scanner.take("=") {
            return Err(error);
        }
        let right = self.sum()?;
        let constraint = match relation {
            ">" => Constraint::at_least(left, right),
            "<" => Constraint::at_least(right, left),
            _ => Constraint::equal(left, right),
        };
        self.parsed.constraints.push((constraint, self.scanner.since(start)));
        Ok(())
    }

    /// `expression in [low, high]`
    fn range(&mut self) -> Read<()> {
        let start = self.scanner.span.start;
        let expr = self.sum()?;
        self.close("in")?;
        self.scanner.expect("[")?;
        let low = self.signed_number()?;
        self.scanner.expect(",")?;
        let high = self.signed_number()?;
        self.scanner.expect("]")?;
        let span = self.scanner.since(start);
        let bounds = [Constraint::at_least(expr.clone(), low), Constraint::at_least(high, expr)];
        self.parsed.constraints.extend(bounds.map(|bound| (bound, span)));
        Ok(())
    }

    fn signed_number(&mut self) -> Read<Expr> {
        let sign = if self.scanner.take("-") { -1 } else { 1 };
        Ok((sign * self.number()?).into())
    }
}

//! The cursor over an item's tokens, and its errors.

use super::attributes::Demand;
use super::body::Body;
use super::lexer::{Kind, Lexer, Token, line_end, respaced};
use super::wanted::Wanted;
use crate::llvm::ir::{BlockAddress, ConstantSite, UseOrder, excerpt};
use crate::report::{Code, Finding};
use crate::text::Span;
use crate::text::limits::NESTING;

/// More errors than this in one item tell nobody anything.
const MOST_ERRORS: usize = 20;

/// The error is recorded in the parser.
pub struct Failed;

pub type Parsed<T> = Result<T, Failed>;

pub struct Parser<'a> {
    pub text: &'a str,
    lexer: Lexer<'a>,
    pub token: Token,
    pub previous: Span,
    depth: u32,
    pub errors: Vec<Finding>,
    pub remarks: Vec<Finding>,
    /// What the attributes that were read last ask of their value's type.
    pub demands: Vec<(Span, Demand)>,
    pub wanted: Option<Wanted>,
    pub references: Vec<Span>,
    pub constants: Vec<ConstantSite>,
    pub block_addresses: Vec<BlockAddress>,
    pub use_orders: Vec<UseOrder>,
    pub has_typed_pointers: bool,
    /// Some syntax has been read that no earlier version accepts.
    pub needs_llvm_17: bool,
    /// Present while a function's body is read.
    pub body: Option<Box<Body<'a>>>,
}

impl<'a> Parser<'a> {
    pub fn new(text: &'a str) -> Self {
        let mut lexer = Lexer::new(text, 0);
        let token = lexer.token();
        Self {
            text,
            lexer,
            token,
            previous: Span::at(token.span.start),
            depth: 0,
            errors: Vec::new(),
            remarks: Vec::new(),
            demands: Vec::new(),
            wanted: None,
            references: Vec::new(),
            constants: Vec::new(),
            block_addresses: Vec::new(),
            use_orders: Vec::new(),
            has_typed_pointers: false,
            needs_llvm_17: false,
            body: None,
        }
    }

    /// Takes the token, and notes it if it refers to something in the module.
    #[inline]
    pub fn bump(&mut self) -> Span {
        if matches!(self.token.kind, Kind::Global | Kind::Node | Kind::Group | Kind::Comdat) {
            self.references.push(self.token.span);
        }
        self.bump_definition()
    }

    pub fn bump_definition(&mut self) -> Span {
        self.previous = self.token.span;
        self.token = self.lexer.token();
        self.previous
    }

    pub fn peek(&self) -> Token {
        self.lexer.clone().token()
    }

    pub fn source(&self, span: Span) -> &'a str {
        &self.text[span]
    }

    /// The tokens from `start` on, as a text that does not depend on their white space.
    pub fn respaced_since(&self, start: u32) -> String {
        respaced(self.source(self.since(start)))
    }

    /// The token if it is a word; else empty.
    #[inline]
    pub fn word(&self) -> &'a str {
        if self.token.kind == Kind::Word { self.source(self.token.span) } else { "" }
    }

    /// From `start` to the end of the last token taken.
    pub fn since(&self, start: u32) -> Span {
        Span::new(start, self.previous.end.max(start))
    }

    #[inline]
    pub fn at(&self, sign: u8) -> bool {
        self.token.kind == Kind::Sign(sign)
    }

    #[inline]
    pub fn eat(&mut self, sign: u8) -> bool {
        self.at(sign).then(|| self.bump()).is_some()
    }

    pub fn eat_word(&mut self, word: &str) -> bool {
        (self.word() == word).then(|| self.bump()).is_some()
    }

    #[inline]
    pub fn expect(&mut self, sign: u8) -> Parsed<()> {
        if self.eat(sign) {
            return Ok(());
        }
        self.want(|| Wanted::Words(Vec::new()));
        self.expected(&format!("`{}`", char::from(sign)))
    }

    pub fn expect_word(&mut self, word: &'static str) -> Parsed<()> {
        if self.eat_word(word) { Ok(()) } else { self.expected_among(&format!("`{word}`"), [word]) }
    }

    pub fn expect_kind(&mut self, kind: Kind, what: &str) -> Parsed<Span> {
        if self.token.kind == kind { Ok(self.bump()) } else { self.expected(what) }
    }

    /// A string's contents.
    pub fn string(&mut self) -> Parsed<&'a str> {
        let span = self.expect_kind(Kind::String, "a string")?;
        Ok(self.source(Span::new(span.start + 1, span.end - 1)))
    }

    pub fn number<T: std::str::FromStr>(&mut self, what: &str) -> Parsed<T> {
        match self.source(self.token.span).parse() {
            Ok(number) if self.token.kind == Kind::Integer => {
                self.bump();
                Ok(number)
            }
            _ => self.expected(what),
        }
    }

    /// Entries with commas between them, up to and with `close`.
    pub fn list(
        &mut self,
        close: u8,
        mut entry: impl FnMut(&mut Self) -> Parsed<()>,
    ) -> Parsed<()> {
        if self.eat(close) {
            return Ok(());
        }
        loop {
            entry(self)?;
            if self.eat(close) {
                return Ok(());
            }
            if !self.eat(b',') {
                return self.expected(&format!("`,` or `{}`", char::from(close)));
            }
        }
    }

    /// Whether a constant here is in a function's body, and no part of another constant.
    pub fn is_at_operand(&self) -> bool {
        self.body.is_some() && self.depth == 0
    }

    pub fn nested<T>(&mut self, inner: impl FnOnce(&mut Self) -> Parsed<T>) -> Parsed<T> {
        if self.depth == NESTING {
            return self.too_deep();
        }
        self.depth += 1;
        let result = inner(self);
        self.depth -= 1;
        result
    }

    /// Skips what is in parentheses and means nothing here. A `%name` in it is a type.
    pub fn skip_parentheses(&mut self) -> Parsed<()> {
        self.expect(b'(')?;
        let mut depth = 1;
        while depth > 0 {
            match self.token.kind {
                Kind::Sign(b'(') if depth == NESTING => return self.too_deep(),
                Kind::Sign(b'(') => depth += 1,
                Kind::Sign(b')') => depth -= 1,
                Kind::Local => self.references.push(self.token.span),
                Kind::Word if self.word() == "blockaddress" => {
                    self.code_address("blockaddress")?;
                    continue;
                }
                Kind::End | Kind::Unclosed | Kind::Assigned => return self.expected("`)`"),
                _ => {}
            }
            self.bump();
        }
        Ok(())
    }

    pub fn too_deep<T>(&mut self) -> Parsed<T> {
        let message = format!("this is nested deeper than the limit of {NESTING} levels");
        self.fail(Code::Limit, self.token.span, message)
    }

    /// What is missing at the end of a line is reported there, not on the next.
    #[cold]
    pub fn expected<T>(&mut self, what: &str) -> Parsed<T> {
        let Token { kind, span, starts_line } = self.token;
        if kind == Kind::Unclosed {
            let close = if self.source(span).starts_with('/') { "*/" } else { "\"" };
            let line = span.start as usize..line_end(self.text.as_bytes(), span.start as usize);
            return self.fail(Code::Syntax, line.into(), format!("expected a closing `{close}`"));
        }
        if starts_line && !self.previous.is_empty() {
            let message = format!("expected {what} after `{}`", self.excerpt(self.previous));
            return self.fail(Code::Syntax, self.previous, message);
        }
        self.expected_at(span, what)
    }

    /// Like `expected`, and names the nearest of `known` to the word that is there.
    #[cold]
    pub fn expected_among<T>(
        &mut self,
        what: &str,
        known: impl IntoIterator<Item = &'static str>,
    ) -> Parsed<T> {
        let (word, span) = (self.word(), self.token.span);
        let known = Vec::from_iter(known);
        self.want(|| Wanted::Words(known.clone()));
        let failure = self.expected(what);
        let error = self.errors.pop_if(|error| error.span == span && error.repair.is_none());
        self.errors.extend(error.map(|error| error.suggesting(word, known)));
        failure
    }

    #[cold]
    pub fn unknown_word(
        &mut self,
        span: Span,
        what: &str,
        known: impl IntoIterator<Item = &'static str>,
    ) {
        let message = format!("`{}` is not a known {what}", self.excerpt(span));
        let finding = Finding::new(Code::UnknownWord, span, message);
        self.remarks.push(finding.suggesting(self.source(span), known));
    }

    #[cold]
    pub fn expected_at<T>(&mut self, span: Span, what: &str) -> Parsed<T> {
        self.fail(Code::Syntax, span, format!("expected {what}, found `{}`", self.excerpt(span)))
    }

    /// Marks the error just made at `span` as one of meaning, in text that has a right form.
    pub fn recode_as_invalid(&mut self, span: Span) {
        if let Some(error) = self.errors.last_mut().filter(|error| error.span == span) {
            error.code = Code::Invalid;
        }
    }

    pub fn excerpt(&self, span: Span) -> String {
        excerpt(self.source(span), 40)
    }

    pub fn fail<T>(&mut self, code: Code, span: Span, message: String) -> Parsed<T> {
        if self.errors.len() < MOST_ERRORS {
            self.errors.push(Finding::new(code, span, message));
        }
        Err(Failed)
    }
}

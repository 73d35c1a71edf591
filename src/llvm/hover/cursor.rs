//! The token under the cursor, and as much of its surroundings as decides what it means.

use crate::llvm::ir::{Function, Item, Opcode, ValueId};
use crate::llvm::read::{Kind, Lexer};
use crate::text::Span;

pub struct Cursor<'a> {
    pub item: &'a Item,
    pub kind: Kind,
    pub span: Span,
    /// The instruction that holds the token.
    pub instruction: Option<ValueId>,
    /// The tokens before it, from the start of the last instruction or of the item.
    before: Vec<(Kind, Span)>,
}

impl<'a> Cursor<'a> {
    pub fn new(item: &'a Item, offset: u32) -> Option<Self> {
        if !item.span.contains(offset) {
            return None;
        }
        let last = item.function().and_then(|function| {
            let count = function.instructions.partition_point(|it| it.span.start <= offset) as u32;
            let value = ValueId(function.parameter_count + count.checked_sub(1)?);
            Some((value, function[value].span))
        });
        let start = last.map_or(item.span, |(_, span)| span).start;
        let instruction = last.filter(|(_, span)| span.contains(offset)).map(|(value, _)| value);
        let (mut lexer, mut before) = (Lexer::new(&item.text, start as usize), Vec::new());
        loop {
            let token = lexer.token();
            let (kind, span) = (token.kind, token.span);
            if kind == Kind::End || span.end > offset {
                return span.contains(offset).then_some(Self {
                    item,
                    kind,
                    span,
                    instruction,
                    before,
                });
            }
            before.push((kind, span));
        }
    }

    pub fn text(&self) -> &'a str {
        &self.item.text[self.span]
    }

    pub fn in_function(&self) -> Option<(&'a Function, ValueId)> {
        self.item.function().zip(self.instruction)
    }

    pub fn opcode(&self) -> Option<Opcode> {
        self.in_function().map(|(function, value)| function[value].opcode)
    }

    /// Whether the token is the opcode of its instruction.
    pub fn is_opcode(&self) -> bool {
        self.opcode().is_some_and(|opcode| opcode.word() == self.text())
            && !self.earlier().any(|(_, text)| text == self.text())
    }

    /// The tokens before it, the nearest first.
    pub fn earlier(&self) -> impl Iterator<Item = (Kind, &'a str)> {
        let item = self.item;
        self.before.iter().rev().map(move |&(kind, span)| (kind, &item.text[span]))
    }

    /// The token before each parenthesis that is open here, the innermost first.
    pub fn enclosing(&self) -> Vec<&'a str> {
        let (mut heads, mut closed, mut is_head) = (Vec::new(), 0, false);
        for (kind, text) in self.earlier() {
            if std::mem::take(&mut is_head) {
                heads.push(text);
            }
            match kind {
                Kind::Sign(b')') => closed += 1,
                Kind::Sign(b'(') if closed > 0 => closed -= 1,
                Kind::Sign(b'(') => is_head = true,
                _ => {}
            }
        }
        heads
    }

    /// The nearest token of a kind: itself, or one before it.
    pub fn last_of(&self, kind: Kind) -> Option<Span> {
        let own = [(self.kind, self.span)];
        self.before.iter().chain(&own).rfind(|it| it.0 == kind).map(|it| it.1)
    }

    /// Where the nearest token with this text begins: itself, or one before it.
    pub fn start_of(&self, text: &str) -> Option<u32> {
        let spans = self.before.iter().map(|it| it.1).chain([self.span]);
        spans.rev().find(|&span| self.item.text[span] == *text).map(|span| span.start)
    }

    /// The token after it.
    pub fn next(&self) -> (Kind, &'a str) {
        let token = Lexer::new(&self.item.text, self.span.end as usize).token();
        (token.kind, &self.item.text[token.span])
    }
}

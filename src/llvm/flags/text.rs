//! Where the flags of an instruction are written.

use crate::llvm::ir::{Flags, Function, ValueId};
use crate::llvm::read::{Kind, Lexer};
use crate::text::{Edit, Span};

/// A piece of a function's text that can be taken out.
#[derive(Clone, Copy)]
pub struct Word<'a> {
    pub span: Span,
    pub text: &'a str,
}

impl<'a> Word<'a> {
    pub fn at(text: &'a str, span: Span) -> Self {
        Self { span, text: &text[span] }
    }

    /// The blanks after it go too.
    pub fn removal(self, text: &str) -> Edit {
        let rest = text[self.span.end as usize..].trim_start_matches([' ', '\t']);
        Edit::delete(Span::new(self.span.start, (text.len() - rest.len()) as u32))
    }
}

/// From the opcode on.
fn words(function: &Function, value: ValueId) -> impl Iterator<Item = Word<'_>> {
    let tokens = Lexer::new(&function.text, function[value].body.start as usize).all();
    tokens.filter(|it| it.kind != Kind::Comment).map(|it| Word::at(&function.text, it.span))
}

/// The flags of an instruction that make poison, fast-math flags aside.
pub fn written(function: &Function, value: ValueId) -> impl Iterator<Item = Word<'_>> {
    let others = Flags::FAST_MATH | Flags::VOLATILE | Flags::ATOMIC;
    let makes_poison = move |flag: Flags| flag.among(others) == Flags::NONE;
    let after_opcode = words(function, value).skip(1);
    after_opcode.take_while(move |word| Flags::from_word(word.text).is_some_and(makes_poison))
}

/// Writes one more flag, with `nuw` before `nsw` as LLVM prints them.
pub fn insertion(function: &Function, value: ValueId, flag: Flags) -> Edit {
    let last = written(function, value).last().filter(|_| flag != Flags::NUW);
    let before = last.or_else(|| words(function, value).next());
    Edit::insert(before.map_or(function[value].body.start, |it| it.span.end), flag.to_string())
}

/// Such as `nuw nsw`.
pub fn spelled(flags: impl IntoIterator<Item = Flags>) -> String {
    flags.into_iter().fold(Flags::NONE, |all, flag| all | flag).to_string().trim().into()
}

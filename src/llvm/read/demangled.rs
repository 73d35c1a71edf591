//! Symbols that a demangler has put back into the text without quotes, as Compiler Explorer does:
//! `@std::vector<int>::size() const(ptr %this)`, `@vtable for Shape` or `@app::run(i32 %n)`.
//!
//! A name goes on past its first word only over text that LLVM refuses, so valid IR reads as ever.

use memchr::{memchr_iter, memchr2, memrchr2};

use super::lexer::line_end;
use crate::llvm::ir::name::is_name_byte;

/// No demangled name is taken to be longer, and no more of its line is looked at.
const LONGEST: usize = 4096;

/// How the symbols begin that the compiler makes for a type, a variable or a function.
const SPECIAL: [&str; 11] = [
    "vtable for ",
    "VTT for ",
    "construction vtable for ",
    "typeinfo for ",
    "typeinfo name for ",
    "guard variable for ",
    "TLS init function for ",
    "TLS wrapper function for ",
    "virtual thunk to ",
    "non-virtual thunk to ",
    "covariant return thunk to ",
];
/// The later words of a type such as `unsigned long const*`.
const TYPE_WORDS: [&str; 7] =
    [" int", " long", " short", " char", " double", " const", " volatile"];
const QUALIFIERS: [&str; 4] = [" const", " volatile", " &&", " &"];
const ANONYMOUS: &str = "(anonymous namespace)";

/// The end of a demangled name after `sigil`, if there is one. `word_end` is where LLVM would end it.
#[inline]
pub fn demangled_end(bytes: &[u8], sigil: usize, word_end: usize) -> Option<usize> {
    match bytes[word_end..] {
        // Most calls and definitions.
        [b'(', b'p', b't', b'r', b' ' | b',' | b')', ..] | [b'(', b'i', b'0'..=b'9', ..] => None,
        [] | [b',' | b')' | b'\n', ..] | [b' ', b'=', ..] => None,
        _ => {
            let near = &bytes[..bytes.len().min(sigil + LONGEST)];
            let line = &near[..line_end(near, sigil)];
            Name { line, sigil, at: sigil + 1 }.end().filter(|&end| end > word_end)
        }
    }
}

struct Name<'a> {
    /// The text up to the end of the name's line.
    line: &'a [u8],
    sigil: usize,
    at: usize,
}

impl<'a> Name<'a> {
    fn end(mut self) -> Option<usize> {
        let is_special = self.eat_any(&SPECIAL);
        // The name may end here, if nothing after it proves to be a part of it.
        let mut end = None;
        let (mut is_qualified, mut has_space) = (is_special, false);
        loop {
            let start = self.at;
            match *self.rest() {
                [b':', b':', ..] => (self.at, is_qualified) = (start + 2, true),
                _ if self.eat_any(&[ANONYMOUS]) || self.eat_operator() => {}
                [b'[', b'a', b'b', b'i', b':', ..] => {
                    (self.at, is_qualified) = (self.closed()?, true)
                }
                // A Rust crate with its hash.
                [b'[', ..]
                    if let Some(closed) =
                        self.closed().filter(|&it| self.line[it..].starts_with(b"::")) =>
                {
                    self.at = closed;
                }
                [b'{', ..] if self.line[..start].ends_with(b"::") => self.at = self.closed()?,
                [b'<', ..] if self.line[start - 1] != b' ' => {
                    let Some(closed) = self.closed() else { return end };
                    (self.at, is_qualified) = (closed, true);
                }
                [b'(', ..] if self.line[start - 1] != b' ' => {
                    let Some(closed) = self.closed() else { return end };
                    // Only the symbol of a template has its return type, and so a space.
                    if has_space && self.line[start - 1] != b'>' {
                        return end;
                    }
                    self.at = closed;
                    while self.eat_any(&QUALIFIERS) || self.eat_remark() {}
                    if !self.rest().starts_with(b"::") {
                        return if self.are_parameters(is_special) { Some(self.at) } else { end };
                    }
                    has_space = false;
                }
                _ if is_special && self.eat_any(&TYPE_WORDS) => {}
                [b' ', next, ..] if next.is_ascii_alphabetic() || b"_(".contains(&next) => {
                    (self.at, has_space) = (start + 1, true);
                }
                [b'*' | b'&' | b'~', ..] => self.at += 1,
                [byte, ..] if is_name_byte(byte) => self.skip(is_name_byte),
                _ => return end,
            }
            if is_qualified && !has_space {
                end = Some(self.at);
            }
        }
    }

    fn rest(&self) -> &'a [u8] {
        &self.line[self.at..]
    }

    fn skip(&mut self, belongs: impl Fn(u8) -> bool) {
        self.at += self.rest().iter().take_while(|&&byte| belongs(byte)).count();
    }

    fn eat_any(&mut self, texts: &[&str]) -> bool {
        let is_whole = |text: &str| {
            let after = self.rest().strip_prefix(text.as_bytes());
            let ends_in_word = text.bytes().last().is_some_and(is_name_byte);
            after.is_some_and(|it| !(ends_in_word && it.first().copied().is_some_and(is_name_byte)))
        };
        let found = texts.iter().find(|text| is_whole(text));
        found.map(|text| self.at += text.len()).is_some()
    }

    /// Such as `operator<<`, `operator new[]` or `operator unsigned int`, up to its parameters.
    fn eat_operator(&mut self) -> bool {
        let start = self.at;
        if !self.eat_any(&["operator", "operator-", "operator--"]) {
            return false;
        }
        if !(self.line[..start].ends_with(b"::") && self.eat_any(&["()"])) {
            self.skip(|byte| b"+-*/%^&|~!=<>[],".contains(&byte));
            match *self.rest() {
                // The last `<` has opened the arguments of a template.
                [byte, ..] if is_name_byte(byte) && self.line[self.at - 1] == b'<' => self.at -= 1,
                [b' ', b'<', ..] => {
                    self.at += 1;
                    self.at = self.closed().unwrap_or(self.at);
                }
                [b' ', ..] => self.skip(|byte| is_name_byte(byte) || b" :*&[]".contains(&byte)),
                _ => {}
            }
        }
        true
    }

    /// Such as ` [base object destructor]` or ` (.cold)`.
    fn eat_remark(&mut self) -> bool {
        let close = match *self.rest() {
            [b' ', b'[', b'a'..=b'z', ..] | [b' ', b'(', b'.', ..] => {
                memchr2(b']', b')', self.rest())
            }
            _ => None,
        };
        close.map(|length| self.at += length + 1).is_some()
    }

    /// Past the partner of the bracket that opens here.
    fn closed(&self) -> Option<usize> {
        let counts_angles = self.line[self.at] == b'<';
        let (mut angles, mut others) = (0_u32, 0_u32);
        for at in self.at..self.line.len() {
            match self.line[at] {
                b'(' | b'[' | b'{' => others += 1,
                b')' | b']' | b'}' => others = others.checked_sub(1)?,
                b'<' if counts_angles && others == 0 => angles += 1,
                b'>' if counts_angles && others == 0 && self.line[at - 1] != b'-' => angles -= 1,
                b'"' | b'%' | b'@' => return None,
                _ => {}
            }
            if angles == 0 && others == 0 {
                return Some(at + 1);
            }
        }
        None
    }

    /// Whether the parentheses just passed are the parameters in a C++ name, and not LLVM's arguments.
    fn are_parameters(&self, is_special: bool) -> bool {
        match self.rest() {
            [b'(', ..] | [b' ', b'=', ..] => true,
            [] | [b',' | b')' | b']', ..] | [b' ', b'}', ..] | [b' ', b't', b'o', b' ', ..] => {
                is_special || self.is_operand()
            }
            _ => false,
        }
    }

    /// Whether the line shows that the name is neither called nor declared.
    fn is_operand(&self) -> bool {
        let near = &self.line[self.sigil.saturating_sub(LONGEST)..self.sigil];
        let before = &near[memrchr2(b'\n', b'\r', near).map_or(0, |end| end + 1)..];
        // A comment or a string may hide what the line says.
        if before.contains(&b'/') || memchr_iter(b'"', before).count() % 2 == 1 {
            return false;
        }
        let is_word = |byte: &u8| is_name_byte(*byte) || b"%@".contains(byte);
        let unquoted = before.split(|&byte| byte == b'"').step_by(2);
        let parts = unquoted.flat_map(|it| it.chunk_by(|a, b| is_word(a) && is_word(b)));
        let (mut depth, mut is_operand) = (0_i32, false);
        for (position, part) in parts.filter(|part| !part.trim_ascii().is_empty()).enumerate() {
            match part {
                b"call" | b"invoke" | b"callbr" | b"define" | b"declare" => {
                    (depth, is_operand) = (0, false);
                }
                b"store" | b"ret" | b"select" | b"icmp" | b"alias" => is_operand = true,
                [b'@', ..] if position == 0 => is_operand = true,
                b"(" | b"[" | b"{" => depth += 1,
                b")" | b"]" | b"}" => depth -= 1,
                _ => {}
            }
        }
        is_operand || depth > 0
    }
}

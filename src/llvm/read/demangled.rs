//! Symbols that a demangler has put back into the text without quotes, as Compiler Explorer does:
//! `@std::vector<int>::size() const(ptr %this)`, `@vtable for Shape` or `@app::run(i32 %n)`.
//!
//! A name goes on past its first word only over text that LLVM refuses, so valid IR reads as ever.

use memchr::{memchr_iter, memmem, memrchr2};

use crate::llvm::ir::name::is_name_byte;

/// No demangled name is taken to be longer.
const LONGEST: usize = 1 << 15;
/// How much of a line before a name may tell that it is an operand.
const LOOKBACK: usize = 4096;

/// How the symbols begin that the compiler makes for a type, a variable or a function.
const SPECIAL: [&str; 16] = [
    "vtable for ",
    "VTT for ",
    "construction vtable for ",
    "typeinfo for ",
    "typeinfo name for ",
    "guard variable for ",
    "reference temporary for ",
    "reference temporary #",
    "template parameter object for ",
    "TLS init function for ",
    "TLS wrapper function for ",
    "thread-local initialization routine for ",
    "thread-local wrapper routine for ",
    "virtual thunk to ",
    "non-virtual thunk to ",
    "covariant return thunk to ",
];
/// The words of LLVM that may follow an operand.
const FOLLOWERS: [&str; 11] = [
    " to",
    " catch",
    " filter",
    " unwind",
    " syncscope",
    " unordered",
    " monotonic",
    " acquire",
    " release",
    " acq_rel",
    " seq_cst",
];
const QUALIFIERS: [&str; 5] = [" const", " volatile", " restrict", " &&", " &"];
/// The words of a result type that have an operand in parentheses.
const TYPE_OPERATORS: [&str; 5] = ["decltype", "decltype ", "__vector", "_BitInt", "typeof"];
/// The operators that hold a sign with another meaning in a name. The longer come first.
const OPERATORS: [&str; 15] =
    ["<=>", "<<=", ">>=", "->*", "<<", ">>", "<=", ">=", "->", "%=", "\"\"", "()", "<", ">", "%"];
const ANONYMOUS: &str = "(anonymous namespace)";

/// The end of a demangled name after `sigil`, if there is one. `word_end` is where LLVM would end it.
#[inline]
pub fn demangled_end(bytes: &[u8], sigil: usize, word_end: usize) -> Option<usize> {
    match bytes[word_end..] {
        // Most calls and definitions.
        [b'(', b'p', b't', b'r', b' ' | b',' | b')', ..] | [b'(', b'i', b'0'..=b'9', ..] => None,
        [] | [b',' | b')' | b'\n', ..] | [b' ', b'=', ..] => None,
        _ => {
            let text = &bytes[..bytes.len().min(sigil + LONGEST)];
            Name { text, sigil, at: sigil + 1 }.end().filter(|&end| end > word_end)
        }
    }
}

/// Whether a line defines a demangled comdat that has lost its `$`, as under GNU's `c++filt`.
pub fn is_bare_comdat(line: &[u8]) -> bool {
    let holds = |name: &[u8], part: &str| memmem::find(name, part.as_bytes()).is_some();
    line.trim_ascii_end().strip_suffix(b" = comdat any").is_some_and(|name| {
        ["(", "<", "::", " for "].iter().any(|part| holds(name, part))
            && !["$", ";", "/*"].iter().any(|part| holds(name, part))
            && memchr_iter(b'"', name).count().is_multiple_of(2)
    })
}

#[derive(Clone, Copy)]
struct Name<'a> {
    text: &'a [u8],
    sigil: usize,
    at: usize,
}

impl<'a> Name<'a> {
    fn end(mut self) -> Option<usize> {
        let is_of_type = self.rest().starts_with(b"typeinfo ");
        let is_special = self.eat_any(&SPECIAL);
        // The name may end here, if nothing after it proves to be a part of it.
        let mut end = None;
        let (mut is_qualified, mut has_space) = (is_special, false);
        loop {
            let (start, before) = (self.at, &self.text[..self.at]);
            let begins_part = start == self.sigil + 1 || before.ends_with(b"::");
            match *self.rest() {
                [b':', b':', ..] => (self.at, is_qualified) = (start + 2, true),
                _ if self.eat_any(&[ANONYMOUS]) || self.eat_operator() => {}
                [b'\'', ..] => (self.at, is_qualified) = (self.after_unnamed_type()?, true),
                [b'[', b'a', b'b', b'i', b':', ..] => {
                    (self.at, is_qualified) = (self.closed()?, true)
                }
                _ if self.eat_array_bound() || self.eat_suffix() => is_qualified = true,
                // The names of a structured binding.
                [b'[', ..] if begins_part => (self.at, is_qualified) = (self.closed()?, true),
                // A Rust crate with its hash.
                [b'[', ..]
                    if let Some(closed) =
                        self.closed().filter(|&it| self.text[it..].starts_with(b"::")) =>
                {
                    self.at = closed;
                }
                [b'{', ..] if begins_part || is_special => self.at = self.closed()?,
                [b'<', ..] if !before.ends_with(b" ") => {
                    let Some(closed) = self.closed() else { return end };
                    (self.at, is_qualified) = (closed, true);
                }
                // Such as `decltype(x)`, or the parameters in `typeinfo for int (*)(char)`.
                [b'(', ..]
                    if TYPE_OPERATORS.iter().any(|word| is_last_word(before, word))
                        || is_of_type && before.ends_with(b")") =>
                {
                    let Some(closed) = self.closed() else { return end };
                    self.at = closed;
                }
                [b'(', ..] => {
                    let Some(closed) = self.closed() else { return end };
                    self.at = closed;
                    if before.ends_with(b" ") {
                        if !is_special && !is_declarator(&self.text[start + 1..closed]) {
                            return end;
                        }
                        is_qualified = true;
                    } else {
                        while self.eat_any(&QUALIFIERS) || self.eat_remark() {}
                        self.eat_constraint();
                        if !self.rest().starts_with(b"::") && !self.is_before_parameters() {
                            // Only the symbol of a template has its return type, and so a space.
                            let is_name = (!has_space || before.ends_with(b">"))
                                && self.are_parameters(is_qualified);
                            return if is_name { Some(self.at) } else { end };
                        }
                    }
                    has_space = false;
                }
                [b' ', next, ..] if next.is_ascii_alphabetic() || b"_(".contains(&next) => {
                    if is_special && self.eat_any(&FOLLOWERS) {
                        return end;
                    }
                    (self.at, has_space) = (start + 1, !is_special);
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
        &self.text[self.at..]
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
        let may_be_call = self.text[..start].ends_with(b"::") && self.text[self.at - 1] != b'-';
        if !(may_be_call && self.eat_any(&["()"])) {
            self.eat_any(&["\"\""]);
            let word_end = self.at;
            self.skip(|byte| b"+-*/%^&|~!=<>[],".contains(&byte));
            // A global may be called `operator`, and then its definition or its cast goes on.
            let is_defined =
                self.text[word_end..self.at] == *b"=" && !matches!(self.rest(), [b'(', ..]);
            if is_defined || self.eat_any(&FOLLOWERS) {
                self.at = start;
                return false;
            }
            match *self.rest() {
                // The last `<` has opened the arguments of a template.
                [byte, ..] if is_name_byte(byte) && self.text[self.at - 1] == b'<' => self.at -= 1,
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

    /// Past `'unnamed'`, or `'lambda0'(int)` with the parameters that tell it from others.
    fn after_unnamed_type(mut self) -> Option<usize> {
        self.at += 1;
        let is_lambda = self.rest().starts_with(b"lambda");
        self.skip(is_name_byte);
        self.eat_any(&["'"]).then_some(())?;
        for open in [b'<', b'('] {
            if is_lambda && self.rest().first() == Some(&open) {
                self.at = self.closed()?;
            }
        }
        Some(self.at)
    }

    /// Such as ` [3]`.
    fn eat_array_bound(&mut self) -> bool {
        let mut after = *self;
        if !after.eat_any(&[" [", "["]) || !after.rest().first().is_some_and(u8::is_ascii_digit) {
            return false;
        }
        after.skip(|byte| byte.is_ascii_digit());
        after.eat_any(&["]"]).then(|| *self = after).is_some()
    }

    /// What a pass has added to a symbol, such as ` (.cold)` or ` [clone .1]`.
    fn eat_suffix(&mut self) -> bool {
        let is_suffix = matches!(*self.rest(), [b' ', b'(', b'.', next, ..] if next != b'.')
            || self.rest().starts_with(b" [clone .");
        is_suffix && self.eat_spaced_group()
    }

    /// Such as ` [base object destructor]`, or a suffix.
    fn eat_remark(&mut self) -> bool {
        matches!(self.rest(), [b' ', b'[', b'a'..=b'z', ..]) && self.eat_spaced_group()
            || self.eat_suffix()
    }

    fn eat_spaced_group(&mut self) -> bool {
        Self { at: self.at + 1, ..*self }.closed().map(|closed| self.at = closed).is_some()
    }

    /// Such as ` requires std::integral<T> && !small<T>`.
    fn eat_constraint(&mut self) {
        if !self.eat_any(&[" requires"]) {
            return;
        }
        loop {
            let follows_operand = !b" !".contains(&self.text[self.at - 1]);
            let end = match *self.rest() {
                [b' ', b'=', b' ', ..] | [b' ', b'}', ..] | [b' ', b't', b'o', b' ', ..] => None,
                [b'(', ..] if follows_operand && !self.is_before_parameters() => None,
                [b'<', ..] if !follows_operand => Some(self.at + 1),
                [b'(' | b'[' | b'{' | b'<', ..] => self.closed(),
                [] | [b',' | b')' | b']' | b'\n' | b'\r' | b'@', ..] => None,
                _ => Some(self.at + 1),
            };
            let Some(end) = end else { return };
            self.at = end;
        }
    }

    /// Past the partner of the bracket that opens here.
    fn closed(&self) -> Option<usize> {
        let counts_angles = self.text[self.at] == b'<';
        let (mut angles, mut others, mut at) = (0_u32, 0_u32, self.at);
        loop {
            let sign = *self.text.get(at)?;
            if at > self.at
                && b"<>%\"(".contains(&sign)
                && let Some(length) = operator_length(&self.text[..at], &self.text[at..])
            {
                at += length;
                continue;
            }
            at += 1;
            match sign {
                b'(' | b'[' | b'{' => others += 1,
                b')' | b']' | b'}' => others = others.checked_sub(1)?,
                b'<' if counts_angles && others == 0 => angles += 1,
                b'>' if counts_angles && others == 0 && self.text[at - 2] != b'-' => angles -= 1,
                // As a remainder, it has no name after it.
                b'%' if matches!(self.text.get(at), Some(b' ' | b'(' | b'{')) => {}
                b'"' | b'%' | b'@' | b'\n' | b'\r' => return None,
                b'/' if self.text.get(at) == Some(&b'*') => return None,
                _ => {}
            }
            if angles == 0 && others == 0 {
                return Some(at);
            }
        }
    }

    /// Whether parentheses open here that cannot be LLVM's arguments, since the name goes on.
    fn is_before_parameters(&self) -> bool {
        self.rest().starts_with(b"(")
            && self.closed().is_some_and(|at| {
                let mut after = Self { at, ..*self };
                after.eat_any(&["(", "::"]) || after.eat_any(&QUALIFIERS)
            })
    }

    /// Whether the parentheses just passed are the parameters in a C++ name, and not LLVM's arguments.
    fn are_parameters(&self, is_qualified: bool) -> bool {
        match self.rest() {
            [b'(', ..] | [b' ', b'=', ..] => true,
            // None of these follows a call.
            [b')' | b']', ..] | [b',', b' ', b'a'..=b'z', ..] if is_qualified => true,
            [] | [b',' | b')' | b']' | b'\n' | b'\r', ..] => self.is_operand(),
            [b' ', b'}', ..] | [b' ', b't', b'o', b' ', ..] => self.is_operand(),
            _ => false,
        }
    }

    /// Whether the line shows that the name is neither called nor declared.
    fn is_operand(&self) -> bool {
        let near = &self.text[self.sigil.saturating_sub(LOOKBACK)..self.sigil];
        let before = &near[memrchr2(b'\n', b'\r', near).map_or(0, |end| end + 1)..];
        // A comment or a string may hide what the line says.
        if before.windows(2).any(|pair| pair == b"/*" || pair == b"*/")
            || memchr_iter(b'"', before).count() % 2 == 1
        {
            return false;
        }
        let is_word = |byte: &u8| is_name_byte(*byte) || b"%@:".contains(byte);
        let unquoted = before.split(|&byte| byte == b'"').step_by(2);
        let parts = unquoted.flat_map(|it| it.chunk_by(|a, b| is_word(a) && is_word(b)));
        let (mut depth, mut is_operand) = (0_i32, false);
        for (position, part) in parts.filter(|part| !part.trim_ascii().is_empty()).enumerate() {
            // A label may stand directly before an opcode, but a C++ name such as `a::call` is none.
            let word = match part.iter().rposition(|&byte| byte == b':') {
                Some(colon) if !part[..colon].ends_with(b":") => &part[colon + 1..],
                _ => part,
            };
            match word {
                b"call" | b"invoke" | b"callbr" | b"define" | b"declare" => {
                    (depth, is_operand) = (0, false);
                }
                b"store" | b"ret" | b"select" | b"icmp" | b"alias" | b"catch" | b"ptrtoint"
                | b"bitcast" | b"insertvalue" | b"insertelement" => is_operand = true,
                _ if position == 0 && part.starts_with(b"@") => is_operand = true,
                b"(" | b"[" | b"{" => depth += 1,
                b")" | b"]" | b"}" => depth -= 1,
                _ => {}
            }
        }
        is_operand || depth > 0
    }
}

fn is_last_word(text: &[u8], word: &str) -> bool {
    let before = text.strip_suffix(word.as_bytes());
    before.is_some_and(|it| matches!(it, [.., b' ' | b'@' | b'$']))
}

/// Whether the text in parentheses makes a type a pointer or a reference, as in `int (*)(char)`.
fn is_declarator(inside: &[u8]) -> bool {
    matches!(inside, [b'*' | b'&', ..]) || memmem::find(inside, b"::*").is_some()
}

/// The length of the operator that begins `rest`, where its signs are no brackets.
fn operator_length(before: &[u8], rest: &[u8]) -> Option<usize> {
    let operator = OPERATORS.iter().find(|it| rest.starts_with(it.as_bytes()))?;
    let next = *rest.get(operator.len())?;
    if before.ends_with(b"operator") {
        // In `operator<<int>`, the second sign opens the arguments of a template.
        return Some(if *operator == "<<" && is_name_byte(next) { 1 } else { operator.len() });
    }
    // In an expression, LLVM's demangler puts spaces around it, and GNU's brackets around operands.
    let is_infix = before.ends_with(b" ") && next == b' '
        || before.ends_with(b")") && !before.ends_with(b"operator()") && next == b'(';
    (is_infix && (operator.starts_with('<') || *operator == ">=")).then_some(operator.len())
}

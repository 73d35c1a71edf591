//! Splits text into tokens, and steps through them.

use super::Read;

pub struct Tokens<'a> {
    all: Vec<&'a str>,
    /// One for each token, counted from 1.
    lines: Vec<usize>,
    pub at: usize,
}

fn token_length(text: &str) -> usize {
    let is_word = |c: char| c.is_ascii_alphanumeric() || "_.$#".contains(c);
    match text.chars().next().unwrap() {
        '"' => text[1..].find('"').map_or(text.len(), |end| end + 2),
        '-' if text.starts_with("->") => 2,
        first if is_word(first) || "%@^".contains(first) => {
            text[1..].find(|c| !is_word(c)).map_or(text.len(), |end| end + 1)
        }
        first => first.len_utf8(),
    }
}

impl<'a> Tokens<'a> {
    pub fn new(text: &'a str) -> Self {
        let (mut all, mut lines) = (Vec::new(), Vec::new());
        for (number, line) in (1..).zip(text.lines()) {
            let mut rest = line.trim_start();
            while !rest.is_empty() && !rest.starts_with("//") {
                let (token, after) = rest.split_at(token_length(rest));
                all.push(token);
                lines.push(number);
                rest = after.trim_start();
            }
        }
        Self { all, lines, at: 0 }
    }

    pub fn line(&self) -> usize {
        self.lines.get(self.at).copied().unwrap_or(0)
    }

    /// The next token, which is empty at the end.
    pub fn peek(&self) -> &'a str {
        self.all.get(self.at).copied().unwrap_or("")
    }

    pub fn word(&mut self) -> &'a str {
        let token = self.peek();
        self.at += 1;
        token
    }

    pub fn take(&mut self, token: &str) -> bool {
        let is_next = self.peek() == token;
        self.at += usize::from(is_next);
        is_next
    }

    /// Takes the tokens that blanks separate in `tokens`.
    pub fn expect(&mut self, tokens: &str) -> Read<()> {
        match tokens.split(' ').find(|token| !self.take(token)) {
            Some(missing) => self.fail(&format!("expected `{missing}`")),
            None => Ok(()),
        }
    }

    pub fn fail<T>(&self, why: &str) -> Read<T> {
        let near: Vec<&str> =
            self.all.iter().skip(self.at.saturating_sub(8)).take(12).copied().collect();
        Err(format!("{why}, near `{}`", near.join(" ")))
    }

    pub fn number(&mut self) -> Read<i128> {
        let sign = if self.take("-") { -1 } else { 1 };
        match self.word() {
            "true" => Ok(1),
            "false" => Ok(0),
            digits => digits.parse().map(|it: i128| sign * it).or_else(|_| self.fail("no number")),
        }
    }

    /// Passes a token, or a whole group in brackets.
    pub fn skip(&mut self) -> Read<()> {
        let close = match self.word() {
            "" => return self.fail("a bracket is not closed"),
            "(" => ")",
            "[" => "]",
            "{" => "}",
            "<" => ">",
            _ => return Ok(()),
        };
        while !self.take(close) {
            self.skip()?;
        }
        Ok(())
    }
}

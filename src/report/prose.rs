use std::fmt;

/// A sentence in which code is kept apart from words, so that no name can act as markup.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct Prose(Vec<Piece>);

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Piece {
    Words(String),
    Code(String),
}

/// Like `format!` with `{}` only. Backticks in the template mark code; those in an argument are text.
macro_rules! prose {
    ($template:literal $(, $argument:expr)* $(,)?) => {{
        // Has the compiler check the number of arguments.
        let _ = || format!($template $(, stringify!($argument))*);
        $crate::report::Prose::fill($template, &[$(&$argument as &dyn std::fmt::Display),*])
    }};
}
pub(crate) use prose;

impl Prose {
    /// The work of `prose!`.
    pub fn fill(template: &str, arguments: &[&dyn fmt::Display]) -> Self {
        let mut arguments = arguments.iter();
        let mut pieces = Vec::new();
        for (index, part) in template.split('`').enumerate() {
            let mut literals = part.split("{}");
            let mut text = literals.next().unwrap_or_default().to_owned();
            for (literal, argument) in literals.zip(arguments.by_ref()) {
                text += &argument.to_string();
                text += literal;
            }
            match index % 2 {
                _ if text.is_empty() => {}
                0 => pieces.push(Piece::Words(text)),
                _ => pieces.push(Piece::Code(text)),
            }
        }
        Self(pieces)
    }

    pub fn then(mut self, next: Self) -> Self {
        self.0.extend(next.0);
        self
    }

    pub fn join(parts: impl IntoIterator<Item = Self>, separator: &str) -> Self {
        parts
            .into_iter()
            .reduce(|joined, part| joined.then(prose!("{}", separator)).then(part))
            .unwrap_or_default()
    }

    pub fn pieces(&self) -> &[Piece] {
        &self.0
    }
}

/// Plain text, with code between backticks.
impl fmt::Display for Prose {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.iter().try_for_each(|piece| match piece {
            Piece::Words(words) => f.write_str(words),
            Piece::Code(code) => write!(f, "`{code}`"),
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn backticks_in_an_argument_are_text() {
        let sentence = prose!("`{} > 0` on line {}", "%\"a`b\"", 3);
        let expected = [Piece::Code("%\"a`b\" > 0".into()), Piece::Words(" on line 3".into())];
        assert_eq!(sentence.pieces(), expected);
    }
}

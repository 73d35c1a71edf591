use std::fmt::{self, Display, Write};

use super::{Constraint, Expr, Kind, Op, Var};

/// Gives each variable its name.
pub type Naming<'a> = &'a dyn Fn(Var) -> String;

impl Op {
    pub fn word(self) -> &'static str {
        match self {
            Self::Mul => "*",
            Self::FloorDiv => "floordiv",
            Self::CeilDiv => "ceildiv",
            Self::Mod => "mod",
        }
    }
}

impl Expr {
    /// In MLIR's syntax.
    pub fn show(&self, name: Naming<'_>) -> String {
        self.show_with(name, Op::FloorDiv.word())
    }

    pub(super) fn show_with(&self, name: Naming<'_>, floor_word: &str) -> String {
        let mut printer = Printer { text: String::new(), name, floor_word };
        printer.whole(self);
        printer.text
    }
}

impl Constraint {
    pub fn show(&self, name: Naming<'_>) -> String {
        format!("{} {} 0", self.expr.show(name), if self.is_equality { "==" } else { ">=" })
    }
}

struct Printer<'a> {
    text: String,
    name: Naming<'a>,
    floor_word: &'a str,
}

impl Printer<'_> {
    fn whole(&mut self, expr: &Expr) {
        match expr.kind() {
            Kind::Constant(value) => self.write(value),
            Kind::Var(var) => self.write((self.name)(var)),
            Kind::Sum(terms) => {
                for (index, term) in terms.iter().enumerate() {
                    self.term(term, index == 0);
                }
            }
            Kind::Negation(operand) => {
                self.write('-');
                self.part(operand, operand.as_var().is_none());
            }
            Kind::Binary(op, left, right) => {
                let continues = op == Op::Mul
                    && matches!(left.kind(), Kind::Binary(Op::Mul, ..) | Kind::Negation(_));
                self.part(left, !left.operands().is_empty() && !continues);
                let word = if op == Op::FloorDiv { self.floor_word } else { op.word() };
                self.write(format_args!(" {word} "));
                self.part(right, !right.operands().is_empty());
            }
        }
    }

    fn term(&mut self, term: &Expr, is_first: bool) {
        match term.kind() {
            kind if is_first => self.part(term, matches!(kind, Kind::Sum(_))),
            Kind::Constant(value) if value < 0 => {
                self.write(format_args!(" - {}", value.unsigned_abs()));
            }
            Kind::Negation(operand) => {
                self.write(" - ");
                self.part(operand, matches!(operand.kind(), Kind::Sum(_) | Kind::Negation(_)));
            }
            kind => {
                self.write(" + ");
                self.part(term, matches!(kind, Kind::Sum(_)));
            }
        }
    }

    fn part(&mut self, expr: &Expr, is_bracketed: bool) {
        self.text.extend(is_bracketed.then_some('('));
        self.whole(expr);
        self.text.extend(is_bracketed.then_some(')'));
    }

    fn write(&mut self, piece: impl Display) {
        write!(self.text, "{piece}").expect("a string takes any text");
    }
}

impl Display for Var {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Dim(position) => write!(f, "d{position}"),
            Self::Symbol(position) => write!(f, "s{position}"),
        }
    }
}

impl fmt::Debug for Expr {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.show(&|var| var.to_string()))
    }
}

//! Terms and forms as formulas for people, such as `%x + 5 <u 10`.

use super::{Cone, Form};
use crate::prove::bits::{BinOp, Int, Op, Pred, Term};

/// The most operators in a formula.
const LONGEST: u32 = 10;

/// `name` gives the terms that are not to be spelled out. `None` if the formula is too long to help,
/// or has a part that no instruction computes.
pub fn notation(term: &Term, name: &dyn Fn(&Term) -> Option<String>) -> Option<String> {
    of_term(term, name, &mut { LONGEST }).map(|formula| formula.text)
}

impl Form {
    /// `name` gives the name of a value of the cone.
    pub fn notation(&self, cone: &Cone, name: &dyn Fn(usize) -> String) -> String {
        self.formula(cone, name).text
    }

    fn formula(&self, cone: &Cone, name: &dyn Fn(usize) -> String) -> Formula {
        let is_pointer = |form: &Self| matches!(form, Self::Value(at) if cone.values[*at].address_space.is_some());
        match self {
            Self::Value(index) => Formula::atom(name(*index)),
            Self::Constant(lanes) if lanes.len() == 1 => Formula::number(lanes[0]),
            Self::Constant(lanes) => {
                let lanes: Vec<String> = lanes.iter().map(Int::to_string).collect();
                Formula::atom(format!("<{}>", lanes.join(", ")))
            }
            Self::Apply { op, width, operands } => {
                let operand = |form: &Self| match form {
                    Self::Constant(_) if operands.iter().any(is_pointer) => {
                        Formula::atom("null".into())
                    }
                    _ => form.formula(cone, name),
                };
                Formula::apply(*op, *width, &operands.iter().map(operand).collect::<Vec<_>>())
            }
        }
    }
}

fn of_term(term: &Term, name: &dyn Fn(&Term) -> Option<String>, room: &mut u32) -> Option<Formula> {
    if let Some(name) = name(term) {
        return Some(Formula::atom(name));
    }
    match term.op() {
        Op::Const(number) => Some(Formula::number(number)),
        Op::Poison => Some(Formula::atom("poison".into())),
        Op::PoisonUnless => of_term(&term.args()[0], name, room),
        Op::Var(_) | Op::Freeze | Op::IsNotPoison | Op::Holds => None,
        op => {
            *room = room.checked_sub(1)?;
            let args: Option<Vec<_>> =
                term.args().iter().map(|it| of_term(it, name, room)).collect();
            Some(Formula::apply(op, term.width(), &args?))
        }
    }
}

struct Formula {
    text: String,
    binding: Binding,
    number: Option<Int>,
}

/// How tightly a formula holds together. Only what every reader knows goes without parentheses.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Binding {
    Choice,
    Logic,
    Compare,
    Bitwise,
    Sum,
    Product,
    Atom,
}

impl Formula {
    fn atom(text: String) -> Self {
        Self { text, binding: Binding::Atom, number: None }
    }

    fn number(number: Int) -> Self {
        Self { number: Some(number), ..Self::atom(number.to_string()) }
    }

    fn within(&self, least: Binding) -> String {
        if self.binding >= least { self.text.clone() } else { format!("({})", self.text) }
    }

    fn infix(&self, symbol: &str, other: &Self, binding: Binding) -> Self {
        use Binding::*;
        let [left, right] = match binding {
            Choice | Logic => [Compare; 2],
            Compare => [Sum; 2],
            Sum => [Sum, Product],
            Bitwise | Product | Atom => [Atom; 2],
        };
        let text = format!("{} {symbol} {}", self.within(left), other.within(right));
        Self { text, binding, number: None }
    }

    fn apply(op: Op, width: u32, args: &[Self]) -> Self {
        use Binding::*;
        let is = |formula: &Self, test: fn(Int) -> bool| formula.number.is_some_and(test);
        match (op, args) {
            (Op::Binary(BinOp::Xor), [a, b]) if is(b, Int::is_all_ones) => {
                Self::atom(format!("{}{}", if width == 1 { '!' } else { '~' }, a.within(Atom)))
            }
            (Op::Binary(BinOp::And), [a, b]) if width == 1 => a.infix("&&", b, Logic),
            (Op::Binary(BinOp::Or), [a, b]) if width == 1 => a.infix("||", b, Logic),
            (Op::Select, [c, a, b]) if width == 1 && is(b, Int::is_zero) => c.infix("&&", a, Logic),
            (Op::Select, [c, a, b]) if width == 1 && is(a, Int::is_one) => c.infix("||", b, Logic),
            (Op::Select | Op::Branch, [c, a, b]) => {
                let [c, a, b] = [c, a, b].map(|part| part.within(Compare));
                Self { text: format!("{c} ? {a} : {b}"), binding: Choice, number: None }
            }
            (Op::Binary(BinOp::Add), [a, b]) => match b.number {
                Some(k) if k.is_negative() && !(-k).is_negative() => {
                    a.infix("-", &Self::number(-k), Sum)
                }
                _ => a.infix("+", b, Sum),
            },
            (Op::Binary(BinOp::Sub), [a, b]) => a.infix("-", b, Sum),
            (Op::Binary(op), [a, b]) => {
                let is_product = op == BinOp::Mul || op.is_division();
                a.infix(symbol(op), b, if is_product { Product } else { Bitwise })
            }
            (Op::Compare(pred), [a, b]) => a.infix(relation(pred), b, Compare),
            _ => {
                let args: Vec<&str> = args.iter().map(|arg| &*arg.text).collect();
                let to = if op == Op::Trunc { format!(" to i{width}") } else { String::new() };
                Self::atom(format!("{op}({}{to})", args.join(", ")))
            }
        }
    }
}

/// Such as `/u`.
pub fn symbol(op: BinOp) -> &'static str {
    ["+", "-", "*", "/u", "/s", "urem", "srem", "<<", ">>u", ">>s", "&", "|", "^"][op as usize]
}

/// Such as `<=u`.
pub fn relation(pred: Pred) -> &'static str {
    ["==", "!=", "<u", "<=u", ">u", ">=u", "<s", "<=s", ">s", ">=s"][pred as usize]
}

//! Terms as formulas for people, such as `%x + 5 <u 10`.

use crate::prove::bits::{BinOp, Op, Pred, Term};

/// The most operators in a formula.
const LONGEST: u32 = 10;

/// `name` gives the terms that are not to be spelled out. `None` if the formula is too long to help,
/// or has a part that no instruction computes.
pub fn notation(term: &Term, name: &dyn Fn(&Term) -> Option<String>) -> Option<String> {
    write(term, name, &mut { LONGEST }).map(|written| written.text)
}

struct Written {
    text: String,
    binding: Binding,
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

fn write(term: &Term, name: &dyn Fn(&Term) -> Option<String>, room: &mut u32) -> Option<Written> {
    let atom = |text| Some(Written { text, binding: Binding::Atom });
    if let Some(name) = name(term) {
        return atom(name);
    }
    match term.op() {
        Op::Const(_) | Op::Poison => return atom(term.op().to_string()),
        Op::PoisonUnless => return write(&term.args()[0], name, room),
        Op::Var(_) | Op::Freeze | Op::IsDefined | Op::IsNotPoison | Op::Holds => return None,
        _ => *room = room.checked_sub(1)?,
    }
    let args: Vec<Written> =
        term.args().iter().map(|arg| write(arg, name, room)).collect::<Option<_>>()?;
    let arg = |index: usize, least: Binding| match &args[index] {
        Written { text, binding } if *binding >= least => text.clone(),
        Written { text, .. } => format!("({text})"),
    };
    let infix = |symbol: &str, binding, [left, right]: [Binding; 2]| {
        Some(Written { text: format!("{} {symbol} {}", arg(0, left), arg(1, right)), binding })
    };
    let constant = |index: usize| term.args()[index].as_constant();
    let is_condition = term.width() == 1;
    use Binding::*;
    match term.op() {
        Op::Binary(BinOp::Xor) if constant(1).is_some_and(|k| k.is_all_ones()) => {
            atom(format!("{}{}", if is_condition { '!' } else { '~' }, arg(0, Atom)))
        }
        Op::Binary(BinOp::And) if is_condition => infix("&&", Logic, [Compare; 2]),
        Op::Binary(BinOp::Or) if is_condition => infix("||", Logic, [Compare; 2]),
        Op::Binary(BinOp::Add) => match constant(1).filter(|k| (-*k).leading_zeros() > 0 && k.is_negative()) {
            Some(k) => Some(Written { text: format!("{} - {}", arg(0, Sum), -k), binding: Sum }),
            None => infix("+", Sum, [Sum, Product]),
        },
        Op::Binary(BinOp::Sub) => infix("-", Sum, [Sum, Product]),
        Op::Binary(op) if op == BinOp::Mul || op.is_division() => infix(symbol(op), Product, [Atom; 2]),
        Op::Binary(op) => infix(symbol(op), Bitwise, [Atom; 2]),
        Op::Compare(pred) => infix(relation(pred), Compare, [Sum; 2]),
        Op::Select if is_condition && constant(2).is_some_and(|k| k.is_zero()) => {
            infix("&&", Logic, [Compare; 2])
        }
        Op::Select if is_condition && constant(1).is_some_and(|k| k.is_one()) => {
            Some(Written { text: format!("{} || {}", arg(0, Compare), arg(2, Compare)), binding: Logic })
        }
        Op::Select | Op::Branch => {
            let [condition, yes, no] = [0, 1, 2].map(|index| arg(index, Compare));
            Some(Written { text: format!("{condition} ? {yes} : {no}"), binding: Choice })
        }
        op => {
            let args: Vec<String> = (0..args.len()).map(|index| arg(index, Choice)).collect();
            let to = if op == Op::Trunc { format!(" to i{}", term.width()) } else { String::new() };
            atom(format!("{op}({}{to})", args.join(", ")))
        }
    }
}

fn symbol(op: BinOp) -> &'static str {
    ["+", "-", "*", "/u", "/s", "%u", "%s", "<<", ">>u", ">>s", "&", "|", "^"][op as usize]
}

fn relation(pred: Pred) -> &'static str {
    ["==", "!=", "<u", "<=u", ">u", ">=u", "<s", "<=s", ">s", ">=s"][pred as usize]
}

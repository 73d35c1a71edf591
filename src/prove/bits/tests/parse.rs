//! Reads terms as `Debug` prints them. A leaf without a width, and the names `x`, `y`, `z` and `n`,
//! take a given width; `min` and `max` are the signed ends.

use crate::prove::bits::{BinOp, Flags, Int, Op, Pred, Sign, Term, UnOp, Var};

pub fn terms(text: &str, width: u32) -> Vec<Term> {
    let spaced = text.replace('(', " ( ").replace(')', " ) ");
    let mut open: Vec<(Vec<&str>, Vec<Term>)> = vec![Default::default()];
    for token in spaced.split_whitespace() {
        let term = match token {
            "(" => {
                open.push(Default::default());
                continue;
            }
            ")" => open.pop().map(|(words, args)| operator(&words, &args)),
            _ => leaf(token, width),
        };
        let (words, args) = open.last_mut().unwrap();
        match term {
            Some(term) => args.push(term),
            None => words.push(token),
        }
    }
    open.pop().unwrap().1
}

fn with_width(token: &str) -> (&str, Option<u32>) {
    let split = token.trim_end_matches('?').split_once(':');
    split.map_or((token, None), |(name, width)| (name, width.parse().ok()))
}

fn leaf(token: &str, default_width: u32) -> Option<Term> {
    let (name, width) = with_width(token);
    let width = width.unwrap_or(default_width);
    let var = |number| Term::variable(Var { number, width, may_be_poison: token.ends_with('?') });
    Some(match name {
        "true" | "false" => Term::bool(name == "true"),
        "poison" => Term::poison(width),
        "min" => Term::constant(Int::least(width, Sign::Signed)),
        "max" => Term::constant(Int::greatest(width, Sign::Signed)),
        "x" | "y" | "z" | "n" => var("xyzn".find(name)? as u32),
        _ => match name.strip_prefix('v') {
            Some(number) => var(number.parse().ok()?),
            None => {
                Term::constant(Int::from_u256(width, name.parse::<ethnum::I256>().ok()?.as_u256()))
            }
        },
    })
}

fn operators() -> Vec<Op> {
    use Op::*;
    let mut all = vec![Trunc, Select, Branch, Freeze, Abs, FunnelLeft, FunnelRight];
    all.extend([PoisonUnless, IsNotPoison, Holds]);
    all.extend(BinOp::ALL.map(Binary).into_iter().chain(Pred::ALL.map(Compare)));
    all.extend([UnOp::Bswap, UnOp::BitReverse, UnOp::Ctlz, UnOp::Cttz, UnOp::Ctpop].map(Unary));
    for sign in Sign::BOTH {
        all.extend([Extend(sign), Min(sign), Max(sign), ThreeWay(sign)]);
        all.extend(
            BinOp::ALL.into_iter().flat_map(|op| [Saturating(op, sign), Overflows(op, sign)]),
        );
    }
    all
}

fn operator(words: &[&str], args: &[Term]) -> Term {
    use Flags as F;
    let (name, width) = with_width(words[0]);
    let op = operators().into_iter().find(|op| op.to_string() == name).expect(name);
    let known = [
        F::NUW,
        F::NSW,
        F::EXACT,
        F::DISJOINT,
        F::NNEG,
        F::SAMESIGN,
        F::ZERO_POISON,
        F::MIN_POISON,
    ];
    let flag = |word: &&str| known.into_iter().find(|flag| flag.to_string() == *word).expect(word);
    let flags = words[1..].iter().map(flag).fold(F::NONE, |a, b| a | b);
    let widths: Vec<u32> = args.iter().map(Term::width).collect();
    let width = width
        .into_iter()
        .chain(widths.clone())
        .chain([1])
        .find(|&width| op.accepts(width, &widths));
    Term::new(op, flags, width.expect(name), &args.iter().collect::<Vec<_>>())
}

//! The integer intrinsics of SSE, AVX2 and AVX-512 that have no mask. A lane is poison if one that it
//! is computed from is.

use crate::llvm::refine::terms;
use crate::llvm::refine::value::{Scalar, ScalarType, Value};
use crate::prove::bits::Sign::{Signed, Unsigned};
use crate::prove::bits::{BinOp, Flags, Op, Pred, Sign, Term};

/// Most of them work on each block of so many bits apart.
const BLOCK: u32 = 128;

fn select(pred: Pred, tested: &Term, number: i128, yes: &Term, no: &Term) -> Term {
    let number = Term::int(tested.width(), number);
    let condition = terms::apply(Op::Compare(pred), Flags::NONE, 1, &[tested, &number]);
    terms::apply(Op::Select, Flags::NONE, yes.width(), &[&condition, yes, no])
}

/// Zero, or poison if `lane` is.
fn zero_like(lane: &Term) -> Term {
    terms::poison_unless(&Term::int(lane.width(), 0), &terms::is_value(lane))
}

/// A count of the width or more shifts everything out.
fn shift(op: BinOp, lane: &Term, count: &Term) -> Term {
    let width = lane.width();
    let all_out = match op {
        BinOp::AShr => terms::binary(op, lane, &Term::int(width, i128::from(width) - 1)),
        _ => zero_like(lane),
    };
    let shifted = terms::binary(op, lane, &terms::resize(count, Unsigned, width));
    select(Pred::Ult, count, width.into(), &shifted, &all_out)
}

fn shifts(name: &str, lanes: &[Term], counts: &[Term]) -> Option<Vec<Term>> {
    let op = match name.get(..4)? {
        "psll" => BinOp::Shl,
        "psrl" => BinOp::LShr,
        "psra" => BinOp::AShr,
        _ => return None,
    };
    let count = match (&name[4..], counts) {
        ("v", _) if counts.len() == lanes.len() => {
            return Some(
                lanes.iter().zip(counts).map(|(lane, count)| shift(op, lane, count)).collect(),
            );
        }
        ("i", [count]) if count.width() == 32 => count.clone(),
        ("", [first, ..]) if first.width() <= 64 => {
            terms::concatenate(counts.get(..(64 / first.width()) as usize)?)
        }
        _ => return None,
    };
    Some(lanes.iter().map(|lane| shift(op, lane, &count)).collect())
}

fn product(a: &Term, b: &Term, signs: [Sign; 2]) -> Term {
    let width = 2 * a.width();
    terms::binary(
        BinOp::Mul,
        &terms::resize(a, signs[0], width),
        &terms::resize(b, signs[1], width),
    )
}

/// Adds one and halves, which rounds up.
fn halve(wide: &Term, width: u32) -> Term {
    terms::slice(&terms::binary(BinOp::Add, wide, &Term::int(wide.width(), 1)), 1, width)
}

fn on_lanes(words: &[&str], a: &Term, b: &Term) -> Option<Term> {
    let width = a.width();
    Some(match words {
        ["pavg", ..] => {
            let [a, b] = [a, b].map(|lane| terms::resize(lane, Unsigned, width + 1));
            halve(&terms::binary(BinOp::Add, &a, &b), width)
        }
        ["psign", ..] => {
            let negated = terms::binary(BinOp::Sub, &Term::int(width, 0), a);
            select(Pred::Slt, b, 0, &negated, &select(Pred::Eq, b, 0, &zero_like(a), a))
        }
        ["pmulh", "w", ..] => terms::slice(&product(a, b, [Signed; 2]), width, width),
        ["pmulhu", "w", ..] => terms::slice(&product(a, b, [Unsigned; 2]), width, width),
        ["pmul", "hr", "sw", ..] if width == 16 => {
            halve(&terms::slice(&product(a, b, [Signed; 2]), 14, 18), width)
        }
        _ => return None,
    })
}

fn on_block(words: &[&str], a: &[Term], b: &[Term]) -> Option<Vec<Term>> {
    let width = a[0].width();
    let combine =
        |op, pair: &[Term]| terms::apply(op, Flags::NONE, pair[0].width(), &[&pair[0], &pair[1]]);
    let sums_of_products = |op, signs| {
        let products: Vec<Term> = a.iter().zip(b).map(|(a, b)| product(a, b, signs)).collect();
        products.chunks(2).map(|pair| combine(op, pair)).collect()
    };
    let packed =
        |to| a.iter().chain(b).map(|it| terms::saturate(it, Signed, to, width / 2)).collect();
    Some(match words {
        [name @ ("phadd" | "phsub"), kind, ..] => {
            let op = if *name == "phadd" { BinOp::Add } else { BinOp::Sub };
            let op = if *kind == "sw" { Op::Saturating(op, Signed) } else { Op::Binary(op) };
            a.chunks(2).chain(b.chunks(2)).map(|pair| combine(op, pair)).collect()
        }
        ["pmadd", "wd", ..] | ["pmaddw", "d", ..] => {
            sums_of_products(Op::Binary(BinOp::Add), [Signed; 2])
        }
        ["pmadd", "ub", "sw", ..] | ["pmaddubs", "w", ..] => {
            sums_of_products(Op::Saturating(BinOp::Add, Signed), [Unsigned, Signed])
        }
        ["packsswb" | "packssdw", ..] => packed(Signed),
        ["packuswb" | "packusdw", ..] => packed(Unsigned),
        ["pshuf", "b", ..] if width == 8 => {
            let table: Value = a.iter().cloned().map(Scalar::from).collect();
            let pick = |index: &Term| {
                let entry = super::lanes::extract(&table, &terms::slice(index, 0, 4)).bits;
                select(Pred::Slt, index, 0, &Term::int(8, 0), &entry)
            };
            b.iter().map(pick).collect()
        }
        _ => a.iter().zip(b).map(|(a, b)| on_lanes(words, a, b)).collect::<Option<_>>()?,
    })
}

/// `words` are those of the name after `x86`, such as `sse2`, `psrl` and `w`.
pub fn compute(words: &[&str], arguments: &[Value], shape: &[ScalarType]) -> Option<Value> {
    let (["sse2" | "ssse3" | "sse41" | "avx2" | "avx512", words @ ..], [a, b]) = (words, arguments)
    else {
        return None;
    };
    let [a, b]: [Vec<Term>; 2] =
        [a, b].map(|value| value.iter().map(|it| it.bits.clone()).collect());
    let width = a.first()?.width();
    let is_uniform = |lanes: &[Term]| lanes.iter().all(|lane| lane.width() == width);
    let fills_blocks =
        matches!(width, 8 | 16 | 32 | 64) && (width * a.len() as u32).is_multiple_of(BLOCK);
    // `psll.dq` and `psrl.dq` move whole bytes.
    if !fills_blocks || !is_uniform(&a) || shape.is_empty() || words.contains(&"dq") {
        return None;
    }
    let lanes = shifts(words.first()?, &a, &b).or_else(|| {
        (a.len() == b.len() && is_uniform(&b)).then_some(())?;
        let count = (BLOCK / width) as usize;
        let blocks = a.chunks(count).zip(b.chunks(count)).map(|(a, b)| on_block(words, a, b));
        Some(blocks.collect::<Option<Vec<_>>>()?.concat())
    })?;
    Some(lanes.into_iter().map(Scalar::from).collect())
}

//! Seeded expressions and points.

use fastrand::Rng;

use super::*;

pub const VARS: [Var; 4] = [Var::Dim(0), Var::Dim(1), Var::Symbol(0), Var::Symbol(1)];

pub fn size(rng: &mut Rng) -> i64 {
    [2, 2, 3, 4, 4, 6, 7, 8, 12, 32][rng.usize(..10)]
}

fn factor(rng: &mut Rng) -> Expr {
    match rng.u8(..16) {
        0 | 1 => Expr::symbol(rng.u32(..2)),
        2 => Expr::symbol(0) * size(rng),
        3 => Expr::symbol(0) * Expr::symbol(1),
        4 => Expr::symbol(1) + rng.i64(-2..3),
        _ => size(rng).into(),
    }
}

/// Affine, and with parts that repeat, so that there is often something to simplify.
pub fn expression(rng: &mut Rng, steps: usize) -> Expr {
    let mut parts: Vec<Expr> =
        VARS[..rng.usize(1..=4)].iter().rev().map(|&var| var.into()).collect();
    for _ in 0..steps {
        let [a, b] = [parts.len().saturating_sub(2), 0]
            .map(|from| parts[rng.usize(from..parts.len())].clone());
        parts.push(match rng.u8(..10) {
            0 | 1 => a + b,
            2 => a - b,
            3 => a + rng.i64(-9..10),
            4 | 5 => a * factor(rng),
            6 | 7 => Expr::binary(Op::FloorDiv, a, factor(rng)),
            8 => Expr::binary(Op::Mod, a, factor(rng)),
            _ => Expr::binary(if rng.bool() { Op::CeilDiv } else { Op::Mod }, a, factor(rng)),
        });
    }
    parts.remove(parts.len() - 1)
}

pub fn point(rng: &mut Rng) -> impl Fn(Var) -> Int + use<> {
    let reach = [3, 12, 300][rng.usize(..3)];
    let values = VARS.map(|var| rng.i64(if var < Var::Symbol(0) { -reach } else { -2 }..=reach));
    move |var| VARS.iter().position(|&known| known == var).map_or(0, |index| values[index]).into()
}

/// The same value, in a longer form.
pub fn disguise(rng: &mut Rng, expr: &Expr) -> Expr {
    if !expr.operands().is_empty() && rng.bool() {
        let first = &expr.operands()[0];
        return expr.map_operands(|own| {
            if own == first && own.has_dim() { disguise(rng, own) } else { own.clone() }
        });
    }
    let base = if rng.u8(..4) == 0 { Expr::symbol(0) } else { size(rng).into() };
    let by_base = |op, numerator: Expr| Expr::binary(op, numerator, base.clone());
    let (same, scaled) = (expr.clone(), expr.clone() * base.clone());
    match rng.u8(..4) {
        0 => by_base(Op::Mod, same.clone()) + by_base(Op::FloorDiv, same) * base.clone(),
        1 => by_base(Op::FloorDiv, scaled + by_base(Op::Mod, Expr::dim(1) + 3)),
        2 => by_base(Op::CeilDiv, scaled),
        _ => by_base(Op::CeilDiv, same.clone()) * base.clone() - by_base(Op::Mod, -same),
    }
}

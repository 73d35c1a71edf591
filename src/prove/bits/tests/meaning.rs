//! Values, poison and undefined behaviour, against native arithmetic and worked examples.

use fastrand::Rng;

use super::parse;
use super::random::Terms;
use crate::prove::bits::{BinOp, Flags, Input, Int, Op, POINTS, Samples, Sign, UnOp, Value};

/// The exact result and whether it lost something, or `None` for a division by zero.
fn exactly(op: BinOp, a: i128, b: i128, amount: u32) -> Option<(i128, bool)> {
    Some(match op {
        BinOp::Add => (a + b, false),
        BinOp::Sub => (a - b, false),
        BinOp::Mul => (a * b, false),
        BinOp::UDiv | BinOp::SDiv => (a.checked_div(b)?, a % b != 0),
        BinOp::URem | BinOp::SRem => (a.checked_rem(b)?, false),
        BinOp::Shl => (a << amount, false),
        BinOp::LShr | BinOp::AShr => (a >> amount, a % (1 << amount) != 0),
        BinOp::And => (a & b, false),
        BinOp::Or => (a | b, a & b != 0),
        BinOp::Xor => (a ^ b, false),
    })
}

fn expected(op: BinOp, flag: Flags, a: Int, b: Int) -> Value {
    let width = a.width();
    let sign = if flag == Flags::NSW { Sign::Signed } else { op.sign() };
    let [x, y] = [a, b].map(|value| value.to_i128(sign).unwrap());
    let Some((exact, lost)) = exactly(op, x, y, b.shift_amount()) else { return Value::Undefined };
    let result = Int::from_i128(width, exact);
    let wraps = result.to_i128(sign) != Some(exact);
    match flag {
        _ if op.is_division() && x / y == 1 << (width - 1) && sign == Sign::Signed => {
            Value::Undefined
        }
        _ if op.is_shift() && b.shift_amount() == width => Value::Poison,
        Flags::NUW | Flags::NSW if wraps => Value::Poison,
        Flags::EXACT | Flags::DISJOINT if lost => Value::Poison,
        _ => Value::Int(result),
    }
}

#[test]
fn binary_operators_follow_integer_arithmetic() {
    for (width, op) in (1..=4).flat_map(|width| BinOp::ALL.map(|op| (width, op))) {
        for pair in 0..1 << (2 * width) {
            let (a, b) = (Int::new(width, pair), Int::new(width, pair >> width));
            for flag in op.flags().iter().chain([Flags::NONE]) {
                let args = [a, b].map(|value| (width, Value::Int(value)));
                let found = Value::apply(Op::Binary(op), flag, width, &args);
                assert_eq!(found, expected(op, flag, a, b), "{op:?} {flag} {a:?} {b:?}");
            }
        }
    }
}

#[test]
fn worked_examples() {
    let examples = [
        ("(select true 1 poison)", "1"),
        ("(select poison:1 1 1)", "poison"),
        ("(select true 1 (udiv 1 0))", "undefined"),
        ("(branch true 1 (udiv 1 0))", "1"),
        ("(branch false 1 (udiv 1 0))", "undefined"),
        ("(branch poison:1 (udiv 1 0) (udiv 1 0))", "poison"),
        ("(and 0 poison)", "poison"),
        ("(udiv 1 poison)", "undefined"),
        ("(udiv poison 1)", "poison"),
        ("(srem poison -1)", "undefined"),
        ("(freeze poison 7)", "7"),
        ("(freeze 3 7)", "3"),
        ("(poison_unless 3 false)", "poison"),
        ("(poison_unless 3 true)", "3"),
        ("(is_not_poison (urem 1 0))", "false"),
        ("(holds poison:1)", "false"),
        ("(ult samesign 1 -1)", "poison"),
        ("(ult samesign -2 -1)", "true"),
        ("(trunc:4 nuw 16)", "poison"),
        ("(trunc:4 nuw 15)", "-1"),
        ("(trunc:4 nsw 8)", "poison"),
        ("(trunc:4 nsw -8)", "-8"),
        ("(zext:9 nneg -1)", "poison"),
        ("(zext:9 -1)", "255"),
        ("(sext:200 -3)", "-3"),
        ("(abs min)", "-128"),
        ("(abs is_int_min_poison min)", "poison"),
        ("(ctlz 0)", "8"),
        ("(ctlz 5:200)", "197"),
        ("(cttz is_zero_poison 0)", "poison"),
        ("(cttz (shl 1:200 130:200))", "130"),
        ("(ctpop -2:130)", "129"),
        ("(bswap 258:24)", "131328"),
        ("(bitreverse 6:5)", "12"),
        ("(smin -1 1)", "-1"),
        ("(umax -1 1)", "-1"),
        ("(uadd.sat 200 100)", "-1"),
        ("(usub.sat 1 2)", "0"),
        ("(sadd.sat -100 -100)", "-128"),
        ("(ssub.sat 0 min)", "127"),
        ("(ushl.sat 3 7)", "-1"),
        ("(sshl.sat -3 6)", "-128"),
        ("(sshl.sat 0 8)", "poison"),
        ("(smul.with.overflow -1:256 min:256)", "true"),
        ("(umul.with.overflow 2:256 max:256)", "false"),
        ("(scmp:2 -1 1)", "-1"),
        ("(ucmp:2 -1 1)", "1"),
        ("(fshl 1 -128 9)", "3"),
        ("(fshl 1 2 8)", "1"),
        ("(fshr 1 2 0)", "2"),
        ("(fshr 1:5 2:5 6:5)", "-15"),
    ];
    for (text, expected) in examples {
        let found = match Input::default().evaluate(&parse::terms(text, 8)[0]) {
            Value::Int(value) => value.to_string(),
            other => format!("{other:?}").to_lowercase(),
        };
        assert_eq!(found, expected, "{text}");
    }
}

#[test]
fn wide_arithmetic_agrees_with_narrow() {
    let mut rng = Rng::with_seed(1);
    for _ in 0..3000 {
        let width = rng.choice([1, 2, 7, 32, 63, 64]).unwrap();
        let mut any = || {
            Int::new(width, rng.u64(..)).ashr(rng.u32(..width)).shl(rng.u32(..2) * rng.u32(..width))
        };
        let (a, b) = (any(), any());
        for op in BinOp::ALL {
            assert_eq!(a.binary(op, b), a.wide_binary(op, b), "{op:?} {a:?} {b:?}");
            for sign in Sign::BOTH.into_iter().filter(|_| op.flags().contains(Flags::NUW)) {
                assert_eq!(
                    a.overflows(op, sign, b),
                    a.wide_overflows(op, sign, b),
                    "{op:?} {a:?} {b:?}"
                );
            }
        }
        let wide = a.resize(Sign::Signed, rng.u32(width..=256));
        assert_eq!(
            wide.inverse().map(|inverse| (inverse * wide).is_one()),
            a.bit(0).then_some(true)
        );
        assert_eq!(wide.unary(UnOp::BitReverse).trailing_zeros(), wide.leading_zeros());
    }
}

#[test]
fn columns_agree_with_single_evaluation() {
    for seed in 0..150 {
        let width = [1, 8, 40, 64, 128][seed as usize % 5];
        let term = Terms::new(seed, width, 3).word(width, 3);
        let mut samples = Samples::new(&[], &[&term]);
        let column = samples.column(&term);
        for point in (0..POINTS).step_by(3) {
            assert_eq!(column.get(point), samples.input(point).evaluate(&term), "{term:?}");
        }
    }
}

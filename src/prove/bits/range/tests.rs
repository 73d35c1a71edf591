//! Every abstract operation against brute force at 4 bits.

use fastrand::Rng;

use super::{Bounds, backward};
use crate::prove::bits::{BinOp, Flags, Int, Op, Pred, Sign, UnOp, Value};

fn numbers(width: u32) -> impl Iterator<Item = Int> + Clone {
    (0..1 << width).map(move |value| Int::new(width, value))
}

fn members(bounds: &Bounds) -> Vec<Int> {
    numbers(bounds.width()).filter(|&value| bounds.contains(value)).collect()
}

fn hull(values: impl IntoIterator<Item = Int>) -> Option<Bounds> {
    values.into_iter().map(Bounds::constant).reduce(|a, b| a.join(&b))
}

fn random(rng: &mut Rng, width: u32) -> Bounds {
    let count = rng.usize(1..5);
    let mut any = || Int::new(width, rng.u64(..));
    if count == 4 {
        Bounds::wrapped(any(), any())
    } else {
        hull((0..count).map(|_| any())).unwrap()
    }
}

/// Each operator with its flags, its width and those of its operands.
fn operators() -> Vec<(Op, Flags, u32, Vec<u32>)> {
    let mut all = Vec::new();
    let mut add = |op, flags: Flags, width, args: &[u32]| {
        all.extend(
            flags.iter().chain([Flags::NONE, flags]).map(|flags| (op, flags, width, args.to_vec())),
        );
    };
    BinOp::ALL.into_iter().for_each(|op| add(Op::Binary(op), op.flags(), 4, &[4, 4]));
    Pred::ALL.into_iter().for_each(|pred| add(Op::Compare(pred), Flags::NONE, 1, &[4, 4]));
    for op in [UnOp::BitReverse, UnOp::Ctlz, UnOp::Cttz, UnOp::Ctpop] {
        add(Op::Unary(op), Flags::ZERO_POISON, 4, &[4]);
    }
    add(Op::Unary(UnOp::Bswap), Flags::NONE, 8, &[8]);
    add(Op::Abs, Flags::MIN_POISON, 4, &[4]);
    add(Op::Trunc, Flags::NUW | Flags::NSW, 2, &[4]);
    add(Op::Select, Flags::NONE, 4, &[1, 4, 4]);
    add(Op::FunnelLeft, Flags::NONE, 3, &[3, 3, 3]);
    for sign in Sign::BOTH {
        add(Op::Extend(sign), Flags::NNEG, 6, &[4]);
        for op in
            [Op::Min(sign), Op::Max(sign), Op::ThreeWay(sign), Op::Saturating(BinOp::Shl, sign)]
        {
            add(op, Flags::NONE, 4, &[4, 4]);
        }
        for op in [BinOp::Add, BinOp::Sub, BinOp::Mul] {
            add(Op::Overflows(op, sign), Flags::NONE, 1, &[4, 4]);
        }
    }
    all
}

/// The operands and the result, for all operands within `args` that give a number.
fn runs(op: Op, flags: Flags, width: u32, args: &[Bounds]) -> Vec<(Vec<Int>, Int)> {
    let tuples = args.iter().fold(vec![vec![]], |tuples: Vec<Vec<Int>>, arg| {
        let members = members(arg);
        tuples
            .iter()
            .flat_map(|tuple| members.iter().map(|&next| [&tuple[..], &[next]].concat()))
            .collect()
    });
    let run = |tuple: Vec<Int>| {
        let values: Vec<_> =
            tuple.iter().map(|&value| (value.width(), Value::Int(value))).collect();
        Some((tuple, Value::apply(op, flags, width, &values).int()?))
    };
    tuples.into_iter().filter_map(run).collect()
}

#[test]
fn operators_are_sound_in_both_directions() {
    let mut rng = Rng::with_seed(1);
    for (op, flags, width, widths) in operators() {
        for _ in 0..150 {
            let args: Vec<Bounds> = widths.iter().map(|&width| random(&mut rng, width)).collect();
            let args_by_ref: Vec<&Bounds> = args.iter().collect();
            let (result, wanted) =
                (Bounds::apply(op, flags, width, &args_by_ref), random(&mut rng, width));
            let operands: Vec<_> =
                (0..args.len()).map(|at| Bounds::operand(op, at, &wanted, &args_by_ref)).collect();
            for (tuple, value) in runs(op, flags, width, &args) {
                assert!(
                    result.is_some_and(|result| result.contains(value)),
                    "{op} {flags} {tuple:?} {args:?}"
                );
                for (&operand, bounds) in
                    tuple.iter().zip(&operands).filter(|_| wanted.contains(value))
                {
                    assert!(
                        bounds.is_some_and(|bounds| bounds.contains(operand)),
                        "{op} {tuple:?} {wanted:?}"
                    );
                }
            }
        }
    }
}

#[test]
fn an_operand_of_a_result_that_fits_is_kept() {
    let mut rng = Rng::with_seed(2);
    for op in [BinOp::Add, BinOp::Sub, BinOp::Mul, BinOp::Shl] {
        for sign in Sign::BOTH.repeat(200) {
            let (result, b) = (random(&mut rng, 4), random(&mut rng, 4));
            let Some(draft) = backward::exact(op, sign, &result, &b) else { continue };
            let fits =
                |a: Int, b| a.checked(op, sign, b).is_some_and(|value| result.contains(value));
            for a in numbers(4).filter(|&a| members(&b).into_iter().any(|b| fits(a, b))) {
                assert!(
                    draft.tighten().is_some_and(|found| found.contains(a)),
                    "{op:?} {a:?} {b:?} {result:?}"
                );
            }
        }
    }
}

#[test]
fn sets_combine_soundly() {
    let mut rng = Rng::with_seed(3);
    for _ in 0..1500 {
        let (a, b) = (random(&mut rng, 4), random(&mut rng, 4));
        let common = members(&a).into_iter().filter(|&value| b.contains(value));
        assert_eq!(a.meet(&b).as_ref().map_or(vec![], members), common.collect::<Vec<_>>());
        let wide = a.widened(&b, &[Int::new(4, rng.u64(..))]);
        assert!(
            [a, b]
                .iter()
                .flat_map(members)
                .all(|value| wide.contains(value) && a.join(&b).contains(value))
        );
        for pred in Pred::ALL {
            let given = a.given(pred, &b);
            for x in members(&a)
                .into_iter()
                .filter(|x| members(&b).into_iter().any(|y| x.compare(pred, y)))
            {
                assert!(given.is_some_and(|given| given.contains(x)), "{pred:?} {a:?} {b:?}");
            }
        }
    }
}

#[test]
fn ranges_of_monotone_operators_are_the_tightest() {
    let unsigned = [
        Op::Binary(BinOp::UDiv),
        Op::Binary(BinOp::LShr),
        Op::Min(Sign::Unsigned),
        Op::Binary(BinOp::Add),
    ];
    let ranges =
        || numbers(4).step_by(3).flat_map(|low| (1..4).map(move |span| (low, low.offset(span))));
    let ranges =
        || ranges().filter(|(low, high)| low < high).map(|(low, high)| Bounds::wrapped(low, high));
    for op in unsigned {
        for (a, b) in ranges().flat_map(|a| ranges().map(move |b| (a, b))) {
            let ends = |bounds: Option<Bounds>| {
                bounds.map(|b| (b.min(Sign::Unsigned), b.max(Sign::Unsigned)))
            };
            let best = hull(runs(op, Flags::NONE, 4, &[a, b]).into_iter().map(|run| run.1));
            assert_eq!(
                ends(Bounds::apply(op, Flags::NONE, 4, &[&a, &b])),
                ends(best),
                "{op} {a:?} {b:?}"
            );
        }
    }
}

//! Scalars and vectors as they lie in memory. Each byte of a pointer keeps its provenance.

use super::value::{Scalar, ScalarType, Value};
use super::{Modelled, terms, unmodelled};
use crate::prove::bits::{MAX_WIDTH, Op, Pred, Sign, Term};

/// How many levels of choices between whole values are told from choices between bytes.
const CHOICE_DEPTH: u32 = 5;

pub fn are_whole_bytes(shape: impl IntoIterator<Item = ScalarType>) -> bool {
    shape.into_iter().all(|ty| ty.width.is_multiple_of(8))
}

fn in_order<T>(mut parts: Vec<T>, is_big_endian: bool) -> Vec<T> {
    if is_big_endian {
        parts.reverse();
    }
    parts
}

fn split(bits: &Term) -> Vec<Term> {
    (0..bits.width() / 8).map(|index| terms::slice(bits, 8 * index, 8)).collect()
}

/// Undoes `split` where it can, so that a value is the same term after a store and a load.
fn join(bytes: &[Term], depth: u32) -> Term {
    let first = &bytes[0];
    let is_same_choice = |byte: &Term| byte.op() == Op::Branch && byte.args()[0] == first.args()[0];
    match first.op() {
        Op::Trunc if split(&first.args()[0]) == bytes => first.args()[0].clone(),
        Op::Branch if depth > 0 && bytes.len() > 1 && bytes.iter().all(is_same_choice) => {
            let arm = |arm: usize| bytes.iter().map(|byte| byte.args()[arm].clone()).collect();
            let [yes, no]: [Vec<Term>; 2] = [1, 2].map(arm);
            terms::choose(&first.args()[0], &join(&yes, depth - 1), &join(&no, depth - 1))
        }
        _ => terms::concatenate(bytes),
    }
}

fn odd_width() -> String {
    unmodelled("an access to a part of a byte")
}

/// Lanes that are not whole bytes must be numbers. They are packed, and padded with zeros.
pub fn to_bytes(value: &[Scalar], is_big_endian: bool) -> Modelled<Vec<Scalar>> {
    if !are_whole_bytes(value.iter().map(Scalar::ty)) {
        let width = value.iter().map(|lane| lane.bits.width()).sum::<u32>().next_multiple_of(8);
        if width > MAX_WIDTH || value.iter().any(|lane| lane.bits.as_constant().is_none()) {
            return Err(odd_width());
        }
        let lanes = in_order(value.iter().map(|lane| lane.bits.clone()).collect(), is_big_endian);
        let packed = terms::resize(&terms::concatenate(&lanes), Sign::Unsigned, width);
        return to_bytes(&[packed.into()], is_big_endian);
    }
    let of_lane = |lane: &Scalar| {
        in_order(
            split(&lane.bits).into_iter().map(|it| lane.with_bits(it)).collect(),
            is_big_endian,
        )
    };
    Ok(value.iter().flat_map(of_lane).collect::<Vec<Scalar>>())
}

/// A pointer has the provenance of its first byte, and so none if that is an integer's.
pub fn from_bytes(bytes: &[Scalar], shape: &[ScalarType], is_big_endian: bool) -> Modelled<Value> {
    let whole = |bytes: &[Scalar]| {
        join(
            &in_order(bytes.iter().map(|it| it.bits.clone()).collect(), is_big_endian),
            CHOICE_DEPTH,
        )
    };
    let ty = shape[0];
    if !are_whole_bytes([ty]) {
        if bytes.len() as u32 * 8 > MAX_WIDTH
            || bytes.iter().any(|it| it.bits.as_constant().is_none())
        {
            return Err(odd_width());
        }
        let packed = whole(bytes);
        let lane = |index| terms::slice(&packed, index * ty.width, ty.width).into();
        return Ok(in_order((0..shape.len() as u32).map(lane).collect(), is_big_endian));
    }
    let lane = |bytes: &[Scalar]| match &bytes[0].provenance {
        Some(_) if ty.is_pointer => bytes[0].with_bits(whole(bytes)),
        _ => ty.with_bits(whole(bytes)),
    };
    Ok(bytes.chunks(ty.width as usize / 8).map(lane).collect())
}

/// The condition that the bytes of a scalar were written as an integer if it is one, and else as a
/// pointer. Zeros serve for both.
pub fn are_of_kind(bytes: &[Scalar], scalar: &Scalar) -> Term {
    let object = scalar.object();
    let agree = terms::all(bytes.iter().map(|byte| terms::equal(&byte.object(), &object)));
    if scalar.provenance.is_none() {
        return agree;
    }
    let has_object = terms::test_number(Pred::Ne, &object, 0);
    terms::and(&agree, &terms::or(&has_object, &terms::test_number(Pred::Eq, &scalar.bits, 0)))
}

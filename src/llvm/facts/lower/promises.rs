//! The attributes and metadata that make a value poison unless it keeps their promise.

use smallvec::SmallVec;

use super::pointer::is_aligned;
use crate::llvm::facts::Facts;
use crate::llvm::facts::ranges::ends;
use crate::llvm::facts::why::Promise;
use crate::llvm::ir::{Attribute, Attributes, Flags, Opcode, Type, ValueId, WrappedRange};
use crate::prove::bits::{self, BinOp, Bounds, Int, Pred, Sign, Term};

/// Each promise with its condition.
pub type Promises = SmallVec<[(Term, Promise); 2]>;

/// What is promised of a parameter, a load or a call's result, of which `term` is a lane.
pub fn promises(facts: &Facts<'_>, value: ValueId, term: &Term) -> Promises {
    let (view, instruction) = (facts.view, facts.view.function.instruction(value));
    if instruction.is_some_and(|it| it.call().is_none() && it.opcode != Opcode::Load) {
        return Promises::new();
    }
    let (mut attributes, ty) = (view.value_attributes(value), view.function.ty(value));
    if instruction.is_some_and(|it| it.flags.has(Flags::NONNULL)) {
        attributes.add(Attribute::NonNull);
    }
    let mut found = promises_of_attributes(&attributes, ty, term);
    let ranges = view.range_metadata(value).iter().map(|range| is_in(term, range));
    let in_any = ranges.reduce(|a, b| a.binary(BinOp::Or, bits::Flags::NONE, &b));
    found.extend(in_any.map(|condition| (condition, Promise::RangeMetadata)));
    // A parameter that is `dereferenceable` counts as an object instead.
    if instruction.is_some()
        && attributes.dereferenceable > 0
        && !attributes.has(Attribute::NonNull)
        && !facts.null_is_valid(ty)
    {
        found.insert(0, (is_not_null(term), Promise::Dereferenceable));
    }
    found
}

/// What `range`, `nonnull` and `align` promise of a value of this type.
pub fn promises_of_attributes(attributes: &Attributes, ty: &Type, term: &Term) -> Promises {
    let mut found = Promises::new();
    let range = attributes.range.as_deref().filter(|it| Some(it.width) == ty.scalar().width());
    found.extend(range.map(|range| (is_in(term, range), Promise::Range(*range))));
    if ty.scalar().address_space().is_some() {
        if attributes.has(Attribute::NonNull) {
            found.push((is_not_null(term), Promise::NonNull));
        }
        let aligned = is_aligned(term, attributes.align);
        found.extend(aligned.map(|condition| (condition, Promise::Align(attributes.align))));
    }
    found
}

fn is_not_null(address: &Term) -> Term {
    address.compare(Pred::Ne, &Term::int(address.width(), 0))
}

fn is_in(term: &Term, range: &WrappedRange) -> Term {
    let (first, last) = ends(range);
    match Sign::BOTH.into_iter().find(|&sign| !last.less(sign, first)) {
        Some(sign) => Term::all_of(is_between(term, sign, first, last)),
        None => {
            let distance = term.binary(BinOp::Sub, bits::Flags::NONE, &Term::constant(first));
            distance.compare(Pred::Ule, &Term::constant(last - first))
        }
    }
}

/// One compare for each end that says something.
pub fn is_between(term: &Term, sign: Sign, first: Int, last: Int) -> impl Iterator<Item = Term> {
    let (width, at_most) = (term.width(), Pred::at_most(sign));
    let ends = [
        (at_most.swapped(), first, Int::least(width, sign)),
        (at_most, last, Int::greatest(width, sign)),
    ];
    ends.into_iter()
        .filter(|end| end.1 != end.2)
        .map(|(pred, end, _)| term.compare(pred, &Term::constant(end)))
}

/// `None` if the bounds say nothing.
pub fn is_within(term: &Term, bounds: &Bounds) -> Option<Term> {
    if let Some(number) = bounds.as_constant() {
        return Some(term.compare(Pred::Eq, &Term::constant(number)));
    }
    let ends = |sign| (bounds.min(sign), bounds.max(sign));
    let (unsigned, signed) = (ends(Sign::Unsigned), ends(Sign::Signed));
    let mut parts: SmallVec<[Term; 4]> =
        is_between(term, Sign::Unsigned, unsigned.0, unsigned.1).collect();
    if signed != unsigned {
        parts.extend(is_between(term, Sign::Signed, signed.0, signed.1));
    }
    // The leading bits that both ends share are implied.
    let varying = term.width() - (unsigned.0 ^ unsigned.1).leading_zeros();
    let known = (bounds.zeros() | bounds.ones()) & Int::low_mask(term.width(), varying);
    if !known.is_zero() {
        let bits = term.binary(BinOp::And, bits::Flags::NONE, &Term::constant(known));
        parts.push(bits.compare(Pred::Eq, &Term::constant(bounds.ones() & known)));
    }
    (!parts.is_empty()).then(|| Term::all_of(parts))
}

//! What is known of a value without looking into it: its attributes, metadata and propagated range.

use smallvec::SmallVec;

use super::pointer::is_aligned;
use super::{Lane, Lowering, Origin};
use crate::llvm::facts::ranges::ends;
use crate::llvm::facts::why::Promise;
use crate::llvm::facts::{Premise, Why};
use crate::llvm::ir::{Attribute, Flags, Opcode, ValueId, WrappedRange};
use crate::prove::bits::{self, BinOp, Bounds, Int, Pred, Sign, Term};

impl Lowering<'_, '_> {
    /// A variable for the value.
    pub(super) fn input(&mut self, value: ValueId, lane: Lane, width: u32) -> Term {
        let (facts, opcode) = (self.facts, self.function.opcode(value));
        // A value on some other path may break its promises without harm.
        let is_defined = matches!(opcode, Some(Opcode::Freeze | Opcode::Alloca))
            || facts.is_noundef(value) && facts.view.is_available(value, self.at);
        let term = self.variable(Origin::Value(value, lane), width, !is_defined);
        if let Some(object) = facts.local_object(value) {
            self.objects.push((object, term.clone()));
        }
        let promises = self.promises(value, &term);
        if promises.is_empty()
            && let Some(bounds) = facts.ranges().of(value)
        {
            self.assume_within(value, &term, bounds);
        }
        for (condition, promise) in promises {
            self.assume(Premise::unless_poison(condition, Why::Promise(value, promise)));
        }
        term
    }

    /// Adds that the term of `value` is poison or within bounds that propagation has found.
    pub fn assume_within(&mut self, value: ValueId, term: &Term, bounds: &Bounds) {
        if let Some(condition) = is_within(term, bounds) {
            self.assume(Premise::unless_poison(condition, Why::Range(value, Box::new(*bounds))));
        }
    }

    /// `term`, or poison where it breaks a promise that is made of `value`.
    pub(super) fn with_promises(&self, value: ValueId, term: Term) -> Term {
        self.promises(value, &term)
            .iter()
            .fold(term, |term, promise| term.poison_unless(&promise.0))
    }

    fn promises(&self, value: ValueId, term: &Term) -> SmallVec<[(Term, Promise); 2]> {
        let (view, mut found) = (self.facts.view, SmallVec::new());
        let instruction = self.function.instruction(value);
        if instruction.is_some_and(|it| it.call().is_none() && it.opcode != Opcode::Load) {
            return found;
        }
        let (attributes, ty) = (view.value_attributes(value), self.function.ty(value));
        if let Some(range) =
            attributes.range.as_deref().filter(|it| Some(it.width) == ty.scalar().width())
        {
            found.push((is_in(term, range), Promise::Range(*range)));
        }
        let ranges = view.range_metadata(value).iter().map(|range| is_in(term, range));
        let in_any = ranges.reduce(|a, b| a.binary(BinOp::Or, bits::Flags::NONE, &b));
        found.extend(in_any.map(|condition| (condition, Promise::RangeMetadata)));
        if ty.scalar().address_space().is_none() {
            return found;
        }
        let is_not_null = || term.compare(Pred::Ne, &Term::int(term.width(), 0));
        if attributes.has(Attribute::NonNull)
            || instruction.is_some_and(|it| it.flags.has(Flags::NONNULL))
        {
            found.push((is_not_null(), Promise::NonNull));
        } else if instruction.is_some()
            && attributes.dereferenceable > 0
            && !self.facts.null_is_valid(ty)
        {
            found.push((is_not_null(), Promise::Dereferenceable));
        }
        let aligned = is_aligned(term, attributes.align);
        found.extend(aligned.map(|condition| (condition, Promise::Align(attributes.align))));
        found
    }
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
fn is_between(term: &Term, sign: Sign, first: Int, last: Int) -> impl Iterator<Item = Term> {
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

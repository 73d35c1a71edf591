//! What is supposed in order to say why a compare stays. The checker makes no fix from such facts.

use crate::llvm::facts::lower::is_between;
use crate::llvm::facts::{Lowering, Operator, Premise, PremiseProvider, Why};
use crate::llvm::ir::ValueId;
use crate::prove::bits::{Flags, Int, Op, Pred, Sign, Term};

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Supposition {
    /// The load gives the value of the earlier access of its address.
    Unchanged(ValueId),
    /// The sum, difference or product does not wrap.
    NoWrap(ValueId, Sign),
    Related(ValueId, Pred, ValueId),
    /// Both values, which may be the same, lie in the interval.
    Within([ValueId; 2], Interval),
}

/// The numbers from `least` to `greatest`, in the order of `sign`.
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Interval {
    pub sign: Sign,
    pub least: Int,
    pub greatest: Int,
}

pub struct SupposedPremises;

impl PremiseProvider for SupposedPremises {
    fn premises(&mut self, lowering: &mut Lowering<'_, '_>) -> Vec<Premise> {
        let supposed = lowering.facts.supposition.and_then(|it| condition(lowering, it));
        Vec::from_iter(supposed.map(|it| Premise::unless_poison(it, Why::Supposed)))
    }
}

fn condition(lowering: &mut Lowering<'_, '_>, supposition: Supposition) -> Option<Term> {
    let (view, place) = (lowering.facts.view, lowering.place());
    let mut term = |value| lowering.value(Some(value).filter(|&it| view.is_available(it, place))?);
    match supposition {
        Supposition::Unchanged(_) => None,
        Supposition::NoWrap(value, sign) => {
            term(value)?;
            let Operator { op: Op::Binary(op), operands: &[a, b], .. } =
                Operator::of(view.function, value)?
            else {
                return None;
            };
            Some(Term::new(Op::Overflows(op, sign), Flags::NONE, 1, &[&term(a)?, &term(b)?]).not())
        }
        Supposition::Related(left, pred, right) => Some(term(left)?.compare(pred, &term(right)?)),
        Supposition::Within([a, b], Interval { sign, least, greatest }) => {
            let terms = [term(a)?, term(b)?];
            Some(Term::all_of(terms.iter().flat_map(|it| is_between(it, sign, least, greatest))))
        }
    }
}

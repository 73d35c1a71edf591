use crate::prove::integer::Int;
use crate::report::{Prose, prose};

/// The values of an expression. Both bounds are inclusive.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Range {
    pub low: Option<Int>,
    pub high: Option<Int>,
    /// Every value is `offset` plus a multiple of `stride`; 0 for a constant.
    pub stride: Int,
    pub offset: Int,
    /// Sorted indices into `Facts::premises`.
    pub premises: Vec<usize>,
}

/// Nothing is known.
impl Default for Range {
    fn default() -> Self {
        Self { low: None, high: None, stride: Int::ONE, offset: Int::ZERO, premises: Vec::new() }
    }
}

impl Range {
    /// Such as "in `[0, 28]`, a multiple of 4"; `None` if nothing is known.
    pub fn describe(&self) -> Option<Prose> {
        let Self { low, high, stride, offset, .. } = self;
        if stride.is_zero() {
            return Some(prose!("always `{}`", offset));
        }
        let bounds = match (low, high) {
            (Some(low), Some(high)) => Some(prose!("in `[{}, {}]`", low, high)),
            (Some(low), None) => Some(prose!("at least `{}`", low)),
            (None, Some(high)) => Some(prose!("at most `{}`", high)),
            (None, None) => None,
        };
        let steps = (!stride.is_unit()).then(|| match offset.is_zero() {
            true => prose!("a multiple of {}", stride),
            false => prose!("of the form `{}k + {}`", stride, offset),
        });
        (bounds.is_some() || steps.is_some())
            .then(|| Prose::join(bounds.into_iter().chain(steps), ", "))
    }
}

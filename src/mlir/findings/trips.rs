//! How often a loop runs.

use crate::affine::{Constraint, Expr, Op};
use crate::mlir::facts::{Bounds, Knowledge};
use crate::mlir::view::View;
use crate::prove::bits::Sign;

pub enum Trips {
    Exactly(i128),
    AtMost(i128),
    /// Where that is positive, and else none.
    Formula(Expr),
}

impl Trips {
    pub fn of(view: &mut View<'_>, bounds: &Bounds) -> Option<Self> {
        let (queries, knowledge) = (view.queries(), &mut view.knowledge);
        (bounds.sign == Sign::Signed).then_some(())?;
        let mut distances = Vec::new();
        for (lower, upper) in bounds
            .lower
            .iter()
            .flat_map(|lower| bounds.upper.iter().map(move |upper| (lower, upper)))
        {
            let distance = Constraint::at_least(upper.clone(), lower.clone()).expr;
            if knowledge.limits(&distance).constant().is_some() {
                distances.push(distance);
                continue;
            }
            let composed = knowledge.composed(&distance, true).expr;
            let simpler = queries
                .affine_simplify(&[], &composed, &[])
                .map_or(composed, |simpler| simpler.expr().clone());
            distances.push(if simpler.cost() <= distance.cost() { simpler } else { distance });
        }
        let limits = distances
            .iter()
            .map(|distance| knowledge.limits(distance))
            .reduce(|a, b| a.least(b))?;
        let step = bounds.step.as_constant().map(i128::from);
        let count = |distance: i128| Some((distance.clamp(0, i128::MAX / 2) + step? - 1) / step?);
        match (count(limits.low()), count(limits.high()), &distances[..]) {
            (Some(least), Some(most), _) if least == most => Some(Self::Exactly(most)),
            (_, Some(most), _) if limits.high() < i128::from(i32::MAX) => Some(Self::AtMost(most)),
            (.., [distance]) if step == Some(1) => Some(Self::Formula(distance.clone())),
            (.., [distance]) => Some(Self::Formula(Expr::binary(
                Op::CeilDiv,
                distance.clone(),
                bounds.step.clone(),
            ))),
            _ => None,
        }
    }

    pub fn show(&self, knowledge: &Knowledge<'_>) -> String {
        match self {
            Self::Exactly(count) => count.to_string(),
            Self::AtMost(count) => format!("at most {count}"),
            Self::Formula(count) if knowledge.limits(count).low() >= 0 => knowledge.show(count),
            Self::Formula(count) => format!("max(0, {})", knowledge.show(count)),
        }
    }
}

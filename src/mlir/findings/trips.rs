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
    /// Likewise, with each value read as unsigned.
    Unsigned {
        count: Expr,
        may_be_negative: bool,
    },
}

impl Trips {
    pub fn of(view: &mut View<'_>, bounds: &Bounds) -> Option<Self> {
        let (queries, knowledge) = (view.queries(), &mut view.knowledge);
        if bounds.sign == Sign::Unsigned {
            return Self::unsigned(knowledge, bounds);
        }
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

    /// Each bound of an unsigned loop is one value or one constant.
    fn unsigned(knowledge: &Knowledge<'_>, bounds: &Bounds) -> Option<Self> {
        let parts = [&bounds.lower[0], &bounds.upper[0], &bounds.step];
        let number = |part: &Expr| knowledge.unsigned(part.as_constant()?, bounds.width);
        if let [Some(first), Some(end), Some(step @ 1..)] = parts.map(number) {
            return Some(Self::Exactly(((end - first).max(0) + step - 1) / step));
        }
        let [first, end, step] = parts.map(|part| match part.as_constant() {
            Some(_) => i64::try_from(number(part)?).ok().map(Expr::from),
            None => Some(part.clone()),
        });
        let (first, end, step) = (first?, end?, step?);
        let may_be_negative = first != Expr::ZERO;
        let distance = if may_be_negative { Constraint::at_least(end, first).expr } else { end };
        let count = match step.as_constant() {
            Some(1) => distance,
            _ => Expr::binary(Op::CeilDiv, distance, step),
        };
        Some(Self::Unsigned { count, may_be_negative })
    }

    pub fn show(&self, knowledge: &Knowledge<'_>) -> String {
        match self {
            Self::Exactly(count) => count.to_string(),
            Self::AtMost(count) => format!("at most {count}"),
            Self::Formula(count) if knowledge.limits(count).low() >= 0 => knowledge.show(count),
            Self::Formula(count) => format!("max(0, {})", knowledge.show(count)),
            Self::Unsigned { count, may_be_negative } => {
                let text = count.show(&|var| match knowledge.number(var).limits.low() {
                    0.. => knowledge.name(var),
                    _ => format!("unsigned({})", knowledge.name(var)),
                });
                if *may_be_negative { format!("max(0, {text})") } else { text }
            }
        }
    }
}

//! Writes a list of terms as a sum: in the user's order, with shared coefficients factored out.

use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use crate::affine::Expr;
use crate::affine::proof::overflow::greatest_literal;
use crate::prove::integer::Int;

#[derive(Clone)]
pub struct Summand {
    pub factor: Int,
    pub expr: Expr,
}

/// The operators that join and scale terms with these coefficients, and a constant.
pub fn joining_cost<'a>(factors: impl Iterator<Item = &'a Int>, constant: &Int) -> u32 {
    let mut sizes: SmallVec<[Int; 8]> = factors.map(Int::abs).collect();
    let additions = (sizes.len() + usize::from(!constant.is_zero())).saturating_sub(1);
    sizes.retain(|size| !size.is_unit());
    sizes.sort_unstable();
    sizes.dedup();
    (additions + sizes.len()) as u32
}

/// Where each part stands in the text; of several places, the one under the fewest divisions.
pub struct Order {
    places: FxHashMap<Expr, (u32, u32)>,
    next: u32,
    greatest_literal: i64,
}

impl Order {
    pub fn of(source: &Expr) -> Self {
        let mut order = Self {
            places: FxHashMap::default(),
            next: 0,
            greatest_literal: greatest_literal(&[source]),
        };
        order.visit(source, 0);
        order
    }

    fn visit(&mut self, expr: &Expr, divisions: u32) {
        if expr.as_constant().is_some() {
            return;
        }
        let place = (divisions, self.next);
        self.next += 1;
        self.places
            .entry(expr.clone())
            .and_modify(|best| *best = place.min(*best))
            .or_insert(place);
        let inside = divisions + u32::from(expr.as_division().is_some());
        expr.operands().iter().for_each(|operand| self.visit(operand, inside));
    }

    fn place(&self, expr: &Expr) -> Option<u32> {
        let own = self.places.get(expr).map(|place| place.1);
        own.or_else(|| expr.operands().iter().find_map(|operand| self.place(operand)))
    }

    /// `None` if a number would be too wide.
    pub fn sum(&self, mut summands: Vec<Summand>, constant: &Int) -> Option<Expr> {
        summands.sort_by_cached_key(|summand| self.place(&summand.expr).unwrap_or(u32::MAX));
        let mut groups: Vec<(i64, SmallVec<[Expr; 2]>)> = Vec::new();
        let mut by_size: FxHashMap<i64, usize> = FxHashMap::default();
        for Summand { factor, expr } in summands {
            let factor = self.literal(&factor)?;
            let index = match factor.abs() {
                1 => groups.len(),
                size => *by_size.entry(size).or_insert(groups.len()),
            };
            if index == groups.len() {
                groups.push((factor, SmallVec::new()));
            }
            let (shared, members) = &mut groups[index];
            members.push(if *shared == factor { expr } else { -expr });
        }
        let constant = self.literal(constant)?;
        let leads = constant > 0 && groups.first().is_some_and(|group| group.0 < 0);
        let mut terms: Vec<Expr> = leads.then_some(constant.into()).into_iter().collect();
        for (factor, members) in groups {
            let group = Expr::sum(members);
            terms.push(match factor {
                1 => group,
                -1 => -group,
                ..-1 if !terms.is_empty() => -(group * -factor),
                _ => group * factor,
            });
        }
        terms.extend((constant != 0 && !leads).then_some(constant.into()));
        Some(Expr::sum(terms))
    }

    /// `None` if the number is too wide to be written.
    pub fn literal(&self, value: &Int) -> Option<i64> {
        value.to_i64().filter(|value| value.unsigned_abs() <= self.greatest_literal.unsigned_abs())
    }
}

//! The ways to take one atom out of a polynomial.

use std::rc::Rc;

use super::extract::Extractor;
use super::quotients::Known;
use super::ranges::without_multiples;
use crate::affine::Op;
use crate::affine::expr::DIVISION_COST;
use crate::affine::polynomial::{Atom, Poly};
use crate::prove::integer::Int;

const MOST_DIVISIONS: usize = 32;

#[derive(PartialEq)]
pub enum Spelling {
    /// The atom is a variable, and a factor of several terms.
    Variable,
    /// An operator, its numerator and its divisor.
    Division(Op, Poly, Poly),
    /// A premise says that a polynomial with this atom is 0.
    Zero,
}

/// The polynomial is `scale * spelling + rest`.
pub struct Way {
    pub spelling: Spelling,
    pub scale: Poly,
    pub rest: Poly,
    /// Low estimates of the cost, without `rest` and with it.
    pub own_estimate: u32,
    pub estimate: u32,
}

/// A polynomial, and the atom to take out of it.
struct Task<'a> {
    poly: &'a Poly,
    atom: Atom,
    cofactor: Poly,
    quotients: &'a [Atom],
}

impl Extractor<'_> {
    /// The most promising first.
    pub(super) fn ways(&self, poly: &Poly, atom: Atom) -> Vec<Way> {
        let theory = &self.algebra.theory;
        let quotients = theory.quotients_in(poly);
        let task = Task { poly, atom, cofactor: poly.cofactor(atom), quotients: &quotients };
        let mut ways = Vec::new();
        let Some(definition) = theory.definition(atom) else {
            let rest = poly.minus_product(&task.cofactor, &Poly::atom(atom));
            self.add_way(&mut ways, Spelling::Variable, &task.cofactor, rest);
            return ways;
        };
        for row in theory.premise_rows().filter(|row| row.is_equality && row.poly.holds(atom)) {
            if let Some((scale, rest)) = self.take_out(&task, &row.poly) {
                self.add_way(&mut ways, Spelling::Zero, &scale, rest);
            }
        }
        let own = Rc::new(Known {
            numerator: definition.numerator.clone(),
            divisor: definition.divisor.clone(),
            quotient: Poly::atom(atom),
            identities: Default::default(),
        });
        let divisions = self.algebra.quotients.holding(atom);
        let is_listed = divisions.iter().any(|known| known.quotient == own.quotient);
        for known in divisions.iter().rev().take(MOST_DIVISIONS).chain((!is_listed).then_some(&own))
        {
            let Known { numerator, divisor, quotient, .. } = &**known;
            if let Some((scale, rest)) =
                self.take_out(&task, &numerator.minus_product(divisor, quotient))
            {
                let spelling = Spelling::Division(
                    Op::Mod,
                    without_multiples(numerator, divisor),
                    divisor.clone(),
                );
                self.add_way(&mut ways, spelling, &scale, rest);
            }
            self.add_quotients(&mut ways, &task, known);
        }
        ways.sort_by_key(|way| way.estimate);
        ways
    }

    /// The multiple of `part` that accounts for the atom, and what it leaves; `None` if that has a
    /// quotient that was not there before.
    fn take_out(&self, task: &Task<'_>, part: &Poly) -> Option<(Poly, Poly)> {
        let scale = task.cofactor.exactly_over(&part.cofactor(task.atom))?;
        let rest = task.poly.minus_product(&scale, part);
        self.is_progress(task, &rest).then_some((scale, rest))
    }

    fn is_progress(&self, task: &Task<'_>, rest: &Poly) -> bool {
        rest.atoms().all(|atom| {
            self.algebra.theory.definition(atom).is_none()
                || (atom != task.atom && task.quotients.contains(&atom))
        })
    }

    /// (a + b * c) floordiv c = a floordiv c + b, so terms can move in and out of the numerator.
    fn add_quotients(&self, ways: &mut Vec<Way>, task: &Task<'_>, known: &Known) {
        let Known { numerator, divisor, quotient, .. } = known;
        let Some(scale) = task.cofactor.exactly_over(&quotient.cofactor(task.atom)) else { return };
        let rest = task.poly.minus_product(&scale, quotient);
        let mut forms = vec![(numerator.clone(), rest.clone())];
        let thinned = thin(numerator, divisor);
        if thinned != *numerator
            && let Some(moved) = (&thinned - numerator).exactly_over(divisor)
        {
            forms.push((thinned, rest.minus_product(&scale, &moved)));
        }
        for index in 0..forms.len() {
            let (numerator, rest) = &forms[index];
            let moved = shared_terms(rest, &scale, numerator, divisor);
            if !moved.is_zero() {
                forms.push((numerator + &moved.times(divisor), rest.minus_product(&scale, &moved)));
            }
        }
        for (numerator, rest) in forms.into_iter().filter(|form| self.is_progress(task, &form.1)) {
            // (a + c - 1) floordiv c = a ceildiv c
            let rounded_up = (&numerator - divisor).plus(1);
            let spelling = match rounded_up.terms().len() < numerator.terms().len() {
                true => Spelling::Division(Op::CeilDiv, rounded_up, divisor.clone()),
                false => Spelling::Division(Op::FloorDiv, numerator, divisor.clone()),
            };
            self.add_way(ways, spelling, &scale, rest);
        }
    }

    fn add_way(&self, ways: &mut Vec<Way>, spelling: Spelling, scale: &Poly, rest: Poly) {
        if ways.iter().any(|way| way.rest == rest && way.spelling == spelling) {
            return;
        }
        let own_estimate = match &spelling {
            Spelling::Division(Op::Mod, numerator, divisor) => {
                DIVISION_COST + self.estimate(&thin(numerator, divisor))
            }
            Spelling::Division(_, numerator, _) => DIVISION_COST + self.estimate(numerator),
            Spelling::Variable | Spelling::Zero => 0,
        };
        let is_joined = !rest.is_zero() && spelling != Spelling::Zero;
        let estimate = own_estimate + self.estimate(&rest) + u32::from(is_joined);
        ways.push(Way { spelling, scale: scale.clone(), rest, own_estimate, estimate });
    }
}

/// The part of `rest / scale` that the numerator can take in without growing.
fn shared_terms(rest: &Poly, scale: &Poly, numerator: &Poly, divisor: &Poly) -> Poly {
    let (Some(scale), Some((leading, _))) = (scale.as_constant(), divisor.terms().last()) else {
        return Poly::default();
    };
    rest.map(|monomial, factor| {
        let is_shared = numerator.coefficient(&monomial.times(leading)).is_some();
        let whole = factor.round_div(scale);
        let left = factor - &whole * scale;
        let helps = left.is_zero() || (left.is_unit() && !monomial.atoms().is_empty());
        if is_shared && helps { whole } else { Int::ZERO }
    })
}

/// Leaves out the multiples of `modulus` that cost something to write.
pub fn thin(poly: &Poly, modulus: &Poly) -> Poly {
    let Some(size) = modulus.as_constant() else { return without_multiples(poly, modulus) };
    poly.map(|monomial, factor| {
        let rest = factor.modulo(size);
        match monomial.atoms() {
            [] => rest,
            _ if factor.is_unit() && !size.is_unit() => factor.clone(),
            _ if rest.is_zero() || rest.is_unit() => rest,
            _ if (&rest - size).is_unit() => rest - size,
            _ => factor.clone(),
        }
    })
}

//! The ways to take one atom out of a polynomial.

use std::rc::Rc;

use super::extract::Extractor;
use super::quotients::{KnownDivision, mirror};
use super::ranges::without_multiples;
use crate::affine::Op;
use crate::affine::expr::DIVISION_COST;
use crate::affine::polynomial::{Atom, Monomial, Poly};
use crate::prove::Cap;
use crate::prove::integer::Int;

const DIVISIONS: Cap = Cap::new(32, "divisions that give one quotient");

#[derive(PartialEq)]
#[expect(clippy::large_enum_variant, reason = "nearly all are divisions")]
pub enum Spelling {
    /// A variable that is a factor of several terms.
    Variable(Atom),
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
    /// The quotient that the division brings in, and that its numerator must do without.
    pub brings: Option<Atom>,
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
    pub(super) fn ways(&mut self, poly: &Poly, atom: Atom) -> Vec<Way> {
        self.algebra.try_as_remainder(poly, atom);
        let theory = &self.algebra.theory;
        let quotients = theory.quotients_in(poly);
        let task = Task { poly, atom, cofactor: poly.cofactor(atom), quotients: &quotients };
        let mut ways = Vec::new();
        let is_variable = |atom: &Atom| theory.definition(*atom).is_none();
        if let Some(factor) = commonest_factor(poly, is_variable) {
            let cofactor = poly.cofactor(factor);
            if cofactor.holds(atom) || factor == atom {
                let rest = poly.minus_product(&cofactor, &Poly::atom(factor));
                self.add_way(&mut ways, Spelling::Variable(factor), &cofactor, rest);
            }
        }
        let Some(definition) = theory.definition(atom) else { return ways };
        for row in theory.premise_rows().filter(|row| row.is_equality && row.poly.holds(atom)) {
            if let Some((scale, rest)) = self.take_out(&task, &row.poly) {
                self.add_way(&mut ways, Spelling::Zero, &scale, rest);
            }
        }
        let own = Rc::new(KnownDivision {
            numerator: definition.numerator.clone(),
            divisor: definition.divisor.clone(),
            quotient: Poly::atom(atom),
            identities: Default::default(),
        });
        let all = self.algebra.quotients.holding(atom).iter().rev();
        let mut divisions: Vec<Rc<KnownDivision>> = DIVISIONS.take(all).cloned().collect();
        if divisions.iter().all(|known| known.quotient != own.quotient) {
            divisions.push(own);
        }
        for known in &divisions {
            let KnownDivision { numerator, divisor, quotient, .. } = &**known;
            if numerator.holds_any(&self.enclosing) {
                continue;
            }
            let (first, brings) = (
                ways.len(),
                quotient
                    .atoms()
                    .filter(|&atom| {
                        self.algebra.theory.definition(atom).is_some() && !numerator.holds(atom)
                    })
                    .max(),
            );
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
            self.enclosing.extend(brings);
            self.add_quotients(&mut ways, &task, known);
            self.enclosing.truncate(self.enclosing.len() - usize::from(brings.is_some()));
            ways[first..].iter_mut().for_each(|way| way.brings = brings);
        }
        ways.sort_by_key(|way| (way.estimate, way.scale.constant_term().is_negative()));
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
    fn add_quotients(&mut self, ways: &mut Vec<Way>, task: &Task<'_>, known: &KnownDivision) {
        let KnownDivision { numerator, divisor, quotient, .. } = known;
        let Some(scale) = task.cofactor.exactly_over(&quotient.cofactor(task.atom)) else { return };
        let is_downward =
            |poly: &Poly| poly.varying().first().is_some_and(|term| term.1.is_negative());
        let (numerator, quotient, scale) =
            match is_downward(numerator) && scale.constant_term().is_negative() {
                true => (&mirror(numerator), &mirror(quotient), -&scale),
                false => (numerator, quotient, scale),
            };
        let rest = task.poly.minus_product(&scale, quotient);
        let mut forms = vec![(numerator.clone(), rest.clone())];
        let searched = (!self.is_linear(numerator)).then(|| self.thinned(numerator, divisor));
        for thinned in [thin(numerator, divisor)].into_iter().chain(searched) {
            if forms.iter().all(|form| form.0 != thinned)
                && let Some(moved) = (&thinned - numerator).exactly_over(divisor)
            {
                forms.push((thinned, rest.minus_product(&scale, &moved)));
            }
        }
        for index in 0..forms.len() {
            let (numerator, rest) = forms[index].clone();
            let leading = divisor.terms().last().map(|term| term.0.clone()).unwrap_or_default();
            let is_shared =
                |monomial: &Monomial| numerator.coefficient(&monomial.times(&leading)).is_some();
            let is_quotient = |monomial: &Monomial| matches!(monomial.atoms(), [atom] if task.quotients.contains(atom));
            let shared = movable(&rest, &scale, is_shared);
            let with_quotients =
                movable(&rest, &scale, |monomial| is_shared(monomial) || is_quotient(monomial));
            let more = (with_quotients != shared).then_some(with_quotients);
            for moved in [shared].into_iter().chain(more).filter(|moved| !moved.is_zero()) {
                forms
                    .push((&numerator + &moved.times(divisor), rest.minus_product(&scale, &moved)));
            }
        }
        forms.retain(|form| self.is_progress(task, &form.1));
        for (numerator, rest) in forms {
            // (a + c - 1) floordiv c = a ceildiv c. An inner remainder may hide the constant.
            let up = (&numerator - divisor).plus(1);
            let is_shorter = up.terms().len() < numerator.terms().len();
            let is_in_doubt = !self.is_linear(&numerator) && !numerator.constant_term().is_zero();
            let floor = (!is_shorter || is_in_doubt).then_some((Op::FloorDiv, numerator));
            let ceiling = (is_shorter || is_in_doubt).then_some((Op::CeilDiv, up));
            for (op, numerator) in floor.into_iter().chain(ceiling) {
                self.add_way(
                    ways,
                    Spelling::Division(op, numerator, divisor.clone()),
                    &scale,
                    rest.clone(),
                );
            }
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
            Spelling::Variable(_) => self.estimate(scale),
            Spelling::Zero => 0,
        };
        // A rest with a quotient that costs nothing may turn out to be 0.
        let others = self.estimate(&rest);
        let is_joined = spelling != Spelling::Zero
            && (others > 0 || (!rest.is_zero() && self.is_linear(&rest)));
        let estimate = own_estimate + others + u32::from(is_joined);
        ways.push(Way {
            spelling,
            scale: scale.clone(),
            rest,
            brings: None,
            own_estimate,
            estimate,
        });
    }
}

/// The candidate that the most products hold; of those, the latest.
pub fn commonest_factor(poly: &Poly, is_candidate: impl Fn(&Atom) -> bool) -> Option<Atom> {
    let products = poly.terms().iter().map(|term| &term.0).filter(|m| m.atoms().len() > 1);
    let mut atoms: Vec<Atom> =
        products.flat_map(Monomial::atoms).copied().filter(is_candidate).collect();
    atoms.sort_unstable();
    atoms.chunk_by(Atom::eq).max_by_key(|run| run.len()).map(|run| run[0])
}

/// The part of `rest / scale` that is worth moving into a numerator, among the given terms.
fn movable(rest: &Poly, scale: &Poly, is_welcome: impl Fn(&Monomial) -> bool) -> Poly {
    let Some(scale) = scale.as_constant() else { return Poly::default() };
    rest.map(|monomial, factor| {
        let whole = factor.round_div(scale);
        let left = factor - &whole * scale;
        let helps = left.is_zero() || (left.is_unit() && !monomial.atoms().is_empty());
        if helps && is_welcome(monomial) { whole } else { Int::ZERO }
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

//! Proves that a replacement brings overflow no nearer.
//!
//! # The claim
//!
//! Take an `index` of 32 or 64 bits, and a point where every *intermediate value* of the original
//! has two bits to spare. Those values are its literals, its variables, the result of each
//! operator, and each partial sum from the left. Then the replacement, computed with wrapping at
//! that width, has its exact value.
//!
//! # Why it suffices to bound the operands of divisions
//!
//! Wrapping commutes with `+`, `-` and `*`. So by induction each part of the replacement is right
//! modulo 2^width, as long as every division in it gets its exact operands, and an operand is exact
//! if its true value fits. The whole is exact since it equals the original, which fits. The left
//! side of a constraint may differ from the original's, so it has to fit too.
//!
//! - `--lower-affine` divides by way of `-a - 1`, `a - 1` and `-a`. Only the last can overflow, in
//!   `ceildiv` of the least integer, so to *fit* is to be less than 2^(width - 1) in magnitude.
//! - A variable is an `index` itself, so it is exact even if the original does not hold it.
//! - A remainder by a power of two depends only on low bits, which wrapping keeps.
//! - While it parses, MLIR splits a numerator of `floordiv` or `mod` that has a multiple of the
//!   divisor among its terms. Any sum of such a numerator's terms has to fit.
//! - A literal past 32 bits is allowed only if the original has one, and so needs 64 bits anyway.
//!
//! An operand is bounded by writing it as a linear combination of intermediate values, or else by
//! Fourier-Motzkin elimination over their bounds, the premises and the definitions of quotients.
//! Both only ever overestimate.

use std::cell::LazyCell;
use std::cmp::Ordering;
use std::rc::Rc;
use std::slice;

use rustc_hash::FxHashSet;

use super::linearize::{Linearized, Scope};
use super::theory::{Claim, Support, Theory};
use crate::affine::flatten::{Division, Flatten};
use crate::affine::polynomial::{Monomial, Poly};
use crate::affine::{Expr, Kind, Op};
use crate::prove::integer::Int;
use crate::prove::{Budget, Cap, Steps};

const WIDTHS: [u32; 2] = [32, 64];
const SPARE_BITS: u32 = 2;
const VALUES: Cap = Cap::new(512, "intermediate values in a proof against overflow");
const PARTIAL_SUMS: Cap = Cap::new(64, "partial sums of one sum in a proof against overflow");
const COMBINED: Cap = Cap::new(12, "values combined to bound an operand");
const STEPS: u64 = 60_000;
/// No one elimination may use up the steps of all.
const SHARES: u64 = 8;

/// The greatest magnitude that fits.
pub fn greatest(width: u32) -> Int {
    Int::power_of_two(width - 1) - Int::ONE
}

/// The greatest magnitude of an intermediate value of the original.
pub fn greatest_with_spare_bits(width: u32) -> Int {
    greatest(width - SPARE_BITS)
}

/// The greatest magnitude that a literal may have in a replacement for `originals`.
pub fn greatest_literal(originals: &[&Expr]) -> i64 {
    let narrow = i64::from(i32::MAX);
    if widest_literal(originals) > narrow.unsigned_abs() { i64::MAX } else { narrow }
}

fn widest_literal(exprs: &[&Expr]) -> u64 {
    let mut widest = 0;
    for expr in exprs {
        expr.walk(&mut |part| widest = widest.max(part.as_constant().map_or(0, i64::unsigned_abs)));
    }
    widest
}

/// Whether a remainder by `divisor` is right even if its numerator has wrapped.
pub fn survives_wrapping(op: Op, divisor: Option<i64>) -> bool {
    op == Op::Mod && divisor.is_some_and(|divisor| divisor > 0 && divisor.count_ones() == 1)
}

/// What must be proved to fit for a replacement, beyond what the original computes too.
pub struct Obligations<'a> {
    originals: &'a [&'a Expr],
    parts: FxHashSet<&'a Expr>,
    /// Of each list, any sum of some terms must fit.
    operands: Vec<&'a [Expr]>,
}

impl<'a> Obligations<'a> {
    /// For a replacement with the value of the original. `None` if a literal is too wide.
    pub fn of_value(originals: &'a [&'a Expr], replacement: &'a Expr) -> Option<Self> {
        let mut this = Self::new(originals, &[replacement])?;
        if replacement.has_division() {
            this.collect_parts();
            this.add_divisions(replacement);
        }
        Some(this)
    }

    /// For the left sides of constraints. `None` if a literal is too wide.
    pub fn of_signs(originals: &'a [&'a Expr], replacements: &[&'a Expr]) -> Option<Self> {
        let mut this = Self::new(originals, replacements)?;
        this.collect_parts();
        for replacement in replacements {
            this.add_divisions(replacement);
            this.add_operand(replacement);
        }
        Some(this)
    }

    pub fn is_empty(&self) -> bool {
        self.operands.is_empty()
    }

    fn new(originals: &'a [&'a Expr], replacements: &[&Expr]) -> Option<Self> {
        (widest_literal(replacements) <= greatest_literal(originals).unsigned_abs()).then(|| Self {
            originals,
            parts: FxHashSet::default(),
            operands: Vec::new(),
        })
    }

    fn collect_parts(&mut self) {
        for original in self.originals {
            original.walk(&mut |part| self.parts.extend([part]));
        }
    }

    fn add_divisions(&mut self, expr: &'a Expr) {
        if !expr.has_division() || self.parts.contains(expr) {
            return;
        }
        expr.operands().iter().for_each(|operand| self.add_divisions(operand));
        let Some(Division { op, numerator, divisor }) = expr.as_division() else { return };
        self.add_operand(divisor);
        if survives_wrapping(op, divisor.as_constant()) {
            return;
        }
        match numerator.kind() {
            _ if is_split(op, numerator, divisor) => self.operands.push(numerator.operands()),
            Kind::Var(_) if op == Op::CeilDiv && !self.parts.contains(numerator) => {
                self.operands.push(slice::from_ref(numerator));
            }
            _ => self.add_operand(numerator),
        }
    }

    fn add_operand(&mut self, operand: &'a Expr) {
        if !operand.operands().is_empty() && !self.parts.contains(operand) {
            self.operands.push(slice::from_ref(operand));
        }
    }

    /// `prover` must flatten each expression to a polynomial with its value.
    pub(super) fn discharge(&self, prover: &mut impl Flatten, budget: Budget) -> Option<Support> {
        let headroom =
            Headroom { is_thorough: true, ..Headroom::of(self.originals, prover, budget) };
        let mut support = Support::default();
        for terms in &self.operands {
            let terms: Vec<_> =
                terms.iter().map(|term| prover.flatten(term)).collect::<Option<_>>()?;
            for &width in headroom.widths() {
                support.add(&headroom.proves_within(
                    prover.theory(),
                    &terms,
                    width,
                    &greatest(width),
                )?);
            }
        }
        Some(support)
    }
}

/// Whether MLIR, as it parses this division, may divide the terms of the numerator separately.
pub fn is_split(op: Op, numerator: &Expr, divisor: &Expr) -> bool {
    let (Kind::Sum(terms), Some(divisor)) = (numerator.kind(), divisor.as_constant()) else {
        return false;
    };
    op != Op::CeilDiv
        && !survives_wrapping(op, Some(divisor))
        && terms.iter().any(|term| known_factor(term).is_multiple_of(&divisor.into()))
}

/// A number of which MLIR can see that it divides `expr`.
fn known_factor(expr: &Expr) -> Int {
    match expr.kind() {
        Kind::Constant(value) => Int::from(value).abs(),
        Kind::Var(_) => Int::ONE,
        Kind::Binary(Op::Mul, left, right) => known_factor(left) * known_factor(right),
        Kind::Binary(Op::FloorDiv | Op::CeilDiv, numerator, divisor) => {
            let (factor, divisor) = (known_factor(numerator), divisor.as_constant().unwrap_or(0));
            let is_exact = divisor > 0 && factor.is_multiple_of(&divisor.into());
            if is_exact { factor.floor_div(&divisor.into()) } else { Int::ONE }
        }
        _ => expr.operands().iter().fold(Int::ZERO, |factor, term| factor.gcd(&known_factor(term))),
    }
}

/// The intermediate values of an original, each of which has two bits to spare.
pub struct Headroom {
    /// Those that vary. Leaving some out only weakens the bounds.
    values: Vec<Rc<Poly>>,
    widths: &'static [u32],
    steps: Steps,
    /// Whether it is worth a larger elimination, as it is for a result and not for each candidate.
    is_thorough: bool,
}

impl Headroom {
    pub fn of(originals: &[&Expr], flattener: &mut impl Flatten, budget: Budget) -> Self {
        let (mut values, mut seen) = (Vec::new(), FxHashSet::default());
        let mut parts = Vec::new();
        originals.iter().for_each(|original| original.walk(&mut |part| parts.push(part)));
        let mut add = |value: Rc<Poly>| {
            if value.degree() > 0 && seen.insert(Rc::clone(&value)) {
                values.push(value);
            }
        };
        let is_needed =
            |part: &&Expr| !matches!(part.kind(), Kind::Constant(_) | Kind::Negation(_));
        for part in VALUES.take(parts.into_iter().filter(is_needed)) {
            flattener.flatten(part).into_iter().for_each(&mut add);
            if let Kind::Sum([terms @ .., _]) = part.kind() {
                let mut partial = Poly::default();
                for term in PARTIAL_SUMS.take(terms).map_while(|term| flattener.flatten(term)) {
                    partial = &partial + &term;
                    add(Rc::new(partial.clone()));
                }
            }
        }
        // The claim is empty at a width where a literal of the original has no bits to spare.
        let widest = Int::from(widest_literal(originals));
        let narrowest = WIDTHS.partition_point(|&width| widest > greatest_with_spare_bits(width));
        let steps = Steps::new("a proof against overflow", budget, STEPS);
        Self { values, widths: &WIDTHS[narrowest..], steps, is_thorough: false }
    }

    pub fn values(&self) -> &[Rc<Poly>] {
        &self.values
    }

    /// Those at which the original can have bits to spare, the narrowest first.
    pub fn widths(&self) -> &[u32] {
        self.widths
    }

    /// Why any sum of some of `terms` is at most `limit` in magnitude, at this width.
    pub fn proves_within(
        &self,
        theory: &Theory,
        terms: &[Rc<Poly>],
        width: u32,
        limit: &Int,
    ) -> Option<Support> {
        let bounds: Vec<_> =
            terms.iter().map(|term| self.bound_by_combination(theory, term, width)).collect();
        let total = bounds.iter().try_fold(Int::ZERO, |total, bound| Some(total + bound.as_ref()?));
        // The terms of one sign add up to at most half of all magnitudes and that of the whole sum.
        let mostly_cancel = |total: Int| {
            let whole = terms.iter().fold(Poly::default(), |sum, term| &sum + term);
            let whole = self.bound_by_combination(theory, &whole, width);
            whole.is_some_and(|whole| total + whole <= limit.clone() + limit.clone())
        };
        if total.is_some_and(|total| total <= *limit || terms.len() > 1 && mostly_cancel(total)) {
            return Some(Support::default());
        }
        let apart =
            terms.iter().try_fold(Int::ZERO, |sum, it| Some(sum + self.bound_apart(it, width)?));
        if apart.is_some_and(|total| total <= *limit) {
            return Some(Support::default());
        }
        let (mut left, mut support) = (limit.clone(), Support::default());
        for term in terms {
            let (bound, more) = self.bound_by_elimination(theory, term, width, &left)?;
            left = left - bound;
            support.add(&more);
        }
        Some(support)
    }

    /// Bounds each term of `poly` by an intermediate value that is a multiple of it.
    fn bound_apart(&self, poly: &Poly, width: u32) -> Option<Int> {
        let most = greatest_with_spare_bits(width);
        poly.varying().iter().try_fold(poly.constant_term().abs(), |sum, (monomial, factor)| {
            let multiples = self.values.iter().filter(|value| value.terms().len() == 1);
            let largest = multiples.filter_map(|it| Some(it.coefficient(monomial)?.abs())).max()?;
            Some(sum + most.floor_div(&largest) * factor.abs())
        })
    }

    /// Takes multiples of intermediate values and of remainders off `poly`, until a constant is left.
    fn bound_by_combination(&self, theory: &Theory, poly: &Poly, width: u32) -> Option<Int> {
        let most = greatest_with_spare_bits(width);
        // Throughout, `scale * poly - rest` is at most `taken` in magnitude.
        let (mut rest, mut scale, mut taken) = (poly.clone(), Int::ONE, Int::ZERO);
        let mut rounds = 0;
        while let Some((leading, _)) = rest.varying().last() {
            rounds += 1;
            COMBINED.check(rounds).and(self.steps.spend(self.values.len())).ok()?;
            let remainder = remainder_of(theory, leading);
            let values = self.values.iter().map(|value| (&**value, &most));
            let bounded = values.chain(remainder.iter().map(|(remainder, most)| (remainder, most)));
            let reductions = bounded.filter_map(|(value, most)| Reduction::of(&rest, value, most));
            let best = reductions.min_by(Reduction::compare)?;
            (rest, taken, scale) =
                (best.left, taken * &best.scale + best.taken, scale * best.scale);
        }
        Some((taken + rest.constant_term().abs()).floor_div(&scale))
    }

    /// A bound of at most `limit` on the magnitude of `poly`.
    fn bound_by_elimination(
        &self,
        theory: &Theory,
        poly: &Poly,
        width: u32,
        limit: &Int,
    ) -> Option<(Int, Support)> {
        let most = greatest_with_spare_bits(width);
        // Values with other atoms make the elimination much larger. They seldom help, unless a
        // premise relates those atoms to its own.
        let is_near = |value: &Poly| value.atoms().all(|atom| poly.holds(atom));
        let systems = [true, false].map(|only_near| {
            let most = &most;
            LazyCell::new(move || {
                let values = self.values.iter().filter(|value| !only_near || is_near(value));
                let sides = values
                    .flat_map(|value| [value.plus(most.clone()), (-&**value).plus(most.clone())]);
                let claim = Claim::at_least_zero(sides, Support::default());
                let mut linearized = Linearized::new(theory, &[claim], poly, Scope::All);
                (linearized.linear(poly), linearized)
            })
        });
        let systems = &systems[..1 + usize::from(self.is_thorough || theory.has_premises())];
        let side = |sign: Int| {
            systems.iter().find_map(|system| {
                let (objective, linearized) = &**system;
                let objective = objective.times(&sign);
                let least = self
                    .steps
                    .share(SHARES, |steps| linearized.system.lower_bound(&objective, steps))?;
                (least.value >= -limit).then(|| (-least.value, linearized.support(&least.tags)))
            })
        };
        let (below, above) = (side(Int::ONE)?, side(-Int::ONE)?);
        Some((below.0.max(above.0).max(Int::ZERO), below.1.with(&above.1)))
    }
}

/// If `monomial` is a quotient by a constant: its remainder, and the greatest value of that.
fn remainder_of(theory: &Theory, monomial: &Monomial) -> Option<(Poly, Int)> {
    let &[atom] = monomial.atoms() else { return None };
    let quotient = theory.definition(atom)?;
    let most = quotient.divisor.as_constant()? - Int::ONE;
    Some((quotient.numerator.minus_product(&quotient.divisor, &Poly::atom(atom)), most))
}

/// For some polynomial, `scale * poly - left` is at most `taken` in magnitude.
struct Reduction {
    left: Poly,
    scale: Int,
    taken: Int,
}

impl Reduction {
    /// Cancels a term of `poly` with a multiple of `value`, whose magnitude is at most `most`.
    /// `None` unless that leaves fewer terms, or a lower leading one.
    fn of(poly: &Poly, value: &Poly, most: &Int) -> Option<Self> {
        let mut terms = value.varying().iter().rev();
        let (own, wanted) = terms.find_map(|term| Some((&term.1, poly.coefficient(&term.0)?)))?;
        let common = if own.is_negative() { -own.gcd(wanted) } else { own.gcd(wanted) };
        let (scale, times) = (own.floor_div(&common), wanted.floor_div(&common));
        let taken = times.abs() * most;
        let left =
            poly.map(|_, factor| factor * &scale).minus_product(value, &Poly::constant(times));
        let [old, new] = [poly, &left].map(Poly::varying);
        let is_lower = new.last().map(|term| &term.0) < old.last().map(|term| &term.0);
        (new.len() < old.len() || is_lower).then_some(Self { left, scale, taken })
    }

    /// The more promising is the lesser.
    fn compare(&self, other: &Self) -> Ordering {
        let by_size = || (&self.taken * &other.scale).cmp(&(&other.taken * &self.scale));
        self.left.varying().len().cmp(&other.left.varying().len()).then_with(by_size)
    }
}

//! From a polynomial back to the cheapest expression: a search that takes out one quotient after
//! another, each in one of the ways that it can be written.

use std::rc::Rc;

use rustc_hash::FxHashMap;

use super::assemble::{Order, Summand, joining_cost};
use super::growth::{Growth, Operands};
use super::quotients::Algebra;
use super::ranges::without_multiples;
use super::spellings::{Spelling, commonest_factor, thin};
use super::tidy::tidy;
use crate::affine::expr::DIVISION_COST;
use crate::affine::flatten::{Division, Flatten};
use crate::affine::polynomial::{Atom, Poly};
use crate::affine::proof::Meaning;
use crate::affine::{Expr, Kind, Op, Var};
use crate::prove::integer::Int;
use crate::prove::{Budget, Cap, Share, Steps};

/// A larger sum is simplified term by term.
const CHOICES: Cap = Cap::new(40, "quotients and products in one sum");
const TRIES: Cap = Cap::new(60, "tries to write a polynomial more cheaply");
const FIRST_TRIES: Cap = Cap::new(240, "tries to write a polynomial at all");
const DEPTH: Cap = Cap::new(64, "nested searches for a cheaper form");
/// Each such search makes up new numerators to search, and a long chain would use up the steps.
const THINNINGS: Cap = Cap::new(2, "nested searches for a numerator without multiples");
/// How often an atom may be taken out, besides once for each node of the source.
const STEPS: u64 = 80;

fn steps_for(source: &Expr, budget: Budget) -> Steps {
    Steps::new("the search for a cheaper affine form", budget, STEPS + u64::from(source.size()))
}

#[derive(Default)]
struct Best {
    expr: Option<Expr>,
    /// The quotients that its last search had to do without.
    searched_without: Option<Vec<Atom>>,
}

pub struct Extractor<'a> {
    pub algebra: Algebra<'a>,
    order: Order,
    /// Sorted.
    allowed: Vec<Var>,
    bests: FxHashMap<Rc<Poly>, Best>,
    thinned: FxHashMap<(Poly, Poly, Vec<Atom>), Poly>,
    /// The quotients whose numerators are being searched.
    pub(super) enclosing: Vec<Atom>,
    growth: Growth,
    depth: usize,
    /// How many of the open searches may leave out multiples.
    thinning: usize,
    budget: Budget,
    steps: Steps,
}

/// A polynomial as `summands + rest + left_out`, where `rest` is linear.
struct Layout {
    summands: Vec<Summand>,
    rest: Poly,
    left_out: Poly,
    cost: u32,
}

/// The search for one polynomial.
struct Search<'a> {
    /// Multiples of it may be left out.
    modulus: Option<&'a Poly>,
    chosen: Vec<Summand>,
    /// The cost to beat.
    bound: u32,
    found: Option<Layout>,
    tries: usize,
}

impl<'a> Extractor<'a> {
    pub fn new(
        algebra: Algebra<'a>,
        source: &Expr,
        usable: &[Var],
        operands: Operands,
        budget: Budget,
    ) -> Self {
        let mut allowed = [&source.vars()[..], usable].concat();
        allowed.sort_unstable();
        let mut this = Self {
            algebra,
            order: Order::of(source),
            allowed,
            bests: FxHashMap::default(),
            thinned: FxHashMap::default(),
            enclosing: Vec::new(),
            depth: 0,
            thinning: 0,
            growth: Growth::new(source, operands, budget),
            budget,
            steps: steps_for(source, budget),
        };
        source.walk(&mut |part| {
            if !part.operands().is_empty()
                && let Some(flat) = this.algebra.flatten(part)
            {
                this.offer(flat, part.clone());
            }
        });
        // A quotient may be in terms of what a variable equals, and a product then leads back to it.
        for var in source.vars().into_iter().filter(|_| source.has_division()) {
            let own = Poly::atom(this.algebra.theory.variable(var));
            let (solved, _) = this.algebra.theory.without_solved(&own);
            if solved != own && solved.as_constant().is_none() {
                this.offer(Rc::new(solved), var.into());
            }
        }
        this
    }

    /// Of two forms that cost the same the earlier stays, and the user's come first.
    fn offer(&mut self, poly: Rc<Poly>, expr: Expr) {
        let best = &mut self.bests.entry(poly).or_default().expr;
        if best.as_ref().is_none_or(|best| expr.cost() < best.cost()) {
            *best = Some(expr);
        }
    }

    /// The source itself, if nothing is cheaper.
    pub fn cheapest(&mut self, source: &Expr) -> Expr {
        let whole = self.algebra.flatten(source).and_then(|flat| self.best(&flat));
        let whole = whole.filter(|whole| whole.cost() < source.cost());
        let reserve = steps_for(source, self.budget.share(Share::Part));
        if reserve.left() > self.steps.left() {
            self.steps = reserve;
        }
        let piecewise = self.rebuild(source, whole.is_none());
        // At the same cost, the form that keeps more of the text is the better one.
        whole.filter(|whole| whole.cost() < piecewise.cost()).unwrap_or(piecewise)
    }

    /// The source, tidied, with each part replaced by the cheapest of its parts that equals it.
    pub fn of_own_parts(&mut self, source: &Expr) -> Expr {
        self.rebuild(source, false)
    }

    /// Where `x = 16 * a`, `x mod 16` is `x - 16 * a` as a polynomial, and so 0.
    fn constant_by_equalities(&mut self, expr: &Expr) -> Option<i64> {
        self.algebra.theory.has_premises().then_some(())?;
        let flat = self.algebra.flatten(expr)?;
        self.algebra.theory.without_solved(&flat).0.as_constant()?.to_i64()
    }

    /// Replaces each part by the best form that is known, or that a search finds.
    fn rebuild(&mut self, expr: &Expr, searches: bool) -> Expr {
        if expr.operands().is_empty() {
            return expr.clone();
        }
        // Multiples leave a remainder first, or else they merge with terms that have to stay.
        if matches!(expr.kind(), Kind::Binary(Op::Mod, ..)) {
            if let Some(number) = self.constant_by_equalities(expr) {
                return number.into();
            }
            let lean = tidy(expr.clone(), expr);
            if lean.cost() < expr.cost() && self.admits_tidied(&lean, expr) {
                return self.rebuild(&lean, searches);
            }
        }
        let untidy = expr.map_operands(|operand| self.rebuild(operand, searches));
        let tidied = tidy(untidy.clone(), expr);
        let rebuilt =
            if tidied == untidy || self.admits_tidied(&tidied, expr) { tidied } else { untidy };
        let Some(flat) = self.algebra.flatten(expr) else { return rebuilt };
        let best = match searches || self.is_linear(&flat) {
            true => self.best(&flat),
            false => self.bests.get(&flat).and_then(|best| best.expr.clone()),
        };
        best.filter(|best| best.cost() < rebuilt.cost()).unwrap_or(rebuilt)
    }

    /// Tidying adds up the constants of a sum, and takes terms out of a numerator.
    fn admits_tidied(&mut self, tidied: &Expr, source: &Expr) -> bool {
        let mut literals = tidied.operands().iter().chain([tidied]).filter_map(Expr::as_constant);
        literals.all(|literal| self.order.literal(&literal.into()).is_some())
            && (source.as_division().is_none()
                || self.growth.admits_outermost(&mut self.algebra, tidied))
    }

    /// `None` if there is no form in the allowed variables, or the only one leads in a circle.
    pub fn best(&mut self, poly: &Poly) -> Option<Expr> {
        if let Some(constant) = poly.as_constant() {
            return self.order.sum(Vec::new(), constant);
        }
        let is_final = |best: &&Best| {
            let barred = best.searched_without.as_ref();
            barred.is_some_and(|barred| barred.iter().all(|atom| self.enclosing.contains(atom)))
        };
        if let Some(best) = self.bests.get(poly).filter(is_final) {
            return best.expr.clone();
        }
        let poly = Rc::new(poly.clone());
        let is_linear = self.is_linear(&poly);
        let best = self.bests.entry(Rc::clone(&poly)).or_default();
        best.searched_without = Some(if is_linear { Vec::new() } else { self.enclosing.clone() });
        let known = best.expr.clone();
        let found = self.search(&poly, None, known.as_ref().map_or(u32::MAX, Expr::cost));
        let written = found.and_then(|Layout { mut summands, rest, .. }| {
            for (monomial, factor) in rest.varying() {
                let expr = self.variable(monomial.atoms()[0])?;
                summands.push(Summand { factor: factor.clone(), expr });
            }
            self.order.sum(summands, rest.constant_term())
        });
        written.inspect(|expr| self.offer(poly, expr.clone())).or(known)
    }

    /// What is cheapest to write among the polynomials that differ by a multiple of `modulus`.
    pub(super) fn thinned(&mut self, poly: &Poly, modulus: &Poly) -> Poly {
        if self.is_linear(poly) {
            return thin(poly, modulus);
        }
        let key = (without_multiples(poly, modulus), modulus.clone(), self.enclosing.clone());
        if let Some(thinned) = self.thinned.get(&key) {
            return thinned.clone();
        }
        if !THINNINGS.admits(self.thinning + 1) {
            return key.0;
        }
        self.thinning += 1;
        // Until the search is over, a circle that leads back here gets the polynomial as it is.
        self.thinned.insert(key.clone(), key.0.clone());
        let (mut thinned, mut bound) = (key.0.clone(), u32::MAX);
        for poly in
            [Some(key.0.clone()), self.with_inner_remainder(&key.0, modulus)].into_iter().flatten()
        {
            if let Some(found) = self.search(&poly, Some(modulus), bound) {
                (thinned, bound) = (&poly - &found.left_out, found.cost);
            }
        }
        self.thinning -= 1;
        self.thinned.insert(key, thinned.clone());
        thinned
    }

    /// The same modulo `modulus`, with a quotient scaled as it is in its own remainder.
    fn with_inner_remainder(&self, poly: &Poly, modulus: &Poly) -> Option<Poly> {
        let theory = &self.algebra.theory;
        theory.quotients_in(poly).into_iter().rev().find_map(|atom| {
            let excess = &poly.cofactor(atom) + &theory.definition(atom)?.divisor;
            excess.exactly_over(modulus).filter(|times| !times.is_zero())?;
            Some(poly.minus_product(&excess, &Poly::atom(atom)))
        })
    }

    pub(super) fn is_linear(&self, poly: &Poly) -> bool {
        poly.degree() <= 1
            && poly.atoms().all(|atom| self.algebra.theory.definition(atom).is_none())
    }

    /// The cost of a linear polynomial; for another, a low estimate.
    pub(super) fn estimate(&self, poly: &Poly) -> u32 {
        if self.is_linear(poly) {
            return joining_cost(poly.varying().iter().map(|term| &term.1), poly.constant_term());
        }
        let theory = &self.algebra.theory;
        let is_zero_part =
            |atom| theory.premise_rows().any(|row| row.is_equality && row.poly.holds(atom));
        let quotients = theory.quotients_in(poly).into_iter().filter(|&atom| !is_zero_part(atom));
        DIVISION_COST * quotients.count() as u32
    }

    fn variable(&self, atom: Atom) -> Option<Expr> {
        match self.algebra.theory.meaning(atom) {
            Meaning::Variable(var) => self.allowed.binary_search(var).ok().map(|_| (*var).into()),
            Meaning::Quotient(_) => None,
        }
    }

    fn search(&mut self, poly: &Poly, modulus: Option<&Poly>, bound: u32) -> Option<Layout> {
        let products = poly.terms().iter().filter(|term| term.0.atoms().len() > 1).count();
        let choices = products + self.algebra.theory.quotients_in(poly).len();
        if !DEPTH.admits(self.depth + 1) || !CHOICES.admits(choices) {
            return None;
        }
        let mut search = Search { modulus, chosen: Vec::new(), bound, found: None, tries: 0 };
        self.depth += 1;
        self.extend(&mut search, poly);
        self.depth -= 1;
        search.found
    }

    /// Tries the ways to write `rest` after the summands chosen so far. `None` when out of steps.
    fn extend(&mut self, search: &mut Search<'_>, rest: &Poly) -> Option<()> {
        self.algebra.theory.spend(1 + rest.terms().len())?;
        let spent: u32 = search.chosen.iter().map(|summand| summand.expr.cost()).sum();
        let quotients = self.algebra.theory.quotients_in(rest);
        let Some(atom) = quotients.last().copied().or_else(|| commonest_factor(rest, |_| true))
        else {
            let kept = search.modulus.map_or_else(|| rest.clone(), |modulus| thin(rest, modulus));
            let factors = search.chosen.iter().map(|summand| &summand.factor);
            let factors = factors.chain(kept.varying().iter().map(|term| &term.1));
            let cost = spent + joining_cost(factors.clone(), kept.constant_term());
            let fits = factors
                .chain([kept.constant_term()])
                .all(|literal| self.order.literal(literal).is_some());
            if cost < search.bound && kept.atoms().all(|atom| self.variable(atom).is_some()) && fits
            {
                let left_out = rest - &kept;
                search.bound = cost;
                search.found =
                    Some(Layout { summands: search.chosen.clone(), rest: kept, left_out, cost });
            }
            return Some(());
        };
        let spent = spent + search.chosen.len() as u32;
        if spent + self.estimate(rest) > search.bound || rest.holds_any(&self.enclosing) {
            return Some(());
        }
        self.steps.spend(1).ok()?;
        for way in self.ways(rest, atom) {
            let least = if search.modulus.is_some() { way.own_estimate } else { way.estimate };
            if !matches!(way.spelling, Spelling::Zero) && spent + least >= search.bound {
                continue;
            }
            search.tries += 1;
            if !(if search.bound == u32::MAX { FIRST_TRIES } else { TRIES }).admits(search.tries) {
                break;
            }
            let chosen = search.chosen.len();
            let enclosing = self.enclosing.len();
            self.enclosing.extend(way.brings);
            let summand = self.summand(&way.spelling, &way.scale);
            self.enclosing.truncate(enclosing);
            if let Some(summand) = summand {
                search.chosen.extend(summand);
                self.extend(search, &way.rest)?;
                search.chosen.truncate(chosen);
            }
        }
        Some(())
    }

    /// The inner `None` is a summand that is known to be 0.
    fn summand(&mut self, spelling: &Spelling, scale: &Poly) -> Option<Option<Summand>> {
        let expr = match spelling {
            Spelling::Zero => return Some(None),
            Spelling::Variable(atom) => self.variable(*atom)?,
            Spelling::Division(op, numerator, divisor) => {
                let numerator = match op {
                    Op::Mod => &self.thinned(numerator, divisor),
                    _ => numerator,
                };
                self.growth.admits(&mut self.algebra, *op, numerator, divisor).then_some(())?;
                let (numerator, divisor) = (self.best(numerator)?, self.best(divisor)?);
                let division = Division { op: *op, numerator: &numerator, divisor: &divisor };
                self.growth.admits_terms(&mut self.algebra, division).then_some(())?;
                Expr::binary(*op, numerator, divisor)
            }
        };
        if let Some(factor) = scale.as_constant() {
            return Some(Some(Summand { factor: factor.clone(), expr }));
        }
        let mut factor = scale.content().gcd(scale.constant_term());
        if scale.terms().iter().all(|term| term.1.is_negative()) {
            factor = -factor;
        }
        let mut other = self.best(&scale.map(|_, own| own.floor_div(&factor)))?;
        if !factor.is_unit()
            && scale.terms().len() > 1
            && let Some(whole) = self.best(scale).filter(|whole| whole.cost() <= other.cost())
        {
            (factor, other) = (Int::ONE, whole);
        }
        let leads = expr.has_dim() || (expr.has_division() && !other.has_dim());
        Some(Some(Summand { factor, expr: if leads { expr * other } else { other * expr } }))
    }
}

//! Words as integers. A word has an unsigned and a signed view, each made when it is first needed.
//! What is not linear is over-approximated, so a problem without solutions proves the goal false.

use dashu_int::UBig;
use rustc_hash::FxHashMap;

use super::formula::{Formula, Number};
use super::problem::{Problem, Rounding, limits};
use crate::prove::bits::graph::{Graph, Id, Kind, Node};
use crate::prove::bits::range::Ranges;
use crate::prove::bits::{BinOp, Input, Int, Sign};
use crate::prove::integer::{Int as Integer, Model};

pub struct Translation<'a> {
    pub problem: Problem,
    pub(super) graph: &'a Graph,
    ranges: &'a Ranges,
    words: Vec<WordState>,
    /// The sign that most of the goal uses.
    usual_sign: Sign,
    formulas: FxHashMap<(Id, bool), Formula>,
    pub(super) conjunctions: FxHashMap<(Id, Id), Number>,
}

#[derive(Clone, Default)]
struct WordState {
    views: [Option<Number>; 2],
    /// Whether its operator is known not to overflow, by sign.
    is_exact: [bool; 2],
    uses: u32,
}

fn integer(value: Int, sign: Sign) -> Integer {
    let is_negative = sign == Sign::Signed && value.is_negative();
    let size = if is_negative { -value } else { value };
    let size = match size.to_u64().map(i64::try_from) {
        Some(Ok(small)) => Integer::from(small),
        _ => Integer::from(dashu_int::IBig::from(UBig::from_le_bytes(
            &size.unsigned().to_le_bytes(),
        ))),
    };
    if is_negative { -size } else { size }
}

fn word(value: &Integer, width: u32) -> Int {
    let residue = value.modulo(&Integer::power_of_two(width)).to_big().into_parts().1.to_le_bytes();
    let mut bytes = [0; 32];
    bytes[..residue.len()].copy_from_slice(&residue);
    Int::from_u256(width, ethnum::U256::from_le_bytes(bytes))
}

impl<'a> Translation<'a> {
    /// Requires each condition to be what `ranges` know it is. The goal is one of them.
    pub fn new(graph: &'a Graph, ranges: &'a Ranges) -> Self {
        let mut words = vec![WordState::default(); graph.len()];
        let mut votes = [0, 0];
        for &id in ranges.cone() {
            let node = &graph[id];
            node.operands().iter().for_each(|arg| words[arg.index()].uses += 1);
            match node.kind {
                Kind::Less(sign) | Kind::Overflows(_, sign) => votes[sign as usize] += 1,
                Kind::Binary(op) if op.is_division() => votes[op.sign() as usize] += 1,
                _ => {}
            }
            if let (Kind::Overflows(op, sign), [a, b, result]) = (node.kind, node.args) {
                let is_its_own =
                    graph[result].kind == Kind::Binary(op) && graph[result].args[..2] == [a, b];
                words[result.index()].is_exact[sign as usize] |=
                    is_its_own && ranges.truth(id) == Some(false);
            }
        }
        let mut translation = Self {
            problem: Problem::default(),
            graph,
            ranges,
            words,
            usual_sign: Sign::BOTH[usize::from(votes[1] > votes[0])],
            formulas: FxHashMap::default(),
            conjunctions: FxHashMap::default(),
        };
        // Those that have a sign go first, so that equations find the views that they need.
        let mut conditions: Vec<Id> =
            ranges.cone().iter().copied().filter(|&id| graph[id].width == 1).collect();
        conditions
            .sort_by_key(|&id| !matches!(graph[id].kind, Kind::Less(_) | Kind::Overflows(..)));
        for id in conditions {
            if let Some(outcome) = ranges.truth(id) {
                let formula = translation.spell_out(id, outcome);
                translation.problem.require(formula);
            }
        }
        translation
    }

    /// The variables' values in a solution.
    pub fn input(&self, model: &Model) -> Input {
        let mut input = Input::default();
        for &id in self.ranges.cone() {
            let value = || match self.words[id.index()].views.iter().flatten().next() {
                Some(view) => word(&view.at(model), self.graph[id].width),
                None => self.ranges[id].min(Sign::Unsigned),
            };
            match self.graph[id].kind {
                Kind::Bits(var) => input.set(var, input.get(var).map(|_| value())),
                Kind::IsPoison(var) if value().is_one() => input.set(var, None),
                _ => {}
            }
        }
        input
    }

    /// That a condition is `outcome`.
    fn formula(&mut self, id: Id, outcome: bool) -> Formula {
        if let Some(known) = self.ranges.truth(id) {
            return Formula::Known(known == outcome);
        }
        if let Some(formula) = self.formulas.get(&(id, outcome)) {
            return formula.clone();
        }
        let formula = self.spell_out(id, outcome);
        self.formulas.insert((id, outcome), formula.clone());
        formula
    }

    fn spell_out(&mut self, id: Id, outcome: bool) -> Formula {
        let Node { kind, args: [a, b, c], .. } = self.graph[id];
        let mut cases = |test, yes: (Id, bool), no: (Id, bool)| {
            Formula::any([(true, yes), (false, no)].map(|(side, (arm, outcome))| {
                Formula::all([self.formula(test, side), self.formula(arm, outcome)])
            }))
        };
        match kind {
            Kind::Const(value) => Formula::Known(value.is_one() == outcome),
            Kind::Binary(BinOp::Xor) => cases(b, (a, !outcome), (a, outcome)),
            Kind::Choose => cases(a, (b, outcome), (c, outcome)),
            Kind::Binary(op @ (BinOp::And | BinOp::Or)) => {
                let parts = [a, b].map(|part| self.formula(part, outcome));
                if outcome == (op == BinOp::And) {
                    Formula::all(parts)
                } else {
                    Formula::any(parts)
                }
            }
            Kind::Less(sign) => {
                let (a, b) = (self.view(a, sign), self.view(b, sign));
                if outcome { a.below(&b) } else { b.at_most(&a) }
            }
            Kind::Equal => {
                let sign = self.natural_sign(b).or(self.natural_sign(a)).unwrap_or(self.usual_sign);
                let (a, b) = (self.view(a, sign), self.view(b, sign));
                if outcome { a.equals(&b) } else { a.differs_from(&b) }
            }
            Kind::Overflows(op, sign) => self.overflow(op, sign, [a, b, c], outcome),
            _ => self.view(id, Sign::Unsigned).equals(&Number::constant(i64::from(outcome))),
        }
    }

    fn overflow(
        &mut self,
        op: BinOp,
        sign: Sign,
        [a, b, result]: [Id; 3],
        outcome: bool,
    ) -> Formula {
        let width = self.graph[a].width;
        let exact = self.exact(op, sign, a, b);
        let (least, greatest) = limits(width, sign);
        let (least, greatest) = (Number::constant(least), Number::constant(greatest));
        // The result may have been built from another product, which this one must agree with.
        if matches!(op, BinOp::Mul | BinOp::Shl) && self.ranges[b].as_constant().is_none() {
            let agree = self.view(result, sign).equals(&self.problem.wrapped(&exact, width, sign));
            self.problem.require(agree);
        }
        if outcome {
            return Formula::any([exact.below(&least), greatest.below(&exact)]);
        }
        // It is in range if it equals the result, unless the result is itself defined as it.
        Formula::all([
            least.at_most(&exact),
            exact.at_most(&greatest),
            self.view(result, sign).equals(&exact),
        ])
    }

    /// The view that takes no wrapping, if there is just one.
    fn natural_sign(&self, id: Id) -> Option<Sign> {
        let state = &self.words[id.index()];
        let only = |has: [bool; 2]| (has[0] != has[1]).then_some(Sign::BOTH[usize::from(has[1])]);
        if let Some(flipped) = self.flipped(id) {
            return self.natural_sign(flipped).map(Sign::other);
        }
        self.own_sign(id)
            .or(only(state.is_exact))
            .or(only(state.views.each_ref().map(Option::is_some)))
    }

    /// The view that an operator's result is defined in.
    fn own_sign(&self, id: Id) -> Option<Sign> {
        let Node { kind, width, args: [a, ..] } = self.graph[id];
        match kind {
            Kind::Binary(op) if op.is_division() || matches!(op, BinOp::LShr | BinOp::AShr) => {
                Some(op.sign())
            }
            Kind::Resize(sign) if self.graph[a].width < width => Some(sign),
            _ => None,
        }
    }

    /// `x`, if a word is `x` with its top bit flipped, which turns one view into the other.
    fn flipped(&self, id: Id) -> Option<Id> {
        let Node { kind, width, args: [x, mask, _] } = self.graph[id];
        let is_top =
            width > 1 && self.graph.as_constant(mask) == Some(Int::least(width, Sign::Signed));
        (kind == Kind::Binary(BinOp::Xor) && is_top).then_some(x)
    }

    pub(super) fn view(&mut self, id: Id, sign: Sign) -> Number {
        if let Some(value) = self.graph.as_constant(id) {
            return Number::constant(integer(value, sign));
        }
        let state = &self.words[id.index()];
        if let Some(view) = &state.views[sign as usize] {
            return view.clone();
        }
        let bounds = &self.ranges[id];
        let (low, high) = (integer(bounds.min(sign), sign), integer(bounds.max(sign), sign));
        let congruent = match &state.views[sign.other() as usize] {
            _ if state.is_exact[sign as usize] => None,
            _ if self.own_sign(id) == Some(sign) || self.flipped(id).is_some() => {
                self.congruent(id, sign)
            }
            Some(other) => Some(other.clone()),
            None if state.is_exact[sign.other() as usize] => Some(self.view(id, sign.other())),
            None => self.congruent(id, sign),
        };
        let Node { kind, width, args: [a, b, _] } = self.graph[id];
        let view = match (congruent, kind) {
            (Some(number), _) => self.problem.wrapped(&number, width, sign),
            (None, Kind::Binary(op)) => self.exact(op, sign, a, b),
            (None, _) => self.problem.fresh(low.clone(), high.clone()),
        };
        let view = self.problem.bounded(view, low, high);
        self.words[id.index()].views[sign as usize] = Some(view.clone());
        view
    }

    /// The result of `add`, `sub`, `mul` or `shl` without wrapping.
    fn exact(&mut self, op: BinOp, sign: Sign, a: Id, b: Id) -> Number {
        let left = self.view(a, sign);
        let right = if op == BinOp::Shl { self.power(b) } else { self.view(b, sign) };
        self.arithmetic(op, &left, &right)
    }

    fn arithmetic(&mut self, op: BinOp, a: &Number, b: &Number) -> Number {
        match op {
            BinOp::Add => a.plus(b),
            BinOp::Sub => a.minus(b),
            _ => self.problem.multiply(a, b),
        }
    }

    fn power(&mut self, amount: Id) -> Number {
        let exponent = self.view(amount, Sign::Unsigned);
        self.problem.power(&exponent, self.graph[amount].width)
    }

    /// A number that is congruent to an operand. A sum that nothing else uses need not wrap yet.
    fn summand(&mut self, id: Id, sign: Sign) -> Number {
        let state = &self.words[id.index()];
        match self.graph[id].kind {
            Kind::Const(value) => Number::constant(integer(value, Sign::Signed)),
            Kind::Binary(BinOp::Add | BinOp::Sub | BinOp::Mul | BinOp::Shl) if state.uses == 1 => {
                self.congruent(id, sign).expect("arithmetic is translated")
            }
            _ => self.view(id, self.natural_sign(id).unwrap_or(sign)),
        }
    }

    /// A quotient before it wraps, so that multiplying it back gives the division's own product.
    fn factor(&mut self, id: Id, sign: Sign) -> Number {
        let is_quotient = self.graph[id].kind == Kind::Binary(BinOp::SDiv);
        is_quotient
            .then(|| self.congruent(id, sign))
            .flatten()
            .unwrap_or_else(|| self.view(id, sign))
    }

    /// A number that is congruent to a word, and if that is easy its view. `None` if nothing but its
    /// bounds is known.
    fn congruent(&mut self, id: Id, sign: Sign) -> Option<Number> {
        let Node { kind, width, args: [a, b, c] } = self.graph[id];
        Some(match kind {
            Kind::Const(_) | Kind::Bits(_) | Kind::IsPoison(_) => return None,
            Kind::Unary(op) => self.count(op, a)?,
            Kind::Resize(_) if width < self.graph[a].width => self.summand(a, sign),
            _ if self.flipped(id).is_some() => {
                let shift = limits(width, sign).0 - limits(width, sign.other()).0;
                self.view(a, sign.other()).offset(shift)
            }
            Kind::Resize(extension) => self.view(a, extension),
            Kind::Choose => {
                let cases = [(true, b), (false, c)]
                    .map(|(side, arm)| (self.formula(a, side), self.view(arm, sign)));
                self.problem.choice(cases)
            }
            Kind::Binary(op @ (BinOp::And | BinOp::Or | BinOp::Xor)) if width > 1 => {
                self.bitwise(op, sign, a, b)
            }
            Kind::Binary(op @ (BinOp::Mul | BinOp::Shl))
                if self.ranges[b].as_constant().is_none() =>
            {
                let factors = if op == BinOp::Mul { &[b, a][..] } else { &[a] };
                let sign =
                    factors.iter().find_map(|&factor| self.natural_sign(factor)).unwrap_or(sign);
                let left = self.factor(a, sign);
                let right = if op == BinOp::Shl { self.power(b) } else { self.factor(b, sign) };
                self.problem.multiply(&left, &right)
            }
            Kind::Binary(op @ (BinOp::Add | BinOp::Sub | BinOp::Mul | BinOp::Shl)) => {
                let left = self.summand(a, sign);
                let right = if op == BinOp::Shl { self.power(b) } else { self.summand(b, sign) };
                self.arithmetic(op, &left, &right)
            }
            Kind::Binary(op @ (BinOp::LShr | BinOp::AShr)) => {
                let (a, b) = (self.view(a, op.sign()), self.power(b));
                self.problem.divide(&a, &b, Rounding::Down).0
            }
            Kind::Binary(op) if op.is_division() => {
                let (a, b) = (self.view(a, op.sign()), self.view(b, op.sign()));
                let (quotient, rest) = self.problem.divide(&a, &b, Rounding::TowardsZero);
                if matches!(op, BinOp::UDiv | BinOp::SDiv) { quotient } else { rest }
            }
            Kind::Binary(_) | Kind::Equal | Kind::Less(_) | Kind::Overflows(..) => {
                let one = if sign == Sign::Signed { -1 } else { 1 };
                let cases = [(true, one), (false, 0)]
                    .map(|(side, value)| (self.formula(id, side), Number::constant(value)));
                self.problem.choice(cases)
            }
        })
    }
}

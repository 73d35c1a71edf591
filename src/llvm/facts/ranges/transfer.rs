//! The bounds of one value, from those of its operands and from the guards on them.

use smallvec::SmallVec;

use super::{Exits, Ranges, ends, integer_width};
use crate::llvm::facts::Facts;
use crate::llvm::facts::guards::{Claim, GuardId, tested};
use crate::llvm::facts::operator::Operator;
use crate::llvm::ir::{BlockId, ConstantKind, Opcode, ValueId, WrappedRange};
use crate::prove::Cap;
use crate::prove::bits::{Bounds, Int, Op, Pred, Sign};

const GUARDS: Cap = Cap::new(6, "guards that narrow one range");

/// The operators between a guard's condition and a value that it narrows.
const REACH: u32 = 4;

impl Ranges {
    /// Of a scalar integer, when `at` runs.
    pub fn at(&self, facts: &Facts<'_>, value: ValueId, at: ValueId) -> Option<Bounds> {
        let known = self.base(facts, value)?;
        if facts.view.function.constant(value).is_some() {
            return Some(known);
        }
        Some(self.guarded(facts, value, known, facts.guards().on(facts.view, value, at)))
    }

    /// Of a value that is no phi. `None` if nothing is known.
    pub(super) fn computed(&self, facts: &Facts<'_>, value: ValueId) -> Option<Bounds> {
        if let Some(&result) = facts.settled.get(&value) {
            return Some(truth(result));
        }
        let Some(Operator { op, flags, operands }) = Operator::of(facts.view.function, value)
        else {
            return promised(facts, value);
        };
        let args = operands.iter().map(|&operand| self.at(facts, operand, value));
        let args: SmallVec<[Bounds; 3]> = args.collect::<Option<_>>()?;
        if let Op::Compare(pred) = op {
            return args[0].decide(pred, &args[1]).map(truth);
        }
        if op == Op::Select {
            return self.selected(facts, operands, &args);
        }
        let args: SmallVec<[&Bounds; 3]> = args.iter().collect();
        let result = Bounds::apply(op, flags, integer_width(facts, value)?, &args)?;
        Some(promised(facts, value).and_then(|it| it.meet(&result)).unwrap_or(result))
    }

    /// Each arm is narrowed by the condition, unless it may be another number at each use.
    fn selected(&self, facts: &Facts<'_>, operands: &[ValueId], args: &[Bounds]) -> Option<Bounds> {
        let arms = [(1, true), (2, false)].into_iter();
        let possible = arms.filter(|arm| args[0].contains(Int::from_bool(arm.1)));
        let narrowed = possible.filter_map(|(position, outcome)| {
            let (arm, known) = (operands[position], args[position]);
            if leads_to(facts, operands[0], arm, REACH) && !facts.may_be_undef(arm) {
                self.narrowed(facts, arm, known, operands[0], &truth(outcome), REACH)
            } else {
                Some(known)
            }
        });
        narrowed.reduce(|a, b| a.join(&b))
    }

    /// All that a phi takes along the live edges from the blocks that `counts` lets through.
    pub(super) fn merged(
        &self,
        facts: &Facts<'_>,
        phi: ValueId,
        counts: impl Fn(BlockId) -> bool,
    ) -> Option<Bounds> {
        let (view, function) = (facts.view, facts.view.function);
        let block = function[phi].block;
        let is_poison =
            |value| function.constant(value).is_some_and(|it| it.kind == ConstantKind::Poison);
        let arrives = |&(value, from): &(ValueId, BlockId)| {
            view.flow.is_reachable(from)
                && counts(from)
                && self.is_edge_live(from, block)
                && !is_poison(value)
        };
        let incoming = function.incoming(phi).filter(arrives).filter_map(|(value, from)| {
            let known = self.at(facts, value, function.terminator(from))?;
            Some(self.guarded(facts, value, known, facts.guards().leaving(from, Some(block))))
        });
        incoming.reduce(|a, b| a.join(&b))
    }

    /// Of a block that runs.
    pub(super) fn exits_of(&self, facts: &Facts<'_>, block: BlockId) -> Exits {
        let function = facts.view.function;
        let last = function.terminator(block);
        let Some(known) = tested(function, block).and_then(|it| self.at(facts, it, last)) else {
            return Exits::All;
        };
        let targets = function.targets(last);
        if function[last].opcode == Opcode::Br {
            return known
                .as_constant()
                .map_or(Exits::All, |it| Exits::One(targets[usize::from(it.is_zero())]));
        }
        let (mut live, mut covered) = (Vec::new(), 0);
        for (case, target) in function.incoming(last).skip(1) {
            let number = function.constant(case).and_then(|case| case.to_bits());
            if number.is_none_or(|number| known.contains(number)) {
                live.push(target);
                covered += u64::from(number.is_some());
            }
        }
        if !has_at_most(&known, covered) {
            live.push(targets[0]);
        }
        live.sort_unstable();
        Exits::Some(live.into())
    }

    pub(super) fn base(&self, facts: &Facts<'_>, value: ValueId) -> Option<Bounds> {
        let width = integer_width(facts, value)?;
        let known = match (self.slot(value), facts.view.function.constant(value)) {
            (Some(slot), _) => {
                self.has_read_guess.set(self.has_read_guess.get() || !self.is_final[slot]);
                self.bounds[slot]
            }
            (None, Some(constant)) => constant.to_bits().map(Bounds::constant),
            (None, None) => promised(facts, value),
        };
        Some(known.unwrap_or_else(|| Bounds::full(width)))
    }

    /// A guard that leaves nothing is passed over: the edge that it is on is found dead, or stays in doubt.
    fn guarded(
        &self,
        facts: &Facts<'_>,
        value: ValueId,
        known: Bounds,
        guards: impl Iterator<Item = GuardId>,
    ) -> Bounds {
        GUARDS.take(guards).fold(known, |known, id| {
            let claim = &facts.guards()[id].claim;
            let allowed =
                leads_to(facts, claim.value(), value, REACH).then(|| self.allowed(facts, claim));
            let narrowed =
                |allowed| self.narrowed(facts, value, known, claim.value(), &allowed, REACH);
            allowed.flatten().and_then(narrowed).unwrap_or(known)
        })
    }

    /// What the claim leaves of its value.
    fn allowed(&self, facts: &Facts<'_>, claim: &Claim) -> Option<Bounds> {
        let whole = || self.base(facts, claim.value());
        match claim {
            Claim::Is(_, outcome) => Some(truth(*outcome)),
            Claim::OneOf(_, cases) => {
                cases.iter().filter_map(|&it| self.base(facts, it)).reduce(|a, b| a.join(&b))
            }
            Claim::NoneOf(_, cases) => cases
                .iter()
                .try_fold(whole()?, |left, &case| left.given(Pred::Ne, &self.base(facts, case)?)),
            Claim::NonZero(_) => {
                let whole = whole()?;
                whole.given(Pred::Ne, &Bounds::constant(Int::zero(whole.width())))
            }
            Claim::Aligned(..) | Claim::NotPoison(_) => None,
        }
    }

    /// What is left of `known`, the bounds of `value`, if `user` is not poison and within `result`.
    fn narrowed(
        &self,
        facts: &Facts<'_>,
        value: ValueId,
        known: Bounds,
        user: ValueId,
        result: &Bounds,
        steps: u32,
    ) -> Option<Bounds> {
        if user == value {
            return known.meet(result);
        }
        let step = || {
            let Operator { op, operands, .. } = strict_operator(facts, user)?;
            let position = operands.iter().position(|&it| leads_to(facts, it, value, steps - 1))?;
            let args = operands
                .iter()
                .map(|&it| if it == value { Some(known) } else { self.base(facts, it) });
            Some((
                op,
                operands[position],
                position,
                args.collect::<Option<SmallVec<[Bounds; 2]>>>()?,
            ))
        };
        let Some((op, operand, position, args)) = step() else { return Some(known) };
        let allowed = match (op, result.as_constant()) {
            (Op::Compare(pred), Some(outcome)) => {
                let pred = if outcome.is_one() { pred } else { pred.inverse() };
                args[position].given([pred, pred.swapped()][position], &args[1 - position])?
            }
            (Op::Compare(_), None) => return Some(known),
            _ => Bounds::operand(op, position, result, &args.iter().collect::<SmallVec<[_; 2]>>())?,
        };
        self.narrowed(facts, value, known, operand, &allowed, steps - 1)
    }
}

/// One that is poison if any operand is, and whose result says something of them.
fn strict_operator<'a>(facts: &Facts<'a>, value: ValueId) -> Option<Operator<'a>> {
    let operator = Operator::of(facts.view.function, value)?;
    matches!(operator.op, Op::Compare(_) | Op::Binary(_) | Op::Extend(_) | Op::Trunc)
        .then_some(operator)
}

fn leads_to(facts: &Facts<'_>, user: ValueId, value: ValueId, steps: u32) -> bool {
    let below = |operator: Operator<'_>| {
        operator.operands.iter().any(|&it| leads_to(facts, it, value, steps - 1))
    };
    user == value || steps > 0 && strict_operator(facts, user).is_some_and(below)
}

/// By the `range` attribute or metadata of a parameter, call or load.
fn promised(facts: &Facts<'_>, value: ValueId) -> Option<Bounds> {
    let view = facts.view;
    if !matches!(
        view.function.opcode(value),
        None | Some(Opcode::Load | Opcode::Call | Opcode::Invoke)
    ) {
        return None;
    }
    let bounds = |range: &WrappedRange| {
        let (first, last) = ends(range);
        Bounds::wrapped(first, last)
    };
    let attribute = view
        .value_attributes(value)
        .range
        .filter(|it| Some(it.width) == view.function.ty(value).width());
    let listed = || view.range_metadata(value).iter().map(bounds).reduce(|a, b| a.join(&b));
    attribute.as_deref().map(bounds).or_else(listed)
}

fn truth(outcome: bool) -> Bounds {
    Bounds::constant(Int::from_bool(outcome))
}

/// Whether the bounds surely hold no more than `count` numbers.
fn has_at_most(bounds: &Bounds, count: u64) -> bool {
    let free_bits = (!(bounds.zeros() | bounds.ones())).count_ones();
    let is_short =
        |sign| (bounds.max(sign) - bounds.min(sign)).to_u64().is_some_and(|gaps| gaps < count);
    free_bits < 64 && 1 << free_bits <= count || Sign::BOTH.into_iter().any(is_short)
}

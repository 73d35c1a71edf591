//! Tallies: phis that move one way by a varying but bounded amount, as in `if (p[i]) count++`.
//!
//! # Why it is sound
//!
//! On every path round the loop, the next value is the phi plus numbers whose sum lies between 0 and
//! the stride. After `k` iterations the phi is thus its start plus a number between 0 and `stride·k`,
//! modulo its width. No flag is needed for that. Each of those paths spreads the poison of the phi
//! and of what is added, so a phi that is not poison has had none before.

use rustc_hash::FxHashMap;

use super::Evolution;
use super::expr::Expr;
use super::values::Arithmetic;
use crate::llvm::flow::LoopId;
use crate::llvm::ir::{Opcode, ValueId};
use crate::prove::Cap;
use crate::prove::bits::{BinOp, Bounds, Int, Sign};

/// Sums of such numbers stay far within an `i128`.
const WIDTH: Cap = Cap::new(64, "bits in a tally");
const VALUES: Cap = Cap::new(48, "values between a tally and its next value");
const USERS: Cap = Cap::new(8, "users of a value that are searched for a tally");
const TALLIES: Cap = Cap::new(2, "tallies in one question");

pub(super) struct Tally {
    pub phi: ValueId,
    pub id: LoopId,
    pub start: Expr,
    /// The furthest that one iteration moves it. It is signed, and not 0.
    pub stride: Int,
}

/// The least and the greatest number by which a value may be past the phi.
type Offset = (i128, i128);

/// Finds tallies, and the ranges of their values.
pub(super) struct Tallies<'e>(pub &'e Evolution<'e>);

impl Tallies<'_> {
    /// `None` also for a recurrence, of which more is known.
    pub fn of(&self, phi: ValueId) -> Option<Tally> {
        let (id, width) = (self.0.loop_of_phi(phi)?, self.0.function.ty(phi).width()?);
        let &[start] = &self.0.arrivals(phi)[..] else { return None };
        if !WIDTH.admits(width as usize) || self.0.known_expr(phi).is_some() {
            return None;
        }
        let (least, greatest) =
            Offsets::new(self.0, phi).of_any(&self.0.starts_and_nexts(phi).1)?;
        let stride = match (least, greatest) {
            (0.., 1..) => greatest,
            (..0, ..=0) => least,
            _ => return None,
        };
        (stride.abs() < 1 << (width - 1)).then_some(())?;
        Some(Tally { phi, id, start: self.0.expr(start)?, stride: Int::from_i128(width, stride) })
    }

    /// The tallies among `values`, and those of which one is the next value.
    pub fn behind(&self, values: &[ValueId]) -> Vec<Tally> {
        let mut phis = Vec::new();
        for &value in values {
            // Any other next value has its tally among its operands.
            let is_merge =
                matches!(self.0.function.opcode(value), Some(Opcode::Phi | Opcode::Select));
            let users = USERS.take(self.0.view.users(value).iter().copied()).filter(|_| is_merge);
            phis.extend(users.chain([value]).filter(|&it| self.0.loop_of_phi(it).is_some()));
        }
        phis.sort_unstable();
        phis.dedup();
        TALLIES.take(phis.into_iter().filter_map(|phi| self.of(phi))).collect()
    }

    /// For a value that follows a tally, or a phi that chooses among such values and constants.
    pub fn bounds(&self, value: ValueId) -> Option<Bounds> {
        self.following(value).or_else(|| {
            let function = self.0.function;
            (function.opcode(value)? == Opcode::Phi && self.0.loop_of_phi(value).is_none())
                .then_some(())?;
            let arrivals = self.0.arrivals(value);
            let of_one = |&it: &ValueId| match function.constant(it) {
                Some(constant) => constant.to_bits().map(|number| Bounds::wrapped(number, number)),
                None => self.following(it),
            };
            USERS.check(arrivals.len()).ok()?;
            arrivals.iter().map(of_one).reduce(|a, b| Some(a?.join(&b?)))?
        })
    }

    fn following(&self, value: ValueId) -> Option<Bounds> {
        self.behind(&self.0.poison().sources_in_iteration(value)).iter().find_map(|tally| {
            let (offset, width) =
                (Offsets::new(self.0, tally.phi).of(value)?, tally.stride.width());
            let most = self.0.most_backedges(tally.id)?.to_i128(Sign::Unsigned)?;
            let travel = most.checked_mul(tally.stride.to_i128(Sign::Signed)?)?;
            let header = Some(self.0.header(tally.id));
            let in_reading = |sign| {
                let (first, last) = self.0.intervals().range(&tally.start, sign, header);
                let least = (first.to_i128(sign)? + offset.0).checked_add(travel.min(0))?;
                let greatest = (last.to_i128(sign)? + offset.1).checked_add(travel.max(0))?;
                let [first, last] = [least, greatest].map(|it| Int::from_i128(width, it));
                (greatest.checked_sub(least)? < 1 << width).then(|| Bounds::wrapped(first, last))
            };
            Sign::BOTH.into_iter().find_map(in_reading)
        })
    }
}

/// How far values are past one phi.
struct Offsets<'e> {
    evolution: &'e Evolution<'e>,
    known: FxHashMap<ValueId, Option<Offset>>,
}

impl<'e> Offsets<'e> {
    fn new(evolution: &'e Evolution<'e>, phi: ValueId) -> Self {
        Self { evolution, known: FxHashMap::from_iter([(phi, Some((0, 0)))]) }
    }

    fn of(&mut self, value: ValueId) -> Option<Offset> {
        if let Some(&known) = self.known.get(&value) {
            return known;
        }
        self.known.insert(value, None);
        VALUES.check(self.known.len()).ok()?;
        let offset = self.computed(value);
        self.known.insert(value, offset);
        offset
    }

    fn of_any(&mut self, values: &[ValueId]) -> Option<Offset> {
        let (first, others) = values.split_first()?;
        others.iter().try_fold(self.of(*first)?, |so_far, &value| {
            self.of(value).map(|it| (it.0.min(so_far.0), it.1.max(so_far.1)))
        })
    }

    fn computed(&mut self, value: ValueId) -> Option<Offset> {
        let (evolution, function) = (self.evolution, self.evolution.function);
        let Some(Arithmetic { op, operands: [a, b], .. }) = evolution.arithmetic(value) else {
            return match function.opcode(value)? {
                Opcode::Select => self.of_any(&function.operands(value)[1..]),
                Opcode::Phi if evolution.loop_of_phi(value).is_none() => {
                    self.of_any(&evolution.arrivals(value))
                }
                _ => None,
            };
        };
        let (base, amount) = match op {
            BinOp::Add | BinOp::Sub if let Some(base) = self.of(a) => (base, b),
            BinOp::Add => (self.of(b)?, a),
            _ => return None,
        };
        let (least, greatest) =
            evolution.intervals().range(&evolution.expr(amount)?, Sign::Signed, None);
        let (least, greatest) = (least.to_i128(Sign::Signed)?, greatest.to_i128(Sign::Signed)?);
        Some(match op {
            BinOp::Add => (base.0 + least, base.1 + greatest),
            _ => (base.0 - greatest, base.1 - least),
        })
    }
}

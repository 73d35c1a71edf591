//! Provides what an operation says of its result.

use super::interval::Interval;
use super::{Fact, Knowledge, Limits, Wording};
use crate::affine::{Constraint, Expr, Extremum, Op, Premise};
use crate::mlir::dialect::{
    Application, Declared, LaunchAxis, Operand, Semantics, Width, declared_range,
};
use crate::mlir::sizes::{Given, size};
use crate::mlir::syntax::{At, OpId, Origin, Value};
use crate::prove::Cap;
use crate::prove::bits::Pred;

const BITS: Cap = Cap::new(64, "bits in a value that linear facts describe");
const PARTS: Cap = Cap::new(32, "sizes in a basis, or results of a minimum or maximum");

impl Knowledge<'_> {
    /// The operands that `define` will read.
    pub(super) fn inputs(&self, value: Value) -> Vec<(Value, Width)> {
        let definition = self.tree.definition(value);
        let Origin::Result(_) = definition.origin else { return Vec::new() };
        let id = definition.op;
        let all = |width| {
            self.tree
                .own_tokens(id)
                .filter(|&at| self.tree.is_use(at))
                .map(|at| (at, width))
                .collect()
        };
        let tokens: Vec<(At, Width)> = match self.semantics(id) {
            Semantics::Binary { ty, .. } | Semantics::Cast { from: ty, .. } => all(ty.width),
            Semantics::Select { operands: [_, yes, no], ty } => {
                vec![(*yes, ty.width), (*no, ty.width)]
            }
            Semantics::Apply(_)
            | Semantics::Extreme(..)
            | Semantics::Linearize { .. }
            | Semantics::Delinearize { .. } => all(Width::Index),
            Semantics::Assume(all) => all.iter().map(|&(at, _, width)| (at, width)).collect(),
            &(Semantics::Same { operand } | Semantics::Broadcast { source: operand }) => {
                self.copied(id, operand).map(|width| (operand, width)).into_iter().collect()
            }
            &Semantics::Dim { source, index } => match self.size(id, source, index) {
                Some((user, Operand::Value(at))) if self.paths.may_rely_on(user, at) => {
                    return vec![(self.tree.value(at), Width::Index)];
                }
                _ => Vec::new(),
            },
            _ => Vec::new(),
        };
        let seen = tokens.into_iter().filter(|&(at, _)| self.paths.may_rely_on(id, at));
        seen.map(|(at, width)| (self.tree.value(at), width)).collect()
    }

    pub(super) fn define(&mut self, number: u32) {
        let (value, width) =
            (self.numbers[number as usize].value, self.numbers[number as usize].width);
        let definition = self.tree.definition(value);
        if !BITS.admits(width.bits(64) as usize) {
            return;
        }
        match definition.origin {
            Origin::Result(first) => {
                _ = self.define_result(
                    number,
                    definition.op,
                    first as usize + value.number as usize,
                )
            }
            Origin::Argument if let Semantics::Launch(axes) = self.semantics(definition.op) => {
                _ = self.define_launched(number, definition.op, definition.at, axes)
            }
            Origin::Argument => _ = self.define_counter(number, definition.op, definition.at),
            Origin::Guessed | Origin::Free => return,
        }
        if self.numbers[number as usize].facts.is_empty() {
            self.state_found(number);
        }
        if let Some(declared) = declared_range(self.tree, value) {
            self.state_declared(number, declared);
        }
    }

    fn define_result(&mut self, number: u32, id: OpId, position: usize) -> Option<()> {
        let at = self.tree.op(id).name;
        match self.semantics(id) {
            &Semantics::Constant { value, ty } => {
                let wrapped = |index| {
                    let unused = 128 - ty.width.bits(index);
                    let value = value << unused >> unused;
                    Interval { low: value, high: value }
                };
                self.numbers[number as usize].limits = Limits(self.index_widths.map(wrapped));
            }
            &Semantics::Binary { op, flags, operands, ty } => {
                self.define_binary(number, id, op, flags, operands, ty.width)?
            }
            &Semantics::Cast { op, flags, operand, from, .. } => {
                self.define_cast(number, id, op, flags, operand, from.width)?
            }
            &Semantics::Select { operands, ty } => {
                self.define_select(number, id, operands, ty.width)
            }
            Semantics::Apply(application) => {
                let formula = self.application(id, application)?.exprs.get(position)?.clone();
                self.define_affine(number, at, formula);
            }
            Semantics::Extreme(which, application) => {
                self.define_extreme(number, id, *which, application)?
            }
            Semantics::Linearize { indices, basis, is_disjoint } => {
                self.define_linear(number, id, indices, basis, *is_disjoint)?
            }
            Semantics::Delinearize { index, basis } => {
                self.define_digit(number, id, *index, basis, position)?
            }
            &(Semantics::Same { operand } | Semantics::Broadcast { source: operand }) => {
                let operand = self.read(id, operand, self.copied(id, operand)?);
                self.state_equal(number, at, operand, false);
            }
            &Semantics::Dim { source, index } => {
                if let Some((user, size)) = self.size(id, source, index) {
                    let size = self.operand(user, size, Width::Index);
                    self.state_equal(number, at, size, false);
                }
                if self.numbers[number as usize].limits.low() < 0 {
                    self.state_range(number, at, Limits::between(0, i128::MAX));
                }
            }
            Semantics::Id { range, .. } => self.state_declared(number, *range),
            Semantics::Assume(all) => {
                let &(operand, declared, width) = all.get(position)?;
                let operand = self.read(id, operand, width);
                self.state_equal(number, at, operand, false);
                self.state_declared(number, declared);
            }
            _ => {}
        }
        Some(())
    }

    /// An id of `gpu.launch` is below its size, and a count is that size.
    fn define_launched(
        &mut self,
        number: u32,
        id: OpId,
        at: At,
        axes: &[LaunchAxis],
    ) -> Option<()> {
        let axis = axes.iter().find(|axis| at == axis.id || at == axis.count)?;
        let size = self.read(id, axis.size, Width::Index);
        if at == axis.count {
            self.state_equal(number, at, size, false);
            return Some(());
        }
        let high = self.limits(&size).high().checked_sub(1).filter(|&it| it >= 0)?;
        self.state_range(number, at, Limits::between(0, high));
        if size.as_constant().is_none() {
            let left = Expr::dim(number);
            let below = Constraint::at_least(size.clone() - 1, left.clone()).into();
            self.state(number, below, at, Wording::Compared { left, pred: Pred::Slt, right: size });
        }
        Some(())
    }

    pub(super) fn state(&mut self, number: u32, premise: Premise, at: At, wording: Wording) {
        self.numbers[number as usize].facts.push(Fact::new(premise, at, wording));
    }

    pub(super) fn narrow(&mut self, number: u32, limits: Limits) {
        let known = &mut self.numbers[number as usize].limits;
        *known = known.meet(limits);
    }

    pub(super) fn state_equal(&mut self, number: u32, at: At, formula: Expr, by_flag: bool) {
        let variable = Expr::dim(number);
        self.narrow(number, self.limits(&formula));
        let premise = Constraint::equal(variable.clone(), formula.clone()).into();
        self.state(number, premise, at, Wording::Equals { variable, formula, by_flag });
    }

    /// An affine operation, which is taken not to overflow.
    fn define_affine(&mut self, number: u32, at: At, formula: Expr) {
        self.numbers[number as usize].formula = Some(formula.clone());
        self.state_equal(number, at, formula, false);
    }

    /// States the ends of `limits` that say more than the type.
    pub(super) fn state_range(&mut self, number: u32, at: At, limits: Limits) {
        let variable = Expr::dim(number);
        let narrowest = self.of_type(self.numbers[number as usize].width).0[0];
        let low = i64::try_from(limits.low()).ok().filter(|&low| i128::from(low) > narrowest.low);
        let high =
            i64::try_from(limits.high()).ok().filter(|&high| i128::from(high) < narrowest.high);
        self.narrow(number, limits);
        let above = low.map(|low| Constraint::at_least(variable.clone(), low));
        let below = high.map(|high| Constraint::at_least(high.into(), variable.clone()));
        if low.is_some() || high.is_some() {
            self.state(
                number,
                Premise::all(above.into_iter().chain(below)),
                at,
                Wording::Within { variable, low, high },
            );
        }
    }

    pub(super) fn state_multiple(&mut self, number: u32, at: At, divisor: i64) {
        if divisor > 1 {
            let rest = Expr::binary(Op::Mod, Expr::dim(number), divisor.into());
            self.state(number, Constraint::equal(rest, 0).into(), at, Wording::Stated(""));
        }
    }

    fn state_declared(&mut self, number: u32, declared: Declared) {
        let Declared { least, greatest, divisor, at } = declared;
        let (limits, width) =
            (Limits::between(least, greatest), self.numbers[number as usize].width);
        let fits = declared.fits(width);
        if fits {
            self.state_range(number, at, limits);
        }
        let divisor = if fits {
            divisor
        } else {
            1 << divisor.trailing_zeros().min(width.bits(self.index_widths[0]) - 1)
        };
        self.state_multiple(number, at, divisor.try_into().unwrap_or(1));
    }

    fn define_extreme(
        &mut self,
        number: u32,
        id: OpId,
        which: Extremum,
        application: &Application,
    ) -> Option<()> {
        let results = self.application(id, application)?.exprs;
        PARTS
            .admits(results.len())
            .then(|| self.state_extremum(number, self.tree.op(id).name, which, results))
    }

    pub(super) fn state_extremum(
        &mut self,
        number: u32,
        at: At,
        which: Extremum,
        operands: Vec<Expr>,
    ) {
        let (word, join): (_, fn(Limits, Limits) -> Limits) = match which {
            Extremum::Min => ("min", Limits::least),
            Extremum::Max => ("max", Limits::greatest),
        };
        if let Some(limits) = operands.iter().map(|operand| self.limits(operand)).reduce(join) {
            self.narrow(number, limits);
        }
        let variable = Expr::dim(number);
        for premise in Premise::extremum(&variable, which, &operands) {
            self.state(
                number,
                premise,
                at,
                Wording::Extreme { variable: variable.clone(), word, operands: operands.clone() },
            );
        }
    }

    /// The sizes of all digits but the first, whose own size takes no part in the computation.
    fn inner_sizes(&mut self, id: OpId, basis: &[Operand], digits: usize) -> Option<Vec<Expr>> {
        let outer = (basis.len() + 1)
            .checked_sub(digits)
            .filter(|&outer| outer <= 1 && digits > 0 && PARTS.admits(digits))?;
        Some(basis[outer..].iter().map(|&size| self.operand(id, size, Width::Index)).collect())
    }

    fn define_linear(
        &mut self,
        number: u32,
        id: OpId,
        indices: &[At],
        basis: &[Operand],
        is_disjoint: bool,
    ) -> Option<()> {
        let (sizes, at) = (self.inner_sizes(id, basis, indices.len())?, self.tree.op(id).name);
        let digits: Vec<Expr> =
            indices.iter().map(|&index| self.read(id, index, Width::Index)).collect();
        let inner = || digits[1..].iter().cloned().zip(sizes.iter().cloned());
        self.define_affine(
            number,
            at,
            inner().fold(digits[0].clone(), |sum, (digit, size)| sum * size + digit),
        );
        if is_disjoint && !sizes.is_empty() {
            let fits = inner().flat_map(|(digit, size)| {
                [Constraint::at_least(digit.clone(), 0), Constraint::at_least(size - 1, digit)]
            });
            self.state(number, Premise::all(fits), at, Wording::Stated("and"));
        }
        Some(())
    }

    fn define_digit(
        &mut self,
        number: u32,
        id: OpId,
        index: At,
        basis: &[Operand],
        position: usize,
    ) -> Option<()> {
        let sizes = self.inner_sizes(id, basis, self.tree.result_count(id) as usize)?;
        let product = |a: Expr, b: Expr| {
            let folded = a.as_constant().zip(b.as_constant()).and_then(|(a, b)| a.checked_mul(b));
            folded.map_or_else(|| a * b, Expr::from)
        };
        let mut digit = self.read(id, index, Width::Index);
        if let Some(stride) = sizes.get(position..)?.iter().cloned().reduce(product) {
            digit = Expr::binary(Op::FloorDiv, digit, stride);
        }
        if let Some(size) = position.checked_sub(1).map(|before| sizes[before].clone()) {
            digit = Expr::binary(Op::Mod, digit, size);
        }
        self.define_affine(number, self.tree.op(id).name, digit);
        Some(())
    }

    /// The width of an operand that is the operation's result in every lane.
    fn copied(&self, id: OpId, operand: At) -> Option<Width> {
        let ty = self.body.type_at(operand)?;
        let is_copy = ty.shaped().is_none() || matches!(self.semantics(id), Semantics::Same { .. });
        ty.width().filter(|_| is_copy)
    }

    /// One size of a shaped value, as a number or as an operand of the operation that gives it.
    fn size(&self, id: OpId, source: At, index: At) -> Option<(OpId, Operand)> {
        let &Semantics::Constant { value, .. } = self.semantics(self.definer(id, index)?) else {
            return None;
        };
        match size(&self.paths, id, source, usize::try_from(value).ok()?)? {
            Given::By(_, Operand::Literal(size)) if i32::try_from(size).is_err() => None,
            Given::By(user, size) => Some((user, size)),
            _ => None,
        }
    }
}

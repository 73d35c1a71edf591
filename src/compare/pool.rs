//! The values that a form may use, what using them costs, and the expressions over them.

use std::cell::OnceCell;
use std::ops::BitOr;

use super::constants::{Constants, in_sight};
use super::{Cone, Form, Lanes};
use crate::prove::bits::{BinOp, Int, Op, Sign, UnOp, post_order};

/// What a form takes from the cone.
#[derive(Clone, Copy, Default)]
pub struct Use {
    /// The set of instructions that stay alive for its sake.
    pub keeps: u64,
    /// The set of variables.
    pub support: u64,
    /// The longest chain of instructions that leads to one of the values.
    pub depth: u32,
}

/// A value of the cone, or an expression over some.
#[derive(Clone)]
pub struct Part {
    pub form: Form,
    pub width: u32,
    pub address_space: Option<u32>,
    pub uses: Use,
}

pub struct Pool<'a> {
    cone: &'a Cone,
    /// The cheapest first. The root is not among them.
    pub values: Vec<Part>,
    pub root: Use,
    /// The operators of the root's terms.
    ops: OnceCell<Vec<(Op, bool)>>,
    in_sight: OnceCell<Vec<Lanes<Int>>>,
    constants: Vec<(u32, OnceCell<Constants>)>,
}

impl Use {
    pub fn of(parts: &[&Part]) -> Self {
        parts.iter().fold(Self::default(), |uses, part| uses | part.uses)
    }
}

impl BitOr for Use {
    type Output = Self;

    fn bitor(self, other: Self) -> Self {
        Self {
            keeps: self.keeps | other.keeps,
            support: self.support | other.support,
            depth: self.depth.max(other.depth),
        }
    }
}

impl Part {
    pub fn is_integer(&self) -> bool {
        self.address_space.is_none()
    }

    pub fn is_like(&self, other: &Self) -> bool {
        (self.width, self.address_space) == (other.width, other.address_space)
    }

    pub fn constant(lanes: &Lanes<Int>) -> Self {
        let (form, width) = (Form::Constant(lanes.clone()), lanes[0].width());
        Self { form, width, address_space: None, uses: Use::default() }
    }

    pub fn apply<const N: usize>(op: Op, width: u32, operands: [&Self; N]) -> Self {
        let uses = Use::of(&operands);
        let form = Form::apply(op, width, operands.map(|operand| operand.form.clone()));
        Self { form, width, address_space: None, uses }
    }

    /// Its truncation, or both its extensions.
    pub fn casts(&self, width: u32) -> impl Iterator<Item = Self> {
        let ops = [Op::Trunc, Op::Extend(Sign::Unsigned), Op::Extend(Sign::Signed)];
        let fits = move |op: &Op| op.accepts(width, &[self.width]);
        ops.into_iter().filter(fits).map(move |op| Self::apply(op, width, [self]))
    }
}

impl<'a> Pool<'a> {
    /// `supports` are the sets of variables of the cone's values.
    pub fn new(cone: &'a Cone, supports: &[u64]) -> Self {
        let mut uses: Vec<Use> = Vec::with_capacity(cone.values.len());
        for (index, value) in cone.values.iter().enumerate() {
            let below = value.operands.iter().fold(Use::default(), |all, &at| all | uses[at]);
            uses.push(Use {
                keeps: below.keeps | u64::from(value.is_freed) << index,
                support: supports[index],
                depth: below.depth + u32::from(!value.operands.is_empty()),
            });
        }
        let root = uses.pop().expect("a cone has a root");
        let part = |(index, uses): (usize, Use)| {
            let value = &cone.values[index];
            let (width, address_space) = (value.lanes.first()?.width(), value.address_space);
            Some(Part { form: Form::Value(index), width, address_space, uses })
        };
        let mut values: Vec<Part> = uses.into_iter().enumerate().filter_map(part).collect();
        values.sort_by_key(|part| (part.uses.keeps.count_ones(), part.uses.depth));
        let mut widths: Vec<u32> = values.iter().map(|part| part.width).collect();
        widths.push(cone.width());
        widths.sort_unstable();
        widths.dedup();
        let constants = widths.into_iter().map(|width| (width, OnceCell::new())).collect();
        Self { cone, values, root, ops: OnceCell::new(), in_sight: OnceCell::new(), constants }
    }

    /// The integers that are no conditions.
    pub fn numbers(&self) -> impl Iterator<Item = &Part> + Clone {
        self.values.iter().filter(|part| part.is_integer() && part.width > 1)
    }

    pub fn conditions(&self) -> impl Iterator<Item = &Part> + Clone {
        self.values.iter().filter(|part| part.is_integer() && part.width == 1)
    }

    /// The widths of the values, the root's too.
    pub fn widths(&self) -> impl Iterator<Item = u32> {
        self.constants.iter().map(|entry| entry.0)
    }

    /// `width` is one of `widths`.
    pub fn constants(&self, width: u32) -> &Constants {
        let entry = self.constants.iter().find(|entry| entry.0 == width);
        let seen = self.in_sight.get_or_init(|| in_sight(self.cone));
        let make = || Constants::new(seen, width, self.widths());
        entry.expect("a value has this width").1.get_or_init(make)
    }

    /// Whether the root is computed with an operator that passes `test`, which is also told whether
    /// its last operand is a constant.
    pub fn has(&self, test: impl Fn(Op, bool) -> bool) -> bool {
        let ops = self.ops.get_or_init(|| {
            let terms = post_order(self.cone.root().lanes.first()).into_iter();
            terms
                .filter_map(|it| Some((it.op(), it.args().last()?.as_constant().is_some())))
                .collect()
        });
        ops.iter().any(|&(op, has_constant)| test(op, has_constant))
    }

    /// Whether the root is computed with the outermost operator of `part`.
    pub fn has_like(&self, part: &Part) -> bool {
        matches!(part.form, Form::Apply { op, .. } if self.has(|it, _| it == op))
    }

    /// The binary operators worth trying. A product or a shift is harder to read than a sum, so it
    /// is offered only in place of its like.
    pub fn operators(&self, with_constant: bool) -> impl Iterator<Item = BinOp> + Clone + use<> {
        use BinOp::*;
        let scales = |op| matches!(op, Op::Binary(op) if op == Mul || op.is_shift());
        let has_scaling = self.has(|op, is_constant| scales(op) && (with_constant || !is_constant));
        let has_product = self.has(|op, _| matches!(op, Op::Binary(Mul)));
        let has_sums = with_constant && self.has(|op, it| op == Op::Binary(Add) && !it);
        let dear = [(Shl, has_sums), (LShr, false), (AShr, false)];
        let dear = dear.map(|(op, is_wanted)| (has_scaling || is_wanted).then_some(op));
        let product = (has_product || has_sums).then_some(Mul);
        [Add, Sub, Xor, And, Or].into_iter().chain(dear.into_iter().flatten()).chain(product)
    }

    /// `a op b` and `b op a`, for each operator.
    pub fn combinations<'p>(
        &self,
        a: &'p Part,
        b: &'p Part,
    ) -> impl Iterator<Item = Part> + use<'p> {
        let has_extreme = self.has(|op, _| matches!(op, Op::Min(_) | Op::Max(_)));
        let extremes = self.extremes().filter(move |_| has_extreme);
        self.operators(false).map(Op::Binary).chain(extremes).flat_map(move |op| {
            let is_ordered = matches!(op, Op::Binary(op) if !op.is_commutative());
            let orders = [[a, b], [b, a]].into_iter().take(1 + usize::from(is_ordered));
            orders.map(move |operands| Part::apply(op, a.width, operands))
        })
    }

    /// `a op k` and `k op a`, for each operator and each of `constants` that it has a use for.
    pub fn with_constants<'p>(
        &self,
        a: &'p Part,
        constants: &'p [Lanes<Int>],
    ) -> impl Iterator<Item = Part> + use<'p> {
        let shifts_constants = self.operators(false).any(BinOp::is_shift);
        let operators = self.operators(true);
        constants.iter().flat_map(move |lanes| {
            let k = Part::constant(lanes);
            let is_zero = lanes.iter().all(|k| k.is_zero());
            let is_amount = lanes.iter().all(|k| k.shift_amount() < k.width());
            let orders = operators.clone().flat_map(|op| [(op, false), (op, true)]);
            let useful = orders.filter(move |&(op, is_reversed)| match is_reversed {
                false => !is_zero && op != BinOp::Sub && (is_amount || !op.is_shift()),
                true => op == BinOp::Sub || op.is_shift() && shifts_constants && !is_zero,
            });
            useful.map(move |(op, is_reversed)| {
                Part::apply(Op::Binary(op), a.width, if is_reversed { [&k, a] } else { [a, &k] })
            })
        })
    }

    /// The overflow bits of two numbers, each two instructions. That of an unsigned sum or difference
    /// is no simpler than a compare.
    pub fn overflows<'p>(&self, a: &'p Part, b: &'p Part) -> impl Iterator<Item = Part> + use<'p> {
        use {BinOp::*, Sign::*};
        let kinds = [(Mul, Unsigned), (Mul, Signed), (Add, Signed), (Sub, Signed)];
        let is_wanted = |(op, sign)| {
            let bit = Op::Overflows(op, sign);
            (self.cone.vocabulary.has(bit) && self.has(|it, _| it == Op::Binary(op))).then_some(bit)
        };
        kinds.map(is_wanted).into_iter().flatten().flat_map(move |op| {
            let orders = if op == Op::Overflows(Sub, Signed) { 2 } else { 1 };
            [[a, b], [b, a]].into_iter().take(orders).map(move |it| Part::apply(op, 1, it))
        })
    }

    /// The minima and maxima.
    pub fn extremes(&self) -> impl Iterator<Item = Op> + use<> {
        let vocabulary = self.cone.vocabulary;
        let ops = Sign::BOTH.into_iter().flat_map(|sign| [Op::Min(sign), Op::Max(sign)]);
        ops.filter(move |&op| vocabulary.has(op))
    }

    /// The intrinsics of one operand.
    pub fn measures<'p>(&self, a: &'p Part) -> impl Iterator<Item = Part> + use<'p> {
        let vocabulary = self.cone.vocabulary;
        let ops = [Op::Unary(UnOp::Ctpop), Op::Abs].into_iter();
        ops.filter(move |&op| vocabulary.has(op)).map(|op| Part::apply(op, a.width, [a]))
    }
}

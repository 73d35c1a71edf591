//! Interned terms. A constructor builds exactly what it is asked for and simplifies nothing, so a
//! term mirrors the instructions that it came from.

mod op;
mod walk;

use std::fmt;

use smallvec::SmallVec;

pub use op::{BinOp, Flags, Op, Pred, Sign, UnOp, Var};
pub use walk::{Rewriter, post_order, variables};

use super::{Int, MAX_WIDTH};
use crate::intern::Interned;

/// An integer expression. On each input it is a number, poison or undefined behaviour.
///
/// Undefined behaviour in an operand spreads to the whole term, since the operand was executed.
/// Only `branch`, `is_not_poison` and `holds` stop it.
#[derive(Clone, PartialEq, Eq, Hash)]
pub struct Term(Interned<Node>);

#[derive(PartialEq, Eq, Hash)]
struct Node {
    op: Op,
    flags: Flags,
    width: u32,
    depth: u32,
    args: SmallVec<[Term; 3]>,
}

impl Term {
    /// Any operator. It panics unless the widths fit: see `Op::accepts`.
    pub fn new(op: Op, flags: Flags, width: u32, args: &[&Term]) -> Self {
        let widths: SmallVec<[u32; 3]> = args.iter().map(|arg| arg.width()).collect();
        assert!(op.accepts(width, &widths), "{op} cannot make i{width} of widths {widths:?}");
        let depth = args.iter().map(|arg| arg.depth() + 1).max().unwrap_or(0);
        let args = args.iter().map(|&arg| arg.clone()).collect();
        Self(Interned::new(Node { op, flags, width, depth, args }))
    }

    pub fn constant(value: Int) -> Self {
        Self::new(Op::Const(value), Flags::NONE, value.width(), &[])
    }

    /// The constant that `value` wraps to.
    pub fn int(width: u32, value: i128) -> Self {
        Self::constant(Int::from_i128(width, value))
    }

    pub fn bool(value: bool) -> Self {
        Self::constant(Int::from_bool(value))
    }

    pub fn variable(var: Var) -> Self {
        Self::new(Op::Var(var), Flags::NONE, var.width, &[])
    }

    pub fn poison(width: u32) -> Self {
        Self::new(Op::Poison, Flags::NONE, width, &[])
    }

    pub fn binary(&self, op: BinOp, flags: Flags, other: &Self) -> Self {
        Self::new(Op::Binary(op), flags, self.width(), &[self, other])
    }

    pub fn unary(&self, op: UnOp, flags: Flags) -> Self {
        Self::new(Op::Unary(op), flags, self.width(), &[self])
    }

    /// `icmp` without `samesign`; `with_flags` adds it.
    pub fn compare(&self, pred: Pred, other: &Self) -> Self {
        Self::new(Op::Compare(pred), Flags::NONE, 1, &[self, other])
    }

    pub fn trunc(&self, width: u32, flags: Flags) -> Self {
        Self::new(Op::Trunc, flags, width, &[self])
    }

    /// `zext`, which may be `nneg`, or `sext`.
    pub fn extend(&self, sign: Sign, width: u32, flags: Flags) -> Self {
        Self::new(Op::Extend(sign), flags, width, &[self])
    }

    /// Truncates, extends or leaves as it is.
    pub fn resize(&self, sign: Sign, width: u32) -> Self {
        match width.cmp(&self.width()) {
            std::cmp::Ordering::Less => self.trunc(width, Flags::NONE),
            std::cmp::Ordering::Equal => self.clone(),
            std::cmp::Ordering::Greater => self.extend(sign, width, Flags::NONE),
        }
    }

    /// Both arms were executed: poison comes from the chosen one, undefined behaviour from either.
    pub fn select(&self, yes: &Self, no: &Self) -> Self {
        Self::new(Op::Select, Flags::NONE, yes.width(), &[self, yes, no])
    }

    /// A `select` that executes only the chosen arm, as a `phi` does.
    pub fn branch(&self, yes: &Self, no: &Self) -> Self {
        Self::new(Op::Branch, Flags::NONE, yes.width(), &[self, yes, no])
    }

    /// This, or `choice` where this is poison. Each `freeze` instruction needs a variable of its
    /// own, never poison, as its choice.
    pub fn freeze(&self, choice: &Self) -> Self {
        Self::new(Op::Freeze, Flags::NONE, self.width(), &[self, choice])
    }

    pub fn min(&self, sign: Sign, other: &Self) -> Self {
        Self::new(Op::Min(sign), Flags::NONE, self.width(), &[self, other])
    }

    pub fn max(&self, sign: Sign, other: &Self) -> Self {
        Self::new(Op::Max(sign), Flags::NONE, self.width(), &[self, other])
    }

    /// This where `condition` is true, and poison where it is false or poison.
    pub fn poison_unless(&self, condition: &Self) -> Self {
        Self::new(Op::PoisonUnless, Flags::NONE, self.width(), &[self, condition])
    }

    /// Whether this is defined and not poison. Always true or false.
    pub fn is_not_poison(&self) -> Self {
        Self::new(Op::IsNotPoison, Flags::NONE, 1, &[self])
    }

    /// Whether this condition is defined, not poison and true. Always true or false.
    pub fn holds(&self) -> Self {
        Self::new(Op::Holds, Flags::NONE, 1, &[self])
    }

    /// The sum, or poison unless this, read as unsigned, plus `offset`, read as signed, is an unsigned
    /// number: `nusw`.
    pub fn add_signed_offset(&self, offset: &Self) -> Self {
        // Flipping the top bit turns the unsigned order into the signed one.
        let top = Self::constant(Int::least(self.width(), Sign::Signed));
        let flip = |term: &Self| term.binary(BinOp::Xor, Flags::NONE, &top);
        flip(&flip(self).binary(BinOp::Add, Flags::NSW, offset))
    }

    /// Flips every bit.
    pub fn not(&self) -> Self {
        self.binary(BinOp::Xor, Flags::NONE, &Self::int(self.width(), -1))
    }

    /// Holds exactly where each of the conditions holds.
    pub fn all_of(conditions: impl IntoIterator<Item = Self>) -> Self {
        let both = |a: Self, b: Self| a.binary(BinOp::And, Flags::NONE, &b);
        conditions.into_iter().reduce(both).unwrap_or_else(|| Self::bool(true))
    }

    /// The same operator with these flags in place of its own.
    pub fn with_flags(&self, flags: Flags) -> Self {
        if flags == self.flags() { self.clone() } else { self.rebuilt(flags, self.args()) }
    }

    /// The same operator on other operands.
    pub fn with_args(&self, args: &[Self]) -> Self {
        if args == self.args() { self.clone() } else { self.rebuilt(self.flags(), args) }
    }

    fn rebuilt(&self, flags: Flags, args: &[Self]) -> Self {
        let args: SmallVec<[&Self; 3]> = args.iter().collect();
        Self::new(self.op(), flags, self.width(), &args)
    }

    pub fn op(&self) -> Op {
        self.0.op
    }

    pub fn flags(&self) -> Flags {
        self.0.flags
    }

    pub fn width(&self) -> u32 {
        self.0.width
    }

    pub fn args(&self) -> &[Self] {
        &self.0.args
    }

    /// The longest chain of operators down to a leaf; 0 for a leaf. Takes constant time.
    pub fn depth(&self) -> u32 {
        self.0.depth
    }

    pub fn as_constant(&self) -> Option<Int> {
        if let Op::Const(value) = self.0.op { Some(value) } else { None }
    }

    pub fn as_variable(&self) -> Option<Var> {
        if let Op::Var(var) = self.0.op { Some(var) } else { None }
    }
}

impl Op {
    /// Whether it makes a result of `width` bits from operands of these widths.
    pub fn accepts(self, width: u32, args: &[u32]) -> bool {
        use BinOp::{Add, Mul, Shl, Sub};
        let all = |count| args.len() == count && args.iter().all(|&arg| arg == width);
        let alike = matches!(args, [a, b] if a == b);
        (1..=MAX_WIDTH).contains(&width)
            && match self {
                Self::Const(value) => all(0) && value.width() == width,
                Self::Var(var) => all(0) && var.width == width,
                Self::Poison => all(0),
                Self::Unary(UnOp::Bswap) => all(1) && width.is_multiple_of(8),
                Self::Unary(_) | Self::Abs => all(1),
                Self::Binary(_) | Self::Freeze | Self::Min(_) | Self::Max(_) => all(2),
                Self::Saturating(op, _) => all(2) && matches!(op, Add | Sub | Shl),
                Self::Overflows(op, _) => alike && width == 1 && matches!(op, Add | Sub | Mul),
                Self::Compare(_) => alike && width == 1,
                Self::ThreeWay(_) => alike && width >= 2,
                Self::Trunc => matches!(args, &[from] if from > width),
                Self::Extend(_) => matches!(args, &[from] if from < width),
                Self::Select | Self::Branch => args == [1, width, width],
                Self::FunnelLeft | Self::FunnelRight => all(3),
                Self::PoisonUnless => args == [width, 1],
                Self::IsNotPoison => args.len() == 1 && width == 1,
                Self::Holds => args == [1] && width == 1,
            }
    }
}

/// An S-expression such as `(ult (add nuw v0:8 1:8) v1:8?)`, where `?` marks "may be poison".
impl fmt::Debug for Term {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        // A shared DAG can be exponentially long as text.
        const MOST_NODES: u32 = 2000;
        fn write(term: &Term, left: &mut u32, f: &mut fmt::Formatter<'_>) -> fmt::Result {
            let (op, width) = (term.op(), term.width());
            match op {
                Op::Var(var) if var.may_be_poison => return write!(f, "{op}:{width}?"),
                Op::Var(_) | Op::Const(_) | Op::Poison => return write!(f, "{op}:{width}"),
                _ if *left == 0 => return f.write_str("..."),
                Op::Trunc | Op::Extend(_) | Op::ThreeWay(_) => write!(f, "({op}:{width}")?,
                _ => write!(f, "({op}")?,
            }
            *left -= 1;
            term.flags().iter().try_for_each(|flag| write!(f, " {flag}"))?;
            for arg in term.args() {
                f.write_str(" ")?;
                write(arg, left, f)?;
            }
            f.write_str(")")
        }
        write(self, &mut { MOST_NODES }, f)
    }
}

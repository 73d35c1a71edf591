//! Local identities. Each looks at a node and its operands, so none recurses along a chain.

use super::{Graph, Id, Kind, Node};
use crate::prove::bits::semantics::Algebra;
use crate::prove::bits::{BinOp, Int, Sign, UnOp};

impl Graph {
    /// A simpler node of the same value. Not all operands of `node` are constant.
    pub(super) fn rewrite(&mut self, node: Node) -> Option<Id> {
        let [a, b, c] = node.args;
        match node.kind {
            Kind::Binary(op) => match self.as_constant(b) {
                Some(constant) => self.with_constant(op, a, constant),
                None => self.of_two_words(op, a, b),
            },
            Kind::Unary(op @ (UnOp::Bswap | UnOp::BitReverse)) => {
                (self[a].kind == Kind::Unary(op)).then_some(self[a].args[0])
            }
            Kind::Resize(sign) => self.resize_again(sign, node.width, a),
            Kind::Equal => self.rewrite_equal(a, b),
            Kind::Less(sign) => self.rewrite_less(sign, a, b),
            Kind::Choose => self.rewrite_choose(a, b, c),
            _ => None,
        }
    }

    /// `x` and `C`, if `id` is `x op C`.
    fn split(&self, id: Id, op: BinOp) -> Option<(Id, Int)> {
        let Node { kind, args: [x, constant, _], .. } = self[id];
        (kind == Kind::Binary(op)).then_some((x, self.as_constant(constant)?))
    }

    /// `x`, if `id` is `not x`.
    pub fn negated(&self, id: Id) -> Option<Id> {
        self.split(id, BinOp::Xor).filter(|(_, mask)| mask.is_all_ones()).map(|(x, _)| x)
    }

    /// `x` and the kind of extension, if `id` extends `x`.
    fn extended(&self, id: Id) -> Option<(Id, Sign)> {
        let Node { kind: Kind::Resize(sign), width, args: [x, ..] } = self[id] else { return None };
        (self[x].width < width).then_some((x, sign))
    }

    pub(super) fn binary_with(&mut self, op: BinOp, a: Id, constant: Int) -> Id {
        let constant = self.constant(constant);
        self.binary(op, &a, &constant)
    }

    pub fn equal_to(&mut self, a: Id, constant: Int) -> Id {
        let constant = self.constant(constant);
        self.equal(&a, &constant)
    }

    fn with_constant(&mut self, op: BinOp, a: Id, c: Int) -> Option<Id> {
        use BinOp::*;
        let width = c.width();
        Some(match op {
            Add | Sub | Or | Xor | Shl | LShr | AShr | URem | SRem if c.is_zero() => a,
            Mul | And | UDiv | SDiv if c.is_zero() => self.constant(c),
            Mul | UDiv | SDiv if c.is_one() => a,
            And if c.is_all_ones() => a,
            Or if c.is_all_ones() => self.constant(c),
            Shl | LShr if c.shift_amount() == width => self.constant(Int::zero(width)),
            URem | SRem if c.is_one() => self.constant(Int::zero(width)),
            Add | Sub if width == 1 => self.not(&a),
            UDiv if c.is_power_of_two() => {
                self.binary_with(LShr, a, Int::new(width, c.trailing_zeros().into()))
            }
            URem if c.is_power_of_two() => self.binary_with(And, a, c.offset(-1)),
            // x & (2^k - 1) = zext(trunc x), where arithmetic modulo 2^k shows.
            And if c.offset(1).is_power_of_two() => {
                let low = self.resize(Sign::Unsigned, c.count_ones(), &a);
                self.resize(Sign::Unsigned, width, &low)
            }
            // (x op C1) op C2 = x op (C1 op C2)
            And | Or | Xor => {
                let (x, inner) = self.split(a, op)?;
                self.binary_with(op, x, inner.binary(op, c))
            }
            // (x >> k) << k = x & -2^k
            Shl => {
                let (x, inner) = self.split(a, LShr).or_else(|| self.split(a, AShr))?;
                let high = Int::all_ones(width).binary(Shl, c);
                (inner == c).then(|| self.binary_with(And, x, high))?
            }
            _ => return None,
        })
    }

    fn of_two_words(&mut self, op: BinOp, a: Id, b: Id) -> Option<Id> {
        use BinOp::*;
        let is_opposite = self.negated(b) == Some(a);
        Some(match op {
            Add | Sub if self[a].width == 1 => self.binary(Xor, &a, &b),
            Mul if self[a].width == 1 => self.and(&a, &b),
            And | Or if a == b => a,
            Xor | URem | SRem if a == b => self.number(&a, 0),
            And if is_opposite => self.number(&a, 0),
            Or | Xor if is_opposite => self.number(&a, -1),
            // (x ^ y) ^ y = x
            Xor if self[b].kind == Kind::Binary(Xor) => self.other_operand(b, a)?,
            _ => return None,
        })
    }

    fn other_operand(&self, id: Id, operand: Id) -> Option<Id> {
        let [x, y, _] = self[id].args;
        if x == operand { Some(y) } else { (y == operand).then_some(x) }
    }

    fn resize_again(&mut self, sign: Sign, width: u32, a: Id) -> Option<Id> {
        let Node { kind: Kind::Resize(inner), width: middle, args: [x, ..] } = self[a] else {
            return None;
        };
        let extends = self[x].width < middle;
        let merges = width < middle || extends && (inner == sign || inner == Sign::Unsigned);
        merges.then(|| self.resize(inner, width, &x))
    }

    fn rewrite_equal(&mut self, a: Id, b: Id) -> Option<Id> {
        if a == b {
            return Some(Id::TRUE);
        }
        if self[a].width == 1 {
            let differ = self.binary(BinOp::Xor, &a, &b);
            return Some(self.not(&differ));
        }
        if let Some(c) = self.as_constant(b) {
            return self.rewrite_equal_to(a, c);
        }
        // x = x & C  iff  x & ~C = 0
        if let Some((_, mask)) = self.split(b, BinOp::And).filter(|&(x, _)| x == a) {
            let rest = self.binary_with(BinOp::And, a, !mask);
            return Some(self.equal_to(rest, Int::zero(mask.width())));
        }
        let ((x, sign), (y, other)) = (self.extended(a)?, self.extended(b)?);
        (sign == other && self[x].width == self[y].width).then(|| self.equal(&x, &y))
    }

    fn rewrite_equal_to(&mut self, a: Id, c: Int) -> Option<Id> {
        if let Some((x, sign)) = self.extended(a) {
            let narrow = c.resize(sign, self[x].width);
            let fits = narrow.resize(sign, c.width()) == c;
            return Some(if fits { self.equal_to(x, narrow) } else { Id::FALSE });
        }
        // x ^ y = 0  iff  x = y
        let Node { kind, args: [x, y, _], .. } = self[a];
        let is_free = self.as_constant(y).is_none();
        (kind == Kind::Binary(BinOp::Xor) && is_free && c.is_zero()).then(|| self.equal(&x, &y))
    }

    fn rewrite_less(&mut self, sign: Sign, a: Id, b: Id) -> Option<Id> {
        let width = self[a].width;
        let (least, greatest) = (Int::least(width, sign), Int::greatest(width, sign));
        let (left, right) = (self.as_constant(a), self.as_constant(b));
        if a == b || right == Some(least) || left == Some(greatest) {
            return Some(Id::FALSE);
        }
        // Next to an end of the order, a compare is an equality.
        if left == Some(least) || right == Some(greatest) {
            let equal = self.equal(&a, &b);
            return Some(self.not(&equal));
        }
        if right == Some(least.offset(1)) {
            return Some(self.equal_to(a, least));
        }
        if left == Some(greatest.offset(-1)) {
            return Some(self.equal_to(b, greatest));
        }
        // C < x  iff  not x < C + 1
        let next = self.constant(left?.offset(1));
        let below = self.less(sign, &b, &next);
        Some(self.not(&below))
    }

    fn rewrite_choose(&mut self, condition: Id, yes: Id, no: Id) -> Option<Id> {
        if let Some(inverse) = self.negated(condition) {
            return Some(self.choose(&inverse, &no, &yes));
        }
        Some(match (condition, yes, no) {
            (Id::TRUE, ..) => yes,
            (Id::FALSE, ..) => no,
            (_, Id::TRUE, _) => self.or(&condition, &no),
            (_, _, Id::FALSE) => self.and(&condition, &yes),
            (_, Id::FALSE, _) => {
                let otherwise = self.not(&condition);
                self.and(&otherwise, &no)
            }
            (_, _, Id::TRUE) => {
                let otherwise = self.not(&condition);
                self.or(&otherwise, &yes)
            }
            _ => return None,
        })
    }
}

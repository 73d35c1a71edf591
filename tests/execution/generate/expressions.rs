//! Affine expressions, with identities and their near misses planted in them.

use super::Builder;
use crate::program::Operator::{Add, CeilDiv, FloorDiv, Mod, Mul, Sub};
use crate::program::{Expr, Map};

impl Builder {
    pub(super) fn variable(&mut self, map: &Map) -> Expr {
        Expr::Variable(self.rng.usize(..map.dimensions + map.symbols))
    }

    /// A factor or a divisor.
    fn scale(&mut self, map: &Map) -> Expr {
        match map.symbols > 0 && self.one_in(5) {
            true => Expr::Variable(map.dimensions + self.rng.usize(..map.symbols)),
            false => Expr::Number(self.size()),
        }
    }

    /// A number that the machine can run at 32 bits, most of the time.
    pub(super) fn offset(&mut self) -> Expr {
        let number = self.number();
        Expr::Number(if self.one_in(4) { number % (1 << 40) } else { number % 1024 })
    }

    pub(super) fn expr(&mut self, map: &Map, depth: u32) -> Expr {
        if depth == 0 {
            return self.variable(map);
        }
        let inner = self.rng.u32(..depth);
        let a = self.expr(map, inner);
        match self.rng.u32(..12) {
            0 => a.with(self.one_of(&[Add, Sub]), &self.offset()),
            1 | 2 => a.with(self.one_of(&[Add, Add, Sub]), &self.expr(map, depth - 1)),
            3 => a.with(Mul, &self.scale(map)),
            4 | 5 => a.with(self.one_of(&[FloorDiv, CeilDiv, Mod, Mod]), &self.scale(map)),
            6 => Expr::Negated(Box::new(a)),
            _ => self.identity(map, &a),
        }
    }

    fn identity(&mut self, map: &Map, a: &Expr) -> Expr {
        let (b, k, other) = (self.variable(map), self.scale(map), self.scale(map));
        // Where an identity needs the same number twice, a near miss has another.
        let same = if self.one_in(4) { other.clone() } else { k.clone() };
        let multiple = match (&k, &other) {
            (Expr::Number(k), Expr::Number(other)) => Expr::Number(k * other),
            _ => k.with(Mul, &other),
        };
        let divide = self.one_of(&[FloorDiv, FloorDiv, CeilDiv, Mod]);
        let (quotient, remainder) = (a.with(FloorDiv, &k), a.with(Mod, &k));
        match self.rng.u32(..13) {
            0 => quotient.with(Mul, &same).with(Add, &remainder),
            1 => a.with(Sub, &quotient.with(Mul, &same)),
            2 => a.with(divide, &k).with(self.one_of(&[divide, FloorDiv]), &other),
            3 => a.with(Mul, &multiple).with(Add, &b).with(divide, &same),
            4 => a.with(Mul, &k).with(Add, &b.with(Mod, &same)).with(divide, &multiple),
            5 => a.with(Add, &same).with(Sub, &Expr::Number(1)).with(FloorDiv, &k),
            6 => a.with(Mod, &multiple).with(divide, &same),
            7 => a.with(Mul, &other).with(Add, &quotient),
            8 => remainder.with(Mul, &other).with(Add, &quotient),
            9 => a.with(Mul, &k).with(self.one_of(&[Add, Sub]), &b.with(Mul, &same)),
            10 => a.with(Add, &b).with(Sub, a),
            11 => quotient.with(Add, &b).with(divide, &other),
            _ => a.with(Add, &b).with(divide, &k),
        }
    }
}

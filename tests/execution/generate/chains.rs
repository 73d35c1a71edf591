//! Chains of integer operations that cancel, and their near misses.

use super::{Builder, Role};
use crate::program::Binary::{self, *};
use crate::program::{Kind, Op, Type, Value};

impl Builder {
    pub(super) fn by(&mut self, binary: Binary, value: Value, number: i128) -> Value {
        let number = self.constant(self.function.ty(value), number);
        self.binary(binary, value, number)
    }

    /// The same value in most runs: through a bound, or there and back through another type.
    fn detour(&mut self, value: Value) -> Value {
        match self.rng.u32(..8) {
            0 => {
                let (binary, bound) = (self.one_of(&[MinS, MinU]), self.size());
                self.by(binary, value, bound)
            }
            1 => {
                let (ty, to) = (self.function.ty(value), self.cast_type());
                let signs = [self.rng.bool(), self.rng.bool()];
                let there = self.cast(value, to, signs[0]);
                self.cast(there, ty, signs[1])
            }
            2 | 3 if self.is_downstream && self.function.ty(value) == Type::Index => {
                self.passed_through(value)
            }
            _ => value,
        }
    }

    pub(super) fn chain(&mut self) {
        let habits = (self.prefers_arith, self.has_flags);
        (self.prefers_arith, self.has_flags) = (!self.one_in(4), self.one_in(3));
        let ty = self.any_type();
        let mut t = if self.rng.bool() { self.value(ty) } else { self.small_index() };
        t = self.cast(t, ty, true);
        let (size, bits) = (self.size() % 61 + 1, self.rng.i128(1..5));
        // Where an identity needs the same number twice, a near miss has another.
        let miss = i128::from(self.one_in(5));
        let [div, rem] = self.one_of(&[
            [DivU, RemU],
            [DivU, RemU],
            [DivS, RemS],
            [DivS, RemU],
            [FloorDivS, RemS],
        ]);
        let result = match self.rng.u32(..7) {
            0 | 1 => {
                let quotient = self.by(div, t, size);
                let quotient = self.detour(quotient);
                let (high, low) = (self.by(Mul, quotient, size), self.by(rem, t, size + miss));
                if self.one_in(4) { self.binary(Sub, t, high) } else { self.binary(Add, high, low) }
            }
            2 => {
                let (shift, join) = (self.one_of(&[ShrU, ShrS]), self.one_of(&[Or, Xor, Add]));
                let quotient = self.by(shift, t, bits);
                let (high, low) =
                    (self.by(Shl, quotient, bits), self.by(And, t, (1 << (bits + miss)) - 1));
                self.binary(join, high, low)
            }
            3 => {
                let (other, binary) = (self.value(ty), self.one_of(&[div, rem]));
                let (high, low) = (self.by(Mul, t, size), self.by(rem, other, size + miss));
                let sum = self.binary(Add, high, low);
                let sum = self.detour(sum);
                self.by(binary, sum, size)
            }
            4 => {
                let binary = self.one_of(&[div, rem, ShrU, Mul, Add, CeilDivS]);
                let inner = self.by(binary, t, if binary == ShrU { bits } else { size * 2 });
                let inner = self.detour(inner);
                self.by(binary, inner, if binary == ShrU { 2 } else { size + miss })
            }
            5 => {
                let other = self.value(ty);
                let sum = self.binary(Add, t, other);
                let sum = self.detour(sum);
                self.binary(Sub, sum, other)
            }
            _ => {
                let low = self.by(rem, t, size);
                let binary = self.one_of(&[MinS, MinU, MaxS, DivU, RemU]);
                self.by(binary, low, size - miss * 2)
            }
        };
        (self.prefers_arith, self.has_flags) = habits;
        self.print(result);
    }

    /// A `linearize_index` and a `delinearize_index`, of which either may undo the other.
    pub(super) fn join_and_split(&mut self) {
        let [a, b] = [(); 2].map(|()| self.rng.i128(2..7));
        let basis = vec![Some(a), Some(b)];
        let other = self.one_of(&[[a, b], [a, b], [b, a], [a * b, 1]]).map(Some).to_vec();
        let (is_disjoint, index) = (self.rng.bool(), self.index(Role::Any));
        let join = |basis, digits| Op::new(Kind::Linearize { basis, is_disjoint }, digits);
        let split = |basis, index| Op::new(Kind::Delinearize { basis }, vec![index]);
        let results = if self.rng.bool() {
            let digits = self.emit(split(basis, index), &[Type::Index; 3]);
            self.emit(join(other, digits), &[Type::Index])
        } else {
            let digits = [a, b].map(|size| {
                let index = self.index(Role::Any);
                if self.one_in(4) { index } else { self.by(RemU, index, size) }
            });
            let flat = self.emit(join(basis, vec![index, digits[0], digits[1]]), &[Type::Index]);
            self.emit(split(other, flat[0]), &[Type::Index; 3])
        };
        results.into_iter().for_each(|result| self.print(result));
    }
}

//! Conditions in the shapes that are often decided or have a simpler form.

use super::Builder;
use crate::program::{BOOL, Binary, Kind, Op, PREDICATES, Value};

impl Builder {
    pub(super) fn compare(&mut self, a: Value, b: Value) -> Value {
        let name = match self.dialect(self.function.ty(a)) {
            "llvm" => "llvm.icmp",
            "index" => "index.cmp",
            _ => "arith.cmpi",
        };
        let kind = Kind::Compare { name, predicate: self.one_of(&PREDICATES) };
        let operands = if self.one_in(6) { vec![b, a] } else { vec![a, b] };
        self.emit(Op::new(kind, operands), &[self.function.ty(a).with(BOOL)])[0]
    }

    pub(super) fn anything_like(&mut self, value: Value) -> Value {
        let ty = self.function.ty(value);
        if self.one_in(3) { self.value(ty) } else { self.any_constant(ty) }
    }

    pub(super) fn compare_with_anything(&mut self, value: Value) -> Value {
        let other = self.anything_like(value);
        self.compare(value, other)
    }

    pub(super) fn printed_condition(&mut self) {
        let condition = self.condition();
        self.print(condition);
    }

    pub(super) fn condition(&mut self) -> Value {
        if !self.guards.is_empty() && self.rng.bool() {
            return self.guarded_compare();
        }
        let ty = self.any_type();
        let (x, y) = (self.value(ty), self.value(ty));
        let (to, is_signed) = (self.cast_type(), self.rng.bool());
        match self.rng.u32(..10) {
            0 | 1 => {
                let derived = self.derived(x);
                self.compare_with_anything(derived)
            }
            2 => {
                let derived = self.derived(x);
                self.compare(derived, x)
            }
            3 => {
                let (binary, z) = self.operator(ty);
                let [a, b] = [x, y].map(|it| self.binary(binary, it, z));
                self.compare(a, b)
            }
            4 => {
                let [a, b] = [x, y].map(|it| self.cast(it, to, is_signed));
                self.compare(a, b)
            }
            5 => {
                let (there, returns_signed) = (self.cast(x, to, is_signed), self.rng.bool());
                if self.rng.bool() {
                    return self.compare_with_anything(there);
                }
                let back = self.cast(there, ty, returns_signed);
                self.compare(back, x)
            }
            6 => {
                let (condition, other) = (self.compare_with_anything(x), self.anything_like(x));
                let chosen = self.select(condition, x, other);
                self.compare_with_anything(chosen)
            }
            7 => {
                // The two arms differ only in their flags, so the select may hide poison.
                let (zero, (binary, z)) = (self.constant(ty, 0), self.operator(ty));
                let (condition, is_cast) = (self.compare(x, zero), !self.one_in(3));
                let [a, b] = [x, x].map(|it| match is_cast {
                    true => self.cast(it, to, false),
                    false => self.binary(binary, it, z),
                });
                let chosen = self.select(condition, a, b);
                self.compare_with_anything(chosen)
            }
            _ => self.logic(x),
        }
    }

    /// Joins two compares of one value.
    fn logic(&mut self, value: Value) -> Value {
        let second = if self.one_in(3) { self.derived(value) } else { value };
        let [a, b] = [value, second].map(|it| self.compare_with_anything(it));
        let joined = match self.rng.u32(..4) {
            0 => {
                let constant = self.any_constant(BOOL);
                self.select(a, b, constant)
            }
            _ => {
                let binary = self.one_of(&[Binary::And, Binary::Or, Binary::Xor]);
                self.binary(binary, a, b)
            }
        };
        if self.one_in(4) { self.derived(joined) } else { joined }
    }

    /// A compare that an enclosing loop or branch may decide.
    pub(super) fn guarded_compare(&mut self) -> Value {
        let [mut a, mut b] = self.guards[self.rng.usize(..self.guards.len())];
        match self.rng.u32(..6) {
            0 => a = self.derived(a),
            1 => b = self.derived(b),
            2 => b = self.anything_like(b),
            3 => {
                let (to, is_signed) = (self.cast_type(), self.rng.bool());
                [a, b] = [a, b].map(|it| self.cast(it, to, is_signed));
            }
            _ => {}
        }
        self.compare(a, b)
    }
}

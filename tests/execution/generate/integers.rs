//! Constants, arithmetic, casts and selects, in whichever dialect takes the type.

use super::Builder;
use crate::program::{BOOL, Binary, Cast, INTEGER_OPS, Kind, Meaning, Op, Type, Value, wrap};

impl Builder {
    pub(super) fn dialect(&mut self, ty: Type) -> &'static str {
        match self.prefers_arith != self.one_in(6) {
            true => "arith",
            false if ty.rank() > 0 => "arith",
            false if ty == Type::Index => "index",
            false => "llvm",
        }
    }

    pub(super) fn constant(&mut self, ty: Type, number: i128) -> Value {
        let name = match self.dialect(ty) {
            "llvm" => "llvm.mlir.constant",
            "index" => "index.constant",
            _ => "arith.constant",
        };
        let value = wrap(number, ty.bits(64));
        let constant = self.emit(Op::new(Kind::Constant { name, value }, Vec::new()), &[ty])[0];
        // Later operations should mostly work on what varies.
        if !self.one_in(8) {
            self.visible.pop();
        }
        constant
    }

    pub(super) fn any_constant(&mut self, ty: Type) -> Value {
        let number = self.number();
        self.constant(ty, number)
    }

    /// An operation with random flags. `arith` has all those that another dialect lacks.
    fn integer(&mut self, meaning: Meaning, operands: Vec<Value>, ty: Type) -> Value {
        let has_index = ty == Type::Index || self.function.ty(operands[0]) == Type::Index;
        let dialect = self.dialect(if has_index { Type::Index } else { ty });
        let find = |dialect| {
            INTEGER_OPS.iter().find(|op| op.meaning == meaning && op.name.starts_with(dialect))
        };
        let own = find("own").filter(|_| self.is_downstream && self.one_in(4));
        let op = own.or_else(|| find(dialect)).or_else(|| find("arith")).unwrap();
        let flags =
            op.flags.iter().copied().filter(|_| self.has_flags && self.rng.u32(..5) < 2).collect();
        self.emit(Op::new(Kind::Integer { op, flags }, operands), &[ty])[0]
    }

    pub(super) fn binary(&mut self, binary: Binary, a: Value, b: Value) -> Value {
        self.integer(Meaning::Binary(binary), vec![a, b], self.function.ty(a))
    }

    pub(super) fn select(&mut self, condition: Value, a: Value, b: Value) -> Value {
        self.integer(Meaning::Select, vec![condition, a, b], self.function.ty(a))
    }

    pub(super) fn cast(&mut self, value: Value, to: Type, is_signed: bool) -> Value {
        let cast = match (self.function.ty(value), to, is_signed) {
            (from, _, _) if from == to => return value,
            (Type::Int(from), Type::Int(to), _) if from > to => Cast::Trunc,
            (Type::Int(_), Type::Int(_), true) => Cast::ExtS,
            (Type::Int(_), Type::Int(_), false) => Cast::ExtU,
            (_, _, true) => Cast::IndexS,
            (_, _, false) => Cast::IndexU,
        };
        self.integer(Meaning::Cast(cast), vec![value], to)
    }

    pub(super) fn cast_type(&mut self) -> Type {
        let bits = self.one_of(&[1, 8, 8, 16, 32, 32, 64, 64]);
        if self.one_in(4) { Type::Index } else { Type::Int(bits) }
    }

    /// An operator, and a right operand with which it is mostly defined.
    pub(super) fn operator(&mut self, ty: Type) -> (Binary, Value) {
        use Binary::*;
        let (binary, number) = match self.rng.u32(..10) {
            0..4 => (self.one_of(&[Add, Add, Sub]), self.number()),
            4..6 => (self.one_of(&[And, And, Or, Or, Xor, MinS, MinU, MaxS, MaxU]), self.number()),
            6 => (Mul, self.size() * self.one_of(&[1, 1, -1])),
            7 => (self.one_of(&[Shl, ShrS, ShrU]), self.one_of(&[1, 1, 2, 3, 4, 7, 31, 32])),
            _ => {
                let all = [DivS, DivU, RemS, RemU, RemU, CeilDivS, CeilDivU, FloorDivS];
                (self.one_of(&all), self.size() % 127 * self.one_of(&[1, 1, 1, -1]))
            }
        };
        match ty {
            BOOL => (self.one_of(&[And, Or, Xor, Add]), self.value(ty)),
            _ if self.one_in(4) => (binary, self.value(ty)),
            _ => (binary, self.constant(ty, number)),
        }
    }

    /// One random operation on `value`, of the same type.
    pub(super) fn derived(&mut self, value: Value) -> Value {
        let (binary, other) = self.operator(self.function.ty(value));
        if self.one_in(10) {
            self.binary(binary, other, value)
        } else {
            self.binary(binary, value, other)
        }
    }

    pub(super) fn arithmetic(&mut self) {
        let ty = self.any_type();
        let mut value = self.value(ty);
        for _ in 0..self.rng.u32(1..4) {
            value = if self.one_in(4) {
                let (to, is_signed) = (self.cast_type(), self.rng.bool());
                self.cast(value, to, is_signed)
            } else {
                self.derived(value)
            };
        }
        self.observe(value);
    }
}

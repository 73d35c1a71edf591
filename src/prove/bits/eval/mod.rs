//! Evaluation of terms: on one input, and on many at once.

mod column;
mod lanes;
pub(super) mod word;

use rustc_hash::FxHashMap;
use smallvec::SmallVec;

pub use column::Column;
pub use lanes::POINTS;

use super::semantics::{self, Algebra, Meaning};
use super::{BinOp, Flags, Int, Op, Sign, Term, UnOp, Var};

/// What a term is on one input.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Value {
    Int(Int),
    Poison,
    /// Undefined behaviour.
    Undefined,
}

impl Value {
    /// One operator on values. Its widths are as `Op::accepts` wants, and it is no variable.
    /// `widths` are those of the operands.
    pub fn apply(op: Op, flags: Flags, width: u32, args: &[(u32, Value)]) -> Self {
        let args: SmallVec<[_; 3]> = args.iter().map(|&(width, arg)| arg.meaning(width)).collect();
        Self::of(semantics::apply(&mut Scalars, op, flags, width, &args))
    }

    pub fn int(self) -> Option<Int> {
        if let Self::Int(value) = self { Some(value) } else { None }
    }

    /// Whether it is the condition `true`.
    pub fn holds(self) -> bool {
        self == Self::Int(Int::from_bool(true))
    }

    fn meaning(self, width: u32) -> Meaning<Int> {
        Meaning {
            bits: self.int().unwrap_or(Int::zero(width)),
            poison: Int::from_bool(self == Self::Poison),
            undefined: Int::from_bool(self == Self::Undefined),
        }
    }

    fn of(meaning: Meaning<Int>) -> Self {
        match (meaning.undefined.is_one(), meaning.poison.is_one()) {
            (true, _) => Self::Undefined,
            (false, true) => Self::Poison,
            (false, false) => Self::Int(meaning.bits),
        }
    }
}

/// A number or poison for each variable. One that is not listed is 0.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct Input {
    /// Sorted by variable; `None` is poison.
    values: Vec<(Var, Option<Int>)>,
}

impl Input {
    /// `None` is poison.
    pub fn set(&mut self, var: Var, value: Option<Int>) {
        debug_assert!(value.map_or(var.may_be_poison, |value| value.width() == var.width));
        match self.values.binary_search_by_key(&var, |entry| entry.0) {
            Ok(index) => self.values[index].1 = value,
            Err(index) => self.values.insert(index, (var, value)),
        }
    }

    /// `None` is poison.
    pub fn get(&self, var: Var) -> Option<Int> {
        let found = self.values.binary_search_by_key(&var, |entry| entry.0);
        found.map_or(Some(Int::zero(var.width)), |index| self.values[index].1)
    }

    /// In order of their numbers.
    pub fn iter(&self) -> impl Iterator<Item = (Var, Option<Int>)> {
        self.values.iter().copied()
    }

    pub fn evaluate(&self, term: &Term) -> Value {
        let variable = |term: &Term| {
            let var = term.as_variable()?;
            Some(self.get(var).map_or(Value::Poison, Value::Int).meaning(var.width))
        };
        Value::of(term.fold(&mut FxHashMap::default(), variable, |term, args| {
            semantics::apply(&mut Scalars, term.op(), term.flags(), term.width(), args)
        }))
    }
}

impl FromIterator<(Var, Option<Int>)> for Input {
    fn from_iter<I: IntoIterator<Item = (Var, Option<Int>)>>(values: I) -> Self {
        let mut input = Self::default();
        values.into_iter().for_each(|(var, value)| input.set(var, value));
        input
    }
}

pub(super) struct Scalars;

impl Algebra for Scalars {
    type Word = Int;

    fn width(&self, a: &Int) -> u32 {
        a.width()
    }

    fn constant(&mut self, value: Int) -> Int {
        value
    }

    fn binary(&mut self, op: BinOp, a: &Int, b: &Int) -> Int {
        a.binary(op, *b)
    }

    fn unary(&mut self, op: UnOp, a: &Int) -> Int {
        a.unary(op)
    }

    fn resize(&mut self, sign: Sign, width: u32, a: &Int) -> Int {
        a.resize(sign, width)
    }

    fn equal(&mut self, a: &Int, b: &Int) -> Int {
        Int::from_bool(a == b)
    }

    fn less(&mut self, sign: Sign, a: &Int, b: &Int) -> Int {
        Int::from_bool(a.less(sign, *b))
    }

    fn overflows(&mut self, op: BinOp, sign: Sign, a: &Int, b: &Int) -> Int {
        Int::from_bool(a.overflows(op, sign, *b))
    }

    fn choose(&mut self, condition: &Int, yes: &Int, no: &Int) -> Int {
        if condition.is_one() { *yes } else { *no }
    }
}

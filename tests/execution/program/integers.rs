//! The integer operations of `arith`, `index` and `llvm`. A new one is a row of the table.

/// In the order of their numbers in the generic form.
pub const PREDICATES: [&str; 10] =
    ["eq", "ne", "slt", "sle", "sgt", "sge", "ult", "ule", "ugt", "uge"];

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Flag {
    Nsw,
    Nuw,
    Exact,
    Disjoint,
    Nneg,
}

impl Flag {
    pub const ALL: [Self; 5] = [Self::Nsw, Self::Nuw, Self::Exact, Self::Disjoint, Self::Nneg];

    pub fn word(self) -> &'static str {
        ["nsw", "nuw", "exact", "disjoint", "nneg"][self as usize]
    }

    /// The unit attribute of the generic form. The two overflow flags share an attribute instead.
    pub fn attribute(self) -> Option<&'static str> {
        [None, None, Some("isExact"), Some("isDisjoint"), Some("nonNeg")][self as usize]
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Binary {
    Add,
    Sub,
    Mul,
    And,
    Or,
    Xor,
    Shl,
    ShrS,
    ShrU,
    DivS,
    DivU,
    RemS,
    RemU,
    CeilDivS,
    CeilDivU,
    FloorDivS,
    MinS,
    MinU,
    MaxS,
    MaxU,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Cast {
    ExtS,
    ExtU,
    Trunc,
    IndexS,
    IndexU,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Meaning {
    Binary(Binary),
    Cast(Cast),
    Select,
}

pub struct IntegerOp {
    pub name: &'static str,
    pub meaning: Meaning,
    /// The flags that it may carry.
    pub flags: &'static [Flag],
}

const fn binary(name: &'static str, binary: Binary, flags: &'static [Flag]) -> IntegerOp {
    IntegerOp { name, meaning: Meaning::Binary(binary), flags }
}

const fn cast(name: &'static str, cast: Cast, flags: &'static [Flag]) -> IntegerOp {
    IntegerOp { name, meaning: Meaning::Cast(cast), flags }
}

const OVERFLOW: &[Flag] = &[Flag::Nsw, Flag::Nuw];
const EXACT: &[Flag] = &[Flag::Exact];

pub static INTEGER_OPS: &[IntegerOp] = &[
    binary("arith.addi", Binary::Add, OVERFLOW),
    binary("arith.subi", Binary::Sub, OVERFLOW),
    binary("arith.muli", Binary::Mul, OVERFLOW),
    binary("arith.andi", Binary::And, &[]),
    binary("arith.ori", Binary::Or, &[]),
    binary("arith.xori", Binary::Xor, &[]),
    binary("arith.shli", Binary::Shl, OVERFLOW),
    binary("arith.shrsi", Binary::ShrS, EXACT),
    binary("arith.shrui", Binary::ShrU, EXACT),
    binary("arith.divsi", Binary::DivS, EXACT),
    binary("arith.divui", Binary::DivU, EXACT),
    binary("arith.remsi", Binary::RemS, &[]),
    binary("arith.remui", Binary::RemU, &[]),
    binary("arith.ceildivsi", Binary::CeilDivS, &[]),
    binary("arith.ceildivui", Binary::CeilDivU, &[]),
    binary("arith.floordivsi", Binary::FloorDivS, &[]),
    binary("arith.minsi", Binary::MinS, &[]),
    binary("arith.minui", Binary::MinU, &[]),
    binary("arith.maxsi", Binary::MaxS, &[]),
    binary("arith.maxui", Binary::MaxU, &[]),
    binary("index.add", Binary::Add, &[]),
    binary("index.sub", Binary::Sub, &[]),
    binary("index.mul", Binary::Mul, &[]),
    binary("index.and", Binary::And, &[]),
    binary("index.or", Binary::Or, &[]),
    binary("index.xor", Binary::Xor, &[]),
    binary("index.shl", Binary::Shl, &[]),
    binary("index.shrs", Binary::ShrS, &[]),
    binary("index.shru", Binary::ShrU, &[]),
    binary("index.divs", Binary::DivS, &[]),
    binary("index.divu", Binary::DivU, &[]),
    binary("index.rems", Binary::RemS, &[]),
    binary("index.remu", Binary::RemU, &[]),
    binary("index.ceildivs", Binary::CeilDivS, &[]),
    binary("index.ceildivu", Binary::CeilDivU, &[]),
    binary("index.floordivs", Binary::FloorDivS, &[]),
    binary("index.mins", Binary::MinS, &[]),
    binary("index.minu", Binary::MinU, &[]),
    binary("index.maxs", Binary::MaxS, &[]),
    binary("index.maxu", Binary::MaxU, &[]),
    binary("llvm.add", Binary::Add, OVERFLOW),
    binary("llvm.sub", Binary::Sub, OVERFLOW),
    binary("llvm.mul", Binary::Mul, OVERFLOW),
    binary("llvm.and", Binary::And, &[]),
    binary("llvm.or", Binary::Or, &[Flag::Disjoint]),
    binary("llvm.xor", Binary::Xor, &[]),
    binary("llvm.shl", Binary::Shl, OVERFLOW),
    binary("llvm.ashr", Binary::ShrS, EXACT),
    binary("llvm.lshr", Binary::ShrU, EXACT),
    binary("llvm.sdiv", Binary::DivS, EXACT),
    binary("llvm.udiv", Binary::DivU, EXACT),
    binary("llvm.srem", Binary::RemS, &[]),
    binary("llvm.urem", Binary::RemU, &[]),
    binary("llvm.intr.smin", Binary::MinS, &[]),
    binary("llvm.intr.umin", Binary::MinU, &[]),
    binary("llvm.intr.smax", Binary::MaxS, &[]),
    binary("llvm.intr.umax", Binary::MaxU, &[]),
    binary("own.add", Binary::Add, OVERFLOW),
    binary("own.quotient", Binary::DivU, &[]),
    binary("own.remainder", Binary::RemU, &[]),
    cast("arith.extsi", Cast::ExtS, &[]),
    cast("arith.extui", Cast::ExtU, &[]),
    cast("arith.trunci", Cast::Trunc, OVERFLOW),
    cast("arith.index_cast", Cast::IndexS, &[]),
    cast("arith.index_castui", Cast::IndexU, &[]),
    cast("index.casts", Cast::IndexS, &[]),
    cast("index.castu", Cast::IndexU, &[]),
    cast("llvm.sext", Cast::ExtS, &[]),
    cast("llvm.zext", Cast::ExtU, &[Flag::Nneg]),
    cast("llvm.trunc", Cast::Trunc, OVERFLOW),
    IntegerOp { name: "arith.select", meaning: Meaning::Select, flags: &[] },
    IntegerOp { name: "llvm.select", meaning: Meaning::Select, flags: &[] },
];

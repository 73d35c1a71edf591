//! `linalg` operations and contractions, as nests of loops over their operands' elements.

use super::Binary;

pub const GENERIC: &str = "linalg.generic";
pub const CONTRACT: &str = "vector.contract";

#[derive(Clone)]
pub struct Nest {
    pub name: &'static str,
    /// The other operands are outputs.
    pub inputs: usize,
    /// For each dimension of each operand, the loops whose sum is its subscript.
    pub subscripts: Vec<Vec<Vec<usize>>>,
    pub payload: Payload,
}

/// What one iteration gives its output. A named operation also has it as a region, in the generic form.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Payload {
    Region,
    Copy,
    Elementwise(Binary),
    /// It combines the output with the product of the inputs.
    Accumulate(Binary),
}

/// A name, the subscripts of its operands, and its payload. Each is generated at one rank only.
pub struct NamedNest(pub &'static str, &'static [&'static [&'static [usize]]], Payload);

const MATRIX: &[&[usize]] = &[&[0], &[1]];
const ROW: &[&[usize]] = &[&[0]];
const SUM: Payload = Payload::Accumulate(Binary::Add);

pub static NAMED_NESTS: &[NamedNest] = &[
    NamedNest("linalg.fill", &[&[], MATRIX], Payload::Copy),
    NamedNest("linalg.copy", &[ROW, ROW], Payload::Copy),
    NamedNest("linalg.sub", &[MATRIX, MATRIX, MATRIX], Payload::Elementwise(Binary::Sub)),
    NamedNest("linalg.max", &[ROW, ROW, ROW], Payload::Elementwise(Binary::MaxS)),
    NamedNest("linalg.matmul", &[&[&[0], &[2]], &[&[2], &[1]], MATRIX], SUM),
    NamedNest("linalg.matvec", &[MATRIX, &[&[1]], ROW], SUM),
    NamedNest("linalg.vecmat", &[&[&[1]], &[&[1], &[0]], ROW], SUM),
    NamedNest("linalg.conv_1d", &[&[&[0, 1]], &[&[1]], ROW], SUM),
    NamedNest("linalg.conv_2d", &[&[&[0, 2], &[1, 3]], &[&[2], &[3]], MATRIX], SUM),
];

impl NamedNest {
    pub fn nest(&self) -> Nest {
        let of_operand = |all: &&[&[usize]]| all.iter().map(|it| it.to_vec()).collect();
        let subscripts = self.1.iter().map(of_operand).collect();
        Nest { name: self.0, inputs: self.1.len() - 1, subscripts, payload: self.2 }
    }
}

impl Nest {
    /// The kinds of a contraction.
    pub const KINDS: [(&str, Binary); 3] =
        [("add", Binary::Add), ("mul", Binary::Mul), ("maxsi", Binary::MaxS)];

    pub fn loop_count(&self) -> usize {
        self.subscripts.iter().flatten().flatten().max().unwrap() + 1
    }

    pub fn is_reduction(&self, position: usize) -> bool {
        self.subscripts[self.inputs..].iter().any(|it| !it.contains(&vec![position]))
    }
}

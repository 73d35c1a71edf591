//! Delinearization: which element of which array a load or store means.

use super::Evolution;
use super::expr::{Atom, Expr, Monomial};
use super::grounds::Site;
use super::side_conditions::SideConditions;
use crate::llvm::ir::{Opcode, ValueId};
use crate::prove::bits::{BinOp, Int, Pred};

/// The address is `base + element_bytes·(… (subscripts[0]·sizes[0] + subscripts[1])·sizes[1] + …)`.
pub(super) struct Access {
    pub instruction: ValueId,
    pub address: ValueId,
    pub base: ValueId,
    pub element_bytes: u64,
    /// Of all dimensions but the outermost.
    pub sizes: Vec<Expr>,
    pub subscripts: Vec<Expr>,
    /// For each size, whether its subscript is proved to be at least 0 and below it.
    pub is_within: Vec<bool>,
}

/// Finds the array element that a load or store means.
pub(super) struct Delinearizer<'e>(pub &'e Evolution<'e>);

impl Delinearizer<'_> {
    /// The address of a load or store.
    pub fn address(&self, instruction: ValueId) -> Option<ValueId> {
        let is_access =
            matches!(self.0.function.opcode(instruction)?, Opcode::Load | Opcode::Store);
        self.0.function.operands(instruction).last().copied().filter(|_| is_access)
    }

    /// An address fits many shapes. The first one whose subscripts are proved to stay in their
    /// dimensions is taken; failing that, the first one whose sizes are not constants.
    pub fn access(&self, instruction: ValueId) -> Option<Access> {
        let (address, block) = (self.address(instruction)?, self.0.function[instruction].block);
        self.0.flow.loops.innermost(block)?;
        let whole =
            self.0.after_loops(&self.0.expr(address)?, |id| !self.0.flow.loops.contains(id, block));
        let (base, width) = (self.0.base_pointer(&whole)?, whole.width());
        let element_bytes =
            self.0.view.module.size(self.0.function[instruction].element_type()?)?.allocated;
        let offset = whole.minus(&Expr::value(base, width));
        let index = offset
            .divided_exactly(&Expr::int(width, element_bytes.into()))
            .filter(Expr::has_loops)?;
        let conditions = SideConditions::at(self.0, Site::new(instruction, &[address]));
        let mut first = None;
        for strides in self.shapes(&index) {
            let Some((sizes, subscripts)) = split(&index, strides) else { continue };
            let is_within = |(size, subscript): (&Expr, &Expr)| {
                let holds = |pred, bound: &Expr| conditions.prove(pred, subscript, bound).is_some();
                holds(Pred::Sge, &Expr::int(width, 0)) && holds(Pred::Slt, size)
            };
            let is_within = sizes.iter().zip(&subscripts[1..]).map(is_within).collect();
            let access =
                Access { instruction, address, base, element_bytes, sizes, subscripts, is_within };
            if !access.is_within.contains(&false) {
                return Some(access);
            }
            if first.is_none() && access.sizes.iter().all(|size| size.as_constant().is_none()) {
                first = Some(access);
            }
        }
        first
    }

    /// Guesses at the distances, in elements, between neighbours in each dimension but the last.
    fn shapes(&self, index: &Expr) -> Vec<Vec<Expr>> {
        let mut strides: Vec<Expr> = Vec::new();
        for header in index.loops() {
            strides.push(index.coefficient(header, 1).filtered(|term| !term.has_loops()));
        }
        let is_symbolic = |stride: &Expr| stride.as_constant().is_none();
        let terms = |stride: &Expr| {
            stride
                .terms()
                .iter()
                .map(|it| Expr::sum(index.width(), [it.clone()]))
                .collect::<Vec<_>>()
        };
        let symbolic =
            |all: Vec<Expr>| all.iter().filter(|it| is_symbolic(it)).map(without_content).collect();
        let constants = strides.iter().filter_map(Expr::as_constant).filter(|it| !it.is_zero());
        let mut shapes: Vec<Vec<Expr>> = vec![
            symbolic(strides.iter().flat_map(terms).collect()),
            symbolic(
                strides.iter().map(|it| it.filtered(|term| !term.factors.is_empty())).collect(),
            ),
            symbolic(strides.clone()),
        ];
        if shapes[0].is_empty() {
            shapes.push(symbolic(
                index.terms().iter().filter_map(|it| self.row_length(it)).collect(),
            ));
        }
        if constants.clone().count() > 1 && !strides.iter().any(is_symbolic) {
            let least = constants.clone().map(Int::abs).min();
            shapes.push(
                constants
                    .map(Int::abs)
                    .filter(|&it| Some(it) != least)
                    .map(Expr::constant)
                    .collect(),
            );
        }
        shapes.dedup();
        shapes
    }

    /// In `%row * %n`, where a call such as `get_global_id` gives `%row`, the `%n`.
    fn row_length(&self, term: &Monomial) -> Option<Expr> {
        let is_row = |atom: &Atom| {
            let is_call = |leaf: &Atom| matches!(leaf, Atom::Value(it) if self.0.function.opcode(*it) == Some(Opcode::Call));
            atom.any_leaf(&mut { is_call })
        };
        let mut length = term.clone();
        length.factors.retain(|atom| !is_row(atom));
        (length.factors.len() + 1 == term.factors.len() && !term.has_loops())
            .then(|| Expr::sum(term.coefficient.width(), [length]))
    }
}

/// `2·m + 4·n` as `m + 2·n`: a constant factor belongs to the subscript.
fn without_content(stride: &Expr) -> Expr {
    let divisor = |mut a: Int, mut b: Int| {
        while !b.is_zero() {
            (a, b) = (b, a.binary(BinOp::URem, b));
        }
        a
    };
    let coefficients = stride.terms().iter().map(|term| term.coefficient);
    let content = coefficients.clone().map(Int::abs).fold(Int::zero(stride.width()), divisor);
    let is_negative = coefficients.clone().all(Int::is_negative);
    stride.divided(&Expr::constant(if is_negative { -content } else { content })).quotient
}

/// The sizes and subscripts, if each stride is a multiple of the next smaller one.
fn split(index: &Expr, mut strides: Vec<Expr>) -> Option<(Vec<Expr>, Vec<Expr>)> {
    let degree = |stride: &Expr| stride.terms().last().map(|term| term.factors.len());
    strides.sort_by_key(|stride| (degree(stride), stride.clone()));
    strides.dedup();
    let (mut sizes, mut subscripts) = (Vec::new(), Vec::new());
    let (mut rest, mut below) = (index.clone(), Expr::int(index.width(), 1));
    for stride in strides {
        let size = stride.divided_exactly(&below)?;
        let division = rest.divided(&size);
        sizes.insert(0, size);
        subscripts.insert(0, division.remainder);
        (rest, below) = (division.quotient, stride);
    }
    subscripts.insert(0, rest);
    (!sizes.is_empty()).then_some((sizes, subscripts))
}

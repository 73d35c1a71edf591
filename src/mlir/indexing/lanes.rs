//! The formulas of operations that make or move lanes. To move lanes is to put other formulas in
//! the place of an operand's lane indices.

use super::{Formulas, Source};
use crate::formula::{Bits, Interval, Node, Op};
use crate::mlir::dialect::{Operand, Semantics, Type};
use crate::mlir::syntax::{At, OpId, Value};
use crate::prove::Cap;

const ELEMENTS: Cap = Cap::new(256, "elements that are listed one by one");
const RANK: Cap = Cap::new(12, "dimensions of a vector");

impl Formulas<'_> {
    /// The sizes of a value, and none for a scalar; `None` if they are not fixed.
    pub(super) fn shape(&self, value: Value) -> Option<Vec<i64>> {
        match self.body.type_of(value)? {
            ty @ Type::Shaped(_) => fixed_shape(ty),
            _ => Some(Vec::new()),
        }
    }

    /// The indices of any one lane in a shape.
    pub(super) fn lane(&mut self, shape: &[i64]) -> Vec<Node> {
        let index = |(dimension, &size): (usize, &i64)| {
            let range = Interval::new(0, i128::from(size) - 1);
            self.variable(Source::Lane(dimension), range, Bits::UNLIMITED, &[])
        };
        shape.iter().enumerate().map(index).collect()
    }

    pub(super) fn own_lane(&mut self, value: Value) -> Option<Vec<Node>> {
        self.shape(value).map(|shape| self.lane(&shape))
    }

    /// The lane of an operand that has these indices.
    pub(super) fn read_lane(&mut self, user: OpId, at: At, indices: &[Node]) -> Option<Node> {
        let own = self.own_lane(self.tree.value(at)).filter(|own| own.len() == indices.len())?;
        let pairs: Vec<(Node, Node)> = own.into_iter().zip(indices.iter().copied()).collect();
        let node = self.read(user, at)?;
        Some(self.graph.substitute(node, &pairs))
    }

    pub(super) fn by_lanes(&mut self, id: OpId, value: Value, position: usize) -> Option<Node> {
        let (tree, semantics) = (self.tree, self.body.semantics(id));
        if let Semantics::Broadcast { source } = *semantics
            && self.body.type_at(source)?.shaped().is_none()
        {
            return self.read(id, source);
        }
        let shape = self.shape(value)?;
        let lane = self.lane(&shape);
        match semantics {
            Semantics::Step { start } => Some(self.graph.offset(*lane.first()?, (*start).into())),
            Semantics::Elements { values, ty } => {
                let (flat, bits) = (self.flat(&lane, &shape), self.bits(ty.width)?);
                let exact = self.listed(flat, values)?;
                Some(self.graph.apply(Op::Wrap(bits), &[exact]))
            }
            Semantics::FromElements(elements) => {
                ELEMENTS.check(elements.len()).ok()?;
                let operands = [vec![self.flat(&lane, &shape)], self.read_all(id, elements)?];
                Some(self.graph.apply(Op::Pick, &operands.concat()))
            }
            &Semantics::ToElements { source } => {
                let flat = self.graph.constant(position as i128);
                self.read_flat(id, source, flat)
            }
            &Semantics::Reshape { source } => {
                let flat = self.flat(&lane, &shape);
                self.read_flat(id, source, flat)
            }
            &Semantics::Broadcast { source } => {
                let own = self.shape(tree.value(source))?;
                let (aligned, zero) =
                    (&lane[lane.len().checked_sub(own.len())?..], self.graph.constant(0));
                let index = |(&size, &index): (&i64, &Node)| if size == 1 { zero } else { index };
                self.read_lane(id, source, &own.iter().zip(aligned).map(index).collect::<Vec<_>>())
            }
            Semantics::Transpose { source, permutation } => {
                let index =
                    |from| lane.get(permutation.iter().position(|&it| it == from)?).copied();
                let indices: Vec<Node> = (0..lane.len()).map(index).collect::<Option<_>>()?;
                self.read_lane(id, *source, &indices)
            }
            Semantics::Extract { source, position } => {
                let leading = self.position(id, position, &self.shape(tree.value(*source))?)?;
                self.read_lane(id, *source, &[leading, lane].concat())
            }
            Semantics::Insert { value: part, into, position } => {
                let leading = self.position(id, position, &shape)?;
                let matches: Vec<Node> =
                    leading.iter().zip(&lane).map(|(&a, &b)| self.graph.equal(a, b)).collect();
                let new = self.read_lane(id, *part, lane.get(leading.len()..)?)?;
                let operands = [self.graph.all(matches), new, self.read(id, *into)?];
                Some(self.graph.apply(Op::Select, &operands))
            }
            Semantics::Mask { sizes } if sizes.len() == lane.len() => {
                let mut within = Vec::new();
                for (&index, &size) in lane.iter().zip(sizes) {
                    let size = self.operand(id, size)?;
                    within.push(self.graph.less(index, size));
                }
                Some(self.graph.all(within))
            }
            _ => None,
        }
    }

    /// A position outside the shape gives poison.
    fn position(&mut self, id: OpId, position: &[Operand], shape: &[i64]) -> Option<Vec<Node>> {
        let index = |(&operand, &size): (&Operand, &i64)| {
            let index = self.operand(id, operand)?;
            Some(self.graph.apply(Op::Within(Interval::new(0, i128::from(size) - 1)), &[index]))
        };
        position.iter().zip(shape).map(index).collect()
    }

    fn inner_constants(&mut self, shape: &[i64]) -> Vec<Node> {
        shape.iter().skip(1).map(|&size| self.graph.constant(size.into())).collect()
    }

    /// The place of a lane in row-major order.
    fn flat(&mut self, lane: &[Node], shape: &[i64]) -> Node {
        let sizes = self.inner_constants(shape);
        self.number(lane, &sizes)
    }

    fn read_flat(&mut self, id: OpId, source: At, flat: Node) -> Option<Node> {
        let shape = self.shape(self.tree.value(source))?;
        let sizes = self.inner_constants(&shape);
        let indices = self.digits(flat, &sizes);
        self.read_lane(id, source, &indices[..shape.len()])
    }

    /// The number at an index, without a table where the numbers go in equal steps.
    fn listed(&mut self, index: Node, numbers: &[i128]) -> Option<Node> {
        if let [first, second, ..] = *numbers
            && numbers.windows(2).all(|pair| pair[1] - pair[0] == second - first)
        {
            return Some(self.graph.sum(first, [(index, second - first)]));
        }
        ELEMENTS.check(numbers.len()).ok()?;
        let table = numbers.iter().map(|&number| self.graph.constant(number));
        let operands: Vec<Node> = [index].into_iter().chain(table).collect();
        Some(self.graph.apply(Op::Pick, &operands))
    }
}

/// The sizes of a shaped type that has at least one lane.
pub(super) fn fixed_shape(ty: &Type) -> Option<Vec<i64>> {
    ty.fixed_sizes().filter(|sizes| RANK.admits(sizes.len()) && sizes.iter().all(|&size| size > 0))
}

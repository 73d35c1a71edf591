//! The elements that a load, a store or a slice touches, and whether they lie within its base.
//!
//! An access is one index formula for each dimension, over the lanes of its vector. A slice has two
//! lanes in each dimension, its first and its last element, between which all others lie. A lane
//! that is masked off touches nothing, and neither does an empty slice.

use super::lanes::fixed_shape;
use super::witness::Point;
use super::{Formulas, Source};
use crate::affine::{Notation, Part, Var};
use crate::formula::{Effort, Node, Op};
use crate::mlir::dialect::{Access, Extent, Layout, Operand, Semantics, Type};
use crate::mlir::syntax::{At, OpId};
use crate::prove::Cap;
use crate::report::{Prose, prose};

const RANK: Cap = Cap::new(12, "dimensions of an access");
const COUNTED_LANES: Cap = Cap::new(64, "lanes of a mask that are counted");

pub struct Footprint {
    pub id: OpId,
    pub axes: Vec<Axis>,
    /// A lane touches its element where all of these hold.
    pub active: Vec<Node>,
    pub(super) lane: Vec<Node>,
    /// For a Triton access, the pointer that its one index is counted from.
    pub pointer: Option<Node>,
}

/// One dimension of the base.
#[derive(Clone, Copy)]
pub struct Axis {
    pub index: Node,
    /// `None` behind a pointer.
    pub size: Option<Node>,
    /// How many elements apart its neighbours lie in memory.
    pub pitch: Option<i64>,
    /// The dimension of the vector that runs along it.
    pub along: Option<usize>,
    /// How many neighbouring elements one run touches, if that is fixed.
    pub length: Option<i128>,
    pub(super) beyond: Beyond,
}

/// What an index outside the size means.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Beyond {
    Invalid,
    /// Past the end, a read gives the padding and a write is dropped.
    Padded,
    /// The target checks the address, and gives 0 or drops the write.
    Checked,
    /// Code generators use it to reach other rows.
    Tolerated,
}

pub enum Reach {
    Inside,
    Padded(Escape),
    Outside(Escape),
}

/// An element outside the base that a run is sure to reach.
pub struct Escape {
    pub dimension: usize,
    /// These two are numbers, or else formulas.
    pub index: Prose,
    pub size: Prose,
    is_negative: bool,
    /// The threads and iterations of that run, each as `%i = 7`.
    pub place: Vec<String>,
}

impl Formulas<'_> {
    pub fn footprint(&mut self, id: OpId) -> Option<Footprint> {
        match self.body.semantics(id) {
            Semantics::Access(access) => self.in_shape(id, access),
            &Semantics::PointerAccess { pointer, mask, .. } => {
                self.behind_pointer(id, pointer, mask)
            }
            _ => None,
        }
    }

    /// The mask of an access, with the operation that has it as an operand.
    pub fn mask_of(&self, id: OpId) -> Option<(OpId, At)> {
        let own = |id: OpId| Some((id, self.body.semantics(id).mask()?));
        own(id).or_else(|| own(self.tree.parent(id)?))
    }

    fn in_shape(&mut self, id: OpId, access: &Access) -> Option<Footprint> {
        let base = self.body.type_at(access.base)?.shaped()?;
        let ([subscripts], rank) = (&access.subscripts[..], base.sizes.as_ref()?.len()) else {
            return None;
        };
        let starts =
            self.expressions(id, subscripts).filter(|it| it.len() == rank && RANK.admits(rank))?;
        // A `vector.mask` may be opaque, or add to the mask of a gather.
        let around = self.tree.parent(id).filter(|&it| self.tree.op_name(it) == "vector.mask");
        (around.is_none() || around == self.mask_of(id).map(|it| it.0)).then_some(())?;
        let pitches = base.strides().unwrap_or_default();
        let mut footprint =
            Footprint { id, axes: Vec::new(), active: Vec::new(), lane: Vec::new(), pointer: None };
        for (dimension, index) in starts.into_iter().enumerate() {
            let (size, pitch) = (
                Some(self.size(id, access.base, dimension)?),
                pitches.get(dimension).copied().flatten(),
            );
            footprint.axes.push(Axis {
                index,
                size,
                pitch,
                along: None,
                length: Some(1),
                beyond: Beyond::Invalid,
            });
        }
        let mask_lane = match &access.extent {
            Extent::Element => Vec::new(),
            Extent::Vector(vector) | Extent::Compressed(vector) => {
                self.transfer(&mut footprint, vector, None, &[])?
            }
            Extent::Transfer { vector, permutation, in_bounds } => {
                self.transfer(&mut footprint, vector, *permutation, in_bounds)?
            }
            Extent::Gather { offsets, vector } => self.gather(&mut footprint, *offsets, vector)?,
            Extent::Slice { sizes, strides } => {
                self.slice(&mut footprint, sizes, strides).map(|()| Vec::new())?
            }
            Extent::Unknown => return None,
        };
        if let Some((user, mask)) = self.mask_of(id) {
            (self.shape(self.tree.value(mask))?.iter().map(|&it| i128::from(it) - 1))
                .eq(mask_lane.iter().map(|&it| self.graph.range(it).high))
                .then_some(())?;
            footprint.active.push(match (&access.extent, &mask_lane[..]) {
                (Extent::Compressed(_), &[lane]) => {
                    let count = self.true_lanes(user, mask, self.graph.range(lane).high + 1)?;
                    footprint.axes.last_mut()?.length = self.graph.as_constant(count);
                    self.graph.less(lane, count)
                }
                _ => self.read_lane(user, mask, &mask_lane)?,
            });
        }
        if self.is_checked_by_target(access.base) {
            footprint.axes.iter_mut().for_each(|axis| axis.beyond = Beyond::Checked);
        }
        Some(footprint)
    }

    /// How many of its lanes a mask has set.
    fn true_lanes(&mut self, user: OpId, mask: At, lanes: i128) -> Option<Node> {
        COUNTED_LANES.check(lanes.try_into().ok()?).ok()?;
        // A true lane reads as -1.
        let term = |position| {
            let position = self.graph.constant(position);
            Some((self.read_lane(user, mask, &[position])?, -1))
        };
        let terms: Vec<(Node, i128)> = (0..lanes).map(term).collect::<Option<_>>()?;
        let count = self.graph.sum(0, terms);
        self.graph.is_small(count).then_some(count)
    }

    /// Whether the memory is, or behind an alias may be, a buffer of AMD's that checks addresses.
    fn is_checked_by_target(&self, base: At) -> bool {
        let words = ["fat_raw_buffer", "buffer_rsrc", "fat_structured_buffer"];
        let Some(shaped) = self.body.type_at(base).and_then(Type::shaped) else { return true };
        // An alias in the place of the layout may be the memory space.
        let layout = if let Layout::Other(text) = &shaped.layout { Some(text) } else { None };
        shaped.space.iter().chain(layout).any(|text| {
            self.without_aliases(text).is_none_or(|text| words.iter().any(|it| text.contains(it)))
        })
    }

    /// Lays the vector along the axes. Its mask has the dimensions that it spans, in the base's order.
    fn transfer(
        &mut self,
        footprint: &mut Footprint,
        vector: &Type,
        permutation: Option<At>,
        in_bounds: &[bool],
    ) -> Option<Vec<Node>> {
        let (shape, rank) = (fixed_shape(vector)?, footprint.axes.len());
        let dimensions: Vec<Option<usize>> = match permutation {
            None => (rank.checked_sub(shape.len())?..rank).map(Some).collect(),
            Some(map) => {
                let source = self.body.source(map, self.context)?;
                let parsed = source.parsed();
                (parsed.notation == Notation::Map && parsed.dims.len() == rank).then_some(())?;
                let dimension =
                    |result: &Part| match (result.expr.as_var(), result.expr.as_constant()) {
                        (Some(Var::Dim(position)), _) => Some(Some(position as usize)),
                        (_, constant) => (constant == Some(0)).then_some(None),
                    };
                parsed
                    .results
                    .iter()
                    .map(dimension)
                    .collect::<Option<Vec<_>>>()
                    .filter(|it| it.len() == shape.len())?
            }
        };
        footprint.lane = self.lane(&shape);
        for (along, dimension) in dimensions.into_iter().enumerate() {
            let Some(axis) = dimension.map(|it| &mut footprint.axes[it]) else { continue };
            axis.along.replace(along).is_none().then_some(())?;
            axis.index = self.graph.add(axis.index, footprint.lane[along]);
            axis.length = Some(shape[along].into());
            if in_bounds.get(along) == Some(&false) {
                axis.beyond = Beyond::Padded;
            }
        }
        Some(footprint.axes.iter().filter_map(|axis| Some(footprint.lane[axis.along?])).collect())
    }

    fn gather(
        &mut self,
        footprint: &mut Footprint,
        offsets: At,
        vector: &Type,
    ) -> Option<Vec<Node>> {
        footprint.lane = self.lane(&fixed_shape(vector)?);
        let (offset, rank) =
            (self.read_lane(footprint.id, offsets, &footprint.lane)?, footprint.axes.len());
        let last = footprint.axes.last_mut()?;
        (last.index, last.length) = (self.graph.add(last.index, offset), None);
        if rank > 1 {
            last.beyond = Beyond::Tolerated;
        }
        Some(footprint.lane.clone())
    }

    fn slice(
        &mut self,
        footprint: &mut Footprint,
        sizes: &[Operand],
        strides: &[Operand],
    ) -> Option<()> {
        let (id, zero) = (footprint.id, self.graph.constant(0));
        footprint.lane = self.lane(&vec![2; footprint.axes.len()]);
        for (dimension, axis) in footprint.axes.iter_mut().enumerate() {
            let (size, stride) = (
                self.operand(id, *sizes.get(dimension)?)?,
                self.operand(id, *strides.get(dimension)?)?,
            );
            let steps = self.graph.offset(size, -1);
            let last = self.graph.stepped(axis.index, steps, stride);
            let is_first = self.graph.apply(Op::IsZero, &[footprint.lane[dimension]]);
            axis.index = self.graph.apply(Op::Select, &[is_first, axis.index, last]);
            axis.length =
                self.graph.as_constant(size).filter(|_| self.graph.as_constant(stride) == Some(1));
            footprint.active.push(self.graph.less(zero, size));
        }
        Some(())
    }

    fn behind_pointer(&mut self, id: OpId, pointer: At, mask: Option<At>) -> Option<Footprint> {
        let (lane, address) = (self.own_lane(self.tree.value(pointer))?, self.read(id, pointer)?);
        let is_base = |&it: &Node| {
            matches!(self.source(it), Some(Source::Value(value)) if self.is_pointer(value))
                && self.graph.operands(it).is_empty()
        };
        let base = self.graph.linear(address).1.iter().map(|term| term.0).find(is_base)?;
        let index = self.graph.sub(address, base);
        let active =
            mask.map_or(Some(Vec::new()), |mask| Some(vec![self.read_lane(id, mask, &lane)?]))?;
        let length = lane.is_empty().then_some(1);
        let axis = Axis {
            index,
            size: None,
            pitch: Some(1),
            along: None,
            length,
            beyond: Beyond::Tolerated,
        };
        Some(Footprint { id, axes: vec![axis], active, lane, pointer: Some(base) })
    }

    /// That an index is past the end, and that it is before the start.
    pub(super) fn escapes(&mut self, axis: &Axis) -> Option<[Node; 2]> {
        let is_below = self.graph.less(axis.index, axis.size?);
        Some([self.graph.not(is_below), self.graph.apply(Op::IsNegative, &[axis.index])])
    }

    /// Whether it is proved that the lanes which meet `active` stay within one dimension.
    pub fn stays_inside(&mut self, id: OpId, axis: &Axis, active: &[Node]) -> bool {
        self.escapes(axis).is_some_and(|escapes| {
            escapes
                .into_iter()
                .all(|escape| self.rules_out(id, &[&[escape], active].concat(), Effort::Full))
        })
    }

    /// An element that the operation must not touch, and that a run is sure to.
    pub fn violation(&mut self, footprint: &Footprint) -> Option<Escape> {
        let mut axes = footprint.axes.iter().enumerate();
        axes.find_map(|(dimension, axis)| {
            (axis.beyond == Beyond::Invalid).then(|| self.escape(footprint, dimension))?
        })
    }

    /// `None` if it is not known.
    pub fn reach(&mut self, footprint: &Footprint) -> Option<Reach> {
        let (id, axes) = (footprint.id, &footprint.axes);
        let open: Vec<usize> = (0..axes.len())
            .filter(|&it| !self.stays_inside(id, &axes[it], &footprint.active))
            .collect();
        if open.is_empty() {
            return Some(Reach::Inside);
        }
        if !open.iter().all(|&it| matches!(axes[it].beyond, Beyond::Padded | Beyond::Checked)) {
            return self.violation(footprint).map(Reach::Outside);
        }
        let is_allowed =
            |it: &Escape| !it.is_negative || axes[it.dimension].beyond == Beyond::Checked;
        open.iter().find_map(|&it| self.escape(footprint, it)).filter(is_allowed).map(Reach::Padded)
    }

    /// The index nearest to the shape makes the clearest witness.
    fn escape(&mut self, footprint: &Footprint, dimension: usize) -> Option<Escape> {
        let (id, axis) = (footprint.id, &footprint.axes[dimension]);
        let (size, indices) = (axis.size?, self.graph.range(axis.index));
        if indices.low >= 0 && indices.high < self.graph.range(size).low {
            return None;
        }
        let escapes @ [is_past, is_before] = self.escapes(axis)?;
        let nearness = [(is_past, self.graph.sub(size, axis.index)), (is_before, axis.index)];
        // A lane that is padded in another dimension touches nothing.
        let mut active = footprint.active.clone();
        for other in footprint
            .axes
            .iter()
            .filter(|it| it.beyond == Beyond::Padded && axis.beyond == Beyond::Invalid)
        {
            active.push(self.graph.less(other.index, other.size?));
        }
        let point = nearness
            .into_iter()
            .find_map(|(escape, near)| self.witness(id, near, &[&[escape], &active[..]].concat()))
            .or_else(|| self.escape_for_all_values(id, axis, escapes, &active))?;
        let is_negative = self.number_at(is_before, &point) != Some(0);
        let (index, size) =
            (self.words_at(id, axis.index, &point), self.words_at(id, size, &point));
        Some(Escape {
            dimension,
            index,
            size,
            is_negative,
            place: self.place(id, axis.index, &point),
        })
    }

    /// A run in which an index that depends on unknown values is outside, whatever those are.
    fn escape_for_all_values(
        &mut self,
        id: OpId,
        axis: &Axis,
        escapes: [Node; 2],
        active: &[Node],
    ) -> Option<Point> {
        let size = axis.size?;
        let is_shared = |it: &Node| !self.is_swept(*it) && self.graph.variables(size).contains(it);
        let is_likely = self.graph.variables(axis.index).iter().any(is_shared)
            || escapes.iter().any(|&it| self.graph.as_constant(it) == Some(-1));
        (is_likely && axis.beyond == Beyond::Invalid).then_some(())?;
        let [index, size] = [axis.index, size].map(|it| self.exact(it));
        let excess = self.graph.sub(index, size);
        let (_, mut terms) = self.graph.linear(excess);
        terms.retain(|it| self.graph.variables(it.0).iter().all(|&it| self.is_swept(it)));
        let reach = self.graph.sum(0, terms);
        let point = self.witness(id, reach, active)?;
        // A little more than the size is past it, or else has wrapped to a negative number.
        if self.number_at(excess, &point).is_some_and(|it| (0..1 << 30).contains(&it)) {
            return Some(point);
        }
        let inside = escapes.map(|escape| {
            let there = self.graph.substitute(escape, &point);
            self.graph.not(there)
        });
        self.rules_out(id, &inside, Effort::Full).then_some(point)
    }

    /// Whether each run is out of bounds, though none need be sure to happen.
    pub fn never_fits(&mut self, footprint: &Footprint) -> bool {
        let is_plain = footprint.active.iter().all(|&it| self.graph.as_constant(it) == Some(-1))
            && footprint.axes.iter().all(|axis| axis.beyond == Beyond::Invalid);
        is_plain
            && footprint.axes.iter().any(|axis| {
                let inside = self.escapes(axis).map(|all| all.map(|it| self.graph.not(it)));
                inside.is_some_and(|it| self.rules_out(footprint.id, &it, Effort::Full))
            })
    }

    fn words_at(&mut self, id: OpId, node: Node, point: &Point) -> Prose {
        let there = self.graph.substitute(node, point);
        if let Some(number) = self.graph.as_constant(there) {
            return prose!("{}", number);
        }
        let exact = self.exact(there);
        let named = self.in_names(id, exact).or_else(|| self.in_names(id, node));
        prose!("`{}`", named.and_then(|it| self.show(it)).unwrap_or("?".into()))
    }
}

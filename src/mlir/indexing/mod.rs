//! Each integer, and each lane of a vector of them, as a formula in thread ids and iterations.
//!
//! # Model
//!
//! A value is a [formula](crate::formula) for its signed reading. The variables are GPU ids, the
//! iteration number of each loop, the lane indices of the value's own shape, and the values about
//! which nothing is known. A Triton pointer is an unknown base plus its offset. Each gate on the way
//! to an operation adds a condition, its *guard*. So a run of the operation is a point that meets
//! the guards, and a small domain of such points gives exact ranges.
//!
//! # Why it is sound
//!
//! Every run is a point: a formula has the value's number wherever that is not poison, and is
//! undefined only where it is. `scalars` spells out wrapping, except that affine operations and loop
//! variables are taken not to overflow. What is not modelled becomes a variable, and a guard may be
//! left out, both of which only add points. That suffices for a proof. A witness needs the converse,
//! that a point is a run, and `witness` says when that holds.

mod accesses;
mod ask;
mod branches;
mod buffers;
mod cycles;
mod ends;
mod guards;
mod ids;
mod lanes;
mod launched;
mod loops;
mod recurrences;
mod scalars;
mod strides;
mod threads;
mod witness;
mod words;

use std::rc::Rc;
use std::sync::Arc;

use rustc_hash::FxHashMap;

pub use accesses::{Axis, Escape, Footprint, Reach};
pub use ask::Range;
pub use ends::{Offsets, Requirements};
pub use strides::{Across, Stride};

use super::Context;
use super::body::Body;
use super::dialect::{Container, Operand, Semantics, Type, Width, declared_range};
use super::paths::{Gate, Paths};
use super::syntax::{At, NONE, OpId, Origin, Tree, Value};
use crate::formula::{Bits, Graph, Interval, Node, Op};
use crate::prove::{Cap, checkpoint};
use guards::Guard;
use ids::Launch;
use loops::Counted;
use recurrences::Solved;

const DEPTH: Cap = Cap::new(64, "definitions followed at once for one formula");
const NODES: Cap = Cap::new(1 << 20, "nodes in the formulas of one item");
const BITS: Cap = Cap::new(64, "bits in a value that has a formula");

/// What a variable stands for.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
enum Source {
    /// A value that has no formula.
    Value(Value),
    /// A dynamic size that nothing gives.
    Size(Value, usize),
    /// Which of several edges into a block was taken, by the label in the last of them.
    Edge(At),
    /// The number of earlier iterations, in the loop with this variable, label or name.
    Iteration(At),
    /// A GPU id or count, by the argument of a launch or the name of the first operation that reads it.
    Id(At),
    /// The index of a lane in this dimension.
    Lane(usize),
    /// A value by its name, in a formula that is only shown.
    Name(Value),
}

/// What has been worked out.
#[derive(Default)]
struct Memo {
    values: FxHashMap<Value, Node>,
    guards: FxHashMap<Gate, Rc<[Guard]>>,
    counted: FxHashMap<OpId, Option<Rc<Counted>>>,
    solved: FxHashMap<At, Option<Rc<Solved>>>,
}

pub struct Formulas<'a> {
    body: &'a Arc<Body>,
    tree: &'a Tree,
    context: &'a Context<'a>,
    paths: Rc<Paths<'a>>,
    pub graph: Graph,
    sources: Vec<Source>,
    names: FxHashMap<Source, u32>,
    memo: Memo,
    /// What holds while loops are being solved, with their carried values unknown. Innermost last.
    trials: Vec<Memo>,
    launches: FxHashMap<OpId, Rc<Launch>>,
    depth: usize,
}

impl<'a> Formulas<'a> {
    pub fn new(body: &'a Arc<Body>, context: &'a Context<'a>, paths: Rc<Paths<'a>>) -> Self {
        let (graph, sources, names, memo, trials, launches) = Default::default();
        let tree = &body.tree;
        Self { body, tree, context, paths, graph, sources, names, memo, trials, launches, depth: 0 }
    }

    fn recall<T: Clone>(&self, find: impl Fn(&Memo) -> Option<&T>) -> Option<T> {
        self.trials.iter().rev().chain([&self.memo]).find_map(find).cloned()
    }

    fn latest(&mut self) -> &mut Memo {
        self.trials.last_mut().unwrap_or(&mut self.memo)
    }

    fn variable(&mut self, source: Source, range: Interval, bits: Bits, lane: &[Node]) -> Node {
        let name = *self.names.entry(source).or_insert_with(|| {
            self.sources.push(source);
            self.sources.len() as u32 - 1
        });
        self.graph.variable(name, range, bits, lane)
    }

    /// `None` unless the node is a variable.
    fn source(&self, node: Node) -> Option<Source> {
        let Op::Variable { name, .. } = *self.graph.op(node) else { return None };
        Some(self.sources[name as usize])
    }

    /// Whether a variable is an id, an iteration or a lane, and so no unknown value.
    fn is_swept(&self, variable: Node) -> bool {
        matches!(
            self.source(variable),
            Some(Source::Id(_) | Source::Iteration(_) | Source::Lane(_))
        )
    }

    /// Whether a variable is defined at or after a token. A loop that begins there may change it.
    fn is_defined_from(&self, variable: Node, start: At) -> bool {
        match self.source(variable) {
            Some(Source::Value(value) | Source::Size(value, _)) => {
                self.tree.definition(value).at >= start
            }
            Some(Source::Edge(at) | Source::Iteration(at)) => at >= start,
            _ => false,
        }
    }

    fn bits(&self, width: Width) -> Option<Bits> {
        let bits = self.context.index_widths().map(|index| width.bits(index));
        BITS.admits(bits[1] as usize).then_some(Bits(bits))
    }

    fn index_bits(&self) -> Bits {
        Bits(self.context.index_widths())
    }

    fn is_pointer(&self, value: Value) -> bool {
        let element = self.body.type_of(value).map(Type::element);
        matches!(element, Some(Type::Other(text)) if text.starts_with("!tt.ptr"))
    }

    /// `None` for a type that has no formulas.
    fn bits_of(&self, value: Value) -> Option<Bits> {
        match self.body.type_of(value)? {
            Type::Shaped(shaped) if shaped.container == Container::Memref => None,
            _ if self.is_pointer(value) => Some(Bits([64; 2])),
            ty => self.bits(ty.width()?),
        }
    }

    /// A value of which only a range is known.
    fn unknown(&mut self, value: Value, range: Interval) -> Option<Node> {
        let (bits, lane) = (self.bits_of(value)?, self.own_lane(value).unwrap_or_default());
        let range = range.meet(bits.widest()).unwrap_or(bits.widest());
        Some(self.variable(Source::Value(value), range, bits, &lane))
    }

    /// An operand of `user`.
    pub fn read(&mut self, user: OpId, at: At) -> Option<Node> {
        match self.paths.may_rely_on(user, at) {
            true => self.value(self.tree.value(at)),
            false => self.unknown(self.tree.value(at), Interval::ALL),
        }
    }

    fn operand(&mut self, user: OpId, operand: Operand) -> Option<Node> {
        match operand {
            Operand::Value(at) => self.read(user, at),
            Operand::Literal(number) => Some(self.graph.constant(number.into())),
        }
    }

    /// A value as its own definition gives it; `None` unless it is made of integers or pointers.
    pub fn value(&mut self, value: Value) -> Option<Node> {
        if let Some(node) = self.recall(|memo| memo.values.get(&value)) {
            return Some(node);
        }
        checkpoint();
        let bits = self.bits_of(value)?;
        if !DEPTH.admits(self.depth) || !NODES.admits(self.graph.node_count()) {
            return self.unknown(value, Interval::ALL);
        }
        self.depth += 1;
        let defined = self.define(value, bits);
        self.depth -= 1;
        let mut node = match defined {
            Some(node) if self.graph.is_small(node) => node,
            _ => self.unknown(value, defined.map_or(Interval::ALL, |it| self.graph.range(it)))?,
        };
        if let Some(declared) = declared_range(self.tree, value) {
            node = self.declared(value, node, declared, bits);
        }
        self.latest().values.insert(value, node);
        Some(node)
    }

    fn define(&mut self, value: Value, bits: Bits) -> Option<Node> {
        let definition = self.tree.definition(value);
        let (id, at) = (definition.op, definition.at);
        let position = match definition.origin {
            Origin::Result(first) => first.checked_add(value.number)? as usize,
            Origin::Argument if id != NONE => return self.argument(id, at),
            _ => return None,
        };
        match self.body.semantics(id) {
            Semantics::Loop(_) | Semantics::While { .. } => self.exit_value(id, position),
            Semantics::If { .. } | Semantics::AffineIf(_) => self.branch_result(id, position),
            Semantics::Id { .. } => self.id(id, bits),
            _ => self
                .scalar(id, value, position, bits)
                .or_else(|| self.by_lanes(id, value, position)),
        }
    }

    /// An argument of a region of `id`, or of a later block in it.
    fn argument(&mut self, id: OpId, at: At) -> Option<Node> {
        let region = self.tree.definition_of(at).region;
        let first = self.tree.regions.get(region as usize).map(|it| it.ops.clone())?.next();
        if first.is_some_and(|it| self.tree.op(it).first < at) {
            return self.block_argument(region, at);
        }
        match self.body.semantics(id) {
            Semantics::While { .. } => self.while_argument(id, region, at),
            Semantics::Launch(_) => self.launch_argument(id, at),
            _ => {
                let counted = self.counted(id);
                let own = counted.and_then(|it| it.arguments.iter().find(|it| it.0 == at).copied());
                own.map(|(_, node)| node).or_else(|| self.carried(id)?.value_of(at))
            }
        }
    }
}

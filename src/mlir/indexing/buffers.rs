//! Which buffer the base of an access is a view of, where in it that view begins, and who shares it.

use super::strides::Term;
use super::{Footprint, Formulas};
use crate::formula::{Node, Op};
use crate::mlir::body::alias;
use crate::mlir::dialect::{Container, Extent, FunctionType, Known, Operand, Semantics, Type};
use crate::mlir::syntax::{At, OpId, Origin, Value};
use crate::prove::Cap;

const VIEWS: Cap = Cap::new(64, "views and loops between an access and its buffer");

#[derive(Default)]
pub(super) struct Placement {
    /// The last value to which the base was followed; `None` behind a pointer.
    root: Option<Value>,
    pub offsets: Vec<Term>,
    /// Whether the offsets count from the start of the root's allocation, and not from the root.
    is_absolute: bool,
    /// What else moves the address, by no known distance: a dynamic pitch, or a base pointer.
    pub unmeasured: Vec<Node>,
    /// Whether a cast has made the offsets so far a part of the allocation's own address.
    is_rebased: bool,
}

impl Placement {
    /// The same buffer from the start of its allocation.
    fn rewound(mut self) -> Self {
        let dropped = std::mem::take(&mut self.offsets);
        self.unmeasured.extend(dropped.iter().filter(|_| self.is_rebased).map(|it| it.index));
        Self { is_absolute: true, ..self }
    }
}

#[derive(Default)]
struct Walk {
    hops: usize,
    /// The carried values whose loops are being followed round.
    open: Vec<Value>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Space {
    Private,
    Workgroup,
    Other,
}

impl Formulas<'_> {
    pub(super) fn placement(&mut self, footprint: &Footprint) -> Placement {
        let id = footprint.id;
        match self.body.semantics(id) {
            Semantics::Access(access) => self.place_of(id, access.base, &mut Walk::default()),
            _ => {
                Placement { unmeasured: Vec::from_iter(footprint.pointer), ..Placement::default() }
            }
        }
    }

    /// Adds the scalar operands of a view, other than those in `except`.
    fn resting_on_operands(
        &mut self,
        mut placement: Placement,
        id: OpId,
        except: &[Operand],
    ) -> Option<Placement> {
        let (tree, body) = (self.tree, self.body);
        let counts = |&at: &At| {
            tree.is_use(at)
                && body.type_at(at).is_none_or(|ty| ty.container().is_none())
                && !except.contains(&Operand::Value(at))
        };
        for at in tree.own_tokens(id).filter(counts) {
            placement.unmeasured.push(self.read(id, at)?);
        }
        Some(placement)
    }

    /// The steps of a slice, other than those of 1.
    pub(super) fn steps(&mut self, id: OpId, strides: &[Operand]) -> Option<Vec<Node>> {
        let mut steps: Vec<Node> =
            strides.iter().map(|&it| self.operand(id, it)).collect::<Option<_>>()?;
        steps.retain(|&it| self.graph.as_constant(it) != Some(1));
        Some(steps)
    }

    /// The sizes of which the pitches of a tensor are made; none for a memref, which has its own.
    fn row_sizes(&mut self, user: OpId, at: At) -> Option<Vec<Node>> {
        let ty = self.body.type_at(at)?;
        if ty.container() != Some(Container::Tensor) {
            return Some(Vec::new());
        }
        let rank = ty.shaped()?.sizes.as_ref()?.len();
        (1..rank).map(|dimension| self.size(user, at, dimension)).collect()
    }

    fn place_of(&mut self, user: OpId, at: At, walk: &mut Walk) -> Placement {
        let value = self.tree.value(at);
        walk.hops += 1;
        let may_follow = self.paths.may_rely_on(user, at)
            && !walk.open.contains(&value)
            && VIEWS.admits(walk.hops);
        let followed = may_follow.then(|| self.follow_view(value, walk)).flatten();
        followed.unwrap_or(Placement { root: Some(value), ..Placement::default() })
    }

    fn follow_view(&mut self, value: Value, walk: &mut Walk) -> Option<Placement> {
        let (tree, definition) = (self.tree, self.tree.definition(value));
        let (id, is_memref) =
            (definition.op, self.body.type_of(value)?.container() == Some(Container::Memref));
        let position = match definition.origin {
            Origin::Result(first) => Some(first.checked_add(value.number)? as usize),
            _ => None,
        };
        match (self.body.semantics(id), position) {
            (Semantics::Loop(nest), _) if is_memref => {
                let own = || nest.carried.iter().position(|it| it.argument == definition.at);
                self.follow_carried(id, position.or_else(own)?, position.is_some(), walk)
            }
            (_, None) => None,
            (&(Semantics::Same { operand: source } | Semantics::View { source }), _) => {
                let mut placement = self.place_of(id, source, walk);
                placement.is_rebased |= tree.op_name(id) == "amdgpu.fat_raw_buffer_cast";
                // A tensor has pitches of its own, which do not add to those of its buffer.
                if self.body.type_at(source)?.container() != self.body.type_of(value)?.container() {
                    placement.offsets.iter_mut().for_each(|it| it.pitch = None);
                    placement.unmeasured.extend(self.row_sizes(id, source)?);
                }
                Some(placement)
            }
            (Semantics::Regroup { source, groups, sizes }, _) => {
                // The first size of a group is part of no pitch.
                let first = |group: &Vec<usize>| sizes.as_ref()?.get(*group.first()?).copied();
                let outermost: Vec<Operand> = groups.iter().filter_map(first).collect();
                let mut placement = self.place_of(id, *source, walk);
                placement.unmeasured.extend(self.row_sizes(id, *source)?);
                self.resting_on_operands(placement, id, &outermost)
            }
            (Semantics::Access(slice), _)
                if slice.stored.is_none()
                    && let Extent::Slice { strides, .. } = &slice.extent =>
            {
                let (footprint, mut placement) =
                    (self.footprint(id)?, self.place_of(id, slice.base, walk));
                // The slice of a tensor has pitches of its own, which do not add to these.
                let offset = |it: Term| Term {
                    pitch: it.pitch.filter(|_| is_memref),
                    dimension: None,
                    ..it
                };
                placement.offsets.extend(self.first_element(&footprint).into_iter().map(offset));
                placement.unmeasured.extend(self.steps(id, strides)?);
                Some(placement)
            }
            (&Semantics::Reinterpret { source, offset, ref sizes }, _) => {
                let mut placement = self.place_of(id, source, walk).rewound();
                let start = self.operand(id, offset)?;
                placement.offsets.push(in_elements(self.as_address(id, start)));
                self.resting_on_operands(placement, id, &[sizes, &[offset][..]].concat())
            }
            (_, Some(0)) if tree.op_name(id) == "memref.extract_strided_metadata" => {
                let source = tree.own_tokens(id).find(|&at| tree.is_use(at))?;
                Some(self.place_of(id, source, walk).rewound())
            }
            (_, Some(0)) if tree.op_name(id) == "hal.interface.binding.subspan" => {
                let placement = Placement { root: Some(value), ..Placement::default() };
                self.resting_on_operands(placement, id, &[])
            }
            _ => None,
        }
    }

    /// A memref that a loop carries, in an iteration or after the last one. Each iteration must move
    /// it by an invariant, or give it a new offset in the same buffer.
    fn follow_carried(
        &mut self,
        id: OpId,
        position: usize,
        is_exit: bool,
        walk: &mut Walk,
    ) -> Option<Placement> {
        let (tree, Semantics::Loop(nest)) = (self.tree, self.body.semantics(id)) else {
            return None;
        };
        let (carried, next) = (
            nest.carried.get(position)?,
            *self.body.yielded(tree.op(id).regions[0])?.get(position)?,
        );
        let (argument, user) = (tree.value(carried.argument), tree.op_at(next)?);
        walk.open.push(argument);
        let after = self.place_of(user, next, walk);
        walk.open.pop();
        let mut first = self.place_of(id, carried.init, walk);
        let is_own = after.root == Some(argument);
        let pitches = self.body.type_of(argument)?.shaped()?.strides();
        let keeps_pitches = pitches.is_some_and(|all| all.iter().all(Option::is_some))
            || is_own && !after.is_absolute && after.unmeasured.is_empty();
        keeps_pitches.then_some(())?;
        first.unmeasured.extend(&after.unmeasured);
        first.is_rebased |= after.is_rebased;
        if is_own && !after.is_absolute && after.offsets.is_empty() {
            return Some(first);
        }
        let counted = self.counted(id)?;
        let [counting] = &counted.counters[..] else { return None };
        let mut varying = self.graph.variables_of(after.offsets.iter().map(|it| it.index));
        varying.retain(|it| self.is_defined_from(*it, counting.variable));
        if is_own && !after.is_absolute {
            varying.is_empty().then_some(())?;
            let count = if is_exit { self.trips(counting) } else { counting.iteration };
            for term in after.offsets {
                first
                    .offsets
                    .push(Term { index: self.graph.apply(Op::Mul, &[term.index, count]), ..term });
            }
            return Some(first);
        }
        let is_alike = (is_own || after.root == first.root)
            && after.is_absolute == first.is_absolute
            && !first.is_rebased;
        (is_alike && !is_exit && varying.iter().all(|&it| it == counting.iteration))
            .then_some(())?;
        let (initial, next) = (self.flat_offset(&first)?, self.flat_offset(&after)?);
        let (earlier, zero) = (self.graph.offset(counting.iteration, -1), self.graph.constant(0));
        let mut offset = self.graph.substitute(next, &[(counting.iteration, earlier)]);
        if self.graph.substitute(offset, &[(counting.iteration, zero)]) != initial {
            let is_first = self.graph.apply(Op::IsZero, &[counting.iteration]);
            offset = self.graph.apply(Op::Select, &[is_first, initial, offset]);
        }
        Some(Placement { offsets: vec![in_elements(offset)], ..first })
    }

    fn flat_offset(&mut self, placement: &Placement) -> Option<Node> {
        let terms = placement.offsets.iter().map(|it| Some((it.index, it.pitch?.into())));
        Some(self.graph.sum(0, terms.collect::<Option<Vec<_>>>()?))
    }

    /// Whether the threads, blocks or iterations that `noun` names all have one root, or each its own.
    /// Their loop or kernel begins at `start`.
    pub(super) fn is_shared(&self, placement: &Placement, noun: &str, start: At) -> Option<bool> {
        let Some(root) = placement.root else { return Some(true) };
        let (tree, ty, definition) =
            (self.tree, self.body.type_of(root)?, self.tree.definition(root));
        let (owner, space) =
            (tree.ops.get(definition.op as usize)?, self.space(ty).unwrap_or(Space::Other));
        let (name, is_in_block) =
            (tree.op_name(definition.op), matches!(noun, "threads" | "subgroups" | "warpgroups"));
        match (space, definition.origin) {
            (Space::Private, _) if noun != "iterations" => Some(false),
            (Space::Workgroup, _) if noun != "iterations" && !is_in_block => Some(false),
            (_, Origin::Argument | Origin::Result(_)) if definition.at < start => Some(true),
            // A tensor has no place in memory that could move, but a tile that was not followed has.
            _ if ty.container() == Some(Container::Tensor) => {
                let may_cut = match self.body.semantics(definition.op) {
                    _ if owner.known == Known::Function => false,
                    Semantics::Opaque => (owner.name..owner.end).any(|at| tree.is_use(at)),
                    Semantics::Access(access) => access.stored.is_none(),
                    Semantics::Regroup { .. } | Semantics::View { .. } => true,
                    _ => false,
                };
                (!may_cut).then_some(true)
            }
            (_, Origin::Result(_)) => match name {
                "memref.alloc" | "memref.alloca" => {
                    self.space(ty).map(|it| it == Space::Workgroup && is_in_block)
                }
                "memref.get_global"
                | "gpu.dynamic_shared_memory"
                | "hal.interface.binding.subspan" => Some(true),
                _ => None,
            },
            _ if owner.known != Known::Function && name != "gpu.launch" => None,
            _ if !tree.entry_arguments(definition.region).contains(&definition.at) => None,
            _ => (noun == "iterations" || space == Space::Workgroup || self.is_passed(root))
                .then_some(true),
        }
    }

    /// Whether the caller gives an argument of a kernel, which may also have buffers of its own there.
    fn is_passed(&self, argument: Value) -> bool {
        let (tree, definition) = (self.tree, self.tree.definition(argument));
        let position =
            tree.entry_arguments(definition.region).iter().position(|&at| at == definition.at);
        match tree.op_name(definition.op) {
            "gpu.launch" => false,
            "gpu.func" => FunctionType::of(tree, definition.op)
                .zip(position)
                .is_some_and(|(ty, it)| it < ty.inputs.len()),
            _ => true,
        }
    }

    /// The numbers are those of both NVPTX and AMDGPU.
    fn space(&self, ty: &Type) -> Option<Space> {
        let text = self.without_aliases(&ty.to_string())?.to_ascii_lowercase();
        let number = ty.shaped().and_then(|it| it.space.as_deref()?.split([' ', ':']).next());
        let says = |words: [&str; 2]| words.iter().any(|it| text.contains(it));
        Some(if number == Some("5") || says(["<private>", "storage_class<function>"]) {
            Space::Private
        } else if number == Some("3") || says(["<workgroup>", "<shared>"]) {
            Space::Workgroup
        } else {
            Space::Other
        })
    }

    /// Part of a type or of an attribute, followed by the aliases in it; `None` if one of those is not defined.
    pub(super) fn without_aliases(&self, text: &str) -> Option<String> {
        let names = text
            .split([' ', ',', '<', '>', '[', ']'])
            .filter(|it| it.starts_with('#') && !it.contains('.'));
        let mut whole = text.to_owned();
        for name in names {
            let (body, id) = alias(name, self.context)?;
            whole += &body.tree.text[body.tree.op_span(id)];
        }
        Some(whole)
    }
}

fn in_elements(index: Node) -> Term {
    Term { index, pitch: Some(1), dimension: None }
}

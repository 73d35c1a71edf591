//! Follows a dynamic size of a tensor or a memref back to where it is given.

use super::dialect::{Carried, Extent, Known, Operand, Semantics, Size};
use super::paths::Paths;
use super::syntax::{At, OpId, Origin, Value};
use crate::prove::Cap;

const HOPS: Cap = Cap::new(256, "operations followed for one dynamic size");

pub enum Given {
    /// A number, or an operand of this operation.
    By(OpId, Operand),
    /// These sizes of an operand of this operation, multiplied.
    AsProduct(OpId, At, Vec<usize>),
    /// Nothing tells the size that this value has in the same dimension.
    Like(Value),
}

struct Trace<'p, 'a> {
    paths: &'p Paths<'a>,
    dimension: usize,
    hops: usize,
    /// The carried values whose loops are being followed round.
    open: Vec<Value>,
}

/// One size of the value at `at`, as `user` sees it; `None` if it has no such dimension.
pub fn size(paths: &Paths<'_>, user: OpId, at: At, dimension: usize) -> Option<Given> {
    Trace { paths, dimension, hops: 0, open: Vec::new() }.follow(user, at)
}

impl Trace<'_, '_> {
    fn follow(&mut self, user: OpId, at: At) -> Option<Given> {
        let (body, value) = (self.paths.body, self.paths.body.tree.value(at));
        let sizes = body.type_of(value)?.sizes()?;
        match *sizes.get(self.dimension)? {
            Size::Fixed(size) => return Some(Given::By(user, Operand::Literal(size))),
            Size::Scalable(_) => return None,
            Size::Dynamic => self.hops += 1,
        }
        let may_follow = self.paths.may_rely_on(user, at) && !self.open.contains(&value);
        let given = (may_follow && HOPS.admits(self.hops)).then(|| self.defined(value, sizes));
        Some(given.flatten().unwrap_or(Given::Like(value)))
    }

    fn defined(&mut self, value: Value, own: &[Size]) -> Option<Given> {
        let body = self.paths.body;
        let (tree, definition) = (&body.tree, body.tree.definition(value));
        let (id, semantics) = (definition.op, body.semantics(definition.op));
        let position = match (definition.origin, semantics) {
            (Origin::Result(first), _) => (first + value.number) as usize,
            (_, Semantics::Loop(nest)) => {
                nest.carried.iter().position(|it| it.argument == definition.at)?
            }
            _ => return None,
        };
        let dynamic = |sizes: &[Size]| sizes.iter().filter(|it| it.fixed().is_none()).count();
        let nth_of = |operands: &[At]| {
            let at = operands.get(dynamic(&own[..self.dimension]))?;
            (operands.len() == dynamic(own)).then_some(Given::By(id, Operand::Value(*at)))
        };
        match semantics {
            Semantics::Allocation { sizes } => nth_of(sizes),
            Semantics::Access(access) if access.stored.is_some() => self.follow(id, access.base),
            // A slice may drop dimensions, but only those of the fixed size 1.
            Semantics::Access(access) => {
                let Extent::Slice { sizes, .. } = &access.extent else { return None };
                let as_value =
                    |size: &Operand| if let Operand::Value(at) = *size { Some(at) } else { None };
                nth_of(&sizes.iter().filter_map(as_value).collect::<Vec<_>>())
            }
            &(Semantics::Same { operand: source } | Semantics::View { source }) => {
                self.follow(id, source)
            }
            Semantics::Regroup { sizes: Some(sizes), .. }
            | Semantics::Reinterpret { sizes, .. } => {
                Some(Given::By(id, *sizes.get(self.dimension)?))
            }
            Semantics::Regroup { source, groups, .. } => {
                Some(Given::AsProduct(id, *source, groups.get(self.dimension)?.clone()))
            }
            Semantics::Structured(structured) => {
                self.follow(id, *structured.outputs.get(position)?)
            }
            Semantics::Masked { .. } => {
                let masked = tree.children(*tree.op(id).regions.first()?).next()?;
                let Semantics::Access(access) = body.semantics(masked) else { return None };
                access.stored.and_then(|_| self.follow(masked, access.base))
            }
            Semantics::Loop(nest) => self.carried(id, nest.carried.get(position)?, position),
            _ => None,
        }
    }

    /// A carried value has the size that it starts with, if each iteration keeps that.
    fn carried(&mut self, id: OpId, carried: &Carried, position: usize) -> Option<Given> {
        let (body, tree) = (self.paths.body, &self.paths.body.tree);
        if tree.op(id).known != Known::ScfForall {
            let next = *body.yielded(tree.op(id).regions[0])?.get(position)?;
            let argument = tree.value(carried.argument);
            self.open.push(argument);
            let after = tree.op_at(next).and_then(|user| self.follow(user, next));
            self.open.pop();
            matches!(after?, Given::Like(value) if value == argument).then_some(())?;
        }
        self.follow(id, carried.init)
    }
}

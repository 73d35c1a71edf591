//! What a fix does to a function, apart from how its text changes.

use smallvec::SmallVec;

use super::ir::{Constant, Flags, Function, Intrinsic, Opcode, Type, ValueId};
use super::view::{View, is_pure};
use crate::prove::bits::{Pred, Proof};
use crate::text::Span;

pub type Analysis = crate::language::Analysis<Fix>;

#[derive(Clone, Debug)]
pub enum Fix {
    Rewrite(Rewrite),
    Constant(Box<Fold>),
}

/// Writes the constant at `span` in a simpler way.
#[derive(Clone, Debug)]
pub struct Fold {
    pub span: Span,
    pub from: Constant,
    pub to: Constant,
}

/// Gives an instruction's uses another value, which new instructions may compute in its place.
#[derive(Clone, Debug)]
pub struct Rewrite {
    pub(super) target: ValueId,
    pub(super) steps: Vec<Step>,
    pub(super) result: Source,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Source {
    /// A parameter, instruction or constant that the function has.
    Value(ValueId),
    Constant(Constant),
    /// The result of an earlier step, by its position.
    Step(usize),
}

/// A new instruction, scalar or vector. Flags that the file's LLVM may lack are not written.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Step {
    pub operation: Operation,
    pub flags: Flags,
    /// Of its result.
    pub ty: Type,
    pub operands: SmallVec<[Source; 3]>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Operation {
    /// An integer operator, a cast, `select` or `freeze`.
    Plain(Opcode),
    ICmp(Pred),
    /// With all its arguments, the `i1` of `abs`, `ctlz` and `cttz` too.
    Intrinsic(Intrinsic),
    /// The overflow bit of an intrinsic such as `umul.with.overflow`. It takes two instructions.
    Overflows(Intrinsic),
}

impl Rewrite {
    /// Replaces `target` by `result`, which is the last step if there are steps.
    ///
    /// `None` if that is not valid IR or changes nothing: a type does not fit, a value is not
    /// available at `target`, the file's LLVM may lack an intrinsic, or steps would stand for a phi
    /// or for an instruction with effects.
    pub fn new(
        view: &View<'_>,
        target: ValueId,
        steps: Vec<Step>,
        result: Source,
        _proved: &Proof,
    ) -> Option<Self> {
        let function = view.function;
        let opcode =
            function.instruction(target).filter(|it| view.flow.is_reachable(it.block))?.opcode;
        let rewrite = Self { target, steps, result };
        let has_room = match rewrite.steps.len() {
            0 => is_pure(function, target) || !view.users(target).is_empty(),
            count => {
                rewrite.result == Source::Step(count - 1)
                    && is_pure(function, target)
                    && opcode != Opcode::Phi
            }
        };
        let is_ready = |source: &Source, position| match source {
            Source::Value(value) => match function.constant(*value) {
                Some(constant) => !constant.has_block_address(),
                None => view.is_available(*value, target),
            },
            Source::Constant(constant) => constant.is_printable(function.has_typed_pointers),
            Source::Step(step) => *step < position,
        };
        let is_valid = has_room
            && rewrite.steps.iter().enumerate().all(|(position, step)| {
                step.operands.iter().all(|source| is_ready(source, position))
                    && rewrite.is_typed(function, step)
            })
            && is_ready(&rewrite.result, rewrite.steps.len())
            && rewrite.ty(function, &rewrite.result) == function.ty(target)
            && rewrite.keeps_pointer_types(view);
        is_valid.then_some(rewrite)
    }

    /// Replaces `target` by a constant.
    pub fn constant(view: &View<'_>, target: ValueId, to: Constant, proof: &Proof) -> Option<Self> {
        Self::new(view, target, Vec::new(), Source::Constant(to), proof)
    }

    /// The operands of all its steps.
    pub(super) fn sources(&self) -> impl Iterator<Item = &Source> {
        self.steps.iter().flat_map(|step| &step.operands)
    }

    pub(super) fn ty<'a>(&'a self, function: &'a Function, source: &'a Source) -> &'a Type {
        match source {
            Source::Value(value) => function.ty(*value),
            Source::Constant(constant) => &constant.ty,
            Source::Step(step) => &self.steps[*step].ty,
        }
    }

    fn is_typed(&self, function: &Function, step: &Step) -> bool {
        let types: SmallVec<[&Type; 3]> =
            step.operands.iter().map(|source| self.ty(function, source)).collect();
        let result = &step.ty;
        match (step.operation, types.as_slice()) {
            (Operation::ICmp(_), _) => Opcode::ICmp.result_type(&types).as_ref() == Some(result),
            (Operation::Plain(opcode), [ty]) if opcode.is_cast() => opcode.can_cast(ty, result),
            (Operation::Plain(opcode), _) => {
                opcode != Opcode::ICmp && opcode.result_type(&types).as_ref() == Some(result)
            }
            (Operation::Overflows(intrinsic), _) => types.first().is_some_and(|ty| {
                let arguments: Vec<_> = types.iter().map(|&ty| (ty, false)).collect();
                *result == ty.with_scalar(Type::BOOL)
                    && intrinsic.accepts(&ty.with_overflow_bit(), &arguments)
            }),
            (Operation::Intrinsic(intrinsic), _) => {
                let is_number = |source: &Source| match source {
                    Source::Value(value) => function.int(*value).is_some(),
                    Source::Constant(constant) => constant.is_number(),
                    Source::Step(_) => false,
                };
                let numbers = step.operands.iter().map(is_number);
                let arguments: Vec<_> = types.iter().copied().zip(numbers).collect();
                // These came with LLVM 19.
                let is_recent = matches!(intrinsic, Intrinsic::SCmp | Intrinsic::UCmp);
                result.scalar().width().is_some()
                    && !arguments.is_empty()
                    && intrinsic.accepts(result, &arguments)
                    && (!is_recent || function.uses_three_way_compare)
            }
        }
    }

    /// With typed pointers, all pointers that meet must be written with one type.
    fn keeps_pointer_types(&self, view: &View<'_>) -> bool {
        let function = view.function;
        if !function.has_typed_pointers {
            return true;
        }
        let is_pointer = |ty: &Type| ty.scalar().address_space().is_some();
        let agree = |sources: &[Source]| {
            let mut written = sources.iter().filter_map(|source| match source {
                Source::Value(value) if is_pointer(function.ty(*value)) => {
                    Some(written_type(function, view.users(*value), *value))
                }
                Source::Constant(constant) if is_pointer(&constant.ty) => {
                    (*constant != Constant::zero(&constant.ty)).then_some(None)
                }
                _ => None,
            });
            match written.next() {
                Some(first) => first.is_some() && written.all(|other| other == first),
                None => !sources.iter().any(|source| is_pointer(self.ty(function, source))),
            }
        };
        self.steps.iter().all(|step| !is_pointer(&step.ty) && agree(&step.operands))
            && agree(&[Source::Value(self.target), self.result.clone()])
    }
}

/// The type of a parameter or instruction as one of its `users` writes it.
fn written_type<'a>(function: &'a Function, users: &[ValueId], value: ValueId) -> Option<&'a str> {
    let uses = |&user| function.operands(user).iter().zip(function.operand_places(user));
    let mut places = users.iter().flat_map(uses).filter(|(operand, _)| **operand == value);
    let (_, place) = places.find(|(_, place)| !place.ty.is_empty())?;
    function.constant(value).is_none().then(|| &function.text[place.ty])
}

impl From<Rewrite> for Fix {
    fn from(rewrite: Rewrite) -> Self {
        Self::Rewrite(rewrite)
    }
}

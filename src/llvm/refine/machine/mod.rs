//! What each instruction means. The `World` is symbolic in a proof, and concrete in a run.

mod calls;
mod constants;
mod intrinsics;
mod lanes;
mod library;
mod memory;
mod objects;
mod pointers;
mod x86;

use rustc_hash::FxHashMap;

pub use pointers::is_aligned;

use super::annotations::{Annotation, Promises};
use super::value::{self, Scalar, ScalarType, Value};
use super::world::World;
use super::{Modelled, Role, Side, terms, unmodelled};
use crate::llvm::facts::of_opcode;
use crate::llvm::ir::{BlockId, Constant, Flags, Opcode, Type, ValueId};
use crate::prove::bits::{BinOp, Op, Pred, Term};
use crate::text::Span;

pub struct Machine<'a, W> {
    pub side: &'a Side<'a>,
    pub role: Role,
    pub world: &'a mut W,
    /// The instruction that is running.
    pub at: ValueId,
    /// What each `alloca` holds that is only loaded and stored whole.
    pub slots: FxHashMap<ValueId, Value>,
    /// Each value, and whether some use has taken its samples.
    values: FxHashMap<ValueId, (Value, bool)>,
    /// The initializer of each constant global that has been named, by its object.
    initializers: FxHashMap<Term, &'a Constant>,
}

impl<'a, W: World> Machine<'a, W> {
    /// Stands at the start of the function.
    pub fn enter(side: &'a Side<'a>, world: &'a mut W, arguments: Vec<Value>) -> Modelled<Self> {
        let (role, (slots, values, initializers)) = (side.role, Default::default());
        let mut machine = Self { side, role, world, at: ValueId(0), slots, values, initializers };
        for (parameter, argument) in side.view.function.parameters().zip(arguments) {
            machine.at = parameter;
            let value = machine.promised(argument, &side.parameters[parameter.index()]);
            machine.define(parameter, value);
        }
        Ok(machine)
    }

    pub fn define(&mut self, id: ValueId, value: Value) {
        let is_reused = self.side.view.users(id).len() > 1;
        let value = if is_reused { self.world.summarize(value) } else { value };
        self.values.insert(id, (value, false));
    }

    /// A value that is computed already, without counting as a use.
    pub fn peek(&self, id: ValueId) -> Option<&Value> {
        self.values.get(&id).map(|entry| &entry.0)
    }

    pub fn shape(&self, ty: &Type) -> Modelled<Vec<ScalarType>> {
        value::shape(&self.side.view.module, ty)
    }

    pub fn operand(&mut self, id: ValueId) -> Modelled<Value> {
        let function = self.side.view.function;
        if let Some(constant) = function.constant(id) {
            return self.constant(constant);
        }
        let missing = || unmodelled(format_args!("this use of `{}`", function.name(id)));
        let (value, is_used) = self.values.get_mut(&id).ok_or_else(missing)?;
        let choices = self.world.choices();
        if choices.are_too_many() {
            return Err(
                "too many uses may be `undef`; `noundef` on the arguments would help".into()
            );
        }
        Ok(if std::mem::replace(is_used, true) {
            choices.resample(self.role, value)
        } else {
            value.clone()
        })
    }

    pub fn operands(&mut self, ids: &[ValueId]) -> Modelled<Vec<Value>> {
        ids.iter().map(|&id| self.operand(id)).collect()
    }

    pub fn undef(&mut self, shape: &[ScalarType]) -> Value {
        let choices = self.world.choices();
        shape.iter().map(|ty| ty.with_bits(choices.undef(self.role, ty.width))).collect()
    }

    pub fn require(&mut self, condition: Term, breach: &'static str) {
        if terms::truth(&condition) != Some(true) {
            self.world.require(self.at, condition, breach);
        }
    }

    /// The value, which must be neither `undef` nor poison.
    pub fn well_defined(&mut self, value: &[Scalar], breach: &'static str) -> Value {
        let (value, conditions) = self.world.choices().well_defined(self.role, value);
        conditions.into_iter().for_each(|condition| self.require(condition, breach));
        value
    }

    /// The value under the attributes or metadata that promise something of it.
    pub fn promised(&mut self, mut value: Value, promises: &Promises) -> Value {
        for scalar in &mut value {
            let bits = &scalar.bits;
            let number = |number| Term::int(bits.width(), number);
            let within = |range: &[i128]| {
                let from_start = |bits| terms::binary(BinOp::Sub, bits, &number(range[0]));
                terms::test(Pred::Ult, &from_start(bits), &from_start(&number(range[1])))
            };
            let ranges = promises.ranges.iter().map(|list| terms::any(list.chunks(2).map(within)));
            let nonnull = promises.is_nonnull.then(|| terms::test_number(Pred::Ne, bits, 0));
            let aligned = is_aligned(scalar.address(), promises.align);
            let kept = terms::all(ranges.chain(nonnull).chain([aligned]));
            scalar.bits = terms::poison_unless(bits, &kept);
        }
        if promises.need_defined_value() {
            value = self.well_defined(&value, "has poison or `undef` where `noundef` is promised");
        }
        for pointer in value.iter().filter(|it| it.provenance.is_some()) {
            let bytes = |count: u64| Term::int(64, count.into());
            if promises.dereferenceable > 0 {
                let size = bytes(promises.dereferenceable);
                self.require_dereferenceable(pointer, &size, &Term::bool(true));
            }
            if promises.dereferenceable_or_null > 0 {
                let size = bytes(promises.dereferenceable_or_null);
                let is_nonnull = terms::test_number(Pred::Ne, pointer.address(), 0);
                self.require_dereferenceable(pointer, &size, &is_nonnull);
            }
        }
        value
    }

    /// Starts on an instruction, and fails if it has a flag or metadata that nothing looks at.
    pub fn begin(&mut self, id: ValueId) -> Modelled<()> {
        self.at = id;
        let instruction = &self.side.view.function[id];
        let opcode = instruction.opcode;
        if matches!(opcode, Opcode::Select | Opcode::Phi) && instruction.flags != Flags::NONE {
            return Err(unmodelled(format_args!("a fast-math flag on `{}`", opcode.word())));
        }
        if matches!(opcode, Opcode::Call | Opcode::Load | Opcode::Store) {
            return Ok(());
        }
        let is_of_loop = |it: &Annotation| opcode.is_terminator() && it.name() == "!llvm.loop";
        match self.side.attachments(id)?.iter().find(|it| !is_of_loop(it)) {
            Some(other) => Err(unmodelled(format_args!("`{}`", other.name()))),
            None => Ok(()),
        }
    }

    /// Runs an instruction that is neither a phi nor a terminator.
    pub fn step(&mut self, id: ValueId) -> Modelled<()> {
        self.begin(id)?;
        let function = self.side.view.function;
        let (instruction, ids) = (&function[id], function.operands(id));
        let value = match instruction.opcode {
            Opcode::Alloca => return self.alloca(id),
            Opcode::Load => self.load(id)?,
            Opcode::Store => return self.store(id),
            Opcode::Call => self.call(id)?,
            Opcode::ExtractValue | Opcode::InsertValue => self.member(id)?,
            opcode if !opcode.only_computes() => {
                let word = function.text[instruction.body].split_whitespace().next();
                return Err(unmodelled(format_args!("`{}`", word.unwrap_or_default())));
            }
            opcode => {
                let (operands, shape) = (self.operands(ids)?, self.shape(function.ty(id))?);
                let is_float = |id| matches!(function.ty(id).scalar(), Type::Float(_));
                let is_arithmetic = opcode.is_binary()
                    || opcode.is_cast() && opcode != Opcode::BitCast
                    || matches!(opcode, Opcode::FNeg | Opcode::FCmp);
                match (instruction.element_type(), instruction.predicate()) {
                    (Some(source), _) => {
                        self.element_pointers(source, instruction.flags, &operands, shape.len())?
                    }
                    (_, Some(pred)) => self.lanewise(
                        Op::Compare(pred),
                        instruction.flags.to_bits(),
                        &operands,
                        &shape,
                    )?,
                    _ if is_arithmetic && (is_float(id) || is_float(ids[0])) => {
                        let head = Span::new(
                            instruction.body.start,
                            function.operand_places(id)[0].ty.start,
                        );
                        let words: Vec<_> = function.text[head].split_whitespace().collect();
                        let name = format!(
                            "{} {} {}",
                            words.join(" "),
                            function.ty(ids[0]),
                            function.ty(id)
                        );
                        self.world.float(name, operands.concat(), &shape)?
                    }
                    _ if opcode == Opcode::Select && function.ty(ids[0]).vector().is_none() => {
                        let condition = vec![operands[0][0].clone(); shape.len()];
                        let operands = [condition, operands[1].clone(), operands[2].clone()];
                        self.lanewise(Op::Select, Default::default(), &operands, &shape)?
                    }
                    _ if opcode == Opcode::ShuffleVector => {
                        self.shuffle(ids[2], &operands, &shape)?
                    }
                    _ => self.compute(opcode, instruction.flags, &operands, &shape)?,
                }
            }
        };
        self.define(id, value);
        Ok(())
    }

    /// What instructions and constant expressions have in common.
    fn compute(
        &mut self,
        opcode: Opcode,
        flags: Flags,
        operands: &[Value],
        shape: &[ScalarType],
    ) -> Modelled<Value> {
        match (opcode, of_opcode(opcode)) {
            (_, Some(op)) => self.lanewise(op, flags.to_bits(), operands, shape),
            (Opcode::Freeze, _) => {
                let after = self.world.last_event();
                Ok(self.world.choices().freeze(self.role, &operands[0], &after))
            }
            (Opcode::BitCast, _) => self.bitcast(&operands[0], shape),
            (Opcode::PtrToInt | Opcode::PtrToAddr, _) => self.addresses(&operands[0], shape),
            (Opcode::IntToPtr, _) => Ok(self.pointers_at(&operands[0], shape)),
            (Opcode::ExtractElement, _) => {
                Ok(vec![lanes::extract(&operands[0], &operands[1][0].bits)])
            }
            (Opcode::InsertElement, _) => {
                Ok(lanes::insert(&operands[0], &operands[1][0], &operands[2][0].bits))
            }
            _ => Err(unmodelled(format_args!("`{}`", opcode.word()))),
        }
    }

    /// What a phi takes from a block.
    pub fn incoming(&mut self, phi: ValueId, from: BlockId) -> Modelled<Value> {
        self.begin(phi)?;
        let found = self.side.view.function.incoming(phi).find(|entry| entry.1 == from);
        self.operand(found.ok_or("a phi lacks an entry")?.0)
    }

    /// What a `ret` gives.
    pub fn returned(&mut self, ret: ValueId) -> Modelled<Value> {
        self.begin(ret)?;
        if self.side.never_returns {
            self.require(Term::bool(false), "returns, though it is `noreturn`");
        }
        let value = self.operands(self.side.view.function.operands(ret))?.concat();
        Ok(self.promised(value, &self.side.result))
    }

    /// Each successor of a terminator other than `ret`, once, with the condition that it is taken.
    pub fn successors(&mut self, id: ValueId) -> Modelled<Vec<(BlockId, Term)>> {
        self.begin(id)?;
        let function = self.side.view.function;
        let (opcode, targets) = (function[id].opcode, function.targets(id));
        let conditions = match (opcode, function.operands(id)) {
            (Opcode::Unreachable, _) => {
                self.require(Term::bool(false), "reaches `unreachable`");
                Vec::new()
            }
            (Opcode::Br, []) => vec![Term::bool(true)],
            (Opcode::Br | Opcode::Switch, [tested, cases @ ..]) => {
                let tested = self.operand(*tested)?;
                let tested = &self.well_defined(&tested, "branches on poison or `undef`")[0].bits;
                let cases = self.operands(cases)?;
                let hits = cases.iter().map(|case| terms::test(Pred::Eq, tested, &case[0].bits));
                if opcode == Opcode::Br {
                    vec![terms::holds(tested), terms::not(&terms::holds(tested))]
                } else {
                    std::iter::once(terms::not(&terms::any(hits.clone()))).chain(hits).collect()
                }
            }
            _ => return Err(unmodelled(format_args!("`{}`", opcode.word()))),
        };
        let mut edges: Vec<(BlockId, Term)> = Vec::new();
        for (&block, condition) in targets.iter().zip(conditions) {
            match edges.iter_mut().find(|edge| edge.0 == block) {
                Some(edge) => edge.1 = terms::or(&edge.1, &condition),
                None => edges.push((block, condition)),
            }
        }
        Ok(edges)
    }
}

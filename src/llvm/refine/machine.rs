//! What each instruction means. The `World` is symbolic in a proof, and concrete in a run.

use rustc_hash::FxHashMap;

use super::annotations::{self, Annotation, Promises};
use super::choices::Choices;
use super::value::{self, Provenance, Scalar, ScalarType, Value};
use super::{Modelled, Role, Side, terms, unmodelled};
use crate::llvm::facts::of_opcode;
use crate::llvm::ir::{
    BlockId, Constant, ConstantKind, Flags, Form, Opcode, Type, ValueId, ValueKind,
};
use crate::prove::bits::{BinOp, Op, Pred, Term};
use crate::text::Span;

/// A load or a store, whose address is well defined.
pub struct Access {
    pub pointer: Scalar,
    pub ty: Type,
    pub shape: Vec<ScalarType>,
    pub bytes: u64,
    pub annotations: Vec<Annotation>,
}

/// A call that may do anything.
pub struct Call {
    /// Its name, if it is called directly. Otherwise the callee is the last argument.
    pub callee: Option<String>,
    /// Whether the module has the callee's body.
    pub is_defined: bool,
    /// The types of its result and arguments.
    pub signature: String,
    pub arguments: Value,
    pub result: Vec<ScalarType>,
    pub annotations: Vec<Annotation>,
}

/// A global or an `alloca`.
pub struct Object {
    /// The same on both sides for the same object.
    pub name: String,
    pub bytes: u64,
    pub may_be_larger: bool,
    pub align: u64,
    pub is_always_live: bool,
    /// Whether it is a global that may hold anything when the function starts.
    pub is_mutable_global: bool,
}

/// All that lies outside the registers of a function.
pub trait World {
    fn choices(&mut self) -> &mut Choices;
    /// Stands for all that has happened so far.
    fn last_event(&self) -> Term;
    /// The behaviour is undefined here unless `condition` holds. `breach` completes "the target".
    fn require(&mut self, at: ValueId, condition: Term, breach: &'static str);
    fn address_of(&mut self, object: Object, width: u32) -> Modelled<Scalar>;
    fn is_live(&mut self, provenance: &Provenance) -> Term;
    fn load(&mut self, at: ValueId, access: Access) -> Modelled<Value>;
    fn store(&mut self, at: ValueId, access: Access, value: Value) -> Modelled<()>;
    fn call(&mut self, at: ValueId, call: Call) -> Modelled<Value>;
    fn float(&mut self, name: String, operands: Value, result: &[ScalarType]) -> Modelled<Value>;
}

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
}

impl<'a, W: World> Machine<'a, W> {
    /// Stands at the start of the function.
    pub fn enter(
        side: &'a Side<'a>,
        role: Role,
        world: &'a mut W,
        arguments: Vec<Value>,
    ) -> Modelled<Self> {
        let (slots, values) = Default::default();
        let mut machine = Self { side, role, world, at: ValueId(0), slots, values };
        for (parameter, argument) in side.view.function.parameters().zip(arguments) {
            machine.at = parameter;
            let value = machine.promised(argument, &side.parameters[parameter.index()]);
            machine.define(parameter, value);
        }
        Ok(machine)
    }

    pub fn define(&mut self, id: ValueId, value: Value) {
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

    fn constant(&mut self, constant: &Constant) -> Modelled<Value> {
        let shape = self.shape(&constant.ty)?;
        let refuse = || unmodelled(format_args!("the constant `{constant}`"));
        if let Some(bits) = constant.to_bits() {
            return Ok(vec![Term::constant(bits).into()]);
        }
        let value = match &constant.kind {
            ConstantKind::Zero => shape.iter().map(|ty| ty.zero()).collect(),
            ConstantKind::Poison => shape.iter().map(|ty| ty.poison()).collect(),
            ConstantKind::Undef => self.undef(&shape),
            ConstantKind::Global(name) => vec![self.global(name)?],
            ConstantKind::Other(text) if matches!(constant.ty, Type::Float(_)) => {
                self.world.float(format!("{} {text}", constant.ty), Vec::new(), &shape)?
            }
            ConstantKind::Compound(node) => {
                if node.form == Form::Splat {
                    let lanes = shape.iter().map(|_| self.constant(&node.operands[0]));
                    return Ok(lanes.collect::<Modelled<Vec<_>>>()?.concat());
                }
                let parts = node.operands.iter().map(|part| self.constant(part));
                let parts = parts.collect::<Modelled<Vec<_>>>()?;
                match &node.form {
                    Form::Aggregate => parts.concat(),
                    Form::GetElementPtr { source, flags, in_range: None } => {
                        self.element_pointers(source, *flags, &parts, shape.len())?
                    }
                    &Form::Operation(opcode, flags)
                        if !opcode.bin_op().is_some_and(BinOp::is_division) =>
                    {
                        self.compute(opcode, flags, &parts, &shape)?
                    }
                    _ => return Err(refuse()),
                }
            }
            _ => return Err(refuse()),
        };
        let fits = value.iter().map(Scalar::ty).eq(shape);
        if fits { Ok(value) } else { Err(refuse()) }
    }

    pub fn require(&mut self, condition: Term, breach: &'static str) {
        if terms::truth(&condition) != Some(true) {
            self.world.require(self.at, condition, breach);
        }
    }

    /// The value, which must be neither `undef` nor poison.
    pub fn well_defined(&mut self, value: &[Scalar], breach: &'static str) -> Value {
        let (value, condition) = self.world.choices().well_defined(self.role, value);
        self.require(condition, breach);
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
            let aligned = super::memory::is_aligned(scalar.address(), promises.align);
            let kept = terms::all(ranges.chain(nonnull).chain([aligned]));
            scalar.bits = terms::poison_unless(bits, &kept);
        }
        if promises.is_noundef || promises.dereferenceable > 0 {
            value = self.well_defined(&value, "has poison or `undef` where `noundef` is promised");
        }
        for pointer in value.iter().filter(|_| promises.dereferenceable > 0) {
            self.require_dereferenceable(pointer, promises.dereferenceable);
        }
        value
    }

    pub fn annotations(&self, span: Span, position: usize) -> Modelled<Vec<Annotation>> {
        let view = &self.side.view;
        annotations::read(&view.module, &view.function.text, span, position)
    }

    /// The metadata of an instruction.
    pub fn attachments(&self, id: ValueId, position: usize) -> Modelled<Vec<Annotation>> {
        let instruction = &self.side.view.function[id];
        if instruction.body.end == instruction.span.end {
            return Ok(Vec::new());
        }
        self.annotations(Span::new(instruction.body.end, instruction.span.end), position)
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
        match self.attachments(id, 0)?.iter().find(|it| !is_of_loop(it)) {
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
            (Opcode::PtrToInt | Opcode::PtrToAddr, _) => {
                Ok(super::lanes::addresses(&operands[0], shape))
            }
            (Opcode::ExtractElement, _) => {
                Ok(vec![super::lanes::extract(&operands[0], &operands[1][0].bits)])
            }
            (Opcode::InsertElement, _) => {
                Ok(super::lanes::insert(&operands[0], &operands[1][0], &operands[2][0].bits))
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

/// Whether a value may stand for a set, as far as its operands show.
pub fn may_be_undef(side: &Side<'_>, value: ValueId) -> bool {
    let function = side.view.function;
    let (mut pending, mut seen) = (vec![value], rustc_hash::FxHashSet::default());
    while let Some(next) = pending.pop() {
        let is_undef = match function.kind(next) {
            _ if !seen.insert(next) => false,
            ValueKind::Parameter(index) => !side.parameters[index].is_noundef,
            ValueKind::Constant => (function.constant(next))
                .is_some_and(|it| it.any(&|part| part.kind == ConstantKind::Undef)),
            ValueKind::Instruction(it) => {
                if it.opcode != Opcode::Freeze && crate::llvm::view::is_pure(function, next) {
                    pending.extend(function.operands(next));
                }
                false
            }
        };
        if is_undef {
            return true;
        }
    }
    false
}

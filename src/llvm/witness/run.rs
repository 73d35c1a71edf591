//! One path through the function, executed on symbolic inputs.

use rustc_hash::FxHashMap;
use smallvec::{SmallVec, smallvec};

use super::calls;
use super::memory::{self, Memory, Provenance};
use crate::llvm::facts::{
    Facts, Ignored, Lane, Lowering, Operator, Purpose, can_make_poison, inputs, promises,
};
use crate::llvm::ir::{Attribute, BlockId, ConstantKind, Flags, Opcode, Type, ValueId};
use crate::llvm::rewrite::Rewrite;
use crate::prove::Cap;
use crate::prove::bits::{self, BinOp, Input, Pred, Term, Var, variables};

const CONDITIONS: Cap = Cap::new(400, "conditions on the path of a run");
/// A longer vector is executed only while all its lanes are equal.
const SEPARATE_LANES: u32 = 64;
/// An instruction on constants has no deeper term than this.
const FOLDED_DEPTH: u32 = 12;

pub type Lanes = SmallVec<[Term; 1]>;

/// What a run knows of a value. None of these is poison or `undef`.
#[derive(Clone)]
pub(super) enum Known {
    Bits(Lanes),
    Pointer(Term, Provenance),
    /// Its bits are not followed, as for a float.
    Opaque,
}

/// Why a path is not followed further.
#[derive(Clone, Copy)]
pub(super) enum Stop {
    /// No input takes it without poison or undefined behaviour.
    Infeasible,
    Unsupported(ValueId),
    OutOfBudget,
}

#[derive(Clone)]
pub struct Run<'f, 'a> {
    pub(super) facts: &'f Facts<'a>,
    ignored: Option<Ignored>,
    pub(super) block: BlockId,
    /// A value that is missing may be anything, poison too.
    values: FxHashMap<ValueId, Known>,
    pub(super) conditions: Vec<Term>,
    pub(super) memory: Memory,
    pub(super) calls: Vec<ValueId>,
    variable_count: u32,
}

impl<'f, 'a> Run<'f, 'a> {
    pub(super) fn begin(facts: &'f Facts<'a>, ignored: Option<Ignored>) -> Result<Self, Stop> {
        let mut run = Self {
            facts,
            ignored,
            block: BlockId::ENTRY,
            values: FxHashMap::default(),
            conditions: Vec::new(),
            memory: Memory::default(),
            calls: Vec::new(),
            variable_count: 0,
        };
        for parameter in facts.view.function.parameters() {
            let known = run.provided(parameter)?;
            run.set(parameter, known);
        }
        Ok(run)
    }

    /// The terms of an integer's lanes, or of an address that the caller chooses.
    pub fn lanes(&self, value: ValueId) -> Option<Lanes> {
        match self.values.get(&value).cloned().or_else(|| self.constant(value))? {
            Known::Bits(lanes) => Some(lanes),
            Known::Pointer(_, Provenance::Object(_)) | Known::Opaque => None,
            Known::Pointer(address, _) => Some(smallvec![address]),
        }
    }

    /// The lanes of what a rewrite would put in the place of its target.
    pub fn replacement(&self, rewrite: &Rewrite) -> Option<Lanes> {
        let mut lowering = self.lowering(rewrite.target);
        for value in rewrite.values() {
            self.bind(&mut lowering, value, self.lanes(value)?);
        }
        let lanes = lanes_of(self.facts.view.function.ty(rewrite.target));
        let terms: Option<Lanes> = lanes.map(|lane| lowering.replacement(rewrite, lane)).collect();
        terms.filter(|_| lowering.is_exact())
    }

    /// Executes an instruction. Phis and branches take effect on the edges instead.
    pub(super) fn execute(&mut self, value: ValueId) -> Result<(), Stop> {
        let function = self.facts.view.function;
        let known = match function[value].opcode {
            Opcode::Phi | Opcode::Br | Opcode::Switch | Opcode::Fence => return Ok(()),
            Opcode::Ret | Opcode::Unreachable | Opcode::Resume => return Err(Stop::Infeasible),
            Opcode::Alloca => Some(memory::allocate(self, value)?),
            Opcode::Load => memory::load(self, value)?,
            Opcode::Store => return memory::store(self, value),
            Opcode::Call | Opcode::Invoke => calls::call(self, value)?,
            Opcode::Freeze => {
                Some(self.operand(function.operands(value)[0]).unwrap_or(Known::Opaque))
            }
            opcode if opcode.only_computes() => self.computed(value)?,
            _ => return Err(Stop::Unsupported(value)),
        };
        self.set(value, known);
        Ok(())
    }

    /// The blocks that the terminator may go to, each with the condition for that.
    pub(super) fn ways_on(&self) -> Result<Vec<(Term, BlockId)>, Stop> {
        let function = self.facts.view.function;
        let last = function.terminator(self.block);
        let term = |value| Ok(self.lanes(value).ok_or(Stop::Unsupported(last))?[0].clone());
        let mut ways = match (function[last].opcode, function.targets(last)) {
            (Opcode::Br, &[yes, no]) => {
                let condition = term(function.operands(last)[0])?;
                vec![(folded(condition.not()), no), (condition, yes)]
            }
            (Opcode::Switch, targets) => {
                let (tested, mut ways) = (term(function.operands(last)[0])?, Vec::new());
                for (case, target) in function.incoming(last).skip(1) {
                    ways.push((folded(tested.compare(Pred::Eq, &term(case)?)), target));
                }
                ways.retain(|way| way.0 != Term::bool(false));
                let is_default = Term::all_of(ways.iter().map(|way| way.0.not()));
                ways.push((folded(is_default), targets[0]));
                ways
            }
            (_, targets) => targets.iter().take(1).map(|&to| (Term::bool(true), to)).collect(),
        };
        ways.retain(|way| way.0 != Term::bool(false));
        Ok(ways)
    }

    /// Takes the edge to `target`. All its phis read their operands before any is set.
    pub(super) fn enter(&mut self, condition: Term, target: BlockId) -> Result<(), Stop> {
        let (function, from) = (self.facts.view.function, self.block);
        self.require(condition)?;
        let arriving = |phi| {
            let incoming = function.incoming(phi).find(|pair| pair.1 == from);
            let is_flagged = function[phi].flags.has(Flags::FAST_MATH);
            (phi, incoming.filter(|_| !is_flagged).and_then(|pair| self.operand(pair.0)))
        };
        let phis: Vec<_> = function.phis(target).map(arriving).collect();
        phis.into_iter().for_each(|(phi, known)| self.set(phi, known));
        self.block = target;
        Ok(())
    }

    /// Keeps only the inputs on which `condition` is defined, not poison and true.
    pub(super) fn require(&mut self, condition: Term) -> Result<(), Stop> {
        let condition = folded(condition);
        match condition.as_constant() {
            Some(truth) => truth.is_one().then_some(()).ok_or(Stop::Infeasible),
            None if self.conditions.contains(&condition) => Ok(()),
            None => {
                let last = self.facts.view.function.terminator(self.block);
                CONDITIONS.check(self.conditions.len() + 1).map_err(|_| Stop::Unsupported(last))?;
                self.conditions.push(condition);
                Ok(())
            }
        }
    }

    pub(super) fn operand(&mut self, value: ValueId) -> Option<Known> {
        match self.facts.view.function.constant(value).map(|constant| &constant.kind) {
            Some(ConstantKind::Global(name)) => {
                memory::global(self, name, value).or(Some(Known::Opaque))
            }
            Some(_) => self.constant(value),
            None => self.values.get(&value).cloned(),
        }
    }

    /// A value that comes from outside: an argument, the contents of memory or the result of a call.
    /// All lanes of a vector get one number.
    pub(super) fn provided(&mut self, value: ValueId) -> Result<Option<Known>, Stop> {
        let (view, ty) = (self.facts.view, self.facts.view.function.ty(value));
        let attributes = view.value_attributes(value);
        let Some(width) = self.facts.width(ty).filter(|_| !attributes.has(Attribute::ByValue))
        else {
            return Ok(Some(Known::Opaque));
        };
        let term = Term::variable(Var { number: self.variable_count, width, may_be_poison: false });
        self.variable_count += 1;
        let known = match ty {
            Type::Pointer(_) => Known::Pointer(term.clone(), Provenance::Caller(term)),
            _ => Known::Bits(lanes_of(ty).map(|_| term.clone()).collect()),
        };
        self.keep_promises(value, &known)?;
        memory::require_dereferenceable(self, value, &known, &attributes)?;
        Ok(Some(known))
    }

    /// Requires what the attributes and metadata of `value` promise.
    pub(super) fn keep_promises(&mut self, value: ValueId, known: &Known) -> Result<(), Stop> {
        let view = self.facts.view;
        let has_metadata =
            view.function.instruction(value).is_some_and(|it| it.range_metadata.is_some());
        if view.value_attributes(value).has(Attribute::OpaquePromise)
            || has_metadata && view.range_metadata(value).is_empty()
        {
            return Err(Stop::Unsupported(value));
        }
        for term in known.terms() {
            promises(self.facts, value, term).into_iter().try_for_each(|it| self.require(it.0))?;
        }
        Ok(())
    }

    /// An instruction or intrinsic that only computes.
    pub(super) fn computed(&mut self, value: ValueId) -> Result<Option<Known>, Stop> {
        let function = self.facts.view.function;
        let (opcode, operands) = (function[value].opcode, inputs(function, value));
        let known: Option<Vec<Known>> = operands.iter().map(|&it| self.operand(it)).collect();
        let mut lowering = self.lowering(value);
        let lanes = known.as_ref().and_then(|known| self.lowered(&mut lowering, value, known));
        let (Some(known), Some(lanes)) = (known, lanes) else {
            if opcode.bin_op().is_some_and(BinOp::is_division) {
                return Err(Stop::Unsupported(value));
            }
            let is_defined = never_makes_poison(opcode, function[value].flags)
                && function.operands(value).iter().all(|&it| self.operand(it).is_some());
            return Ok(is_defined.then_some(Known::Opaque));
        };
        let is_operator = Operator::of(function, value).is_some() && opcode != Opcode::Call;
        for lane in &lanes {
            if !is_operator || !lane.flags().is_empty() || can_make_poison(lane) {
                self.require(lane.is_not_poison())?;
            }
        }
        let lanes: Lanes = lanes.into_iter().map(folded).collect();
        if function.ty(value).address_space().is_none() {
            return Ok(
                Some(Known::Bits(lanes)).filter(|_| function.ty(value).scalar().width().is_some())
            );
        }
        let provenance = match (opcode, known.first()) {
            (Opcode::GetElementPtr | Opcode::BitCast, Some(Known::Pointer(base, provenance))) => {
                if lowering.address_flags(value).has(Flags::INBOUNDS) {
                    memory::require_in_bounds(self, value, [base, &lanes[0]], provenance)?;
                }
                provenance.clone()
            }
            _ => Provenance::None,
        };
        Ok(Some(Known::Pointer(lanes[0].clone(), provenance)))
    }

    /// `None` unless the terms are exact.
    fn lowered(
        &self,
        lowering: &mut Lowering<'_, '_>,
        value: ValueId,
        operands: &[Known],
    ) -> Option<Lanes> {
        let function = self.facts.view.function;
        let moves_pointer =
            matches!(function[value].opcode, Opcode::GetElementPtr | Opcode::BitCast);
        for (&operand, known) in inputs(function, value).iter().zip(operands) {
            match known {
                Known::Opaque => return None,
                // The address of an object is made up, so nothing may depend on it.
                Known::Pointer(_, Provenance::Object(_)) if !moves_pointer => return None,
                _ => self.bind(lowering, operand, known.terms().into()),
            }
        }
        lowering.open(value, 1, |it| it == value);
        let lanes = lanes_of(function.ty(value)).map(|lane| lowering.term(value, lane));
        lanes.collect::<Option<Lanes>>().filter(|_| lowering.is_exact())
    }

    fn lowering(&self, at: ValueId) -> Lowering<'f, 'a> {
        self.facts.at(at, Purpose::Execute).ignoring(self.ignored)
    }

    fn bind(&self, lowering: &mut Lowering<'_, '_>, value: ValueId, terms: Lanes) {
        let lanes = lanes_of(self.facts.view.function.ty(value));
        lanes.zip(terms).for_each(|(lane, term)| lowering.bind(value, lane, term));
    }

    fn constant(&self, value: ValueId) -> Option<Known> {
        let function = self.facts.view.function;
        let constant = function.constant(value)?;
        let mut lowering = self.lowering(function.terminator(self.block));
        let number = |lane| {
            Some(folded(lowering.term(value, lane)?)).filter(|it| it.as_constant().is_some())
        };
        match (lanes_of(&constant.ty).map(number).collect::<Option<Lanes>>(), &constant.ty) {
            (Some(lanes), Type::Pointer(_)) => {
                Some(Known::Pointer(lanes[0].clone(), Provenance::None))
            }
            (Some(lanes), _) => Some(Known::Bits(lanes)),
            (None, Type::Float(_)) => {
                matches!(constant.kind, ConstantKind::Zero | ConstantKind::Other(_))
                    .then_some(Known::Opaque)
            }
            (None, _) => None,
        }
    }

    fn set(&mut self, value: ValueId, known: Option<Known>) {
        match known {
            Some(known) => self.values.insert(value, known),
            None => self.values.remove(&value),
        };
    }
}

impl Known {
    pub fn terms(&self) -> &[Term] {
        match self {
            Self::Bits(lanes) => lanes,
            Self::Pointer(address, _) => std::slice::from_ref(address),
            Self::Opaque => &[],
        }
    }
}

/// The number that a shallow term without variables is. Any other term stays as it is.
pub(super) fn folded(term: Term) -> Term {
    let is_closed = (1..=FOLDED_DEPTH).contains(&term.depth()) && variables([&term]).is_empty();
    let number = is_closed.then(|| Input::default().evaluate(&term).int()).flatten();
    number.map_or(term, Term::constant)
}

pub(super) fn either(a: &Term, b: &Term) -> Term {
    a.binary(BinOp::Or, bits::Flags::NONE, b)
}

fn lanes_of(ty: &Type) -> impl Iterator<Item = Lane> + use<> {
    let vector = ty.vector().filter(|it| !it.is_scalable && it.lanes <= SEPARATE_LANES);
    let count = vector.map(|it| it.lanes);
    (0..count.unwrap_or(1)).map(move |position| count.map_or(Lane::Any, |_| Lane::At(position)))
}

/// Whether an instruction whose bits are not followed is surely not poison, if no operand is.
fn never_makes_poison(opcode: Opcode, flags: Flags) -> bool {
    use Opcode::*;
    let is_float = matches!(opcode, FNeg | FAdd | FSub | FMul | FDiv | FRem | FCmp);
    let is_cast =
        matches!(opcode, FPTrunc | FPExt | UIToFP | SIToFP | BitCast | ZExt | SExt | Trunc);
    let is_total =
        matches!(opcode, Select | ICmp | ExtractValue | Add | Sub | Mul | And | Or | Xor);
    flags == Flags::NONE && (is_float || is_cast || is_total)
}

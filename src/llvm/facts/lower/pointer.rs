//! Pointers as addresses.

use smallvec::SmallVec;

use super::{Lane, Lowering, Origin, Purpose};
use crate::llvm::ir::{self, Compound, Constant, ConstantKind, Form, Opcode, Type, ValueId};
use crate::llvm::view::GepStep;
use crate::prove::Cap;
use crate::prove::bits::{BinOp, Flags, Int, Pred, Sign, Term};

/// The steps back from a pointer to its object.
const STEPS_BACK: Cap = Cap::new(12, "steps from a pointer back to its object");

/// What the indices of a `getelementptr` add, in the index width. Zeros are left out.
pub type Offsets = SmallVec<[Term; 4]>;

impl Lowering<'_, '_> {
    /// `ptrtoint`, `ptrtoaddr` or `inttoptr` between these types.
    pub(super) fn converted(&self, term: &Term, types: [&Type; 2], width: u32) -> Option<Term> {
        let layout = types.iter().find_map(|ty| self.facts.view.module.pointer(ty))?;
        layout.is_integral.then(|| term.resize(Sign::Unsigned, width))
    }

    pub(super) fn element_address(&mut self, gep: ValueId, lane: Lane) -> Option<Term> {
        let function = self.function;
        let base = function.operands(gep)[0];
        let start = self.term(base, lane)?;
        let offsets = self.offsets_of(gep, lane)?;
        let flags = self.address_flags(gep);
        // A run knows which object a pointer is in, and keeps the step within it.
        let object = (self.purpose != Purpose::Execute).then(|| self.object_start(base)).flatten();
        let object = object.filter(|_| flags.has(ir::Flags::INBOUNDS));
        self.advanced(&start, &offsets, flags, function.ty(gep), object)
    }

    /// The flags of a `getelementptr`, unless they are to be ignored.
    pub fn address_flags(&self, gep: ValueId) -> ir::Flags {
        if self.ignored_flags(gep).is_some() { ir::Flags::NONE } else { self.function[gep].flags }
    }

    pub(super) fn offsets_of(&mut self, gep: ValueId, lane: Lane) -> Option<Offsets> {
        let (function, view) = (self.function, self.facts.view);
        let (steps, layout) = (view.gep_steps(gep)?, view.module.pointer(function.ty(gep))?);
        let indices = function.operands(gep)[1..].iter().map(|&index| self.term(index, lane));
        offsets(
            &steps,
            &indices.collect::<Option<Offsets>>()?,
            self.address_flags(gep),
            layout.index_width,
        )
    }

    pub(super) fn constant_address(
        &mut self,
        gep: &Compound,
        source: &Type,
        flags: ir::Flags,
    ) -> Option<Term> {
        let module = &self.facts.view.module;
        let (base, indices) = gep.operands.split_first()?;
        let steps = module.gep_steps(source, indices.iter().map(Constant::as_int))?;
        let start = self.constant(base, Lane::Any).filter(|_| base.ty == gep.ty)?;
        let indices: Option<Offsets> =
            indices.iter().map(|it| self.constant(it, Lane::Any)).collect();
        let offsets = offsets(&steps, &indices?, flags, module.pointer(&gep.ty)?.index_width)?;
        self.advanced(&start, &offsets, flags, &gep.ty, None)
    }

    /// `object` is the start and size of the object that `base` is known to be in.
    fn advanced(
        &mut self,
        base: &Term,
        offsets: &[Term],
        flags: ir::Flags,
        ty: &Type,
        object: Option<(Term, u64)>,
    ) -> Option<Term> {
        let Some(index_width) = offsets.first().map(Term::width) else { return Some(base.clone()) };
        let low = base.resize(Sign::Unsigned, index_width);
        let mut address = offsets.iter().fold(low, |address, offset| step(&address, offset, flags));
        if flags.has(ir::Flags::NUSW) && offsets.len() > 1 {
            let add = |sum: Term, offset: Term| sum.binary(BinOp::Add, Flags::NSW, &offset);
            address = address.poison_unless(&offsets.iter().cloned().reduce(add)?.is_not_poison());
        }
        if index_width < base.width() {
            // The bits above the index width stay as they are.
            let mask = Term::constant(!Int::low_mask(base.width(), index_width));
            let high = base.binary(BinOp::And, Flags::NONE, &mask);
            address = high.binary(
                BinOp::Or,
                Flags::DISJOINT,
                &address.resize(Sign::Unsigned, base.width()),
            );
        }
        if !flags.has(ir::Flags::INBOUNDS) {
            return Some(address);
        }
        let null = Term::int(base.width(), 0);
        if let Some((start, end)) =
            object.and_then(|(start, bytes)| Some((start.clone(), end(&start, bytes)?)))
        {
            let inside = [start.compare(Pred::Ule, &address), address.compare(Pred::Ule, &end)];
            address = address.poison_unless(&Term::all_of(inside));
        } else if !self.facts.null_is_valid(ty) {
            // No object holds null, so a step neither leaves nor reaches it.
            let [from, to] = [base, &address].map(|pointer| pointer.compare(Pred::Eq, &null));
            address = address.poison_unless(&from.compare(Pred::Eq, &to));
        }
        if self.purpose == Purpose::Rewrite {
            // The object may end anywhere, which this variable says by being poison.
            let leaves = self.variable(Origin::Hidden, 1, true);
            address = address.poison_unless(&leaves.is_not_poison());
        } else {
            self.hides_poison = true;
        }
        Some(address)
    }

    /// The start and size of the whole object that only `inbounds` steps lead from to `pointer`.
    fn object_start(&mut self, mut pointer: ValueId) -> Option<(Term, u64)> {
        let function = self.function;
        for _ in STEPS_BACK.take(0..) {
            match function.instruction(pointer) {
                Some(it) if it.opcode == Opcode::BitCast || it.flags.has(ir::Flags::INBOUNDS) => {
                    pointer = function.operands(pointer)[0];
                }
                _ => break,
            }
        }
        let Some(mut constant) = function.constant(pointer) else {
            let object = self.facts.local_object(pointer).filter(|object| object.is_whole)?;
            return Some((self.term(pointer, Lane::Any)?, object.bytes));
        };
        while let Some(node) = constant.as_compound()
            && matches!(node.form, Form::GetElementPtr { flags, .. } if flags.has(ir::Flags::INBOUNDS))
        {
            constant = node.operands.first()?;
        }
        let ConstantKind::Global(name) = &constant.kind else { return None };
        let object = self.facts.global_object(name).filter(|object| object.is_whole)?;
        Some((self.constant(constant, Lane::Any)?, object.bytes))
    }
}

/// `None` if that says nothing, or no address but null is so aligned.
pub fn is_aligned(address: &Term, bytes: u64) -> Option<Term> {
    let (width, bits) = (address.width(), bytes.trailing_zeros());
    (bytes.is_power_of_two() && (1..width).contains(&bits)).then(|| {
        let low =
            address.binary(BinOp::And, Flags::NONE, &Term::constant(Int::low_mask(width, bits)));
        low.compare(Pred::Eq, &Term::int(width, 0))
    })
}

/// One past the last byte, which never wraps around. `None` if no object is so large.
pub fn end(start: &Term, bytes: u64) -> Option<Term> {
    let size = Term::constant(non_negative(start.width(), bytes)?);
    Some(start.binary(BinOp::Add, Flags::NUW, &size))
}

fn non_negative(width: u32, number: u64) -> Option<Int> {
    Some(Int::new(width, number)).filter(|it| it.to_u64() == Some(number) && !it.is_negative())
}

fn offsets(steps: &[GepStep], indices: &[Term], flags: ir::Flags, width: u32) -> Option<Offsets> {
    let signed = if flags.has(ir::Flags::NUSW) { Flags::NSW } else { Flags::NONE };
    let no_wrap = flags.to_bits() | signed;
    let mut offsets = Offsets::new();
    for (step, index) in steps.iter().zip(indices) {
        let offset = match *step {
            GepStep::Field(bytes) => Term::constant(non_negative(width, bytes)?),
            GepStep::Stride(bytes) => scaled(index, non_negative(width, bytes)?, no_wrap),
        };
        if !offset.as_constant().is_some_and(Int::is_zero) {
            offsets.push(offset);
        }
    }
    Some(offsets)
}

fn scaled(index: &Term, stride: Int, no_wrap: Flags) -> Term {
    let width = stride.width();
    if let Some(number) = index.as_constant().filter(|number| number.width() <= width) {
        let number = number.resize(Sign::Signed, width);
        let breaks = |sign| {
            no_wrap.contains(Flags::no_wrap(sign)) && number.overflows(BinOp::Mul, sign, stride)
        };
        return if Sign::BOTH.into_iter().any(breaks) {
            Term::poison(width)
        } else {
            Term::constant(number * stride)
        };
    }
    let index = if index.width() > width {
        index.trunc(width, no_wrap)
    } else {
        index.resize(Sign::Signed, width)
    };
    if stride.is_one() { index } else { index.binary(BinOp::Mul, no_wrap, &Term::constant(stride)) }
}

/// Under `nusw`, the unsigned address plus the signed offset does not wrap.
fn step(address: &Term, offset: &Term, flags: ir::Flags) -> Term {
    if !flags.has(ir::Flags::NUSW) {
        return address.binary(BinOp::Add, flags.to_bits(), offset);
    }
    let forwards = address.binary(BinOp::Add, Flags::NUW, offset);
    let zero = Term::int(offset.width(), 0);
    match (offset.as_constant(), flags.has(ir::Flags::NUW)) {
        (Some(bytes), _) if !bytes.is_negative() => forwards,
        (Some(bytes), false) => address.binary(BinOp::Sub, Flags::NUW, &Term::constant(-bytes)),
        (_, true) => forwards.poison_unless(&offset.compare(Pred::Sge, &zero)),
        (None, false) => address.add_signed_offset(offset),
    }
}

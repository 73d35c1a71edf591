//! What the analyses see: one function that is known to be well formed, and the module around it.
//!
//! # Model
//!
//! A [`View`] is one function in SSA form. Each instruction means what the Language Reference says of
//! its opcode and flags. One that the reader does not understand is `Opcode::Opaque`: its result is
//! any value, and it may do anything. Attributes and metadata are promises, whose breach is poison or
//! undefined behaviour.
//!
//! # Why it is sound
//!
//! - A function has a view only if `verify` accepts it, so an analysis never reasons about text to
//!   which LLVM gives no meaning.
//! - The header and the body come from the same item, so a second definition of a name never gets
//!   the attributes of the first.
//! - A callee's promises count only if the call has the callee's own types. Its function attributes
//!   count only if the call has no operand bundle, which could add effects.
//! - All else comes through [`ModuleView`], which gives nothing where the module is in doubt. Each of
//!   its lookups is recorded, so no result outlives the definition on which it rests.

mod intrinsics;
mod module;
mod promotion;
mod sizes;

use std::sync::OnceLock;

pub use intrinsics::calls_unknown_intrinsic;
pub use module::ModuleView;
pub use sizes::{GepStep, GepSteps};

use super::Llvm;
use super::flow::{self, Flow, Lists};
use super::ir::{
    Attribute, Attributes, BlockId, Detail, Flags, Flaw, Function, Intrinsic, Item, Opcode,
    Signature, ValueId, WrappedRange, name,
};
use super::read::{Kind, Lexer};
use super::verify;
use crate::language::Context;
use crate::text::Span;
use promotion::Promotion;

/// An item, with what follows from its text alone once that has been asked for.
#[derive(Debug)]
pub struct Unit {
    pub item: Item,
    structure: OnceLock<Result<Box<Structure>, Box<[Flaw]>>>,
}

#[derive(Debug)]
struct Structure {
    flow: Flow,
    users: Lists<ValueId>,
    promotion: OnceLock<Option<Box<Promotion>>>,
}

/// A function of which this has been checked:
///
/// - Every block ends in its only terminator, and has its phis first. Nothing leads to the entry.
/// - Every name is defined once, and each use has the type of its definition.
/// - The operands and results of integer operators, casts, compares, selects, phis, branches,
///   vector operations and known intrinsics have the kinds, widths and shapes that LLVM asks for.
///   A `getelementptr` has a pointer and integer indices, and a `load` or `store` an address.
/// - A phi has one value for each block that leads to it, and a switch has distinct constant cases.
/// - **In reachable blocks** each definition dominates its uses. Elsewhere, `%x = add i8 %x, 1` is
///   valid IR: stay out of unreachable blocks, and skip the values that a phi takes from them.
pub struct View<'a> {
    pub module: ModuleView<'a>,
    pub function: &'a Function,
    pub flow: &'a Flow,
    pub signature: &'a Signature,
    /// With `@`, as written.
    pub name: &'a str,
    structure: &'a Structure,
    /// If `function` is the promoted one, and not that of the text.
    promotion: Option<&'a Promotion>,
}

/// What a hover is about. It is in a reachable block.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Subject {
    /// A parameter or an instruction (maybe one without a result), seen from instruction `at`:
    /// itself, its user, the terminator that leads to a phi that uses it, or the function's first.
    Value { value: ValueId, at: ValueId },
    /// A label, or a use of it.
    Block(BlockId),
}

impl Unit {
    pub fn new(item: Item) -> Self {
        Self { item, structure: OnceLock::new() }
    }

    /// Why its function has no view, in the order of the text.
    pub fn flaws(&self) -> &[Flaw] {
        self.structure().and_then(|it| it.as_ref().err()).map_or(&[], |flaws| flaws)
    }

    /// The place and the cause of the first flaw.
    pub fn flaw(&self) -> Option<(Span, &'static str)> {
        self.flaws().first().map(|flaw| (flaw.span, flaw.cause))
    }

    fn structure(&self) -> Option<&Result<Box<Structure>, Box<[Flaw]>>> {
        let (function, signature) = (self.item.function()?, self.item.global()?.signature()?);
        Some(self.structure.get_or_init(|| {
            let flow = verify::verified_flow(&self.item, function, signature)?;
            Ok(Box::new(Structure {
                flow,
                users: flow::users(function),
                promotion: OnceLock::new(),
            }))
        }))
    }
}

impl<'a> View<'a> {
    /// `None` unless the item is a well-formed function.
    pub fn new(unit: &'a Unit, context: &'a Context<'a, Llvm>) -> Option<Self> {
        let item = &unit.item;
        let (function, signature) = (item.function()?, item.global()?.signature()?);
        let structure = unit.structure()?.as_deref().ok()?;
        let (module, name) = (ModuleView::new(context), &item.text[item.name]);
        let flow = &structure.flow;
        Some(Self { module, function, flow, signature, name, structure, promotion: None })
    }

    /// The view of the same function with its local variables as values, if it has any.
    pub fn promoted(&self) -> Option<Self> {
        let Structure { flow, users, promotion } = self.structure;
        let promotion =
            promotion.get_or_init(|| Promotion::of(self.function, flow, users).map(Box::new));
        let promotion = promotion.as_deref()?;
        let (module, function) = (ModuleView::new(self.module.context), &promotion.function);
        (!self.function.instructions().any(|call| self.may_return_twice(call))).then_some(Self {
            module,
            function,
            promotion: Some(promotion),
            ..*self
        })
    }

    /// Once for each use, as in the text; those that cannot be reached too.
    pub fn users(&self, value: ValueId) -> &'a [ValueId] {
        &self.promotion.map_or(&self.structure.users, |it| &it.users)[value.index()]
    }

    /// Whether `value` has been computed whenever instruction `at` is about to run.
    pub fn is_available(&self, value: ValueId, at: ValueId) -> bool {
        verify::is_available(self.function, self.flow, value, at)
    }

    /// The function's own attributes.
    pub fn attributes(&self) -> Attributes {
        self.module.with_groups(&self.signature.attributes)
    }

    /// The declaration of a call's callee, if it is called with its own types. That of an intrinsic
    /// does not count, since LLVM replaces its attributes as it reads it.
    fn callee(&self, call: ValueId) -> Option<&'a Signature> {
        let function = self.function;
        let name = function.callee(call).filter(|name| !name.starts_with("@llvm."))?;
        let callee = self.module.global(name)?.signature()?;
        let given = function.arguments(call).iter().map(|&argument| function.ty(argument));
        let count = if callee.is_variadic { callee.parameters.len() } else { usize::MAX };
        let agrees = callee.parameters.iter().map(|parameter| &parameter.ty).eq(given.take(count));
        (agrees && callee.result.ty == *function.ty(call)).then_some(callee)
    }

    /// The function attributes of a call: its own and its callee's. Empty for anything else.
    pub fn call_attributes(&self, call: ValueId) -> Attributes {
        let Some(site) = self.function.instruction(call).and_then(|it| it.call()) else {
            return Attributes::default();
        };
        let mut merged = self.module.with_groups(&site.attributes);
        // A bundle may have effects that the callee does not.
        if site.bundles.is_empty() {
            let own = self.function.callee(call).map_or(&[][..], intrinsics::attributes);
            own.iter().for_each(|&attribute| merged.add(attribute));
            if let Some(callee) = self.callee(call) {
                merged.merge(&self.module.with_groups(&callee.attributes));
            }
        }
        merged
    }

    /// This is a warning and no promise, so the callee's word counts however it is called.
    pub fn may_return_twice(&self, call: ValueId) -> bool {
        let Some(site) = self.function.instruction(call).and_then(|it| it.call()) else {
            return false;
        };
        let says_so = |written| self.module.with_groups(written).has(Attribute::ReturnsTwice);
        let is_declared_so = |name: &str| {
            let callee = self.module.global(name).and_then(|global| global.signature());
            let may_lack_words =
                || self.module.is_entangled() || callee.is_none() && self.module.is_fragment();
            name == "@llvm.eh.sjlj.setjmp"
                || callee.is_some_and(|it| says_so(&it.attributes))
                || !name.starts_with("@llvm.") && may_lack_words()
        };
        says_so(&site.attributes) || self.function.callee(call).is_some_and(is_declared_so)
    }

    /// Whether a copy of `pointer`, an operand of the call, may outlive it.
    pub fn may_capture(&self, call: ValueId, pointer: ValueId) -> bool {
        let (function, callee) = (self.function, self.callee(call));
        let is_kept_out = |position: usize| {
            let written = function[call].call()?.arguments.get(position)?;
            let declared =
                callee.and_then(|it| it.parameters.get(position)).map(|it| &it.attributes);
            Some(
                [written].into_iter().chain(declared).any(|it| it.has(Attribute::NoCapture))
                    || function.callee(call).is_some_and(intrinsics::captures_nothing),
            )
        };
        let mut uses = function.operands(call).iter().enumerate().filter(|it| *it.1 == pointer);
        uses.any(|(position, _)| position.checked_sub(1).and_then(is_kept_out) != Some(true))
    }

    /// The attributes of a parameter, or of a call's result: its own and its callee's.
    pub fn value_attributes(&self, value: ValueId) -> Attributes {
        if let Some(parameter) = self.signature.parameters.get(value.index()) {
            return parameter.attributes.clone();
        }
        let Some(site) = self.function.instruction(value).and_then(|it| it.call()) else {
            return Attributes::default();
        };
        let mut merged = site.result.clone();
        if let Some(callee) = self.callee(value) {
            merged.merge(&callee.result.attributes);
        }
        merged
    }

    /// The `!range` of a load or call: the value is in one of these, or poison. Empty if it has none.
    pub fn range_metadata(&self, value: ValueId) -> &'a [WrappedRange] {
        let number = self.function.instruction(value).and_then(|it| it.range_metadata);
        let ranges = number.map_or(&[][..], |number| self.module.ranges(number));
        let width = self.function.ty(value).scalar().width();
        if ranges.iter().all(|range| Some(range.width) == width) { ranges } else { &[] }
    }

    /// Whether the `!llvm.loop` of a terminator lists `llvm.loop.mustprogress`.
    pub fn must_progress(&self, terminator: ValueId) -> bool {
        let Detail::Loop(number) = self.function[terminator].detail else { return false };
        let node = |name: &str| {
            let item = &self.module.context.lookup(&name::canonical(name))?.item.item;
            (!item.has_errors).then(|| tuple_entries(item))
        };
        let is_property = |entries: Vec<&str>| entries == ["!", "\"llvm.loop.mustprogress\""];
        let entries = node(&format!("!{number}")).unwrap_or_default();
        entries.into_iter().filter(|entry| entry.starts_with('!')).filter_map(node).any(is_property)
    }

    /// One step for each index of a `getelementptr`, that is for each operand after the first.
    pub fn gep_steps(&self, gep: ValueId) -> Option<GepSteps> {
        let instruction = self.function.instruction(gep)?;
        let source =
            instruction.element_type().filter(|_| instruction.opcode == Opcode::GetElementPtr)?;
        let index = |&index: &ValueId| self.function.constant(index)?.splat()?.as_int();
        self.module.gep_steps(source, self.function.operands(gep)[1..].iter().map(index))
    }

    /// Whether the next instruction surely runs after this one, unless its behaviour is undefined.
    /// A terminator must surely go to one of its targets. This is LLVM's
    /// `isGuaranteedToTransferExecutionToSuccessor`.
    pub fn transfers_execution(&self, value: ValueId) -> bool {
        let instruction = &self.function[value];
        match instruction.opcode {
            Opcode::Call => match instruction.intrinsic() {
                Some(intrinsic) => intrinsic != Intrinsic::Guard,
                None if self.function.callee(value).is_some_and(is_marker) => true,
                None => {
                    let attributes = self.call_attributes(value);
                    attributes.has(Attribute::WillReturn) && attributes.has(Attribute::NoUnwind)
                }
            },
            Opcode::Br | Opcode::Switch => true,
            Opcode::Opaque | Opcode::CatchPad => false,
            opcode => !opcode.is_terminator() && !instruction.flags.has(Flags::VOLATILE),
        }
    }
}

/// The tokens of a metadata tuple, without those in nested nodes.
fn tuple_entries(item: &Item) -> Vec<&str> {
    let (mut entries, mut depth) = (Vec::new(), 0_u32);
    for token in Lexer::new(&item.text, item.span.start as usize).all() {
        match token.kind {
            Kind::Sign(b'{') => depth += 1,
            Kind::Sign(b'}') => depth = depth.saturating_sub(1),
            Kind::Sign(b'(') => depth += 2,
            Kind::Sign(b')') => depth = depth.saturating_sub(2),
            Kind::Comment => {}
            _ if depth == 1 => entries.push(&item.text[token.span]),
            _ => {}
        }
    }
    entries
}

fn is_marker(callee: &str) -> bool {
    callee.starts_with("@llvm.dbg.") || callee.starts_with("@llvm.lifetime.")
}

/// Whether an instruction may be left out if nothing uses its result.
pub fn is_pure(function: &Function, value: ValueId) -> bool {
    function.instruction(value).is_some_and(|instruction| match instruction.call() {
        Some(call) => {
            instruction.opcode == Opcode::Call
                && call.bundles.is_empty()
                && !matches!(call.intrinsic, None | Some(Intrinsic::Assume | Intrinsic::Guard))
        }
        None => instruction.opcode.only_computes(),
    })
}

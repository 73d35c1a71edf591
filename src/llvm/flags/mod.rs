//! Flags that hold and are not written, and flags that never hold.
//!
//! ```llvm
//! %low = zext i8 %y to i32
//! %sum = add i32 %low, 1      ; `nuw nsw` holds
//! ```
//!
//! A missing flag is no fault, so it has no finding. It is sought only for the instruction under the
//! cursor, and only the checker says that it holds.

pub mod poison;
pub mod text;

use super::Llvm;
use super::checker::{self, AddedFlag, Proved};
use super::edits::numbering::clang_release;
use super::facts::{Facts, OperandRanges, PremiseProvider, Purpose, Question, Reach};
use super::ir::{Flags, Function, Opcode, ValueId};
use super::scev::{self, Evolution};
use super::view::{Subject, Unit, View};
use crate::language::Context;
use crate::report::{Block, prose};
use crate::text::Edit;

const ON_INTEGERS: [Flags; 6] =
    [Flags::NUW, Flags::NSW, Flags::EXACT, Flags::DISJOINT, Flags::NNEG, Flags::SAMESIGN];

/// The flags that an instruction on integers may have and lacks.
pub fn missing(function: &Function, value: ValueId) -> impl Iterator<Item = Flags> + use<> {
    let is_integer = |value| function.ty(value).scalar().width().is_some();
    let first = function.operands(value).first();
    let possible = match function.instruction(value) {
        Some(it) if is_integer(value) && first.is_some_and(|&it| is_integer(it)) => {
            it.opcode.flags().without(it.flags)
        }
        _ => Flags::NONE,
    };
    ON_INTEGERS.into_iter().filter(move |&flag| possible.has(flag))
}

/// Those of the missing flags that are proved to hold.
fn holding(facts: &Facts<'_>, evolution: &Evolution<'_>, value: ValueId) -> Vec<Proved<AddedFlag>> {
    let function = facts.view.function;
    let mut open: Vec<Flags> = missing(function, value).collect();
    // A compare that is decided is better removed.
    let is_decided = || function[value].opcode == Opcode::ICmp && facts.result(value).is_some();
    if open.is_empty() || !facts.is_live(function[value].block) || is_decided() {
        return Vec::new();
    }
    let mut proved = Vec::new();
    let mut try_with = |provider: &mut dyn PremiseProvider| {
        let mut question = Question::new(facts.at(value, Purpose::Decide));
        if open.is_empty() || question.lowering.value(value).is_none() {
            return;
        }
        question.gather(Reach::Transitive, &mut [provider]);
        let mut check = |flag| checker::check_flag(&mut question, flag).map(|it| proved.push(it));
        open.retain(|&flag| check(flag).is_none());
    };
    try_with(&mut OperandRanges);
    if let Some(mut invariants) = scev::invariants_at(evolution, value) {
        try_with(&mut invariants);
    }
    proved.sort_by_key(|added| added.flag != Flags::NUW);
    proved
}

/// Empty unless the subject is an instruction, seen from itself.
pub fn hover(facts: &Facts<'_>, evolution: &Evolution<'_>, subject: Subject) -> Option<Block> {
    let Subject::Value { value, at } = subject else { return None };
    let proved = (value == at).then(|| holding(facts, evolution, value))?;
    let words = text::spelled(proved.iter().map(|added| added.flag));
    (!proved.is_empty()).then(|| Block::Paragraph(prose!("`{}` holds, and is not written.", words)))
}

/// The title and the edits of an action that adds the flags that hold of the instruction at
/// `offset`, unless the file's LLVM is known to lack them.
pub fn with_flags(
    unit: &Unit,
    context: &Context<'_, Llvm>,
    offset: u32,
) -> Option<(String, Vec<Edit>)> {
    let view = View::new(unit, context)?;
    let (function, value) = (view.function, view.function.instruction_at(offset)?);
    let facts = Facts::around(&view, Subject::Value { value, at: value });
    let mut proved = holding(&facts, &Evolution::new(&facts), value);
    let needed = |added: &Proved<AddedFlag>| release(function[value].opcode, added.flag);
    proved.retain(|added| has_release(context, needed(added)) != Some(false));
    let unsure = proved.iter().map(needed).max().filter(|&it| has_release(context, it).is_none());
    let caveat = unsure.map(|it| format!(", which needs LLVM {it}")).unwrap_or_default();
    let words = text::spelled(proved.iter().map(|added| added.flag));
    let edits: Vec<_> =
        proved.iter().map(|added| text::insertion(function, added.target, added.flag)).collect();
    (!edits.is_empty())
        .then(|| (format!("Add `{words}` to `{}`{caveat}", function.name(value)), edits))
}

/// The oldest release of LLVM that is read.
const OLDEST: u32 = 14;

/// The first release in which an opcode may have these flags.
fn release(opcode: Opcode, flags: Flags) -> u32 {
    let has_any = |some: Flags| flags.among(some) != Flags::NONE;
    match opcode {
        Opcode::ICmp if has_any(Flags::SAMESIGN) => 20,
        Opcode::Trunc | Opcode::GetElementPtr | Opcode::UIToFP
            if has_any(Flags::NUW | Flags::NSW | Flags::NNEG) =>
        {
            19
        }
        _ if has_any(Flags::DISJOINT | Flags::NNEG) => 18,
        _ => OLDEST,
    }
}

/// Whether the module's LLVM is at least this release. `None` if nothing in it tells.
fn has_release(context: &Context<'_, Llvm>, wanted: u32) -> Option<bool> {
    let (document, index) = context.unrecorded();
    let items = || document.chunk(index).map(|it| &document.item(it).item.item);
    let mut instructions = items().filter_map(|it| it.function()).flat_map(|it| &it.instructions);
    if wanted == OLDEST || instructions.any(|it| release(it.opcode, it.flags) >= wanted) {
        return Some(true);
    }
    let by_clang = clang_release(document, index).map(|release| release >= wanted);
    // Typed pointers were gone before any of these flags came.
    by_clang.or_else(|| items().any(|it| it.has_typed_pointers).then_some(false))
}

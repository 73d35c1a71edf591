//! Instructions whose text hides what they compute: addresses, accesses, shuffles and rotates.

use crate::llvm::constant::bytes;
use crate::llvm::ir::{ConstantKind, Function, Intrinsic, Opcode, Type, ValueId};
use crate::llvm::view::{GepStep, View};
use crate::report::{Block, Prose, prose};

const MOST_LANES: u32 = 64;

/// Empty for any other value.
pub fn decoded(view: &View<'_>, value: ValueId) -> Vec<Block> {
    let blocks = match view.function.opcode(value) {
        Some(Opcode::GetElementPtr) => address(view, value),
        Some(Opcode::ShuffleVector) => shuffle(view.function, value),
        Some(Opcode::Call) => rotate(view.function, value),
        _ => None,
    };
    blocks.unwrap_or_default()
}

/// The bytes that an `alloca` reserves, or that a load or a store at a computed address touches.
pub fn memory(view: &View<'_>, value: ValueId) -> Option<Block> {
    let (function, instruction) = (view.function, view.function.instruction(value)?);
    let size = || view.module.size(instruction.element_type()?);
    let text = match (instruction.opcode, function.operands(value)) {
        (Opcode::Alloca, []) => {
            prose!("It reserves {} on the stack.", bytes(size()?.allocated.into()))
        }
        (opcode @ (Opcode::Load | Opcode::Store), &[.., gep]) => {
            let verb = if opcode == Opcode::Load { "reads" } else { "writes" };
            let address = base_and_bytes(view, gep)?;
            prose!("It {} {} at `{}`.", verb, bytes(size()?.stored.into()), address)
        }
        _ => return None,
    };
    Some(Block::Paragraph(Prose::join([text].into_iter().chain(layout_caveat(view)), " ")))
}

fn layout_caveat(view: &View<'_>) -> Option<Prose> {
    (view.module.has_used_default_layout())
        .then(|| prose!("The file names no data layout, so this is by the default one."))
}

fn address(view: &View<'_>, gep: ValueId) -> Option<Vec<Block>> {
    let answer = format!("{} = {}", view.function.name(gep), base_and_bytes(view, gep)?);
    let sentences =
        [Some(prose!("The offset is in bytes.")), member(view, gep), layout_caveat(view)];
    let sentences = Prose::join(sentences.into_iter().flatten(), " ");
    Some(vec![Block::Code(answer), Block::Paragraph(sentences)])
}

/// `None` unless the value is a `getelementptr` of known strides.
fn base_and_bytes(view: &View<'_>, gep: ValueId) -> Option<String> {
    let function = view.function;
    function.ty(gep).address_space()?;
    let width = view.module.pointer(function.ty(gep))?.index_width;
    let (&base, indices) = function.operands(gep).split_first()?;
    let (mut sum, mut offset) = (function.name(base).into_owned(), 0_i128);
    for (step, &index) in view.gep_steps(gep)?.into_iter().zip(indices) {
        match (step, function.constant(index).and_then(|it| it.as_signed())) {
            (GepStep::Field(bytes), _) => offset = offset.checked_add(bytes.into())?,
            (GepStep::Stride(bytes), Some(count)) => {
                offset = offset.checked_add(count.checked_mul(bytes.into())?)?;
            }
            (GepStep::Stride(bytes), None) => {
                let name = function.name(index);
                let factor = if bytes == 1 { String::new() } else { format!("{bytes} * ") };
                sum += &match function.ty(index).width()? {
                    own if own < width => format!(" + {factor}sext({name})"),
                    own if own > width => format!(" + {factor}trunc({name})"),
                    _ => format!(" + {factor}{name}"),
                };
            }
        }
    }
    let spare = 128_u32.checked_sub(width).filter(|&spare| spare < 128)?;
    match offset << spare >> spare {
        0 => {}
        offset => {
            sum += &format!(" {} {}", if offset < 0 { '-' } else { '+' }, offset.unsigned_abs())
        }
    }
    Some(sum)
}

/// The field or element to which the indices after the first lead.
fn member(view: &View<'_>, gep: ValueId) -> Option<Prose> {
    let function = view.function;
    let source = function[gep].element_type()?;
    let (mut ty, mut path) = (source, prose!("`{}`", source));
    for &index in function.operands(gep).get(2..).filter(|indices| !indices.is_empty())? {
        let outer = view.module.resolve(ty)?;
        let (step, position) = match outer {
            Type::Struct(_) => (prose!("field {} of ", function.int(index)?), function.int(index)?),
            _ => (prose!("element `{}` of ", function.name(index)), 0),
        };
        (ty, path) = (outer.member(position.try_into().ok()?)?, step.then(path));
    }
    Some(prose!("It points to ").then(path).then(prose!(", which has type `{}`.", ty)))
}

fn shuffle(function: &Function, shuffle: ValueId) -> Option<Vec<Block>> {
    let &[left, right, mask] = function.operands(shuffle) else { return None };
    let (mask, width) = (function.constant(mask)?, function.ty(left).vector()?.lanes);
    let lane = |position: u32| {
        let chosen = mask.lane(position)?;
        if matches!(chosen.kind, ConstantKind::Poison | ConstantKind::Undef) {
            return Some("poison".to_owned());
        }
        let chosen = u32::try_from(chosen.as_int()?).ok()?;
        let (source, lane) = if chosen < width { (left, chosen) } else { (right, chosen - width) };
        match function.constant(source) {
            _ if lane >= width => None,
            Some(constant) => Some(constant.lane(lane)?.to_string()),
            None => Some(format!("{}[{lane}]", function.name(source))),
        }
    };
    let count = mask.ty.vector()?.lanes;
    let lanes = match mask.splat() {
        Some(_) => format!("{} in every lane", lane(0)?),
        None => {
            let shown = (0..count.min(MOST_LANES)).map(lane).collect::<Option<Vec<_>>>()?;
            format!("<{}{}>", shown.join(", "), if count > MOST_LANES { ", ..." } else { "" })
        }
    };
    Some(vec![Block::Code(format!("{} = {lanes}", function.name(shuffle)))])
}

fn rotate(function: &Function, call: ValueId) -> Option<Vec<Block>> {
    let direction = match function[call].intrinsic()? {
        Intrinsic::Fshl => "left",
        Intrinsic::Fshr => "right",
        _ => return None,
    };
    let &[high, low, amount] = function.arguments(call) else { return None };
    let is_undef = function.constant(high).is_some_and(|it| it.kind == ConstantKind::Undef);
    let width = function.ty(call).scalar().width().filter(|_| high == low && !is_undef)?;
    let amount = match function.constant(amount).and_then(|it| it.splat()?.as_int()) {
        Some(bits) => (bits % u128::from(width)).to_string(),
        None => format!("{} mod {width}", function.name(amount)),
    };
    let (name, rotated) = (function.name(call), function.name(high));
    Some(vec![Block::Code(format!("{name} = {rotated} rotated {direction} by {amount}"))])
}

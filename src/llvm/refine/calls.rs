//! Calls: intrinsics that compute, and events that both sides must make.

use super::annotations::{self, Annotation, is_listed};
use super::machine::{Call, Machine, World};
use super::value::{Scalar, ScalarType, Value};
use super::{Modelled, Role, terms, unmodelled};
use crate::llvm::facts::{checked_operator, of_intrinsic, operand_count};
use crate::llvm::ir::{Intrinsic, Opcode, Type, ValueId};
use crate::prove::bits::{BinOp, Flags, Op, Sign};
use crate::text::Span;

/// Intrinsics that are carried through as a floating-point instruction is.
const OF_FLOATS: &str = "fabs sqrt fma fmuladd copysign minnum maxnum minimum maximum floor ceil \
    trunc round rint nearbyint sin cos exp exp2 log log2 log10 pow";

/// Intrinsics that do nothing that an unknown function could not do.
const EVENTS: &str = "memcpy memmove memset lifetime trap va_start va_end va_copy";

fn reduction(name: &str) -> Option<Op> {
    let name = name.strip_prefix("@llvm.")?;
    let name = name.strip_prefix("experimental.").unwrap_or(name);
    Some(match name.strip_prefix("vector.reduce.")?.split('.').next()? {
        "add" => Op::Binary(BinOp::Add),
        "mul" => Op::Binary(BinOp::Mul),
        "and" => Op::Binary(BinOp::And),
        "or" => Op::Binary(BinOp::Or),
        "xor" => Op::Binary(BinOp::Xor),
        "smin" => Op::Min(Sign::Signed),
        "smax" => Op::Max(Sign::Signed),
        "umin" => Op::Min(Sign::Unsigned),
        "umax" => Op::Max(Sign::Unsigned),
        _ => return None,
    })
}

impl<W: World> Machine<'_, W> {
    /// Those of the call and of its callee's header. LLVM ignores the header of an intrinsic.
    fn call_annotations(&self, id: ValueId) -> Modelled<Vec<Annotation>> {
        let (function, module) = (self.side.view.function, &self.side.view.module);
        let (body, places) = (function[id].body, function.operand_places(id));
        let mut all = self.annotations(Span::new(body.start, places[0].span.start), 1)?;
        for (index, place) in places[1..].iter().enumerate() {
            all.extend(self.annotations(Span::new(place.ty.end, place.span.start), index + 2)?);
        }
        all.extend(self.annotations(Span::new(places[places.len() - 1].span.end, body.end), 0)?);
        all.extend(self.attachments(id, 1)?);
        if let Some(name) = function.callee(id).filter(|name| !name.starts_with("@llvm.")) {
            let item = annotations::definition(module, name)?;
            let header = annotations::of_header(module, item)?;
            let declared = item.global().and_then(|it| it.signature()).filter(|declared| {
                let given = function.arguments(id).iter().map(|&argument| function.ty(argument));
                let count =
                    if declared.is_variadic { declared.parameters.len() } else { usize::MAX };
                declared.result.ty == *function.ty(id)
                    && declared.parameters.iter().map(|it| &it.ty).eq(given.take(count))
            });
            declared.ok_or_else(|| unmodelled("a call with other types than its callee's"))?;
            if annotations::convention(&all) != annotations::convention(&header) {
                return Err(unmodelled("a call with another convention than its callee's"));
            }
            all.extend(header);
        }
        // If the source may not unwind, then neither may any of its calls.
        if self.role == Role::Source {
            let is_nounwind = |it: &&Annotation| it.position == 0 && it.name() == "nounwind";
            all.extend(self.side.annotations.iter().find(is_nounwind).cloned());
        }
        // `tail` promises only that the callee keeps out of the caller's stack.
        let has_stack = self.side.has_allocas || self.side.view.signature.is_variadic;
        let is_idle = |it: &Annotation| it.name() == "tail" && !has_stack;
        all.retain(|it| !is_idle(it));
        Ok(all)
    }

    pub fn call(&mut self, id: ValueId) -> Modelled<Value> {
        let function = self.side.view.function;
        let (callee, ids) = (function.callee(id), function.arguments(id));
        let stem = callee.and_then(|name| name.strip_prefix("@llvm.")?.split('.').next());
        if function[id].call().is_some_and(|call| !call.bundles.is_empty()) {
            return Err(unmodelled("an operand bundle"));
        }
        if stem == Some("dbg") {
            return Ok(Vec::new());
        }
        // On poison a marker does nothing, so a more defined operand would not refine it.
        let is_alloca = |&pointer: &ValueId| function.opcode(pointer) == Some(Opcode::Alloca);
        if stem == Some("lifetime") && !ids.last().is_some_and(is_alloca) {
            return Err(unmodelled("a lifetime marker on what is no `alloca`"));
        }
        let (mut annotations, result) = (self.call_annotations(id)?, self.shape(function.ty(id))?);
        let mut arguments = Vec::new();
        for (index, &argument) in ids.iter().enumerate() {
            let promises = annotations::take_promises(&mut annotations, index + 2);
            let value = self.operand(argument)?;
            arguments.push(self.promised(value, &promises));
        }
        let promises = annotations::take_promises(&mut annotations, 1);
        let types = ids.iter().chain([&id]).map(|&id| function.ty(id));
        let mut signature: Vec<String> = types.map(Type::to_string).collect();
        // A variadic call spells its type, and passes its arguments in another way.
        let head = Span::new(function[id].body.start, function.operand_places(id)[0].span.start);
        let fixed = function.text[head].split_once("...").map(|(before, _)| before);
        signature.extend(fixed.map(|fixed| format!("{} ...", fixed.matches(',').count())));
        let signature = signature.join(", ");
        let value = match (callee, stem) {
            (Some(name), Some(stem)) if is_listed(OF_FLOATS, stem) => {
                let mut words = annotations.iter().map(Annotation::name);
                if let Some(word) = words.find(|&word| word != "tail" && word != "nounwind") {
                    return Err(unmodelled(format_args!("`{word}` on `{name}`")));
                }
                self.world.float(format!("{name} {signature}"), arguments.concat(), &result)?
            }
            (Some(name), Some(stem)) if !is_listed(EVENTS, stem) => {
                let mut others = annotations.iter().filter(|it| it.name() != "tail");
                if let Some(other) =
                    others.find(|it| !it.is_kept_by_runs() || it.name() == "fastcc")
                {
                    return Err(unmodelled(format_args!("`{}` on `{name}`", other.name())));
                }
                self.intrinsic(id, name, &arguments, &result)?
            }
            _ => {
                if callee.is_none() {
                    let pointer = self.operand(function.operands(id)[0])?;
                    arguments.push(self.well_defined(&pointer, "calls poison or `undef`"));
                }
                let item = callee
                    .and_then(|name| annotations::definition(&self.side.view.module, name).ok());
                let is_defined = item.is_some_and(|item| item.function().is_some());
                let (callee, arguments) = (callee.map(String::from), arguments.concat());
                self.world.call(
                    id,
                    Call { callee, is_defined, signature, arguments, result, annotations },
                )?
            }
        };
        Ok(self.promised(value, &promises))
    }

    fn intrinsic(
        &mut self,
        id: ValueId,
        name: &str,
        arguments: &[Value],
        shape: &[ScalarType],
    ) -> Modelled<Value> {
        let function = self.side.view.function;
        let refuse = || unmodelled(format_args!("`{name}`"));
        if let (Some(op), [lanes], [ty]) = (reduction(name), arguments, shape) {
            let combine = |a: Scalar, b: Scalar| {
                terms::apply(op, Flags::NONE, ty.width, &[&a.bits, &b.bits]).into()
            };
            let fits = !ty.is_pointer && lanes.iter().all(|lane| lane.ty() == *ty);
            let reduced = fits.then(|| lanes.iter().cloned().reduce(combine)).flatten();
            return Ok(vec![reduced.ok_or_else(refuse)?]);
        }
        let intrinsic = function[id].intrinsic().ok_or_else(refuse)?;
        let flag = function.arguments(id).get(1).and_then(|&flag| function.int(flag));
        if let Some((op, flags)) = of_intrinsic(intrinsic, flag) {
            return self.lanewise(
                op,
                flags,
                &arguments[..operand_count(op, arguments.len())],
                shape,
            );
        }
        if let Some((op, sign)) = checked_operator(intrinsic) {
            let (results, bits) = shape.split_at(shape.len() / 2);
            let mut value = self.lanewise(Op::Binary(op), Flags::NONE, arguments, results)?;
            value.extend(self.lanewise(Op::Overflows(op, sign), Flags::NONE, arguments, bits)?);
            return Ok(value);
        }
        match intrinsic {
            Intrinsic::Expect => Ok(arguments[0].clone()),
            Intrinsic::Assume => {
                let condition = self.well_defined(&arguments[0], "assumes poison or `undef`");
                self.require(terms::holds(&condition[0].bits), "assumes what is false");
                Ok(Vec::new())
            }
            _ => Err(refuse()),
        }
    }
}

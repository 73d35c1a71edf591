//! A call of an intrinsic against its prototype.

use smallvec::SmallVec;

use crate::llvm::intrinsics::{self, Argument, Misfit};
use crate::llvm::ir::{Flaw, Function, ValueId};
use crate::report::{Reason, prose};

pub fn check(function: &Function, call: ValueId) -> Option<Flaw> {
    let intrinsic = intrinsics::find(function.callee(call)?)?;
    let (prototype, result) = (intrinsic.prototype, function.ty(call));
    let argument =
        |&it: &ValueId| Argument { ty: function.ty(it), constant: function.constant(it) };
    let arguments: SmallVec<[_; 4]> = function.arguments(call).iter().map(argument).collect();
    let misfit = prototype.misfit(result, &arguments)?;
    let (name, places) = (format!("llvm.{}", intrinsic.stem), function.operand_places(call));
    let (span, message) = match misfit {
        Misfit::Count => {
            let (wanted, given) = (prototype.parameters.len(), arguments.len());
            let least = if prototype.is_variadic { "at least " } else { "" };
            let plural = if wanted == 1 { "" } else { "s" };
            let message =
                format!("expected {least}{wanted} argument{plural} for `{name}`, found {given}");
            (places[0].span, message)
        }
        Misfit::Result(wanted) => (
            places[0].span,
            format!("expected {wanted} as the result of `{name}`, found `{result}`"),
        ),
        Misfit::Argument(position, wanted) => {
            let (number, found) = (position + 1, arguments[position].ty);
            let message =
                format!("expected {wanted} as argument {number} of `{name}`, found `{found}`");
            (places[number].ty, message)
        }
        Misfit::NotConstant(position) => {
            let number = position + 1;
            let message = format!(
                "expected a constant number as argument {number} of `{name}`, since it is `immarg`"
            );
            (places[number].span, message)
        }
    };
    let reason = Reason::at(places[0].span, prose!("`{}` has the type `{}`", name, prototype));
    Some(Flaw::mistyped(span, message).because(reason))
}

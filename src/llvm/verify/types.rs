//! The types that each instruction asks of its operands, as far as one function shows them.

use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use crate::llvm::ir::{
    Constant, Flags, Flaw, Function, Intrinsic, Opcode, Signature, Type, ValueId,
};
use crate::llvm::read::Lexer;
use crate::report::{Reason, prose};
use crate::text::Span;

type Checked = Result<(), Box<Flaw>>;

const INTEGERS: &str = "an integer or a vector of integers";
const FLOATS: &str = "a floating-point type or a vector of one";
const POINTERS: &str = "a pointer or a vector of pointers";

fn is_int(ty: &Type) -> bool {
    ty.scalar().width().is_some()
}

fn is_float(ty: &Type) -> bool {
    matches!(ty.scalar(), Type::Float(_))
}

fn is_pointer(ty: &Type) -> bool {
    ty.scalar().address_space().is_some()
}

/// Gives the first flaw of one instruction.
pub fn check(function: &Function, signature: &Signature, value: ValueId) -> Checked {
    let it = Site { function, value, opcode: function[value].opcode };
    let count = function.operands(value).len();
    it.fast_math()?;
    match it.opcode {
        opcode if opcode.is_cast() => it.cast(),
        opcode if opcode.is_integer_binary() => it.expect(0, INTEGERS, is_int),
        opcode if opcode.is_binary() => it.expect(0, FLOATS, is_float),
        Opcode::FNeg | Opcode::FCmp => it.expect(0, FLOATS, is_float),
        Opcode::ICmp => it.expect(0, "integers or pointers", |ty| is_int(ty) || is_pointer(ty)),
        Opcode::Select => it.select(),
        Opcode::ExtractElement => it.vector(0).and_then(|_| it.integer(1)),
        Opcode::InsertElement => it.exactly(1, it.vector(0)?).and_then(|()| it.integer(2)),
        Opcode::ShuffleVector => it.shuffle(),
        Opcode::GetElementPtr => it.address(),
        Opcode::Alloca if count > 0 => it.integer(0),
        Opcode::Load | Opcode::AtomicRmw | Opcode::IndirectBr => it.pointer(0),
        Opcode::Store => it.pointer(1),
        Opcode::CmpXchg => it.pointer(0).and_then(|()| it.same(2, 1)),
        Opcode::Call | Opcode::Invoke => it.call(),
        Opcode::Ret => it.ret(signature),
        Opcode::Br if count > 0 => it.exactly(0, &Type::BOOL),
        Opcode::Switch => it.switch(),
        _ => Ok(()),
    }
}

#[derive(Clone, Copy)]
struct Site<'a> {
    function: &'a Function,
    value: ValueId,
    opcode: Opcode,
}

impl<'a> Site<'a> {
    fn ty(self, position: usize) -> &'a Type {
        self.function.ty(self.function.operands(self.value)[position])
    }

    fn constant(self, position: usize) -> Option<&'a Constant> {
        self.function.constant(self.function.operands(self.value)[position])
    }

    fn span(self, position: usize) -> Span {
        self.function.operand_places(self.value)[position].span
    }

    fn type_span(self, position: usize) -> Span {
        let place = self.function.operand_places(self.value)[position];
        if place.ty.is_empty() { place.span } else { place.ty }
    }

    #[cold]
    fn mistyped(self, position: usize, what: &str) -> Flaw {
        let (opcode, found) = (self.opcode.word(), self.ty(position));
        Flaw::mistyped(
            self.type_span(position),
            format!("expected {what} for `{opcode}`, found `{found}`"),
        )
    }

    fn expect(self, position: usize, what: &str, fits: impl Fn(&Type) -> bool) -> Checked {
        if fits(self.ty(position)) { Ok(()) } else { Err(self.mistyped(position, what).into()) }
    }

    fn exactly(self, position: usize, wanted: &Type) -> Checked {
        if self.ty(position) == wanted {
            return Ok(());
        }
        Err(self.mistyped(position, &format!("`{wanted}`")).into())
    }

    fn same(self, position: usize, model: usize) -> Checked {
        self.exactly(position, self.ty(model)).map_err(|flaw| {
            flaw.because(Reason::at(self.type_span(model), prose!("it must have this type"))).into()
        })
    }

    fn integer(self, position: usize) -> Checked {
        self.expect(position, "an integer", |ty| ty.width().is_some())
    }

    fn pointer(self, position: usize) -> Checked {
        self.expect(position, "a pointer", |ty| ty.address_space().is_some())
    }

    /// Gives the type of its lanes.
    fn vector(self, position: usize) -> Result<&'a Type, Box<Flaw>> {
        self.expect(position, "a vector", |ty| ty.vector().is_some())?;
        Ok(self.ty(position).scalar())
    }

    /// The tokens from the opcode on.
    fn tokens(self) -> impl Iterator<Item = (Span, &'a str)> {
        let (text, body) = (&*self.function.text, self.function[self.value].body);
        let tokens = Lexer::new(&text[..body.end as usize], body.start as usize).all();
        tokens.map(|token| (token.span, &text[token.span]))
    }

    fn fast_math(self) -> Checked {
        let (instruction, result) = (&self.function[self.value], self.function.ty(self.value));
        if !instruction.flags.has(Flags::FAST_MATH)
            || !matches!(self.opcode, Opcode::Select | Opcode::Phi | Opcode::Call)
            || !(is_int(result) || is_pointer(result) || *result == Type::Void)
        {
            return Ok(());
        }
        let flag = self.tokens().find(|it| Flags::from_word(it.1) == Some(Flags::FAST_MATH));
        let message =
            format!("expected a floating-point result for a fast-math flag, found `{result}`");
        Err(Flaw::mistyped(flag.map_or(instruction.body, |it| it.0), message).into())
    }

    fn cast(self) -> Checked {
        use Opcode::*;
        let (from, to) = (self.ty(0), self.function.ty(self.value));
        let is_strict = match (self.opcode, from.scalar(), to.scalar()) {
            (FPTrunc, Type::Float(from), Type::Float(to)) => from.bits() > to.bits(),
            (FPExt, Type::Float(from), Type::Float(to)) => from.bits() < to.bits(),
            (AddrSpaceCast, from, to) => from != to,
            _ => true,
        };
        if is_strict && self.opcode.can_cast(from, to) {
            return Ok(());
        }
        let rule = match self.opcode {
            BitCast => "keeps the size, and takes pointers only to pointers of their address space",
            _ if !from.has_shape_of(to) => "keeps the number of lanes",
            Trunc => "takes an integer to a narrower one",
            ZExt | SExt => "takes an integer to a wider one",
            FPTrunc => "takes a floating-point type to a narrower one",
            FPExt => "takes a floating-point type to a wider one",
            FPToUI | FPToSI => "takes a floating-point type to an integer",
            UIToFP | SIToFP => "takes an integer to a floating-point type",
            IntToPtr => "takes an integer to a pointer",
            AddrSpaceCast => "takes a pointer to another address space",
            _ => "takes a pointer to an integer",
        };
        let message = format!("cannot cast `{from}` to `{to}`: `{}` {rule}", self.opcode.word());
        let opcode = self.tokens().next().map_or(self.span(0), |it| it.0);
        Err(Flaw::mistyped(opcode, message).into())
    }

    fn select(self) -> Checked {
        self.same(2, 1)?;
        match self.ty(0).vector() {
            Some(_) => self.exactly(0, &self.ty(1).with_scalar(Type::BOOL)),
            None => self.exactly(0, &Type::BOOL),
        }
    }

    fn shuffle(self) -> Checked {
        self.vector(0)?;
        self.same(1, 0)?;
        let is_mask = |ty: &Type| ty.vector().is_some_and(|it| it.element == Type::Int(32));
        self.expect(2, "a mask that is a vector of `i32`", is_mask)?;
        let Some(mask) = self.constant(2) else {
            return Err(Flaw::mistyped(self.span(2), "expected a constant mask".into()).into());
        };
        let lanes = self.ty(0).vector().map_or(0, |it| 2 * u128::from(it.lanes));
        let indices = mask.parts().iter().filter(|_| mask.expression_count() == 0);
        match indices.filter_map(Constant::as_int).find(|&index| index >= lanes) {
            Some(index) => {
                let message = format!("expected indices below {lanes} in the mask, found {index}");
                Err(Flaw::mistyped(self.span(2), message).into())
            }
            None => Ok(()),
        }
    }

    fn address(self) -> Checked {
        self.expect(0, POINTERS, is_pointer)?;
        let result = self.function.ty(self.value);
        (1..self.function.operands(self.value).len()).try_for_each(|index| {
            self.expect(index, INTEGERS, is_int)?;
            let has_lanes = |ty: &Type| ty.vector().is_none() || ty.has_shape_of(result);
            self.expect(index, "as many lanes as the other operands have", has_lanes)
        })
    }

    fn call(self) -> Checked {
        self.expect(0, "a pointer", |ty| matches!(ty, Type::Pointer(_) | Type::Unknown))?;
        let (function, result) = (self.function, self.function.ty(self.value));
        if function[self.value].intrinsic().is_some() {
            return Ok(());
        }
        let Some(intrinsic) = function.callee(self.value).and_then(Intrinsic::from_name) else {
            return Ok(());
        };
        let is_immediate = |it: &Constant| it.is_number() || it.as_compound().is_some();
        let described =
            |&it: &ValueId| (function.ty(it), function.constant(it).is_some_and(is_immediate));
        let arguments: SmallVec<[_; 4]> =
            function.arguments(self.value).iter().map(described).collect();
        // LLVM upgrades these old forms as it reads them.
        let is_old = matches!(intrinsic, Intrinsic::Ctlz | Intrinsic::Cttz)
            && matches!(arguments[..], [(ty, _)] if ty == result)
            || matches!(result, Type::Named(_))
            || matches!(result, Type::Struct(record) if record.is_packed);
        if is_old || intrinsic.accepts(result, &arguments) {
            return Ok(());
        }
        let (wanted, parameters) = intrinsic.signature();
        let given: Vec<_> = arguments.iter().map(|it| it.0.to_string()).collect();
        let note = match intrinsic {
            Intrinsic::Bswap => " on an even number of bytes",
            Intrinsic::SCmp | Intrinsic::UCmp => " with a result of two bits or more",
            _ => "",
        };
        let message = format!(
            "expected `{wanted} ({})`{note} for `llvm.{}`, found `{result} ({})`",
            parameters.join(", "),
            intrinsic.word(),
            given.join(", "),
        );
        Err(Flaw::mistyped(self.span(0), message).into())
    }

    fn ret(self, signature: &Signature) -> Checked {
        let wanted = &signature.result;
        let checked = match self.function.operands(self.value) {
            [] if wanted.ty == Type::Void => Ok(()),
            [] => {
                let message = format!("expected `{}` for `ret`, found `void`", wanted.ty);
                Err(Flaw::mistyped(self.function[self.value].body, message).into())
            }
            _ => self.exactly(0, &wanted.ty),
        };
        checked.map_err(|flaw| {
            flaw.because(Reason::at(wanted.span, prose!("the function's result"))).into()
        })
    }

    fn switch(self) -> Checked {
        self.integer(0)?;
        let mut seen = FxHashMap::default();
        for (position, &case) in self.function.operands(self.value).iter().enumerate().skip(1) {
            self.same(position, 0)?;
            let span = self.span(position);
            let flaw = match self.constant(position) {
                Some(constant) if constant.is_number() => {
                    let Some(first) = seen.insert(case, span) else { continue };
                    Flaw::mistyped(span, format!("the case `{constant}` is listed twice"))
                        .because(Reason::at(first, prose!("the first time")))
                }
                // LLVM may fold it to a number as it reads it.
                Some(constant) if constant.as_compound().is_some() => {
                    Flaw::doubt(span, "has a case that is a constant expression")
                }
                _ => Flaw::mistyped(span, "expected a number as a case".into()),
            };
            return Err(flaw.into());
        }
        Ok(())
    }
}

//! The types that each instruction asks of its operands, as far as one function shows them.

use rustc_hash::FxHashMap;

use crate::llvm::ir::{Constant, Flags, Flaw, Function, Opcode, Signature, Type, ValueId};
use crate::llvm::read::{ATOMIC_OPERATIONS, Lexer};
use crate::report::{Reason, prose};
use crate::text::Span;

type Checked = Result<(), Box<Flaw>>;

const INTEGERS: &str = "an integer or a vector of integers";
const FLOATS: &str = "a floating-point type or a vector of one";
const POINTERS: &str = "a pointer or a vector of pointers";
const ATOMIC_SIZES: &str = "a type of 8, 16, 32 or a higher power of two bits";

fn is_int(ty: &Type) -> bool {
    ty.scalar().width().is_some()
}

fn is_float(ty: &Type) -> bool {
    matches!(ty.scalar(), Type::Float(_))
}

fn is_pointer(ty: &Type) -> bool {
    ty.scalar().address_space().is_some()
}

fn has_size(ty: &Type) -> bool {
    match ty {
        Type::Void | Type::Label | Type::Metadata | Type::Function(_) => false,
        Type::Other(word) => **word != "token",
        _ => true,
    }
}

/// False only for a scalar, whose size no data layout changes.
fn is_atomic_size(ty: &Type) -> bool {
    match *ty {
        Type::Int(bits) => bits >= 8 && bits.is_power_of_two(),
        Type::Float(float) => float.bits().is_power_of_two(),
        _ => true,
    }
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
        Opcode::Alloca => {
            it.element("a type that has a size", has_size)?;
            if count > 0 { it.integer(0) } else { Ok(()) }
        }
        Opcode::IndirectBr => it.pointer(0),
        Opcode::Load => it.access(0),
        Opcode::Store => it.access(1),
        Opcode::CmpXchg => it.exchange(),
        Opcode::AtomicRmw => it.update(),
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
        if self.function[self.value].intrinsic().is_some() {
            return Ok(());
        }
        super::intrinsics::check(self.function, self.value).map_or(Ok(()), |flaw| Err(flaw.into()))
    }

    /// The type that an `alloca` makes or a `load` reads is no operand, and has no span of its own.
    fn element(self, what: &str, fits: impl Fn(&Type) -> bool) -> Checked {
        let instruction = &self.function[self.value];
        let Some(ty) = instruction.element_type().filter(|ty| !fits(ty)) else { return Ok(()) };
        let first = self.tokens().skip(1).find(|token| Flags::from_word(token.1).is_none());
        let message = format!("expected {what} for `{}`, found `{ty}`", self.opcode.word());
        Err(Flaw::mistyped(first.map_or(instruction.body, |it| it.0), message).into())
    }

    fn access(self, address: usize) -> Checked {
        self.pointer(address)?;
        let instruction = &self.function[self.value];
        if !instruction.flags.has(Flags::ATOMIC) {
            return Ok(());
        }
        let what = "an integer, a pointer or a floating-point type that can be atomic";
        self.element(what, |ty| {
            is_atomic_size(ty) && !matches!(ty, Type::Array(_) | Type::Struct(_))
        })?;
        if self.tokens().any(|token| token.1 == "align") {
            return Ok(());
        }
        let message = format!(
            "expected an alignment such as `align 4` for an atomic `{}`",
            self.opcode.word()
        );
        Err(Flaw::invalid(instruction.body, "has an atomic access without an alignment", message)
            .into())
    }

    fn exchange(self) -> Checked {
        self.pointer(0)?;
        self.same(2, 1)?;
        self.expect(1, "an integer or a pointer", |ty| {
            matches!(ty, Type::Int(_) | Type::Pointer(_))
        })?;
        self.expect(1, ATOMIC_SIZES, is_atomic_size)
    }

    fn update(self) -> Checked {
        self.pointer(0)?;
        let mut words = self.tokens().map(|token| token.1);
        let (operation, ty) = (words.find(|it| ATOMIC_OPERATIONS.contains(it)), self.ty(1));
        let what = match operation {
            Some("xchg") if !matches!(ty, Type::Int(_) | Type::Pointer(_) | Type::Float(_)) => {
                "an integer, a pointer or a floating-point type"
            }
            Some(word) if word.starts_with('f') && !is_float(ty) => FLOATS,
            Some(word) if word != "xchg" && !word.starts_with('f') && ty.width().is_none() => {
                "an integer"
            }
            _ => return self.expect(1, ATOMIC_SIZES, is_atomic_size),
        };
        let operation = operation.unwrap_or_default();
        let message = format!("expected {what} for `atomicrmw {operation}`, found `{ty}`");
        Err(Flaw::mistyped(self.type_span(1), message).into())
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

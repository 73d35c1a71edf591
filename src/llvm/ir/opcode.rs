use std::fmt;
use std::ops::{BitOr, BitOrAssign};

use super::Type;
use crate::prove::bits::{self, BinOp};

/// An enum whose variants each have a keyword.
macro_rules! keywords {
    ($(#[$about:meta])* $name:ident { $($(#[$doc:meta])* $variant:ident $word:literal,)* }) => {
        $(#[$about])*
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
        pub enum $name {
            $($(#[$doc])* $variant,)*
        }

        impl $name {
            #[allow(dead_code, reason = "only opcodes are ever listed")]
            pub const ALL: &[Self] = &[$(Self::$variant,)*];

            pub fn from_word(word: &str) -> Option<Self> {
                match word {
                    $($word => Some(Self::$variant),)*
                    _ => None,
                }
            }

            pub fn word(self) -> &'static str {
                match self {
                    $(Self::$variant => $word,)*
                }
            }
        }
    };
}

keywords! {
    /// Operands and target blocks are in the order of the text, unless it is said otherwise.
    Opcode {
        Add "add", Sub "sub", Mul "mul", UDiv "udiv", SDiv "sdiv", URem "urem", SRem "srem",
        Shl "shl", LShr "lshr", AShr "ashr", And "and", Or "or", Xor "xor",
        FNeg "fneg", FAdd "fadd", FSub "fsub", FMul "fmul", FDiv "fdiv", FRem "frem",
        Trunc "trunc", ZExt "zext", SExt "sext", PtrToInt "ptrtoint", PtrToAddr "ptrtoaddr",
        IntToPtr "inttoptr", BitCast "bitcast", AddrSpaceCast "addrspacecast",
        FPTrunc "fptrunc", FPExt "fpext", FPToUI "fptoui", FPToSI "fptosi",
        UIToFP "uitofp", SIToFP "sitofp",
        ICmp "icmp", FCmp "fcmp", Select "select", Freeze "freeze",
        /// Operand `i` comes from target `i`.
        Phi "phi",
        GetElementPtr "getelementptr",
        ExtractElement "extractelement", InsertElement "insertelement",
        ShuffleVector "shufflevector", ExtractValue "extractvalue", InsertValue "insertvalue",
        /// Its operand, if it has one, is the number of elements.
        Alloca "alloca",
        Load "load",
        /// The value, then the address.
        Store "store",
        Fence "fence", CmpXchg "cmpxchg", AtomicRmw "atomicrmw", VaArg "va_arg",
        /// The callee, the arguments, and then the operands of the bundles.
        Call "call",
        LandingPad "landingpad", CatchPad "catchpad", CleanupPad "cleanuppad",
        Ret "ret",
        /// One target; or a condition, and the targets for true and false.
        Br "br",
        /// Operand 0 is tested and target 0 is the default; case operand `i` leads to target `i`.
        Switch "switch",
        IndirectBr "indirectbr",
        /// Operands as for a call. Its result exists only on the edge to target 0.
        Invoke "invoke",
        CallBr "callbr", Resume "resume", CatchSwitch "catchswitch", CatchRet "catchret",
        CleanupRet "cleanupret", Unreachable "unreachable",
        /// Not understood: it may do anything. Its operands are the values that it names.
        Opaque "?",
    }
}

impl Opcode {
    pub fn known() -> impl Iterator<Item = Self> {
        Self::ALL.iter().copied().filter(|&opcode| opcode != Self::Opaque)
    }

    fn is_between(self, first: Self, last: Self) -> bool {
        (first as u8..=last as u8).contains(&(self as u8))
    }

    pub fn is_integer_binary(self) -> bool {
        self.is_between(Self::Add, Self::Xor)
    }

    /// The prover's operator for an integer binary instruction.
    pub fn bin_op(self) -> Option<BinOp> {
        BinOp::ALL.get(self as usize).copied()
    }

    pub fn from_bin_op(op: BinOp) -> Self {
        Self::from_word(op.name()).unwrap_or(Self::Opaque)
    }

    pub fn is_binary(self) -> bool {
        self.is_integer_binary() || self.is_between(Self::FAdd, Self::FRem)
    }

    pub fn is_cast(self) -> bool {
        self.is_between(Self::Trunc, Self::SIToFP)
    }

    pub fn is_terminator(self) -> bool {
        self.is_between(Self::Ret, Self::Unreachable)
    }

    /// Whether it does nothing but compute its result. A division may still be undefined.
    pub fn only_computes(self) -> bool {
        self.is_between(Self::Add, Self::InsertValue)
    }

    /// The flags that may follow it.
    pub fn flags(self) -> Flags {
        match self {
            Self::Add | Self::Sub | Self::Mul | Self::Shl | Self::Trunc => Flags::NUW | Flags::NSW,
            Self::UDiv | Self::SDiv | Self::LShr | Self::AShr => Flags::EXACT,
            Self::Or => Flags::DISJOINT,
            Self::ZExt | Self::UIToFP => Flags::NNEG,
            Self::ICmp => Flags::SAMESIGN,
            Self::GetElementPtr => Flags::INBOUNDS | Flags::NUSW | Flags::NUW,
            Self::Load | Self::Store => Flags::VOLATILE | Flags::ATOMIC,
            Self::CmpXchg | Self::AtomicRmw => Flags::VOLATILE,
            Self::FPTrunc | Self::FPExt | Self::FCmp | Self::Select | Self::Phi | Self::Call => {
                Flags::FAST_MATH
            }
            _ if self.is_between(Self::FNeg, Self::FRem) => Flags::FAST_MATH,
            _ => Flags::NONE,
        }
    }

    /// The result of a binary operator, `icmp`, `select`, `freeze` or an operation on vectors, if
    /// the types of its operands fit it.
    pub fn result_type(self, operands: &[&Type]) -> Option<Type> {
        let is_int = |ty: &Type| ty.scalar().width().is_some();
        let (fits, result) = match (self, operands) {
            (_, &[left, right]) if self.is_binary() => {
                let is_float = matches!(left.scalar(), Type::Float(_));
                let is_kind = if self.is_integer_binary() { is_int(left) } else { is_float };
                (left == right && is_kind, left.clone())
            }
            (Self::ICmp, &[left, right]) => {
                let is_kind = is_int(left) || left.scalar().address_space().is_some();
                (left == right && is_kind, left.with_scalar(Type::BOOL))
            }
            (Self::Select, &[condition, yes, no]) => {
                let has_shape = condition.vector().is_none() || condition.has_shape_of(yes);
                (*condition.scalar() == Type::BOOL && has_shape && yes == no, yes.clone())
            }
            (Self::Freeze, &[ty]) => (true, ty.clone()),
            (Self::ExtractElement, &[vector, index]) => {
                (index.width().is_some(), vector.vector()?.element.clone())
            }
            (Self::InsertElement, &[vector, lane, index]) => {
                (vector.vector()?.element == *lane && index.width().is_some(), vector.clone())
            }
            (Self::ShuffleVector, &[left, right, mask]) => {
                let fits = left == right && mask.vector()?.element == Type::Int(32);
                (fits, mask.with_scalar(left.vector()?.element.clone()))
            }
            _ => return None,
        };
        fits.then_some(result)
    }

    /// Whether this cast takes the one type to the other.
    pub fn can_cast(self, from: &Type, to: &Type) -> bool {
        use Type::{Float, Int, Pointer};
        let bits = |ty: &Type| {
            let (lanes, is_scalable) = ty.vector().map_or((1, false), |v| (v.lanes, v.is_scalable));
            match ty.scalar() {
                Int(width) => Some((u64::from(*width) * u64::from(lanes), is_scalable)),
                Float(float) => Some((u64::from(float.bits()) * u64::from(lanes), is_scalable)),
                _ => None,
            }
        };
        let fits = match (self, from.scalar(), to.scalar()) {
            (Self::BitCast, Pointer(from), Pointer(to)) => return from == to,
            (Self::BitCast, Type::Other(_), _) | (Self::BitCast, _, Type::Other(_)) => return true,
            (Self::BitCast, ..) => return bits(from).is_some() && bits(from) == bits(to),
            (Self::Trunc, Int(from), Int(to)) => from > to,
            (Self::ZExt | Self::SExt, Int(from), Int(to)) => from < to,
            (Self::PtrToInt | Self::PtrToAddr, Pointer(_), Int(_))
            | (Self::IntToPtr, Int(_), Pointer(_))
            | (Self::AddrSpaceCast, Pointer(_), Pointer(_))
            | (Self::FPTrunc | Self::FPExt, Float(_), Float(_))
            | (Self::FPToUI | Self::FPToSI, Float(_), Int(_))
            | (Self::UIToFP | Self::SIToFP, Int(_), Float(_)) => true,
            _ => false,
        };
        fits && from.has_shape_of(to)
    }
}

keywords! {
    /// The intrinsics that have a meaning here. A call has one only if its types fit.
    Intrinsic {
        SMin "smin", SMax "smax", UMin "umin", UMax "umax",
        UAddSat "uadd.sat", SAddSat "sadd.sat", USubSat "usub.sat", SSubSat "ssub.sat",
        UShlSat "ushl.sat", SShlSat "sshl.sat",
        /// Argument 1 is a constant `i1`: whether the least value gives poison.
        Abs "abs",
        /// Argument 1 is a constant `i1`: whether zero gives poison.
        Ctlz "ctlz",
        Cttz "cttz", Ctpop "ctpop", Bswap "bswap", BitReverse "bitreverse",
        Fshl "fshl", Fshr "fshr", SCmp "scmp", UCmp "ucmp",
        UAddWithOverflow "uadd.with.overflow", SAddWithOverflow "sadd.with.overflow",
        USubWithOverflow "usub.with.overflow", SSubWithOverflow "ssub.with.overflow",
        UMulWithOverflow "umul.with.overflow", SMulWithOverflow "smul.with.overflow",
        Expect "expect", PtrMask "ptrmask", VScale "vscale",
        Assume "assume", Guard "experimental.guard",
    }
}

impl Intrinsic {
    /// The intrinsic that a name such as `@llvm.umin.i8` means.
    pub fn from_name(name: &str) -> Option<Self> {
        const PREFIX: &str = "@llvm.";
        let mut rest = name.strip_prefix(PREFIX)?;
        loop {
            if let Some(intrinsic) = Self::from_word(rest) {
                let is_overloaded = !matches!(intrinsic, Self::Assume | Self::Guard);
                return (is_overloaded || rest.len() == name.len() - PREFIX.len())
                    .then_some(intrinsic);
            }
            let (stem, suffix) = rest.rsplit_once('.')?;
            let is_type = suffix.starts_with(['i', 'v', 'n', 'p'])
                && suffix.contains(|c: char| c.is_ascii_digit());
            rest = is_type.then_some(stem)?;
        }
    }

    /// Whether it has this type. `arguments` also says of each whether it is a constant number.
    pub fn accepts(self, result: &Type, arguments: &[(&Type, bool)]) -> bool {
        use Intrinsic::*;
        let width = |ty: &Type| ty.scalar().width().unwrap_or(0);
        let are_all = |count, ty: &Type| {
            width(ty) > 0 && arguments.len() == count && arguments.iter().all(|it| it.0 == ty)
        };
        match (self, arguments) {
            (SMin | SMax | UMin | UMax | Expect, _) => are_all(2, result),
            (UAddSat | SAddSat | USubSat | SSubSat | UShlSat | SShlSat, _) => are_all(2, result),
            (Abs | Ctlz | Cttz, [(ty, _), (Type::Int(1), true)]) => *ty == result && width(ty) > 0,
            (Ctpop | BitReverse, _) => are_all(1, result),
            (Bswap, _) => are_all(1, result) && width(result) % 16 == 0,
            (Fshl | Fshr, _) => are_all(3, result),
            (SCmp | UCmp, [(ty, _), _]) => {
                are_all(2, ty) && width(result) > 1 && ty.has_shape_of(result)
            }
            (PtrMask, [(ty, _), (mask, _)]) => {
                let is_pointer = ty.scalar().address_space().is_some();
                *ty == result && is_pointer && width(mask) > 0 && mask.has_shape_of(ty)
            }
            (VScale, []) => result.width().is_some(),
            (Assume, [(Type::Int(1), _)]) | (Guard, [(Type::Int(1), _), ..]) => {
                *result == Type::Void
            }
            (_, [(ty, _), _]) if self.word().ends_with("overflow") => {
                are_all(2, ty) && *result == ty.with_overflow_bit()
            }
            _ => false,
        }
    }
}

/// The flags of an instruction or constant expression.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Flags(u16);

impl Flags {
    pub const NONE: Self = Self(0);
    /// `inbounds` implies `nusw`, and the reader sets both.
    pub const INBOUNDS: Self = Self(1);
    pub const NUSW: Self = Self(1 << 1);
    pub const NUW: Self = Self(1 << 2);
    pub const NSW: Self = Self(1 << 3);
    pub const EXACT: Self = Self(1 << 4);
    pub const DISJOINT: Self = Self(1 << 5);
    pub const NNEG: Self = Self(1 << 6);
    pub const SAMESIGN: Self = Self(1 << 7);
    pub const VOLATILE: Self = Self(1 << 8);
    pub const ATOMIC: Self = Self(1 << 9);
    /// Any fast-math flag.
    pub const FAST_MATH: Self = Self(1 << 10);
    /// `!nonnull` is attached.
    pub const NONNULL: Self = Self(1 << 11);
    /// `!noundef` is attached.
    pub const NOUNDEF: Self = Self(1 << 12);
    /// `!invariant.load` is attached.
    pub const INVARIANT_LOAD: Self = Self(1 << 13);
    /// The `alloca` holds the arguments of a call, which frees it.
    pub const INALLOCA: Self = Self(1 << 14);

    const WORDS: [&str; 8] =
        ["inbounds", "nusw", "nuw", "nsw", "exact", "disjoint", "nneg", "samesign"];

    const FAST_MATH_WORDS: [&str; 8] =
        ["fast", "nnan", "ninf", "nsz", "arcp", "contract", "afn", "reassoc"];

    /// Every word that sets only flags among these.
    pub fn words(self) -> impl Iterator<Item = &'static str> {
        let all =
            Self::WORDS.into_iter().chain(["atomic", "volatile"]).chain(Self::FAST_MATH_WORDS);
        all.filter(move |word| Self::from_word(word).is_some_and(|flag| self.has(flag)))
    }

    pub fn from_word(word: &str) -> Option<Self> {
        Some(match word {
            "inbounds" => Self::INBOUNDS | Self::NUSW,
            "volatile" => Self::VOLATILE,
            "atomic" => Self::ATOMIC,
            _ if Self::FAST_MATH_WORDS.contains(&word) => Self::FAST_MATH,
            _ => Self(1 << Self::WORDS.iter().position(|known| *known == word)?),
        })
    }

    const IN_PROVER: [(Self, bits::Flags); 6] = [
        (Self::NUW, bits::Flags::NUW),
        (Self::NSW, bits::Flags::NSW),
        (Self::EXACT, bits::Flags::EXACT),
        (Self::DISJOINT, bits::Flags::DISJOINT),
        (Self::NNEG, bits::Flags::NNEG),
        (Self::SAMESIGN, bits::Flags::SAMESIGN),
    ];

    /// Those from `nuw` to `samesign`, as the prover has them.
    pub fn to_bits(self) -> bits::Flags {
        let set = Self::IN_PROVER.iter().filter(|pair| self.has(pair.0));
        set.fold(bits::Flags::NONE, |all, pair| all | pair.1)
    }

    /// Whether all of `flags` are set.
    pub fn has(self, flags: Self) -> bool {
        self.0 & flags.0 == flags.0
    }

    pub fn among(self, flags: Self) -> Self {
        Self(self.0 & flags.0)
    }

    pub fn without(self, flags: Self) -> Self {
        Self(self.0 & !flags.0)
    }
}

impl BitOr for Flags {
    type Output = Self;

    fn bitor(self, other: Self) -> Self {
        Self(self.0 | other.0)
    }
}

impl BitOrAssign for Flags {
    fn bitor_assign(&mut self, other: Self) {
        self.0 |= other.0;
    }
}

/// The flags that make poison, each after a space.
impl fmt::Display for Flags {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let shown = if self.has(Self::INBOUNDS) { self.without(Self::NUSW) } else { *self };
        let mut words = Self::WORDS.iter().enumerate().filter(|(bit, _)| shown.0 >> bit & 1 == 1);
        words.try_for_each(|(_, word)| write!(f, " {word}"))
    }
}

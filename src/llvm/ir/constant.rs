use std::sync::Arc;

use ethnum::{I256, U256};

use super::{Flags, Opcode, Type};
use crate::intern::Interned;
use crate::prove::bits::{Int, MAX_WIDTH, Pred};
use crate::text::Span;

/// A constant as written, apart from spelling. It names globals and types, and never holds what
/// they are, so no edit elsewhere can make it stale.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Constant {
    pub ty: Type,
    pub kind: ConstantKind,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum ConstantKind {
    /// A scalar integer of at most 128 bits, zero-extended.
    Int(u128),
    /// The null pointer or `zeroinitializer`; never of a type that `Int` covers.
    Zero,
    Undef,
    Poison,
    /// The address of a global, by its name with `@`.
    Global(Arc<str>),
    Compound(Interned<Compound>),
    /// A float, a wider integer, a string, a `blockaddress` or the like, as text.
    Other(Arc<str>),
}

/// A constant that is built from others. It holds all that tells it apart.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Compound {
    pub ty: Type,
    pub form: Form,
    pub operands: Vec<Constant>,
    /// The tokens of an expression with typed pointers, which its types do not tell apart.
    pub spelling: Option<Box<str>>,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Form {
    /// An array, a struct or a vector.
    Aggregate,
    Splat,
    /// A cast, a binary operator, `select` or an operation on vectors.
    Operation(Opcode, Flags),
    ICmp(Pred),
    GetElementPtr {
        source: Type,
        flags: Flags,
        in_range: Option<Arc<str>>,
    },
    /// Any other expression, with the words and numbers in it that are not operands.
    Other {
        head: Arc<str>,
        indices: Vec<u32>,
    },
    PtrAuth,
    /// Its keywords, template and constraints, and the type with which it is called.
    InlineAsm {
        text: Arc<str>,
        signature: Type,
    },
}

/// A place where a compound constant is written, without its type.
#[derive(Clone, Debug)]
pub struct ConstantSite {
    pub span: Span,
    pub node: Interned<Compound>,
}

impl Constant {
    /// The low bits of `bits`, in every lane of `ty`, whose scalar is an integer of 1 to 128 bits.
    pub fn int(ty: &Type, bits: u128) -> Self {
        let width = ty.scalar().width().unwrap_or(128).clamp(1, 128);
        let kind = ConstantKind::Int(bits & u128::MAX >> (128 - width));
        Self::splat_of(ty, Self { ty: ty.scalar().clone(), kind })
    }

    pub fn zero(ty: &Type) -> Self {
        let is_int = matches!(ty, Type::Int(..=128));
        Self {
            ty: ty.clone(),
            kind: if is_int { ConstantKind::Int(0) } else { ConstantKind::Zero },
        }
    }

    /// The address of a global in the default address space.
    pub fn global(name: &str) -> Self {
        Self { ty: Type::Pointer(0), kind: ConstantKind::Global(name.into()) }
    }

    pub fn poison(ty: &Type) -> Self {
        Self { ty: ty.clone(), kind: ConstantKind::Poison }
    }

    /// `lane` in every lane of `ty`, or `lane` itself if `ty` is no vector.
    pub fn splat_of(ty: &Type, lane: Self) -> Self {
        match lane.kind {
            _ if ty.vector().is_none() => lane,
            ConstantKind::Int(0) | ConstantKind::Zero => Self::zero(ty),
            kind @ (ConstantKind::Undef | ConstantKind::Poison) => Self { ty: ty.clone(), kind },
            _ => Self::compound(ty.clone(), Form::Splat, vec![lane]),
        }
    }

    /// A vector of type `ty` from its lanes; or the one lane, if `ty` is scalar or scalable.
    pub fn from_lanes(ty: &Type, mut lanes: Vec<Self>) -> Self {
        if lanes.iter().all(|lane| *lane == lanes[0])
            && let Some(lane) = lanes.pop()
        {
            return Self::splat_of(ty, lane);
        }
        Self::compound(ty.clone(), Form::Aggregate, lanes)
    }

    pub fn compound(ty: Type, form: Form, operands: Vec<Self>) -> Self {
        let node = Interned::new(Compound::new(ty.clone(), form, operands));
        Self { ty, kind: ConstantKind::Compound(node) }
    }

    pub fn as_int(&self) -> Option<u128> {
        match self.kind {
            ConstantKind::Int(bits) => Some(bits),
            _ => None,
        }
    }

    /// A scalar integer, as the prover has it.
    pub fn to_bits(&self) -> Option<Int> {
        let width = self.ty.width().filter(|&width| width <= MAX_WIDTH)?;
        let bits = match &self.kind {
            ConstantKind::Zero => U256::ZERO,
            ConstantKind::Other(decimal) => decimal.parse::<I256>().ok()?.as_u256(),
            _ => self.as_int()?.into(),
        };
        Some(Int::from_u256(width, bits))
    }

    /// A scalar, of any width that the prover has.
    pub fn from_bits(value: Int) -> Self {
        let ty = Type::Int(value.width());
        match value.width() {
            ..=128 => Self::int(&ty, value.unsigned().as_u128()),
            _ if value.is_zero() => Self::zero(&ty),
            _ => Self { ty, kind: ConstantKind::Other(value.to_string().into()) },
        }
    }

    /// Whether it is a scalar integer literal, of any width.
    pub fn is_number(&self) -> bool {
        use ConstantKind::{Other, Zero};
        self.ty.width().is_some() && matches!(self.kind, ConstantKind::Int(_) | Zero | Other(_))
    }

    /// A scalar integer, sign-extended.
    pub fn as_signed(&self) -> Option<i128> {
        let (bits, spare) = (self.as_int()?, 128 - self.ty.width()?.min(128));
        Some(((bits << spare) as i128) >> spare)
    }

    pub fn as_compound(&self) -> Option<&Compound> {
        match &self.kind {
            ConstantKind::Compound(node) => Some(node),
            _ => None,
        }
    }

    /// Lane `index` of a vector that is spelled out; a scalar itself.
    pub fn lane(&self, index: u32) -> Option<Self> {
        match self.as_compound() {
            Some(node) if node.form == Form::Aggregate && self.ty.vector().is_some() => {
                node.operands.get(index as usize).cloned()
            }
            _ => self.splat(),
        }
    }

    /// The one value in all lanes of a vector; a scalar itself.
    pub fn splat(&self) -> Option<Self> {
        let Some(vector) = self.ty.vector() else { return Some(self.clone()) };
        match &self.kind {
            ConstantKind::Zero => Some(Self::zero(&vector.element)),
            ConstantKind::Undef | ConstantKind::Poison => {
                Some(Self { ty: vector.element.clone(), kind: self.kind.clone() })
            }
            ConstantKind::Compound(node) if matches!(node.form, Form::Aggregate | Form::Splat) => {
                let first = node.operands.first()?;
                node.operands.iter().all(|lane| lane == first).then(|| first.clone())
            }
            _ => None,
        }
    }

    pub fn parts(&self) -> &[Self] {
        self.as_compound().map_or(&[], |node| &node.operands)
    }

    /// How many operations it is made of.
    pub fn expression_count(&self) -> usize {
        let own = self.as_compound().is_some_and(|node| node.form.is_expression());
        usize::from(own) + self.parts().iter().map(Self::expression_count).sum::<usize>()
    }

    /// Whether `test` holds of it or of any constant in it.
    pub fn any(&self, test: &impl Fn(&Self) -> bool) -> bool {
        test(self) || self.parts().iter().any(|part| part.any(test))
    }
}

impl Compound {
    pub fn new(ty: Type, form: Form, operands: Vec<Constant>) -> Self {
        Self { ty, form, operands, spelling: None }
    }
}

impl Form {
    pub fn is_expression(&self) -> bool {
        !matches!(self, Self::Aggregate | Self::Splat | Self::PtrAuth | Self::InlineAsm { .. })
    }
}

impl ConstantSite {
    /// Whether it is a `splat (...)`, which shows that the file's LLVM has those.
    pub fn is_splat(&self) -> bool {
        self.node.form == Form::Splat
    }

    pub fn constant(&self) -> Constant {
        Constant { ty: self.node.ty.clone(), kind: ConstantKind::Compound(self.node.clone()) }
    }
}

//! Values as flat lists of scalars, and the shapes of types.

use super::{Modelled, terms, unmodelled};
use crate::llvm::ir::Type;
use crate::llvm::view::ModuleView;
use crate::prove::Cap;
use crate::prove::bits::{BinOp, MAX_WIDTH, Op, Term};

const SCALARS: Cap = Cap::new(256, "scalars in one value");
const TYPE_PARTS: Cap = Cap::new(1024, "parts of one type");

/// The width of the number that tells allocated objects apart.
pub const OBJECT_WIDTH: u32 = 16;

/// The lanes of a vector, or the fields of an aggregate, in order.
pub type Value = Vec<Scalar>;

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Scalar {
    /// An integer, the bits of a float, or an address. It alone says whether this is poison.
    pub bits: Term,
    pub provenance: Option<Provenance>,
}

/// The allocated object that a pointer is based on.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Provenance {
    pub object: Term,
    pub start: Term,
    pub end: Term,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct ScalarType {
    pub width: u32,
    pub is_pointer: bool,
}

impl From<Term> for Scalar {
    fn from(bits: Term) -> Self {
        Self { bits, provenance: None }
    }
}

impl Provenance {
    /// That of a pointer of this width which is based on no object.
    pub fn none(width: u32) -> Self {
        let zero = Term::int(width, 0);
        Self { object: Term::int(OBJECT_WIDTH, 0), start: zero.clone(), end: zero }
    }
}

impl ScalarType {
    pub const BYTE: Self = Self { width: 8, is_pointer: false };

    /// These bits, based on no object if this is a pointer.
    pub fn with_bits(self, bits: Term) -> Scalar {
        Scalar { bits, provenance: self.is_pointer.then(|| Provenance::none(self.width)) }
    }

    pub fn zero(self) -> Scalar {
        self.with_bits(Term::int(self.width, 0))
    }

    pub fn poison(self) -> Scalar {
        self.with_bits(Term::poison(self.width))
    }
}

impl Scalar {
    pub fn ty(&self) -> ScalarType {
        ScalarType { width: self.bits.width(), is_pointer: self.provenance.is_some() }
    }

    pub fn with_bits(&self, bits: Term) -> Self {
        Self { bits, provenance: self.provenance.clone() }
    }

    /// Its bits, and then its provenance.
    pub fn terms(&self) -> impl Iterator<Item = &Term> {
        let provenance = self.provenance.iter().flat_map(|it| [&it.object, &it.start, &it.end]);
        std::iter::once(&self.bits).chain(provenance)
    }

    /// A scalar of the same type, from terms in the order of `terms`.
    fn refilled(&self, terms: &mut impl Iterator<Item = Term>) -> Self {
        let mut next = || terms.next().expect("there is a term for each part");
        let bits = next();
        let provenance = (self.provenance.as_ref()).map(|_| Provenance {
            object: next(),
            start: next(),
            end: next(),
        });
        Self { bits, provenance }
    }

    pub fn choose(condition: &Term, yes: &Self, no: &Self) -> Self {
        // A byte of a pointer may meet a byte of an integer.
        let like = |own: &Self, other: &Self| Self {
            bits: own.bits.clone(),
            provenance: (own.provenance.clone())
                .or_else(|| Some(Provenance::none(other.provenance.as_ref()?.start.width()))),
        };
        let (yes, no) = (like(yes, no), like(no, yes));
        let pairs = yes.terms().zip(no.terms());
        yes.refilled(&mut pairs.map(|(yes, no)| terms::choose(condition, yes, no)))
    }

    /// The number of the object that it is based on, or zero.
    pub fn object(&self) -> Term {
        self.provenance.as_ref().map_or(Term::int(OBJECT_WIDTH, 0), |it| it.object.clone())
    }

    /// The condition that it is an integer, or a pointer like null. That of unknown origin is neither.
    pub fn has_no_object(&self) -> Term {
        terms::on_each_case(&self.object(), &mut |it| Term::bool(terms::as_number(it) == Some(0)))
    }

    /// Constant offsets add up, so that equal addresses are mostly equal terms.
    pub fn moved(&self, by: &Term) -> Self {
        let (base, offset) = match by.as_constant() {
            Some(_) => {
                let (base, offset) = self.base_and_offset();
                (base, terms::binary(BinOp::Add, &offset, by))
            }
            None => (self.address(), by.clone()),
        };
        let is_zero = terms::as_number(&offset) == Some(0);
        self.with_bits(if is_zero {
            base.clone()
        } else {
            terms::binary(BinOp::Add, base, &offset)
        })
    }

    pub fn after(&self, bytes: u64) -> Self {
        self.moved(&Term::int(self.bits.width(), bytes.into()))
    }

    /// How far it lies after `other`.
    pub fn distance_from(&self, other: &Self) -> Term {
        let ((base, offset), (other_base, other_offset)) =
            (self.base_and_offset(), other.base_and_offset());
        let constant = terms::binary(BinOp::Sub, &offset, &other_offset);
        if base == other_base {
            return constant;
        }
        terms::binary(BinOp::Add, &terms::binary(BinOp::Sub, base, other_base), &constant)
    }

    /// How far it lies after the start of its object, if that is a constant.
    pub fn offset_in_object(&self) -> Option<u64> {
        let start = self.provenance.as_ref()?.start.clone();
        terms::as_number(&self.distance_from(&start.into()))
    }

    /// The bytes from it to the end of its object, if it surely lies in that.
    pub fn room(&self) -> Option<u64> {
        let object = self.provenance.as_ref()?;
        let size = Self::from(object.end.clone()).distance_from(&object.start.clone().into());
        terms::as_number(&size)?.checked_sub(self.offset_in_object()?)
    }

    /// The bits wherever they are not poison, without the conditions that make them so.
    pub fn address(&self) -> &Term {
        let mut address = &self.bits;
        while address.op() == Op::PoisonUnless {
            address = &address.args()[0];
        }
        address
    }

    /// The address as a term plus a constant.
    pub fn base_and_offset(&self) -> (&Term, Term) {
        let address = self.address();
        match address.args() {
            [base, offset]
                if address.op() == Op::Binary(BinOp::Add) && offset.as_constant().is_some() =>
            {
                (base, offset.clone())
            }
            _ => (address, Term::int(address.width(), 0)),
        }
    }
}

pub fn choose(condition: &Term, yes: &[Scalar], no: &[Scalar]) -> Value {
    yes.iter().zip(no).map(|(yes, no)| Scalar::choose(condition, yes, no)).collect()
}

/// The value whose condition holds. The last stands wherever no other's does.
pub fn merge(mut cases: Vec<(Term, Value)>) -> Value {
    let last = cases.pop().map(|case| case.1).unwrap_or_default();
    cases.iter().rev().fold(last, |rest, (condition, value)| choose(condition, value, &rest))
}

pub fn substitute(
    value: &[Scalar],
    may_change: impl Fn(&Term) -> bool,
    replace: impl FnMut(&Term) -> Option<Term>,
) -> Value {
    let roots: Vec<Term> = value.iter().flat_map(Scalar::terms).cloned().collect();
    let mut replaced = terms::substitute_within(&roots, may_change, replace).into_iter();
    value.iter().map(|scalar| scalar.refilled(&mut replaced)).collect()
}

pub fn shape(module: &ModuleView<'_>, ty: &Type) -> Modelled<Vec<ScalarType>> {
    let (mut scalars, mut pending, mut parts) = (Vec::new(), vec![ty], 0);
    let refuse = || unmodelled(format_args!("the type `{ty}`"));
    let fits = |count: u64| SCALARS.admits(count.try_into().unwrap_or(usize::MAX));
    while let Some(next) = pending.pop() {
        parts += 1;
        let mut push = |width, is_pointer| scalars.push(ScalarType { width, is_pointer });
        match module.resolve(next).filter(|_| TYPE_PARTS.admits(parts)).ok_or_else(refuse)? {
            Type::Void => {}
            &Type::Int(width @ 1..=MAX_WIDTH) => push(width, false),
            Type::Float(float) => push(float.bits(), false),
            Type::Pointer(0) => {
                let layout = module.layout().ok_or("the data layout is not known")?.pointer(0);
                let is_plain = layout.is_integral && layout.width == layout.index_width;
                if !is_plain || !(8..=64).contains(&layout.width) {
                    return Err(unmodelled("the layout of pointers"));
                }
                push(layout.width, true);
            }
            Type::Vector(vector) if !vector.is_scalable && fits(vector.lanes.into()) => {
                pending.extend((0..vector.lanes).map(|_| &vector.element));
            }
            Type::Array(array) if fits(array.length) => {
                pending.extend((0..array.length).map(|_| &array.element));
            }
            Type::Struct(record) => pending.extend(record.fields.iter().rev()),
            _ => return Err(refuse()),
        }
    }
    if SCALARS.admits(scalars.len()) { Ok(scalars) } else { Err(refuse()) }
}

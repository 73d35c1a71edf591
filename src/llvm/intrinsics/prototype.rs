//! The types of an intrinsic, with up to two variables that each call binds.

use std::fmt;

use crate::llvm::ir::{Constant, ConstantKind, Type};

/// The types for which a variable may stand.
#[derive(Clone, Copy)]
pub enum Class {
    Integers,
    /// Integers of an even number of bytes.
    BytePairs,
    /// Integers of two bits or more.
    Signed,
    Floats,
    Pointers,
    IntegerVector,
    FloatVector,
    Vector,
}

/// The type of a result or a parameter.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Slot {
    Void,
    Int(u32),
    /// Of any address space.
    Ptr,
    T,
    U,
    /// The type of a lane of `T`.
    Lane,
    /// An `i1` for each lane of `T`.
    Mask,
    /// A pointer for each lane of `T`.
    Addresses,
    WithOverflow,
}

pub struct Parameter {
    pub slot: Slot,
    /// Empty where the order says enough.
    pub name: &'static str,
    pub is_immediate: bool,
}

pub struct Prototype {
    pub result: Slot,
    pub parameters: &'static [Parameter],
    /// Those of `T` and `U`.
    pub classes: &'static [Class],
    /// Whether `T` and `U` must have as many lanes.
    pub is_lanewise: bool,
    pub is_variadic: bool,
    /// The numbers of arguments of its older forms, which LLVM rewrites. A shorter one lacks the last
    /// parameters, and a longer one is not checked.
    pub older_counts: &'static [usize],
}

pub struct Argument<'a> {
    pub ty: &'a Type,
    pub constant: Option<&'a Constant>,
}

/// What is wrong with a call.
pub enum Misfit {
    Count,
    /// With what was expected.
    Result(String),
    Argument(usize, String),
    NotConstant(usize),
}

impl Class {
    fn admits(self, ty: &Type) -> bool {
        let (width, is_vector) = (ty.scalar().width(), ty.vector().is_some());
        let is_float = matches!(ty.scalar(), Type::Float(_));
        match self {
            Self::Integers => width.is_some(),
            Self::BytePairs => width.is_some_and(|bits| bits % 16 == 0),
            Self::Signed => width.is_some_and(|bits| bits > 1),
            Self::Floats => is_float,
            Self::Pointers => ty.scalar().address_space().is_some(),
            Self::IntegerVector => is_vector && width.is_some(),
            Self::FloatVector => is_vector && is_float,
            Self::Vector => is_vector,
        }
    }

    fn words(self) -> &'static str {
        match self {
            Self::Integers => "an integer type",
            Self::BytePairs => "an integer type of an even number of bytes",
            Self::Signed => "an integer type of two bits or more",
            Self::Floats => "a floating-point type",
            Self::Pointers => "a pointer type",
            Self::IntegerVector => "a vector of integers",
            Self::FloatVector => "a vector of a floating-point type",
            Self::Vector => "a vector",
        }
    }
}

impl Slot {
    fn variable(self) -> Option<usize> {
        [Self::T, Self::U].iter().position(|&it| it == self)
    }

    /// Its type where `T` stands for `t`. A pointer is in the default address space.
    fn ty(self, t: Option<&Type>) -> Option<Type> {
        Some(match self {
            Self::Void => Type::Void,
            Self::Int(width) => Type::Int(width),
            Self::Ptr => Type::Pointer(0),
            Self::T => t?.clone(),
            Self::U => return None,
            Self::Lane => t?.scalar().clone(),
            Self::Mask => t?.with_scalar(Type::BOOL),
            Self::Addresses => t?.with_scalar(Type::Pointer(0)),
            Self::WithOverflow => t?.with_overflow_bit(),
        })
    }

    /// The type that was expected, unless `found` is that in some address space.
    fn expects(self, found: &Type, t: Option<&Type>) -> Option<String> {
        let wanted = self.ty(t)?;
        let fits = match self {
            Self::Ptr | Self::Addresses => {
                found.scalar().address_space().is_some() && found.has_shape_of(&wanted)
            }
            // LLVM rewrites a call that gives a named or a packed struct.
            Self::WithOverflow if matches!(found, Type::Named(_)) => true,
            Self::WithOverflow if matches!(found, Type::Struct(it) if it.is_packed) => true,
            _ => *found == wanted,
        };
        (!fits).then(|| format!("`{wanted}`"))
    }
}

impl Prototype {
    pub fn is_overloaded(&self) -> bool {
        !self.classes.is_empty() || self.slots().any(|slot| slot == Slot::Ptr)
    }

    fn slots(&self) -> impl Iterator<Item = Slot> {
        [self.result].into_iter().chain(self.parameters.iter().map(|it| it.slot))
    }

    pub fn misfit(&self, result: &Type, arguments: &[Argument<'_>]) -> Option<Misfit> {
        let (wanted, given) = (self.parameters.len(), arguments.len());
        match self.older_counts.contains(&given) {
            true if given > wanted => return None,
            false if given < wanted || given > wanted && !self.is_variadic => {
                return Some(Misfit::Count);
            }
            _ => {}
        }
        let types = [result].into_iter().chain(arguments.iter().map(|it| it.ty));
        let places = || self.slots().zip(types.clone()).enumerate();
        let at = |place: usize, expected| match place.checked_sub(1) {
            Some(position) => Some(Misfit::Argument(position, expected)),
            None => Some(Misfit::Result(expected)),
        };
        let mut bound = [None::<&Type>; 2];
        for (place, (slot, ty)) in places() {
            let Some(variable) = slot.variable() else { continue };
            let (class, other) = (self.classes[variable], bound[1 - variable]);
            match bound[variable].replace(ty) {
                Some(first) if first != ty => return at(place, format!("`{first}`")),
                _ if !class.admits(ty) => return at(place, class.words().into()),
                _ => {}
            }
            if let Some(other) = other.filter(|it| self.is_lanewise && !it.has_shape_of(ty)) {
                return at(place, format!("as many lanes as `{other}` has"));
            }
        }
        let mut fixed = places().filter(|(_, (slot, _))| slot.variable().is_none());
        let mistyped = fixed.find_map(|(place, (slot, ty))| at(place, slot.expects(ty, bound[0])?));
        mistyped.or_else(|| {
            let is_open =
                |it: &Constant| matches!(it.kind, ConstantKind::Undef | ConstantKind::Poison);
            let mut pairs = self.parameters.iter().zip(arguments);
            let position = pairs.position(|(parameter, argument)| {
                parameter.is_immediate && argument.constant.is_none_or(is_open)
            });
            position.map(Misfit::NotConstant)
        })
    }

    /// What a result makes of `T`.
    fn t_of<'a>(&self, result: &'a Type) -> Option<&'a Type> {
        match self.result {
            Slot::T => Some(result),
            Slot::WithOverflow => result.member(0),
            _ => None,
        }
    }

    pub fn may_give(&self, result: &Type) -> bool {
        let t = self.t_of(result);
        match self.result {
            Slot::T | Slot::U => self.classes[usize::from(self.result == Slot::U)].admits(result),
            Slot::Lane => match self.classes[0] {
                Class::FloatVector => matches!(result, Type::Float(_)),
                _ => result.width().is_some(),
            },
            Slot::Mask => *result.scalar() == Type::BOOL,
            Slot::WithOverflow => {
                t.is_some_and(|t| self.classes[0].admits(t) && t.with_overflow_bit() == *result)
            }
            slot => slot.expects(result, None).is_none(),
        }
    }

    /// The one type that its name ends in, if the result decides that.
    pub fn suffix_type<'a>(&self, result: &'a Type) -> Option<&'a Type> {
        let has_pointer = self.slots().any(|slot| matches!(slot, Slot::Ptr | Slot::Addresses));
        self.t_of(result).filter(|_| self.classes.len() == 1 && !has_pointer)
    }

    /// Such as `i1 immarg %is_volatile`.
    pub fn written_parameters(&self) -> Vec<String> {
        let fixed = self.parameters.iter().map(Parameter::to_string);
        fixed.chain(self.is_variadic.then(|| "...".into())).collect()
    }
}

/// Such as `T (T, T)`.
impl fmt::Display for Prototype {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} ({})", self.result, self.written_parameters().join(", "))
    }
}

impl fmt::Display for Slot {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Int(width) => return write!(f, "i{width}"),
            Self::Void => "void",
            Self::Ptr => "ptr",
            Self::T => "T",
            Self::U => "U",
            Self::Lane => "lane(T)",
            Self::Mask => "<N x i1>",
            Self::Addresses => "<N x ptr>",
            Self::WithOverflow => "{ T, i1 }",
        })
    }
}

impl fmt::Display for Parameter {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}{}", self.slot, if self.is_immediate { " immarg" } else { "" })?;
        if self.name.is_empty() { Ok(()) } else { write!(f, " %{}", self.name) }
    }
}

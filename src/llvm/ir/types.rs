use std::fmt;
use std::sync::Arc;

/// Equal types are equal values, in any item. A typed pointer such as `i32*` reads as `ptr`.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Type {
    Void,
    /// With its width, which may be far past 128.
    Int(u32),
    /// With its address space.
    Pointer(u32),
    Float(FloatType),
    Vector(Arc<VectorType>),
    Array(Arc<ArrayType>),
    Struct(Arc<StructType>),
    Function(Arc<FunctionType>),
    /// `%name`, which the module defines.
    Named(Arc<String>),
    Label,
    Metadata,
    /// `token`, `target(...)` and the like, as written.
    Other(Arc<String>),
    /// The type of a result that neither its instruction nor any use spells out.
    Unknown,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum FloatType {
    Half,
    BFloat,
    Float,
    Double,
    X86Fp80,
    Fp128,
    PpcFp128,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct VectorType {
    /// The least number of lanes, if it is scalable.
    pub lanes: u32,
    pub is_scalable: bool,
    pub element: Type,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct ArrayType {
    pub length: u64,
    pub element: Type,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct StructType {
    pub fields: Vec<Type>,
    pub is_packed: bool,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct FunctionType {
    pub result: Type,
    pub parameters: Vec<Type>,
    pub is_variadic: bool,
}

impl Type {
    pub const BOOL: Self = Self::Int(1);
    /// Stands for `addrspace("A")` and its like, of which nothing is known.
    pub const SYMBOLIC_SPACE: u32 = u32::MAX;

    /// The result of a `getelementptr` whose operands have these types.
    pub fn of_address<'a>(operands: impl IntoIterator<Item = &'a Self>) -> Self {
        let mut operands = operands.into_iter();
        let base = operands.next().cloned().unwrap_or(Self::Unknown);
        match operands.find(|index| index.vector().is_some()) {
            Some(index) if base.vector().is_none() => index.with_scalar(base),
            _ => base,
        }
    }

    /// The width of a scalar integer.
    pub fn width(&self) -> Option<u32> {
        match self {
            Self::Int(width) => Some(*width),
            _ => None,
        }
    }

    /// The address space of a scalar pointer.
    pub fn address_space(&self) -> Option<u32> {
        match self {
            Self::Pointer(space) => Some(*space),
            _ => None,
        }
    }

    pub fn vector(&self) -> Option<&VectorType> {
        match self {
            Self::Vector(vector) => Some(vector),
            _ => None,
        }
    }

    /// The element of a vector; any other type itself.
    pub fn scalar(&self) -> &Self {
        self.vector().map_or(self, |vector| &vector.element)
    }

    /// `scalar`, in as many lanes as this type has.
    pub fn with_scalar(&self, scalar: Self) -> Self {
        match self.vector() {
            Some(vector) => Self::Vector(Arc::new(VectorType { element: scalar, ..*vector })),
            None => scalar,
        }
    }

    /// The result of an intrinsic such as `uadd.with.overflow` on this type.
    pub fn with_overflow_bit(&self) -> Self {
        let fields = vec![self.clone(), self.with_scalar(Self::BOOL)];
        Self::Struct(Arc::new(StructType { fields, is_packed: false }))
    }

    /// Whether both are scalars, or vectors of as many lanes.
    pub fn has_shape_of(&self, other: &Self) -> bool {
        let shape = |ty: &Self| ty.vector().map(|vector| (vector.lanes, vector.is_scalable));
        shape(self) == shape(other)
    }

    /// The type of field or element `index`. A named type must be resolved first.
    pub fn member(&self, index: u64) -> Option<&Self> {
        match self {
            Self::Vector(vector) => Some(&vector.element),
            Self::Array(array) => Some(&array.element),
            Self::Struct(record) => record.fields.get(usize::try_from(index).ok()?),
            _ => None,
        }
    }
}

impl FunctionType {
    /// The position of the first argument that is mistyped, missing or left over, and what is wrong.
    pub fn misfit<'a>(
        &self,
        arguments: impl ExactSizeIterator<Item = &'a Type>,
    ) -> Option<(usize, String)> {
        let (wanted, given) = (self.parameters.len(), arguments.len());
        if given < wanted || given > wanted && !self.is_variadic {
            let least = if self.is_variadic { "at least " } else { "" };
            let plural = if wanted == 1 { "" } else { "s" };
            let message = format!("expected {least}{wanted} argument{plural}, found {given}");
            return Some((wanted.min(given), message));
        }
        let mut pairs = self.parameters.iter().zip(arguments).enumerate();
        let (position, (wanted, given)) = pairs.find(|(_, pair)| pair.0 != pair.1)?;
        Some((position, format!("expected an argument of type `{wanted}`, found `{given}`")))
    }
}

impl FloatType {
    pub const ALL: [(Self, &str, u32); 7] = [
        (Self::Half, "half", 16),
        (Self::BFloat, "bfloat", 16),
        (Self::Float, "float", 32),
        (Self::Double, "double", 64),
        (Self::X86Fp80, "x86_fp80", 80),
        (Self::Fp128, "fp128", 128),
        (Self::PpcFp128, "ppc_fp128", 128),
    ];

    pub fn bits(self) -> u32 {
        Self::ALL[self as usize].2
    }
}

impl fmt::Display for Type {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let list = |types: &[Self]| types.iter().map(Self::to_string).collect::<Vec<_>>();
        match self {
            Self::Void => f.write_str("void"),
            Self::Int(width) => write!(f, "i{width}"),
            Self::Pointer(0) => f.write_str("ptr"),
            Self::Pointer(space) => write!(f, "ptr addrspace({space})"),
            Self::Float(float) => f.write_str(FloatType::ALL[*float as usize].1),
            Self::Vector(vector) => {
                let scale = if vector.is_scalable { "vscale x " } else { "" };
                write!(f, "<{scale}{} x {}>", vector.lanes, vector.element)
            }
            Self::Array(array) => write!(f, "[{} x {}]", array.length, array.element),
            Self::Struct(record) => {
                let (open, close) = if record.is_packed { ("<{", "}>") } else { ("{", "}") };
                let pad = if record.fields.is_empty() { "" } else { " " };
                write!(f, "{open}{pad}{}{pad}{close}", list(&record.fields).join(", "))
            }
            Self::Function(function) => {
                let mut parameters = list(&function.parameters);
                parameters.extend(function.is_variadic.then(|| "...".into()));
                write!(f, "{} ({})", function.result, parameters.join(", "))
            }
            Self::Named(text) | Self::Other(text) => f.write_str(text),
            Self::Label => f.write_str("label"),
            Self::Metadata => f.write_str("metadata"),
            Self::Unknown => f.write_str("?"),
        }
    }
}

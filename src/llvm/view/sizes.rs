//! Sizes and offsets by the data layout. Scalable, opaque and endless types have none.

use smallvec::SmallVec;

use super::ModuleView;
use crate::llvm::ir::{Global, GlobalKind, StructType, Type};
use crate::prove::Cap;
use crate::text::limits;

const TYPE_DEPTH: Cap = Cap::new(4 * limits::NESTING as usize, "levels in a type");

/// In bytes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Size {
    /// What a load or store touches.
    pub stored: u64,
    /// From one element of an array to the next.
    pub allocated: u64,
    pub align: u64,
    /// The alignment on most targets, which is larger where the module names no layout.
    usual_align: u64,
}

/// What one index of a `getelementptr` adds to the address, in bytes.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum GepStep {
    /// The index, sign-extended or truncated to the index width, times this.
    Stride(u64),
    /// This offset of a struct's field.
    Field(u64),
}

pub type GepSteps = SmallVec<[GepStep; 4]>;

impl ModuleView<'_> {
    pub fn size(&self, ty: &Type) -> Option<Size> {
        self.size_at(ty, 0)
    }

    /// The bytes that a global variable's type takes. The object may be larger if it is only
    /// declared, or is interposable.
    pub fn global_size(&self, global: &Global) -> Option<u64> {
        let is_variable = matches!(global.kind, GlobalKind::Variable { .. });
        Some(self.size(&global.value_type).filter(|_| is_variable)?.allocated)
    }

    /// One step for each index into `source`. An index is given as its value, if it is constant.
    pub fn gep_steps(
        &self,
        source: &Type,
        indices: impl IntoIterator<Item = Option<u128>>,
    ) -> Option<GepSteps> {
        let mut steps = GepSteps::new();
        let mut ty = source;
        for index in indices {
            if steps.is_empty() {
                steps.push(GepStep::Stride(self.size(ty)?.allocated));
                continue;
            }
            steps.push(match self.resolve(ty)? {
                Type::Struct(record) => {
                    let field = usize::try_from(index?).ok()?;
                    ty = record.fields.get(field)?;
                    GepStep::Field(self.place_fields(record, field + 1, 0)?.last_offset)
                }
                Type::Array(array) => {
                    ty = &array.element;
                    GepStep::Stride(self.size(ty)?.allocated)
                }
                Type::Vector(vector) => {
                    ty = &vector.element;
                    // Lanes are packed, so they have addresses only if they need no padding.
                    let bytes = self.size(ty)?.allocated;
                    (self.bits(ty)? == bytes * 8).then_some(GepStep::Stride(bytes))?
                }
                _ => return None,
            });
        }
        Some(steps)
    }

    /// Of a scalar or a fixed vector.
    pub fn bits(&self, ty: &Type) -> Option<u64> {
        Some(match ty {
            Type::Int(width) => (*width).into(),
            Type::Float(float) => float.bits().into(),
            Type::Pointer(_) => self.pointer(ty)?.width.into(),
            Type::Vector(vector) if !vector.is_scalable => {
                self.bits(&vector.element)?.checked_mul(vector.lanes.into())?
            }
            _ => return None,
        })
    }

    fn size_at(&self, ty: &Type, depth: u32) -> Option<Size> {
        let layout = self.layout_of(ty).filter(|_| TYPE_DEPTH.admits(depth as usize + 1))?;
        let scalar = |align: &dyn Fn(u64) -> u64| {
            self.bits(ty).map(|bits| (bits.div_ceil(8), align(bits), align(bits)))
        };
        let (stored, align, usual_align) = match ty {
            &Type::Int(bits @ 33..) if !self.names_layout() => {
                let bytes = u64::from(bits).div_ceil(8);
                (bytes, layout.integer_align(bits.into()), bytes.next_power_of_two().min(16))
            }
            Type::Int(_) => scalar(&|bits| layout.integer_align(bits))?,
            Type::Float(_) => scalar(&|bits| layout.float_align(bits))?,
            Type::Vector(_) => scalar(&|bits| layout.vector_align(bits))?,
            Type::Pointer(space) => scalar(&|_| layout.pointer(*space).align)?,
            Type::Array(array) => {
                let element = self.size_at(&array.element, depth + 1)?;
                (element.allocated.checked_mul(array.length)?, element.align, element.usual_align)
            }
            Type::Struct(record) => {
                let Fields { end, align, usual_align, .. } =
                    self.place_fields(record, usize::MAX, depth + 1)?;
                let least = if record.is_packed { 1 } else { layout.aggregate_align };
                (aligned(end, align, usual_align)?, align.max(least), usual_align.max(least))
            }
            Type::Named(name) => {
                if let Some(known) = self.named_sizes.borrow().get(name) {
                    return *known;
                }
                // A type that holds itself finds this entry.
                self.named_sizes.borrow_mut().insert(name.clone(), None);
                let size = self.size_at(self.resolve(ty)?, depth + 1);
                self.named_sizes.borrow_mut().insert(name.clone(), size);
                return size;
            }
            _ => return None,
        };
        // LLVM counts sizes in bits, in 64 of them.
        let allocated = aligned(stored, align, usual_align).filter(|bytes| *bytes < 1 << 61)?;
        Some(Size { stored, allocated, align, usual_align })
    }

    fn place_fields(&self, record: &StructType, count: usize, depth: u32) -> Option<Fields> {
        let mut placed = Fields { last_offset: 0, end: 0, align: 1, usual_align: 1 };
        for field in record.fields.iter().take(count) {
            let size = self.size_at(field, depth)?;
            let (align, usual) =
                if record.is_packed { (1, 1) } else { (size.align, size.usual_align) };
            placed.last_offset = aligned(placed.end, align, usual)?;
            placed.end = placed.last_offset.checked_add(size.allocated)?;
            placed.align = placed.align.max(align);
            placed.usual_align = placed.usual_align.max(usual);
        }
        Some(placed)
    }
}

struct Fields {
    last_offset: u64,
    end: u64,
    align: u64,
    usual_align: u64,
}

/// `None` unless both alignments pad alike. `opt` takes the default layout for a module that names
/// none, whereas `llc` and `lli` take the target's.
fn aligned(offset: u64, align: u64, usual_align: u64) -> Option<u64> {
    offset.checked_next_multiple_of(align).filter(|padded| padded % usual_align == 0)
}

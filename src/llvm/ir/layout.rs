use super::{FloatType, Type};

/// What `target datalayout` says, over the defaults of the Language Reference.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct DataLayout {
    pub is_big_endian: bool,
    /// The address space of functions.
    pub program_space: u32,
    /// The least alignment of a struct, in bytes.
    pub aggregate_align: u64,
    /// The letter after `m:`, which tells the object format.
    mangling: Option<u8>,
    pointers: Vec<(u32, PointerLayout)>,
    non_integral: Vec<u32>,
    /// The letter (`i`, `f` or `v`), the width in bits and the alignment in bytes.
    aligns: Vec<(u8, u64, u64)>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct PointerLayout {
    pub width: u32,
    /// The width in which offsets are computed, and of an address.
    pub index_width: u32,
    /// In bytes.
    pub align: u64,
    /// Whether its bits are stable, and all that there is to it.
    pub is_integral: bool,
}

impl Default for DataLayout {
    fn default() -> Self {
        let pointer = PointerLayout { width: 64, index_width: 64, align: 8, is_integral: true };
        Self {
            is_big_endian: false,
            program_space: 0,
            aggregate_align: 1,
            mangling: None,
            pointers: vec![(0, pointer)],
            non_integral: Vec::new(),
            aligns: vec![(b'i', 8, 1), (b'i', 16, 2), (b'i', 32, 4), (b'i', 64, 4)],
        }
    }
}

impl DataLayout {
    pub fn parse(text: &str) -> Option<Self> {
        let mut layout = Self::default();
        for part in text.split('-').filter(|part| !part.is_empty()) {
            layout.add(part)?;
        }
        Some(layout)
    }

    fn add(&mut self, part: &str) -> Option<()> {
        let number = |text: &str| text.parse::<u32>().ok().filter(|number| *number < 1 << 24);
        let bytes = |text: &str| {
            let bytes = u64::from(number(text)? / 8).max(1);
            bytes.is_power_of_two().then_some(bytes)
        };
        let fields: Vec<&str> = part.split(':').collect();
        let suffix = fields[0].trim_start_matches(|c: char| c.is_ascii_alphabetic());
        let letters = &fields[0][..fields[0].len() - suffix.len()];
        // Recent layouts may name an address space: `p1(global)`.
        let suffix = suffix.split('(').next()?;
        match letters {
            "e" | "E" => self.is_big_endian = letters == "E",
            "P" => self.program_space = number(suffix)?,
            "m" => self.mangling = fields.get(1)?.bytes().next(),
            "a" => self.aggregate_align = bytes(fields.get(1)?)?,
            "ni" => self.non_integral.extend(fields[1..].iter().filter_map(|text| number(text))),
            "i" | "f" | "v" => {
                let (letter, width) = (letters.as_bytes()[0], u64::from(number(suffix)?));
                self.aligns.retain(|known| (known.0, known.1) != (letter, width));
                self.aligns.push((letter, width, bytes(fields.get(1)?)?));
            }
            _ if letters.starts_with('p') => {
                let space = if suffix.is_empty() { 0 } else { number(suffix)? };
                let width = number(fields.get(1)?)?;
                let index_width = fields.get(4).map_or(Some(width), |text| number(text))?;
                (1..=width).contains(&index_width).then_some(())?;
                let (align, is_integral) = (bytes(fields.get(2)?)?, letters == "p");
                self.pointers.retain(|known| known.0 != space);
                self.pointers
                    .push((space, PointerLayout { width, index_width, align, is_integral }));
            }
            _ => {}
        }
        Some(())
    }

    pub fn pointer(&self, space: u32) -> PointerLayout {
        let find = |space| self.pointers.iter().find(|known| known.0 == space);
        let mut pointer = find(space).or_else(|| find(0)).expect("space 0 has a default").1;
        pointer.is_integral &= !self.non_integral.contains(&space);
        pointer
    }

    /// Whether an upgrade of this layout may change the size or the alignment of `ty`. LLVM adds
    /// entries that older compilers did not write, for some triples and in some of its tools.
    pub fn leaves_open(&self, ty: &Type) -> bool {
        let lists = |letter, width| self.aligns.iter().any(|it| (it.0, it.1) == (letter, width));
        let lists_space = |space| self.pointers.iter().any(|known| known.0 == space);
        match *ty {
            Type::Int(65..) => !lists(b'i', 128),
            // AIX, and 32-bit Windows.
            Type::Float(FloatType::Double) => self.mangling == Some(b'a') && !lists(b'f', 64),
            Type::Float(float) if float.bits() == 80 => {
                self.mangling == Some(b'x') && self.float_align(80) == 4
            }
            // AMDGPU's buffer pointers become non-integral, and one of them gets a narrower index.
            Type::Pointer(space @ 7..=9) => {
                let PointerLayout { is_integral, width, index_width, .. } = self.pointer(space);
                !lists_space(space) || is_integral || index_width == width
            }
            Type::Pointer(space @ 270..=272) => !lists_space(space),
            _ => false,
        }
    }

    /// That of the next wider integer that is listed, or of the widest.
    pub fn integer_align(&self, width: u64) -> u64 {
        let integers = self.aligns.iter().filter(|known| known.0 == b'i');
        let wider = integers.clone().filter(|known| known.1 >= width).min_by_key(|known| known.1);
        wider.or_else(|| integers.max_by_key(|known| known.1)).map_or(1, |known| known.2)
    }

    pub fn float_align(&self, width: u64) -> u64 {
        self.exact_align(b'f', width)
    }

    pub fn vector_align(&self, width: u64) -> u64 {
        self.exact_align(b'v', width)
    }

    fn exact_align(&self, letter: u8, width: u64) -> u64 {
        let listed = self.aligns.iter().find(|known| (known.0, known.1) == (letter, width));
        listed.map_or_else(|| width.div_ceil(8).next_power_of_two(), |known| known.2)
    }
}

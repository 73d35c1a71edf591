//! What the attributes of a function or a call allow it to do to memory.

use std::ops::{BitAnd, BitOr};

use super::annotations::{Annotation, has};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Rights {
    pub reads: bool,
    pub writes: bool,
}

/// The rights on each kind of memory that `memory(...)` tells apart.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Effects {
    pub arguments: Rights,
    pub inaccessible: Rights,
    /// On `errno`, and on every other kind that is named but not known here.
    pub special: Rights,
    pub other: Rights,
}

impl Rights {
    pub const NONE: Self = Self { reads: false, writes: false };
    pub const READ: Self = Self { reads: true, writes: false };
    pub const WRITE: Self = Self { reads: false, writes: true };
    pub const ALL: Self = Self { reads: true, writes: true };

    fn from_word(word: &str) -> Self {
        match word {
            "none" | "readnone" => Self::NONE,
            "read" | "readonly" => Self::READ,
            "write" | "writeonly" => Self::WRITE,
            _ => Self::ALL,
        }
    }

    /// What `readnone`, `readonly` and `writeonly` at this position leave.
    pub fn at(annotations: &[Annotation], position: usize) -> Self {
        let words = ["readnone", "readonly", "writeonly"].into_iter();
        let present = words.filter(|word| has(annotations, position, word));
        present.fold(Self::ALL, |all, word| all & Self::from_word(word))
    }
}

impl BitAnd for Rights {
    type Output = Self;

    fn bitand(self, other: Self) -> Self {
        Self { reads: self.reads && other.reads, writes: self.writes && other.writes }
    }
}

impl BitOr for Rights {
    type Output = Self;

    fn bitor(self, other: Self) -> Self {
        Self { reads: self.reads || other.reads, writes: self.writes || other.writes }
    }
}

impl Effects {
    pub const NONE: Self = Self::everywhere(Rights::NONE);
    pub const ALL: Self = Self::everywhere(Rights::ALL);
    pub const OF_ARGUMENTS: Self = Self { arguments: Rights::ALL, ..Self::NONE };
    pub const INACCESSIBLE: Self = Self { inaccessible: Rights::ALL, ..Self::NONE };

    const fn everywhere(rights: Rights) -> Self {
        Self { arguments: rights, inaccessible: rights, special: rights, other: rights }
    }

    /// Those of one header, or of one call.
    pub fn of(annotations: &[Annotation]) -> Self {
        let mut older = Self::everywhere(Rights::at(annotations, 0));
        if has(annotations, 0, "argmemonly") {
            older = older & Self::OF_ARGUMENTS;
        }
        let mut stated = annotations.iter().filter(|it| it.position == 0 && it.name() == "memory");
        match (stated.next(), stated.next()) {
            (None, _) => older,
            (Some(memory), None) if older == Self::ALL => Self::stated(memory),
            // Which of them counts has changed between versions.
            _ => Self::ALL,
        }
    }

    fn stated(memory: &Annotation) -> Self {
        let mut effects = Self::NONE;
        for group in memory.groups() {
            match group[..] {
                [word] => effects = Self::everywhere(Rights::from_word(word)),
                ["argmem", .., word] => effects.arguments = Rights::from_word(word),
                ["inaccessiblemem", .., word] => effects.inaccessible = Rights::from_word(word),
                [.., word] => effects.special = effects.special | Rights::from_word(word),
                [] => return Self::ALL,
            }
        }
        effects
    }

    /// On memory that the caller can reach, other than through the arguments.
    pub fn elsewhere(self) -> Rights {
        self.special | self.other
    }

    pub fn anywhere(self) -> Rights {
        self.arguments | self.inaccessible | self.elsewhere()
    }
}

impl BitAnd for Effects {
    type Output = Self;

    fn bitand(self, other: Self) -> Self {
        Self {
            arguments: self.arguments & other.arguments,
            inaccessible: self.inaccessible & other.inaccessible,
            special: self.special & other.special,
            other: self.other & other.other,
        }
    }
}

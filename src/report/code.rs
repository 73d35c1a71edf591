/// Ordered from the mildest up.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Severity {
    Hint,
    Information,
    Warning,
    Error,
}

impl Severity {
    pub const ALL: [Self; 4] = [Self::Hint, Self::Information, Self::Warning, Self::Error];

    pub fn name(self) -> &'static str {
        match self {
            Self::Hint => "hint",
            Self::Information => "information",
            Self::Warning => "warning",
            Self::Error => "error",
        }
    }

    pub fn from_name(name: &str) -> Option<Self> {
        Self::ALL.into_iter().find(|severity| severity.name() == name)
    }
}

macro_rules! codes {
    ($($variant:ident $name:literal $severity:ident $summary:literal,)*) => {
        /// The kind of a finding. Its name is stable: users' settings and scripts hold it.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
        pub enum Code {
            $($variant,)*
        }

        impl Code {
            pub const ALL: &[Self] = &[$(Self::$variant,)*];

            pub fn name(self) -> &'static str {
                match self {
                    $(Self::$variant => $name,)*
                }
            }

            pub fn default_severity(self) -> Severity {
                match self {
                    $(Self::$variant => Severity::$severity,)*
                }
            }

            pub fn summary(self) -> &'static str {
                match self {
                    $(Self::$variant => $summary,)*
                }
            }
        }
    };
}

codes! {
    Syntax "syntax" Error "The text does not parse.",
    Limit "limit" Error "The input is past one of the limits.",
    Internal "internal-error" Warning "foldlens failed on this item.",
    UndefinedName "undefined-name" Error "A name is used and never defined.",
    DuplicateName "duplicate-name" Error "A name is defined twice in one scope.",
    Invalid "invalid" Error "The text parses, but LLVM refuses it.",
    UnknownWord "unknown-word" Warning "An opcode, flag or attribute is not known.",
    NotAnalysed "not-analysed" Information "A function has no error, but cannot be analysed.",
    NonAffine "non-affine" Error "A product or a division is not affine.",
    DivisorNotPositive "divisor-not-positive" Warning "An affine divisor is never positive.",
    MapSimplifies "map-simplifies" Hint "An affine expression has a simpler form.",
    MapSimplifiesHere "map-simplifies-here" Hint "An affine expression has a simpler form for these operands.",
    BoundNeverWins "bound-never-wins" Hint "A result of a minimum or maximum never decides it.",
    IndexSimplifies "index-simplifies" Hint "A chain of integer operations has a simpler form.",
    SetEmpty "set-empty" Warning "An integer set holds no point.",
    SetAlwaysTrue "set-always-true" Hint "An integer set holds every point.",
    ConstraintRedundant "constraint-redundant" Hint "A constraint follows from what else is known.",
    LoopNeverRuns "loop-never-runs" Warning "A loop's body never runs.",
    StepNotPositive "step-not-positive" Warning "A loop's step is never positive.",
    OutOfBounds "out-of-bounds" Warning "A load, a store or a slice leaves its base.",
    AccessInBounds "access-in-bounds" Hint "A transfer never needs the padding that it allows for.",
    MaskAlwaysFull "mask-always-full" Hint "Every lane of a mask is always true.",
    MaskAlwaysEmpty "mask-always-empty" Hint "Every lane of a mask is always false.",
    AliasDuplicate "alias-duplicate" Hint "Two aliases are the same function.",
    CompareAlwaysTrue "compare-always-true" Warning "A compare is always true.",
    CompareAlwaysFalse "compare-always-false" Warning "A compare is always false.",
    CompareSimplifies "compare-simplifies" Hint "A compare, or logic over compares, has a simpler form.",
    DeadBlock "dead-block" Hint "No branch that can be taken leads to this block.",
    ConstantFolds "constant-folds" Hint "A constant expression folds to a simpler constant.",
    AlwaysPoison "always-poison" Warning "An instruction is poison for every input.",
    RefinementFails "refinement-fails" Warning "A `@tgt` function does not refine its `@src`.",
}

impl Code {
    pub fn from_name(name: &str) -> Option<Self> {
        Self::ALL.iter().copied().find(|code| code.name() == name)
    }

    /// Whether the text could not be read in full, so that nothing near it may be fixed.
    pub fn is_unreadable(self) -> bool {
        matches!(self, Self::Syntax | Self::Limit)
    }

    /// Whether a compiler's test would hold this on purpose.
    pub fn is_fold(self) -> bool {
        self.default_severity() < Severity::Error
            && !matches!(self, Self::UnknownWord | Self::NotAnalysed)
            && !matches!(
                self,
                Self::Internal
                    | Self::RefinementFails
                    | Self::DivisorNotPositive
                    | Self::StepNotPositive
                    | Self::OutOfBounds
            )
    }

    /// Whether editors should fade the text.
    pub fn marks_unnecessary(self) -> bool {
        matches!(self, Self::DeadBlock | Self::BoundNeverWins | Self::ConstraintRedundant)
    }
}

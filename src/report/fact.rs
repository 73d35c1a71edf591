use serde::Serialize;

/// One line of `foldlens facts`. Names are as in the file; expressions are in the notation of
/// LLVM's scalar evolution printer. `offset` is the start of the instruction, and prints as its line.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[serde(tag = "kind", rename_all = "lowercase")]
pub enum Fact {
    Compare {
        #[serde(skip_serializing_if = "Option::is_none")]
        function: Option<String>,
        value: String,
        #[serde(rename = "line")]
        offset: u32,
        result: bool,
    },
    Scev {
        function: String,
        value: String,
        #[serde(rename = "line")]
        offset: u32,
        scev: String,
    },
    Loop {
        function: String,
        header: String,
        #[serde(skip_serializing_if = "Option::is_none")]
        backedge_taken: Option<String>,
        #[serde(skip_serializing_if = "Option::is_none")]
        max_backedge_taken: Option<String>,
    },
    Access {
        function: String,
        #[serde(rename = "line")]
        offset: u32,
        base: String,
        sizes: Vec<String>,
        element_bytes: u64,
        subscripts: Vec<String>,
    },
    Range {
        #[serde(skip_serializing_if = "Option::is_none")]
        function: Option<String>,
        value: String,
        #[serde(rename = "line")]
        offset: u32,
        #[serde(skip_serializing_if = "Option::is_none")]
        min: Option<i64>,
        #[serde(skip_serializing_if = "Option::is_none")]
        max: Option<i64>,
    },
    Bounds {
        #[serde(skip_serializing_if = "Option::is_none")]
        function: Option<String>,
        #[serde(rename = "line")]
        offset: u32,
        result: BoundsResult,
    },
    Mask {
        #[serde(skip_serializing_if = "Option::is_none")]
        function: Option<String>,
        value: String,
        #[serde(rename = "line")]
        offset: u32,
        result: MaskResult,
    },
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum BoundsResult {
    Inside,
    Outside,
    Padded,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum MaskResult {
    Full,
    Empty,
}

impl Fact {
    pub fn offset_mut(&mut self) -> Option<&mut u32> {
        match self {
            Self::Compare { offset, .. }
            | Self::Scev { offset, .. }
            | Self::Range { offset, .. }
            | Self::Bounds { offset, .. }
            | Self::Mask { offset, .. }
            | Self::Access { offset, .. } => Some(offset),
            Self::Loop { .. } => None,
        }
    }
}

/// How much work one question may take. It counts steps, never time, so that answers are the same
/// on every machine.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Budget {
    percent: u32,
}

impl Budget {
    pub const DEFAULT_PERCENT: u32 = 100;
    pub const MAX_PERCENT: u32 = 100_000;

    /// A budget relative to the default one.
    pub fn percent(percent: u32) -> Self {
        Self { percent: percent.min(Self::MAX_PERCENT) }
    }

    /// The limit for a kind of work that gets `default` steps under the default budget.
    pub fn scale(self, default: u64) -> u64 {
        default.saturating_mul(u64::from(self.percent)) / u64::from(Self::DEFAULT_PERCENT)
    }
}

impl Default for Budget {
    fn default() -> Self {
        Self::percent(Self::DEFAULT_PERCENT)
    }
}

//! The budget, and the policy for how much of it each kind of question gets.

/// How much work one question may take. It counts steps, never time, so that answers are the same
/// on every machine.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Budget {
    percent: u32,
}

/// A kind of question, as far as its budget goes. [`Budget::share`] is the only place that turns
/// the user's budget into a smaller one.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Share {
    Whole,
    /// Whether a condition holds under the facts of its place, with so many subterms in all. Few
    /// large ones are decided, and most of their work would go into meeting all the facts.
    InContext {
        terms: usize,
    },
    /// One of the many candidates of a search, with so many operators.
    Candidate {
        operators: usize,
    },
    /// The search for one simpler form, among so many in its function. Nearly all that succeed end
    /// early, while one that fails spends whatever it gets. So the share falls as they fail.
    Search {
        searches: usize,
        failures: usize,
    },
    /// A side condition, which only sharpens a result.
    SideCondition,
    /// A part of something that was too hard as a whole. Halving keeps the descent short.
    Part,
    /// Only what samples, normal forms and ranges decide.
    Nothing,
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

    pub fn share(self, share: Share) -> Self {
        // Up to the size `full` a question gets everything, and past it less by this power.
        let falling = |size: usize, full: u64, power| {
            100 * full.pow(power) / (size as u64).max(full).saturating_pow(power)
        };
        let percent = match share {
            Share::Whole => 100,
            Share::InContext { terms } => falling(terms, 24, 3).max(1),
            Share::Candidate { operators } => falling(operators, 12, 2),
            Share::Search { searches, failures } => {
                falling(searches.min(6 * failures), 12, 1).max(2)
            }
            Share::SideCondition => 10,
            Share::Part => 50,
            Share::Nothing => 0,
        };
        Self::percent(self.scale(percent) as u32)
    }
}

impl Default for Budget {
    fn default() -> Self {
        Self::percent(Self::DEFAULT_PERCENT)
    }
}

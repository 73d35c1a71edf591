use std::fmt;

/// A prover's answer. Each prover has a proof type that only it can construct.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Verdict<Proof, Counterexample> {
    Proved(Proof),
    Refuted(Counterexample),
    Unknown(GaveUp),
}

impl<Proof, Counterexample> Verdict<Proof, Counterexample> {
    pub fn proof(self) -> Option<Proof> {
        match self {
            Self::Proved(proof) => Some(proof),
            Self::Refuted(_) | Self::Unknown(_) => None,
        }
    }

    pub fn is_proved(&self) -> bool {
        matches!(self, Self::Proved(_))
    }
}

/// Why a question has no answer.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum GaveUp {
    OutOfBudget,
    /// The question is past a [`Cap`](super::Cap).
    TooLarge,
    /// The question lies outside what the prover decides.
    Unsupported,
}

impl GaveUp {
    /// Records for `--log debug` what was given up on, and returns the reason.
    #[cold]
    pub fn log(self, what: impl fmt::Display) -> Self {
        let reason = match self {
            Self::OutOfBudget => "out of budget",
            Self::TooLarge => "too large",
            Self::Unsupported => "not supported",
        };
        tracing::debug!(target: "foldlens", "gave up, {reason}: {what}");
        self
    }
}

impl fmt::Display for GaveUp {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::OutOfBudget => "its budget ran out",
            Self::TooLarge => "the question is too large",
            Self::Unsupported => "the question is outside what it decides",
        })
    }
}

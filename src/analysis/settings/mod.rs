mod json;

use std::collections::{BTreeMap, BTreeSet};

pub use json::{Choices, SECTION};

use crate::language::Conventions;
use crate::prove::Budget;
use crate::report::{Code, HintKind, Severity};

/// What the user can change about the findings.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Settings {
    pub budget: Budget,
    pub conventions: Conventions,
    /// Replaces a code's default severity. `None` turns the code off, with its fixes.
    pub severities: BTreeMap<Code, Option<Severity>>,
    /// The kinds of inlay hint that are not shown.
    pub hidden_hints: BTreeSet<HintKind>,
}

impl Settings {
    /// Applies one of the user's choices, such as `compare-always-true` and `off`.
    pub fn set_severity(&mut self, code: &str, level: &str) -> Result<(), String> {
        let code =
            Code::from_name(code).ok_or_else(|| format!("`{code}` is no diagnostic code"))?;
        let severity = match level {
            "off" => None,
            _ => Some(Severity::from_name(level).ok_or_else(|| {
                format!("`{level}` is no severity; use error, warning, information, hint or off")
            })?),
        };
        self.severities.insert(code, severity);
        Ok(())
    }

    pub(super) fn severity(&self, code: Code, is_test: bool) -> Option<Severity> {
        let chosen =
            self.severities.get(&code).copied().unwrap_or(Some(code.default_severity()))?;
        Some(if is_test && code.is_fold() { Severity::Hint } else { chosen })
    }
}

//! What helps the user to type.

use super::Symbol;

/// What fits a place.
pub struct Fitting {
    pub words: Vec<Word>,
    /// Whether a name in scope does.
    pub names: Box<dyn Fn(&Symbol) -> bool>,
}

impl Default for Fitting {
    fn default() -> Self {
        Self { words: Vec::new(), names: Box::new(|_| true) }
    }
}

/// A word of the language itself.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Word {
    pub text: String,
    /// One line of plain text, or empty.
    pub about: &'static str,
}

/// The function whose arguments are being typed.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Callee {
    /// Its result and name.
    pub head: String,
    pub parameters: Vec<String>,
    /// The position of the parameter at the cursor; past the last for an argument too many.
    pub active: usize,
    pub about: &'static str,
}

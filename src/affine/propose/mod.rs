//! The search for a simpler form. Nothing here is trusted: the prover checks what it finds.

mod assemble;
mod extract;
mod identity;
mod plain;
mod quotients;
mod ranges;
mod spellings;
mod tidy;

pub use extract::Extractor;
pub use identity::{Identities, Identity, is_slight};
pub use plain::{is_plain, stays_plain};
pub use quotients::{Algebra, Quotients};

use super::proof::Prover;

/// The prover, with the algebra of quotients as its guide.
pub type GuidedProver = Prover<Quotients>;

impl GuidedProver {
    pub fn algebra(&mut self) -> Algebra<'_> {
        Algebra { theory: &mut self.theory, quotients: &mut self.guide }
    }
}

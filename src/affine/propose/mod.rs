//! The search for a simpler form. Nothing here is trusted: the prover checks what it finds.

mod assemble;
mod extract;
mod growth;
mod identity;
mod irreducible;
mod quotients;
mod ranges;
mod spellings;
mod tidy;

pub use extract::Extractor;
pub use growth::{Growth, Operands};
pub use identity::{Identities, Identity, is_factoring, is_no_clearer};
pub use irreducible::{is_irreducible, stays_irreducible};
pub use quotients::{Algebra, Quotients};

use super::proof::Prover;

/// The prover, with the algebra of quotients as its guide.
pub type GuidedProver = Prover<Quotients>;

impl GuidedProver {
    pub fn algebra(&mut self) -> Algebra<'_> {
        Algebra { theory: &mut self.theory, quotients: &mut self.guide }
    }
}

use clap::Args;

use super::arguments::BudgetFlag;
use super::failure::{Failure, Outcome};

/// Print the simplest form of one affine map, set or expression
#[derive(Args)]
pub struct Simplify {
    /// Such as '(d0)[s0] -> ((d0 * s0) floordiv s0)', with or without affine_map<...>
    #[arg(value_name = "MAP", allow_hyphen_values = true)]
    text: String,

    #[command(flatten)]
    budget: BudgetFlag,
}

impl Simplify {
    pub fn run(self) -> Outcome {
        Err(Failure::new("not built yet"))
    }
}

mod facts;
mod hovers;
mod identities;
mod overflow;
mod properties;
mod random;

use super::*;
use crate::prove::Budget;
use crate::prove::integer::Int;

impl Expr {
    fn symbol(position: u32) -> Self {
        Var::Symbol(position).into()
    }
}

fn parsed(text: &str, form: Notation) -> Parsed {
    parse(text, (0..text.len()).into(), form)
        .unwrap_or_else(|error| panic!("{text}: {}", error.message))
}

/// An expression over `d0` to `d2`, `s0` and `s1`.
fn expr(text: &str) -> Expr {
    parsed(&format!("(d0, d1, d2)[s0, s1] -> ({text})"), Notation::Map).results.remove(0).expr
}

fn constraints(text: &str) -> Vec<Constraint> {
    let set = parsed(&format!("(d0, d1, d2)[s0, s1] : ({text})"), Notation::Set);
    set.constraints.into_iter().map(|written| written.0).collect()
}

fn simplest(text: &str) -> String {
    simplify_text(text, Budget::default())
        .unwrap_or_else(|error| panic!("{text}: {}", error.message))
        .text
}

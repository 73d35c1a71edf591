//! What a map is, in words: its kind, its inverse and its first values.

mod inverse;
mod shape;
mod table;

use super::propose::is_no_clearer;
use super::{Expr, Facts, Map, Naming, Var, simplify};
use crate::prove::Cap;
use crate::report::{Block, Prose, prose};

const DIMS: Cap = Cap::new(16, "dimensions in a map to describe");
const NODES: Cap = Cap::new(200, "nodes in a map to describe");

impl Map {
    /// What it is, its inverse and a table of first values within `domain`, as far as each can be told.
    pub(super) fn meaning(&self, domain: &Facts, name: Naming<'_>) -> Vec<Block> {
        let budget = domain.budget;
        let size = self.results.iter().map(Expr::size).fold(0, u32::saturating_add);
        if !DIMS.admits(self.dims as usize) || !NODES.admits(size as usize) {
            return Vec::new();
        }
        let simplest = |result: &Expr| match simplify(result, budget) {
            Some(simpler) if !is_no_clearer(result, simpler.expr()) => simpler.expr().clone(),
            _ => result.clone(),
        };
        let map = Self { results: self.results.iter().map(simplest).collect(), ..*self };
        let mut blocks = Vec::from_iter(shape::describe(&map, name).map(Block::Paragraph));
        if !shape::is_identity(&map)
            && let Some(inverse) = inverse::of(&map, budget)
        {
            blocks.push(Block::Paragraph(inverse_sentence(&map, &inverse, name)));
        }
        blocks.extend(table::first_values(&map, domain, name));
        blocks
    }
}

fn inverse_sentence(map: &Map, inverse: &inverse::Inverse, name: Naming<'_>) -> Prose {
    let is_taken =
        |prefix: &str| (0..map.symbols).any(|s| name(Var::Symbol(s)).starts_with(prefix));
    let prefix = if is_taken("r") { "result" } else { "r" };
    let result_name = |var| match var {
        Var::Dim(position) => format!("{prefix}{position}"),
        symbol => name(symbol),
    };
    let results: Vec<String> =
        (0..map.results.len() as u32).map(|r| result_name(Var::Dim(r))).collect();
    let dims: Vec<String> = inverse.dims.iter().map(|dim| dim.show(&result_name)).collect();
    let sentence = prose!("Its inverse is `({}) -> ({})`", results.join(", "), dims.join(", "));
    let ranges = inverse.sizes.iter().map(|(dim, size)| prose!("`0 <= {} < {}`", name(*dim), size));
    let positives = inverse.positives.iter().map(|divisor| prose!("`{} > 0`", divisor.show(name)));
    match Prose::join(ranges.chain(positives), " and ") {
        none if none.pieces().is_empty() => sentence.then(prose!(".")),
        conditions => sentence.then(prose!(", where ")).then(conditions).then(prose!(".")),
    }
}

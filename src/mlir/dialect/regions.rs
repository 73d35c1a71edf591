//! Checks what a terminator passes on against what its parent, or the next block, expects.

use rustc_hash::FxHashMap;

use super::cursor::{Read, invalid, require, understood};
use super::description::Yields;
use super::record::{Record, Use, counted};
use super::typing::{Stated, Typing};
use super::{FunctionType, Semantics};
use crate::mlir::syntax::{At, OpId, RegionId, Tree};
use crate::report::{Prose, Reason, prose};

#[derive(Default)]
pub struct Expectations<'a> {
    /// The terminator of each region whose owner is well formed, and the types that it must pass.
    yields: FxHashMap<RegionId, (&'static str, Vec<Stated>)>,
    /// Built on first need.
    labels: Option<FxHashMap<(RegionId, &'a str), usize>>,
}

impl<'a> Expectations<'a> {
    /// Notes what the regions of a verified operation must yield.
    pub fn note(&mut self, record: &Record<'_>) {
        let regions = &record.tree.op(record.id).regions;
        for (&region, rule) in regions.iter().zip(record.grammar.signature.regions) {
            let of_group = |name| record.uses(name).map(|operand| operand.ty.clone());
            let element = |it: Stated| {
                (!it.ty.is_vague()).then(|| Stated { ty: it.ty.element().clone(), ..it })
            };
            let types = match rule.yields {
                Yields::Unchecked => None,
                Yields::Results => record.results.iter().cloned().collect(),
                Yields::Inits => of_group("inits").collect(),
                Yields::OutputElements => of_group("outputs").map(|it| element(it?)).collect(),
            };
            self.yields.extend(types.map(|types| (region, (rule.terminator, types))));
        }
    }

    /// A terminator whose parent is not understood is opaque, since it may mean anything there.
    pub fn check(
        &mut self,
        record: &Record<'a>,
        semantics: &Semantics,
        typing: &mut Typing<'_>,
    ) -> Read<()> {
        let tree = record.tree;
        match semantics {
            Semantics::Yield(_) | Semantics::Condition { .. } => {
                let owner = understood(tree.parent(record.id))?;
                let expected = self.yielded(tree, record.id, owner, typing)?;
                let found: Vec<&Use> = record.uses("values").collect();
                let receiver = tree.symbol_name(owner).unwrap_or(tree.op(owner).name);
                passes(record, &found, expected, (record.name(), receiver))
            }
            Semantics::Branch { .. } => {
                let groups = record.grammar.signature.operands;
                let groups = &groups[groups.len() - record.successors.len()..];
                for (&label, group) in record.successors.iter().zip(groups) {
                    let head = understood(self.label(tree, tree.op(record.id).region, label))?;
                    let arguments = tree.label_arguments(&tree.labels[head]);
                    let types = arguments.map(|at| typing.values.stated(tree.value(at)).cloned());
                    let expected: Vec<Stated> = understood(types.collect())?;
                    let found: Vec<&Use> = record.uses(group.0).collect();
                    passes(record, &found, &expected, (label, tree.labels[head].tokens.start))?;
                }
                Ok(())
            }
            _ => Ok(()),
        }
    }

    fn yielded(
        &mut self,
        tree: &Tree,
        id: OpId,
        owner: OpId,
        typing: &mut Typing<'_>,
    ) -> Read<&[Stated]> {
        let region = tree.op(id).region;
        if !self.yields.contains_key(&region) && tree.op_name(owner) == "func.func" {
            let results = understood(FunctionType::of(tree, owner))?.results;
            let results = results.into_iter().map(|at| typing.read(at)).collect();
            self.yields.insert(region, ("func.return", results));
        }
        let (terminator, types) = understood(self.yields.get(&region))?;
        require(tree.qualified_name(id) == *terminator).map(|()| &types[..])
    }

    fn label(&mut self, tree: &'a Tree, region: RegionId, at: At) -> Option<usize> {
        let all = self.labels.get_or_insert_with(|| {
            let numbered = tree.labels.iter().enumerate();
            numbered.map(|(index, it)| ((it.region, tree.word(it.tokens.start)), index)).collect()
        });
        all.get(&(region, tree.word(at))).copied()
    }
}

/// A wrong count is shown at the token `at`, and `receiver` names what expects the values.
fn passes(
    record: &Record<'_>,
    found: &[&Use],
    expected: &[Stated],
    (at, receiver): (At, At),
) -> Read<()> {
    let tree = record.tree;
    let name = tree.word(receiver).trim_matches('"');
    let reason =
        |at: At, what: Prose| Reason::at(tree.span(at), prose!("`{}` expects ", name).then(what));
    if found.len() != expected.len() {
        let count = counted(expected.len(), ["value", "values"]);
        let message = format!("expected {count} for `{name}`, found {}", found.len());
        return Err(invalid(tree, at, message).because(reason(receiver, prose!("{}", count))));
    }
    for (operand, Stated { ty: expected, at }) in found.iter().zip(expected) {
        let found = &understood(operand.ty.as_ref())?.ty;
        if !found.agrees(expected) {
            let message = format!("expected `{expected}` for `{name}`, found `{found}`");
            return Err(
                invalid(tree, operand.at, message).because(reason(*at, prose!("`{}`", expected)))
            );
        }
    }
    Ok(())
}

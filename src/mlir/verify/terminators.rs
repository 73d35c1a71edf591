//! A block ends with a terminator that fits its operation, and has no other.

use super::invalid;
use crate::mlir::blocks;
use crate::mlir::dialect::{Known, Semantics, is_operation};
use crate::mlir::syntax::{At, OpId, RegionId, Tree};
use crate::report::{Finding, Reason, prose};

/// What must end the blocks of a region.
#[derive(Clone, Copy)]
enum Ending {
    /// A branch, or the operation that is named here, or a terminator of another dialect.
    BranchOr(&'static str),
    Exactly(&'static str),
    /// The custom form adds this one if the block has no terminator.
    Implied(&'static str),
}

pub fn check(tree: &Tree, semantics: &[Semantics]) -> Vec<Finding> {
    let mut flaws = Vec::new();
    for (id, op) in (0..).zip(&tree.ops) {
        if op.known == Known::Terminator && op.region != 0 {
            flaws.extend(check_place(tree, id));
        }
        if let Semantics::Branch { successors, .. } = &semantics[id as usize] {
            flaws.extend(successors.iter().filter_map(|it| check_target(tree, id, it.label)));
        }
        for (position, &region) in op.regions.iter().enumerate() {
            let is_read = !matches!(semantics[id as usize], Semantics::Opaque);
            if let Some(ending) = ending(tree, id, position, is_read) {
                check_region(tree, region, ending, &mut flaws);
            }
        }
    }
    flaws
}

fn check_place(tree: &Tree, id: OpId) -> Option<Finding> {
    let op = tree.op(id);
    let is_followed =
        op.end < tree.region(op.region).content.end && tree.after_label(op.end).is_none();
    (is_followed && tree.is_core(id)).then(|| {
        let message = format!("`{}` must be the last operation of its block", tree.op_name(id));
        let reason = Reason::at(tree.span(op.end), prose!("this operation follows it"));
        invalid(tree, op.name, message).because([reason])
    })
}

fn check_target(tree: &Tree, id: OpId, label: At) -> Option<Finding> {
    let entry = tree.region(tree.op(id).region).content.start;
    (tree.word(entry) == tree.word(label)).then(|| {
        let message =
            format!("`{}` is the entry block, which no branch may go to", tree.word(label));
        let reason = Reason::at(tree.span(entry), prose!("the region begins here"));
        invalid(tree, label, message).because([reason])
    })
}

fn ending(tree: &Tree, id: OpId, position: usize, is_read: bool) -> Option<Ending> {
    let (op, name) = (tree.op(id), tree.op_name(id));
    let terminator = match name {
        _ if op.is_own => return None,
        "func.func" => return Some(Ending::BranchOr("func.return")),
        "llvm.func" => return Some(Ending::BranchOr("llvm.return")),
        "gpu.func" => return Some(Ending::BranchOr("gpu.return")),
        "gpu.launch" => return Some(Ending::BranchOr("gpu.terminator")),
        "scf.execute_region" => return Some(Ending::BranchOr("scf.yield")),
        "scf.index_switch" => "scf.yield",
        "scf.reduce" => "scf.reduce.return",
        "tensor.pad" | "tensor.generate" => "tensor.yield",
        _ if is_read && tree.is_core(id) => op.grammar?.signature.regions.get(position)?.terminator,
        _ => return None,
    };
    let lists_types = |at: At| tree.word(at) == "->" && tree.word(at + 2) != ")";
    let has_results = op.first < op.name || tree.outermost(tree.header(id)).any(lists_types);
    let may_imply = op.known.has_body() || name == "scf.index_switch";
    match terminator {
        "" => None,
        _ if may_imply && !has_results && !tree.is_generic(id) => Some(Ending::Implied(terminator)),
        _ => Some(Ending::Exactly(terminator)),
    }
}

fn check_region(tree: &Tree, region: RegionId, ending: Ending, flaws: &mut Vec<Finding>) {
    let (content, owner) = (&tree.region(region).content, tree.region(region).owner);
    // The generic form writes an absent region so, and other braces may be a dictionary.
    let is_body = tree.op(owner).known.has_body() && !tree.is_generic(owner);
    if content.is_empty() && !is_body {
        return;
    }
    let reason = |text| Reason::at(tree.span(tree.op(owner).name), text);
    let name = tree.op_name(owner);
    let mut later = tree.labels_of(region).filter(|label| label.tokens.start != content.start);
    let ends: Vec<(Option<OpId>, At)> = match (later.next(), ending) {
        (None, _) => vec![(tree.children(region).last(), content.end)],
        (Some(_), Ending::BranchOr(_)) => {
            let all = blocks::split(tree, region);
            let ends = all.iter().skip(1).filter_map(|next| next.label).chain([content.end]);
            all.iter().map(|block| block.ops.last().copied()).zip(ends).collect()
        }
        (Some(second), _) => {
            let flaw =
                invalid(tree, second.tokens.start, format!("expected one block in `{name}`"));
            return flaws.push(flaw.because([reason(prose!("`{}` begins here", name))]));
        }
    };
    for (last, end) in ends.into_iter().filter(|it| !may_end(tree, it.0, ending)) {
        let expected = match ending {
            Ending::BranchOr(terminator) => format!("`{terminator}` or a branch"),
            Ending::Exactly(terminator) | Ending::Implied(terminator) => format!("`{terminator}`"),
        };
        let flaw = match last.filter(|&id| tree.op(id).known == Known::Terminator) {
            Some(id) => {
                let message =
                    format!("expected {expected} in `{name}`, found `{}`", tree.op_name(id));
                invalid(tree, tree.op(id).name, message)
            }
            None => invalid(tree, end, format!("expected {expected} to end the block before this")),
        };
        flaws.push(flaw.because([reason(prose!("the block belongs to this `{}`", name))]));
    }
}

fn may_end(tree: &Tree, last: Option<OpId>, ending: Ending) -> bool {
    let Some(last) = last else { return matches!(ending, Ending::Implied(_)) };
    let (name, known) = (tree.qualified_name(last), tree.op(last).known);
    // A name that is not known has a warning of its own, and may be the terminator misspelled.
    let is_named = is_operation(name);
    let is_doubtful = is_named == Some(false) || known == Known::Unknown && !name.contains('.');
    match ending {
        _ if is_doubtful || tree.op(last).is_own => true,
        Ending::Exactly(terminator) => name == terminator,
        Ending::Implied(terminator) => name == terminator || known != Known::Terminator,
        Ending::BranchOr(terminator) if known == Known::Terminator => {
            name == terminator || !(name.ends_with("yield") || name.starts_with("scf."))
        }
        Ending::BranchOr(_) => known == Known::Unknown || !tree.is_core(last),
    }
}

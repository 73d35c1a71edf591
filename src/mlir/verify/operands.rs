//! The operands of affine loops, conditions and accesses must be valid dimensions or symbols.
//!
//! Each release of MLIR admits more values than the one before, and checks more operations. A value
//! gets the best class that any release gives it, and an operand needs the least that all ask for.

use super::invalid;
use crate::mlir::dialect::{Expressions, Known, Operand, Semantics};
use crate::mlir::syntax::{At, OpId, Origin, Tree};
use crate::report::{Finding, Reason, prose};

/// A symbol may stand wherever a dimension may.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Validity {
    Neither,
    Dimension,
    Symbol,
}

struct Classes<'a> {
    tree: &'a Tree,
    /// For each region, whether it is below a function's body, with no operation between them that
    /// could begin an affine scope of its own.
    is_nested: Vec<bool>,
    /// For each operation, the class of its results.
    of_results: Vec<Validity>,
}

/// Each flaw comes with the operation that has the operand.
pub fn check(tree: &Tree, semantics: &[Semantics]) -> Vec<(OpId, Finding)> {
    let is_checked = |known| {
        matches!(
            known,
            Known::AffineAccess | Known::AffineFor | Known::AffineParallel | Known::AffineIf
        )
    };
    if !tree.ops.iter().any(|op| is_checked(op.known)) {
        return Vec::new();
    }
    let (mut classes, mut flaws) = (Classes::new(tree), Vec::new());
    for (id, op) in (0..).zip(&tree.ops) {
        if classes.is_nested[op.region as usize] && !op.is_own {
            let semantics = &semantics[id as usize];
            classes.of_results[id as usize] = classes.computed_by(id, semantics);
            let flaw = is_checked(op.known).then(|| classes.flaw(op.known, semantics)).flatten();
            flaws.extend(flaw.map(|flaw| (id, flaw)));
        }
    }
    flaws
}

impl<'a> Classes<'a> {
    fn new(tree: &'a Tree) -> Self {
        let mut is_nested = vec![false; tree.regions.len()];
        for (index, region) in tree.regions.iter().enumerate().skip(1) {
            let (owner, name) = (region.owner, tree.op_name(region.owner));
            let is_no_scope = tree.op(owner).known != Known::Unknown
                && !tree.op(owner).is_own
                && ["affine.", "scf.", "linalg."].iter().any(|dialect| name.starts_with(dialect));
            is_nested[index] = is_no_scope
                && (is_nested[tree.op(owner).region as usize]
                    || tree.parent(owner).is_some_and(|it| tree.op_name(it) == "func.func"));
        }
        Self { tree, is_nested, of_results: vec![Validity::Symbol; tree.ops.len()] }
    }

    fn of(&self, at: At) -> Validity {
        let definition = self.tree.definition_of(at);
        match definition.origin {
            Origin::Result(_) => self.of_results[definition.op as usize],
            Origin::Argument if self.is_nested.get(definition.region as usize) == Some(&true) => {
                match self.tree.op(definition.op).known {
                    Known::AffineFor | Known::AffineParallel => Validity::Dimension,
                    _ => Validity::Neither,
                }
            }
            _ => Validity::Symbol,
        }
    }

    fn computed_by(&self, id: OpId, semantics: &Semantics) -> Validity {
        let tree = self.tree;
        let least = || {
            let operands = tree.own_tokens(id).filter(|&at| tree.is_use(at));
            operands.map(|at| self.of(at)).min().unwrap_or(Validity::Symbol)
        };
        match semantics {
            Semantics::Apply(_) | Semantics::Linearize { .. } | Semantics::Delinearize { .. } => {
                least()
            }
            Semantics::Binary { .. }
            | Semantics::Cast { .. }
            | Semantics::Select { .. }
            | Semantics::Extreme(..)
                if least() < Validity::Symbol =>
            {
                Validity::Neither
            }
            Semantics::Access(_) if tree.op_name(id).ends_with(".load") => Validity::Neither,
            _ => Validity::Symbol,
        }
    }

    fn flaw(&self, known: Known, semantics: &Semantics) -> Option<Finding> {
        let tree = self.tree;
        // Older releases take a dimension for a symbol of an access.
        let as_symbol = |at: At, is_symbol: bool| match is_symbol && known != Known::AffineAccess {
            true => self.require(at, Validity::Symbol),
            false => self.require(at, Validity::Dimension),
        };
        let applied = |operands: &[At], list: Option<At>| {
            let symbols = list.map_or(At::MAX, |open| tree.after(open));
            operands.iter().find_map(|&at| as_symbol(at, at >= symbols))
        };
        if let Semantics::AffineIf(used) = semantics {
            return applied(&used.operands, used.list.as_ref().map(|list| list.start));
        }
        semantics.expressions().into_iter().find_map(|expressions| match expressions {
            Expressions::Applied(used) => {
                applied(&used.operands, used.list.as_ref().map(|list| list.start))
            }
            Expressions::Named(list) => (list.clone().filter(|&at| tree.is_use(at)))
                .find_map(|at| as_symbol(at, tree.is_word(at - 2, "symbol"))),
            Expressions::Bare(operands) => operands.iter().find_map(|operand| match *operand {
                Operand::Value(at) => as_symbol(at, known == Known::AffineFor),
                Operand::Literal(_) => None,
            }),
        })
    }

    fn require(&self, at: At, needed: Validity) -> Option<Finding> {
        let (tree, found) = (self.tree, self.of(at));
        (found < needed).then(|| {
            let name = tree.bare_name(at);
            let role = if needed == Validity::Symbol { "symbol" } else { "dimension or symbol" };
            let (is, why) = match found {
                Validity::Dimension => ("only a dimension", "changes with an affine loop"),
                _ => ("not one", "is no affine function of affine loops' variables and symbols"),
            };
            let reason = prose!("`{}` {}", name, why);
            invalid(tree, at, format!("expected a valid affine {role}, but `{name}` is {is}"))
                .because([Reason::at(tree.span(tree.definition_of(at).at), reason)])
        })
    }
}

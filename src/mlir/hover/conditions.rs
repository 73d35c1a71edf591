//! What is said of a compare that is neither decided nor has a simpler form.

use crate::compare::{self, Set, Truth};
use crate::mlir::dialect::{Known, Semantics};
use crate::mlir::facts::Lowered;
use crate::mlir::syntax::{At, Kind, OpId, Origin};
use crate::mlir::view::View;
use crate::prove::bits::{Input, Int, Sign, Term};
use crate::report::{Prose, prose};

/// The condition as a formula, and a sentence on when it holds.
pub fn describe(view: &mut View<'_>, id: OpId) -> Option<(String, Prose)> {
    let (tree, lowered) = (view.tree, view.lowered(id)?);
    let cone = &lowered.cones[1];
    let name_of = |index: usize| tree.name_of(lowered.values[index].0);
    let leaf = |term: &Term| {
        term.as_variable()?;
        cone.values.iter().position(|value| value.lanes[0] == *term).map(name_of)
    };
    let formula = compare::notation(lowered.root(1), &leaf);
    let example = |input: &Input| {
        let assigned = cone.values.iter().enumerate().filter_map(|(index, value)| {
            let number = input.get(value.lanes[0].as_variable()?)?;
            let sign = if number.width() == 1 { Sign::Unsigned } else { Sign::Signed };
            Some(format!("{} = {}", name_of(index), number.to_i128(sign)?))
        });
        assigned.collect::<Vec<_>>().join(", ")
    };
    let width = if lowered.has_index() { " with a 64-bit `index`" } else { "" };
    let at_width = |claim: Prose| claim.then(Prose::fill(width, &[])).then(prose!("."));
    let note = match view.queries().truth(cone.clone()) {
        Truth::Exactly { value, set, .. } => {
            at_width(prose!("True exactly when `{}`", membership(set, &name_of(value))))
        }
        Truth::Varies { when_true, when_false } if takes_any_input(view, id, &lowered) => at_width(
            prose!("True for `{}`, and false for `{}`", example(&when_true), example(&when_false)),
        ),
        Truth::Varies { .. } => {
            prose!("Not decided: nothing that is known here rules out true or false.")
        }
        Truth::Constant => at_width(prose!("It has one outcome at most")),
        Truth::Unknown(why) => {
            prose!("Not decided: the prover gave up, since {}.", why)
        }
    };
    Some((formula.unwrap_or_else(|| tree.one_line(tree.without_location(id))), note))
}

/// A range that reaches an end of its type is a compare, unless that end is 0.
fn membership(set: Set, name: &str) -> String {
    let Set::Range { sign, first, last, is_inside } = set else { return set.describe(name) };
    let (suffix, width) = (if sign == Sign::Signed { "" } else { "u" }, first.width());
    let (relations, bound) = match () {
        _ if first == last => return set.describe(name),
        _ if last == Int::greatest(width, sign) => (["<", ">="], first),
        _ if first == Int::least(width, sign) && sign == Sign::Signed => ([">", "<="], last),
        _ => return set.describe(name),
    };
    match bound.to_i128(sign) {
        Some(bound) => format!("{name} {}{suffix} {bound}", relations[usize::from(is_inside)]),
        None => set.describe(name),
    }
}

/// Whether a call with any values for the cone's inputs runs the operation. The inputs must be
/// parameters without attributes, and no operation before it may branch on them or fail for them.
/// Operations that do not depend on them are taken to return.
fn takes_any_input(view: &View<'_>, id: OpId, lowered: &Lowered) -> bool {
    let tree = view.tree;
    let Some(function) = tree.parent(id).filter(|&it| tree.op(it).known == Known::Function) else {
        return false;
    };
    let is_leaf = |index: &usize| lowered.cones[1].values[*index].lanes[0].as_variable().is_some();
    let inputs: Vec<_> =
        (0..lowered.values.len()).filter(is_leaf).map(|it| lowered.values[it].0).collect();
    let is_parameter = |&input: &_| {
        let definition = tree.definition(input);
        definition.origin == Origin::Argument && definition.op == function
    };
    let has_attributes = |at: At| match tree.is_generic(function) {
        true => tree.is_word(at, "arg_attrs"),
        false => tree.kind(at) == Kind::Open(b'{') && !tree.is_word(at - 1, "attributes"),
    };
    if !tree.op(id).is_in_entry_block
        || !inputs.iter().all(is_parameter)
        || tree.header(function).any(has_attributes)
    {
        return false;
    }
    let mut depends = vec![false; tree.definitions.len()];
    inputs.iter().for_each(|input| depends[input.definition as usize] = true);
    tree.children(tree.op(id).region).take_while(|&earlier| earlier < id).all(|earlier| {
        let tokens = tree.op(earlier).name..tree.op(earlier).end;
        let mut uses = tokens.filter(|&at| tree.is_use(at));
        let is_dependent = uses.any(|at| depends[tree.token(at).link as usize]);
        tree.results(earlier).for_each(|at| depends[tree.token(at).link as usize] = is_dependent);
        !is_dependent || is_speculatable(view.body.semantics(earlier))
    })
}

fn is_speculatable(form: &Semantics) -> bool {
    match form {
        Semantics::Binary { op, .. } => !op.is_division(),
        _ => matches!(
            form,
            Semantics::Compare { .. } | Semantics::Cast { .. } | Semantics::Select { .. }
        ),
    }
}

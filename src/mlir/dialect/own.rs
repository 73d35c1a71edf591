//! The operations of the user's own dialects, whose meaning the settings give.
//!
//! The user's word is trusted. One that is the same as a known operation is read by that one's
//! entry, and is opaque where it does not fit. The checker lets no fix write its text.

use super::known::has_core_dialect;
use super::{Known, Semantics, ValueTypes, table};
use crate::language::OwnMeaning;
use crate::mlir::syntax::{At, OpId, Tree};
use crate::report::nearest;

/// Says why the settings may not give this name a meaning.
pub fn check_own_name(name: &str) -> Result<(), String> {
    if !name.split_once('.').is_some_and(|(dialect, rest)| !dialect.is_empty() && !rest.is_empty())
    {
        Err("expected the name of an operation with its dialect, such as `my.add`".into())
    } else if has_core_dialect(name) {
        Err("its dialect comes with MLIR".into())
    } else if Known::described(name).0 != Known::Unknown {
        Err("it has a meaning already".into())
    } else {
        Ok(())
    }
}

/// The known operation of this name, if another can be the same as it.
pub fn known_name(name: &str) -> Result<&'static str, String> {
    match table::find(name) {
        Some(entry) if entry.grammar.is_some() => Ok(entry.name),
        Some(_) => Err(format!("too little is known of `{name}`")),
        None => {
            let guess = nearest(name, table::all().map(|entry| entry.name));
            let guess = guess.map(|it| format!("; did you mean `{it}`?")).unwrap_or_default();
            Err(format!("`{name}` is no known operation{guess}"))
        }
    }
}

/// This comes after all other operations are read, since only its uses may tell a result's type.
pub fn pass_operands_through(tree: &Tree, semantics: &mut [Semantics], types: &mut ValueTypes) {
    for id in tree.op_ids() {
        if let Some(operand) = passed_operand(tree, id, types) {
            semantics[id as usize] = Semantics::Same { operand };
        }
    }
}

/// The operand must have the type of the result, and gives its type to a result that has none.
fn passed_operand(tree: &Tree, id: OpId, types: &mut ValueTypes) -> Option<At> {
    let OwnMeaning::PassesOperand(position) = tree.own_meaning(id)? else { return None };
    (tree.result_count(id) == 1 && tree.op(id).regions.is_empty()).then_some(())?;
    let operand = tree.own_tokens(id).filter(|&at| tree.is_use(at)).nth(position)?;
    let stated = types.stated(tree.value(operand))?.clone();
    let of_result = types.slot(tree.result(id, 0)?).get_or_insert_with(|| stated.clone());
    (of_result.ty == stated.ty).then_some(operand)
}

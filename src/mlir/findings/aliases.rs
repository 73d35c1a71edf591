//! `alias-duplicate`: two aliases are the same function.
//!
//! ```mlir
//! #a = affine_map<(d0) -> (d0 + 1)>
//! #b = affine_map<(i) -> (1 + i)>
//! ```
//!
//! The fix gives the uses of the later alias to the earlier one, and removes it.

use super::Findings;
use crate::mlir::body::{Stands, Written};
use crate::mlir::check::check;
use crate::mlir::item::function_key;
use crate::mlir::rewrite::Rewrite;
use crate::mlir::view::View;
use crate::report::{Code, Finding, Place, Reason, prose};

pub(super) fn find(view: &mut View<'_>, found: &mut Findings, written: &Written) -> Option<()> {
    let Stands::AsAlias(id) = written.stands else { return None };
    let (tree, context, key) = (view.tree, view.context, function_key(written)?);
    let earlier = &context.lookup(&key).filter(|first| first.order.is_lt())?.item.body;
    let (kept, into) = earlier.written.iter().find_map(|other| match other.stands {
        Stands::AsAlias(id) if function_key(other)? == key => {
            Some((other.parsed.map(), earlier.tree.op_name(id)))
        }
        _ => None,
    })?;
    let name = tree.op_name(id);
    // A name that is defined twice is an error of its own.
    context.lookup(name).and(context.lookup(into))?;
    view.queries().same_function(&written.parsed.map(), &kept)?;
    let reason = Reason {
        place: Place::Definition(into.into()),
        text: prose!("`{}` is defined here", into),
    };
    let message = format!("`{name}` is the same function as `{into}`");
    let finding = Finding::new(Code::AliasDuplicate, tree.span(tree.op(id).name), message);
    let fix = check(view, Rewrite::MergeAlias { first: written.first, into: into.into() });
    found.offer(finding.because([reason]), format!("Merge `{name}` into `{into}`"), fix);
    Some(())
}

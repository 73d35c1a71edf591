//! Walks over terms. None recurses, and each visits a shared subterm once.

use rustc_hash::{FxHashMap, FxHashSet};
use smallvec::SmallVec;

use super::{Term, Var};

/// Every distinct subterm, each after its operands, from left to right.
pub fn post_order<'a>(roots: impl IntoIterator<Item = &'a Term>) -> Vec<&'a Term> {
    let mut order = Vec::with_capacity(16);
    let mut seen = FxHashSet::with_capacity_and_hasher(28, Default::default());
    let mut stack: SmallVec<[(&Term, usize); 16]> = SmallVec::new();
    for root in roots {
        if seen.insert(root) {
            stack.push((root, 0));
        }
        while let Some((term, next)) = stack.pop() {
            let Some(arg) = term.args().get(next) else {
                order.push(term);
                continue;
            };
            stack.push((term, next + 1));
            if seen.insert(arg) {
                stack.push((arg, 0));
            }
        }
    }
    order
}

/// The variables, in order of first use.
pub fn variables<'a>(roots: impl IntoIterator<Item = &'a Term>) -> Vec<Var> {
    post_order(roots).into_iter().filter_map(Term::as_variable).collect()
}

impl Term {
    /// The number of distinct operators, leaves not counted.
    #[cfg(test)]
    pub fn size(&self) -> usize {
        post_order([self]).iter().filter(|term| term.depth() > 0).count()
    }

    /// Replaces each outermost subterm for which `replace` has a term of the same width.
    pub fn substitute(&self, replace: impl FnMut(&Term) -> Option<Term>) -> Term {
        Rewriter::default().substitute(self, replace)
    }

    /// Computes a result for each subterm that `done` lacks, from those of its operands.
    /// `shortcut` may give a result without a look at the operands.
    pub(in crate::prove::bits) fn fold<T: Clone>(
        &self,
        done: &mut FxHashMap<Term, T>,
        mut shortcut: impl FnMut(&Term) -> Option<T>,
        mut combine: impl FnMut(&Term, &[T]) -> T,
    ) -> T {
        let mut results: SmallVec<[T; 8]> = SmallVec::new();
        let mut stack: SmallVec<[(&Term, bool); 16]> = smallvec::smallvec![(self, false)];
        while let Some((term, has_operands)) = stack.pop() {
            let result = if has_operands {
                let first = results.len() - term.args().len();
                let result = combine(term, &results[first..]);
                results.truncate(first);
                result
            } else if let Some(result) = done.get(term) {
                results.push(result.clone());
                continue;
            } else if let Some(result) = shortcut(term) {
                result
            } else {
                stack.push((term, true));
                stack.extend(term.args().iter().rev().map(|arg| (arg, false)));
                continue;
            };
            done.insert(term.clone(), result.clone());
            results.push(result);
        }
        results.pop().expect("the root has a result")
    }
}

/// One substitution in several terms, which share the work.
#[derive(Default)]
pub struct Rewriter {
    done: FxHashMap<Term, Term>,
}

impl Rewriter {
    /// As `Term::substitute`. `replace` is asked once about each subterm, from left to right.
    pub fn substitute(&mut self, term: &Term, replace: impl FnMut(&Term) -> Option<Term>) -> Term {
        term.fold(&mut self.done, replace, Term::with_args)
    }
}

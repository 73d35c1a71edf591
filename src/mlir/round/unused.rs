//! Removes the pure operations that a round of fixes leaves unused, and no others.

use std::cell::OnceCell;
use std::ops::Range;

use rustc_hash::{FxHashMap, FxHashSet};

use crate::mlir::body::Body;
use crate::mlir::dialect::Known;
use crate::mlir::symbols::SymbolRule;
use crate::mlir::syntax::{At, OpId, Origin, Tree};
use crate::mlir::write::{Patch, erase};
use crate::text::{Edit, Span};

/// The edits of `fixes`, which do not overlap, and those that remove what they leave unused.
pub fn with_removals(body: &Body, fixes: &[&Patch]) -> Vec<Edit> {
    let (tree, mut uses) = (&body.tree, Uses::new(&body.tree));
    let mut inside: FxHashMap<OpId, Vec<usize>> = FxHashMap::default();
    let mut is_void = vec![false; fixes.len()];
    for (index, fix) in fixes.iter().enumerate() {
        // An earlier fix may have taken away a value that this one names.
        is_void[index] = fix.uses.iter().any(|&value| {
            uses.is_gone[tree.definition(value).at as usize]
                && tree.definition(value).origin != Origin::Free
        });
        if is_void[index] {
            continue;
        }
        fix.uses.iter().for_each(|value| uses.counts[value.definition as usize] += 1);
        fix.edits.iter().for_each(|edit| uses.remove(tree.tokens_in(edit.span)));
        if let Some(id) = tree.op_at(tree.first_token_from(fix.span().start)) {
            inside.entry(id).or_default().push(index);
        }
    }
    let mut removed = FxHashSet::default();
    let mut edits = Vec::new();
    while let Some(definition) = uses.emptied.pop() {
        let Some(id) =
            uses.unused_op(definition).filter(|&id| body.is_delimited(id) && removed.insert(id))
        else {
            continue;
        };
        for &index in inside.get(&id).into_iter().flatten() {
            is_void[index] = true;
            fixes[index].uses.iter().for_each(|value| uses.release(value.definition));
        }
        uses.remove(tree.op(id).first..tree.op(id).end);
        edits.push(erase(tree, tree.op_span(id)));
    }
    let kept = fixes.iter().zip(is_void).filter(|(_, is_void)| !is_void);
    let stays = |edit: &&Edit| {
        edit.text.is_empty()
            || tree
                .op_at(tree.first_token_from(edit.span.start))
                .is_none_or(|id| !removed.contains(&id))
    };
    edits.extend(kept.flat_map(|(fix, _)| fix.edits.iter().filter(stays).cloned()));
    edits.sort_by_key(|edit| edit.span);
    // Neighbours may both have taken the blanks between them.
    let mut end = 0;
    for edit in &mut edits {
        edit.span = Span::new(edit.span.start.max(end), edit.span.end.max(end));
        end = edit.span.end;
    }
    edits
}

struct Uses<'a> {
    tree: &'a Tree,
    /// For each definition.
    counts: Vec<u32>,
    /// For each token, whether an edit removes it.
    is_gone: Vec<bool>,
    emptied: Vec<u32>,
    /// Names with a mention that may be a use of any value of that name.
    doubtful: FxHashSet<&'a str>,
    symbol_rule: OnceCell<SymbolRule>,
}

impl<'a> Uses<'a> {
    fn new(tree: &'a Tree) -> Self {
        let counts = tree.uses().iter().map(|uses| uses.len() as u32).collect();
        let guessed = tree
            .definitions
            .iter()
            .filter(|found| matches!(found.origin, Origin::Guessed | Origin::Free));
        let doubtful = guessed.map(|found| tree.bare_name(found.at)).collect();
        Self {
            tree,
            counts,
            is_gone: vec![false; tree.tokens.len()],
            emptied: Vec::new(),
            doubtful,
            symbol_rule: OnceCell::new(),
        }
    }

    fn release(&mut self, definition: u32) {
        self.counts[definition as usize] -= 1;
        if self.counts[definition as usize] == 0 {
            self.emptied.push(definition);
        }
    }

    fn remove(&mut self, tokens: Range<At>) {
        for at in tokens {
            if !std::mem::replace(&mut self.is_gone[at as usize], true) && self.tree.is_use(at) {
                self.release(self.tree.token(at).link);
            }
        }
    }

    fn unused_op(&self, definition: u32) -> Option<OpId> {
        let tree = self.tree;
        let definition = &tree.definitions[definition as usize];
        let is_unused = |at: At| {
            self.counts[tree.token(at).link as usize] == 0
                && !self.doubtful.contains(tree.bare_name(at))
        };
        // Other items may use a value of the top level.
        let is_removable = matches!(definition.origin, Origin::Result(_))
            && definition.region != 0
            && !self.is_gone[definition.at as usize]
            && tree.op(definition.op).known.is_pure()
            && tree.results(definition.op).all(is_unused)
            && !self.may_make_a_symbol(definition.op);
        is_removable.then_some(definition.op)
    }

    /// A division or a `dim` cannot be speculated, and so keeps the operations around it impure.
    fn may_make_a_symbol(&self, id: OpId) -> bool {
        let tree = self.tree;
        let rule = || self.symbol_rule.get_or_init(|| SymbolRule::without_maps(tree));
        matches!(tree.op(id).known, Known::Binary(_) | Known::Dim)
            && rule().pins_from_outside(tree, id)
    }
}

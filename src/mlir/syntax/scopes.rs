//! Links each value name to its definition.
//!
//! A name is visible in the region that defines it, also before the definition, and in the regions
//! inside that one up to an isolated operation. Sibling regions may therefore reuse a name. A second
//! definition where the first is visible is recorded, and no fact is drawn from such an item. Under
//! an operation of unknown grammar a second definition may be valid, and there the inner one counts:
//! no fact crosses such an operation, so a wrong guess about its names decides nothing.

use std::ops::Range;

use rustc_hash::{FxBuildHasher, FxHashMap, FxHashSet};

use super::{At, Definition, Kind, Label, NONE, OpId, Origin, RegionId, Tree};
use crate::mlir::dialect::Known;

const FEW_ARGUMENTS: usize = 8;

pub fn resolve(tree: &mut Tree) {
    // Most operations have one result, and fewer than half the tokens are values.
    let values = tree.ops.len() + FEW_ARGUMENTS;
    let mut resolver = Resolver {
        tree,
        links: Vec::with_capacity(tree.tokens.len() / 2),
        definitions: Vec::with_capacity(values),
        redefinitions: Vec::new(),
        visible: FxHashMap::with_capacity_and_hasher(values, FxBuildHasher),
        shadowed: Vec::with_capacity(values),
        pending: Vec::new(),
        free: FxHashMap::default(),
        isolated_from: 0,
        certain_from: 0,
        next_label: 0,
    };
    resolver.region(0, &[], true);
    let Resolver { links, definitions, redefinitions, .. } = resolver;
    (tree.definitions, tree.redefinitions) = (definitions, redefinitions);
    for (at, definition) in links {
        tree.tokens[at as usize].link = definition;
    }
}

struct Resolver<'a> {
    tree: &'a Tree,
    links: Vec<(At, u32)>,
    definitions: Vec<Definition>,
    redefinitions: Vec<(At, At)>,
    visible: FxHashMap<&'a str, u32>,
    /// What each name meant before the open regions defined it.
    shadowed: Vec<(&'a str, Option<u32>)>,
    /// Uses that a later definition may still serve.
    pending: Vec<At>,
    free: FxHashMap<&'a str, u32>,
    /// Earlier definitions are outside the nearest isolated region.
    isolated_from: u32,
    /// Earlier definitions are outside an operation that may be isolated.
    certain_from: u32,
    next_label: usize,
}

impl<'a> Resolver<'a> {
    fn lookup(&self, at: At) -> Option<u32> {
        self.visible.get(self.tree.bare_name(at)).copied().filter(|&id| id >= self.isolated_from)
    }

    fn declare(&mut self, at: At, origin: Origin, op: OpId, region: RegionId) -> u32 {
        let id = self.definitions.len() as u32;
        self.definitions.push(Definition { at, origin, op, region });
        self.links.push((at, id));
        id
    }

    fn define(&mut self, at: At, origin: Origin, op: OpId, region: RegionId) {
        let id = self.declare(at, origin, op, region);
        let name = self.tree.bare_name(at);
        let before = self.visible.insert(name, id);
        self.shadowed.push((name, before));
        if let Some(earlier) = before.filter(|&earlier| earlier >= self.certain_from) {
            let earlier = &self.definitions[earlier as usize];
            if origin != Origin::Guessed && earlier.origin != Origin::Guessed {
                self.redefinitions.push((at, earlier.at));
            }
        }
    }

    fn refer(&mut self, at: At) {
        match self.lookup(at) {
            Some(id) => self.links.push((at, id)),
            None => self.pending.push(at),
        }
    }

    fn region(&mut self, id: RegionId, arguments: &[(At, Origin)], is_isolated: bool) {
        let tree = self.tree;
        let owner = tree.region(id).owner;
        let outer = (self.isolated_from, self.certain_from);
        let (shadowed, pending) = (self.shadowed.len(), self.pending.len());
        let first = self.definitions.len() as u32;
        if is_isolated {
            self.isolated_from = first;
        }
        // Only an operation's own parser can hide the names around a region.
        let may_hide = |known: Known| {
            known.is_isolated() || known == Known::Unknown && !tree.is_generic(owner)
        };
        if is_isolated || may_hide(tree.op(owner).known) {
            self.certain_from = first;
        }
        for &(at, origin) in arguments {
            self.define(at, origin, owner, id);
        }
        for op in tree.children(id) {
            self.labels_before(tree.op(op).first, id);
            self.operation(op);
        }
        self.labels_before(tree.region(id).content.end, id);
        for at in self.pending.split_off(pending) {
            match self.lookup(at) {
                Some(definition) => self.links.push((at, definition)),
                None if is_isolated => self.leave_free(at),
                None => self.pending.push(at),
            }
        }
        (self.isolated_from, self.certain_from) = outer;
        for (name, before) in self.shadowed.drain(shadowed..).rev().filter(|_| id != 0) {
            match before {
                Some(definition) => self.visible.insert(name, definition),
                None => self.visible.remove(name),
            };
        }
    }

    fn leave_free(&mut self, at: At) {
        let name = self.tree.bare_name(at);
        match self.free.get(name) {
            Some(&id) => self.links.push((at, id)),
            None => {
                let id = self.declare(at, Origin::Free, NONE, NONE);
                self.free.insert(name, id);
            }
        }
    }

    fn labels_before(&mut self, end: At, region: RegionId) {
        let tree = self.tree;
        while let Some(label) = tree.labels.get(self.next_label).filter(|l| l.tokens.start < end) {
            self.next_label += 1;
            for at in label.tokens.clone().filter(|&at| tree.kind(at) == Kind::Value) {
                self.define(at, Origin::Argument, tree.region(region).owner, region);
            }
        }
    }

    fn operation(&mut self, id: OpId) {
        let tree = self.tree;
        let op = tree.op(id);
        let mut start = op.name;
        for &region in &op.regions {
            let content = &tree.region(region).content;
            let arguments = self.header(id, start..content.start);
            self.region(region, &arguments, op.known.is_isolated() && !tree.is_generic(id));
            start = content.end;
        }
        if op.regions.is_empty() && tree.signature(id).is_some() {
            self.declaration(id);
        } else {
            (start..op.end)
                .filter(|&at| tree.kind(at) == Kind::Value)
                .for_each(|at| self.refer(at));
        }
        let mut position = 0_u32;
        for at in tree.results(id) {
            self.define(at, Origin::Result(position), id, op.region);
            position = position.saturating_add(tree.count_at(at));
        }
    }

    /// A function without a body: its parameters are visible nowhere.
    fn declaration(&mut self, id: OpId) {
        let op = self.tree.op(id);
        for (at, origin) in self.header(id, op.name..op.end) {
            self.declare(at, origin, id, NONE);
        }
    }

    /// Resolves the uses among the tokens before a region, and gives the region's arguments.
    fn header(&mut self, id: OpId, tokens: Range<At>) -> Vec<(At, Origin)> {
        let tree = self.tree;
        let is_unknown = tree.op(id).known == Known::Unknown;
        let origin = if is_unknown { Origin::Guessed } else { Origin::Argument };
        let signature = tree.signature(id).map_or(0..0, |open| tree.inside(open));
        let mut arguments = Vec::new();
        // The end of a list such as `(%i, %j) = ...`, and of any outermost brackets.
        let (mut names_end, mut brackets_end) = (0, 0);
        // The first list of XLA's loop holds its operands.
        let is_indexing_loop = tree.op(id).known == Known::IndexingLoop;
        let names_start = if is_indexing_loop { tree.after(tree.op(id).name + 1) } else { 0 };
        for at in tokens {
            match tree.kind(at) {
                Kind::Value if at < names_start => self.refer(at),
                Kind::Value if is_indexing_loop && arguments_follow(tree, id, at) => {
                    arguments.push((at, origin));
                }
                Kind::Open(b'(' | b'[') => {
                    let next = tree.after(at);
                    brackets_end = brackets_end.max(next);
                    if tree.is_mark(next, b'=') || tree.is_word(next, "in") {
                        names_end = names_end.max(next);
                    }
                }
                Kind::Value => {
                    let next =
                        if tree.is_word(at + 1, "loc") { tree.after(at + 2) } else { at + 1 };
                    let is_new = || self.lookup(at).is_none();
                    let is_argument = !tree.is_generic(id)
                        && (tree.is_mark(next, b'=')
                            || signature.contains(&at)
                                && (!is_unknown || tree.is_mark(next, b':'))
                            || at < names_end && (!is_unknown || is_new()));
                    // It may as well be a use of a value that a later block defines.
                    let may_be_argument = !tree.is_generic(id)
                        && at < brackets_end
                        && tree.op(id).known.may_name_arguments()
                        && tree.op(id).grammar.is_none()
                        && is_new();
                    match (is_argument, may_be_argument) {
                        (true, _) => arguments.push((at, origin)),
                        (_, true) => arguments.push((at, Origin::Guessed)),
                        _ => self.refer(at),
                    }
                }
                _ => {}
            }
        }
        arguments
    }
}

/// Whether the `in` of XLA's loop, before which it names its variables, is still to come.
fn arguments_follow(tree: &Tree, id: OpId, at: At) -> bool {
    tree.outermost(tree.header(id)).any(|word| word > at && tree.is_word(word, "in"))
}

impl Tree {
    /// Whether some value or block has two definitions.
    pub fn has_redefinition(&self) -> bool {
        let mut blocks = FxHashSet::default();
        let is_repeated =
            |label: &Label| !blocks.insert((label.region, self.word(label.tokens.start)));
        !self.redefinitions.is_empty() || self.labels.iter().any(is_repeated)
    }

    /// The `@name` that an operation may define: only keywords and strings stand before it.
    pub fn symbol_name(&self, id: OpId) -> Option<At> {
        let op = self.op(id);
        let at = (op.name + 1..op.end)
            .find(|&at| !matches!(self.kind(at), Kind::Word | Kind::String))?;
        (self.kind(at) == Kind::Symbol && op.first == op.name).then_some(at)
    }

    /// The parenthesis that opens the parameters of a function, or of what looks like one.
    pub fn signature(&self, id: OpId) -> Option<At> {
        if !matches!(self.op(id).known, Known::Function | Known::Unknown) {
            return None;
        }
        let next = self.symbol_name(id)? + 1;
        let open = if self.kind(next) == Kind::Open(b'<') { self.after(next) } else { next };
        // A call has a type after its operands, and none among them.
        let is_call = || {
            self.op(id).known == Known::Unknown
                && !self.outermost(self.inside(open)).any(|at| self.is_mark(at, b':'))
        };
        (self.kind(open) == Kind::Open(b'(') && !is_call()).then_some(open)
    }
}

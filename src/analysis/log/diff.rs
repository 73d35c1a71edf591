//! The lines in which two dumps of a function differ, apart from their numbers.
//!
//! Lines are aligned by their shapes, and aligned definitions give the renumbering. An aligned line
//! that does not follow this renumbering has had an operand replaced, so it is shown too.

use std::ops::Range;

use rustc_hash::FxHashMap;
use similar::{Algorithm, DiffOp, capture_diff_slices};

use super::listing::Listing;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum DiffLine<'a> {
    /// As the later dump writes it.
    Kept(&'a str),
    Removed(&'a str),
    Added(&'a str),
}

pub fn diff<'a>(old: &Listing<'a>, new: &Listing<'a>) -> Vec<DiffLine<'a>> {
    let aligned = align(old, new);
    let mut renumbering = Renumbering::new(old, new, &aligned);
    let kept: Vec<_> = aligned.into_iter().filter(|&pair| renumbering.explains(pair)).collect();
    let mut lines = Vec::new();
    for (removed, added) in gaps(&kept, old, new) {
        let next = new.lines.get(added.end);
        lines.extend(old.lines[removed].iter().map(|line| DiffLine::Removed(line.text)));
        lines.extend(new.lines[added].iter().map(|line| DiffLine::Added(line.text)));
        lines.extend(next.map(|line| DiffLine::Kept(line.text)));
    }
    lines
}

/// The lines before each pair, and those after the last.
fn gaps(
    pairs: &[(usize, usize)],
    old: &Listing<'_>,
    new: &Listing<'_>,
) -> impl Iterator<Item = (Range<usize>, Range<usize>)> {
    let starts = [(0, 0)].into_iter().chain(pairs.iter().map(|&(a, b)| (a + 1, b + 1)));
    let ends = pairs.iter().copied().chain([(old.lines.len(), new.lines.len())]);
    starts.zip(ends).map(|(start, end)| (start.0..end.0, start.1..end.1))
}

/// Many lines have one shape, so the shapes of their operands' definitions are tried first.
fn align(old: &Listing<'_>, new: &Listing<'_>) -> Vec<(usize, usize)> {
    let mut numbers = FxHashMap::default();
    let [old_shapes, new_shapes] = [old, new].map(|listing| {
        let shapes = listing.lines.iter().map(|line| {
            let next = numbers.len();
            *numbers.entry(line.shape.as_str()).or_insert(next)
        });
        shapes.collect::<Vec<_>>()
    });
    let with_operands = |listing: &Listing<'_>, shapes: &[usize]| -> Vec<Vec<usize>> {
        let key = |(index, &shape): (usize, &usize)| {
            let defined = listing.lines[index].names.iter().filter_map(|&n| listing.definitions[n]);
            [shape].into_iter().chain(defined.map(|line| shapes[line])).collect()
        };
        shapes.iter().enumerate().map(key).collect()
    };
    let sure = equal_pairs(&with_operands(old, &old_shapes), &with_operands(new, &new_shapes));
    let mut pairs = sure.clone();
    for (a, b) in gaps(&sure, old, new).filter(|(a, b)| !a.is_empty() && !b.is_empty()) {
        let found = equal_pairs(&old_shapes[a.clone()], &new_shapes[b.clone()]);
        pairs.extend(found.into_iter().map(|pair| (a.start + pair.0, b.start + pair.1)));
    }
    pairs.sort_unstable();
    pairs
}

fn equal_pairs<T: Ord + std::hash::Hash>(old: &[T], new: &[T]) -> Vec<(usize, usize)> {
    let mut pairs = Vec::new();
    for operation in capture_diff_slices(Algorithm::Patience, old, new) {
        if let DiffOp::Equal { old_index, new_index, len } = operation {
            pairs.extend((old_index..old_index + len).zip(new_index..));
        }
    }
    pairs
}

/// Which name of the later dump each name of the earlier one has become.
struct Renumbering<'l> {
    old: &'l Listing<'l>,
    new: &'l Listing<'l>,
    forward: Vec<Option<usize>>,
    is_taken: Vec<bool>,
}

impl<'l> Renumbering<'l> {
    fn new(old: &'l Listing<'l>, new: &'l Listing<'l>, aligned: &[(usize, usize)]) -> Self {
        let (forward, is_taken) =
            (vec![None; old.definitions.len()], vec![false; new.definitions.len()]);
        let mut renumbering = Self { old, new, forward, is_taken };
        let defined = |listing: &Listing<'_>, lines: Range<usize>| -> Vec<usize> {
            let of_line = |line: usize| {
                let names = listing.lines[line].names.iter().copied();
                names.filter(move |&name| listing.definitions[name] == Some(line))
            };
            lines.flat_map(of_line).collect()
        };
        let lines = aligned.iter().map(|&(a, b)| (a..a + 1, b..b + 1));
        for (a, b) in lines.chain(gaps(aligned, old, new)) {
            let (a, b) = (defined(old, a), defined(new, b));
            // Where lines are rewritten into more or fewer, the last one computes the same value.
            let count = if a.len() == b.len() { a.len() } else { 1 };
            for (&a, &b) in a.iter().rev().zip(b.iter().rev()).take(count) {
                renumbering.bind(a, b);
            }
        }
        renumbering
    }

    fn bind(&mut self, old: usize, new: usize) {
        if self.forward[old].is_none() && !self.is_taken[new] {
            (self.forward[old], self.is_taken[new]) = (Some(new), true);
        }
    }

    /// Whether two aligned lines have the same operands.
    fn explains(&mut self, (old_line, new_line): (usize, usize)) -> bool {
        let (old, new) = (self.old, self.new);
        old.lines[old_line].names.iter().zip(&new.lines[new_line].names).all(|(&a, &b)| {
            // Metadata and attribute groups are defined outside the function.
            if old.definitions[a].is_none() && new.definitions[b].is_none() {
                self.bind(a, b);
            }
            self.forward[a] == Some(b)
        })
    }
}

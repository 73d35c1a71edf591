//! Random graphs against the definitions.

use super::*;

type Edges = [(u32, BlockId)];

/// The blocks that one or more edges lead to from `start`, taking only those that `may_take` allows.
fn reached(edges: &Edges, start: u32, may_take: impl Fn(u32, u32) -> bool) -> u32 {
    let mut set = 0_u32;
    for _ in 0..edges.len() {
        for &(from, BlockId(to)) in edges {
            if (from == start || set >> from & 1 == 1) && may_take(from, to) {
                set |= 1 << to;
            }
        }
    }
    set
}

fn graphs() -> impl Iterator<Item = (u32, Vec<(u32, BlockId)>)> {
    let mut random = fastrand::Rng::with_seed(7);
    (0..1500).map(move |_| {
        let count = random.u32(2..11);
        let edge = |_| (random.u32(..count), BlockId(random.u32(1..count)));
        let mut edges: Vec<_> = (0..count * 2).map(edge).collect();
        edges.sort();
        (count, edges)
    })
}

#[test]
fn a_dominator_is_on_every_path() {
    for (count, edges) in graphs() {
        let flow = Flow::from_edges(count as usize, &edges);
        let live = reached(&edges, 0, |_, _| true) | 1;
        for above in 0..count {
            let around = if above == 0 { 0 } else { reached(&edges, 0, |_, to| to != above) | 1 };
            for below in 0..count {
                let expected = (live & !around) >> below & 1 == 1;
                assert_eq!(flow.dominates(BlockId(above), BlockId(below)), expected, "{edges:?}");
            }
        }
    }
}

#[test]
fn a_loop_is_what_reaches_a_latch_without_the_header() {
    for (count, edges) in graphs() {
        let flow = Flow::from_edges(count as usize, &edges);
        for &header in flow.order() {
            let inside = |block: u32| flow.dominates(header, BlockId(block));
            let returns = |block: &BlockId| {
                reached(&edges, block.0, |from, _| inside(from)) >> header.0 & 1 == 1
            };
            let expected: Vec<_> = (0..count).map(BlockId).filter(returns).collect();
            let id = flow.loops.with_header(header);
            let mut listed = id.map_or(Vec::new(), |id| flow.loops.blocks(id).to_vec());
            listed.sort();
            assert_eq!(listed, expected, "{edges:?}");
            let contains = |block: &BlockId| id.is_some_and(|id| flow.loops.contains(id, *block));
            assert_eq!((0..count).map(BlockId).filter(contains).collect::<Vec<_>>(), expected);
        }
    }
}

#[test]
fn irreducible_flow_is_a_cycle_without_a_back_edge() {
    let mut marked = 0;
    for (count, edges) in graphs() {
        let flow = Flow::from_edges(count as usize, &edges);
        let is_forward = |from, to| !flow.dominates(BlockId(to), BlockId(from));
        for &block in flow.order() {
            let expected = reached(&edges, block.0, is_forward) >> block.0 & 1 == 1;
            assert_eq!(flow.loops.is_irreducible(block), expected, "{edges:?}");
            marked += usize::from(expected);
            for id in flow.loops.ids().filter(|&id| flow.loops.contains(id, block)) {
                let stays = |from, to| is_forward(from, to) && flow.loops.contains(id, BlockId(to));
                let repeats = reached(&edges, block.0, stays) >> block.0 & 1 == 1;
                assert!(!repeats || flow.loops[id].has_irreducible_flow, "{edges:?}");
            }
        }
    }
    assert!(marked > 100);
}

#[test]
fn deep_nests_need_no_stack() {
    let depth = 100_000;
    let mut edges: Vec<_> = (0..2 * depth).map(|block| (block, BlockId(block + 1))).collect();
    edges.extend((1..=depth).map(|level| (2 * depth + 1 - level, BlockId(level))));
    let flow = Flow::from_edges(2 * depth as usize + 1, &edges);
    let innermost = flow.loops.innermost(BlockId(depth)).unwrap();
    assert_eq!(flow.loops[innermost].depth, depth);
}

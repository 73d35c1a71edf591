//! Lengauer and Tarjan's algorithm, with path compression.

use super::{BlockId, Lists, NONE};

/// A depth-first search from the entry.
pub struct Search {
    pub post_order: Vec<BlockId>,
    pre_order: Vec<BlockId>,
    /// By block, its place in `pre_order`.
    numbers: Vec<u32>,
    /// By number, the number of its parent in the search.
    parents: Vec<u32>,
}

impl Search {
    pub fn new(count: usize, successors: &Lists<BlockId>) -> Self {
        let (mut pre_order, mut parents) = (Vec::with_capacity(count), Vec::with_capacity(count));
        let (mut post_order, mut numbers) = (Vec::with_capacity(count), vec![NONE; count]);
        pre_order.push(BlockId::ENTRY);
        parents.push(0);
        numbers[0] = 0;
        let mut stack = vec![(BlockId::ENTRY, successors[0].iter())];
        while let Some((block, rest)) = stack.last_mut() {
            match rest.find(|next| numbers[next.index()] == NONE) {
                Some(&next) => {
                    numbers[next.index()] = pre_order.len() as u32;
                    pre_order.push(next);
                    parents.push(numbers[block.index()]);
                    stack.push((next, successors[next.index()].iter()));
                }
                None => post_order.extend(stack.pop().map(|(block, _)| block)),
            }
        }
        Self { post_order, pre_order, numbers, parents }
    }
}

#[derive(Debug)]
pub struct Dominators {
    nodes: Vec<Node>,
}

/// A block's subtree is `size` neighbouring places from `start`.
#[derive(Clone, Copy, Debug)]
struct Node {
    parent: u32,
    start: u32,
    size: u32,
}

impl Dominators {
    pub fn new(search: &Search, predecessors: &Lists<BlockId>) -> Self {
        let immediate = immediate_dominators(search, predecessors);
        let mut sizes = vec![1; immediate.len()];
        for number in (1..immediate.len()).rev() {
            sizes[immediate[number] as usize] += sizes[number];
        }
        let mut nodes = vec![Node { parent: NONE, start: NONE, size: 0 }; search.numbers.len()];
        nodes[0] = Node { parent: NONE, start: 0, size: sizes[0] };
        let mut next_free = vec![1; immediate.len()];
        for (number, &above) in immediate.iter().enumerate().skip(1) {
            let (start, size) = (next_free[above as usize], sizes[number]);
            next_free[above as usize] += size;
            next_free[number] = start + 1;
            let parent = search.pre_order[above as usize].0;
            nodes[search.pre_order[number].index()] = Node { parent, start, size };
        }
        Self { nodes }
    }

    pub fn parent(&self, block: BlockId) -> Option<BlockId> {
        Some(BlockId(self.nodes[block.index()].parent)).filter(|parent| parent.0 != NONE)
    }

    pub fn position(&self, block: BlockId) -> u32 {
        self.nodes[block.index()].start
    }

    pub fn dominates(&self, above: BlockId, below: BlockId) -> bool {
        let (above, below) = (self.nodes[above.index()], self.nodes[below.index()]);
        below.start.wrapping_sub(above.start) < above.size
    }
}

/// The forest of the vertices seen so far, all by their numbers in the search.
struct Forest {
    vertices: Vec<Vertex>,
    path: Vec<usize>,
}

#[derive(Clone, Copy)]
struct Vertex {
    ancestor: Option<usize>,
    semi: usize,
    /// The vertex of least `semi` on the way to `ancestor`.
    best: usize,
    /// A linked list of the vertices whose semidominator this is.
    first_waiting: Option<usize>,
    next_waiting: Option<usize>,
}

impl Forest {
    fn best_above(&mut self, vertex: usize) -> usize {
        let mut top = vertex;
        while let Some(ancestor) = self.vertices[top].ancestor
            && self.vertices[ancestor].ancestor.is_some()
        {
            self.path.push(top);
            top = ancestor;
        }
        while let Some(below) = self.path.pop() {
            let Vertex { best, ancestor, .. } = self.vertices[top];
            if self.vertices[best].semi < self.vertices[self.vertices[below].best].semi {
                self.vertices[below].best = best;
            }
            self.vertices[below].ancestor = ancestor;
            top = below;
        }
        self.vertices[vertex].best
    }
}

fn immediate_dominators(search: &Search, predecessors: &Lists<BlockId>) -> Vec<u32> {
    let count = search.pre_order.len();
    let vertex =
        |n| Vertex { ancestor: None, semi: n, best: n, first_waiting: None, next_waiting: None };
    let mut forest = Forest { vertices: (0..count).map(vertex).collect(), path: Vec::new() };
    let mut immediate = vec![0; count];
    for number in (1..count).rev() {
        let mut semi = number;
        for from in &predecessors[search.pre_order[number].index()] {
            let best = forest.best_above(search.numbers[from.index()] as usize);
            semi = semi.min(forest.vertices[best].semi);
        }
        let parent = search.parents[number] as usize;
        let next_waiting = forest.vertices[semi].first_waiting.replace(number);
        let vertex = &mut forest.vertices[number];
        (vertex.semi, vertex.next_waiting, vertex.ancestor) = (semi, next_waiting, Some(parent));
        let mut waiting = forest.vertices[parent].first_waiting.take();
        while let Some(below) = waiting {
            let best = forest.best_above(below);
            let is_higher = forest.vertices[best].semi < forest.vertices[below].semi;
            immediate[below] = if is_higher { best } else { parent } as u32;
            waiting = forest.vertices[below].next_waiting;
        }
    }
    for number in 1..count {
        if immediate[number] as usize != forest.vertices[number].semi {
            immediate[number] = immediate[immediate[number] as usize];
        }
    }
    immediate
}

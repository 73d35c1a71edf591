//! Sample points, which refute nearly every wrong claim before a prover sees it.

use rustc_hash::FxHashMap;

use super::eval::Lanes;
use super::{Column, Input, Int, Term, Var, variables};

/// `POINTS` inputs, steered so that the facts hold at most of them.
pub struct Samples {
    facts: Vec<Term>,
    vars: Vec<(Var, Lanes)>,
    columns: FxHashMap<Term, Column>,
    next: usize,
}

impl Samples {
    /// Points for the variables of `terms` and `facts`: edge values, the constants in sight and
    /// their neighbours, equal and adjacent variables. The same arguments give the same points.
    pub fn new(facts: &[Term], terms: &[&Term]) -> Self {
        let mut rng = fastrand::Rng::with_seed(1);
        let vars = variables(facts.iter().chain(terms.iter().copied()))
            .into_iter()
            .map(|var| {
                let value = |_| Int::from_i128(var.width, (rng.i64(..) >> rng.u32(..64)).into());
                (var, Lanes::from_fn(var.width, value))
            })
            .collect();
        Self { facts: facts.to_vec(), vars, columns: FxHashMap::default(), next: 0 }
    }

    /// The points where all facts hold. Only these say anything.
    pub fn valid(&mut self) -> u64 {
        self.facts
            .clone()
            .iter()
            .fold(u64::MAX, |valid, fact| valid & self.column(fact).gives(true))
    }

    /// The values of any term; those of its subterms are kept too. A variable that `new` did not
    /// see is 0.
    pub fn column(&mut self, term: &Term) -> Column {
        let variable =
            |term: &Term| {
                let var = term.as_variable()?;
                let lanes = self.vars.iter().find(|entry| entry.0 == var);
                Some(lanes.map_or(Column::constant(Int::zero(var.width)), |e| {
                    Column::new(e.1.clone(), 0)
                }))
            };
        term.fold(&mut self.columns, variable, |term, args| {
            Column::apply(term.op(), term.flags(), term.width(), &args.iter().collect::<Vec<_>>())
        })
    }

    pub fn input(&self, point: usize) -> Input {
        self.vars.iter().map(|(var, lanes)| (*var, Some(lanes.get(point)))).collect()
    }

    /// Puts `input`, such as a counterexample, in place of one point. Older columns are then stale.
    pub fn add(&mut self, input: &Input) {
        self.next = (self.next + 63) % 64;
        for (var, lanes) in &mut self.vars {
            lanes.set(self.next, input.get(*var).unwrap_or(Int::zero(var.width)));
        }
        self.columns.clear();
    }

    /// A valid point at which `target` does not refine `source`.
    pub fn refute(&mut self, source: &Term, target: &Term) -> Option<Input> {
        let points = self.valid() & self.column(source).differs(&self.column(target));
        (points != 0).then(|| self.input(points.trailing_zeros() as usize))
    }
}

//! Seeded random terms over a few narrow variables, and every input for them.

use fastrand::Rng;

use crate::prove::bits::{
    BinOp, Column, Flags, Int, Op, POINTS, Pred, Sign, Term, UnOp, Var, variables,
};

pub struct Terms {
    pub rng: Rng,
    pub width: u32,
    /// The terms made so far, which later ones share.
    made: Vec<Term>,
    /// Which operators this run favours; questions on few kinds are more often true.
    operators: Vec<BinOp>,
}

impl Terms {
    pub fn new(seed: u64, width: u32, variables: u32) -> Self {
        let mut rng = Rng::with_seed(seed);
        let var = |number| Term::variable(Var { number, width, may_be_poison: number == 1 });
        let operators =
            (0..rng.usize(1..6)).map(|_| BinOp::ALL[rng.usize(..BinOp::ALL.len())]).collect();
        Self { rng, width, made: (0..variables).map(var).collect(), operators }
    }

    fn pick<T: Copy>(&mut self, items: &[T]) -> T {
        items[self.rng.usize(..items.len())]
    }

    fn some_of(&mut self, flags: Flags) -> Flags {
        flags.iter().filter(|_| self.rng.u8(..3) == 0).fold(Flags::NONE, |a, b| a | b)
    }

    fn constant(&mut self, width: u32) -> Term {
        let power = Int::power_of_two(width, self.rng.u32(..width));
        let (small, any) = (self.rng.i128(-3..9), self.rng.i128(..) >> self.rng.u32(..128));
        let [small, any] = [small, any].map(|value| Int::from_i128(width, value));
        Term::constant(self.pick(&[small, small, any, power, -power, power.offset(-1)]))
    }

    pub fn word(&mut self, width: u32, depth: u32) -> Term {
        if depth == 0 || self.rng.u8(..6) == 0 {
            let (index, sign) = (self.rng.usize(..self.made.len()), self.pick(&Sign::BOTH));
            return if self.rng.u8(..4) == 0 {
                self.constant(width)
            } else {
                self.made[index].resize(sign, width)
            };
        }
        let (a, b, sign) =
            (self.word(width, depth - 1), self.word(width, depth - 1), self.pick(&Sign::BOTH));
        let term = match self.rng.u8(..40) {
            0 | 1 => self.condition(depth - 1).select(&a, &b),
            2 => self.condition(depth - 1).branch(&a, &b),
            3 => a.min(sign, &b),
            4 => a.max(sign, &b),
            5 => Term::new(Op::Abs, self.some_of(Flags::MIN_POISON), width, &[&a]),
            6 => {
                let op = self.pick(&[BinOp::Add, BinOp::Sub, BinOp::Shl]);
                Term::new(Op::Saturating(op, sign), Flags::NONE, width, &[&a, &b])
            }
            7 | 8 => {
                let op = self.pick(&[UnOp::BitReverse, UnOp::Ctlz, UnOp::Cttz, UnOp::Ctpop]);
                a.unary(op, self.some_of(Flags::ZERO_POISON))
            }
            9 if width > 1 => Term::new(Op::ThreeWay(sign), Flags::NONE, width, &[&a, &b]),
            10 => {
                let op = self.pick(&[Op::FunnelLeft, Op::FunnelRight]);
                Term::new(op, Flags::NONE, width, &[&a, &b, &self.word(width, 0)])
            }
            11 => a.poison_unless(&self.condition(depth - 1)),
            12 => a.freeze(&b),
            13 | 14 if width <= self.width => {
                let wider = width + self.rng.u32(1..=width);
                self.word(wider, depth - 1).trunc(width, self.some_of(Flags::NUW | Flags::NSW))
            }
            15 | 16 if width > 1 => {
                let narrower = self.rng.u32(1..width);
                self.word(narrower, depth - 1).extend(sign, width, self.some_of(Flags::NNEG))
            }
            17 => a.add_signed_offset(&b),
            _ => {
                let op = self.operators[self.rng.usize(..self.operators.len())];
                a.binary(op, self.some_of(op.flags()), &b)
            }
        };
        self.made.push(term.clone());
        term
    }

    pub fn condition(&mut self, depth: u32) -> Term {
        let (a, b) = (self.word(self.width, depth), self.word(self.width, depth.saturating_sub(1)));
        match self.rng.u8(..20) {
            0..3 if depth > 0 => {
                let op = self.pick(&[BinOp::And, BinOp::Or, BinOp::Xor]);
                self.condition(depth - 1).binary(op, Flags::NONE, &self.condition(depth - 1))
            }
            3 if depth > 0 => {
                let [first, second] = [(); 2].map(|()| self.condition(depth - 1).holds());
                first.binary(BinOp::Or, Flags::NONE, &second)
            }
            4 => {
                let op = self.pick(&[BinOp::Add, BinOp::Sub, BinOp::Mul]);
                Term::new(Op::Overflows(op, self.pick(&Sign::BOTH)), Flags::NONE, 1, &[&a, &b])
            }
            5 => a.is_not_poison(),
            6 => a.compare(self.pick(&Pred::ALL), &b).with_flags(Flags::SAMESIGN),
            _ => a.compare(self.pick(&Pred::ALL), &b),
        }
    }
}

/// Calls `visit` with the columns of `terms`, on batches that together hold every input.
pub fn on_every_input(terms: &[&Term], mut visit: impl FnMut(&[Column])) {
    let vars = variables(terms.iter().copied());
    let count = |var: &Var| (1 << var.width) + usize::from(var.may_be_poison);
    for first in (0..vars.iter().map(count).product()).step_by(POINTS) {
        let variable = |term: &Term| {
            let var = term.as_variable()?;
            let stride: usize = vars.iter().take_while(|&&other| other != var).map(count).product();
            Some(Column::from_fn(var.width, |point| {
                let value = (first + point) / stride % count(&var);
                (value < 1 << var.width).then(|| Int::new(var.width, value as u64))
            }))
        };
        let mut done = Default::default();
        let mut column = |term: &Term| {
            term.fold(&mut done, variable, |term, args| {
                Column::apply(
                    term.op(),
                    term.flags(),
                    term.width(),
                    &args.iter().collect::<Vec<_>>(),
                )
            })
        };
        visit(&terms.iter().map(|term| column(term)).collect::<Vec<_>>());
    }
}

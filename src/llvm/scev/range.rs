//! The range of an expression, by interval arithmetic. It asks no prover.

use ethnum::I256;

use super::Evolution;
use super::expr::{Atom, Expr};
use crate::llvm::ir::{BlockId, ValueId};
use crate::prove::bits::{BinOp, Int, Sign};

/// Integers, of which one equals a value modulo its width.
type Interval = (I256, I256);

/// Bounds expressions by interval arithmetic.
pub(super) struct Intervals<'e>(pub &'e Evolution<'e>);

impl Intervals<'_> {
    /// The least and the greatest value; under the guards before a loop, if its header is given.
    pub fn range(&self, expr: &Expr, sign: Sign, header: Option<BlockId>) -> (Int, Int) {
        if let Some(constant) = expr.as_constant() {
            return (constant, constant);
        }
        let width = expr.width();
        let wrapped = self.interval(expr, header).and_then(|(low, high)| {
            let span = high.checked_sub(low)?.as_u256();
            let [low, high] = [low, high].map(|it| Int::from_u256(width, it.as_u256()));
            ((high - low).unsigned() == span && !high.less(sign, low)).then_some((low, high))
        });
        wrapped.unwrap_or((Int::least(width, sign), Int::greatest(width, sign)))
    }

    fn interval(&self, expr: &Expr, header: Option<BlockId>) -> Option<Interval> {
        expr.terms().iter().try_fold((I256::ZERO, I256::ZERO), |sum, term| {
            let mut product = (term.coefficient.signed(), term.coefficient.signed());
            for atom in &term.factors {
                let (low, high) = self.atom_interval(atom, expr.width(), header)?;
                let [a, b, c, d] =
                    [(product.0, low), (product.0, high), (product.1, low), (product.1, high)]
                        .map(|(x, y)| x.checked_mul(y));
                product = (a?.min(b?).min(c?).min(d?), a?.max(b?).max(c?).max(d?));
            }
            Some((sum.0.checked_add(product.0)?, sum.1.checked_add(product.1)?))
        })
    }

    fn atom_interval(&self, atom: &Atom, width: u32, header: Option<BlockId>) -> Option<Interval> {
        let range = |expr, sign| self.range(expr, sign, header);
        match atom {
            Atom::Value(value) => {
                let is_constant = self.0.function.constant(*value).is_some();
                let bounds = (!is_constant)
                    .then(|| self.0.facts.bounds(*value, self.place_for(*value, header)))
                    .flatten();
                let read = |sign| match &bounds {
                    Some(bounds) if bounds.width() == width => {
                        read((bounds.min(sign), bounds.max(sign)), sign)
                    }
                    _ => read((Int::least(width, sign), Int::greatest(width, sign)), sign),
                };
                Sign::BOTH.into_iter().filter_map(read).min_by_key(|(low, high)| *high - *low)
            }
            Atom::Truncated(x) => self.interval(x, header),
            Atom::Extended(sign, x) => read(range(x, *sign), *sign),
            Atom::Quotient(a, b) => {
                let (a, b) = (range(a, Sign::Unsigned), range(b, Sign::Unsigned));
                let divided = |a: Int, by: Int| a.binary(BinOp::UDiv, by.max(Int::one(width)));
                read((divided(a.0, b.1), divided(a.1, b.0)), Sign::Unsigned)
            }
            Atom::Extreme(kind, a, b) => {
                let (a, b) = (range(a, kind.sign), range(b, kind.sign));
                read((kind.of(a.0, b.0), kind.of(a.1, b.1)), kind.sign)
            }
            Atom::Steps(of, 1) => {
                let most = self.0.most_backedges(self.0.flow.loops.with_header(*of)?)?;
                read((Int::zero(most.width()), most), Sign::Unsigned)
            }
            Atom::Steps(..) => None,
        }
    }

    /// The start of the header, if the value is there by then; or else its own definition.
    fn place_for(&self, value: ValueId, header: Option<BlockId>) -> ValueId {
        let start = self.0.first_instruction(header.unwrap_or(BlockId::ENTRY));
        if self.0.view.is_available(value, start) { start } else { value }
    }
}

fn read((low, high): (Int, Int), sign: Sign) -> Option<Interval> {
    match sign {
        Sign::Signed => Some((low.signed(), high.signed())),
        Sign::Unsigned => Some((low.unsigned().try_into().ok()?, high.unsigned().try_into().ok()?)),
    }
}

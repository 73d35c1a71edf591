//! Constraints as the solver holds them, and what follows from one or two at a glance.

use std::cmp::Ordering;
use std::iter::{once, repeat_n};

use super::{Int, Linear};

/// The set of tagged constraints that something was derived from, by their order in the system.
#[derive(Clone, Debug, Default)]
pub(super) struct Origins {
    /// The first 64, which are all that most systems have.
    first: u64,
    later: Option<Box<[u64]>>,
}

impl Origins {
    pub fn of(index: usize) -> Self {
        let bit = 1 << (index % 64);
        match index / 64 {
            0 => Self { first: bit, later: None },
            word => Self { first: 0, later: Some(repeat_n(0, word - 1).chain([bit]).collect()) },
        }
    }

    fn later(&self) -> &[u64] {
        self.later.as_deref().unwrap_or_default()
    }

    pub fn add(&mut self, other: &Self) {
        self.first |= other.first;
        if let Some(more) = &other.later {
            let mut words = self.later.take().unwrap_or_default().into_vec();
            words.resize(words.len().max(more.len()), 0);
            words.iter_mut().zip(more).for_each(|(word, more)| *word |= more);
            self.later = Some(words.into());
        }
    }

    pub fn with(&self, other: &Self) -> Self {
        let mut both = self.clone();
        both.add(other);
        both
    }

    pub fn contains(&self, index: usize) -> bool {
        let word = once(&self.first).chain(self.later()).nth(index / 64);
        word.is_some_and(|word| word >> (index % 64) & 1 == 1)
    }

    fn count(&self) -> u32 {
        once(&self.first).chain(self.later()).map(|word| word.count_ones()).sum()
    }
}

/// `linear >= 0` or `linear == 0`.
#[derive(Clone, Debug)]
pub(super) struct Row {
    pub linear: Linear,
    pub is_equality: bool,
    pub origins: Origins,
}

impl Row {
    pub fn inequality(linear: Linear, origins: Origins) -> Self {
        Self { linear, is_equality: false, origins }
    }

    pub fn holds_at(&self, value: &Int) -> bool {
        if self.is_equality { value.is_zero() } else { !value.is_negative() }
    }

    /// Divides by the coefficients' common factor, rounding the constant down. False if no
    /// integers satisfy the row.
    fn tighten(&mut self) -> bool {
        let Linear { terms, constant } = &mut self.linear;
        if terms.iter().any(|term| term.1.is_unit()) {
            return true;
        }
        let factor = terms.iter().fold(Int::ZERO, |factor, term| factor.gcd(&term.1));
        if factor.is_zero() {
            return self.holds_at(&self.linear.constant);
        }
        if self.is_equality && !constant.is_multiple_of(&factor) {
            return false;
        }
        terms.iter_mut().for_each(|term| term.1 = term.1.floor_div(&factor));
        *constant = constant.floor_div(&factor);
        true
    }

    fn is_downward(&self) -> bool {
        self.linear.terms[0].1.is_negative()
    }

    /// An order in which parallel and opposite rows are equal.
    #[inline(always)]
    fn compare_direction(&self, other: &Self) -> Ordering {
        let first = |row: &Self| row.linear.terms[0].0;
        first(self).cmp(&first(other)).then_with(|| self.compare_terms(other))
    }

    fn compare_terms(&self, other: &Self) -> Ordering {
        let (ours, theirs) = (&self.linear.terms, &other.linear.terms);
        let flips = (self.is_downward(), other.is_downward());
        for (a, b) in ours.iter().zip(theirs) {
            let order = a.0.cmp(&b.0).then_with(|| match flips {
                (false, false) => a.1.cmp(&b.1),
                (true, true) => b.1.cmp(&a.1),
                (false, true) => a.1.cmp(&-&b.1),
                (true, false) => (-&a.1).cmp(&b.1),
            });
            if order.is_ne() {
                return order;
            }
        }
        ours.len().cmp(&theirs.len())
    }

    /// For two opposite inequalities, the greatest value that they leave to either.
    #[inline]
    pub fn width_to(&self, other: &Self) -> Option<Int> {
        (self.is_downward() != other.is_downward() && self.compare_direction(other).is_eq())
            .then(|| &self.linear.constant + &other.linear.constant)
    }
}

/// Tightens each row and drops those without variables; or finds one that cannot hold.
pub(super) fn tighten_all(rows: &mut Vec<Row>) -> Result<(), Origins> {
    let mut has_constant_row = false;
    for row in rows.iter_mut() {
        if !row.tighten() {
            return Err(row.origins.clone());
        }
        has_constant_row |= row.linear.terms.is_empty();
    }
    if has_constant_row {
        rows.retain(|row| !row.linear.terms.is_empty());
    }
    Ok(())
}

/// Of parallel inequalities keeps the strongest, and leaves opposite ones side by side. Two that
/// meet become an equality; two that cross are a conflict.
pub(super) fn merge_parallel(rows: &mut Vec<Row>) -> Result<(), Origins> {
    rows.sort_unstable_by(|a, b| {
        a.compare_direction(b)
            .then_with(|| a.is_downward().cmp(&b.is_downward()))
            .then_with(|| a.linear.constant.cmp(&b.linear.constant))
            .then_with(|| a.origins.count().cmp(&b.origins.count()))
    });
    rows.dedup_by(|next, kept| next.linear.terms == kept.linear.terms);
    for index in 1..rows.len() {
        if let Some(width) = rows[index - 1].width_to(&rows[index])
            && !width.is_positive()
        {
            let origins = rows[index - 1].origins.with(&rows[index].origins);
            if width.is_negative() {
                return Err(origins);
            }
            rows[index].origins = origins;
            rows[index].is_equality = true;
        }
    }
    Ok(())
}

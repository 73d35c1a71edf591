//! The provers each have their own words for a value's bounds, and a hover may cite several provers.

use crate::report::{Piece, Reason};

/// Drops each reason that only bounds a value whose whole range a later one gives.
pub(super) fn drop_restated(reasons: &mut Vec<Reason>) {
    for position in (0..reasons.len()).rev() {
        let Some((name, _)) = bounded_value(&reasons[position]) else { continue };
        if reasons[position + 1..].iter().any(|it| bounded_value(it) == Some((name, true))) {
            reasons.remove(position);
        }
    }
}

/// The value of which a reason gives only bounds, such as `%i` in `0 <= %i < 8`, and whether those
/// are its whole range.
fn bounded_value(reason: &Reason) -> Option<(&str, bool)> {
    let (Piece::Code(code), rest) = reason.text.pieces().split_first()? else { return None };
    let is_bound = |word: &&str| matches!(*word, "<" | "<=") || word.parse::<i128>().is_ok();
    let mut others = code.split(' ').filter(|word| !is_bound(word));
    let name = others.next().filter(|_| others.next().is_none())?;
    match rest.first() {
        None => Some((name, code.matches('<').count() == 2)),
        Some(Piece::Words(words)) => [" is in ", " is at ", ", in steps"]
            .iter()
            .any(|it| words.starts_with(it))
            .then_some((name, true)),
        Some(Piece::Code(_)) => None,
    }
}

//! Ranges and known bits in words, for hovers and reasons alike.

use crate::prove::bits::{Bounds, Int, Sign};
use crate::report::{Prose, prose};

/// A run of equal bits is written out up to this length.
const LONGEST_RUN: usize = 16;

pub fn number_text(number: Int, sign: Sign) -> String {
    match sign {
        Sign::Unsigned => number.unsigned().to_string(),
        Sign::Signed => number.signed().to_string(),
    }
}

/// The readings of the bits in which the range says something, with their ends.
fn ranges(bounds: &Bounds) -> Vec<(Sign, String)> {
    let (full, ends) = (Bounds::full(bounds.width()), |bounds: &Bounds, sign| {
        (bounds.min(sign), bounds.max(sign))
    });
    let is_one_range = ends(bounds, Sign::Signed) == ends(bounds, Sign::Unsigned);
    let span = |sign| (bounds.max(sign) - bounds.min(sign)).unsigned();
    let mut signs = vec![Sign::Signed, Sign::Unsigned];
    signs.sort_by_key(|&sign| span(sign));
    signs.retain(|&sign| ends(bounds, sign) != ends(&full, sign));
    // A range across the other reading's wrap is the whole story if that one is far wider.
    signs.truncate(if is_one_range || span(Sign::Signed).abs_diff(span(Sign::Unsigned)) > 2 {
        1
    } else {
        2
    });
    let text = |sign| {
        format!(
            "[{}, {}]",
            number_text(bounds.min(sign), sign),
            number_text(bounds.max(sign), sign)
        )
    };
    signs.into_iter().map(|sign| (sign, text(sign))).collect()
}

/// Empty where the numbers themselves show how they are read.
fn reading(bounds: &Bounds, sign: Sign) -> &'static str {
    if sign == Sign::Unsigned && bounds.max(sign).is_negative() { "unsigned" } else { "" }
}

pub fn range_lines(name: &str, bounds: &Bounds) -> Vec<String> {
    if let Some(number) = bounds.as_constant() {
        return vec![format!("{name} = {number}")];
    }
    let line = |(sign, range)| match reading(bounds, sign) {
        "" => format!("{name} in {range}"),
        reading => format!("{name} in {range}  ; {reading}"),
    };
    ranges(bounds).into_iter().map(line).collect()
}

/// The bounds as one reason.
pub fn summary(name: &str, bounds: &Bounds) -> Prose {
    if let Some(number) = bounds.as_constant() {
        return prose!("`{}` is always `{}`", name, number);
    }
    let mut parts: Vec<_> = ranges(bounds)
        .into_iter()
        .map(|(sign, range)| match reading(bounds, sign) {
            "" => prose!("`{} in {}`", name, range),
            reading => prose!("`{} in {}` ({})", name, range, reading),
        })
        .collect();
    let known = bounds.zeros() | bounds.ones();
    if (!known).count_ones() < bounds.width() - (!known).leading_zeros() {
        let bits = bits_text(bounds);
        parts.push(if parts.is_empty() {
            prose!("`{}` has the bits `{}`", name, bits)
        } else {
            prose!("has the bits `{}`", bits)
        });
    }
    Prose::join(parts, " and ")
}

/// From the top, with `?` for a bit that is not known, and a long run as `0{24}`.
pub fn bits_text(bounds: &Bounds) -> String {
    let digit = |bit| match (bounds.zeros().bit(bit), bounds.ones().bit(bit)) {
        (true, _) => '0',
        (_, true) => '1',
        _ => '?',
    };
    let digits: Vec<char> = (0..bounds.width()).rev().map(digit).collect();
    let run = |run: &[char]| match run.len() {
        ..=LONGEST_RUN => run.iter().collect(),
        length => format!(" {}{{{length}}} ", run[0]),
    };
    let text: String = digits.chunk_by(|a, b| a == b).map(run).collect();
    text.split_whitespace().collect::<Vec<_>>().join(" ")
}

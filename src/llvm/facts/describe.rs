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

fn low_zeros(bounds: &Bounds) -> u32 {
    (!bounds.zeros()).trailing_zeros()
}

/// Whether its ranges leave out less than one value in 256.
pub fn is_nearly_full(bounds: &Bounds) -> bool {
    let span = |sign| bounds.max(sign) - bounds.min(sign);
    bounds.width() > 8 && Sign::BOTH.into_iter().all(|sign| (!span(sign)).leading_zeros() >= 8)
}

/// The readings of the bits in which the range says something, with their ends.
fn ranges(bounds: &Bounds) -> Vec<(Sign, String)> {
    let ends = |bounds: &Bounds, sign| (bounds.min(sign), bounds.max(sign));
    // Low zeros alone keep a value from the greatest of its type.
    let (width, zeros) = (bounds.width(), low_zeros(bounds));
    let widest =
        |sign| (Int::least(width, sign), Int::greatest(width, sign).lshr(zeros).shl(zeros));
    let is_one_range = ends(bounds, Sign::Signed) == ends(bounds, Sign::Unsigned);
    let span = |sign| (bounds.max(sign) - bounds.min(sign)).unsigned();
    let mut signs = vec![Sign::Signed, Sign::Unsigned];
    signs.sort_by_key(|&sign| span(sign));
    signs.retain(|&sign| ends(bounds, sign) != widest(sign));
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

/// The ranges if they are wanted, what the value is a multiple of, and the bits if they add to that.
pub fn lines(name: &str, bounds: &Bounds, with_ranges: bool) -> Vec<String> {
    if let Some(number) = bounds.as_constant() {
        return vec![format!("{name} = {number}")];
    }
    let (width, zeros) = (bounds.width(), low_zeros(bounds));
    let factor = Int::power_of_two(width, zeros).unsigned();
    let multiple = if zeros > 0 { format!(", a multiple of {factor}") } else { String::new() };
    let line = |(sign, range)| match reading(bounds, sign) {
        _ if width > 8 && (!(bounds.max(sign) - bounds.min(sign))).is_one() => {
            format!("{name} != {}", bounds.max(sign).offset(1))
        }
        "" => format!("{name} in {range}{multiple}"),
        reading => format!("{name} in {range}{multiple}  ; {reading}"),
    };
    let mut lines: Vec<_> = ranges(bounds).into_iter().filter(|_| with_ranges).map(line).collect();
    if lines.is_empty() && zeros > 0 {
        lines.push(format!("{name} is a multiple of {factor}"));
    }
    if has_telling_bits(bounds) {
        lines.push(format!("bits {}", bits_text(bounds)));
    }
    lines
}

/// Whether a bit is known that neither the range nor the low zeros give.
fn has_telling_bits(bounds: &Bounds) -> bool {
    let differing = bounds.min(Sign::Unsigned) ^ bounds.max(Sign::Unsigned);
    let varying = Int::low_mask(bounds.width(), bounds.width() - differing.leading_zeros());
    !((bounds.zeros() | bounds.ones()) & varying).lshr(low_zeros(bounds)).is_zero()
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
    let rest = match low_zeros(bounds) {
        _ if has_telling_bits(bounds) => Some(prose!("has the bits `{}`", bits_text(bounds))),
        0 => None,
        zeros => {
            Some(prose!("is a multiple of {}", Int::power_of_two(bounds.width(), zeros).unsigned()))
        }
    };
    let subject = if parts.is_empty() { prose!("`{}` ", name) } else { Prose::default() };
    parts.extend(rest.map(|rest| subject.then(rest)));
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

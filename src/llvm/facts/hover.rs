//! The hover's part on an integer's range and known bits.

use super::lower::is_within;
use super::why::number_text;
use super::{Facts, Purpose};
use crate::llvm::ir::Opcode;
use crate::llvm::view::Subject;
use crate::prove::bits::{Bounds, Sign};
use crate::report::{Block, Prose, prose};

/// A run of equal bits is written out up to this length.
const LONGEST_RUN: usize = 16;

/// An integer's range and known bits at a place.
pub fn hover(facts: &Facts<'_>, subject: Subject) -> Vec<Block> {
    blocks(facts, subject).unwrap_or_default()
}

fn blocks(facts: &Facts<'_>, subject: Subject) -> Option<Vec<Block>> {
    let function = facts.view.function;
    let Subject::Value { value, at } = subject else { return None };
    let (name, width) = (function.name(value), function.ty(value).scalar().width()?);
    let is_compare = function.opcode(value) == Some(Opcode::ICmp);
    if is_compare && (value == at || facts.result(value).is_some())
        || !facts.is_live(function[at].block)
    {
        return None;
    }
    let mut question = facts.at(at, Purpose::Decide);
    let term = question.value(value)?;
    let mut bounds = question.bounds(&term)?;
    if let Some(propagated) = facts.bounds(value, at) {
        bounds = bounds.meet(&propagated)?;
    }
    let Some(claim) = is_within(&term, &bounds) else {
        let text = prose!("Nothing is known here of the range or the bits of `{}`.", name);
        return (width > 1).then(|| vec![Block::Paragraph(text)]);
    };
    let mut lines = range_lines(&name, &bounds);
    if bounds.as_constant().is_none() && !(bounds.zeros() | bounds.ones()).is_zero() {
        lines.push(format!("bits {}", bits_text(&bounds)));
    }
    if function.ty(value).vector().is_some() {
        lines.push("; in every lane".into());
    }
    let mut reasons = question.prove(&claim).map_or(Vec::new(), |proved| proved.reasons(facts));
    reasons.retain(|reason| reason.text != summary(&name, &bounds));
    let why = (!reasons.is_empty()).then_some(Block::Reasons(reasons));
    Some([Block::Code(lines.join("\n"))].into_iter().chain(why).collect())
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

fn range_lines(name: &str, bounds: &Bounds) -> Vec<String> {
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
fn bits_text(bounds: &Bounds) -> String {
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

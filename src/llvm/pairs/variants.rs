//! A pair with one promise fewer or more. Each variant is written as text, read and checked, so what
//! is said of it holds of the very text that the user would get.

use super::Pair;
use crate::language::Context;
use crate::llvm::flags::text::{self, Word};
use crate::llvm::ir::{Flags, Function, Intrinsic, Parameter, ValueId};
use crate::llvm::read::{self, Kind, Lexer, Mode};
use crate::llvm::refine::Refinement;
use crate::llvm::view::Unit;
use crate::llvm::{Llvm, flags};
use crate::prove::Cap;
use crate::report::{Prose, prose};
use crate::text::{Edit, Span, apply_edits};

pub const VARIANTS: Cap = Cap::new(16, "variants of a pair that are checked");

const PARAMETER_PROMISES: [&str; 5] = ["noundef", "nonnull", "range", "align", "dereferenceable"];

/// A flag, an `assume` or an attribute of a parameter.
pub struct Promise<'a> {
    /// The instruction or the parameter.
    pub holder: ValueId,
    word: Word<'a>,
}

impl Promise<'_> {
    pub fn describe(&self, function: &Function) -> Prose {
        match function.arguments(self.holder) {
            [condition, ..] => prose!("the assumption of `{}`", function.name(*condition)),
            [] => prose!("`{}` on `{}`", self.word.text, function.name(self.holder)),
        }
    }

    /// Whether a promise of the other function is this one, on the same parameter or on an
    /// instruction that is written alike.
    fn is_twin(&self, own: &Function, other: &Self, others: &Function) -> bool {
        let holders = (own.instruction(self.holder), others.instruction(other.holder));
        self.word.text == other.word.text
            && match holders {
                (Some(a), Some(b)) => own.text[a.span] == others.text[b.span],
                (None, None) => self.holder == other.holder,
                _ => false,
            }
    }
}

/// In the order of the text.
pub fn promises(unit: &Unit) -> Vec<Promise<'_>> {
    let signature = unit.item.global().and_then(|global| global.signature());
    let Some((function, signature)) = unit.item.function().zip(signature) else {
        return Vec::new();
    };
    let of_parameters =
        function.parameters().zip(&signature.parameters).flat_map(|(holder, it)| {
            attributes(&function.text, it).into_iter().map(move |word| Promise { holder, word })
        });
    let assumptions = function.instructions().filter_map(|holder| {
        let word = Word::at(&function.text, function[holder].span);
        (function[holder].intrinsic()? == Intrinsic::Assume).then_some(Promise { holder, word })
    });
    let mut all: Vec<_> = of_parameters.chain(assumptions).chain(written_flags(function)).collect();
    all.sort_by_key(|promise| promise.word.span);
    all
}

fn written_flags(function: &Function) -> impl Iterator<Item = Promise<'_>> {
    let of = |holder| text::written(function, holder).map(move |word| Promise { holder, word });
    function.instructions().flat_map(of)
}

/// Each with its arguments.
fn attributes<'a>(text: &'a str, parameter: &Parameter) -> Vec<Word<'a>> {
    let Span { start, end } = parameter.span;
    let mut tokens = Lexer::new(&text[..end as usize], start as usize).all().peekable();
    let mut found = Vec::new();
    while let Some(first) = tokens.find(|it| PARAMETER_PROMISES.contains(&&text[it.span])) {
        let last = match tokens.next_if(|it| matches!(it.kind, Kind::Sign(b'(') | Kind::Integer)) {
            Some(open) if open.kind != Kind::Integer => {
                tokens.find(|it| it.kind == Kind::Sign(b')'))
            }
            number => number,
        };
        found.push(Word::at(text, last.map_or(first.span, |last| first.span.join(last.span))));
    }
    found
}

pub fn edited(unit: &Unit, edits: &[Edit]) -> Unit {
    Unit::new(read::read(apply_edits(&unit.item.text, edits).into(), Mode::Module).0)
}

impl Pair<'_> {
    /// The verdict without a promise of the source, and whether the target lost it too. A target
    /// that kept its copy would fail for that alone.
    pub(super) fn without(&self, promise: &Promise<'_>) -> Option<(Refinement, bool)> {
        let (source, target) = (self.source.item.function()?, self.target.item.function()?);
        let mut twins = promises(self.target);
        twins.retain(|other| promise.is_twin(source, other, target));
        let in_target: Vec<_> = twins.iter().map(|twin| twin.word.removal(&target.text)).collect();
        let source = edited(self.source, &[promise.word.removal(&source.text)]);
        Some((self.check_with(&source, &edited(self.target, &in_target)), !twins.is_empty()))
    }

    /// Flags that these instructions of the target could gain, all at once.
    pub(super) fn gains(&self, is_wanted: impl Fn(ValueId) -> bool) -> Vec<(ValueId, Flags)> {
        let Some(function) = self.target.item.function() else { return Vec::new() };
        let wanted = function.instructions().filter(|&value| is_wanted(value));
        let candidates =
            wanted.flat_map(|value| flags::missing(function, value).map(move |flag| (value, flag)));
        let (mut gains, mut edits) = (Vec::new(), Vec::new());
        for (value, flag) in VARIANTS.take(candidates) {
            edits.push(text::insertion(function, value, flag));
            if self.is_proved_with(&edits) {
                gains.push((value, flag));
            } else {
                edits.pop();
            }
        }
        gains
    }

    fn is_proved_with(&self, edits_of_target: &[Edit]) -> bool {
        let verdict = self.check_with(self.source, &edited(self.target, edits_of_target));
        matches!(verdict, Refinement::Proved(_))
    }
}

/// The title and the edits of an action that takes from a refuted target the few flags without
/// which it is proved.
pub fn without_flags(unit: &Unit, context: &Context<'_, Llvm>) -> Option<(String, Vec<Edit>)> {
    let pair = Pair::of(unit, context).filter(|pair| pair.is_seen_from_target)?;
    let function = unit.item.function()?;
    let flags: Vec<_> = written_flags(function).collect();
    let removals = |dropped: &[&Promise<'_>]| -> Vec<Edit> {
        dropped.iter().map(|flag| flag.word.removal(&function.text)).collect()
    };
    let mut dropped: Vec<_> = flags.iter().collect();
    if dropped.is_empty() || !pair.is_proved_with(&removals(&dropped)) {
        return None;
    }
    for kept in VARIANTS.take(&flags) {
        let fewer: Vec<_> =
            dropped.iter().copied().filter(|it| it.word.span != kept.word.span).collect();
        if !fewer.is_empty() && pair.is_proved_with(&removals(&fewer)) {
            dropped = fewer;
        }
    }
    let what = match dropped.len() {
        ..=3 => Prose::join(dropped.iter().map(|flag| flag.describe(function)), " and "),
        count => prose!("{} flags", count),
    };
    let title = format!("Drop {what}, so that it refines `{}`", super::name(pair.source));
    Some((title, removals(&dropped)))
}

//! The log of a pass pipeline as a list of dumps, and what each pass did to the functions in them.

mod banner;
mod diff;
mod history;
mod listing;

use std::collections::BTreeMap;
use std::sync::Arc;

use rustc_hash::FxHashMap;

pub use banner::{Banner, Moment, Remark, banners};
pub use diff::DiffLine;
pub use history::FunctionVersion;

use super::{LanguageId, Snapshot, parallel};
use crate::report::{Outline, SymbolKind};
use crate::text::{Span, after_colour_codes, demangled};
use listing::{Aliases, Listing};

const MODULE_ID: &str = "; ModuleID = ";

pub struct Dump<'a> {
    pub banner: Banner<'a>,
    /// From its banner to its last character.
    pub span: Span,
    /// Those in it, and those that it is the first whole module to lack.
    pub functions: Vec<FunctionDump<'a>>,
    /// What the compiler says by printing it, as `-print-changed` does.
    is_printed_as_changed: bool,
    /// Its function, if it is one function and no module around it.
    sole_function: Option<&'a str>,
}

pub struct FunctionDump<'a> {
    /// Without `@` and quotes.
    pub name: &'a str,
    pub change: Change,
    /// The banner of its previous dump.
    pub since: Option<Span>,
    /// The dumps since then that show only a part of it, such as a loop. Their passes may have made
    /// the change.
    pub partial_dumps: usize,
    old: Option<Printed<'a>>,
    new: Option<Printed<'a>>,
}

/// Of a dump's functions, the greatest is that of the dump.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Change {
    /// The dump holds no whole function.
    NotCompared,
    Unchanged,
    /// No earlier dump shows the function, or shows that it was absent.
    FirstSeen,
    Changed,
}

#[derive(Clone)]
struct Printed<'a> {
    text: &'a str,
    language: LanguageId,
    aliases: Arc<Aliases<'a>>,
}

impl LanguageId {
    /// The language that the first banner in `text` is for.
    pub fn of_log(text: &str) -> Option<Self> {
        banners(text).next().map(|banner| banner.language)
    }
}

impl Snapshot {
    pub fn is_log(&self) -> bool {
        LanguageId::of_log(self.source().text()) == Some(self.language())
    }

    /// Empty unless the document is a log.
    pub fn dumps(&self) -> Vec<Dump<'_>> {
        if self.is_log() {
            dumps(self.source().text(), &self.written_outline())
        } else {
            Vec::new()
        }
    }
}

/// Each banner that stands for a pass, with the span of its dump.
pub(super) fn spans(text: &str) -> Vec<(Banner<'_>, Span)> {
    let all: Vec<_> = banners(text).collect();
    let ends = all.iter().skip(1).map(|next| next.span.start).chain([text.len() as u32]);
    let passes = all.iter().zip(ends).filter(|(it, _)| it.remark != Some(Remark::Ignored));
    let with_span = |(&banner, end): (&Banner<'_>, u32)| {
        let Span { start, end: below } = banner.span;
        let body = &text[Span::new(below, end)];
        let body = &body[..output_start(body, banner.language).unwrap_or(body.len())];
        Span::new(start, below + body.trim_end().len() as u32)
    };
    passes.map(|pass| (*pass.0, with_span(pass))).collect()
}

/// Where the tool's own output begins, which follows the last dump without a banner.
fn output_start(dump: &str, language: LanguageId) -> Option<usize> {
    let mut at = dump.len() - dump.trim_start().len();
    if language == LanguageId::Llvm {
        return Some(at + memchr::memmem::find(&dump.as_bytes()[at..], b"\n; ModuleID = ")?);
    }
    let (mut has_operation, mut follows_blank) = (false, false);
    for line in dump[at..].split_inclusive('\n') {
        let is_alias = line.starts_with(['#', '!']);
        let is_module = line.starts_with("module") || line.starts_with("\"builtin.module\"");
        if has_operation && follows_blank && (is_alias || is_module) {
            return Some(at);
        }
        follows_blank = line.trim().is_empty();
        has_operation |= !is_alias && !follows_blank;
        at += line.len();
    }
    None
}

/// `outline` is that of the whole text.
pub(super) fn dumps<'a>(text: &'a str, outline: &[Outline]) -> Vec<Dump<'a>> {
    let mut entries = Vec::new();
    collect_functions(outline, &mut entries);
    let spans = spans(text);
    let prints_changes = spans.iter().any(|(banner, _)| {
        banner.moment == Moment::Start || banner.remark == Some(Remark::Unchanged)
    });
    let mut history = History::default();
    let mut dumps = Vec::new();
    for (banner, span) in spans {
        let body = &text[Span::new(banner.span.end, span.end)];
        let [from, to] =
            [span.start, span.end].map(|at| entries.partition_point(|it| it.name_span.start < at));
        let functions = printed_functions(text, banner.language, body, &entries[from..to]);
        let is_printed_as_changed = functions.is_empty()
            && banner.language == LanguageId::Llvm
            && (prints_changes && banner.moment == Moment::After && !body.is_empty()
                || is_diff(body));
        let is_whole_module = body.trim_start().starts_with(MODULE_ID);
        let is_partial = functions.is_empty() && !body.is_empty() && banner.moment == Moment::After;
        if is_partial && banner.remark.is_none() || banner.remark == Some(Remark::Deleted) {
            banner.functions().for_each(|name| history.note_partial_dump(name));
        }
        let sole_function = match &functions[..] {
            [(name, printed)] if !is_whole_module && !printed.text.starts_with(' ') => Some(*name),
            _ => None,
        };
        if banner.moment == Moment::Start {
            history = History::default();
        }
        let functions = history.follow(banner.span, functions, is_whole_module);
        dumps.push(Dump { banner, span, functions, is_printed_as_changed, sole_function });
    }
    let differences = parallel::map(&dumps, |dump| {
        dump.functions.iter().map(FunctionDump::differs).collect::<Vec<_>>()
    });
    let functions = dumps.iter_mut().flat_map(|dump| &mut dump.functions);
    for (function, _) in functions.zip(differences.concat()).filter(|(_, differs)| *differs) {
        function.change = Change::Changed;
    }
    dumps
}

fn collect_functions<'o>(outline: &'o [Outline], found: &mut Vec<&'o Outline>) {
    for entry in outline {
        match entry.kind {
            SymbolKind::Function => found.push(entry),
            _ => collect_functions(&entry.children, found),
        }
    }
}

fn printed_functions<'a>(
    text: &'a str,
    language: LanguageId,
    dump: &'a str,
    entries: &[&Outline],
) -> Vec<(&'a str, Printed<'a>)> {
    let aliases = Arc::new(if language == LanguageId::Mlir {
        Aliases::of_dump(dump)
    } else {
        <_>::default()
    });
    let is_definition = |entry: &&&Outline| !text[entry.span].starts_with("declare");
    let printed = |entry: &&Outline| {
        let before = text[..entry.span.start as usize].trim_end_matches([' ', '\t']);
        // A function's dump lacks the attribute groups, which this comment spells out.
        let above = before.trim_end().rfind(['\n', '\r']).map_or(0, |end| end + 1);
        let has_attributes = before[above..].starts_with("; Function Attrs: ");
        let start = if has_attributes { above } else { before.len() };
        let (written, aliases) = (&text[start..entry.span.end as usize], Arc::clone(&aliases));
        (bare_name(&text[entry.name_span]), Printed { text: written, language, aliases })
    };
    entries.iter().filter(is_definition).map(printed).collect()
}

/// Without `@` and quotes, as a banner writes it.
pub fn bare_name(name: &str) -> &str {
    name.strip_prefix('@').unwrap_or(name).trim_matches('"')
}

/// Whether a dump is in the form of `-print-changed=diff`.
fn is_diff(dump: &str) -> bool {
    dump.lines().any(|line| {
        let line = &line[after_colour_codes(line.as_bytes(), 0)..];
        line.starts_with("+  ") || line.starts_with("-  ")
    })
}

/// The last dump of each function.
#[derive(Default)]
struct History<'a> {
    /// By name, and by how many functions of that name stand before it in its dump.
    last: BTreeMap<(&'a str, usize), Last<'a>>,
    last_whole_module: Option<Span>,
}

struct Last<'a> {
    printed: Printed<'a>,
    banner: Span,
    partial_dumps: usize,
}

impl<'a> History<'a> {
    fn note_partial_dump(&mut self, name: &'a str) {
        self.last.entry((name, 0)).and_modify(|last| last.partial_dumps += 1);
    }

    /// Pairs each function with its previous dump. Their texts are compared later, in parallel.
    fn follow(
        &mut self,
        banner: Span,
        functions: Vec<(&'a str, Printed<'a>)>,
        is_whole_module: bool,
    ) -> Vec<FunctionDump<'a>> {
        let mut counts = FxHashMap::default();
        let mut followed = Vec::new();
        for (name, printed) in functions {
            let earlier = *counts.entry(name).and_modify(|count| *count += 1).or_insert(0);
            let now = Last { printed: printed.clone(), banner, partial_dumps: 0 };
            let last = self.last.insert((name, earlier), now);
            followed.push(self.paired(name, last, Some(printed)));
        }
        if is_whole_module {
            let gone: Vec<_> = self.last.extract_if(.., |_, last| last.banner != banner).collect();
            followed
                .extend(gone.into_iter().map(|(key, last)| self.paired(key.0, Some(last), None)));
            self.last_whole_module = Some(banner);
        }
        followed
    }

    fn paired(
        &self,
        name: &'a str,
        last: Option<Last<'a>>,
        new: Option<Printed<'a>>,
    ) -> FunctionDump<'a> {
        let since = last.as_ref().map(|last| last.banner).or(self.last_whole_module);
        let change = if since.is_some() { Change::Unchanged } else { Change::FirstSeen };
        let partial_dumps = last.as_ref().map_or(0, |last| last.partial_dumps);
        FunctionDump { name, change, since, partial_dumps, old: last.map(|it| it.printed), new }
    }
}

impl<'a> Printed<'a> {
    fn listing(&self) -> Listing<'a> {
        Listing::new(self.text, self.language, &self.aliases)
    }
}

impl<'a> FunctionDump<'a> {
    fn differs(&self) -> bool {
        match (&self.old, &self.new) {
            (Some(old), Some(new)) if old.text == new.text && old.aliases == new.aliases => false,
            (Some(old), Some(new)) => !old.listing().is_same_as(&new.listing()),
            _ => self.since.is_some(),
        }
    }

    /// Its name, demangled or else with `@`.
    pub fn title(&self) -> String {
        demangled(self.name).unwrap_or_else(|| format!("@{}", self.name))
    }

    /// Every line of this dump and of the previous one.
    pub fn diff(&self) -> Vec<DiffLine<'a>> {
        let [old, new] = [&self.old, &self.new].map(|printed| match printed {
            Some(printed) => printed.listing(),
            None => Listing { lines: Vec::new(), definitions: Vec::new() },
        });
        diff::diff(&old, &new)
    }
}

impl<'a> Dump<'a> {
    /// What the pass ran on: by the banner, or else the function that is the whole dump.
    pub fn unit(&self) -> Option<&'a str> {
        self.banner.unit.or(self.sole_function)
    }

    pub fn change(&self) -> Change {
        let printed = match self.banner.remark {
            Some(Remark::Unchanged) => Change::Unchanged,
            Some(Remark::Deleted) => Change::Changed,
            _ if self.is_printed_as_changed => Change::Changed,
            _ => Change::NotCompared,
        };
        self.functions.iter().map(|function| function.change).max().unwrap_or(printed)
    }

    /// Such as `after SROAPass on sum`, with the unit demangled.
    pub fn title(&self) -> String {
        let Some(unit) = self.unit() else { return self.banner.title() };
        let mut unit = unit.to_owned();
        for symbol in self.banner.functions().chain(self.sole_function) {
            unit = demangled(symbol).map_or(unit.clone(), |name| unit.replacen(symbol, &name, 1));
        }
        format!("{} on {unit}", self.banner.title())
    }

    /// Forgets the other functions, and says whether the dump is about a wanted one.
    pub fn narrow_to(&mut self, is_wanted: impl Fn(&str) -> bool) -> bool {
        self.functions.retain(|function| is_wanted(function.name));
        !self.functions.is_empty() || self.banner.functions().any(is_wanted)
    }

    /// The lines of a dump that is itself a diff, as under `-print-changed=diff`. Else it is empty.
    pub fn printed_diff(&self, text: &'a str) -> Vec<DiffLine<'a>> {
        let body = &text[Span::new(self.banner.span.end, self.span.end)];
        let line = |line: &'a str| {
            let line = line[after_colour_codes(line.as_bytes(), 0)..].split('\x1b').next()?;
            Some(match line.split_at_checked(1)? {
                ("+", rest) => DiffLine::Added(rest),
                ("-", rest) => DiffLine::Removed(rest),
                (" ", rest) => DiffLine::Kept(rest),
                _ => DiffLine::Kept(line),
            })
        };
        let is_printed = self.is_printed_as_changed && is_diff(body);
        if is_printed { body.lines().filter_map(line).collect() } else { Vec::new() }
    }

    /// The change in a few words.
    pub fn outcome(&self) -> String {
        const MOST_NAMED: usize = 3;
        let change = self.change();
        let concerned: Vec<_> = self.functions.iter().filter(|it| it.change == change).collect();
        let names = match concerned.len() {
            0 => String::new(),
            1 if self.unit() == Some(concerned[0].name) => String::new(),
            1..=MOST_NAMED => {
                let names: Vec<_> = concerned.iter().map(|it| format!(" {}", it.title())).collect();
                names.join(",")
            }
            count => format!(" {count} functions"),
        };
        let words = match change {
            Change::NotCompared => "not compared".to_owned(),
            Change::Unchanged if concerned.is_empty() || names.is_empty() => "unchanged".to_owned(),
            Change::Unchanged => "functions unchanged".to_owned(),
            Change::FirstSeen if names.is_empty() => "first dump".to_owned(),
            Change::FirstSeen => format!("first dump of{names}"),
            Change::Changed => match concerned.iter().map(|it| it.partial_dumps).max() {
                None | Some(0) => format!("changed{names}"),
                Some(1) => format!("changed{names}, here or in 1 earlier pass"),
                Some(count) => format!("changed{names}, here or in {count} earlier passes"),
            },
        };
        if self.banner.remark == Some(Remark::Failed) { format!("failed; {words}") } else { words }
    }
}

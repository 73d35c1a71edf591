//! One item's text and everything cached about it. Versions of a document share the items that
//! did not change, and the dumps of a log share those that are equal.

use std::cmp::Ordering;
use std::sync::{Arc, LazyLock, Mutex, MutexGuard, OnceLock, PoisonError};

use memchr::memmem::Finder;
use smallvec::SmallVec;

use super::job::{Turn, contained};
use crate::language::{Analysis, Conventions, Language, Summary};
use crate::prove::{Budget, Cap};
use crate::query::Held;
use crate::report::{Code, Finding, Scope, Symbol, TokenKind};
use crate::text::Span;

static SILENCE: LazyLock<Finder> = LazyLock::new(|| Finder::new("foldlens: off"));
static RUN_LINE: LazyLock<Finder> = LazyLock::new(|| Finder::new("RUN:"));

const SURROUNDINGS: Cap = Cap::new(32, "analyses that are kept of one item of a log");

pub struct Item<L: Language> {
    pub text: Arc<str>,
    pub state: L::State,
    pub conventions: Conventions,
    read: OnceLock<Read<L>>,
    exported: OnceLock<Vec<Symbol>>,
    cached: Mutex<Analyses<L>>,
    /// Taken while the item is analysed, so that two jobs don't both do it.
    pub(super) analysing: Turn,
}

pub struct Read<L: Language> {
    pub tree: L::Item,
    pub outside: Arc<Outside>,
}

/// All that the document's index is built from.
pub struct Outside {
    pub summary: Summary,
    pub interface: Arc<str>,
    pub has_run_line: bool,
    /// Where comments say `foldlens: off`.
    pub silences: Vec<u32>,
}

impl Outside {
    pub fn is_notable(&self) -> bool {
        self.has_run_line || !self.silences.is_empty() || !self.summary.errors.is_empty()
    }
}

/// The newest comes last. Only an item of a log has several, since its dumps may differ around it.
pub type Analyses<L> = SmallVec<[Cached<L>; 1]>;

/// An analysis, and what it rests on.
pub struct Cached<L: Language> {
    pub analysis: Arc<Analysis<L::Fix>>,
    pub budget: Budget,
    pub lookups: Vec<(Arc<str>, Option<Seen>)>,
    /// Whether the chunk was understood, if the analysis asked.
    pub understood: Option<bool>,
    /// The index's stamp and the item's place when the above last held.
    pub verified: (u64, usize),
    pub _answers: Vec<Held>,
}

/// What an analysis may have taken from another item.
#[derive(PartialEq, Eq)]
pub struct Seen {
    pub interface: Arc<str>,
    pub order: Ordering,
    /// A hash of the interfaces of the name's later definitions, if it has any.
    pub redefinitions: Option<u64>,
}

impl<L: Language> Item<L> {
    pub fn new(text: &str, state: L::State, conventions: &Conventions) -> Self {
        Self {
            text: text.into(),
            state,
            conventions: conventions.clone(),
            read: OnceLock::new(),
            exported: OnceLock::new(),
            cached: Mutex::default(),
            analysing: Turn::default(),
        }
    }

    pub fn is_read(&self) -> bool {
        self.read.get().is_some()
    }

    pub fn read(&self) -> &Read<L> {
        self.read.get_or_init(|| {
            contained(|| Read::new(self)).unwrap_or_else(|message| {
                let (tree, mut summary) = L::read("\n".into(), self.state, &self.conventions);
                summary.hides_definitions = true;
                summary.errors.push(self.failure(message));
                let outside = Outside {
                    summary,
                    interface: Arc::clone(&self.text),
                    has_run_line: false,
                    silences: Vec::new(),
                };
                Read { tree, outside: Arc::new(outside) }
            })
        })
    }

    pub fn tree(&self) -> &L::Item {
        &self.read().tree
    }

    pub fn summary(&self) -> &Summary {
        &self.read().outside.summary
    }

    pub fn is_unreadable(&self) -> bool {
        self.summary().errors.iter().any(|error| error.code.is_unreadable())
    }

    /// The module-level symbols that the item defines.
    pub fn exported(&self) -> &[Symbol] {
        self.exported.get_or_init(|| {
            if self.summary().defines.is_empty() {
                return Vec::new();
            }
            let names = L::outer_names(self.tree());
            let definitions = names.occurrences.iter().filter(|found| found.is_definition);
            let symbols = definitions.map(|found| &names.symbols[found.symbol as usize]);
            symbols.filter(|symbol| symbol.scope == Scope::Module).cloned().collect()
        })
    }

    pub fn cached(&self) -> MutexGuard<'_, Analyses<L>> {
        self.cached.lock().unwrap_or_else(PoisonError::into_inner)
    }

    pub fn keep(&self, analysis: Cached<L>) {
        let mut kept = self.cached();
        let has_room = L::is_in_log(self.state) && SURROUNDINGS.admits(kept.len() + 1);
        if !kept.is_empty() && !has_room {
            kept.remove(0);
        }
        kept.push(analysis);
    }

    /// A finding on the item's first line that is not blank.
    pub fn failure(&self, message: String) -> Finding {
        let code = self.text.trim_start();
        let start = self.text.len() - code.len();
        let length = code.find(['\r', '\n']).unwrap_or(code.len());
        Finding::new(Code::Internal, Span::from(start..start + length), message)
    }
}

impl<L: Language> Read<L> {
    fn new(Item { text, state, conventions, .. }: &Item<L>) -> Self {
        let (tree, summary) = L::read(Arc::clone(text), *state, conventions);
        let in_comments = |words: &Finder| -> Vec<u32> {
            if words.find(text.as_bytes()).is_none() {
                return Vec::new();
            }
            let comments = L::tokens(&tree).into_iter().filter(|t| t.kind == TokenKind::Comment);
            comments
                .filter_map(|t| Some(t.span.start + words.find(text[t.span].as_bytes())? as u32))
                .collect()
        };
        let interface = match &text[summary.interface] {
            whole if whole.len() == text.len() => Arc::clone(text),
            part => part.into(),
        };
        let outside = Outside {
            summary,
            interface,
            has_run_line: !in_comments(&RUN_LINE).is_empty(),
            silences: in_comments(&SILENCE),
        };
        Self { tree, outside: Arc::new(outside) }
    }
}

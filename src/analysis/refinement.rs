//! The pairs of functions in one document or two, and whether each target refines its source.

use super::job::{cancellable, contained};
use super::transitions::Transition;
use super::version::Version;
use super::view::View;
use super::{Cancel, Cancelled, Snapshot};
use crate::language::{Context, Module};
pub use crate::llvm::refine::{Counterexample, Refinement};
use crate::llvm::{Llvm, pairs};

/// A function of a document.
pub struct PairedFunction<'a> {
    pub name: String,
    pub(super) version: &'a Version<Llvm>,
    pub(super) item: usize,
    /// In the dump of a function, an item of the last dump of its whole module.
    pub(super) whole_module: Option<usize>,
}

pub struct Pair<'a> {
    pub source: PairedFunction<'a>,
    pub target: PairedFunction<'a>,
    /// In a log, what lies between the two dumps.
    pub transition: Option<Transition<'a>>,
}

impl Snapshot {
    pub(super) fn llvm(&self, command: &str) -> Result<&Version<Llvm>, String> {
        match self {
            Self::Llvm(version) => Ok(version),
            Self::Mlir(_) => Err(format!("`{command}` takes LLVM IR")),
        }
    }

    /// The functions with a body. Fails unless the document is one module of LLVM IR that reads.
    pub fn functions_to_pair(&self) -> Result<Vec<PairedFunction<'_>>, String> {
        let (version, never) = (self.llvm("prove")?, Cancel::default());
        let view = View::new(version, &never);
        let mut functions: Vec<PairedFunction<'_>> = Vec::new();
        for item in view.all() {
            let placed = view.item(item);
            if let Some(error) = placed.summary.errors.first() {
                let line = version.source.line_of(placed.start + error.span.start) + 1;
                return Err(format!("line {line}: {}", error.message));
            }
            let Some(name) = pairs::defined_function(placed.item) else { continue };
            if functions.first().is_some_and(|first| view.chunk(first.item) != view.chunk(item)) {
                return Err("this holds several dumps or modules, where one is expected".into());
            } else if !view.redefinitions(item, &name).is_empty() {
                return Err(format!("`{name}` is defined twice"));
            }
            functions.push(PairedFunction { name: name.into(), version, item, whole_module: None });
        }
        Ok(functions)
    }
}

impl PairedFunction<'_> {
    /// Fails with the first thing for which LLVM would refuse it.
    pub fn verify(&self) -> Result<(), String> {
        let never = Cancel::default();
        let view = View::new(self.version, &never);
        let placed = view.item(self.item);
        let context = Context::new(&view, self.item);
        let unread = placed.summary.errors.first().cloned();
        match unread.or_else(|| pairs::first_error(placed.item, &context)) {
            Some(error) => {
                let line = self.version.source.line_of(placed.start + error.span.start) + 1;
                Err(format!("line {line}: `{}` is not valid: {}", self.name, error.message))
            }
            None => Ok(()),
        }
    }

    /// Where its item begins in the document.
    pub fn start(&self) -> u32 {
        self.version.starts[self.item]
    }
}

impl<'a> Pair<'a> {
    /// Pairs `@src` with `@tgt`, and so for any ending of the two names.
    pub fn in_one(functions: Vec<PairedFunction<'a>>) -> Result<Vec<Self>, String> {
        let (sources, mut rest): (Vec<_>, Vec<_>) =
            functions.into_iter().partition(|it| pairs::target_of(&it.name).is_some());
        let mut found = Vec::new();
        for source in sources {
            let name = pairs::target_of(&source.name).unwrap_or_default();
            let position = rest.iter().position(|it| it.name == name);
            let position = position.ok_or_else(|| format!("`{}` has no `{name}`", source.name))?;
            found.push(Self { source, target: rest.remove(position), transition: None });
        }
        match rest.iter().find_map(|it| Some((it, pairs::source_of(&it.name)?))) {
            Some((target, name)) => Err(format!("`{}` has no `{name}`", target.name)),
            None if found.is_empty() => {
                Err("no pair: expected the functions `@src` and `@tgt`, or a log".into())
            }
            None => Ok(found),
        }
    }

    /// Pairs the functions that have the same name.
    pub fn by_name(
        sources: Vec<PairedFunction<'a>>,
        mut targets: Vec<PairedFunction<'a>>,
    ) -> Result<Vec<Self>, String> {
        let pair = |source: PairedFunction<'a>| {
            let target = targets.remove(targets.iter().position(|it| it.name == source.name)?);
            Some(Self { source, target, transition: None })
        };
        let pairs: Vec<Self> = sources.into_iter().filter_map(pair).collect();
        if pairs.is_empty() {
            Err("no pair: the two files define no function of the same name".into())
        } else {
            Ok(pairs)
        }
    }

    /// Fails if the signatures differ. A pair of a log never fails, since the others still count.
    pub fn check(&self, cancel: &Cancel) -> Result<Result<Refinement, String>, Cancelled> {
        cancellable(cancel, || match &self.transition {
            None => self.verdict(cancel),
            Some(transition) => {
                let are_valid = self.source.verify().and_then(|()| self.target.verify());
                let verdict = are_valid.and_then(|()| self.verdict(cancel));
                Ok(transition.judge(verdict.unwrap_or_else(Refinement::Unknown)))
            }
        })
    }

    fn verdict(&self, cancel: &Cancel) -> Result<Refinement, String> {
        let sides = [&self.source, &self.target];
        let views = sides.map(|side| View::new(side.version, cancel));
        let [old, new] = [0, 1]
            .map(|at| pairs::Completed { document: &views[at], whole: sides[at].whole_module });
        let contexts = [Context::new(&old, self.source.item), Context::new(&new, self.target.item)];
        let (source, target) = (old.item(self.source.item).item, new.item(self.target.item).item);
        let has_fragment = self.transition.as_ref().is_some_and(|it| it.has_fragment);
        let check = if has_fragment { pairs::check_fragments } else { pairs::check };
        contained(|| check((source, &contexts[0]), (target, &contexts[1])))
            .unwrap_or_else(|message| Ok(Refinement::Unknown(message)))
    }
}

//! The pairs of functions in one document or two, and whether each target refines its source.

use super::job::contained;
use super::version::Version;
use super::view::View;
use super::{Cancel, Snapshot};
use crate::language::{Context, Module};
pub use crate::llvm::refine::{Counterexample, Refinement};
use crate::llvm::{Llvm, refine};

/// A function of a document.
pub struct PairedFunction<'a> {
    pub name: String,
    version: &'a Version<Llvm>,
    item: usize,
}

pub struct Pair<'a> {
    pub source: PairedFunction<'a>,
    pub target: PairedFunction<'a>,
}

impl Snapshot {
    /// The functions with a body. Fails unless the document is one module of LLVM IR that reads.
    pub fn functions_to_pair(&self) -> Result<Vec<PairedFunction<'_>>, String> {
        let Self::Llvm(version) = self else { return Err("`prove` takes LLVM IR".into()) };
        let never = Cancel::default();
        let view = View::new(version, &never);
        let mut functions: Vec<PairedFunction<'_>> = Vec::new();
        for item in view.all() {
            let placed = view.item(item);
            if let Some(error) = placed.summary.errors.first() {
                let line = version.source.line_of(placed.start + error.span.start) + 1;
                return Err(format!("line {line}: {}", error.message));
            }
            let Some(name) = refine::defined_function(placed.item) else { continue };
            if functions.first().is_some_and(|first| view.chunk(first.item) != view.chunk(item)) {
                return Err("this holds several dumps or modules, and `prove` takes one".into());
            } else if !view.redefinitions(item, &name).is_empty() {
                return Err(format!("`{name}` is defined twice"));
            }
            functions.push(PairedFunction { name: name.into(), version, item });
        }
        Ok(functions)
    }
}

impl<'a> Pair<'a> {
    /// Pairs `@src` with `@tgt`, and so for any ending of the two names.
    pub fn in_one(functions: Vec<PairedFunction<'a>>) -> Result<Vec<Self>, String> {
        let (sources, mut rest): (Vec<_>, Vec<_>) =
            functions.into_iter().partition(|it| it.name.starts_with("@src"));
        let mut pairs = Vec::new();
        for source in sources {
            let name = refine::counterpart(&source.name, "@src", "@tgt").unwrap_or_default();
            let found = rest.iter().position(|it| it.name == name);
            let found = found.ok_or_else(|| format!("`{}` has no `{name}`", source.name))?;
            pairs.push(Self { source, target: rest.remove(found) });
        }
        match rest.iter().find_map(|it| Some((it, refine::counterpart(&it.name, "@tgt", "@src")?)))
        {
            Some((target, name)) => Err(format!("`{}` has no `{name}`", target.name)),
            None if pairs.is_empty() => {
                Err("no pair: expected the functions `@src` and `@tgt`".into())
            }
            None => Ok(pairs),
        }
    }

    /// Pairs the functions that have the same name.
    pub fn by_name(
        sources: Vec<PairedFunction<'a>>,
        mut targets: Vec<PairedFunction<'a>>,
    ) -> Result<Vec<Self>, String> {
        let pair = |source: PairedFunction<'a>| {
            let target = targets.remove(targets.iter().position(|it| it.name == source.name)?);
            Some(Self { source, target })
        };
        let pairs: Vec<Self> = sources.into_iter().filter_map(pair).collect();
        if pairs.is_empty() {
            Err("no pair: the two files define no function of the same name".into())
        } else {
            Ok(pairs)
        }
    }

    /// Fails if a function is not valid, or their signatures differ.
    pub fn check(&self) -> Result<Refinement, String> {
        let never = Cancel::default();
        let [old, new] = [&self.source, &self.target].map(|it| View::new(it.version, &never));
        let contexts = [Context::new(&old, self.source.item), Context::new(&new, self.target.item)];
        let (source, target) = (old.item(self.source.item).item, new.item(self.target.item).item);
        contained(|| refine::check((source, &contexts[0]), (target, &contexts[1])))
            .unwrap_or_else(|message| Ok(Refinement::Unknown(message)))
    }
}

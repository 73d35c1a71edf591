//! The elements that an access touches, whether they are in bounds, and its strides.

use super::Hoverer;
use super::structured::listed;
use super::values::Answer;
use crate::formula::Effort;
use crate::mlir::decide::{decided_mask, mask_reasons};
use crate::mlir::dialect::Semantics;
use crate::mlir::indexing::{
    Across, Axis, Escape, Footprint, Offsets, Reach, Requirements, Stride,
};
use crate::mlir::syntax::OpId;
use crate::report::{Prose, prose};

impl Hoverer<'_> {
    pub(super) fn access(&mut self, id: OpId, answer: &mut Answer) -> Option<()> {
        let footprint = self.view.knowledge.formulas.footprint(id)?;
        let formulas = &mut self.view.knowledge.formulas;
        let indices: Vec<_> = footprint.axes.iter().map(|axis| axis.index).collect();
        let Some(ends) = (0..indices.len())
            .map(|dimension| formulas.show_ends(&footprint, dimension))
            .collect::<Option<Vec<_>>>()
        else {
            answer.notes.push(prose!("It touches no element."));
            self.mask(id, answer);
            return Some(());
        };
        let (offsets, has_mask) = (formulas.offsets(&footprint), formulas.mask_of(id).is_some());
        let elements = match &offsets {
            Some(offsets) => self.behind_pointer(&footprint, offsets)?,
            None => self.elements(&footprint, &ends)?,
        };
        let mut mask = Answer::default();
        let is_masked = has_mask && self.mask(id, &mut mask).is_none();
        let strides = self.view.knowledge.formulas.strides(&footprint);
        let run = self.run(&footprint, strides.iter().any(|it| it.noun == "threads"));
        let parts: Vec<Prose> = self.verdict(&footprint).into_iter().chain(run).collect();
        let colon = if parts.is_empty() { Prose::default() } else { prose!(": ") };
        let end = if is_masked { prose!(", under a mask.") } else { prose!(".") };
        answer.notes.push(elements.then(colon).then(Prose::join(parts, "; ")).then(end));
        answer.notes.extend(mask.notes);
        answer.because(mask.reasons);
        match *self.body.semantics(id) {
            Semantics::Access(ref access) => self.indices(id, access, answer),
            Semantics::PointerAccess { pointer, .. } if offsets.is_none() => {
                let formulas = &mut self.view.knowledge.formulas;
                answer.details.extend(formulas.lane_formula(self.body.tree.value(pointer)));
            }
            _ => {}
        }
        let formulas = &mut self.view.knowledge.formulas;
        let length = formulas.contiguous_lanes(&footprint).or(run_length(&footprint));
        let alike = strides.chunk_by(|a, b| (a.noun, a.stride) == (b.noun, b.stride));
        answer.list.extend(alike.map(|alike| stride(alike, length)));
        answer.because(formulas.reasons(id, &indices));
        Some(())
    }

    /// Says so if the mask that an operation makes or applies is decided.
    pub(super) fn mask(&mut self, id: OpId, answer: &mut Answer) -> Option<()> {
        let owner = self.view.knowledge.formulas.mask_of(id).map_or(id, |it| it.0);
        let is_full = decided_mask(&mut self.view, owner)?;
        answer.notes.push(prose!("The mask is always {}.", if is_full { "full" } else { "empty" }));
        answer.because(mask_reasons(&mut self.view, owner));
        Some(())
    }

    /// Such as "`%x[%first..%first + 1023]`".
    fn behind_pointer(&self, footprint: &Footprint, offsets: &Offsets) -> Option<Prose> {
        let base = self.view.knowledge.formulas.show(footprint.pointer?)?;
        let mut words = prose!("`{}[{}]`", base, from_to(&offsets.ends));
        if !offsets.lanes.is_empty() {
            words = words.then(prose!(" in each lane `{}`", offsets.lanes.join(", ")));
        }
        Some(if offsets.may_wrap { words.then(prose!(", if no offset wraps")) } else { words })
    }

    /// Such as "`%A[0..79, 0..63]` of `127x255`".
    fn elements(&mut self, footprint: &Footprint, ends: &[[String; 2]]) -> Option<Prose> {
        let (id, tree, formulas) =
            (footprint.id, &self.body.tree, &mut self.view.knowledge.formulas);
        let indices: Vec<String> = ends.iter().map(from_to).collect();
        let size = |axis: &Axis| {
            let range = axis.size.and_then(|size| formulas.range(id, size, &[], Effort::Full));
            range.and_then(|it| it.interval.as_number()).map_or("?".into(), |it| it.to_string())
        };
        let sizes: Vec<String> = footprint.axes.iter().map(size).collect();
        Some(match self.body.semantics(id) {
            Semantics::Access(access) if sizes.is_empty() => {
                prose!("`{}[]`", tree.word(access.base))
            }
            Semantics::Access(access) => prose!(
                "`{}[{}]` of `{}`",
                tree.word(access.base),
                indices.join(", "),
                sizes.join("x")
            ),
            _ => prose!("`{}[{}]`", formulas.show(footprint.pointer?)?, indices.join(", ")),
        })
    }

    fn verdict(&mut self, footprint: &Footprint) -> Option<Prose> {
        let at = |escape: Escape| {
            let which = if footprint.axes.len() > 1 {
                format!(" in dimension {}", escape.dimension)
            } else {
                String::new()
            };
            let place = escape.place.iter().map(|it| prose!("`{}`", it));
            let word = if escape.place.is_empty() { "" } else { " at " };
            prose!("index ")
                .then(escape.index)
                .then(prose!("{}{}", which, word))
                .then(Prose::join(place, ", "))
        };
        let formulas = &mut self.view.knowledge.formulas;
        Some(match formulas.reach(footprint) {
            Some(Reach::Inside) => prose!("in bounds"),
            Some(Reach::Outside(escape)) => prose!("out of bounds, with ").then(at(escape)),
            Some(Reach::Padded(escape)) => {
                prose!("past its bounds, which is allowed here, with ").then(at(escape))
            }
            None if footprint.pointer.is_some() => return None,
            None if formulas.never_fits(footprint) => prose!("out of bounds whenever it runs"),
            None if let Some(all) = formulas.requirements(footprint) => in_bounds_if(&all),
            None => prose!("not proved to be in bounds"),
        })
    }

    /// Such as "4 contiguous `f32` a thread".
    fn run(&self, footprint: &Footprint, is_per_thread: bool) -> Option<Prose> {
        let Semantics::Access(access) = self.body.semantics(footprint.id) else { return None };
        let (element, length) = (self.body.type_at(access.base)?.element(), run_length(footprint)?);
        let all =
            footprint.axes.iter().try_fold(1_i128, |all, axis| all.checked_mul(axis.length?))?;
        let each = if is_per_thread { " a thread" } else { "" };
        let count = match (all.checked_div(length)?, length) {
            (1, 1) => return None,
            (1, _) => format!("{length} contiguous"),
            (_, 1) => format!("{all} separate"),
            (runs, _) => format!("{runs} runs of {length} contiguous"),
        };
        Some(prose!("{} `{}`{}", count, element, each))
    }
}

fn from_to([first, last]: &[String; 2]) -> String {
    if first == last { first.clone() } else { format!("{first}..{last}") }
}

fn in_bounds_if(all: &Requirements) -> Prose {
    if all.conditions.is_empty() {
        return prose!("in bounds");
    }
    let scope = match (all.are_for_kept_lanes, all.lanes.is_empty()) {
        (false, _) => Prose::default(),
        (true, true) => prose!(", or if the mask is empty"),
        (true, false) => prose!(" in each lane `{}` that is kept", all.lanes.join(", ")),
    };
    let conditions = all.conditions.iter().map(|it| prose!("`{}`", it)).collect();
    prose!("in bounds if ").then(listed(conditions)).then(scope)
}

/// How many elements that are neighbours in memory one run of the operation touches in a row.
fn run_length(footprint: &Footprint) -> Option<i128> {
    let mut length = 1_i128;
    for axis in footprint.axes.iter().rev() {
        if axis.pitch.map(i128::from) == Some(length) {
            length = length.checked_mul(axis.length?)?;
        }
    }
    let may_be_longer = |axis: &Axis| axis.pitch.is_none() && axis.length != Some(1);
    (length > 1 || !footprint.axes.iter().any(may_be_longer)).then_some(length)
}

/// Neighbours are contiguous where each begins after the `length` elements of the one before.
fn stride(alike: &[Across], length: Option<i128>) -> Prose {
    let across = &alike[0];
    let length = if across.noun == "lanes" { Some(1) } else { length };
    let names =
        Prose::join(alike.iter().flat_map(|it| &it.name).map(|it| prose!("`{}`", it)), ", ");
    let name = match across.name {
        Some(_) => prose!(" (").then(names).then(prose!(")")),
        None => Prose::default(),
    };
    let words = match across.stride {
        Stride::Elements { by, group } => {
            let kind = match by {
                0 if group.is_none() => "the same for all".into(),
                0 => "the same".into(),
                _ if Some(by) == length => "contiguous".into(),
                1 | -1 => format!("strided by {by} element"),
                _ => format!("strided by {by} elements"),
            };
            group.map_or(kind.clone(), |size| format!("{kind} within each group of {size}"))
        }
        Stride::Along { dimension, by } => format!("strided by {by} in dimension {dimension}"),
        Stride::Apart => "each has its own buffer".into(),
        Stride::Varies => "no fixed stride".into(),
    };
    prose!("across {}", across.noun).then(name).then(prose!(": {}", words))
}

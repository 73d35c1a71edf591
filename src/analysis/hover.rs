//! What is computed on demand from one item: hovers and facts.

use rustc_hash::FxHashSet;

use super::job::{cancellable, contained};
use super::version::Version;
use super::view::View;
use super::{Cancel, Cancelled, Snapshot, parallel};
use crate::language::{Context, Language};
use crate::report::{Block, Fact, Hover, Place, prose};

impl Snapshot {
    /// Each reason's text ends in its line.
    pub fn hover(&self, offset: u32, cancel: &Cancel) -> Result<Option<Hover>, Cancelled> {
        with_version!(self, version => cancellable(cancel, || hover(version, cancel, offset)))
    }

    /// In the order of the items, each with its line, from 1, in place of its offset.
    pub fn facts(&self) -> Vec<Fact> {
        let never = Cancel::default();
        with_version!(self, version => facts(&View::new(version, &never)))
    }
}

fn hover<L: Language>(whole: &Version<L>, cancel: &Cancel, offset: u32) -> Option<Hover> {
    let dump = whole.unread_dump(offset);
    let (version, origin) = dump.as_ref().map_or((whole, 0), |(dump, start)| (dump, *start));
    let view = View::new(version, cancel);
    let index = version.item_at(offset - origin)?;
    let start = origin + version.starts[index];
    let _logged = view.logging(index);
    let context = Context::new(&view, index);
    let mut hover = L::hover(version.items[index].tree(), &context, offset - start)?;
    hover.span = hover.span.shifted(start);
    for block in &mut hover.blocks {
        let Block::Reasons(reasons) = block else { continue };
        for reason in reasons.iter_mut() {
            let Some(span) = view.locate(index, &reason.place) else { continue };
            let span = span.shifted(origin);
            let line = whole.source.line_of(span.start) + 1;
            reason.place = Place::Span(span);
            reason.text = std::mem::take(&mut reason.text).then(prose!(" (line {})", line));
        }
        // Two facts of one line may read alike.
        let mut said = FxHashSet::default();
        reasons.retain(|reason| said.insert(reason.text.to_string()));
    }
    Some(hover)
}

fn facts<L: Language>(view: &View<'_, L>) -> Vec<Fact> {
    let version = view.version;
    let of_item = |&index: &usize| {
        let _logged = view.logging(index);
        let context = Context::new(view, index);
        let facts = contained(|| L::facts(version.items[index].tree(), &context));
        let mut facts = facts.unwrap_or_default();
        for offset in facts.iter_mut().filter_map(Fact::offset_mut) {
            *offset = version.source.line_of(version.starts[index] + *offset) + 1;
        }
        facts
    };
    parallel::map(&view.all().collect::<Vec<_>>(), of_item).into_iter().flatten().collect()
}

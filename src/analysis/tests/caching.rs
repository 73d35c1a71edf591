use std::sync::Arc;
use std::sync::atomic::Ordering::Relaxed;

use super::toy::Toy;
use crate::analysis::job::cancellable;
use crate::analysis::version::Version;
use crate::analysis::view::View;
use crate::analysis::{Cancel, Document, LanguageId, Settings};
use crate::prove::Budget;
use crate::report::Code;
use crate::text::Span;
use crate::text::limits::DOCUMENT_BYTES;

struct Fixture(Version<Toy>);

impl Fixture {
    fn new(text: &str) -> Self {
        let fixture = Self(Version::new(text.into(), Arc::default()));
        fixture.messages();
        fixture
    }

    fn edit(&mut self, old: &str, new: &str) -> Vec<String> {
        let start = self.0.source.text().find(old).unwrap();
        self.0.edit(Span::from(start..start + old.len()), new);
        self.messages()
    }

    fn messages(&self) -> Vec<String> {
        let never = Cancel::default();
        let view = View::new(&self.0, &never);
        let analyses = view.findings(&|_, _| {});
        let errors = self.0.items.iter().flat_map(|item| &item.summary().errors);
        let findings =
            analyses.iter().flat_map(|found| &found.1.entries).map(|entry| &entry.finding);
        errors.chain(findings).map(|finding| finding.message.clone()).collect()
    }

    /// How often each item was analysed since the last call.
    fn analysed(&self) -> Vec<usize> {
        self.0.items.iter().map(|item| item.tree().analyses.swap(0, Relaxed)).collect()
    }

    fn computed(&self) -> usize {
        self.0.items.iter().map(|item| item.tree().computations.swap(0, Relaxed)).sum()
    }
}

#[test]
fn an_edit_to_a_body_costs_one_item() {
    let mut fixture = Fixture::new("a | one\nb a\nc\n");
    fixture.analysed();
    fixture.edit("one", "two");
    assert_eq!(fixture.analysed(), [1, 0, 0]);
}

#[test]
fn an_edit_to_an_interface_costs_its_users_too() {
    let mut fixture = Fixture::new("a | one\nb a\nc\n");
    fixture.analysed();
    fixture.edit("a |", "a c |");
    assert_eq!(fixture.analysed(), [1, 1, 0]);
}

#[test]
fn a_new_item_costs_those_that_missed_its_name() {
    let mut fixture = Fixture::new("a\nb z\nc a\n");
    assert_eq!((fixture.messages(), fixture.analysed()), (vec!["z".into()], vec![1, 1, 1]));
    assert!(fixture.edit("a\n", "z\na\n").is_empty());
    assert_eq!(fixture.analysed(), [1, 0, 1, 0]);
}

#[test]
fn scopes_see_outward_and_chunks_see_nothing_of_each_other() {
    let fixture = Fixture::new("outer\n{\ninner outer\n}\nlater inner\n---\nlast outer\n");
    assert_eq!(fixture.messages(), ["inner", "outer"]);
}

#[test]
fn nothing_is_undefined_beside_an_item_that_is_not_understood() {
    let mut fixture = Fixture::new("a z\n?\n");
    assert!(fixture.messages().is_empty());
    assert_eq!(fixture.edit("?", "b"), ["z"]);
}

#[test]
fn another_budget_analyses_again() {
    let mut fixture = Fixture::new("a\n");
    fixture.analysed();
    fixture.0.settings = Arc::new(Settings { budget: Budget::percent(7), ..Settings::default() });
    fixture.messages();
    assert_eq!(fixture.analysed(), [1]);
}

#[test]
fn an_answer_is_shared_while_an_item_holds_it_and_no_longer() {
    let mut fixture = Fixture::new("a | same\nb | same\n");
    assert_eq!(fixture.computed(), 1);
    fixture.edit("a | same\nb | same\n", "c | same\n");
    assert_eq!(fixture.computed(), 0);
    fixture.edit(" | same", "");
    fixture.edit("c", "c | same");
    assert_eq!(fixture.computed(), 1);
}

#[test]
fn a_panic_costs_one_item() {
    let fixture = Fixture::new("a | unanalysable\nb z\n---\nunreadable\n");
    let failed = |cause| format!("foldlens failed on this item: {cause}");
    assert_eq!(
        fixture.messages(),
        [failed("the reader fails"), failed("the analysis fails"), "z".into()]
    );
}

#[test]
fn cancelled_work_stops_and_leaves_nothing_wrong_behind() {
    let fixture = Fixture(Version::new("a\nb z\n".into(), Arc::default()));
    let cancel = Cancel::default();
    let view = View::new(&fixture.0, &cancel);
    assert!(cancellable(&cancel, || view.analyses(view.all(), &|_, _| cancel.cancel())).is_err());
    assert_eq!(fixture.analysed(), [1, 0]);
    assert_eq!(fixture.messages(), ["z"]);
}

#[test]
fn an_edit_to_a_body_passes_over_the_items_without_findings() {
    let mut fixture = Fixture::new("a\nb z\nc\nd\ne | one\nf\ng\n");
    let mut unquiet_after = |old: &str, new: &str| {
        let start = fixture.0.source.text().find(old).unwrap();
        fixture.0.edit(Span::from(start..start + old.len()), new);
        View::new(&fixture.0, &Cancel::default()).unquiet()
    };
    assert_eq!(unquiet_after("one", "two"), [1, 3, 4]);
    assert_eq!(unquiet_after("two", "three"), [1, 3, 4]);
    assert_eq!(unquiet_after("e |", "z |"), [0, 1, 2, 3, 4, 5, 6]);
}

#[test]
fn a_document_can_pass_the_size_limit_and_come_back() {
    let text = "#a = affine_map<(d0) -> (d0 + 0)>\n".to_owned();
    let end = text.len();
    let mut document = Document::new(LanguageId::Mlir, text, Arc::default());
    let codes = |document: &Document| -> Vec<Code> {
        let found = document.snapshot().diagnostics(&Cancel::default(), &|_, _| {}).unwrap();
        found.iter().map(|found| found.code).collect()
    };
    assert_eq!(codes(&document), [Code::MapSimplifies]);
    document.edit(Span::from(end..end), &" ".repeat(DOCUMENT_BYTES));
    assert_eq!(codes(&document), [Code::Limit]);
    document.edit(Span::from(end..end + DOCUMENT_BYTES), "");
    assert_eq!(codes(&document), [Code::MapSimplifies]);
}

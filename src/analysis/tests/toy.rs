//! A language with one item a line, to test the caches apart from any reader.
//!
//! `a b c | body` defines `a` and looks up `b` and `c`; the body is outside its interface. `{`, `}`
//! and `---` open, close and begin a chunk.

use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};

use crate::language::{
    Analysis, Context, Conventions, Definition, Language, Module, Nesting, Summary,
};
use crate::report::{Code, Fact, Finding, Hover, Names, Outline, Symbol, Token};
use crate::text::{Edit, Span};

pub struct Toy;

pub struct Line {
    text: Arc<str>,
    pub analyses: AtomicUsize,
    pub computations: AtomicUsize,
}

impl Line {
    fn head(&self) -> &str {
        self.text.split(['|', '\n']).next().unwrap()
    }
}

impl Language for Toy {
    type State = ();
    type Item = Line;
    type Fix = ();

    fn split(rest: &str, (): ()) -> (usize, ()) {
        (rest.find('\n').map_or(rest.len(), |end| end + 1), ())
    }

    fn read(text: Arc<str>, (): (), _: &Conventions) -> (Line, Summary) {
        assert!(!text.contains("unreadable"), "the reader fails");
        let line = Line { text, analyses: 0.into(), computations: 0.into() };
        let name = line.head().split(' ').next().unwrap();
        let summary = Summary {
            nesting: match name {
                "{" => Nesting::Opens,
                "}" => Nesting::Closes,
                "---" => Nesting::NewChunk,
                _ => Nesting::Same,
            },
            defines: vec![Definition { name: name.into(), span: Span::from(0..name.len()) }],
            interface: Span::from(0..line.head().len()),
            hides_definitions: name == "?",
            ..Summary::default()
        };
        (line, summary)
    }

    fn analyse(line: &Line, context: &Context<'_, Self>) -> Analysis<()> {
        line.analyses.fetch_add(1, Ordering::Relaxed);
        assert!(!line.text.contains("unanalysable"), "the analysis fails");
        if let Some((_, body)) = line.text.split_once('|') {
            line.computations.fetch_add(context.queries().computes(body).into(), Ordering::Relaxed);
        }
        let mut analysis = Analysis::default();
        for name in line.head().split_whitespace().skip(1).filter(|name| context.is_undefined(name))
        {
            analysis.report(Finding::new(Code::UndefinedName, Span::at(0), name));
        }
        analysis
    }

    fn hover(_: &Line, _: &Context<'_, Self>, _: u32) -> Option<Hover> {
        None
    }
    fn facts(_: &Line, _: &Context<'_, Self>) -> Vec<Fact> {
        Vec::new()
    }
    fn edits(_: &dyn Module<Self>, _: &[(usize, &())]) -> Vec<Edit> {
        Vec::new()
    }
    fn names(_: &Line) -> Names {
        Names::default()
    }
    fn new_name(_: &Symbol, typed: &str) -> Result<Arc<str>, String> {
        Ok(typed.into())
    }
    fn rename(_: &Line, _: &Symbol, _: &[Span], _: &str) -> Vec<Edit> {
        Vec::new()
    }
    fn outline(_: &Line) -> Vec<Outline> {
        Vec::new()
    }
    fn folds(_: &Line) -> Vec<Span> {
        Vec::new()
    }
    fn tokens(_: &Line) -> Vec<Token> {
        Vec::new()
    }
}

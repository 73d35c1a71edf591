//! Reads the assembly of LLVM 14 to 22. It never fails: an error costs its own item.

mod attributes;
mod body;
mod calls;
mod chunks;
mod constants;
mod demangled;
mod floats;
mod globals;
mod instructions;
mod keywords;
mod lexer;
mod metadata;
mod orderings;
mod parser;
mod split;
mod statements;
mod types;
mod wanted;

use std::sync::{Arc, LazyLock};

use memchr::memmem::Finder;

pub use chunks::Mode;
pub use keywords::{ATOMIC_OPERATIONS, TYPES, is_calling_convention};
pub use lexer::{Kind, Lexer, after_line_break, line_end};
pub use split::split;
pub use types::is_type_word;
pub use wanted::{Wanted, wanted_after};

use super::ir::{
    DATA_LAYOUT, DataLayout, Entity, FRAGMENT, Flaw, INTERPOSITION, Item, TRIPLE, name,
};
use crate::language::{Definition, Nesting, Summary};
use crate::report::{Code, Reason};
use crate::text::Span;
use attributes::Until;
use chunks::Marker;
use parser::{Parsed, Parser};

/// What is known of an item before it is read to its end.
struct Heading {
    name: Span,
    interface: Span,
    /// The name of what a `target` line announces.
    target: Option<&'static str>,
}

pub fn read(text: Arc<str>, mode: Mode) -> (Item, Summary) {
    let marker = chunks::marker(&text, mode).map(|(marker, _)| marker);
    let (item, mut summary) = match marker {
        Some(marker) => {
            let hides_dependents = marker == Marker::Foreign && has_dependents(&text);
            (Item { hides_dependents, ..Item::without_entity(text) }, Summary::default())
        }
        None => read_entity(text, mode),
    };
    let begins_fragment = mode == Mode::AfterFragment || marker == Some(Marker::BeginsFragment);
    if begins_fragment || marker == Some(Marker::BeginsModule) {
        summary.nesting = Nesting::NewChunk;
        summary.entangles = mode == Mode::AfterFragment || chunks::may_be_comment(&item.text, mode);
    }
    if begins_fragment || marker == Some(Marker::EndsFragment) {
        summary.announces.push(FRAGMENT.into());
        summary.hides_definitions = true;
    }
    summary.hides_definitions |= marker == Some(Marker::Foreign);
    (item, summary)
}

fn read_entity(text: Arc<str>, mode: Mode) -> (Item, Summary) {
    let mut parser = Parser::new(&text);
    let start = parser.token.span.start;
    let mut heading =
        Heading { name: Span::at(start), interface: (0..text.len()).into(), target: None };
    let entity = parser.entity(&mut heading);
    let has_rest = entity.is_ok() && parser.token.kind != Kind::End;
    let is_cut_short = has_rest && !parser.token.starts_line;
    let mut entity = entity.unwrap_or(Entity::Other);
    // In a log, a message of the compiler may follow on any line.
    if is_cut_short || has_rest && mode != Mode::Log {
        let _ = parser.unexpected_rest::<()>();
    }
    let mut span = parser.since(start);
    while parser.token.kind != Kind::End {
        span.end = parser.bump().end;
    }
    match &mut entity {
        Entity::Global(_, Some(function)) => {
            function.text = Arc::clone(&text);
            if let Some(error) = parser.errors.first() {
                let is_syntax = error.code != Code::Invalid;
                let cause = if is_syntax { "has a syntax error" } else { "has an error" };
                function.flaws = vec![Flaw::doubt(error.span, cause)];
            }
        }
        _ if is_cut_short => entity = Entity::Other,
        _ => {}
    }

    let Heading { name, interface, target } = heading;
    let Parser {
        mut errors,
        remarks,
        references,
        constants,
        block_addresses,
        use_orders,
        has_typed_pointers,
        ..
    } = parser;
    if let Some(error) = errors.first_mut()
        && !name.is_empty()
        && text[span].starts_with("define")
    {
        error.reasons.push(Reason::not_analysed(&text, name));
    }
    let defined = name::canonical(&text[name]);
    let may_be_flag = matches!(entity, Entity::Metadata(_) | Entity::Other);
    let interposes = may_be_flag && allows_interposition(&text[span]);
    let announces = Vec::from_iter(target.or(interposes.then_some(INTERPOSITION)).map(Arc::from));
    let summary = Summary {
        defines: Vec::from_iter(
            (!defined.is_empty()).then(|| Definition { name: (*defined).into(), span: name }),
        ),
        may_repeat: name::may_repeat(&defined),
        announces,
        interface,
        hides_definitions: has_rest || !errors.is_empty() && name.is_empty() || defined == "@\"\"",
        errors,
        ..Summary::default()
    };
    let item = Item {
        entity,
        span,
        name,
        references: references.into(),
        constants: constants.into(),
        block_addresses: block_addresses.into(),
        use_orders: use_orders.into(),
        has_typed_pointers,
        has_errors: !summary.errors.is_empty(),
        hides_dependents: (has_rest || !summary.errors.is_empty()) && has_dependents(&text[span]),
        remarks: remarks.into(),
        text,
    };
    (item, summary)
}

fn has_dependents(code: &str) -> bool {
    code.contains("blockaddress") || code.contains("uselistorder")
}

/// Whether a node, even one that cannot be read, may set the module flag `SemanticInterposition`.
fn allows_interposition(code: &str) -> bool {
    static FLAG: LazyLock<Finder> = LazyLock::new(|| Finder::new("\"SemanticInterposition\""));
    FLAG.find(name::unescaped(code).as_bytes()).is_some()
        && !lexer::respaced(code).ends_with(" i32 0 }")
}

impl Parser<'_> {
    fn entity(&mut self, heading: &mut Heading) -> Parsed<Entity> {
        let kind = match self.token.kind {
            Kind::End => return Ok(Entity::Other),
            Kind::Word => return self.keyword_entity(heading),
            Kind::Assigned | Kind::Local | Kind::Global | Kind::Comdat => self.token.kind,
            Kind::Node | Kind::MetadataName | Kind::Summary => self.token.kind,
            _ => return self.unexpected_rest(),
        };
        heading.name = self.bump_definition();
        self.expect(b'=')?;
        Ok(match kind {
            Kind::Global => Entity::Global(self.variable()?, None),
            Kind::Node | Kind::MetadataName => Entity::Metadata(self.metadata_definition()?),
            Kind::Comdat => {
                self.expect_word("comdat")?;
                self.expect_kind(Kind::Word, "a selection kind such as `any`")?;
                Entity::Other
            }
            Kind::Summary => {
                heading.name = Span::at(heading.name.start);
                self.summary_entry().map(|()| Entity::Other)?
            }
            _ => {
                self.expect_word("type")?;
                Entity::Type(if self.eat_word("opaque") { None } else { Some(self.ty()?) })
            }
        })
    }

    fn keyword_entity(&mut self, heading: &mut Heading) -> Parsed<Entity> {
        let word = self.word();
        match word {
            "define" | "declare" => return self.function(heading),
            "uselistorder" | "uselistorder_bb" => return self.use_order().map(|()| Entity::Other),
            "attributes" | "target" | "module" | "source_filename" | "deplibs" => self.bump(),
            _ => return self.unexpected_rest(),
        };
        match word {
            "attributes" => return self.attribute_group(heading),
            "module" => self.expect_word("asm")?,
            "target" => {
                heading.target = Some(if self.word() == "triple" { TRIPLE } else { DATA_LAYOUT });
                if !matches!(self.word(), "triple" | "datalayout") {
                    return self.expected("`triple` or `datalayout`");
                }
                self.bump();
                self.expect(b'=')?;
            }
            _ => self.expect(b'=')?,
        }
        if word == "deplibs" && self.eat(b'[') {
            return self.list(b']', |parser| parser.string().map(drop)).map(|()| Entity::Other);
        }
        let contents = self.string()?;
        if contents.is_empty() && heading.target.is_some() {
            return Ok(Entity::EmptyTarget);
        }
        let layout = (heading.target == Some(DATA_LAYOUT))
            .then(|| DataLayout::parse(&name::unescaped(contents)))
            .flatten();
        Ok(layout.map_or(Entity::Other, |layout| Entity::DataLayout(Arc::new(layout))))
    }

    fn function(&mut self, heading: &mut Heading) -> Parsed<Entity> {
        let start = self.token.span.start;
        let (global, names) = self.header(&mut heading.name)?;
        let Some(signature) = global.signature().filter(|_| global.is_definition) else {
            return Ok(Entity::Global(global, None));
        };
        heading.interface = self.since(start);
        let mut function = self.function_body(&signature.parameters, &names);
        function.header = heading.interface;
        Ok(Entity::Global(global, Some(Box::new(function))))
    }

    fn attribute_group(&mut self, heading: &mut Heading) -> Parsed<Entity> {
        if self.token.kind != Kind::Group {
            return self.expected("a group such as `#0`");
        }
        heading.name = self.bump_definition();
        self.expect(b'=')?;
        self.expect(b'{')?;
        let attributes = self.attributes(Until::Anything)?;
        self.expect(b'}')?;
        Ok(Entity::AttributeGroup(Box::new(attributes)))
    }

    /// `^0 = gv: (...)` or `^1 = flags: 8`.
    fn summary_entry(&mut self) -> Parsed<()> {
        if self.token.kind == Kind::Word {
            self.bump();
            self.expect(b':')?;
        } else {
            self.expect_kind(Kind::Label, "a summary entry")?;
        }
        if self.at(b'(') {
            self.skip_parentheses()
        } else {
            self.expect_kind(Kind::Integer, "`(` or a number").map(drop)
        }
    }

    fn unexpected_rest<T>(&mut self) -> Parsed<T> {
        match self.token.kind {
            Kind::Unclosed => self.expected("a definition"),
            _ if !self.token.starts_line && !self.previous.is_empty() => {
                self.expected("the end of the line")
            }
            _ => self.expected_at(
                self.token.span,
                "a top-level entity such as `define`, `declare` or `@name =`",
            ),
        }
    }
}

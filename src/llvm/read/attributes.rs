//! Attributes, linkage, calling conventions: the open-ended words around a type or a name.

use super::constants::is_constant_word;
use super::keywords::{self, is_calling_convention, is_known_attribute};
use super::lexer::Kind;
use super::parser::{Parsed, Parser};
use super::types::is_type_word;
use crate::llvm::ir::{
    Attribute, Attributes, Linkage, Opcode, Type, UnnamedAddr, WrappedRange, name,
};
use crate::report::{Code, Finding};
use crate::text::Span;

/// LLVM's own limit, in bytes.
const GREATEST_ALIGNMENT: u64 = 1 << 32;

/// What an attribute asks of the type of its parameter or result.
pub enum Demand {
    Pointer,
    Integer,
    Scalar(Type),
}

fn demand(word: &str) -> Option<Demand> {
    match word {
        "signext" | "zeroext" => Some(Demand::Integer),
        "align"
        | "byref"
        | "byval"
        | "captures"
        | "dead_on_return"
        | "dead_on_unwind"
        | "dereferenceable"
        | "dereferenceable_or_null"
        | "inalloca"
        | "initializes"
        | "nest"
        | "noalias"
        | "nocapture"
        | "nonnull"
        | "readnone"
        | "readonly"
        | "sret"
        | "writable" => Some(Demand::Pointer),
        _ => None,
    }
}

/// What such words say of a global.
#[derive(Default)]
pub struct Modifiers {
    pub linkage: Option<Linkage>,
    pub unnamed_addr: Option<UnnamedAddr>,
    pub address_space: u32,
    pub is_dso_local: bool,
    pub is_externally_initialized: bool,
}

/// Where a list of attributes ends at a word that LLVM does not know. Valid text has none.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Until {
    Anything,
    /// Such a word that begins a line is the next instruction.
    NextLine,
    /// Such a word in the first column is the next item, half typed.
    FirstColumn,
}

const OLDER_MEMORY_WORDS: [&str; 6] = [
    "readnone",
    "readonly",
    "writeonly",
    "argmemonly",
    "inaccessiblememonly",
    "inaccessiblemem_or_argmemonly",
];

fn ends_attributes(word: &str) -> bool {
    matches!(
        word,
        "to" | "tail"
            | "musttail"
            | "notail"
            | "uselistorder"
            | "prefix"
            | "prologue"
            | "personality"
            | "global"
            | "constant"
            | "alias"
            | "ifunc"
            | "..."
    ) || is_type_word(word)
        || is_constant_word(word)
        || Opcode::from_word(word).is_some()
}

fn valueless_attribute(word: &str) -> Option<Attribute> {
    Some(match word {
        "noundef" => Attribute::NoUndef,
        "nonnull" => Attribute::NonNull,
        "noalias" => Attribute::NoAlias,
        "returned" => Attribute::Returned,
        "byval" | "inalloca" | "preallocated" => Attribute::ByValue,
        "noreturn" => Attribute::NoReturn,
        "nounwind" => Attribute::NoUnwind,
        "willreturn" => Attribute::WillReturn,
        "mustprogress" => Attribute::MustProgress,
        "returns_twice" => Attribute::ReturnsTwice,
        "null_pointer_is_valid" => Attribute::NullPointerIsValid,
        "readnone" => Attribute::ReadNone,
        "readonly" => Attribute::ReadOnly,
        "argmemonly" => Attribute::WritesOnlyArguments,
        "nosync" => Attribute::NoAcquire,
        "nocapture" => Attribute::NoCapture,
        _ => return None,
    })
}

impl Modifiers {
    fn add(&mut self, word: &str) {
        match word {
            "external" => self.linkage = Some(Linkage::External),
            "internal" | "private" => self.linkage = Some(Linkage::Local),
            "linkonce_odr" | "weak_odr" | "available_externally" => {
                self.linkage = Some(Linkage::Equivalent);
            }
            "linkonce" | "weak" | "common" => self.linkage = Some(Linkage::Interposable),
            "extern_weak" => self.linkage = Some(Linkage::ExternWeak),
            "appending" => self.linkage = Some(Linkage::Appending),
            "unnamed_addr" => self.unnamed_addr = Some(UnnamedAddr::Global),
            "local_unnamed_addr" => self.unnamed_addr = Some(UnnamedAddr::Local),
            "dso_local" | "hidden" | "protected" => self.is_dso_local = true,
            "externally_initialized" => self.is_externally_initialized = true,
            _ => {}
        }
    }
}

impl Parser<'_> {
    pub fn attributes(&mut self, until: Until) -> Parsed<Attributes> {
        let mut attributes = Attributes::default();
        self.modifiers(&mut attributes, &mut Modifiers::default(), until)?;
        Ok(attributes)
    }

    pub fn modifiers(
        &mut self,
        attributes: &mut Attributes,
        modifiers: &mut Modifiers,
        until: Until,
    ) -> Parsed<()> {
        self.demands.clear();
        loop {
            match self.token.kind {
                Kind::Group => {
                    let span = self.bump();
                    attributes.groups.extend(self.source(span)[1..].parse::<u32>());
                }
                Kind::String => {
                    if name::unescaped(self.string()?) == "null-pointer-is-valid" {
                        attributes.add(Attribute::NullPointerIsValid);
                    }
                    if self.eat(b'=') {
                        self.string()?;
                    }
                }
                Kind::Word if self.is_attribute(until) => self.attribute(attributes, modifiers)?,
                _ => return Ok(()),
            }
        }
    }

    fn is_attribute(&self, until: Until) -> bool {
        let (word, start) = (self.word(), self.token.span.start as usize);
        let is_beyond = self.token.starts_line
            && match until {
                Until::Anything => false,
                Until::NextLine => true,
                Until::FirstColumn => self.text[..start].ends_with(['\n', '\r']),
            };
        valueless_attribute(word).is_some()
            || !ends_attributes(word) && (!is_beyond || is_known_attribute(word))
    }

    fn attribute(&mut self, attributes: &mut Attributes, modifiers: &mut Modifiers) -> Parsed<()> {
        let word = self.word();
        let span = self.bump();
        self.demands.extend(demand(word).map(|demand| (span, demand)));
        match word {
            "align" => attributes.align = self.alignment()?,
            "dereferenceable" => attributes.dereferenceable = self.bytes_in_parentheses()?,
            "dereferenceable_or_null" => {
                attributes.dereferenceable_or_null = self.bytes_in_parentheses()?;
            }
            "addrspace" => modifiers.address_space = self.address_space()?,
            "range" => {
                (attributes.range, self.needs_llvm_17) = (self.range()?.map(Box::new), true);
                if attributes.range.is_none() {
                    attributes.add(Attribute::OpaquePromise);
                }
            }
            "captures" | "initializes" | "nofpclass" => {
                self.needs_llvm_17 = true;
                if word == "nofpclass" {
                    attributes.add(Attribute::OpaquePromise);
                }
                let start = self.token.span.start;
                self.skip_parentheses()?;
                if word == "captures" && self.source(self.since(start)) == "(none)" {
                    attributes.add(Attribute::NoCapture);
                }
            }
            "writeonly" => attributes.add(Attribute::MayWrite),
            "vscale_range" => attributes.vscale_range = self.vscale_range()?,
            "memory" => self.memory(attributes)?,
            "cc" => _ = self.number::<u32>("a calling convention")?,
            // Alone, it means the comdat with the global's own name.
            "comdat" if !self.at(b'(') => self.references.push(Span::at(span.end)),
            _ => {
                match valueless_attribute(word) {
                    Some(attribute) => attributes.add(attribute),
                    None if is_known_attribute(word) => modifiers.add(word),
                    None => {
                        attributes.add(Attribute::Unknown);
                        if !is_calling_convention(word) {
                            let known = keywords::modifiers().chain(keywords::TYPES);
                            self.unknown_word(span, "attribute", known);
                        }
                    }
                }
                if self.at(b'(') {
                    self.skip_parentheses()?;
                } else if self.eat(b'=') {
                    self.number::<u64>("a number")?;
                }
            }
        }
        if OLDER_MEMORY_WORDS.contains(&word) {
            attributes.add(Attribute::OlderMemoryWord);
        }
        if attributes.has(Attribute::ReadNone) {
            attributes.add(Attribute::ReadOnly);
        }
        Ok(())
    }

    /// What follows `align`.
    pub fn alignment(&mut self) -> Parsed<u64> {
        self.eat(b'=');
        let start = self.token.span.start;
        let bytes =
            if self.at(b'(') { self.bytes_in_parentheses()? } else { self.number("an alignment")? };
        if bytes.is_power_of_two() && bytes <= GREATEST_ALIGNMENT {
            return Ok(bytes);
        }
        let message =
            format!("expected an alignment that is a power of two up to 2^32, found `{bytes}`");
        self.remarks.push(Finding::new(Code::Invalid, self.since(start), message));
        Ok(0)
    }

    /// Reports those of the attributes that were read last which a value of this type cannot have.
    pub fn check_attributes(&mut self, ty: &Type) {
        // A named type may stand for any other.
        if !matches!(ty.scalar(), Type::Int(_) | Type::Float(_) | Type::Pointer(_)) {
            return;
        }
        for (span, demand) in &self.demands {
            let wanted = match demand {
                Demand::Pointer if ty.scalar().address_space().is_none() => "a pointer".into(),
                Demand::Integer if ty.scalar().width().is_none() => "an integer".into(),
                Demand::Scalar(scalar) if scalar != ty.scalar() => format!("`{scalar}`"),
                _ => continue,
            };
            let message = format!("expected {wanted} for `{}`, found `{ty}`", &self.text[*span]);
            self.remarks.push(Finding::new(Code::Invalid, *span, message));
        }
    }

    fn bytes_in_parentheses(&mut self) -> Parsed<u64> {
        self.expect(b'(')?;
        let bytes = self.number("a number of bytes")?;
        self.expect(b')')?;
        Ok(bytes)
    }

    fn range(&mut self) -> Parsed<Option<WrappedRange>> {
        let word = self.previous;
        self.expect(b'(')?;
        let start = self.typed_constant()?;
        self.demands.extend(start.ty.width().map(|_| (word, Demand::Scalar(start.ty.clone()))));
        self.expect(b',')?;
        let end = self.constant(&start.ty)?;
        self.expect(b')')?;
        Ok(WrappedRange::between(&start, &end))
    }

    fn vscale_range(&mut self) -> Parsed<(u32, u32)> {
        self.expect(b'(')?;
        let least = self.number("a number")?;
        let greatest = if self.eat(b',') { self.number("a number")? } else { least };
        self.expect(b')')?;
        Ok((least, greatest))
    }

    fn memory(&mut self, attributes: &mut Attributes) -> Parsed<()> {
        let (mut reads, mut writes, mut writes_elsewhere) = (false, false, false);
        self.expect(b'(')?;
        self.list(b')', |parser| {
            let location = parser.source(parser.token.span).trim_end_matches(':');
            let is_elsewhere = !matches!(location, "argmem" | "inaccessiblemem");
            if parser.token.kind == Kind::Label {
                parser.bump();
            } else if parser.peek().kind == Kind::Sign(b':') {
                parser.bump();
                parser.bump();
            }
            reads |= !matches!(parser.word(), "none" | "write");
            let is_write = !matches!(parser.word(), "none" | "read");
            writes |= is_write;
            writes_elsewhere |= is_write && is_elsewhere;
            parser.expect_kind(Kind::Word, "`none`, `read`, `write` or `readwrite`").map(drop)
        })?;
        attributes.add(Attribute::Memory);
        if !reads {
            attributes.add(Attribute::NoAcquire);
        }
        match (reads, writes) {
            (false, false) => attributes.add(Attribute::ReadNone),
            (_, false) => attributes.add(Attribute::ReadOnly),
            _ => attributes.add(Attribute::MayWrite),
        }
        attributes.add(match writes_elsewhere {
            true => Attribute::MayWriteElsewhere,
            false => Attribute::WritesOnlyArguments,
        });
        Ok(())
    }
}

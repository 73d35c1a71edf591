//! The values of attributes, as dictionaries and as the custom form spell them.

use std::ops::Range;

use smallvec::{SmallVec, smallvec};

use super::constants::{Constant, Literal, literal};
use super::cursor::{Cursor, Mismatch, Read, require, understood};
use super::description::{Attribute, AttributeKind};
use super::ranges::any_assumption;
use super::record::{AttributeValue, Record};
use super::table;
use super::typing::Stated;
use crate::mlir::syntax::{At, Kind};
use crate::prove::bits::{Flags, Pred};
use crate::report::{Code, Finding};
use crate::text::Span;

/// The predicates by their number in the generic form.
const NUMBERED: [Pred; 10] = {
    use Pred::*;
    [Eq, Ne, Slt, Sle, Sgt, Sge, Ult, Ule, Ugt, Uge]
};

const OVERFLOW_FLAGS: [(&str, Flags); 3] =
    [("nsw", Flags::NSW), ("nuw", Flags::NUW), ("none", Flags::NONE)];

/// The attribute that divides the operands of the generic form into groups.
pub const SEGMENTS: Attribute = Attribute::optional("operandSegmentSizes", AttributeKind::Integers);

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Dictionary {
    /// `<{...}>`
    Properties,
    /// `{...}`
    Attributes,
}

/// An entry that the table does not model leaves the operation without a meaning.
pub fn read_dictionary(record: &mut Record<'_>, entries: Range<At>, which: Dictionary) -> Read<()> {
    for entry in record.tree.list(entries) {
        match read_entry(record, entry, which) {
            Err(Mismatch::Flaw(misspelled)) if misspelled.repair.is_some() => {
                return Err(Mismatch::Flaw(misspelled));
            }
            read => record.is_modelled &= read.is_ok(),
        }
    }
    Ok(())
}

fn read_entry(record: &mut Record<'_>, entry: Range<At>, which: Dictionary) -> Read<()> {
    let mut cursor = Cursor::new(record.tree, entry);
    let key = understood(cursor.take(Kind::Word).or_else(|| cursor.take(Kind::String)))?;
    let name = record.tree.word(key).trim_matches('"');
    let has_value = cursor.take(Kind::Mark(b'=')).is_some();
    // An escape could spell a name that matters.
    require(has_value == (cursor.kind() != Kind::End) && !name.contains('\\'))?;
    let attribute = match name {
        "operandSegmentSizes" | "operand_segment_sizes" => {
            understood(record.is_generic().then_some(&SEGMENTS))?
        }
        _ => match record.grammar.attribute(name) {
            Some(attribute) => attribute,
            None => {
                return require(which == Dictionary::Attributes && is_discardable(record, name));
            }
        },
    };
    require(which == Dictionary::Properties || !attribute.is_property_only)?;
    let value = long_value(&mut cursor, attribute)?;
    cursor.finish().map(|()| record.set(attribute.name, value))
}

/// MLIR asks for a dialect's prefix on a discardable attribute, and a name without one may be
/// inherent in another release. Passes do put such labels on loops and accesses, though, and no
/// fix replaces those by an equal operation.
fn is_discardable(record: &Record<'_>, name: &str) -> bool {
    name.contains('.') || !record.known().is_pure() && !table::is_inherent_somewhere(name)
}

/// A value after the `=` in a dictionary. A unit attribute may have none.
fn long_value(cursor: &mut Cursor<'_>, attribute: &Attribute) -> Read<AttributeValue> {
    let tree = cursor.tree;
    Ok(match attribute.kind {
        AttributeKind::Switch if cursor.take_word("false") => AttributeValue::Off,
        AttributeKind::Switch if cursor.take_word("true") => AttributeValue::Present,
        AttributeKind::Unit | AttributeKind::Switch | AttributeKind::Flag(_) => {
            cursor.take_word("unit");
            unit_value(attribute)
        }
        AttributeKind::Overflow(_)
            if attribute.is_property_only && cursor.kind() == Kind::Number =>
        {
            let by_bits = [Flags::NONE, Flags::NSW, Flags::NUW, Flags::NSW | Flags::NUW];
            AttributeValue::Flags(numbered(cursor, &by_bits)?)
        }
        AttributeKind::Overflow(name) => {
            require(cursor.take(Kind::Attribute).is_some_and(|at| tree.word(at) == name))?;
            overflow_flags(cursor)?
        }
        AttributeKind::Predicate => AttributeValue::Predicate(numbered(cursor, &NUMBERED)?),
        AttributeKind::NamedPredicate => {
            require(cursor.take(Kind::Attribute).is_some_and(|at| tree.word(at) == "#index"))?;
            let mut inside = cursor.enter(b'<')?;
            inside.expect_word("`cmp_predicate`")?;
            let value = predicate(&mut inside)?;
            inside.finish()?;
            value
        }
        AttributeKind::Integer => AttributeValue::Integers(smallvec![typed_integer(cursor)?]),
        AttributeKind::Integers => AttributeValue::Integers(integers(cursor)?),
        AttributeKind::Keyword(words) => {
            AttributeValue::Keywords(smallvec![long_keyword(cursor, words)?])
        }
        AttributeKind::Keywords(words) if cursor.kind() != Kind::Open(b'[') => {
            cursor.take(Kind::Attribute);
            let mut all = SmallVec::new();
            cursor
                .enter(b'<')?
                .each(|cursor| long_keyword(cursor, words).map(|it| all.push(it)))?;
            AttributeValue::Keywords(all)
        }
        AttributeKind::Keywords(words) => {
            AttributeValue::Keywords(list(cursor, |cursor| long_keyword(cursor, words))?)
        }
        AttributeKind::Groups => {
            let position =
                |cursor: &mut Cursor<'_>| understood(usize::try_from(typed_integer(cursor)?).ok());
            AttributeValue::Groups(list(cursor, |cursor| list(cursor, position))?)
        }
        AttributeKind::Constant => AttributeValue::Constant(Constant::read(cursor, None)?),
        AttributeKind::Maps => AttributeValue::Maps(list(cursor, map)?),
        AttributeKind::Map => AttributeValue::Map(map(cursor)?, None),
        AttributeKind::Assumptions => {
            AttributeValue::Assumptions(list(cursor, |it| any_assumption(it.enter(b'[')?))?)
        }
        AttributeKind::Irrelevant => {
            cursor.rest();
            AttributeValue::Present
        }
    })
}

/// A value as the custom form spells it. `implied` is the type of a number that has none.
pub fn short_value(
    cursor: &mut Cursor<'_>,
    attribute: &Attribute,
    implied: Option<&Stated>,
) -> Read<AttributeValue> {
    let number = |cursor: &mut Cursor<'_>| understood(i64::try_from(cursor.integer()?).ok());
    Ok(match attribute.kind {
        AttributeKind::Overflow(_) => overflow_flags(cursor)?,
        AttributeKind::Predicate | AttributeKind::NamedPredicate => predicate(cursor)?,
        AttributeKind::Integer => AttributeValue::Integers(smallvec![number(cursor)?]),
        AttributeKind::Integers if cursor.kind() == Kind::Open(b'(') => {
            let mut all = SmallVec::new();
            cursor.enter(b'(')?.each(|cursor| number(cursor).map(|one| all.push(one)))?;
            AttributeValue::Integers(all)
        }
        AttributeKind::Keyword(words) if matches!(cursor.kind(), Kind::Word | Kind::End) => {
            let word = words[keyword(cursor, words.iter().copied(), "a keyword")?];
            AttributeValue::Keywords(smallvec![word])
        }
        AttributeKind::Constant => AttributeValue::Constant(Constant::read(cursor, implied)?),
        AttributeKind::Irrelevant => match cursor.kind() {
            kind @ (Kind::Word | Kind::String | Kind::Open(_)) => {
                cursor.take(kind);
                AttributeValue::Present
            }
            _ => return cursor.fail("a value"),
        },
        _ => long_value(cursor, attribute)?,
    })
}

/// The words that the attribute's value may be in the custom form.
pub fn keywords_of(attribute: &Attribute) -> Vec<&'static str> {
    match attribute.kind {
        AttributeKind::Overflow(_) => OVERFLOW_FLAGS.map(|flag| flag.0).into(),
        AttributeKind::Predicate | AttributeKind::NamedPredicate => NUMBERED.map(Pred::name).into(),
        AttributeKind::Keyword(words) | AttributeKind::Keywords(words) => words.into(),
        _ => Vec::new(),
    }
}

pub fn unit_value(attribute: &Attribute) -> AttributeValue {
    match attribute.kind {
        AttributeKind::Flag(flag) => AttributeValue::Flags(flag),
        _ => AttributeValue::Present,
    }
}

/// Takes a map, a set or an alias, and gives its first token.
pub fn map(cursor: &mut Cursor<'_>) -> Read<At> {
    let at = cursor.at;
    if !(cursor.take_word("affine_map") || cursor.take_word("affine_set")) {
        cursor.expect(Kind::Attribute, "a map or a set")?;
    }
    cursor.take(Kind::Open(b'<'));
    Ok(at)
}

/// `<nsw, nuw>`
fn overflow_flags(cursor: &mut Cursor<'_>) -> Read<AttributeValue> {
    let mut flags = Flags::NONE;
    cursor.enter(b'<')?.each(|cursor| {
        let index = keyword(cursor, OVERFLOW_FLAGS.map(|flag| flag.0), "a flag")?;
        flags = flags | OVERFLOW_FLAGS[index].1;
        Ok(())
    })?;
    Ok(AttributeValue::Flags(flags))
}

fn predicate(cursor: &mut Cursor<'_>) -> Read<AttributeValue> {
    let index = keyword(cursor, NUMBERED.map(Pred::name), "a predicate")?;
    Ok(AttributeValue::Predicate(NUMBERED[index]))
}

/// Takes one of `words`, bare or quoted, and gives its position among them.
fn keyword(
    cursor: &mut Cursor<'_>,
    words: impl IntoIterator<Item = &'static str> + Clone,
    what: &'static str,
) -> Read<usize> {
    let at = cursor.take(Kind::String).map_or_else(|| cursor.expect(Kind::Word, what), Ok)?;
    let (word, mut span) = (cursor.tree.word(at).trim_matches('"'), cursor.tree.span(at));
    words.clone().into_iter().position(|known| known == word).ok_or_else(|| {
        if cursor.tree.kind(at) == Kind::String {
            span = Span::new(span.start + 1, span.start + 1 + word.len() as u32);
        }
        let message = format!("`{word}` is not known as {what} here");
        Mismatch::Flaw(
            Finding::new(Code::UnknownWord, span, message).suggesting(word, words).into(),
        )
    })
}

/// `"add"`, `#vector.kind<add>`, `#gpu<dim x>`, or a number that counts through the words.
fn long_keyword(cursor: &mut Cursor<'_>, words: &'static [&'static str]) -> Read<&'static str> {
    if cursor.kind() == Kind::Number {
        return numbered(cursor, words);
    }
    if cursor.take(Kind::Attribute).is_none() {
        return Ok(words[keyword(cursor, words.iter().copied(), "a keyword")?]);
    }
    let inside = understood(cursor.group(b'<').ok().filter(|it| matches!(it.len(), 1 | 2)))?;
    let mut last = Cursor::new(cursor.tree, inside.end - 1..inside.end);
    Ok(words[keyword(&mut last, words.iter().copied(), "a keyword")?])
}

/// `[entry, entry]`
fn list<T, All: Default + Extend<T>>(
    cursor: &mut Cursor<'_>,
    mut entry: impl FnMut(&mut Cursor<'_>) -> Read<T>,
) -> Read<All> {
    let mut all = All::default();
    cursor.enter(b'[')?.each(|cursor| entry(cursor).map(|one| all.extend([one])))?;
    Ok(all)
}

fn numbered<T: Copy>(cursor: &mut Cursor<'_>, cases: &[T]) -> Read<T> {
    let number = usize::try_from(typed_integer(cursor)?).ok();
    understood(number.and_then(|number| cases.get(number)).copied())
}

fn typed_integer(cursor: &mut Cursor<'_>) -> Read<i64> {
    let Literal { value, ty } = literal(cursor)?;
    understood(value.try_into().ok().filter(|_| ty.shaped.is_none()))
}

/// `array<i32: 1, 2>`, `[1, 2]`, or a `dense` list or splat of rank one.
pub fn integers(cursor: &mut Cursor<'_>) -> Read<SmallVec<[i64; 3]>> {
    let (tree, mut all) = (cursor.tree, SmallVec::new());
    let mut read =
        |mut list: Cursor<'_>| list.each(|one| typed_integer(one).map(|one| all.push(one)));
    if cursor.take_word("array") {
        let mut list = cursor.enter(b'<')?;
        list.ty()?;
        list.take(Kind::Mark(b':'));
        read(list)?;
    } else if cursor.take_word("dense") {
        let mut content = cursor.enter(b'<')?;
        let list = content.enter(b'[').ok();
        read(list.unwrap_or(content))?;
        cursor.expect(Kind::Mark(b':'), "`:` and a type")?;
        // No operation has more bounds than its item has tokens.
        let length = tree.integer(cursor.ty()? + 2).and_then(|length| usize::try_from(length).ok());
        let length = understood(length.filter(|&length| length < tree.tokens.len()))?;
        if let (None, &[splat]) = (list, &all[..]) {
            all = smallvec![splat; length];
        }
        require(all.len() == length)?;
    } else {
        read(cursor.enter(b'[')?)?;
    }
    Ok(all)
}

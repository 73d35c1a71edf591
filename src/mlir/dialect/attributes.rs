//! The values of attributes, as dictionaries and as the custom form spell them.

use std::ops::Range;

use smallvec::{SmallVec, smallvec};

use super::cursor::{Cursor, Read, require, understood};
use super::description::{Attribute, AttributeKind};
use super::ranges::any_assumption;
use super::record::{AttributeValue, Record};
use super::{IntegerType, Width, table};
use crate::mlir::syntax::{At, Kind};
use crate::prove::bits::{Flags, Pred};

/// The predicates by their number in the generic form.
const NUMBERED: [Pred; 10] = {
    use Pred::*;
    [Eq, Ne, Slt, Sle, Sgt, Sge, Ult, Ule, Ugt, Uge]
};

/// The attribute that divides the operands of the generic form into groups.
pub const SEGMENTS: Attribute = Attribute::optional("operandSegmentSizes", AttributeKind::Integers);

/// An integer attribute, or a splat of one.
#[derive(Clone, Copy)]
pub struct Literal {
    /// The number that the attribute holds: signed unless its type is unsigned or has one bit.
    pub value: i128,
    pub ty: IntegerType,
    /// Its type is `iN` or `index`, and neither `siN` nor `uiN`.
    pub is_signless: bool,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Dictionary {
    /// `<{...}>`
    Properties,
    /// `{...}`
    Attributes,
}

pub fn read_dictionary(record: &mut Record<'_>, entries: Range<At>, which: Dictionary) -> Read<()> {
    let tree = record.tree;
    for entry in tree.list(entries) {
        let mut cursor = Cursor::new(tree, entry);
        let key = understood(cursor.take(Kind::Word).or_else(|| cursor.take(Kind::String)))?;
        let name = tree.word(key).trim_matches('"');
        let has_value = cursor.take(Kind::Mark(b'=')).is_some();
        // An escape could spell a name that matters.
        require(has_value == (cursor.kind() != Kind::End) && !name.contains('\\'))?;
        let attribute = match name {
            "operandSegmentSizes" | "operand_segment_sizes" => {
                understood(record.is_generic().then_some(&SEGMENTS))?
            }
            _ => match record.grammar.attribute(name) {
                Some(attribute) => attribute,
                None if which == Dictionary::Attributes && is_discardable(record, name) => continue,
                None => return understood(None),
            },
        };
        require(which == Dictionary::Properties || !attribute.is_property_only)?;
        let value = long_value(&mut cursor, attribute)?;
        cursor.finish()?;
        record.set(attribute.name, value)?;
    }
    Ok(())
}

/// MLIR asks for a dialect's prefix on a discardable attribute, and a name without one may be
/// inherent in another release. Passes do put such labels on loops and accesses, though, and no
/// fix replaces those by an equal operation.
fn is_discardable(record: &Record<'_>, name: &str) -> bool {
    name.contains('.') || !record.meaning().is_pure() && !table::is_inherent_somewhere(name)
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
        AttributeKind::Literal => AttributeValue::Literal(literal(cursor, None)?),
        AttributeKind::Map => AttributeValue::Map(map(cursor)?, None),
        AttributeKind::Assumptions => {
            let mut all = Vec::new();
            let each =
                |list: &mut Cursor<'_>| any_assumption(list.enter(b'[')?).map(|one| all.push(one));
            cursor.enter(b'[')?.each(each)?;
            AttributeValue::Assumptions(all)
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
    implied: Option<IntegerType>,
) -> Read<AttributeValue> {
    let number = |cursor: &mut Cursor<'_>| understood(i64::try_from(cursor.integer()?).ok());
    Ok(match attribute.kind {
        AttributeKind::Overflow(_) => overflow_flags(cursor)?,
        AttributeKind::Predicate | AttributeKind::NamedPredicate => predicate(cursor)?,
        AttributeKind::Integer => AttributeValue::Integers(smallvec![number(cursor)?]),
        AttributeKind::Integers => {
            let mut all = SmallVec::new();
            cursor.enter(b'(')?.each(|cursor| number(cursor).map(|one| all.push(one)))?;
            AttributeValue::Integers(all)
        }
        AttributeKind::Literal => AttributeValue::Literal(literal(cursor, implied)?),
        AttributeKind::Irrelevant => match cursor.kind() {
            kind @ (Kind::Word | Kind::Open(_)) => {
                cursor.take(kind);
                AttributeValue::Present
            }
            _ => return cursor.fail("a value"),
        },
        _ => long_value(cursor, attribute)?,
    })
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
        let named = [("nsw", Flags::NSW), ("nuw", Flags::NUW), ("none", Flags::NONE)];
        flags = flags | understood(named.into_iter().find(|(word, _)| cursor.take_word(word)))?.1;
        Ok(())
    })?;
    Ok(AttributeValue::Flags(flags))
}

fn predicate(cursor: &mut Cursor<'_>) -> Read<AttributeValue> {
    let at =
        cursor.take(Kind::String).map_or_else(|| cursor.expect(Kind::Word, "a predicate"), Ok)?;
    let word = cursor.tree.word(at).trim_matches('"');
    understood(NUMBERED.into_iter().find(|pred| pred.name() == word)).map(AttributeValue::Predicate)
}

fn numbered<T: Copy>(cursor: &mut Cursor<'_>, cases: &[T]) -> Read<T> {
    let number = usize::try_from(typed_integer(cursor)?).ok();
    understood(number.and_then(|number| cases.get(number)).copied())
}

fn typed_integer(cursor: &mut Cursor<'_>) -> Read<i64> {
    let Literal { value, ty, .. } = literal(cursor, None)?;
    understood(value.try_into().ok().filter(|_| ty.shaped.is_none()))
}

/// `array<i32: 1, 2>`, `[1, 2]`, or a `dense` list or splat of rank one.
fn integers(cursor: &mut Cursor<'_>) -> Read<SmallVec<[i64; 3]>> {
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

/// `5 : i8`, `true` or `dense<5> : vector<4xi8>`. A bare number has the type `implied`, or `i64`.
pub fn literal(cursor: &mut Cursor<'_>, implied: Option<IntegerType>) -> Read<Literal> {
    let tree = cursor.tree;
    if cursor.kind() == Kind::End {
        return cursor.fail("a value");
    }
    let is_splat = cursor.take_word("dense");
    let (written, is_truth) = if is_splat {
        let mut element = cursor.enter(b'<')?;
        let read = number_or_truth(&mut element)?;
        element.finish()?;
        read
    } else {
        number_or_truth(cursor)?
    };
    let mut signedness = "";
    let ty = if is_truth && !is_splat {
        IntegerType::BOOL
    } else if implied.is_none() && cursor.take(Kind::Mark(b':')).is_some() {
        let at = cursor.ty()?;
        match tree.word(at).split_at_checked(1) {
            Some((prefix @ ("s" | "u"), signless)) => {
                signedness = prefix;
                let width = Width::named(signless).filter(|&width| width != Width::Index);
                IntegerType { width: understood(width)?, shaped: None }
            }
            _ => understood(IntegerType::at(tree, at))?,
        }
    } else {
        implied.unwrap_or(IntegerType { width: Width::Bits(64), shaped: None })
    };
    let unused = 128 - ty.width.bits(64);
    let signed = written << unused >> unused;
    let fits_unsigned = written >= 0 && written.leading_zeros() >= unused;
    let fits = match signedness {
        "u" => fits_unsigned,
        "" if ty.width != Width::Index => fits_unsigned || signed == written,
        _ => signed == written,
    };
    let is_bool = ty.width == Width::Bits(1);
    require(fits && is_splat == ty.shaped.is_some() && (is_bool || !is_truth))?;
    let value = match signedness {
        "u" => written,
        "" if is_bool => written & 1,
        _ => signed,
    };
    Ok(Literal { value, ty, is_signless: signedness.is_empty() })
}

/// The number, and whether it is written as `true` or `false`.
fn number_or_truth(cursor: &mut Cursor<'_>) -> Read<(i128, bool)> {
    match () {
        _ if cursor.take_word("true") => Ok((1, true)),
        _ if cursor.take_word("false") => Ok((0, true)),
        _ => Ok((cursor.integer()?, false)),
    }
}

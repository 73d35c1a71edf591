//! The attribute of a constant: a number, a truth value or `dense` elements, with its type.

use std::ops::Range;

use super::cursor::{Cursor, Read, check, require, understood};
use super::description::Variable::T;
use super::record::Record;
use super::typing::Stated;
use super::{IntegerType, Semantics, Type, Width};
use crate::mlir::syntax::{At, Kind, Tree};
use crate::prove::Cap;

const ELEMENTS: Cap = Cap::new(4096, "elements of a constant");

pub struct Constant {
    /// The value, without its type.
    tokens: Range<At>,
    /// `None` for an alias, or a dialect's attribute.
    pub ty: Option<Stated>,
}

/// An integer attribute, or a splat of one.
#[derive(Clone, Copy)]
pub struct Literal {
    /// The number that the attribute holds: signed unless its type is unsigned or has one bit.
    pub value: i128,
    pub ty: IntegerType,
}

impl Constant {
    /// `5 : i8`, `true` or `dense<5> : vector<4xi8>`. A bare number has the type `implied`, or else
    /// `i64` or `f64`.
    pub fn read(cursor: &mut Cursor<'_>, implied: Option<&Stated>) -> Read<Self> {
        let (tree, at) = (cursor.tree, cursor.at);
        let is_negative = cursor.take(Kind::Mark(b'-')).is_some();
        let default = match cursor.kind() {
            Kind::Number if is_float(tree, cursor.at) => Some(Type::Float("f64")),
            Kind::Number => Some(Type::Integer(Width::Bits(64))),
            _ if is_negative => return cursor.fail("a number"),
            Kind::Word if matches!(tree.word(at), "true" | "false") => Some(Type::BOOL),
            Kind::Word | Kind::Attribute | Kind::String | Kind::Open(b'[') => None,
            _ => return cursor.fail("a value"),
        };
        cursor.take(cursor.kind());
        if default.is_none() {
            cursor.take(Kind::Open(b'<'));
        }
        let tokens = at..cursor.at;
        let may_have_type = implied.is_none() && default != Some(Type::BOOL);
        let ty = if may_have_type && cursor.take(Kind::Mark(b':')).is_some() {
            cursor.ty().map(|at| Some(Stated { ty: Type::at(tree, at), at }))?
        } else if tree.is_word(at, "dense") {
            return cursor.fail("`:` and a type");
        } else {
            implied.cloned().or(default.map(|ty| Stated { ty, at }))
        };
        Ok(Self { tokens, ty })
    }

    /// The one integer that it holds, if that fits its type.
    pub fn literal(&self, tree: &Tree) -> Read<Literal> {
        let stated = understood(self.ty.as_ref())?;
        let (sign, ty) = match &stated.ty {
            Type::Other(name) => {
                let (sign, signless) = understood(name.split_at_checked(1))?;
                let width = Width::named(signless).filter(|&width| width != Width::Index);
                require(matches!(sign, "s" | "u"))?;
                (sign, IntegerType { width: understood(width)?, shaped: None })
            }
            _ => ("", understood(stated.integer())?),
        };
        let mut cursor = Cursor::new(tree, self.tokens.clone());
        require(cursor.take_word("dense") == ty.shaped.is_some())?;
        if ty.shaped.is_some() {
            cursor = understood(cursor.enter(b'<').ok())?;
        }
        let value = element(&mut cursor, sign, ty.width)?;
        cursor.finish().map(|()| Literal { value, ty })
    }

    /// The integers of `dense<[...]>`, in row-major order.
    fn elements(&self, tree: &Tree) -> Read<Vec<i128>> {
        let ty = &understood(self.ty.as_ref())?.ty;
        let (sizes, width) = understood(ty.fixed_sizes().zip(ty.width()))?;
        let mut cursor = Cursor::new(tree, self.tokens.clone());
        require(cursor.take_word("dense"))?;
        let (mut content, mut values) = (cursor.enter(b'<')?, Vec::new());
        nested_elements(&mut content, &sizes, width, &mut values)?;
        content.finish().map(|()| values)
    }

    /// A number must be of its type's kind, and a list must have its type's shape.
    pub fn verify(&self, tree: &Tree) -> Read<()> {
        let Some(Stated { ty, .. }) = &self.ty else { return Ok(()) };
        let is_dense = tree.is_word(self.tokens.start, "dense");
        let mut first = self.tokens.start + if is_dense { 2 } else { 0 };
        let mut written = Vec::new();
        while is_dense && tree.is_open(first, b'[') {
            written.push(tree.list(tree.inside(first)).count() as i64);
            first += 1;
        }
        let number = first + At::from(tree.is_mark(first, b'-'));
        if tree.kind(number) != Kind::Number || matches!(ty, Type::Other(_)) {
            return Ok(());
        }
        let at = self.tokens.start;
        check(tree, is_dense == ty.shaped().is_some(), at, || match is_dense {
            true => format!("expected a number for `{ty}`, found `dense`"),
            false => format!("expected `dense<...>` for `{ty}`, found a number"),
        })?;
        let has_shape = written.is_empty() || ty.fixed_sizes().is_none_or(|it| it == written);
        check(tree, has_shape, at, || {
            let written: Vec<String> = written.iter().map(i64::to_string).collect();
            format!("expected elements in the shape of `{ty}`, found {}", written.join("x"))
        })?;
        let (word, element) = (tree.word(number), ty.element());
        match *element {
            Type::Float(_) => {
                check(tree, is_float(tree, number) || word.starts_with("0x"), number, || {
                    format!("expected a number with a point for `{element}`, such as `{word}.0`")
                })
            }
            Type::Integer(width) => {
                check(tree, !is_float(tree, number), number, || {
                    format!("expected an integer for `{element}`, found `{word}`")
                })?;
                // The releases differ in which numbers of its own width a type takes.
                let magnitude = tree.integer(number).unwrap_or(0);
                check(tree, 128 - magnitude.leading_zeros() <= width.bits(64), number, || {
                    format!("expected a number that fits `{element}`, found `{word}`")
                })
            }
            _ => Ok(()),
        }
    }
}

fn is_float(tree: &Tree, number: At) -> bool {
    tree.word(number).contains('.')
}

fn nested_elements(
    cursor: &mut Cursor<'_>,
    sizes: &[i64],
    width: Width,
    values: &mut Vec<i128>,
) -> Read<()> {
    let Some((&size, inner)) = sizes.split_first() else {
        values.push(element(cursor, "", width)?);
        return require(ELEMENTS.admits(values.len()));
    };
    let mut count = 0;
    cursor.enter(b'[')?.each(|cursor| {
        count += 1;
        nested_elements(cursor, inner, width, values)
    })?;
    require(count == size)
}

/// A number or a truth value that fits an integer type. `sign` is the `s` or `u` of that type.
fn element(cursor: &mut Cursor<'_>, sign: &str, width: Width) -> Read<i128> {
    let is_bool = width == Width::Bits(1);
    let written = match () {
        _ if is_bool && cursor.take_word("true") => 1,
        _ if is_bool && cursor.take_word("false") => 0,
        _ => understood(cursor.integer().ok())?,
    };
    let unused = 128 - width.bits(64);
    let signed = written << unused >> unused;
    let fits_unsigned = written >= 0 && written.leading_zeros() >= unused;
    let (fits, value) = match sign {
        "u" => (fits_unsigned, written),
        "" if is_bool => (fits_unsigned || signed == written, written & 1),
        "" if width != Width::Index => (fits_unsigned || signed == written, signed),
        _ => (signed == written, signed),
    };
    require(fits).map(|()| value)
}

/// An integer with an optional type, as in the value of any attribute.
pub fn literal(cursor: &mut Cursor<'_>) -> Read<Literal> {
    Constant::read(cursor, None)?.literal(cursor.tree)
}

/// A constant whose attribute has the result's type.
pub fn of_own_type(record: &Record<'_>) -> Read<Semantics> {
    let (tree, constant, result) = (record.tree, record.constant()?, record.stated(T)?);
    constant.verify(tree)?;
    let written = understood(constant.ty.as_ref())?;
    record.check(written.ty.agrees(&result.ty), written.at, || {
        format!("expected a value of `{}`, found one of `{}`", result.ty, written.ty)
    })?;
    let ty = understood(written.integer().and(result.integer()))?;
    match constant.literal(tree) {
        Ok(Literal { value, .. }) => Ok(Semantics::Constant { value, ty }),
        Err(_) => Ok(Semantics::Elements { values: understood(constant.elements(tree).ok())?, ty }),
    }
}

/// A constant whose attribute is converted to the result's type. It must be the same number however
/// it is extended or cut: the releases of MLIR differ in how they extend `true` or an unsigned one.
pub fn converted(record: &Record<'_>) -> Read<Semantics> {
    let Literal { value, ty: from } = record.constant()?.literal(record.tree)?;
    let to = record.integer_type(T)?;
    let fits_signed = |bits: u32| matches!(value >> (bits - 1), 0 | -1);
    let [from_bits, to_bits] = [from, to].map(|ty| ty.width.bits(64));
    require(match (from.shaped, to.shaped) {
        (None, None) if from_bits > to_bits => fits_signed(to_bits) || value >> to_bits == 0,
        (None, None) => from_bits == to_bits || fits_signed(from_bits),
        (Some(_), Some(_)) => from_bits == to_bits,
        _ => false,
    })?;
    Ok(Semantics::Constant { value, ty: to })
}

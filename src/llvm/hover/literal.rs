//! Hovers on floating-point numbers and strings.

use super::cursor::Cursor;
use crate::llvm::constant::bytes;
use crate::llvm::ir::{FloatType, excerpt, name};
use crate::llvm::read::Kind;
use crate::report::{Block, prose};

const LONGEST_STRING: usize = 1000;

pub fn hover(cursor: &Cursor<'_>) -> Option<Vec<Block>> {
    match cursor.kind {
        Kind::Float => float(cursor),
        Kind::Bytes => string(cursor.text().strip_prefix("c\"")?.strip_suffix('"')?),
        _ => None,
    }
}

fn float(cursor: &Cursor<'_>) -> Option<Vec<Block>> {
    let ty =
        cursor.earlier().find_map(|(_, word)| FloatType::ALL.iter().find(|it| it.1 == word))?;
    let value = match cursor.text().strip_prefix("0x") {
        None => cursor.text().parse().ok()?,
        Some(digits) => match digits.split_at_checked(1)? {
            ("H", digits) => half(u16::from_str_radix(digits, 16).ok()?),
            ("R", digits) => {
                f32::from_bits(u32::from(u16::from_str_radix(digits, 16).ok()?) << 16).into()
            }
            // This refuses the types that are wider than a `double`, which have letters too.
            _ => f64::from_bits(u64::from_str_radix(digits, 16).ok()?),
        },
    };
    let in_full = format!("{value:?}");
    let is_single = ty.0 == FloatType::Float && f64::from(value as f32) == value;
    let short = if is_single { format!("{:?}", value as f32) } else { in_full.clone() };
    let note = prose!("It is the `float` nearest to that. As a `double` it is {}.", in_full);
    let note = (short != in_full).then_some(Block::Paragraph(note));
    Some([Block::Code(format!("{} {short}", ty.1))].into_iter().chain(note).collect())
}

fn half(bits: u16) -> f64 {
    let (exponent, fraction) = (i32::from(bits >> 10 & 0x1f), f64::from(bits & 0x3ff));
    let magnitude = match exponent {
        0 => fraction / f64::from(1 << 24),
        31 if fraction == 0.0 => f64::INFINITY,
        31 => f64::NAN,
        _ => (1024.0 + fraction) * f64::from(1 << exponent) / f64::from(1 << 25),
    };
    if bits >> 15 == 1 { -magnitude } else { magnitude }
}

fn string(written: &str) -> Option<Vec<Block>> {
    let all = name::unescape(written.as_bytes());
    let contents = all.strip_suffix(b"\0").unwrap_or(&all);
    let shown = match str::from_utf8(contents) {
        Ok(text) => format!("{text:?}"),
        Err(_) => format!("\"{}\"", contents.escape_ascii()),
    };
    let size = bytes(all.len() as u128);
    let note = match contents.len() < all.len() {
        true => prose!("It takes {}, with the zero that ends it.", size),
        false => prose!("It takes {}, and does not end in a zero.", size),
    };
    Some(vec![Block::Code(excerpt(&shown, LONGEST_STRING)), Block::Paragraph(note)])
}

//! Hovers on numbers and strings.

use super::cursor::Cursor;
use super::{layout, wide_floats};
use crate::llvm::constant::bytes;
use crate::llvm::ir::{FloatType, Opcode, excerpt, name};
use crate::llvm::read::Kind;
use crate::report::{Block, prose};

const LONGEST_STRING: usize = 1000;

pub fn hover(cursor: &Cursor<'_>) -> Option<Vec<Block>> {
    match cursor.kind {
        Kind::Float => wide_floats::hover(cursor.text()).or_else(|| float(cursor)),
        Kind::Bytes => string(cursor.text().strip_prefix("c\"")?.strip_suffix('"')?),
        _ if cursor.item.text[cursor.item.span].starts_with("target datalayout") => {
            let (_, written) = cursor.item.text[cursor.item.span].split_once('"')?;
            layout::hover(written.strip_suffix('"')?)
        }
        _ => None,
    }
}

/// An integer's bits, where its decimal digits hide them.
pub fn integer(cursor: &Cursor<'_>) -> Option<Vec<Block>> {
    use Opcode::{And, Or, Xor};
    let written: i128 = cursor.text().parse().ok().filter(|_| cursor.kind == Kind::Integer)?;
    let typed = || cursor.earlier().next()?.1.strip_prefix('i')?.parse().ok();
    let width: u32 = typed().or_else(|| {
        let (function, user) = cursor.in_function()?;
        let position =
            function.operand_places(user).iter().position(|it| it.span == cursor.span)?;
        function.ty(function.operands(user)[position]).width()
    })?;
    let spare = 128_u32.checked_sub(width).filter(|&spare| spare < 128)?;
    let bits = (written << spare) as u128 >> spare;
    let is_mask = matches!(cursor.opcode(), Some(And | Or | Xor)) && written > 9;
    let is_letter = width == 8 && (bits as u8).is_ascii_graphic();
    if (-1..256).contains(&written) && !is_mask && !is_letter {
        return None;
    }
    let mut forms = vec![format!("i{width} {written}"), format!("{bits:#X}")];
    forms.extend((written < 0).then(|| format!("{bits} unsigned")));
    forms.extend(is_letter.then(|| format!("{:?}", char::from(bits as u8))));
    let note = pattern(bits, width)
        .filter(|_| is_mask || !is_letter)
        .map(|it| format!("  ; {it}"))
        .unwrap_or_default();
    Some(vec![Block::Code(forms.join(" = ") + &note)])
}

/// Of a number whose set bits are neighbours.
fn pattern(bits: u128, width: u32) -> Option<String> {
    let (low, high) = (bits.trailing_zeros(), bits.checked_ilog2()?);
    (bits.count_ones() == high - low + 1).then(|| match (low, high + 1) {
        _ if low + 1 == width => "the least signed value".into(),
        (0, end) if end + 1 == width => "the greatest signed value".into(),
        _ if low == high => format!("2^{low}"),
        (_, end) if end == width && low > 0 => format!("bits {low} and above"),
        _ => format!("bits {low} to {high}"),
    })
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

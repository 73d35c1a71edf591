//! The literals of the floating-point types that are wider than a `double`.

use std::f64::consts::LOG10_2;

use crate::report::{Block, prose};

/// That of `x86_fp80` and of `fp128`.
const BIAS: i32 = 16383;

pub fn hover(written: &str) -> Option<Vec<Block>> {
    let (letter, digits) = written.strip_prefix("0x")?.split_at_checked(1)?;
    let bits = u128::from_str_radix(digits, 16).ok()?;
    let (ty, (number, is_exact)) = match (letter, digits.len()) {
        ("K", 20) => ("x86_fp80", extended(bits)?),
        // The low half is written first.
        ("L", 32) => ("fp128", quadruple(bits.rotate_left(64))),
        ("M", 32) => {
            let [high, low] = [(bits >> 64) as u64, bits as u64].map(f64::from_bits);
            let sum = if low == 0.0 { high } else { high + low };
            ("ppc_fp128", (format!("{sum:?}"), low == 0.0))
        }
        _ => return None,
    };
    let note =
        (!is_exact).then(|| Block::Paragraph(prose!("That is rounded: the type has more digits.")));
    Some([Block::Code(format!("{ty} {number}"))].into_iter().chain(note).collect())
}

/// `None` for the encodings whose explicit integer bit contradicts the exponent.
fn extended(bits: u128) -> Option<(String, bool)> {
    let (top, significand) = ((bits >> 64) as u16, bits & u128::from(u64::MAX));
    ((significand >> 63 == 1) == (top & 0x7fff != 0)).then(|| decimal(top, significand, 63))
}

fn quadruple(bits: u128) -> (String, bool) {
    let top = (bits >> 112) as u16;
    decimal(top, bits & ((1 << 112) - 1) | u128::from(top & 0x7fff != 0) << 112, 112)
}

/// The number, and whether a `double` holds it. `top` has the sign and the exponent.
fn decimal(top: u16, significand: u128, fraction_bits: i32) -> (String, bool) {
    let (sign, exponent) = (if top >> 15 == 1 { "-" } else { "" }, i32::from(top & 0x7fff));
    match exponent {
        0x7fff if significand.is_power_of_two() => return (format!("{sign}inf"), true),
        0x7fff => return ("NaN".into(), true),
        _ if significand == 0 => return (format!("{sign}0.0"), true),
        _ => {}
    }
    let highest = significand.ilog2();
    let leading = significand as f64 / 2_f64.powi(highest as i32);
    let power = exponent.max(1) - BIAS - fraction_bits + highest as i32;
    if (-1022..1023).contains(&power) {
        let is_exact = highest - significand.trailing_zeros() < f64::MANTISSA_DIGITS;
        return (format!("{sign}{:?}", leading * 2_f64.powi(power)), is_exact);
    }
    let logarithm = leading.log10() + f64::from(power) * LOG10_2;
    let tens = logarithm.floor();
    (format!("{sign}{:.6}e{tens}", 10_f64.powf(logarithm - tens)), false)
}

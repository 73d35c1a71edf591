//! Whether a floating-point literal is a value of its type. LLVM rounds one only to a `double`.

use crate::llvm::ir::{FloatType, Type, excerpt};

/// The letters after `0x` that give the bits of a type as they are.
const LETTERS: [(char, FloatType); 5] = [
    ('H', FloatType::Half),
    ('R', FloatType::BFloat),
    ('K', FloatType::X86Fp80),
    ('L', FloatType::Fp128),
    ('M', FloatType::PpcFp128),
];

/// What is wrong with `written` as a value of `ty`.
pub fn misfit(written: &str, ty: FloatType) -> Option<String> {
    let expected = |rest: String| {
        let (ty, written) = (Type::Float(ty), excerpt(written, 40));
        Some(format!("expected a value of type `{ty}`, but `{written}` {rest}"))
    };
    let digits = written.strip_prefix("0x");
    if let Some(&(_, own)) = digits.and_then(|it| LETTERS.iter().find(|l| it.starts_with(l.0))) {
        return if own == ty { None } else { expected(format!("is `{}`", Type::Float(own))) };
    }
    let (precision, greatest_exponent) = match ty {
        FloatType::Double => return None,
        FloatType::Float => (24, 127),
        FloatType::BFloat => (8, 127),
        FloatType::Half => (11, 15),
        _ => {
            let letter = LETTERS.iter().find(|it| it.1 == ty)?.0;
            return expected(format!("is a `double`; write the bits after `0x{letter}`"));
        }
    };
    let value = match digits {
        Some(digits) => f64::from_bits(u64::from_str_radix(digits, 16).ok()?),
        None => written.parse().ok()?,
    };
    let nearest = rounded(value, precision, greatest_exponent);
    if !value.is_finite() {
        None
    } else if nearest.abs() >= 2_f64.powi(greatest_exponent + 1) {
        expected("is too large".into())
    } else if nearest == value {
        None
    } else {
        expected(format!("is not exact in it; the nearest is `0x{:016X}`", nearest.to_bits()))
    }
}

/// To `precision` bits, or to fewer below the least normal number. It does not overflow.
fn rounded(value: f64, precision: i32, greatest_exponent: i32) -> f64 {
    let exponent = (value.to_bits() >> 52 & 0x7ff) as i32 - 1023;
    let unit = 2_f64.powi(exponent.max(1 - greatest_exponent) + 1 - precision);
    (value / unit).round_ties_even() * unit
}

//! Parses and prints numbers. Tables and k-best lists hold millions, so both directions use fast crates.

use std::num::{NonZeroI32, NonZeroUsize};

use lexical_write_float::{Options, ToLexicalWithOptions, format::STANDARD};

/// Parses a finite number, or says why the token is not one.
#[inline]
pub fn parse_number(token: &str) -> Result<f64, String> {
    match fast_float2::parse::<f64, _>(token) {
        Ok(number) if number.is_finite() => Ok(number),
        Ok(_) => Err(format!("`{token}` is not a finite number")),
        Err(_) if token.contains(',') => {
            Err(format!("`{token}` is not a number; decimals take a point, not a comma"))
        }
        Err(_) => Err(format!("`{token}` is not a number")),
    }
}

/// Appends a number with six significant digits, as Moses prints them.
pub fn write_number(out: &mut Vec<u8>, number: f64) {
    const SIX_DIGITS: Options = Options::builder()
        .max_significant_digits(NonZeroUsize::new(6))
        .negative_exponent_break(NonZeroI32::new(-4))
        .trim_floats(true)
        .build_strict();
    let mut buffer = [0; SIX_DIGITS.buffer_size_const::<f64, STANDARD>()];
    // Adding zero turns -0 into 0.
    let digits: &[u8] = (number + 0.0).to_lexical_with_options::<STANDARD>(&mut buffer, &SIX_DIGITS);
    out.extend_from_slice(trim_fraction(digits));
}

/// Drops the zeros that rounding leaves at the end of a fraction, and the point if no digit follows it.
fn trim_fraction(mut digits: &[u8]) -> &[u8] {
    let ends_in_fraction = digits.contains(&b'.') && !digits.contains(&b'e');
    if ends_in_fraction {
        while let Some(shorter) = digits.strip_suffix(b"0") {
            digits = shorter;
        }
    }
    digits.strip_suffix(b".").unwrap_or(digits)
}

#[cfg(test)]
mod tests {
    #[test]
    fn numbers_print_with_six_digits() {
        let cases = [
            (-0.0, "0"),
            (-100.0, "-100"),
            (-36.47551, "-36.4755"),
            (0.200000003, "0.2"),
            (9.9999999, "10"),
            (2.155491e-6, "2.15549e-6"),
        ];
        for (number, expected) in cases {
            let mut out = Vec::new();
            super::write_number(&mut out, number);
            assert_eq!(String::from_utf8(out).unwrap(), expected);
        }
    }
}

//! The digits of floats. JSON and constants give only finite ones.

/// No float has more decimal digits than this. Rust refuses a precision as large as Go allows.
const MAX_DIGITS: usize = 1100;

#[derive(Clone, Copy)]
pub(super) enum Float {
    Single(f32),
    Double(f64),
}

impl Float {
    pub(super) fn is_negative(self) -> bool {
        self.value().is_sign_negative()
    }

    /// The number without its sign. `alternate` is the `#` flag.
    pub(super) fn spell(self, verb: char, precision: Option<usize>, alternate: bool) -> String {
        let size = self.value().abs();
        let places = precision.unwrap_or(6);
        let exact = places.min(MAX_DIGITS);
        let zeros = || "0".repeat(places - exact);
        let (mut digits, suffix) = match verb {
            'b' => return self.binary(),
            'x' | 'X' => hexadecimal(size, precision),
            'f' | 'F' => (format!("{size:.exact$}") + &zeros(), String::new()),
            'e' | 'E' => {
                let (digits, exponent) = split(&format!("{size:.exact$e}"));
                (digits + &zeros(), format!("e{exponent:+03}"))
            }
            _ => self.general(precision),
        };
        if alternate {
            let wanted = if matches!(verb, 'v' | 'g' | 'G' | 'x') { places } else { 0 };
            let significant = digits.trim_start_matches(['0', '.']).replace('.', "").len();
            let missing = wanted.saturating_sub(if digits == "0" { 1 } else { significant });
            digits += if digits.contains('.') { "" } else { "." };
            digits += &"0".repeat(missing);
        }
        digits += &suffix;
        if verb.is_ascii_uppercase() { digits.to_ascii_uppercase() } else { digits }
    }

    fn value(self) -> f64 {
        match self {
            Float::Single(number) => number.into(),
            Float::Double(number) => number,
        }
    }

    /// `%g`, which has an exponent only if the number is very small or large.
    fn general(self, precision: Option<usize>) -> (String, String) {
        let count = precision.map(|count| count.max(1));
        let (mantissa, exponent) = split(&match count {
            Some(count) => format!("{:.*e}", count.min(MAX_DIGITS) - 1, self.value().abs()),
            None => self.shortest(),
        });
        let digits = mantissa.replace('.', "");
        let digits = digits.trim_end_matches('0');
        let with_point = |at: usize| match digits.split_at_checked(at) {
            Some((whole, fraction)) if !fraction.is_empty() => format!("{whole}.{fraction}"),
            _ => format!("{digits:0<at$}"),
        };
        match exponent {
            _ if exponent < -4 || exponent >= count.unwrap_or(6) as i32 => {
                (with_point(1), format!("e{exponent:+03}"))
            }
            ..0 => (format!("0.{}{digits}", "0".repeat((-exponent - 1) as usize)), String::new()),
            _ => (with_point(exponent as usize + 1), String::new()),
        }
    }

    /// The fewest digits that tell the number from all others.
    fn shortest(self) -> String {
        let size = self.value().abs();
        let shortest = match self {
            Float::Single(number) => format!("{:e}", number.abs()),
            Float::Double(_) => format!("{size:e}"),
        };
        // Of two that are equally close, Rust takes the upper one and Go the even one.
        let even = format!("{size:.*e}", split(&shortest).0.len().saturating_sub(2));
        let reads_back = match self {
            Float::Single(number) => even.parse() == Ok(number.abs()),
            Float::Double(_) => even.parse() == Ok(size),
        };
        if reads_back { even } else { shortest }
    }

    fn binary(self) -> String {
        let (mantissa, exponent) = match self {
            Float::Single(number) => decode(number.abs().to_bits().into(), 23, 127),
            Float::Double(number) => decode(number.abs().to_bits(), 52, 1023),
        };
        format!("{mantissa}p{exponent:+}")
    }
}

/// The two parts of a text such as `1.5e3`.
fn split(scientific: &str) -> (String, i32) {
    let (mantissa, exponent) = scientific.split_once('e').unwrap_or((scientific, ""));
    (mantissa.to_owned(), exponent.parse().unwrap_or(0))
}

/// A whole number, and the power of two to multiply it by.
fn decode(bits: u64, fraction_bits: i32, bias: i32) -> (u64, i32) {
    let (exponent, fraction) = ((bits >> fraction_bits) as i32, bits & ((1 << fraction_bits) - 1));
    (fraction | u64::from(exponent > 0) << fraction_bits, exponent.max(1) - bias - fraction_bits)
}

fn hexadecimal(size: f64, precision: Option<usize>) -> (String, String) {
    const PLACES: usize = 13;
    let (mut mantissa, mut exponent) = decode(size.to_bits(), 52, 1023);
    let shift = mantissa.leading_zeros() - 11;
    mantissa <<= shift;
    exponent = if mantissa == 0 { 0 } else { exponent + 52 - shift as i32 };
    if let Some(places @ ..PLACES) = precision {
        let unit = 1u64 << (4 * (PLACES - places));
        mantissa = (mantissa as f64 / unit as f64).round_ties_even() as u64 * unit;
        if mantissa >> 53 == 1 {
            (mantissa, exponent) = (mantissa / 2, exponent + 1);
        }
    }
    let all = format!("{mantissa:014x}");
    let (whole, fraction) = (&all[..1], all[1..].trim_end_matches('0'));
    let zeros = "0".repeat(precision.unwrap_or(0).saturating_sub(fraction.len()));
    let point = if fraction.is_empty() && zeros.is_empty() { "" } else { "." };
    (format!("0x{whole}{point}{fraction}{zeros}"), format!("p{exponent:+03}"))
}

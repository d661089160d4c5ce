//! Prints booleans, numbers and strings under the flags, width and precision of a directive.

use base::limits::Limit;

use super::super::format::{BOOLEAN_VERBS, FLOAT_VERBS, INTEGER_VERBS, STRING_VERBS};
use super::super::text::{backquote, first_characters, is_printable, quote, width};
use super::super::value::Value;
use super::super::{BYTES_PER_STEP, CHARACTERS_PER_STEP};
use super::float::Float;
use super::{Printed, Printer};

/// Finding the digits of a float costs about as much as this many other steps.
const FLOAT_STEPS: usize = 8;

impl Printer<'_> {
    /// Gives nothing if `value` is no scalar, or `verb` does not fit it.
    pub(super) fn scalar(&mut self, value: &Value, verb: char) -> Option<Printed> {
        let fits = |verbs: &str| verb == 'v' || verbs.contains(verb);
        Some(match *value {
            Value::Bool(truth) if fits(BOOLEAN_VERBS) => self.pad(truth.to_string()),
            Value::Integer(number, ty)
                if verb == 'v' && self.style.as_source && ty.is_unsigned() =>
            {
                self.hexadecimal(number, true)
            }
            Value::Integer(number, _) if fits(INTEGER_VERBS) => self.integer(number, verb),
            Value::Float(number) if fits(FLOAT_VERBS) => self.float(Float::Double(number), verb),
            Value::Float32(number) if fits(FLOAT_VERBS) => self.float(Float::Single(number), verb),
            Value::Complex(real, imaginary) if fits(FLOAT_VERBS) => {
                self.complex(real, imaginary, verb)
            }
            Value::String(ref text) if fits(STRING_VERBS) => self.string(text, verb),
            _ => return None,
        })
    }

    pub(super) fn pad(&mut self, text: impl AsRef<[u8]>) -> Printed {
        self.pad_with(text.as_ref(), if self.style.flags.zeros { b'0' } else { b' ' })
    }

    fn pad_with(&mut self, text: &[u8], filler: u8) -> Printed {
        if self.style.width == 0 {
            return self.write(text);
        }
        let padding = vec![filler; self.style.width.saturating_sub(width(text))];
        let parts = if self.style.flags.left { [text, &padding] } else { [&padding, text] };
        parts.into_iter().try_for_each(|part| self.write(part))
    }

    /// `%s`.
    pub(super) fn plain(&mut self, text: &[u8]) -> Printed {
        let text = self.cut(text)?;
        self.pad(text)
    }

    fn cut<'t>(&mut self, text: &'t [u8]) -> Result<&'t [u8], Limit> {
        let Some(count) = self.style.precision else { return Ok(text) };
        let cost = text.len().min(count) / CHARACTERS_PER_STEP + text.len() / BYTES_PER_STEP;
        self.budget.spend(cost)?;
        Ok(first_characters(text, count))
    }

    pub(super) fn string(&mut self, text: &[u8], verb: char) -> Printed {
        let flags = self.style.flags;
        match verb {
            'x' | 'X' => self.hex_dump(text, verb),
            _ if verb == 'q' || self.style.as_source => {
                let text = self.cut(text)?;
                self.budget.spend(text.len() / CHARACTERS_PER_STEP)?;
                let raw = if flags.alternate { backquote(text) } else { None };
                self.pad(raw.unwrap_or_else(|| quote(text, '"', flags.plus)))
            }
            _ => self.plain(text),
        }
    }

    fn hex_dump(&mut self, text: &[u8], verb: char) -> Printed {
        let flags = self.style.flags;
        let text = &text[..text.len().min(self.style.precision.unwrap_or(usize::MAX))];
        self.budget.spend(text.len())?;
        let mut dump = String::new();
        for (at, byte) in text.iter().enumerate() {
            let gap = if flags.space && at > 0 { " " } else { "" };
            let prefix = if flags.alternate && (flags.space || at == 0) { "0x" } else { "" };
            dump += &format!("{gap}{prefix}{byte:02x}");
        }
        self.pad(if verb == 'X' { dump.to_ascii_uppercase() } else { dump })
    }

    pub(super) fn integer(&mut self, number: i128, verb: char) -> Printed {
        let flags = self.style.flags;
        let character = u32::try_from(number).ok().and_then(char::from_u32);
        let text = || character.unwrap_or(char::REPLACEMENT_CHARACTER).to_string();
        match verb {
            'c' => self.pad(text()),
            'q' => self.pad(quote(text().as_bytes(), '\'', flags.plus)),
            'U' => {
                let count = self.style.precision.unwrap_or(0).max(4);
                let mut code = format!("U+{}", with_zeros(format!("{:X}", number as u64), count));
                if let Some(character) = character.filter(|&c| flags.alternate && is_printable(c)) {
                    code += &format!(" '{character}'");
                }
                self.pad_with(code.as_bytes(), b' ')
            }
            _ => self.digits(number, verb, flags.alternate),
        }
    }

    pub(super) fn hexadecimal(&mut self, number: i128, has_prefix: bool) -> Printed {
        self.digits(number, 'x', has_prefix)
    }

    fn digits(&mut self, number: i128, verb: char, has_prefix: bool) -> Printed {
        let (sign, size) = (self.sign(number < 0), number.unsigned_abs());
        let count = match self.style.precision {
            Some(0) if number == 0 => return self.pad_with(b"", b' '),
            Some(count) => count,
            None if self.style.flags.zeros => self.style.width.saturating_sub(sign.len()),
            None => 0,
        };
        let (prefix, digits) = match verb {
            'b' => ("0b", format!("{size:b}")),
            'o' | 'O' => ("0", format!("{size:o}")),
            'x' => ("0x", format!("{size:x}")),
            'X' => ("0X", format!("{size:X}")),
            _ => ("", size.to_string()),
        };
        let digits = with_zeros(digits, count);
        let needs_prefix = has_prefix && !(prefix == "0" && digits.starts_with('0'));
        let parts = [
            sign,
            if verb == 'O' { "0o" } else { "" },
            if needs_prefix { prefix } else { "" },
            &digits,
        ];
        self.pad_with(parts.concat().as_bytes(), b' ')
    }

    fn float(&mut self, number: Float, verb: char) -> Printed {
        let (flags, precision) = (self.style.flags, self.style.precision);
        self.budget.spend(FLOAT_STEPS)?;
        let sign = self.sign(number.is_negative());
        let mut digits = number.spell(verb, precision, flags.alternate);
        self.budget.spend(digits.len())?;
        if flags.zeros {
            digits = with_zeros(digits, self.style.width.saturating_sub(sign.len()));
        }
        self.pad([sign, &digits].concat())
    }

    fn complex(&mut self, real: f64, imaginary: f64, verb: char) -> Printed {
        let style = self.style;
        self.write("(")?;
        self.float(Float::Double(real), verb)?;
        self.style.flags.plus = true;
        self.float(Float::Double(imaginary), verb)?;
        self.style = style;
        self.write("i)")
    }

    fn sign(&self, is_negative: bool) -> &'static str {
        match self.style.flags {
            _ if is_negative => "-",
            flags if flags.plus => "+",
            flags if flags.space => " ",
            _ => "",
        }
    }
}

fn with_zeros(digits: String, count: usize) -> String {
    if digits.len() < count { "0".repeat(count - digits.len()) + &digits } else { digits }
}

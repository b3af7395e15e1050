//! Weights as people write them: `9.5`, `9,5`, `1 234,5`, or inside NetworkX's `{'weight': 9.5}`.

use super::fault::Fault;
use crate::error::{Result, show};

/// Parses the weights of one block, and notes which decimal marks they use.
#[derive(Default)]
pub struct WeightParser {
    /// The user's choice, which makes the other mark a thousands separator.
    decimal: Option<char>,
    point: Option<Sighting>,
    comma: Option<Sighting>,
}

struct Sighting {
    line: u64,
    cell: String,
    /// The mark cannot be a thousands separator, as it could in `1,200`.
    is_sure: bool,
}

impl WeightParser {
    pub fn new(decimal: Option<char>) -> Self {
        Self { decimal, ..Self::default() }
    }

    #[inline]
    pub fn parse(&mut self, cell: &[u8], line: u64) -> std::result::Result<f64, Fault> {
        let is_settled = self.point.as_ref().is_some_and(|point| point.is_sure);
        match parse_short(cell) {
            Some((weight, has_point)) if is_settled || !has_point => Ok(weight),
            _ => self.parse_any(cell, line, is_settled),
        }
    }

    fn parse_any(
        &mut self,
        cell: &[u8],
        line: u64,
        is_settled: bool,
    ) -> std::result::Result<f64, Fault> {
        let weight = match fast_float2::parse(cell) {
            Ok(weight) if is_settled || !cell.contains(&b'.') => Some(weight),
            _ => self.parse_with_marks(&String::from_utf8_lossy(cell), line),
        };
        let digits = || cell.iter().take_while(|byte| !b"eE".contains(byte));
        let problem = match weight {
            Some(weight) if weight > 0.0 && weight < f64::INFINITY => return Ok(weight),
            Some(0.0) if !digits().any(|digit| matches!(digit, b'1'..=b'9')) => return Ok(0.0),
            Some(0.0) => "is too small to hold",
            Some(weight) if weight < 0.0 => "is negative",
            Some(_) => "is not finite",
            None => "is not a number",
        };
        let problem = match cell {
            [] => "the weight is missing".into(),
            _ => format!("the weight {} {problem}", show(cell)),
        };
        Err(Fault {
            line,
            message: format!("{problem}; fix it, or ignore weights with --weight none"),
        })
    }

    fn parse_with_marks(&mut self, cell: &str, line: u64) -> Option<f64> {
        let other = |mark| if mark == '.' { ',' } else { '.' };
        let last_mark = cell.chars().rfind(|c| matches!(c, '.' | ','));
        let guess =
            last_mark.map(|mark| if cell.matches(mark).count() > 1 { other(mark) } else { mark });
        let decimal = self.decimal.or(guess).unwrap_or('.');
        let (whole, fraction) = cell.split_once(decimal).unwrap_or((cell, ""));
        let groups: Vec<_> =
            whole.split([other(decimal), ' ', '\u{a0}', '\u{202f}', '\'']).collect();
        if groups.len() > 1 && !are_thousands(&groups) {
            return None;
        }
        let weight = fast_float2::parse(format!("{}.{fraction}", groups.concat())).ok()?;
        if last_mark.is_some() {
            let is_sure = self.decimal.is_some() || !are_thousands(&[whole, fraction]);
            let seen = if decimal == '.' { &mut self.point } else { &mut self.comma };
            note(seen, Sighting { line, cell: cell.into(), is_sure });
        }
        Some(weight)
    }

    /// Adds what a later block has seen.
    pub fn absorb(&mut self, later: Self, lines_before: u64) {
        for (seen, later) in [(&mut self.point, later.point), (&mut self.comma, later.comma)] {
            if let Some(later) = later {
                note(seen, Sighting { line: lines_before + later.line, ..later });
            }
        }
    }

    /// Refuses a file whose marks could be read in two ways.
    pub fn check_marks(&self, separator: u8) -> Result<()> {
        let (seen, problem) = match (&self.point, &self.comma) {
            (Some(point), Some(comma)) => {
                let other = format!("{} on line {}", show(&point.cell), point.line);
                (comma, format!("has another decimal mark than {other}"))
            }
            // Semicolons go with decimal commas, and other separators with decimal points.
            (Some(seen), None) | (None, Some(seen))
                if !seen.is_sure && self.point.is_some() == (separator == b';') =>
            {
                (seen, "could have a decimal mark or a thousands separator".into())
            }
            _ => return Ok(()),
        };
        let message = format!(
            "the weight {} {problem}; name the decimal mark with --decimal . or --decimal ,",
            show(&seen.cell)
        );
        Err(Fault { line: seen.line, message }.into())
    }

    pub fn saw_decimal_commas(&self) -> bool {
        self.comma.is_some()
    }
}

/// The usual weight: a few digits, perhaps with a point. Both operands of the division are exact,
/// so the result is the nearest number, as from a general parser that takes twice as long.
#[inline(always)]
fn parse_short(cell: &[u8]) -> Option<(f64, bool)> {
    const POWERS: [f64; 8] = [1.0, 1e1, 1e2, 1e3, 1e4, 1e5, 1e6, 1e7];
    if cell.len() > POWERS.len() || !cell.first()?.is_ascii_digit() {
        return None;
    }
    let (mut digits, mut decimals) = (0u32, None);
    for (at, &byte) in cell.iter().enumerate() {
        match byte {
            b'0'..=b'9' => digits = digits * 10 + u32::from(byte - b'0'),
            b'.' if decimals.is_none() => decimals = Some(cell.len() - 1 - at),
            _ => return None,
        }
    }
    Some((f64::from(digits) / POWERS[decimals.unwrap_or(0)], decimals.is_some()))
}

fn note(seen: &mut Option<Sighting>, new: Sighting) {
    let is_sure = new.is_sure;
    seen.get_or_insert(new).is_sure |= is_sure;
}

fn are_thousands(groups: &[&str]) -> bool {
    groups.iter().all(|group| group.bytes().all(|byte| byte.is_ascii_digit()))
        && (1..=3).contains(&groups[0].len())
        && !groups[0].starts_with('0')
        && groups[1..].iter().all(|group| group.len() == 3)
}

/// Whether a cell is meant as a number, even if as one that we would refuse. Dates are not.
pub fn looks_numeric(cell: &str) -> bool {
    let bare = cell.trim_matches(|c| "+-−$€£%() ".contains(c));
    let is_date = bare.matches('.').count() == 2
        && bare.split('.').nth(1).is_some_and(|month| month.len() < 3);
    bare.contains(|c: char| c.is_ascii_digit())
        && (bare.replace(',', ".").parse::<f64>().is_ok()
            || !is_date
                && bare.chars().all(|c| c.is_ascii_digit() || ".,' \u{a0}\u{202f}".contains(c)))
}

/// Whether a cell could be a Unix time, in seconds or down to nanoseconds, or a date like 20240131.
pub fn looks_like_time(cell: &str) -> bool {
    let whole = cell.split(['.', ',']).next().and_then(|whole| whole.parse::<u64>().ok());
    // R writes round numbers as `1.3e+09`.
    let number =
        cell.parse().ok().filter(|_| cell.contains("e+")).or(whole.map(|whole| whole as f64));
    number.is_some_and(|number| {
        (1900e4..2100e4).contains(&number)
            || [1.0, 1e3, 1e6, 1e9].iter().any(|unit| (1e8..5e9).contains(&(number / unit)))
    })
}

/// The value of `key` in a Python dictionary as printed, without a wrapper like `np.float64()`.
pub fn attribute<'a>(dictionary: &'a [u8], key: &str) -> Option<&'a [u8]> {
    let value = memchr::memchr_iter(b':', dictionary).find_map(|colon| {
        let [before @ .., b'\'' | b'"'] = &dictionary[..colon] else { return None };
        matches!(before.strip_suffix(key.as_bytes())?, [.., b'\'' | b'"'])
            .then(|| &dictionary[colon + 1..])
    })?;
    let value = value.split(|byte| b",})".contains(byte)).next()?.trim_ascii();
    let wrapped =
        value.strip_prefix(b"np.").and_then(|call| call.split(|&byte| byte == b'(').nth(1));
    match wrapped.unwrap_or(value) {
        [b'\'', text @ .., b'\''] => Some(text),
        number => Some(number),
    }
}

//! Numbers as people write them: `9.5`, `9,5` or `1 234,5`.

use super::Layout;
use crate::error::{Error, Result, show};

/// Parses the numbers of one block, and notes which decimal marks they use.
#[derive(Default)]
pub struct NumberParser {
    point: Option<Sighting>,
    comma: Option<Sighting>,
}

struct Sighting {
    line: u64,
    cell: String,
    /// The mark cannot be a thousands separator, as it could in `1,200`.
    is_sure: bool,
}

impl NumberParser {
    #[inline]
    pub fn parse(&mut self, cell: &[u8], line: u64, layout: &Layout) -> Result<f64> {
        // Most cells of a matrix are like this.
        if let [digit @ b'0'..=b'9'] = cell {
            return Ok((digit - b'0').into());
        }
        let is_settled = self.point.as_ref().is_some_and(|point| point.is_sure);
        let number = match fast_float2::parse(cell) {
            Ok(number) if is_settled || !cell.contains(&b'.') => Some(number),
            _ if cell.is_empty() => layout.absent,
            _ => self.parse_with_marks(&String::from_utf8_lossy(cell), line, layout.decimal),
        };
        let digits = || cell.iter().take_while(|byte| !b"eE".contains(byte));
        let problem = match number {
            Some(number) if layout.signed || number > 0.0 && number.is_finite() => {
                return Ok(number);
            }
            Some(0.0) if !digits().any(|digit| matches!(digit, b'1'..=b'9')) => return Ok(0.0),
            Some(0.0) => "is too small to hold",
            Some(number) if number < 0.0 => "is negative",
            Some(_) => "is not finite",
            None if cell.is_empty() => "is missing",
            None => "is not a number",
        };
        let (noun, option) =
            if layout.signed { ("value", None) } else { ("weight", Some("weight")) };
        let shown = if cell.is_empty() { String::new() } else { show(cell) + " " };
        Err(Error::Line { line, problem: format!("the {noun} {shown}{problem}"), option })
    }

    /// The user's `choice` of a decimal mark makes the other one a thousands separator.
    #[cold]
    fn parse_with_marks(&mut self, cell: &str, line: u64, choice: Option<char>) -> Option<f64> {
        let other = |mark| if mark == '.' { ',' } else { '.' };
        let last_mark = cell.chars().rfind(|c| matches!(c, '.' | ','));
        let guess =
            last_mark.map(|mark| if cell.matches(mark).count() > 1 { other(mark) } else { mark });
        let decimal = choice.or(guess).unwrap_or('.');
        let (whole, fraction) = cell.split_once(decimal).unwrap_or((cell, ""));
        let groups: Vec<_> =
            whole.split([other(decimal), ' ', '\u{a0}', '\u{202f}', '\'']).collect();
        if groups.len() > 1 && !are_thousands(&groups) {
            return None;
        }
        let number = fast_float2::parse(format!("{}.{fraction}", groups.concat())).ok()?;
        if last_mark.is_some() {
            let is_sure = choice.is_some() || !are_thousands(&[whole, fraction]);
            let seen = if decimal == '.' { &mut self.point } else { &mut self.comma };
            note(seen, Sighting { line, cell: cell.into(), is_sure });
        }
        Some(number)
    }

    /// Adds what a later block has seen.
    pub fn absorb(&mut self, later: Self, lines_before: u64) {
        for (seen, later) in [(&mut self.point, later.point), (&mut self.comma, later.comma)] {
            if let Some(later) = later {
                note(seen, Sighting { line: lines_before + later.line, ..later });
            }
        }
    }

    /// Refuses a file whose marks could be read in two ways. Returns whether they are commas.
    pub fn check_marks(&self, separator: u8) -> Result<bool> {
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
            _ => return Ok(self.comma.is_some()),
        };
        let problem = format!("the number {} {problem}", show(&seen.cell));
        Err(Error::Line { line: seen.line, problem, option: Some("decimal") })
    }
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

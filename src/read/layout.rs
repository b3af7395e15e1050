//! What a file's rows look like, and which of their cells are wanted.

use super::literals::attribute;
use super::split::{Dialect, SPACES, Splitter};
use crate::error::{Error, Result};

/// `dwalks.inputs.tables.scan.Layout` says what each field means.
#[derive(Clone, Default)]
#[cfg_attr(feature = "python", derive(pyo3::FromPyObject))]
pub struct Layout {
    pub dialect: Dialect,
    pub least: usize,
    pub width: usize,
    pub least_if_marked: usize,
    pub numeric_if_marked: Vec<usize>,
    pub headers: Vec<Vec<String>>,
    pub pair: Option<[usize; 2]>,
    pub is_list: bool,
    pub required: Vec<String>,
    pub refuses_dash: bool,
    pub numbers: Vec<usize>,
    pub attribute: Option<String>,
    pub decimal: Option<char>,
    pub absent: Option<f64>,
    pub signed: bool,
    pub keeps_lines: bool,
    pub expected_rows: usize,
    pub expected_ids: usize,
}

impl Layout {
    /// The headers that this text could repeat. Most texts lack even their first byte.
    pub(super) fn headers_in(&self, text: &[u8]) -> Vec<&Vec<String>> {
        let may_occur = |header: &&Vec<String>| {
            let first = header.iter().flat_map(|cell| cell.bytes()).next();
            first.is_none_or(|byte| memchr::memchr(byte, text).is_some())
        };
        self.headers.iter().filter(may_occur).collect()
    }

    /// Moves to the next row of data, if there is one.
    #[inline(always)]
    pub(super) fn advance(&self, row: &mut Splitter, headers: &[&Vec<String>]) -> Result<bool> {
        while row.advance()? {
            let is_header = headers.iter().any(|header| {
                header.first().and_then(|cell| cell.as_bytes().first()) == row.cells[0].first()
                    && header.iter().map(String::as_bytes).eq(row.cells.iter().copied())
            });
            let fits = row.width >= self.least && row.cells.len() <= self.width;
            if is_header || row.is_marked && !(fits && self.is_data(row)) {
                continue;
            }
            return if fits { Ok(true) } else { Err(self.misfit(row)) };
        }
        Ok(false)
    }

    /// Appends the row's pair of ids, or a list's pairs.
    #[inline(always)]
    pub(super) fn take_ids<'a>(&self, row: &Splitter<'a>, ids: &mut Vec<&'a [u8]>) -> Result<()> {
        let Some([first, second]) = self.pair else { return Ok(()) };
        let pair = [row.cell(first), row.cell(second)];
        if pair[0].len().min(pair[1].len()) < 2 {
            self.check_present(row, pair)?;
        }
        ids.extend(pair);
        if self.is_list {
            if (2..=second).contains(&row.cells.len()) {
                return Err(row.fault("has no target", None));
            }
            ids.extend(row.cells.iter().skip(second + 1).flat_map(|&member| [pair[0], member]));
        }
        Ok(())
    }

    /// The text of the number in this column.
    #[inline(always)]
    pub(super) fn number<'a>(&self, row: &Splitter<'a>, column: usize) -> Result<&'a [u8]> {
        match (&self.attribute, row.cell(column)) {
            (None, cell) => Ok(cell),
            (Some(key), [b'{', items @ .., b'}']) => Ok(attribute(items, key).unwrap_or_default()),
            _ => Err(row.fault("lacks its {attributes}", None)),
        }
    }

    fn check_present(&self, row: &Splitter, pair: [&[u8]; 2]) -> Result<()> {
        self.required.iter().zip(pair).try_for_each(|(role, id)| match id {
            [] => Err(row.fault(&format!("has no {role}"), None)),
            b"-" if self.refuses_dash => {
                Err(row.fault(&format!("has '-' as its {role}"), Some("missing")))
            }
            _ => Ok(()),
        })
    }

    /// Tells `#python ml 3` from `#one more comment`.
    fn is_data(&self, row: &Splitter) -> bool {
        let has_digit = |&column: &usize| {
            row.cells.get(column).is_none_or(|cell| cell.iter().any(u8::is_ascii_digit))
        };
        row.width >= self.least_if_marked && self.numeric_if_marked.iter().all(has_digit)
    }

    #[cold]
    fn misfit(&self, row: &Splitter) -> Error {
        let advice = match (row.width < self.least, self.dialect.separator) {
            (true, _) => "complete the row, or put '# ' before it if it is no data",
            (_, SPACES) => "put quotes around a cell that has a space in it",
            _ => "put quotes around a cell that has the separator in it",
        };
        let wanted = if row.width < self.least { self.least } else { self.width };
        // The pipes around a Markdown row part no cells.
        let (count, wanted) = match (self.dialect.separator, row.cell(0)) {
            (b'|', []) => (row.cells.len() - 1, wanted.saturating_sub(1)),
            _ => (row.width, wanted),
        };
        let plural = if count == 1 { "" } else { "s" };
        row.fault(&format!("has {count} cell{plural}, and not {wanted}; {advice}"), Some("sep"))
    }
}

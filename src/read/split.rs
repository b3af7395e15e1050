//! Splits text into rows of cells.
//!
//! The `csv` crate has no runs of spaces, and cannot tell the comment `# note` from the id
//! `#python`. Quotes follow RFC 4180, and unquoted cells lose the blanks around them.

use bumpalo::Bump;

use super::literals::find_outside;
use crate::error::{Error, Result, show};
use crate::limits::MAX_LINE_BYTES;

/// As a separator, this stands for any run of spaces and tabs.
pub const SPACES: u8 = b' ';

#[derive(Clone, Copy, Default)]
#[cfg_attr(feature = "python", derive(pyo3::FromPyObject))]
pub struct Dialect {
    pub separator: u8,
    /// Whether a cell in brackets is a Python tuple or dictionary, which may hold the separator.
    pub has_literals: bool,
}

/// A cursor that stands on one row at a time.
pub struct Splitter<'a> {
    /// The cells of the current row, up to the last that is not empty.
    pub cells: Vec<&'a [u8]>,
    /// The number of cells, with the empty ones at the end unless spaces separate.
    pub width: usize,
    /// Where the row starts, as an offset and as a line.
    pub start: usize,
    pub line: u64,
    /// The row starts with `#` or `%`, so it is a comment unless it fits the table.
    pub is_marked: bool,
    /// A separator has cut a cell between its quotes: the sign of a wrong separator.
    pub is_torn: bool,
    /// The text ended inside a quoted cell of this row.
    pub is_unfinished: bool,
    text: &'a [u8],
    /// Holds the cells that had doubled quotes, and so are no slice of the text.
    arena: &'a Bump,
    dialect: Dialect,
    at: usize,
    lines_done: u64,
    /// A bit for each separator or line end among the 64 bytes from `window`.
    stops: u64,
    window: usize,
}

/// Bytes that may start a blank, a quote, a comment or a literal.
const UNUSUAL: [bool; 256] = {
    let (mut table, mut rest) = ([false; 256], b" \t\"#%{(\xc2\xef".as_slice());
    while let [byte, others @ ..] = rest {
        (table[*byte as usize], rest) = (true, others);
    }
    table
};

impl<'a> Splitter<'a> {
    pub fn new(text: &'a [u8], dialect: Dialect, arena: &'a Bump) -> Result<Self> {
        check_text(text)?;
        Ok(Self {
            cells: Vec::new(),
            width: 0,
            start: 0,
            line: 0,
            is_marked: false,
            is_torn: false,
            is_unfinished: false,
            text,
            arena,
            dialect,
            at: 0,
            lines_done: 0,
            stops: find_stops(text, dialect.separator),
            window: 0,
        })
    }

    /// Moves to the next row that is not blank, a rule or surely a comment, if there is one.
    #[inline(always)]
    pub fn advance(&mut self) -> Result<bool> {
        while self.at < self.text.len() {
            self.cells.clear();
            (self.start, self.line) = (self.at, self.lines_done + 1);
            (self.is_marked, self.is_torn) = (false, false);
            loop {
                let end = if UNUSUAL[usize::from(self.byte(self.at))] {
                    self.take_unusual_cell()?
                } else {
                    self.take_plain_cell()
                };
                self.at = end + 1;
                match self.byte(end) {
                    b'\n' => break,
                    b'\r' => break self.at += usize::from(self.byte(self.at) == b'\n'),
                    _ => {}
                }
            }
            self.lines_done += 1;
            self.width = self.cells.len();
            while self.cells.last().is_some_and(|cell| cell.is_empty()) {
                self.cells.pop();
                self.width -= usize::from(self.dialect.separator == SPACES);
            }
            if !self.cells.is_empty() && !self.is_rule() {
                return Ok(true);
            }
        }
        Ok(false)
    }

    /// The cell in this column of the current row.
    #[inline(always)]
    pub fn cell(&self, column: usize) -> &'a [u8] {
        self.cells.get(column).copied().unwrap_or_default()
    }

    /// The lines that have been passed, without those of an unfinished row.
    pub fn line_count(&self) -> u64 {
        if self.is_unfinished { self.line - 1 } else { self.lines_done }
    }

    /// The offset after the current row.
    pub fn end(&self) -> usize {
        self.at.min(self.text.len())
    }

    /// An error that quotes the current row.
    #[cold]
    pub fn fault(&self, problem: &str, option: Option<&'static str>) -> Error {
        let row = show(self.text[self.start..self.end()].trim_ascii());
        Error::Line { line: self.line, problem: format!("{row} {problem}"), option }
    }

    /// Whether the row is only drawn, as `---`, `|:--|--:|` and `+===+===+` are.
    #[inline(always)]
    fn is_rule(&self) -> bool {
        let is_drawn = |byte: &u8| matches!(byte, b'-' | b'=' | b':' | b'+' | b'|' | b' ');
        // Between Markdown's pipes, one dash is enough.
        let least = if self.byte(self.start) == b'|' { 1 } else { 3 };
        let is_line =
            |cell: &&[u8]| cell.len() >= least && memchr::memchr2(b'-', b'=', cell).is_some();
        self.cells.iter().all(|cell| cell.iter().all(is_drawn)) && self.cells.iter().any(is_line)
    }

    /// The text ends as if with a line end.
    #[inline(always)]
    fn byte(&self, at: usize) -> u8 {
        self.text.get(at).copied().unwrap_or(b'\n')
    }

    /// Like the other `take_` methods, returns the offset of the separator or line end after it.
    #[inline(always)]
    fn take_plain_cell(&mut self) -> usize {
        let end = self.next_stop();
        let mut cell = &self.text[self.at..end];
        if cell.last() == Some(&b'\\') && [self.byte(self.start), self.byte(end)] == *b"||" {
            return self.take_markdown_cell();
        }
        if cell.last().is_some_and(|last| last & 0x7F <= b' ') {
            while let [rest @ .., b' ' | b'\t'] | [rest @ .., 0xC2, 0xA0] = cell {
                cell = rest;
            }
        }
        self.cells.push(cell);
        end
    }

    /// In a row that starts with a pipe, `\|` is a pipe within the cell.
    #[cold]
    fn take_markdown_cell(&mut self) -> usize {
        let line = &self.text[self.at..self.line_end()];
        let is_end = |&at: &usize| line[at] == b'|' && line[at - 1] != b'\\';
        let length = (1..line.len()).find(is_end).unwrap_or(line.len());
        let cell = String::from_utf8_lossy(line[..length].trim_ascii_end()).replace("\\|", "|");
        self.cells.push(self.arena.alloc_str(&cell).as_bytes());
        self.at + length
    }

    #[inline(always)]
    fn next_stop(&mut self) -> usize {
        let mut from = self.at;
        loop {
            if from - self.window < 64 {
                let ahead = self.stops >> (from - self.window);
                if ahead != 0 {
                    return from + ahead.trailing_zeros() as usize;
                }
                from = self.window + 64;
            }
            (self.window, self.stops) =
                (from, find_stops(&self.text[from..], self.dialect.separator));
        }
    }

    fn take_unusual_cell(&mut self) -> Result<usize> {
        self.at = self.after_blanks(self.at);
        let stands_alone = self.byte(self.at + 1).is_ascii_whitespace();
        match (self.byte(self.at), self.cells.len()) {
            (b'"', _) => return self.take_quoted_cell(),
            (b'#' | b'%', 0) if stands_alone => return Ok(self.line_end()),
            (b'#' | b'%', 0) => self.is_marked = true,
            (b'#', 2..) if stands_alone && self.dialect.separator == SPACES => {
                return Ok(self.line_end());
            }
            (b'{' | b'(', _) if self.dialect.has_literals => {
                let line = &self.text[self.at..self.line_end()];
                let length = find_outside(line, |byte| is_stop(byte, self.dialect.separator));
                let length = length.unwrap_or(line.len());
                self.cells.push(line[..length].trim_ascii_end());
                return Ok(self.at + length);
            }
            _ => {}
        }
        Ok(self.take_plain_cell())
    }

    fn take_quoted_cell(&mut self) -> Result<usize> {
        let (start, mut close, mut has_doubled) = (self.at + 1, self.at + 1, false);
        let mut spans_lines = false;
        loop {
            let next = memchr::memchr3(b'"', b'\n', b'\r', &self.text[close..]);
            close = next.map_or(self.text.len(), |distance| close + distance);
            match self.byte(close) {
                b'"' if self.byte(close + 1) == b'"' => (close, has_doubled) = (close + 2, true),
                b'"' => break,
                // A stray quote in what may be a comment must not swallow the rows below.
                _ if self.is_marked => return Ok(self.take_plain_cell()),
                _ if next.is_some() => (close, spans_lines) = (close + 1, true),
                _ => {
                    self.is_unfinished = true;
                    self.cells.clear();
                    return Ok(close);
                }
            }
        }
        let end =
            if self.dialect.separator == SPACES { close + 1 } else { self.after_blanks(close + 1) };
        if !is_stop(self.byte(end), self.dialect.separator) {
            if spans_lines {
                return Err(unclosed_quote(self.line));
            }
            // As in `"Weird Al" Yankovic`, the quotes are part of the text.
            let end = self.take_plain_cell();
            self.is_torn |= memchr::memchr_iter(b'"', &self.text[self.at..end]).count() % 2 == 1;
            return Ok(end);
        }
        let inside = &self.text[start..close];
        if spans_lines {
            self.lines_done += count_line_ends(inside);
        }
        self.cells.push(if has_doubled {
            self.arena.alloc_str(&String::from_utf8_lossy(inside).replace("\"\"", "\"")).as_bytes()
        } else {
            inside
        });
        Ok(end)
    }

    /// Blanks include no-break spaces, and the byte-order marks that joined files have inside.
    fn after_blanks(&self, mut at: usize) -> usize {
        loop {
            at += match &self.text[at..] {
                [b'\t', ..] if self.dialect.separator == b'\t' => return at,
                [b' ' | b'\t', ..] => 1,
                [0xC2, 0xA0, ..] => 2,
                [0xEF, 0xBB, 0xBF, ..] => 3,
                _ => return at,
            };
        }
    }

    fn line_end(&self) -> usize {
        let rest = &self.text[self.at..];
        self.at + memchr::memchr2(b'\n', b'\r', rest).unwrap_or(rest.len())
    }
}

pub fn unclosed_quote(line: u64) -> Error {
    Error::Line { line, problem: "a quote opens here and is never closed".into(), option: None }
}

/// Refuses a line past the limit, and what is not UTF-8 text.
fn check_text(text: &[u8]) -> Result<()> {
    let fault = |at: usize, problem: &str, option| {
        Err(Error::Line { line: 1 + count_line_ends(&text[..at]), problem: problem.into(), option })
    };
    let mut lines = text.split(|byte| b"\r\n".contains(byte));
    if text.len() > MAX_LINE_BYTES
        && let Some(line) = lines.find(|line| line.len() > MAX_LINE_BYTES)
    {
        let problem = format!("the line is longer than the limit of {MAX_LINE_BYTES} bytes");
        return fault(line.as_ptr().addr() - text.as_ptr().addr(), &problem, None);
    }
    if let Some(at) = memchr::memchr(0, text) {
        return fault(at, "a NUL byte shows an archive, damage or UTF-16 text", Some("encoding"));
    }
    match str::from_utf8(text) {
        Err(error) => fault(error.valid_up_to(), "the text is not UTF-8", Some("encoding")),
        Ok(_) => Ok(()),
    }
}

fn count_line_ends(text: &[u8]) -> u64 {
    let is_half_of_crlf = |at: usize| text[at..].starts_with(b"\r\n");
    memchr::memchr2_iter(b'\n', b'\r', text).filter(|&at| !is_half_of_crlf(at)).count() as u64
}

#[inline(always)]
fn is_stop(byte: u8, separator: u8) -> bool {
    let also = if separator == SPACES { b'\t' } else { separator };
    (byte == b'\n') | (byte == b'\r') | (byte == separator) | (byte == also)
}

/// Looking at 64 bytes at once spares a mispredicted branch at the end of every cell.
#[inline(never)]
fn find_stops(text: &[u8], separator: u8) -> u64 {
    let Some(window) = text.first_chunk::<64>() else {
        let mut padded = [b'\n'; 64];
        padded[..text.len()].copy_from_slice(text);
        return find_stops(&padded, separator);
    };
    let flags: [u8; 64] = std::array::from_fn(|at| u8::from(is_stop(window[at], separator)));
    // The product gathers the low bits of eight bytes in its top byte.
    let pack =
        |flags: &[u8; 8]| u64::from_le_bytes(*flags).wrapping_mul(0x0102_0408_1020_4080) >> 56;
    flags.as_chunks().0.iter().rev().fold(0, |stops, flags| stops << 8 | pack(flags))
}

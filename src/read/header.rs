//! Finds where a table starts: below any title, and with or without a header.

use super::columns::{Picks, is_called};
use super::names::{EndsKind, Name, find_ends};
use super::rows::{Dialect, SPACES};
use super::sample::{HEADER_ROWS, Row, Sample};
use super::weights::looks_numeric;

#[derive(Clone, Copy, PartialEq)]
pub enum Kind {
    Edges,
    /// Nodes with their classes or sets.
    Labels,
}

/// What the first row of the table is. The rest of the file, or the graph, may overturn a guess.
#[derive(Clone, Copy, PartialEq)]
pub enum FirstRow {
    Header,
    LikelyHeader,
    LikelyData,
    Data,
}

pub struct Start {
    /// The sample's row where the table starts.
    pub row: usize,
    pub first_row: FirstRow,
    /// From the header, or from a comment that stands in for one.
    pub names: Option<Vec<String>>,
}

/// Whether these cells can only be a header.
pub fn has_expected_names(cells: &[String], kind: Kind, picks: &Picks) -> bool {
    let is_present = |pick: &String| cells.iter().any(|cell| is_called(cell, pick));
    if cells.len() > 1 && picks.names().next().is_some() && picks.names().all(is_present) {
        return true;
    }
    let names = Name::all(cells);
    match kind {
        Kind::Edges => find_ends(&names).is_some_and(|ends| ends.kind == EndsKind::Plain),
        Kind::Labels => {
            let is_bare = |name: &Name| name.class_rank().is_some() && !name.has_number();
            names.iter().any(is_bare)
                && names.iter().any(|name| name.node_rank().is_some_and(|rank| rank < 2))
        }
    }
}

pub struct Finder<'a> {
    pub text: &'a [u8],
    pub sample: &'a Sample,
    pub kind: Kind,
    pub picks: &'a Picks,
    pub width: usize,
}

impl Finder<'_> {
    pub fn find(&self, header: Option<bool>) -> Start {
        let rows = &self.sample.rows;
        let with_header =
            |row: usize, first_row| Start { row, first_row, names: Some(rows[row].cells.clone()) };
        if header != Some(false) {
            let search = |is_sure| {
                (0..rows.len().min(HEADER_ROWS)).find(|&row| self.is_header(row, is_sure))
            };
            if let Some(row) = search(true) {
                return with_header(row, FirstRow::Header);
            }
            if let Some(row) = search(false) {
                return with_header(
                    row,
                    if header.is_some() { FirstRow::Header } else { FirstRow::LikelyHeader },
                );
            }
        }
        let row = self.after_titles();
        match header {
            Some(true) if row < rows.len() => with_header(row, FirstRow::Header),
            Some(_) => Start { row, first_row: FirstRow::Data, names: None },
            None => match self.commented_header(row) {
                None => Start { row, first_row: FirstRow::LikelyData, names: None },
                names => Start { row, first_row: FirstRow::Data, names },
            },
        }
    }

    fn is_header(&self, at: usize, is_sure: bool) -> bool {
        let row = &self.sample.rows[at];
        let body = self.body(at);
        let is_header = if is_sure {
            let is_words = at > 0 && self.kind == Kind::Edges && body.repeats(row);
            // R's `write.table` leaves the row names, here the nodes, without a column name.
            let is_quoted = |row: &Row| self.text[row.start] == b'"';
            let is_from_r = self.kind == Kind::Labels
                && at == 0
                && row.width == 1
                && is_quoted(row)
                && body.rows().all(|row| row.width == 2 && is_quoted(row));
            (has_expected_names(&row.cells, self.kind, self.picks) && !is_words
                || body.is_numbered_by(row)
                || is_from_r)
                && (!row.is_marked || row.width == self.width)
        } else {
            let stands_out = || !row.is_marked && !self.has_gap_after(at) && body.differs_from(row);
            row.cells.len() > 1
                && row.width.abs_diff(self.width) <= usize::from(!row.is_marked)
                && (self.has_likely_names(row, &body) || stands_out())
                && !body.shares_numbers_with(row)
                && (!body.repeats(row) || row.cell(0).is_empty() && stands_out())
        };
        let is_title = |above: usize| {
            let title = &self.sample.rows[above];
            let is_apart =
                is_sure || title.is_marked || (above..at).any(|row| self.has_gap_after(row));
            // In a labels file, a node without a label is as short as a title.
            let is_short = title.filled() < row.filled().min(self.width);
            is_short && (is_apart || self.kind == Kind::Edges)
                || title.cells.len() > row.width.max(self.width)
                || is_apart
                    && (body.differs_from(title)
                        || !body.repeats(title) && !body.shares_numbers_with(title))
        };
        is_header && (0..at).all(is_title)
    }

    fn has_likely_names(&self, row: &Row, body: &Body) -> bool {
        let names = Name::all(&row.cells);
        let has_index =
            row.cell(0).is_empty() && (row.cells.len() > 2 || self.kind == Kind::Labels);
        let is_named = match self.kind {
            Kind::Edges => {
                // `user1 user2` is an edge if `user3` comes later.
                let has_siblings = |column: usize| {
                    let is_sibling =
                        |other: &Row| Name::new(other.cell(column)).stem() == names[column].stem();
                    !names[column].stem().is_empty() && body.rows().any(is_sibling)
                };
                let is_letter =
                    |other: &Row| other.cell(0).len() == 1 && !looks_numeric(other.cell(0));
                let names_a_detail = |(column, name): (usize, &Name)| {
                    let is_detail = name.is_detail() && row.cell(column).len() > 2
                        || name.weight_rank() == Some(0);
                    column > 0
                        && is_detail
                        && !name.has_number()
                        && body.values(column).all(|cell| cell != row.cell(column))
                };
                find_ends(&names).is_some_and(|ends| {
                    ends.kind == EndsKind::Usual
                        && !has_siblings(ends.source)
                        && !(row.cell(0).len() == 1 && body.rows().any(is_letter))
                }) || names.iter().all(Name::is_familiar)
                    || names.len() > 2 && names.iter().enumerate().any(names_a_detail)
            }
            Kind::Labels => names
                .iter()
                .any(|name| name.node_rank().or(name.class_rank()).is_some() && !name.has_number()),
        };
        has_index || is_named
    }

    /// Without a header to stop at, a title needs a blank line below it.
    fn after_titles(&self) -> usize {
        let rows = &self.sample.rows;
        let is_comment = |at: usize| {
            let body = self.body(at);
            rows[at].is_marked
                && (rows[at].width != self.width
                    || body.is_numeric(0)
                    || body.differs_from(&rows[at]))
        };
        let ends_titles = |&last: &usize| {
            let body = self.body(last);
            let is_title = |at: usize| {
                let row = &rows[at];
                let is_odd = row.filled() < 2 || row.width != self.width;
                let is_lone_text = last == 0 && body.differs_from(row);
                is_comment(at)
                    || (is_odd || is_lone_text)
                        && !body.repeats(row)
                        && !body.shares_numbers_with(row)
            };
            self.has_gap_after(last) && (0..=last).all(is_title)
        };
        let start = (0..rows.len().min(HEADER_ROWS)).rfind(ends_titles).map_or(0, |last| last + 1);
        (start..rows.len()).find(|&at| !is_comment(at)).unwrap_or(rows.len())
    }

    /// A comment just above the data that names its columns, as SNAP's `# FromNodeId ToNodeId`.
    fn commented_header(&self, first: usize) -> Option<Vec<String>> {
        let above = self.text[..self.sample.rows.get(first)?.start].trim_ascii_end();
        let [b'#' | b'%', comment @ ..] = above.rsplit(|byte| b"\r\n".contains(byte)).next()?
        else {
            return None;
        };
        [self.sample.dialect.separator, SPACES].into_iter().find_map(|separator| {
            let cells =
                Sample::new(comment.trim_ascii(), Dialect::new(separator), 1).rows.pop()?.cells;
            let has_ends = || {
                find_ends(&Name::all(&cells)).is_some_and(|ends| ends.source.min(ends.target) == 0)
            };
            let is_header = has_expected_names(&cells, self.kind, self.picks) || has_ends();
            (is_header && cells.len() == self.width).then_some(cells)
        })
    }

    /// Whether a blank line sets this row apart. Some files have one after every row.
    fn has_gap_after(&self, at: usize) -> bool {
        let rows = &self.sample.rows;
        let is_gap = |at: usize| rows.get(at + 1).is_some_and(|next| next.start > rows[at].end);
        is_gap(at) && !is_gap(at + 1)
    }

    fn body(&self, at: usize) -> Body<'_> {
        Body { below: &self.sample.rows[at + 1..], top: &self.sample.rows[at] }
    }
}

/// Rows taken to be data, with which to compare a row above them.
struct Body<'a> {
    below: &'a [Row],
    top: &'a Row,
}

impl Body<'_> {
    /// Without comments, and without copies of the row above.
    fn rows(&self) -> impl Iterator<Item = &Row> + Clone {
        self.below.iter().filter(|row| !row.is_marked && row.cells != self.top.cells)
    }

    fn values(&self, column: usize) -> impl Iterator<Item = &str> + Clone {
        self.rows().map(move |row| row.cell(column)).filter(|cell| !cell.is_empty())
    }

    fn all(&self, column: usize, test: impl Fn(&str) -> bool) -> bool {
        self.values(column).next().is_some() && self.values(column).all(test)
    }

    /// Ids must all be numbers, but a column further right may have a bad cell.
    fn is_numeric(&self, column: usize) -> bool {
        let first = self.values(column).take(20);
        match column {
            0 | 1 => self.all(column, looks_numeric),
            _ => 2 * first.clone().filter(|cell| looks_numeric(cell)).count() > first.count(),
        }
    }

    /// Whether one of the row's first two cells occurs again, as an id or a class would.
    fn repeats(&self, row: &Row) -> bool {
        let is_in_row = |cell: &str| cell == row.cell(0) || cell == row.cell(1);
        self.values(0).chain(self.values(1)).any(is_in_row)
    }

    fn shares_numbers_with(&self, row: &Row) -> bool {
        (0..row.cells.len().min(3))
            .any(|column| looks_numeric(row.cell(column)) && self.is_numeric(column))
    }

    /// Whether the row has words above numbers, or above ids in another style, like `C1042` or `TNF`.
    fn differs_from(&self, row: &Row) -> bool {
        let is_word = |column| !row.cell(column).is_empty() && !looks_numeric(row.cell(column));
        let above_numbers = |column| is_word(column) && self.is_numeric(column);
        let above_codes = |column| {
            let style = word_style(row.cell(column));
            style.is_some() && self.all(column, |cell| word_style(cell) != style)
        };
        let is_enough = self.rows().nth(2).is_some();
        (2..row.cells.len().min(20)).any(above_numbers)
            || above_numbers(0) && above_numbers(1)
            || is_enough
                && (!row.is_marked && above_numbers(0)
                    || above_numbers(1)
                    || above_codes(0) && above_codes(1))
    }

    /// Whether the row is `,0,1` or `0,1,2`, which pandas writes for columns without names.
    fn is_numbered_by(&self, row: &Row) -> bool {
        let has_index = row.cell(0).is_empty();
        let numbers = row.cells[usize::from(has_index)..].iter().map(|cell| cell.parse().ok());
        let is_text = |column| self.all(column, |cell| !looks_numeric(cell));
        row.cells.len() > 1
            && numbers.zip(0..).all(|(number, expected)| number == Some(expected))
            && (has_index || is_text(0) && self.rows().nth(1).is_some())
    }
}

/// For a word, whether it starts with a capital and whether it has small letters.
fn word_style(cell: &str) -> Option<(bool, bool)> {
    let is_word =
        cell.chars().filter(|c| c.is_alphabetic()).count() > 2 && !cell.contains(char::is_numeric);
    is_word.then(|| (cell.starts_with(char::is_uppercase), cell.contains(char::is_lowercase)))
}

//! Rows that are taken to be data, with which to compare a row above them.

use super::sample::Row;
use super::weights::looks_numeric;

pub struct Body<'a> {
    pub below: &'a [Row],
    pub top: &'a Row,
    /// The width at which a row that starts with `#` is data, if ids like that occur.
    pub marked_width: Option<usize>,
}

/// Whether ids such as `#python` occur, which then deserve the benefit of the doubt.
pub fn has_marked_ids(rows: &[Row], width: usize) -> bool {
    let fits = |row: &&Row| row.is_marked && row.width == width;
    let are_all = rows.len() > 1 && rows[1..].iter().all(|row| fits(&row));
    are_all
        || rows.iter().filter(fits).take(20).any(|top| {
            let body = Body { below: rows, top, marked_width: None };
            body.repeats(top) && !body.is_numeric(0)
        })
}

impl Body<'_> {
    /// Without comments, and without copies of the row above.
    pub fn rows(&self) -> impl Iterator<Item = &Row> + Clone {
        let is_data = |row: &Row| !row.is_marked || Some(row.width) == self.marked_width;
        self.below.iter().filter(move |row| is_data(row) && row.cells != self.top.cells)
    }

    pub fn values(&self, column: usize) -> impl Iterator<Item = &str> + Clone {
        self.rows().map(move |row| row.cell(column)).filter(|cell| !cell.is_empty())
    }

    fn all(&self, column: usize, test: impl Fn(&str) -> bool) -> bool {
        self.values(column).next().is_some() && self.values(column).all(test)
    }

    /// Ids must all be numbers, but a column further right may have a bad cell.
    pub fn is_numeric(&self, column: usize) -> bool {
        let first = self.values(column).take(20);
        match column {
            0 | 1 => self.all(column, looks_numeric),
            _ => 2 * first.clone().filter(|cell| looks_numeric(cell)).count() > first.count(),
        }
    }

    /// Whether one of the row's first two cells occurs again, as an id or a class would.
    pub fn repeats(&self, row: &Row) -> bool {
        let is_in_row = |cell: &str| cell == row.cell(0) || cell == row.cell(1);
        let others = self.below.iter().filter(|other| other.cells != self.top.cells);
        others
            .flat_map(|other| other.cells.iter().take(2))
            .any(|cell| !cell.is_empty() && is_in_row(cell))
    }

    pub fn shares_numbers_with(&self, row: &Row) -> bool {
        (0..row.cells.len().min(3))
            .any(|column| looks_numeric(row.cell(column)) && self.is_numeric(column))
    }

    /// Whether the row has words above numbers, or above ids of another style, like `C1042`.
    pub fn differs_from(&self, row: &Row) -> bool {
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

    /// Whether the first of these rows only underlines the row above, or gives its units. It has
    /// too little else to be an edge or a label.
    pub fn starts_with_rule(&self) -> bool {
        let others = |row: &Row| row.cells.iter().filter(|cell| !is_ornament(cell)).count();
        self.starts_with_ornaments() && others(&self.below[0]) < 2
    }

    /// Whether the first of these rows may be a second header: units, or words above numbers.
    pub fn starts_oddly(&self) -> bool {
        let Some((first, below)) = self.below.split_first() else { return false };
        let is_word = |cell: &str| !cell.is_empty() && !looks_numeric(cell);
        let is_odd =
            |at| is_word(first.cell(at)) && Body { below, top: first, ..*self }.is_numeric(at);
        self.starts_with_ornaments() || !first.is_marked && is_odd(0) && is_odd(1)
    }

    /// Whether the first row has no number, and starts with ornaments where no other row has one.
    fn starts_with_ornaments(&self) -> bool {
        let Some((first, rest)) = self.below.split_first() else { return false };
        let others = || rest.iter().filter(|row| !row.is_marked && row.cells != first.cells);
        let stands_out = |&column: &usize| {
            is_ornament(first.cell(column)) && others().all(|row| !is_ornament(row.cell(column)))
        };
        is_ornament(first.cell(0))
            && (0..first.cells.len().min(3)).filter(stands_out).count() >= 2
            && !first.cells.iter().any(|cell| looks_numeric(cell))
    }

    /// Whether the row is `,0,1` or `0,1,2`, which pandas writes for columns without names.
    pub fn is_numbered_by(&self, row: &Row) -> bool {
        let has_index = row.cell(0).is_empty();
        let numbers = row.cells[usize::from(has_index)..].iter().map(|cell| cell.parse().ok());
        let is_text = |column| self.all(column, |cell| !looks_numeric(cell));
        row.cells.len() > 1
            && numbers.zip(0..).all(|(number, expected)| number == Some(expected))
            && (has_index || is_text(0) && self.rows().nth(1).is_some())
    }
}

/// Nothing, a line such as `---`, or a unit such as `[kg]`.
fn is_ornament(cell: &str) -> bool {
    let is_within = |open, close| cell.starts_with(open) && cell.ends_with(close);
    is_within('[', ']') || is_within('(', ')') || cell.chars().all(|c| "-=:_–—".contains(c))
}

/// For a word, whether it starts with a capital and whether it has small letters.
fn word_style(cell: &str) -> Option<(bool, bool)> {
    let is_word =
        cell.chars().filter(|c| c.is_alphabetic()).count() > 2 && !cell.contains(char::is_numeric);
    is_word.then(|| (cell.starts_with(char::is_uppercase), cell.contains(char::is_lowercase)))
}

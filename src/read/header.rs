//! Finds where a table starts: below any title, and with or without a header.

use super::body::Body;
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
    pub has_marked_ids: bool,
}

impl Finder<'_> {
    pub fn find(&self, header: Option<bool>) -> Start {
        let rows = &self.sample.rows;
        let with_header =
            |row: usize, first_row| Start { row, first_row, names: Some(rows[row].cells.clone()) };
        if header != Some(false) {
            let candidates = || 0..rows.len().min(HEADER_ROWS);
            let sure = candidates()
                .find(|&at| self.is_sure_header(at) && self.has_only_titles_above(at, true));
            let likely = || {
                candidates()
                    .find(|&at| self.is_likely_header(at) && self.has_only_titles_above(at, false))
            };
            if let Some(row) = sure.or_else(likely) {
                let is_sure = sure.is_some() || header.is_some();
                return with_header(
                    row,
                    if is_sure { FirstRow::Header } else { FirstRow::LikelyHeader },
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

    fn is_sure_header(&self, at: usize) -> bool {
        let (row, body) = (&self.sample.rows[at], self.body(at));
        // In a graph of words, `from to` is an edge like any other.
        let is_words = || at > 0 && self.kind == Kind::Edges && body.repeats(row);
        let is_named = has_expected_names(&row.cells, self.kind, self.picks) && !is_words();
        // R's `write.table` leaves the row names, here the nodes, without a column name.
        let is_quoted = |row: &Row, width| row.width == width && self.text[row.start] == b'"';
        let is_from_r = self.kind == Kind::Labels
            && at == 0
            && is_quoted(row, 1)
            && body.rows().all(|row| is_quoted(row, 2));
        let is_underlined = || {
            body.starts_with_rule()
                && !body.repeats(row)
                && !row.cells.iter().any(|cell| looks_numeric(cell))
        };
        (is_named || is_from_r || is_underlined() || body.is_numbered_by(row))
            && (!row.is_marked || row.width == self.width)
    }

    fn is_likely_header(&self, at: usize) -> bool {
        let (row, body) = (&self.sample.rows[at], self.body(at));
        let fits =
            row.cells.len() > 1 && row.width.abs_diff(self.width) <= usize::from(!row.is_marked);
        let stands_out = || !row.is_marked && !self.has_gap_after(at) && body.differs_from(row);
        let has_index =
            row.cell(0).is_empty() && (row.cells.len() > 2 || self.kind == Kind::Labels);
        let is_named = || match self.kind {
            Kind::Edges => has_edge_names(row, &body),
            Kind::Labels => Name::all(&row.cells)
                .iter()
                .any(|name| name.node_rank().or(name.class_rank()).is_some() && !name.has_number()),
        };
        // The header of a labelled matrix repeats its ids.
        let is_like_data =
            || body.shares_numbers_with(row) || body.repeats(row) && !(has_index && stands_out());
        fits && !is_like_data() && (has_index || is_named() || stands_out())
    }

    /// Whether nothing that could be data would be lost, were the header at `at`.
    fn has_only_titles_above(&self, at: usize, is_sure: bool) -> bool {
        let (header, body) = (&self.sample.rows[at], self.body(at));
        self.sample.rows[..at].iter().enumerate().all(|(above, title)| {
            let is_apart = is_sure
                || title.is_marked && !(self.has_marked_ids && title.width == self.width)
                || (above..at).any(|row| self.has_gap_after(row));
            let is_long = title.cells.len() > header.width.max(self.width);
            let is_short = title.filled() < header.filled().min(self.width);
            let is_strange = || {
                body.differs_from(title) || !body.repeats(title) && !body.shares_numbers_with(title)
            };
            // In a labels file, a node without a label is as short as a title.
            is_long
                || is_short && self.kind == Kind::Edges
                || is_apart && (is_short || is_strange())
        })
    }

    /// Without a header to stop at, a title needs a blank line below it.
    fn after_titles(&self) -> usize {
        let rows = &self.sample.rows;
        let is_comment = |at: usize| {
            let (row, body) = (&rows[at], self.body(at));
            // Any two words, as in `#Nodes 5`, have the shape of a row when spaces separate.
            let is_remark = || self.sample.dialect.separator == SPACES && body.is_numeric(0);
            let is_text = || body.differs_from(row) && !body.repeats(row);
            row.is_marked && (row.width != self.width || is_remark() || is_text())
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
        Body {
            below: &self.sample.rows[at + 1..],
            top: &self.sample.rows[at],
            marked_width: self.has_marked_ids.then_some(self.width),
        }
    }
}

/// Whether the row reads like the names of an edge list's columns, more than like one of its rows.
fn has_edge_names(row: &Row, body: &Body) -> bool {
    let names = Name::all(&row.cells);
    // `user1 user2` is an edge if `user3` comes later, and `u v` is one if `w` does.
    let has_siblings = |column: usize| {
        body.values(column).any(|cell| match names[column].stem() {
            [] => row.cell(column).len() == 1 && cell.len() == 1 && !looks_numeric(cell),
            stem => Name::new(cell).stem() == stem,
        })
    };
    // `drug1 drug2` are names, but `Brca1 Brca2` among other genes are not.
    let is_noun = |column: usize| {
        let cell = row.cell(column);
        let is_like_it = |other: &str| {
            other.ends_with(char::is_numeric) && other.starts_with(char::is_alphabetic)
        };
        cell.len() > 4
            && cell.contains(char::is_lowercase)
            && !(is_like_it(cell) && body.values(column).any(is_like_it))
    };
    let names_a_detail = |(column, name): (usize, &Name)| {
        let is_detail =
            name.is_detail() && row.cell(column).len() > 2 || name.weight_rank() == Some(0);
        is_detail && !name.has_number() && body.values(column).all(|cell| cell != row.cell(column))
    };
    find_ends(&names).is_some_and(|ends| {
        (ends.kind == EndsKind::Usual || is_noun(ends.source)) && !has_siblings(ends.source)
    }) || names.iter().all(Name::is_familiar)
        || names.len() > 2 && names.iter().enumerate().skip(1).any(names_a_detail)
}

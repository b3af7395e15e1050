//! A delimited file with its dialect, header and columns worked out, ready for its rows to be read.

use super::TextOptions;
use super::body::{Body, has_marked_ids};
use super::columns::{Choice, Column, Columns};
use super::fault::{Fault, count_line_ends};
use super::header::{Finder, FirstRow, Kind, Start, has_expected_names};
use super::rows::{Dialect, Rows, SPACES};
use super::sample::{Row, SAMPLE_ROWS, Sample, find_dialect, parse_separator, separator_name};
use super::weights::looks_numeric;
use crate::error::{Result, show};
use crate::refuse;

pub struct Table {
    pub dialect: Dialect,
    pub columns: Columns,
    pub first_row: FirstRow,
    /// The header, or else the first row of data.
    pub top: Row,
    /// The cells of a line or of units under the header.
    rule: Option<Vec<String>>,
    /// The first rows of data.
    pub body: Vec<Row>,
    kind: Kind,
    pub width: usize,
    title_count: usize,
    has_marked_ids: bool,
}

impl Table {
    pub fn find(head: &[u8], kind: Kind, options: &TextOptions) -> Result<Self> {
        let picks = &options.picks;
        refuse_markup(head)?;
        let (told, text) = take_separator_line(head);
        let given = options.separator.as_deref().map(parse_separator).transpose()?.or(told);
        let mut dialect =
            find_dialect(&text, given, |row| has_expected_names(&row.cells, kind, picks))?;
        dialect.has_attributes &= kind == Kind::Edges;
        let sample = Sample::new(&text, dialect, SAMPLE_ROWS);
        if let Some(fault) = sample.fault {
            return Err(fault.into());
        }
        let mut width = sample.usual_width();
        let has_marked_ids = has_marked_ids(&sample.rows, width);
        let finder = Finder { text: &text, sample: &sample, kind, picks, width, has_marked_ids };
        let Start { row, first_row, mut names } = finder.find(options.header);
        let title_count = sample.rows[..row].iter().filter(|row| !row.is_marked).count();
        let mut body = sample.rows;
        body.drain(..row);
        let Some(mut top) = body.first().cloned() else { refuse!("the file has no rows") };
        let mut rule = None;
        if matches!(first_row, FirstRow::Header | FirstRow::LikelyHeader) {
            body.retain(|row| row.cells != top.cells);
            let below = Body { below: &body, top: &top, marked_width: None };
            if first_row == FirstRow::Header && below.starts_with_rule() {
                let Row { cells, end, .. } = body.remove(0);
                body.retain(|row| row.cells != cells);
                (rule, top.end) = (Some(cells), end);
            } else if kind == Kind::Edges && options.header.is_none() && below.starts_oddly() {
                let (line, row) =
                    (body[0].line, show(head[body[0].start..body[0].end].trim_ascii()));
                refuse!(
                    "line {line}: {row} could be a second header or an edge; put '# ' before it, \
                     or say --header to keep it"
                );
            }
            // R's `write.table` quotes its row names, and gives them no column name.
            let has_row_name = |row: &Row| row.width == top.width + 1 && text[row.start] == b'"';
            let has_row_names = !body.is_empty() && body.iter().all(has_row_name);
            names
                .iter_mut()
                .filter(|_| has_row_names)
                .for_each(|names| names.insert(0, String::new()));
            width = top.width + usize::from(has_row_names);
        }
        let has_plain = body.iter().any(|row| !row.is_marked);
        let column = |at: usize| {
            let rows = body.iter().filter(|row| !(row.is_marked && has_plain));
            let values = rows.map(|row| row.cell(at)).filter(|cell| !cell.is_empty());
            let name = names.as_ref().map(|names| names.get(at).cloned().unwrap_or_default());
            Column { name, values: values.map(String::from).collect() }
        };
        let columns = Columns::new((0..width.min(MAX_COLUMNS)).map(column).collect());
        Ok(Self {
            dialect,
            columns,
            first_row,
            top,
            rule,
            body,
            kind,
            width,
            title_count,
            has_marked_ids,
        })
    }

    pub fn has_header(&self) -> bool {
        matches!(self.first_row, FirstRow::Header | FirstRow::LikelyHeader)
    }

    /// The offset from which to read rows, and the number of lines before it.
    pub fn data_start(&self, head: &[u8], skip_top: bool) -> (usize, u64) {
        let start = if skip_top { self.top.end } else { self.top.start };
        (start, count_line_ends(&head[..start]))
    }

    pub fn shape(&self, choice: Choice, skip_top: bool) -> Shape {
        let last = choice.first.max(choice.second).max(choice.weight.unwrap_or(0));
        // Editors strip the blank after a node that has no label.
        let may_lack_label = self.kind == Kind::Labels && choice.second == self.width - 1;
        let least = match self.dialect.separator {
            SPACES | b'\t' if may_lack_label => self.width - 1,
            SPACES if !self.dialect.has_attributes => self.width,
            _ => last + 1,
        };
        let chosen = [Some(choice.second).filter(|_| !self.has_marked_ids), choice.weight]
            .into_iter()
            .flatten();
        Shape {
            separator: self.dialect.separator,
            least,
            width: self.width,
            headers: skip_top
                .then(|| self.top.cells.clone())
                .into_iter()
                .chain(self.rule.clone())
                .collect(),
            numeric: chosen
                .filter(|&column| column > 0 && self.columns.is_numeric(column))
                .collect(),
        }
    }

    /// Says that the first row could be read in two ways.
    pub fn doubt_about_top(&self) -> String {
        let row = show(self.top.cells.join(&char::from(self.dialect.separator).to_string()));
        format!(
            "line {}: {row} could be a header or data; say which with --header or --no-header",
            self.top.line
        )
    }

    pub fn describe(&self) -> String {
        let titles = if self.title_count > 0 {
            format!(" from line {}", self.top.line)
        } else {
            String::new()
        };
        format!("{}-separated{titles}", separator_name(self.dialect.separator))
    }
}

/// Columns after this many cannot be chosen.
const MAX_COLUMNS: usize = 100_000;

/// What a row of data looks like.
pub struct Shape {
    separator: u8,
    least: usize,
    width: usize,
    /// Joined files repeat these.
    headers: Vec<Vec<String>>,
    numeric: Vec<usize>,
}

impl Shape {
    /// Moves to the next row of data, if there is one.
    #[inline(always)]
    pub fn advance(&self, rows: &mut Rows) -> std::result::Result<bool, Fault> {
        while rows.advance()? {
            let is_header = self.headers.iter().any(|header| {
                header[0].as_bytes().first() == rows.cells[0].first()
                    && header.iter().map(String::as_bytes).eq(rows.cells.iter().copied())
            });
            let count = if self.separator == SPACES { rows.cells.len() } else { rows.width };
            let fits = count >= self.least && rows.cells.len() <= self.width;
            if is_header || rows.is_marked && !(fits && count > 1 && self.has_numbers(rows)) {
                continue;
            }
            return if fits { Ok(true) } else { Err(self.misfit(rows, count)) };
        }
        Ok(false)
    }

    /// Tells `#python ml 3` from `#one more comment`. With other separators, the count is enough.
    fn has_numbers(&self, rows: &Rows) -> bool {
        let is_number = |&column: &usize| {
            rows.cells.get(column).is_none_or(|cell| looks_numeric(&String::from_utf8_lossy(cell)))
        };
        self.separator != SPACES || self.numeric.iter().all(is_number)
    }

    #[cold]
    fn misfit(&self, rows: &Rows, count: usize) -> Fault {
        let separator = separator_name(self.separator);
        let advice = match count < self.least {
            true => "complete the row, or put '# ' before it if it is no data".into(),
            false => format!("put quotes around a cell that has a {separator} in it"),
        };
        let (row, plural, width) = (rows.shown(), if count == 1 { "" } else { "s" }, self.width);
        rows.fault(format!(
            "{row} has {count} cell{plural}, but the table has {width} {separator}-separated columns; \
             {advice}, or set --sep"
        ))
    }
}

/// Excel's first line `sep=;`. It is made a comment, so that offsets and line numbers hold.
fn take_separator_line(head: &[u8]) -> (Option<u8>, std::borrow::Cow<'_, [u8]>) {
    match head {
        [b's' | b'S', b'e' | b'E', b'p' | b'P', b'=', separator @ 1..128, b'\r' | b'\n', ..]
            if !b"\"\r\n".contains(separator) =>
        {
            (Some(*separator), [b"# ", &head[2..]].concat().into())
        }
        _ => (None, head.into()),
    }
}

/// Other graph formats would split into cells too, and give nonsense.
fn refuse_markup(head: &[u8]) -> Result<()> {
    const STARTS: [(&str, &str); 12] = [
        ("<?xml", "XML"),
        ("<graphml", "GraphML"),
        ("<gexf", "GEXF"),
        ("<!doctype", "a web page"),
        ("<html", "a web page"),
        ("graph[", "GML"),
        ("digraph{", "DOT"),
        ("*vertices", "Pajek"),
        ("nodedef>", "GDF"),
        ("{\"", "JSON"),
        ("[{\"", "JSON"),
        ("versionhttps://git-lfs", "a Git LFS pointer"),
    ];
    let start = head.iter().take(200).filter(|byte| !byte.is_ascii_whitespace());
    let start: Vec<u8> = start.map(u8::to_ascii_lowercase).collect();
    match STARTS.iter().find(|(text, _)| start.starts_with(text.as_bytes())) {
        Some((_, format)) => refuse!("this is {format}, not a table; export it as CSV"),
        None => Ok(()),
    }
}

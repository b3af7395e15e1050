//! The first rows of a file, and the separator that they use.

use bumpalo::Bump;

use super::fault::Fault;
use super::rows::{Dialect, Rows, SPACES};
use super::source::{Blocks, check_text};
use super::weights::looks_numeric;
use crate::error::Result;
use crate::limits::MAX_LINE_BYTES;
use crate::refuse;

pub const SAMPLE_ROWS: usize = 1000;
/// Fewer rows are enough to tell the separator.
const TRIAL_ROWS: usize = 100;
const SAMPLE_CELLS: usize = 100_000;
/// The header is among this many rows, not counting comments and blank rows.
pub const HEADER_ROWS: usize = 30;

/// In order of preference. `|` is last, since ids such as UniProt's contain it.
const SEPARATORS: [(u8, &str); 5] =
    [(b'\t', "tab"), (b';', "semicolon"), (b',', "comma"), (SPACES, "space"), (b'|', "pipe")];

/// The start of a file's text: enough lines for a sample, however long the comments are.
pub fn read_head(blocks: &mut Blocks) -> Result<Vec<u8>> {
    let (mut head, mut lines) = (Vec::new(), 0);
    while lines <= 2 * SAMPLE_ROWS && head.len() < MAX_LINE_BYTES {
        let Some(block) = blocks.next_block(head.len().max(1 << 15))? else { break };
        let is_row = |line: &&[u8]| line.first().is_some_and(|first| !b"#%".contains(first));
        lines += block
            .split(|byte| b"\r\n".contains(byte))
            .filter(is_row)
            .take(2 * SAMPLE_ROWS + 1)
            .count();
        head.extend(block);
    }
    check_text(&head, blocks.encoding)?;
    Ok(head)
}

#[derive(Clone)]
pub struct Row {
    pub cells: Vec<String>,
    /// The number of cells, with the empty ones at the end.
    pub width: usize,
    pub line: u64,
    pub start: usize,
    pub end: usize,
    pub is_marked: bool,
    is_torn: bool,
}

impl Row {
    pub fn cell(&self, column: usize) -> &str {
        self.cells.get(column).map_or("", String::as_str)
    }

    pub fn filled(&self) -> usize {
        self.cells.iter().filter(|cell| !cell.is_empty()).count()
    }
}

pub struct Sample {
    pub dialect: Dialect,
    pub rows: Vec<Row>,
    /// Why the rows end early, if they do.
    pub fault: Option<Fault>,
}

impl Sample {
    pub fn new(text: &[u8], dialect: Dialect, max_rows: usize) -> Self {
        let arena = Bump::new();
        let (mut splitter, mut rows, mut cell_count) =
            (Rows::new(text, dialect, &arena), Vec::new(), 0);
        let mut outcome = Ok(true);
        while rows.len() < max_rows && (cell_count < SAMPLE_CELLS || rows.len() < 3) {
            outcome = splitter.advance();
            if !matches!(outcome, Ok(true)) {
                break;
            }
            let Rows { ref cells, width, line, start, is_marked, .. } = splitter;
            let cells: Vec<_> =
                cells.iter().map(|cell| String::from_utf8_lossy(cell).into_owned()).collect();
            let width = if dialect.separator == SPACES { cells.len() } else { width };
            cell_count += width;
            let opens_quote =
                |cell: &String| cell.contains(" \"") && cell.matches('"').count() == 1;
            let is_torn = std::mem::take(&mut splitter.is_torn)
                || dialect.separator != SPACES && cells.iter().any(opens_quote);
            rows.push(Row { cells, width, line, start, end: splitter.end(), is_marked, is_torn });
        }
        let unclosed =
            (splitter.is_unfinished && rows.len() < HEADER_ROWS).then(|| splitter.unclosed());
        Self { dialect, rows, fault: outcome.err().or(unclosed) }
    }

    /// The rows that cannot be comments, unless there are none.
    pub fn plain_rows(&self) -> impl DoubleEndedIterator<Item = &Row> + Clone {
        let has_plain = self.rows.iter().any(|row| !row.is_marked);
        self.rows.iter().filter(move |row| !(has_plain && row.is_marked))
    }

    /// The commonest width of two or more, or else 1.
    pub fn usual_width(&self) -> usize {
        let mut widths: Vec<_> =
            self.plain_rows().map(|row| row.width).filter(|&width| width > 1).collect();
        widths.sort_unstable();
        widths.chunk_by(PartialEq::eq).max_by_key(|run| run.len()).map_or(1, |run| run[0])
    }

    /// How many rows the separator splits. A title above them counts too.
    fn score(&self) -> usize {
        let is_split = |row: &&Row| row.width > 1 && !row.is_torn;
        let split = self.plain_rows().filter(is_split).count();
        let titles = self.plain_rows().take_while(|row| !is_split(row)).count();
        split + if titles < split { titles } else { 0 }
    }

    fn filled_rows(&self) -> usize {
        self.plain_rows().filter(|row| row.cells.len() > 1).count()
    }

    fn is_even(&self) -> bool {
        let width = self.usual_width();
        width > 1 && self.plain_rows().skip(1).all(|row| row.width == width)
    }

    /// Whether the rows have no commas except in numbers after the second cell.
    fn has_only_decimal_commas(&self) -> bool {
        let is_decimal = |cell: &str| {
            cell.split_once(',').is_some_and(|(whole, fraction)| {
                looks_numeric(whole)
                    && !fraction.is_empty()
                    && format!("0.{fraction}").parse::<f64>().is_ok()
            })
        };
        let is_fine = |(column, cell): (usize, &String)| {
            !cell.contains(',') || column > 1 && is_decimal(cell)
        };
        let mut rows = self.plain_rows().filter(|row| row.cells.len() > 1).peekable();
        rows.peek().is_some() && rows.all(|row| row.cells.iter().enumerate().all(is_fine))
    }
}

/// Finds the separator, unless it is `given`. `is_header` knows a row of the expected names.
pub fn find_dialect(
    text: &[u8],
    given: Option<u8>,
    is_header: impl Fn(&Row) -> bool,
) -> Result<Dialect> {
    let separators =
        given.map_or(SEPARATORS.map(|(separator, _)| separator).to_vec(), |given| vec![given]);
    let trial =
        |&separator| Sample::new(text, Dialect { separator, has_attributes: true }, TRIAL_ROWS);
    let is_dictionary = |row: &Row| {
        row.cells.len() == 3 && row.cell(2).starts_with('{') && row.cell(2).ends_with('}')
    };
    let trials: Vec<_> = separators.iter().map(trial).collect();
    let has_attributes = |trial: &&Sample| {
        let count = trial.plain_rows().filter(|row| is_dictionary(row)).count();
        2 * count > trial.plain_rows().count()
    };
    if let Some(trial) = trials.iter().find(has_attributes) {
        return Ok(trial.dialect);
    }
    let has_header = |trial: &&Sample| {
        let width = trial.usual_width();
        trial
            .rows
            .iter()
            .take(HEADER_ROWS)
            .any(|row| row.width.abs_diff(width) <= 1 && is_header(row))
            && 2 * trial.score() > trial.plain_rows().count()
    };
    let chosen = match &trials[..] {
        // A Markdown table has a pipe before its first cell.
        [.., _, pipe] if pipe.is_even() && pipe.plain_rows().all(|row| row.cell(0).is_empty()) => {
            pipe
        }
        [tab, semicolon, comma, spaces, pipe] => {
            let best = trials.iter().map(Sample::score).max().unwrap_or(0);
            let explicit = [tab, semicolon, comma]
                .into_iter()
                .rev()
                .max_by_key(|trial| (trial.score(), trial.filled_rows(), trial.is_even()));
            let by_score = explicit.filter(|trial| best > 0 && 4 * trial.score() >= 3 * best);
            let by_score =
                by_score.unwrap_or(if pipe.score() > spaces.score() { pipe } else { spaces });
            let by_header = trials.iter().find(has_header);
            let chosen = by_header.unwrap_or(by_score);
            match chosen.dialect.separator {
                b'\t' if are_tabs_padding(tab, spaces) => spaces,
                b';' if by_header.is_none() && commas_split_as_well(semicolon, comma) => refuse!(
                    "every row has both ',' and ';', and either could separate the cells: pass --sep ',' or --sep ';'"
                ),
                b',' if by_header.is_none() => {
                    let rival = |trial: &&Sample| {
                        trial.score() >= comma.score() && trial.has_only_decimal_commas()
                    };
                    [tab, semicolon, spaces].into_iter().find(rival).unwrap_or(comma)
                }
                _ => chosen,
            }
        }
        _ => &trials[0],
    };
    Ok(Dialect::new(chosen.dialect.separator))
}

/// As in `P1;P2,Q1`. The commas of `9,5` and of `Curie, Marie` are no rivals to a semicolon.
fn commas_split_as_well(semicolon: &Sample, comma: &Sample) -> bool {
    let is_rival = |(column, cell): (usize, &String)| {
        cell.contains(',') && (column < 2 || !looks_numeric(cell))
    };
    let is_prose = |row: &Row| row.cells.iter().any(|cell| cell.contains(", "));
    comma.is_even()
        && comma.score() >= semicolon.score()
        && semicolon.plain_rows().any(|row| row.cells.iter().enumerate().any(is_rival))
        && !semicolon.plain_rows().any(is_prose)
}

/// Whether tabs only line up columns that any blank separates.
fn are_tabs_padding(tab: &Sample, spaces: &Sample) -> bool {
    // As in `1 2<tab>0.5`. Longer runs of numbers, or ones with a plus, are telephone numbers.
    let is_number = |cell: &String| cell.parse::<f64>().is_ok() && !cell.starts_with('+');
    let all_numbers = |row: &Row| row.width == 3 && row.cells.iter().all(is_number);
    let most_filled = tab.plain_rows().map(Row::filled).max();
    let has_gaps =
        |row: &Row| row.filled() != row.cells.len() || row.filled() != spaces.usual_width();
    let header_fits =
        spaces.plain_rows().next().is_some_and(|row| row.width == spaces.usual_width());
    spaces.is_even()
        && header_fits
        && tab.plain_rows().any(has_gaps)
        && (most_filled == Some(spaces.usual_width()) || spaces.plain_rows().all(all_numbers))
}

/// The separator that the user means by `text`.
pub fn parse_separator(text: &str) -> Result<u8> {
    let named = SEPARATORS.iter().find(|(_, name)| *name == text).map(|&(separator, _)| separator);
    match (text, text.as_bytes()) {
        ("\\t", _) => Ok(b'\t'),
        ("\\s+" | "spaces" | "whitespace", _) => Ok(SPACES),
        (_, &[byte]) if !b"\"\r\n\0".contains(&byte) => Ok(byte),
        _ => match named {
            Some(separator) => Ok(separator),
            None => refuse!("--sep must be one ASCII character, 'tab' or 'space', not {text:?}"),
        },
    }
}

pub fn separator_name(separator: u8) -> String {
    let known = SEPARATORS.iter().find(|(known, _)| *known == separator);
    known.map_or_else(|| format!("{:?}", char::from(separator)), |(_, name)| name.to_string())
}

//! Reads a graph: an edge list, or a Matrix Market file.

use super::columns::{Choice, Picks};
use super::fault::Fault;
use super::header::{FirstRow, Kind};
use super::rows::Rows;
use super::sample::read_head;
use super::scan::{BlockIds, Collector, append, scan};
use super::source::Source;
use super::table::{Shape, Table};
use super::weights::{WeightParser, attribute};
use super::{TextOptions, konect, matrix_market};
use crate::error::{Error, Result};
use crate::graph::edges::EdgeList;
use crate::ids::{Interner, Texts};
use crate::refuse;
use crate::runtime::Job;

pub struct EdgeFile {
    pub ids: Texts,
    pub list: EdgeList,
    pub direction: Direction,
    /// How the file was read, in a few words.
    pub description: String,
    pub warnings: Vec<String>,
}

/// What the format itself says about direction.
#[derive(Clone, Copy)]
pub enum Direction {
    Unstated,
    Directed,
    /// Each edge is listed once, and goes both ways.
    Symmetric,
}

impl Direction {
    /// Whether the edges go one way only, given what the user said.
    pub fn is_kept(self, directed: Option<bool>) -> bool {
        match self {
            Self::Unstated => directed == Some(true),
            Self::Directed => directed != Some(false),
            Self::Symmetric => false,
        }
    }
}

pub fn read_edges(source: Source, options: &TextOptions, job: &Job) -> Result<EdgeFile> {
    let mut blocks = options.open(source, job)?;
    let head = read_head(&mut blocks)?;
    if matrix_market::has_banner(&head) {
        return matrix_market::read(blocks, &head, options);
    }
    let table = Table::find(&head, Kind::Edges, options)?;
    let konect = konect::Format::find(&head);
    let (choice, key) = choose(&table, &options.picks, konect)?;
    let mut reader = EdgeReader {
        shape: table.shape(choice, table.has_header()),
        choice,
        key,
        decimal: options.decimal,
        ids: Interner::default(),
        list: EdgeList::default(),
        marks: WeightParser::default(),
    };
    let (start, lines_before) = table.data_start(&head, table.has_header());
    let sampled = table.body.last().map_or(0, |last| last.end - start);
    let expected = blocks.size / (sampled / table.body.len().max(1)).max(4) * 5 / 4;
    make_room(&mut reader.list.sources, expected);
    make_room(&mut reader.list.targets, expected);
    blocks.unread(&head[start..]);
    scan(blocks, table.dialect, lines_before, &mut reader)?;

    let EdgeReader { ids, mut list, marks, .. } = reader;
    if list.sources.is_empty() {
        refuse!("the file has a header but no edges");
    }
    marks.check_marks(table.dialect.separator)?;
    let mut warnings = Vec::from_iter(check_first_row(&table, choice, &ids, &list)?);
    warnings.extend(find_float_twin(&ids));
    let mut ids = ids.finish();
    if konect.is_some_and(|format| format.is_bipartite) {
        ids = konect::separate_sides(&ids, &mut list, job)?;
        warnings.push(konect::SIDES_WARNING.into());
    }
    let header = if table.has_header() { "with" } else { "without" };
    let commas = if marks.saw_decimal_commas() { ", decimal commas" } else { "" };
    let columns = table.columns.describe(choice, ["source", "target"]);
    let description = format!("{} {header} a header{commas}; {columns}", table.describe());
    Ok(EdgeFile { ids, list, direction: Direction::Unstated, description, warnings })
}

/// The columns, and the weight's key if the third column holds dictionaries.
fn choose(
    table: &Table,
    picks: &Picks,
    konect: Option<konect::Format>,
) -> Result<(Choice, Option<String>)> {
    let with_weight = |weight: &str| {
        table.columns.for_edges(&Picks { weight: Some(weight.into()), ..picks.clone() })
    };
    if table.dialect.has_attributes && !picks.refuses_weights() {
        let key = picks.weight.as_deref().filter(|&key| key != "3");
        let is_used =
            |key| table.body.iter().any(|row| attribute(row.cell(2).as_bytes(), key).is_some());
        if let Some(key) = key.filter(|key| !is_used(key)) {
            refuse!("--weight {key} matches no attribute of the first edges");
        }
        return Ok((with_weight("3")?, Some(key.unwrap_or("weight").into())));
    }
    let is_declared = picks.weight.is_none()
        && konect.is_some_and(|format| format.is_weighted)
        && table.top.width > 2;
    Ok((if is_declared { with_weight("3")? } else { table.columns.for_edges(picks)? }, None))
}

/// Tests the guess about the first row against the whole file, and may return a warning.
fn check_first_row(
    table: &Table,
    choice: Choice,
    ids: &Interner,
    list: &EdgeList,
) -> Result<Option<String>> {
    let ends = [table.top.cell(choice.first), table.top.cell(choice.second)];
    let mut is_doubtful = false;
    match table.first_row {
        FirstRow::LikelyHeader => is_doubtful = ids.first_known(&ends.map(str::as_bytes)).is_some(),
        // Two words that no other edge touches may be names of columns.
        FirstRow::LikelyData if choice.weight.is_none() && list.sources.len() > 1 => {
            // In a tiny file it means little that an id such as `user1` occurs only once.
            let is_word = |end: &str| {
                end.chars().filter(|c| c.is_alphabetic()).count() > 2
                    && (list.sources.len() > 3 || !end.contains(char::is_numeric))
            };
            let edges = || list.sources.iter().zip(&list.targets).map(|(&a, &b)| (a, b));
            if ends.into_iter().all(is_word)
                && ends[0] != ends[1]
                && edges().skip(1).all(|(a, b)| a.min(b) > 1)
            {
                let mut degrees = vec![0u8; ids.texts().len()];
                for &node in list.sources.iter().chain(&list.targets) {
                    degrees[node as usize] = degrees[node as usize].saturating_add(1);
                }
                let is_lone =
                    |(a, b): (u32, u32)| degrees[a as usize] == 1 && degrees[b as usize] == 1;
                if edges().skip(1).any(is_lone) {
                    return Ok(Some(format!("{} (it was read as data)", table.doubt_about_top())));
                }
                is_doubtful = true;
            }
        }
        _ => {}
    }
    if is_doubtful { Err(Error::Input(table.doubt_about_top())) } else { Ok(None) }
}

/// A dataframe writes the ids of a column with gaps as `7.0`, and those of the other as `7`.
fn find_float_twin(ids: &Interner) -> Option<String> {
    let whole = ids.texts().iter().filter_map(|id| id.strip_suffix(b".0"));
    let whole: Vec<_> = whole.filter(|id| id.iter().all(u8::is_ascii_digit)).collect();
    let id = String::from_utf8_lossy(ids.first_known(&whole)?);
    Some(format!("ids are text, so '{id}' and '{id}.0' are two nodes"))
}

struct EdgeReader {
    shape: Shape,
    choice: Choice,
    key: Option<String>,
    decimal: Option<char>,
    ids: Interner,
    list: EdgeList,
    marks: WeightParser,
}

impl Collector for EdgeReader {
    type Part = (BlockIds, Vec<f64>, WeightParser);

    fn parse(&self, rows: &mut Rows) -> std::result::Result<Self::Part, Fault> {
        let (mut ids, mut queue) = (BlockIds::default(), Vec::with_capacity(BlockIds::QUEUE));
        let (mut weights, mut parser) = (Vec::new(), WeightParser::new(self.decimal));
        while self.shape.advance(rows)? {
            let ends = [rows.cell(self.choice.first), rows.cell(self.choice.second)];
            if ends[0].is_empty() || ends[1].is_empty() {
                let role = if ends[0].is_empty() { "source" } else { "target" };
                return Err(rows.fault(format!("{} has no {role}", rows.shown())));
            }
            queue.extend(ends);
            if let Some(column) = self.choice.weight {
                let mut cell = rows.cell(column);
                if let Some(key) = &self.key {
                    if !(cell.starts_with(b"{") && cell.ends_with(b"}")) {
                        return Err(
                            rows.fault(format!("{} lacks its {{attributes}}", rows.shown()))
                        );
                    }
                    cell = attribute(cell, key).unwrap_or(b"1");
                }
                weights.push(parser.parse(cell, rows.line)?);
            }
            if queue.len() >= BlockIds::QUEUE {
                ids.look_up(&mut queue, &self.ids);
            }
        }
        ids.look_up(&mut queue, &self.ids);
        Ok((ids, weights, parser))
    }

    fn merge(&mut self, (ids, weights, parser): Self::Part, lines_before: u64) -> Result<()> {
        self.marks.absorb(parser, lines_before);
        append_edges(&mut self.list, &ids.finish(&mut self.ids)?, &weights)
    }
}

/// `ends` holds sources and targets in turn. Weights are not stored for as long as all are 1.
pub fn append_edges(list: &mut EdgeList, ends: &[u32], weights: &[f64]) -> Result<()> {
    let EdgeList { sources, targets, weights: all } = list;
    if all.is_none() && weights.iter().any(|&weight| weight != 1.0) {
        make_room(all.insert(Vec::new()), sources.capacity()).resize(sources.len(), 1.0);
    }
    let side = |side: usize| ends.as_chunks::<2>().0.iter().map(move |pair| pair[side]);
    // Most of the cost is the first touch of each page, which two threads can share.
    let (ends, weights) = rayon::join(
        || {
            let (sources, targets) =
                rayon::join(|| append(sources, side(0)), || append(targets, side(1)));
            sources.and(targets)
        },
        || all.as_mut().map_or(Ok(()), |all| append(all, weights.iter().copied())),
    );
    ends.and(weights)
}

/// Reserves what a guess says will be needed, if it can: growing later forfeits huge pages.
pub fn make_room<T>(values: &mut Vec<T>, count: usize) -> &mut Vec<T> {
    let _ = values.try_reserve_exact(count);
    values
}

//! Matrix Market files, sparse or dense. The nodes are named 1 to n, as the file numbers them.

use std::io::Write;

use bumpalo::Bump;

use super::TextOptions;
use super::edges::{Direction, EdgeFile, append_edges, make_room};
use super::fault::{Fault, count_line_ends};
use super::rows::{Dialect, Rows, SPACES};
use super::scan::{Collector, scan};
use super::source::Blocks;
use super::weights::WeightParser;
use crate::error::{Result, show};
use crate::graph::check_size;
use crate::graph::edges::EdgeList;
use crate::ids::Texts;
use crate::limits::{MAX_NODES_PER_ENTRY, UNQUESTIONED_NODES};
use crate::refuse;
use crate::runtime::Job;

/// The first line's words, if it is the banner. Some collections start it with a single `%`.
fn banner(head: &[u8]) -> Option<Vec<String>> {
    let line = head.trim_ascii_start().split(|byte| b"\r\n".contains(byte)).next()?;
    let line = String::from_utf8_lossy(line.strip_prefix(b"%")?).to_lowercase();
    let words = line.trim_start_matches(['%', ' ']).strip_prefix("matrixmarket")?;
    Some(words.split_whitespace().map(String::from).collect())
}

pub fn has_banner(head: &[u8]) -> bool {
    banner(head).is_some()
}

pub fn read(mut blocks: Blocks, head: &[u8], options: &TextOptions) -> Result<EdgeFile> {
    let words = banner(head).unwrap_or_default();
    let (is_dense, has_values, is_symmetric) = match words
        .iter()
        .map(String::as_str)
        .collect::<Vec<_>>()[..]
    {
        [
            "matrix",
            layout @ ("coordinate" | "array"),
            field @ ("real" | "double" | "integer" | "unsigned-integer" | "pattern"),
            symmetry @ ("general" | "symmetric"),
        ] => (layout == "array", field != "pattern" || layout == "array", symmetry == "symmetric"),
        _ => refuse!(
            "line 1: a graph needs a real, integer or pattern matrix that is general or symmetric, not {}",
            show(words.join(" "))
        ),
    };
    let picks = &options.picks;
    if picks.first.is_some()
        || picks.second.is_some()
        || picks.weight.is_some() && !picks.refuses_weights()
    {
        refuse!(
            "a Matrix Market file has no columns to choose, though --weight none ignores its values"
        );
    }
    let dialect = Dialect::new(SPACES);
    let arena = Bump::new();
    let mut rows = Rows::new(head, dialect, &arena);
    let (nodes, entries) = read_size(&mut rows, is_dense, is_symmetric)?;
    let mut reader = EntryReader {
        nodes,
        entries,
        is_dense,
        is_symmetric,
        has_values,
        ignores_values: picks.refuses_weights(),
        seen: 0,
        place: (0, 0),
        list: EdgeList::default(),
    };
    if !is_dense {
        make_room(&mut reader.list.sources, entries);
        make_room(&mut reader.list.targets, entries);
    }
    let job = blocks.job;
    blocks.unread(&head[rows.end()..]);
    scan(blocks, dialect, count_line_ends(&head[..rows.end()]), &mut reader)?;
    if reader.seen < entries {
        refuse!(
            "the file is cut off: it has {} of the {entries} entries that it announces",
            reader.seen
        );
    }
    Ok(EdgeFile {
        ids: numbers_to(nodes, job)?,
        list: reader.list,
        direction: if is_symmetric { Direction::Symmetric } else { Direction::Directed },
        description: format!("Matrix Market, {}", words[1..].join(" ")),
        warnings: Vec::new(),
    })
}

fn advance(rows: &mut Rows) -> std::result::Result<bool, Fault> {
    while rows.advance()? {
        if !rows.is_marked {
            return Ok(true);
        }
    }
    Ok(false)
}

#[inline]
fn whole_number(cell: &[u8]) -> Option<usize> {
    let push = |number: usize, byte: &u8| {
        byte.is_ascii_digit()
            .then(|| number.saturating_mul(10).saturating_add(usize::from(byte - b'0')))
    };
    cell.iter().try_fold(0, push)
}

/// The numbers of nodes and of entries.
fn read_size(rows: &mut Rows, is_dense: bool, is_symmetric: bool) -> Result<(usize, usize)> {
    if !advance(rows)? {
        refuse!("the file ends before it gives the size of its matrix");
    }
    let size: Option<Vec<_>> = rows.cells.iter().map(|cell| whole_number(cell)).collect();
    let (line, shown) = (rows.line, rows.shown());
    let (nodes, columns, entries) = match (size.as_deref(), is_dense) {
        (Some(&[nodes, columns, entries]), false) => (nodes, columns, entries),
        (Some(&[nodes, columns]), true) => {
            let all = nodes.saturating_mul(columns);
            (nodes, columns, if is_symmetric { all.saturating_add(nodes) / 2 } else { all })
        }
        _ => refuse!("line {line}: {shown} is not the size of a matrix"),
    };
    if nodes != columns || nodes == 0 {
        refuse!(
            "line {line}: the matrix is {nodes} by {columns}, but a graph's is square and not empty"
        );
    }
    if nodes > UNQUESTIONED_NODES && nodes / MAX_NODES_PER_ENTRY > entries {
        refuse!(
            "line {line}: {nodes} nodes are too many for {entries} entries; the limit is \
             {MAX_NODES_PER_ENTRY} nodes an entry"
        );
    }
    check_size(nodes, if is_dense { 0 } else { entries })?;
    Ok((nodes, entries))
}

fn numbers_to(count: usize, job: &Job) -> Result<Texts> {
    let (mut ids, mut digits) = (Texts::default(), Vec::new());
    for number in 1..=count {
        job.check()?;
        digits.clear();
        write!(digits, "{number}")?;
        ids.push(&digits);
    }
    Ok(ids)
}

struct EntryReader {
    nodes: usize,
    entries: usize,
    is_dense: bool,
    is_symmetric: bool,
    has_values: bool,
    ignores_values: bool,
    seen: usize,
    /// The row and column of a dense matrix's next value.
    place: (u32, u32),
    list: EdgeList,
}

impl Collector for EntryReader {
    type Part = (Vec<u32>, Vec<f64>);

    fn parse(&self, rows: &mut Rows) -> std::result::Result<Self::Part, Fault> {
        let (mut ends, mut weights, mut parser) =
            (Vec::new(), Vec::new(), WeightParser::new(Some('.')));
        let index_count = if self.is_dense { 0 } else { 2 };
        let width = index_count + usize::from(self.has_values);
        while advance(rows)? {
            if rows.cells.len() != width {
                return Err(rows.fault(format!("{} should be {width} numbers", rows.shown())));
            }
            for cell in &rows.cells[..index_count] {
                match whole_number(cell).filter(|index| (1..=self.nodes).contains(index)) {
                    Some(index) => ends.push(index as u32 - 1),
                    None => {
                        return Err(rows.fault(format!(
                            "{} is not an index from 1 to {}",
                            show(cell),
                            self.nodes
                        )));
                    }
                }
            }
            weights.push(match rows.cells.get(index_count) {
                Some(cell) if self.ignores_values => {
                    f64::from(fast_float2::parse::<f64, _>(cell) != Ok(0.0))
                }
                Some(cell) => parser.parse(cell, rows.line)?,
                None => 1.0,
            });
        }
        Ok((ends, weights))
    }

    fn merge(&mut self, (mut ends, mut weights): Self::Part, _: u64) -> Result<()> {
        self.seen += weights.len();
        if self.seen > self.entries {
            refuse!("the file has more than the {} entries that it announces", self.entries);
        }
        if self.is_dense {
            // Values go down each column, and start at the diagonal if the matrix is symmetric.
            weights.retain(|&weight| {
                let (row, column) = self.place;
                self.place = match row as usize + 1 < self.nodes {
                    true => (row + 1, column),
                    false => (if self.is_symmetric { column + 1 } else { 0 }, column + 1),
                };
                if weight > 0.0 {
                    ends.extend([row, column]);
                }
                weight > 0.0
            });
        }
        append_edges(&mut self.list, &ends, &weights)
    }
}

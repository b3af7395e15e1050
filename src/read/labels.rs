//! Reads pairs of a node and its class or set: from a table, or from a GMT file.

use super::TextOptions;
use super::columns::Choice;
use super::fault::Fault;
use super::header::{FirstRow, Kind};
use super::rows::{Dialect, Rows};
use super::sample::{HEADER_ROWS, Row, Sample, read_head};
use super::scan::{BlockIds, Collector, append, scan};
use super::source::Source;
use super::table::{Shape, Table};
use crate::error::Result;
use crate::ids::{Interner, Texts};
use crate::runtime::Job;

#[derive(Clone, Copy, PartialEq)]
pub enum PairFormat {
    Labels,
    /// A table, unless it looks like GMT.
    Sets,
    /// A line for each set: its name, a description and its members, with tabs between.
    Gmt,
}

pub struct PairFile {
    /// The distinct texts of each side. The empty text is no class, or no member of a GMT set.
    pub nodes: Texts,
    pub classes: Texts,
    /// For each pair, its positions among those, and its line.
    pub node_codes: Vec<u32>,
    pub class_codes: Vec<u32>,
    pub lines: Vec<u64>,
    /// Unless it is surely a header, the first row is among the pairs: only the graph can tell.
    pub first_row: FirstRow,
    pub is_gmt: bool,
    pub description: String,
}

pub fn read_pairs(
    source: Source,
    format: PairFormat,
    options: &TextOptions,
    job: &Job,
) -> Result<PairFile> {
    let mut blocks = options.open(source, job)?;
    let head = read_head(&mut blocks)?;
    let mut reader = PairReader::default();
    let has_picks = options.picks.first.is_some() || options.picks.second.is_some();
    let is_gmt = !has_picks
        && (format == PairFormat::Gmt || format == PairFormat::Sets && looks_like_gmt(&head));
    let (dialect, (start, lines_before), first_row, description) = if is_gmt {
        (Dialect::new(b'\t'), (0, 0), FirstRow::Data, "GMT".into())
    } else {
        let table = Table::find(&head, Kind::Labels, options)?;
        let choice = table.columns.for_labels(&options.picks)?;
        // A header with an unnamed column could not be read as data.
        let is_partial = table.top.cell(choice.first).is_empty() || table.top.width != table.width;
        let first_row =
            if table.has_header() && is_partial { FirstRow::Header } else { table.first_row };
        let skip_top = first_row == FirstRow::Header;
        reader.table = Some((table.shape(choice, skip_top), choice));
        let role = if format == PairFormat::Labels { "label" } else { "set" };
        let description =
            format!("{}; {}", table.describe(), table.columns.describe(choice, ["node", role]));
        (table.dialect, table.data_start(&head, skip_top), first_row, description)
    };
    blocks.unread(&head[start..]);
    scan(blocks, dialect, lines_before, &mut reader)?;
    let PairReader { nodes, classes, node_codes, class_codes, lines, .. } = reader;
    let (nodes, classes) = (nodes.finish(), classes.finish());
    Ok(PairFile { nodes, classes, node_codes, class_codes, lines, first_row, is_gmt, description })
}

/// Pipes have no name to go by, and Enrichr calls its GMT files `.txt`.
fn looks_like_gmt(head: &[u8]) -> bool {
    let sample = Sample::new(head, Dialect::new(b'\t'), HEADER_ROWS);
    let is_set = |row: &Row| {
        let about = row.cell(1).to_lowercase();
        row.cells.len() > 2
            && (about.is_empty()
                || about == "na"
                || about.contains("://")
                || about.contains(' ') && row.cells.len() != sample.usual_width())
    };
    let count = sample.plain_rows().filter(|row| is_set(row)).count();
    sample.plain_rows().next().is_some_and(is_set) && 2 * count > sample.plain_rows().count()
}

#[derive(Default)]
struct PairReader {
    /// None for GMT.
    table: Option<(Shape, Choice)>,
    nodes: Interner,
    classes: Interner,
    node_codes: Vec<u32>,
    class_codes: Vec<u32>,
    lines: Vec<u64>,
}

impl Collector for PairReader {
    type Part = (BlockIds, BlockIds, Vec<u64>);

    fn parse(&self, rows: &mut Rows) -> std::result::Result<Self::Part, Fault> {
        let (mut nodes, mut classes, mut lines) = (Vec::new(), Vec::new(), Vec::new());
        if let Some((shape, choice)) = &self.table {
            while shape.advance(rows)? {
                let (node, class) = (rows.cell(choice.first), rows.cell(choice.second));
                if node.is_empty() {
                    return Err(rows.fault(format!("{} has no node", rows.shown())));
                }
                nodes.push(node);
                classes.push(class);
                lines.push(rows.line);
            }
        }
        while self.table.is_none() && rows.advance()? {
            if rows.is_marked && rows.cells.len() < 3 {
                continue;
            }
            if rows.width < 2 || rows.cells[0].is_empty() {
                let message =
                    "should be a set's name, a description and members, with tabs between";
                return Err(rows.fault(format!("{} {message}", rows.shown())));
            }
            // The description's place stands for no member, so that an empty set is seen too.
            nodes.push(b"");
            nodes.extend(rows.cells.iter().skip(2));
            classes.resize(nodes.len(), rows.cell(0));
            lines.resize(nodes.len(), rows.line);
        }
        let (mut node_ids, mut class_ids) = (BlockIds::default(), BlockIds::default());
        node_ids.look_up(&mut nodes, &self.nodes);
        class_ids.look_up(&mut classes, &self.classes);
        Ok((node_ids, class_ids, lines))
    }

    fn merge(&mut self, (nodes, classes, lines): Self::Part, lines_before: u64) -> Result<()> {
        append(&mut self.node_codes, nodes.finish(&mut self.nodes)?.into_iter())?;
        append(&mut self.class_codes, classes.finish(&mut self.classes)?.into_iter())?;
        append(&mut self.lines, lines.into_iter().map(|line| lines_before + line))
    }
}

//! Tables as delimited text. Runs of rows are formatted, and compressed, in parallel.

mod cells;
mod column;
mod fraction;
mod quoting;

pub use column::Column;

use std::io::Write;

use flate2::{Compression, write::GzEncoder};
use rayon::prelude::*;

use crate::error::Result;
use crate::ids::Texts;
use crate::refuse;
use crate::runtime::Job;
use cells::Slot;

const TASK_CELLS: usize = 1 << 13;
/// This many cells stay in the cache until they are joined.
const RUN_CELLS: usize = 512;

#[derive(Clone, Copy)]
pub struct Style {
    pub separator: u8,
    /// Whether to keep spreadsheets from running cells as formulas.
    pub escape: bool,
    pub gzip: bool,
}

/// The rows, as blocks to be written in order. With gzip, each block is one member of the file.
pub fn format_rows(columns: &[Column], style: Style, job: &Job) -> Result<Vec<Vec<u8>>> {
    let row_count = columns.first().map_or(0, Column::len);
    if columns.iter().any(|column| column.len() != row_count) {
        refuse!("the columns of a table must be equally long");
    }
    for column in columns {
        if let Column::Text { texts, picks } = column {
            texts.check(picks.iter().filter(|&&pick| pick != -1))?;
        }
    }
    let prepared: Vec<_> = columns.iter().map(|column| column.prepared(style.escape)).collect();
    // Short members would compress badly.
    let task_rows = (TASK_CELLS * if style.gzip { 4 } else { 1 }).div_ceil(columns.len().max(1));
    let block = |start: usize| {
        job.check()?;
        let end = row_count.min(start + task_rows);
        let mut text = Vec::with_capacity((end - start) * columns.len() * 14);
        let (width, run_rows) = (columns.len(), RUN_CELLS.div_ceil(columns.len()).max(16));
        let mut slots = vec![Slot::default(); run_rows.min(end - start) * width];
        let mut long = vec![Texts::default(); width];
        for rows in (start..end).step_by(run_rows).map(|row| row..end.min(row + run_rows)) {
            let slots = &mut slots[..rows.len() * width];
            for (place, (column, prepared)) in columns.iter().zip(&prepared).enumerate() {
                let slots = slots.chunks_exact_mut(width).map(|row| &mut row[place]);
                column.format(
                    rows.clone(),
                    prepared.as_ref(),
                    style.escape,
                    slots,
                    &mut long[place],
                );
            }
            cells::join(slots, &long, style.separator, &mut text);
            long.iter_mut()
                .filter(|long| !long.is_empty())
                .for_each(|long| *long = Texts::default());
        }
        if style.gzip { compress(&text) } else { Ok(text) }
    };
    (0..row_count).into_par_iter().step_by(task_rows).map(block).collect()
}

fn compress(text: &[u8]) -> Result<Vec<u8>> {
    let mut encoder = GzEncoder::new(Vec::new(), Compression::new(3));
    encoder.write_all(text)?;
    Ok(encoder.finish()?)
}

//! Tables as delimited text. Runs of rows are formatted, and compressed, in parallel.

mod cells;
mod fraction;

use std::io::Write;

use flate2::{Compression, write::GzEncoder};
use ndarray::ArrayView1;
use rayon::prelude::*;

use crate::error::Result;
use crate::read::ids::Texts;
use crate::refuse;
use crate::runtime::Job;

const TASK_CELLS: usize = 1 << 15;

pub enum Column<'a> {
    /// Row `i` holds the text `picks[i]`, or nothing if that is -1.
    Text {
        texts: &'a Texts,
        picks: &'a [i64],
    },
    Signed(ArrayView1<'a, i64>),
    Unsigned(ArrayView1<'a, u64>),
    Single(ArrayView1<'a, f32>),
    Double(ArrayView1<'a, f64>),
}

impl Column<'_> {
    fn len(&self) -> usize {
        match self {
            Self::Text { picks, .. } => picks.len(),
            Self::Signed(numbers) => numbers.len(),
            Self::Unsigned(numbers) => numbers.len(),
            Self::Single(numbers) => numbers.len(),
            Self::Double(numbers) => numbers.len(),
        }
    }

    /// Texts that repeat, such as classes, are quoted and escaped once.
    fn prepared(&self, escape: bool) -> Option<Texts> {
        let Self::Text { texts, picks } = self else { return None };
        let prepare = |text| {
            let mut cell = Vec::new();
            cells::push_text(&mut cell, text, escape);
            cell
        };
        (texts.len() * 16 <= picks.len()).then(|| texts.iter().map(prepare).collect())
    }
}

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
    let prepared: Vec<_> = columns.iter().map(|column| column.prepared(style.escape)).collect();
    let task_rows = (TASK_CELLS / columns.len().max(1)).max(1);
    let block = |start: usize| {
        job.check()?;
        let rows = start..row_count.min(start + task_rows);
        let mut text = Vec::with_capacity(rows.len() * columns.len() * 14);
        for row in rows {
            for (column, prepared) in columns.iter().zip(&prepared) {
                push_cell(&mut text, column, prepared.as_ref(), row, style.escape)?;
                text.push(style.separator);
            }
            text.pop();
            text.push(b'\n');
        }
        if style.gzip { compress(&text) } else { Ok(text) }
    };
    (0..row_count).into_par_iter().step_by(task_rows).map(block).collect()
}

#[inline(always)]
fn push_cell(
    text: &mut Vec<u8>,
    column: &Column,
    prepared: Option<&Texts>,
    row: usize,
    escape: bool,
) -> Result<()> {
    match column {
        Column::Text { texts, picks } => match (picks[row], prepared) {
            (-1, _) => {}
            (pick, _) if pick as usize >= texts.len() => refuse!("there is no text number {pick}"),
            (pick, Some(prepared)) => text.extend_from_slice(prepared.get(pick as usize)),
            (pick, None) => cells::push_text(text, texts.get(pick as usize), escape),
        },
        Column::Signed(numbers) => cells::push_integer(text, numbers[row]),
        Column::Unsigned(numbers) => cells::push_integer(text, numbers[row]),
        Column::Single(numbers) => {
            if !fraction::try_push(text, numbers[row]) {
                cells::push_float(text, numbers[row]);
            }
        }
        Column::Double(numbers) => cells::push_float(text, numbers[row]),
    }
    Ok(())
}

fn compress(text: &[u8]) -> Result<Vec<u8>> {
    let mut encoder = GzEncoder::new(Vec::new(), Compression::new(3));
    encoder.write_all(text)?;
    Ok(encoder.finish()?)
}

//! Work across the columns of each row. NumPy is slow at it when the columns are few.
//!
//! Some rows at a time are turned on their side, so that every step is vectorised across them.

use fearless_simd::{Level, dispatch};
use rayon::prelude::*;

use super::{Number, task_rows};
use crate::error::Result;
use crate::runtime::memory;

const ROWS: usize = 16;
/// One column of those rows.
type Column<T> = [T; ROWS];

/// Turns each row of logits, plus `offsets`, into probabilities, in place.
pub fn softmax<T: Number>(table: &mut [T], offsets: &[T], level: Level) {
    let width = offsets.len();
    table.par_chunks_mut(task_rows(ROWS * width) * ROWS * width).for_each(|cells| {
        let mut columns = vec![Column::default(); width];
        dispatch!(level, _ => for rows in cells.chunks_mut(ROWS * width) {
            read(rows, &mut columns);
            for (column, &offset) in columns.iter_mut().zip(offsets) {
                *column = each(|row| column[row] + offset);
            }
            exponentiate(&mut columns);
            write(&columns, rows);
        });
    });
}

/// A value for each column. With s the shares of `scales` × a row, the row becomes the softmax of
/// `powers` × ln(s + `smoothing`) + `offsets`.
pub struct Sharpening<T> {
    pub scales: Vec<T>,
    pub smoothing: Vec<T>,
    pub powers: Vec<T>,
    pub offsets: Vec<T>,
}

/// Sharpens each run of `classes` columns as a row of its own. A row of zeros stays so.
pub fn sharpen<T: Number>(
    table: &[T],
    classes: usize,
    how: &Sharpening<T>,
    level: Level,
) -> Result<Vec<T>> {
    let (width, zero) = (how.scales.len(), T::default());
    let (mut sharp, size) = (memory::zeros(table.len())?, task_rows(ROWS * width) * ROWS * width);
    sharp.par_chunks_mut(size).zip(table.par_chunks(size)).for_each(|(cells, values)| {
        let mut columns = vec![Column::default(); width];
        let blocks = cells.chunks_mut(ROWS * width).zip(values.chunks(ROWS * width));
        dispatch!(level, _ => for (cells, values) in blocks {
            read(values, &mut columns);
            for (first, run) in (0..).step_by(classes).zip(columns.chunks_exact_mut(classes)) {
                for (at, column) in (first..).zip(&mut *run) {
                    let scale = how.scales[at];
                    *column = each(|row| column[row] * scale);
                }
                let totals = normalise(run);
                for (at, column) in (first..).zip(&mut *run) {
                    let (smoothing, power, offset) =
                        (how.smoothing[at], how.powers[at], how.offsets[at]);
                    *column = each(|row| (column[row] + smoothing).ln() * power + offset);
                }
                exponentiate(run);
                for column in run {
                    *column = each(|row| if totals[row] > zero { column[row] } else { zero });
                }
            }
            write(&columns, cells);
        });
    });
    Ok(sharp)
}

#[inline(always)]
fn exponentiate<T: Number>(columns: &mut [Column<T>]) {
    let mut best = columns[0];
    for column in &*columns {
        best = each(|row| best[row].at_least(column[row]));
    }
    for column in &mut *columns {
        *column = each(|row| (column[row] - best[row]).exp());
    }
    normalise(columns);
}

/// Makes each row sum to 1, unless it is all zeros. Returns what they summed to.
#[inline(always)]
fn normalise<T: Number>(columns: &mut [Column<T>]) -> Column<T> {
    let mut totals = Column::<T>::default();
    for column in &*columns {
        totals = each(|row| totals[row] + column[row]);
    }
    let factors = each(|row| T::round_from(1.0) / totals[row].at_least(T::round_from(1e-30)));
    for column in columns {
        *column = each(|row| column[row] * factors[row]);
    }
    totals
}

/// Unlike `array::from_fn`, it is always inlined, and so gets the chosen instructions.
#[inline(always)]
fn each<T: Number>(value: impl Fn(usize) -> T) -> Column<T> {
    // Or a loop over many columns is vectorised across them, by gathers, at half the speed.
    std::hint::black_box(());
    let mut column = Column::default();
    for (row, cell) in column.iter_mut().enumerate() {
        *cell = value(row);
    }
    column
}

#[inline(always)]
fn read<T: Number>(rows: &[T], columns: &mut [Column<T>]) {
    for (row, values) in rows.chunks_exact(columns.len()).take(ROWS).enumerate() {
        columns.iter_mut().zip(values).for_each(|(column, &value)| column[row] = value);
    }
}

#[inline(always)]
fn write<T: Number>(columns: &[Column<T>], rows: &mut [T]) {
    for (row, cells) in rows.chunks_exact_mut(columns.len()).take(ROWS).enumerate() {
        cells.iter_mut().zip(columns).for_each(|(cell, column)| *cell = column[row]);
    }
}

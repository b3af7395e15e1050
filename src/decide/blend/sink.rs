//! The two places where a run's features can go.

use std::ops::Range;

use fearless_simd::dispatch;
use ndarray::{Array4, ArrayViewMut3, ArrayViewMut4, Axis};
use rayon::prelude::*;

use super::model::{Model, length_feature, lift_feature, table_features};
use super::table::{Layout, Table, strip_at};
use super::{Number, Run, Task};
use crate::error::Result;
use crate::kernel::Visits;
use crate::kernel::lanes::MAX_LANES;
use crate::kernel::strips::{HEIGHT, Strip, each_row};

pub enum Sink<'a, T> {
    /// Keeps the features of some rows, as strips × classes × features × rows.
    Record { rows: &'a [usize], features: &'a mut Array4<T> },
    /// Adds the weighted features of every row to its logits.
    Apply { model: &'a Model, logits: &'a mut Table<T> },
}

impl<T: Number> Sink<'_, T> {
    /// Takes a table, in which each class counts by its factor, as the features in `wanted`.
    pub fn take(
        &mut self,
        run: &Run<T>,
        wanted: Range<usize>,
        table: &Table<T>,
        factors: &[T],
    ) -> Result<()> {
        let sizes = &run.neighbours.sizes;
        match self {
            Self::Record { rows, features } => {
                for (index, &row) in rows.iter().enumerate() {
                    for (class, value) in table.row(row).enumerate() {
                        let values = table_features(value, factors[class], sizes[row]);
                        for (feature, value) in wanted.clone().zip(values) {
                            features[[index / HEIGHT, class, feature, index % HEIGHT]] = value;
                        }
                    }
                }
            }
            Self::Apply { model, logits } => {
                let mut weights = [T::default(); 3];
                for (weight, feature) in weights.iter_mut().zip(wanted) {
                    *weight = T::round_from(model.weights[feature]);
                }
                logits.rewrite(
                    run.task,
                    Some(table),
                    Layout::Strips,
                    #[inline(always)]
                    |(): &mut (), first, logits, values| {
                        let sizes = strip_at(sizes, first);
                        for ((logits, values), &factor) in
                            logits.iter_mut().zip(values).zip(factors)
                        {
                            each_row(|row| {
                                let [a, b, c] = table_features(values[row], factor, sizes[row]);
                                logits[row] += a * weights[0] + b * weights[1] + c * weights[2];
                            });
                        }
                    },
                )?;
            }
        }
        Ok(())
    }

    /// The parts for tiles of `width` classes.
    pub fn tiles(&mut self, width: usize) -> Vec<TileSink<'_, T>> {
        match self {
            Self::Record { rows, features } => features
                .axis_chunks_iter_mut(Axis(1), width)
                .map(|features| TileSink::Record { rows, features })
                .collect(),
            Self::Apply { model, logits } => {
                logits.tiles(width).map(|logits| TileSink::Apply { model, logits }).collect()
            }
        }
    }
}

/// A sink's part for the classes of one tile.
pub enum TileSink<'a, T> {
    Record { rows: &'a [usize], features: ArrayViewMut4<'a, T> },
    Apply { model: &'a Model, logits: ArrayViewMut3<'a, T> },
}

impl<T: Number> TileSink<'_, T> {
    /// Takes the visits at one length. Times its factor, a column's mean by degree is 1.
    pub fn take(&mut self, task: &Task, visits: &Visits<T>, factors: &[T]) -> Result<()> {
        let feature = length_feature(visits.length);
        match self {
            Self::Record { rows, features } => {
                for (index, &row) in rows.iter().enumerate() {
                    for (column, visits) in visits.row(row).enumerate() {
                        features[[index / HEIGHT, column, feature, index % HEIGHT]] =
                            lift_feature(visits * factors[column]);
                    }
                }
                Ok(())
            }
            Self::Apply { model, logits } => {
                let weight = T::round_from(model.weights[feature]);
                each_visited(
                    task,
                    visits,
                    logits,
                    #[inline(always)]
                    |column, logits, visits| {
                        let (Some(visits), factor) = (visits, factors[column]) else { return };
                        each_row(|row| logits[row] += weight * lift_feature(visits[row] * factor));
                    },
                )
            }
        }
    }
}

/// Calls `work(column, strip of the tile, its visits unless all are 0)` for each strip.
pub fn each_visited<T: Number>(
    task: &Task,
    visits: &Visits<T>,
    tile: &mut ArrayViewMut3<T>,
    work: impl Fn(usize, &mut Strip<T>, Option<&Strip<T>>) + Sync,
) -> Result<()> {
    const STRIPS_PER_TASK: usize = 128;
    let tasks = tile.axis_chunks_iter_mut(Axis(0), STRIPS_PER_TASK).into_par_iter();
    tasks.enumerate().try_for_each(|(index, mut part)| {
        let mut scratch = [[T::default(); HEIGHT]; MAX_LANES];
        for (strip, out) in (index * STRIPS_PER_TASK..).zip(part.outer_iter_mut()) {
            let (out, _) = out.into_slice().expect("a tile's strips are adjacent").as_chunks_mut();
            let found = visits.strips(strip, &mut scratch);
            dispatch!(task.settings.level, _ => for (column, out) in out.iter_mut().enumerate() {
                work(column, out, found.map(|strips| &strips[column]));
            });
        }
        task.job.check()
    })
}

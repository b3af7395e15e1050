//! One step to the neighbours' mean that ends, or starts, at a few rows, such as the seeds. It costs
//! their arcs, where `propagate` costs all.

use fearless_simd::{Level, dispatch};
use ndarray::Array2;
use rayon::prelude::*;

use super::each_pair;
use crate::error::Result;
use crate::graph::Arcs;
use crate::kernel::Real;
use crate::runtime::memory::{self, prefetch};

const AHEAD: usize = 16;
const TASK_ROWS: usize = 64;

pub struct FewRows<'a, T> {
    /// Those that lead from the few rows to the others.
    pub arcs: &'a Arcs,
    pub rows: &'a [u32],
    /// For each row of the graph, or empty for sums in place of means.
    pub inverse_degrees: &'a [T],
    pub level: Level,
}

impl<T: Real> FewRows<'_, T> {
    #[inline(always)]
    fn factor(&self, row: u32) -> T {
        self.inverse_degrees.get(row as usize).copied().unwrap_or(T::round_from(1.0))
    }

    /// For each arc of some of the rows that ends where `is_wanted`: its row's place among them, its
    /// end and its weight. From one list, the ends can be fetched ahead across rows.
    fn list(&self, rows: &[u32], is_wanted: impl Fn(u32) -> bool) -> Vec<(u32, u32, T)> {
        let (targets, weights) = (self.arcs.targets(), T::weights(self.arcs));
        let spans: Vec<_> = rows.iter().map(|&row| self.arcs.span(row as usize)).collect();
        spans.iter().for_each(|span| prefetch(targets, span.start));
        let mut list = vec![Default::default(); spans.iter().map(|span| span.len()).sum()];
        let mut count = 0;
        for (place, span) in (0..).zip(spans) {
            for (arc, &end) in span.clone().zip(&targets[span]) {
                // Without a branch, which would be guessed wrong half the time.
                list[count] = (place, end, weights.map_or(T::round_from(1.0), |all| all[arc]));
                count += usize::from(is_wanted(end));
            }
        }
        list.truncate(count);
        list
    }
}

/// The neighbours' mean of `table` at each of the few rows.
pub fn means<T: Real>(few: &FewRows<T>, table: &[T], columns: usize) -> Result<Array2<T>> {
    let mut means = memory::table(few.rows.len(), columns)?;
    let cells = means.as_slice_mut().expect("the table is row-major");
    let tasks = cells.par_chunks_mut(TASK_ROWS * columns).zip(few.rows.par_chunks(TASK_ROWS));
    tasks.for_each(|(cells, rows): (&mut [T], _)| {
        let list = few.list(rows, |_| true);
        dispatch!(few.level, _ => for (arc, &(place, end, weight)) in list.iter().enumerate() {
            let later = list.get(arc + AHEAD).map_or(0, |arc| arc.1 as usize) * columns;
            prefetch(table, later);
            prefetch(table, later + columns - 1);
            let sums = &mut cells[place as usize * columns..][..columns];
            each_pair(sums, &table[end as usize * columns..], |sum, value| *sum += value * weight);
        });
        for (sums, &row) in cells.chunks_mut(columns).zip(rows) {
            sums.iter_mut().for_each(|sum| *sum *= few.factor(row));
        }
    });
    Ok(means)
}

/// Adds to `table` the neighbours' mean of one that has `values` at the few rows, and else zeros.
pub fn add_means<T: Real>(few: &FewRows<T>, values: &[T], table: &mut [T], columns: usize) {
    // Each thread goes through all the few rows, so a cell adds them up in their order.
    let share = few.arcs.row_count().div_ceil(rayon::current_num_threads()).max(1);
    table.par_chunks_mut(share * columns).enumerate().for_each(|(part, cells)| {
        let slot = |end: u32| (end as usize).wrapping_sub(part * share);
        for (rows, values) in few.rows.chunks(TASK_ROWS).zip(values.chunks(TASK_ROWS * columns)) {
            let list = few.list(rows, |end| slot(end) < share);
            dispatch!(few.level, _ => for (arc, &(place, end, weight)) in list.iter().enumerate() {
                let later = list.get(arc + AHEAD).map_or(0, |arc| slot(arc.1));
                prefetch(cells, later * columns);
                prefetch(few.inverse_degrees, part * share + later);
                let (sums, factor) =
                    (&mut cells[slot(end) * columns..][..columns], weight * few.factor(end));
                let values = &values[place as usize * columns..];
                each_pair(sums, values, |sum, value| *sum += value * factor);
            });
        }
    });
}

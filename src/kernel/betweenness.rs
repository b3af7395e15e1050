//! Betweenness as an n × K table.

use ndarray::{Array2, Axis};
use rayon::prelude::*;

use super::lanes::Real;
use super::plan::{Plan, Settings};
use super::seeds::SeedSets;
use super::visits::Column;
use crate::error::Result;
use crate::graph::{Graph, reach};
use crate::refuse;
use crate::runtime::{Job, memory};

const NODES_PER_TASK: usize = 1 << 12;
const AHEAD: usize = 48;

/// Calls `work(indices of some sets, whether in f64)`: first for all sets in precision `T`, then in
/// f64 for those whose Z was lost to underflow.
pub fn redo_lost<T: Real>(
    graph: &Graph,
    sets: &SeedSets,
    length: usize,
    job: &Job,
    mut work: impl FnMut(&[usize], bool) -> Result<Vec<Column>>,
) -> Result<()> {
    let mut pending: Vec<usize> = (0..sets.len()).collect();
    for double in Plan::<T>::precisions(graph) {
        let mut totals = work(&pending, double)?.into_iter();
        pending.retain(|_| totals.next().is_some_and(|total| total.lost));
        if pending.is_empty() {
            return Ok(());
        }
    }
    if reach::any_walk_within(graph, &sets.select(&pending), length, job)? {
        refuse!(
            "the walks of a seed set are too unlikely for float64; use a shorter length, or weights that differ less"
        );
    }
    Ok(())
}

pub fn betweenness<O: Real>(
    graph: &Graph,
    sets: &SeedSets,
    length: usize,
    settings: Settings,
    job: &Job,
) -> Result<Array2<O>> {
    let mut table: Option<Array2<O>> = None;
    redo_lost::<O>(graph, sets, length, job, |indices, double| {
        let columns = indices.len() + table.as_ref().map_or(0, Array2::ncols);
        let reserved = columns.saturating_mul(graph.node_count() * size_of::<O>());
        let (sets, cell) = (&sets.select(indices), |visits, degree, scale| visits * degree * scale);
        let (fresh, totals) = match double {
            true => Plan::<f64>::new(graph, sets, length, settings, reserved)?.table(0, cell, job),
            false => Plan::<O>::new(graph, sets, length, settings, reserved)?.table(0, cell, job),
        }?;
        match &mut table {
            None => table = Some(fresh),
            Some(table) => {
                for (&index, column) in indices.iter().zip(fresh.columns()) {
                    table.column_mut(index).assign(&column);
                }
            }
        }
        Ok(totals)
    })?;
    Ok(table.expect("the first run makes the table"))
}

/// Betweenness over degree, by rows. Walks too unlikely for the number type count as none.
pub fn visits<T: Real>(
    graph: &Graph,
    sets: &SeedSets,
    length: usize,
    settings: Settings,
    job: &Job,
) -> Result<Array2<T>> {
    if !Plan::<T>::suits(graph) {
        refuse!("the weights differ too much for this number type: derive a graph first");
    }
    let reserved = graph.node_count() * sets.len() * size_of::<T>();
    let plan = Plan::<T>::new(graph, sets, length, settings, reserved)?;
    Ok(plan.table_by(|row| row, 0, |visits, _, scale| visits * scale, job)?.0)
}

impl<T: Real> Plan<'_, T> {
    /// `cell(visits, degree, scale)` for each node and set, and then `spare_rows` of zeros.
    pub fn table<O: Real>(
        &self,
        spare_rows: usize,
        cell: impl Fn(f64, f64, f64) -> f64 + Sync,
        job: &Job,
    ) -> Result<(Array2<O>, Vec<Column>)> {
        let rows = self.graph.rows();
        self.table_by(|node| rows[node] as usize, spare_rows, cell, job)
    }

    /// The table's row `i` is for the graph's row `row_of(i)`.
    fn table_by<O: Real>(
        &self,
        row_of: impl Fn(usize) -> usize + Sync,
        spare_rows: usize,
        cell: impl Fn(f64, f64, f64) -> f64 + Sync,
        job: &Job,
    ) -> Result<(Array2<O>, Vec<Column>)> {
        let (count, degrees) = (self.graph.node_count(), self.graph.degrees());
        let mut table = memory::table(count + spare_rows, self.sets.len())?;
        let tiles = table.axis_chunks_iter_mut(Axis(1), self.tile_width());
        let totals = self.run(job, tiles, |tile, visits| {
            let scales: Vec<f64> = visits.columns.iter().map(|column| column.scale).collect();
            let tasks = tile.axis_chunks_iter_mut(Axis(0), NODES_PER_TASK).into_par_iter();
            tasks.enumerate().try_for_each(|(task, mut part)| {
                for (index, slots) in (task * NODES_PER_TASK..count).zip(part.outer_iter_mut()) {
                    let (row, later) = (row_of(index), row_of((index + AHEAD).min(count - 1)));
                    visits.prefetch(later);
                    memory::prefetch(degrees, later);
                    let slots = slots.into_slice().expect("the table is row-major");
                    memory::prefetch(slots, AHEAD * self.sets.len());
                    let (values, degree) = (visits.row(row), degrees[row]);
                    for ((slot, value), &scale) in slots.iter_mut().zip(values).zip(&scales) {
                        *slot = O::round_from(cell(value.into(), degree, scale));
                    }
                }
                job.check()
            })
        })?;
        Ok((table, totals))
    }
}

//! Betweenness as an n × K table in the caller's order of nodes.

use ndarray::{Array2, ArrayViewMut2, Axis};
use rayon::prelude::*;

use super::lanes::{Real, prefetch};
use super::plan::{Plan, Settings};
use super::seeds::SeedSets;
use super::visits::{Column, Visits};
use crate::error::Result;
use crate::graph::{Graph, reach};
use crate::refuse;
use crate::runtime::{Job, memory};

/// The work for some of the seed sets, in whichever precision they turn out to need.
pub trait ColumnWork {
    /// `indices` says which of the caller's sets these are.
    fn run<T: Real>(&mut self, sets: &SeedSets, indices: &[usize]) -> Result<Vec<Column>>;
}

/// Does `work` in precision `T`, then again in f64 for the sets whose Z was lost to underflow.
pub fn redo_lost<T: Real>(
    graph: &Graph,
    sets: &SeedSets,
    length: usize,
    job: &Job,
    work: &mut impl ColumnWork,
) -> Result<()> {
    let mut pending: Vec<usize> = (0..sets.len()).collect();
    let keep_lost = |pending: Vec<usize>, totals: Vec<Column>| -> Vec<usize> {
        pending
            .into_iter()
            .zip(totals)
            .filter(|(_, total)| total.lost)
            .map(|(index, _)| index)
            .collect()
    };
    if size_of::<T>() < size_of::<f64>() && Plan::<T>::suits(graph) {
        let totals = work.run::<T>(sets, &pending)?;
        pending = keep_lost(pending, totals);
        if pending.is_empty() {
            return Ok(());
        }
    }
    let totals = work.run::<f64>(&sets.select(&pending), &pending)?;
    let lost = sets.select(&keep_lost(pending, totals));
    if reach::any_walk_within(graph, &lost, length, job)? {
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
    let mut work = Table { graph, length, settings, job, table: None };
    redo_lost::<O>(graph, sets, length, job, &mut work)?;
    Ok(work.table.expect("the first run makes the table"))
}

struct Table<'a, O> {
    graph: &'a Graph,
    length: usize,
    settings: Settings,
    job: &'a Job,
    table: Option<Array2<O>>,
}

impl<O: Real> ColumnWork for Table<'_, O> {
    fn run<T: Real>(&mut self, sets: &SeedSets, indices: &[usize]) -> Result<Vec<Column>> {
        let Self { graph, job, .. } = *self;
        let columns = sets.len() + self.table.as_ref().map_or(0, Array2::ncols);
        let reserved = columns.saturating_mul(graph.node_count() * size_of::<O>());
        let lengths = [self.length];
        let plan = Plan::<T>::new(graph, sets, &lengths, self.settings, reserved)?;
        let degrees = graph.degrees();
        let mut fresh = memory::table(graph.node_count(), sets.len())?;
        let totals = plan.run(
            job,
            fresh.axis_chunks_iter_mut(Axis(1), plan.tile_width()),
            |out, visits| {
                fill_columns(graph, visits, out, job, move |row, column, visits: T| {
                    O::round_from(visits.into() * degrees[row] * column.scale)
                })
            },
        )?;
        match &mut self.table {
            None => self.table = Some(fresh),
            Some(table) => {
                for (&index, column) in indices.iter().zip(fresh.columns()) {
                    table.column_mut(index).assign(&column);
                }
            }
        }
        Ok(totals)
    }
}

/// Sets `out[node, column]` to `value(row, totals, visits)` for a tile. `out` must start as zeros,
/// since rows without visits may be skipped.
pub fn fill_columns<T: Real, O: Send + Sync>(
    graph: &Graph,
    visits: &Visits<T>,
    out: &mut ArrayViewMut2<O>,
    job: &Job,
    value: impl Fn(usize, &Column, T) -> O + Sync,
) -> Result<()> {
    const NODES_PER_TASK: usize = 1 << 13;
    const AHEAD: usize = 24;
    let fill = |row: usize, slots: &mut [O]| {
        for ((slot, column), visits) in slots.iter_mut().zip(&visits.columns).zip(visits.row(row)) {
            *slot = value(row, column, visits);
        }
    };
    const CONTIGUOUS: &str = "the table is row-major";
    if let Some(rows) = visits.rows().listed.filter(|rows| rows.len() < graph.node_count() / 4) {
        for &row in rows {
            let node = graph.nodes()[row as usize] as usize;
            fill(row as usize, out.row_mut(node).into_slice().expect(CONTIGUOUS));
        }
        return Ok(());
    }
    let stride = out.stride_of(Axis(0)).unsigned_abs();
    let tasks = out.axis_chunks_iter_mut(Axis(0), NODES_PER_TASK).into_par_iter();
    tasks.zip(graph.rows().par_chunks(NODES_PER_TASK)).with_max_len(1).try_for_each(
        |(mut out, rows)| {
            for (index, slots) in out.outer_iter_mut().enumerate() {
                if let Some(&later) = rows.get(index + AHEAD) {
                    visits.prefetch(later as usize);
                    prefetch(graph.degrees(), later as usize);
                }
                let slots = slots.into_slice().expect(CONTIGUOUS);
                prefetch(slots, AHEAD * stride);
                fill(rows[index] as usize, slots);
            }
            job.check()
        },
    )
}

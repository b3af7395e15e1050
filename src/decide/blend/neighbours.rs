//! The mean of a table over each row's neighbours. On a directed graph, arcs count both ways: the
//! D-walks already carry the direction, and a link says something about both of its ends.

use std::ops::Range;

use fearless_simd::dispatch;
use fearless_simd::prelude::*;
use rayon::prelude::*;

use super::table::Table;
use super::{Number, Task};
use crate::error::Result;
use crate::graph::Arcs;
use crate::kernel::gather::Reader;
use crate::kernel::lanes::{Finisher, RowWork, Vectors, load, store};
use crate::kernel::strips::HEIGHT;
use crate::runtime::memory::prefetch;
use crate::runtime::parts;

/// How many rows ahead to fetch the output.
const ROWS_AHEAD: usize = 24;
/// Threads that shared the rows of a smaller plane would spend their time passing it around.
const SHARED_ROWS: usize = 1 << 13;
const SHARED_ARCS: usize = 1 << 17;

/// Its values for each row are padded to whole strips.
pub struct Neighbours<'a, T> {
    task: &'a Task<'a>,
    /// The total weight of each row's arcs.
    pub degrees: Vec<T>,
    pub inverse_degrees: Vec<T>,
    /// The log of each row's number of arcs, less the seeds' mean. It is kept within the seeds'
    /// range, since the fit knows nothing beyond that.
    pub sizes: Vec<T>,
}

/// A new value is `gain` × the mean - `drag` × the value that it replaces, and never below 0.
#[derive(Clone, Copy)]
pub struct Step {
    pub gain: f64,
    pub drag: f64,
}

impl<'a, T: Number> Neighbours<'a, T> {
    pub fn new(task: &'a Task<'a>) -> Self {
        const ROWS_PER_TASK: usize = 1 << 14;
        let (graph, zero, one) = (task.graph, T::default(), T::round_from(1.0));
        let size = |arcs: usize| T::round_from(1.0 + arcs as f64);
        let arc_count = |row: usize| graph.sides().map(|arcs| arcs.span(row).len()).sum();
        let seeds =
            task.sets.iter().flatten().map(|&row| size(arc_count(row as usize)).ln().into());
        let seeds: Vec<f64> = seeds.collect();
        let mean = seeds.iter().sum::<f64>() / seeds.len().max(1) as f64;
        let [least, most] = [f64::min, f64::max].map(|pick| seeds.iter().copied().fold(mean, pick));
        let [mean, least, most] = [mean, least, most].map(T::round_from);

        let incoming = graph.sides().nth(1).map(Arcs::row_weights);
        let [mut degrees, mut inverse_degrees, mut sizes] =
            [(); 3].map(|()| vec![zero; graph.node_count().next_multiple_of(HEIGHT)]);
        let tasks = (
            degrees.par_chunks_mut(ROWS_PER_TASK),
            inverse_degrees.par_chunks_mut(ROWS_PER_TASK),
            sizes.par_chunks_mut(ROWS_PER_TASK),
        );
        tasks.into_par_iter().enumerate().for_each(|(index, (degrees, inverses, sizes))| {
            let rows = index * ROWS_PER_TASK..graph.node_count();
            for (row, (degree, own)) in rows.zip(degrees.iter_mut().zip(&mut *sizes)) {
                let more = incoming.as_ref().map_or(0.0, |incoming| incoming[row]);
                (*degree, *own) =
                    (T::round_from(graph.degrees()[row] + more), size(arc_count(row)));
            }
            dispatch!(task.settings.level, _ => {
                for ((inverse, size), &degree) in inverses.iter_mut().zip(sizes).zip(&*degrees) {
                    *inverse = if degree > zero { one / degree } else { zero };
                    *size = size.ln().at_least(least).at_most(most) - mean;
                }
            });
        });
        Self { task, degrees, inverse_degrees, sizes }
    }

    /// The row and the weight of each neighbour.
    pub fn of(&self, row: usize) -> impl Iterator<Item = (usize, f64)> {
        self.task.graph.sides().flat_map(move |arcs| {
            arcs.span(row).map(move |arc| (arcs.targets()[arc] as usize, arcs.weight(arc)))
        })
    }

    /// Calls `work(first class, plane, plane)` for each plane of two tables, and ORs the results.
    /// Small planes go to a thread each; in a large one, `average` shares the rows.
    pub fn each_plane(
        &self,
        [first, second]: [&mut Table<T>; 2],
        work: impl Fn(usize, &mut [T], &mut [T]) -> Result<bool> + Sync,
    ) -> Result<bool> {
        let classes = (0..first.classes).step_by(first.lanes);
        let planes = classes.zip(first.planes().zip(second.planes())).collect();
        parts::fold(planes, !self.shares_rows(), |(class, (a, b))| work(class, a, b))
    }

    /// Takes one step from a plane of a table. Returns whether any value was too small to keep.
    pub fn average(&self, input: &[T], output: &mut [T], step: Step) -> Result<bool> {
        let Task { graph, job, settings, .. } = self.task;
        let vectors = Vectors { level: settings.level, lanes: input.len() / self.degrees.len() };
        let tasks = graph.outgoing().tasks();
        let outputs = parts::cut(output, tasks.iter().map(|rows| rows.len() * vectors.lanes));
        let parts = tasks.iter().cloned().zip(outputs).collect();
        job.advance(1);
        parts::fold(parts, self.shares_rows(), |(rows, output)| {
            job.check()?;
            Ok(vectors.execute(Average { neighbours: self, input, rows, output, step }))
        })
    }

    fn shares_rows(&self) -> bool {
        self.task.graph.node_count() > SHARED_ROWS || self.task.graph.arc_count() > SHARED_ARCS
    }
}

/// `output` has just these `rows`.
struct Average<'a, T> {
    neighbours: &'a Neighbours<'a, T>,
    input: &'a [T],
    rows: Range<usize>,
    output: &'a mut [T],
    step: Step,
}

impl<T: Number> RowWork<T> for Average<'_, T> {
    type Output = bool;

    #[inline(always)]
    fn run<S: Simd, V: SimdFloat<S, Element = T>>(self, simd: S) -> bool {
        match T::weights(self.neighbours.task.graph.outgoing()) {
            Some(_) => self.rows::<S, V, true>(simd),
            None => self.rows::<S, V, false>(simd),
        }
    }
}

impl<T: Number> Average<'_, T> {
    #[inline(always)]
    fn rows<S: Simd, V: SimdFloat<S, Element = T>, const WEIGHTED: bool>(self, simd: S) -> bool {
        let Self { neighbours, input, rows, output, step } = self;
        let (graph, inverses) = (neighbours.task.graph, &neighbours.inverse_degrees[rows.clone()]);
        let (gain, mut finisher) = (T::round_from(step.gain), Finisher::<V>::new(simd));
        for (side, arcs) in graph.sides().enumerate() {
            // A second side adds to what the first has left.
            let kept = T::round_from(if side == 0 { -step.drag } else { 1.0 });
            let is_last = side == 1 || graph.is_symmetric();
            Reader::<T, S, V, WEIGHTED>::new(simd, arcs, input, graph.hub_count()).each_sum(
                rows.clone(),
                #[inline(always)]
                |slot, sum| {
                    prefetch(output, (slot + ROWS_AHEAD) * V::LEN);
                    let old = load::<S, V>(simd, output, slot);
                    let value = sum * (inverses[slot] * gain) + old * kept;
                    store(if is_last { finisher.finish(value) } else { value }, output, slot);
                },
            );
        }
        finisher.lossy_lanes() != 0
    }
}

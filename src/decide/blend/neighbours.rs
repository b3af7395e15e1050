//! The mean of a table over each row's neighbours. On a directed graph, arcs count both ways: the
//! D-walks already carry the direction, and a link says something about both of its ends.

use std::ops::Range;

use fearless_simd::prelude::*;
use rayon::prelude::*;

use super::table::Table;
use super::{Number, Task};
use crate::error::Result;
use crate::graph::Arcs;
use crate::kernel::lanes::{Finisher, RowWork, Vectors, prefetch};

/// How many arcs ahead to fetch.
const AHEAD: usize = 48;
/// Longer sums are made in pieces, or rounding would swallow their later terms.
const PIECE: usize = 1 << 12;

pub struct Neighbours<'a, T> {
    task: &'a Task<'a>,
    sides: Vec<&'a Arcs>,
    /// The total weight of each row's arcs.
    pub degrees: Vec<T>,
    pub inverse_degrees: Vec<T>,
    /// The log of each row's number of arcs, less the seeds' mean. It is kept within the seeds'
    /// range, since the fit knows nothing beyond that.
    pub sizes: Vec<T>,
}

impl<'a, T: Number> Neighbours<'a, T> {
    pub fn new(task: &'a Task<'a>) -> Self {
        let graph = task.graph;
        let mut sides = vec![graph.outgoing(), graph.incoming()];
        sides.truncate(if graph.is_symmetric() { 1 } else { 2 });
        let incoming = sides.get(1).map(|arcs| arcs.row_weights());
        let each_row = |value: &(dyn Fn(usize) -> f64 + Sync)| -> Vec<T> {
            let rows = (0..graph.node_count()).into_par_iter().with_min_len(1 << 15);
            rows.map(|row| T::round_from(value(row))).collect()
        };
        let degree =
            |row: usize| graph.degrees()[row] + incoming.as_ref().map_or(0.0, |all| all[row]);
        let arc_count = |row| sides.iter().map(|arcs| arcs.span(row).len()).sum::<usize>();

        let mut sizes = each_row(&|row| 1.0 + arc_count(row) as f64);
        T::ln_all(task.settings.level, &mut sizes);
        let seeds: Vec<f64> =
            task.sets.iter().flatten().map(|&row| sizes[row as usize].into()).collect();
        let mean = seeds.iter().sum::<f64>() / seeds.len().max(1) as f64;
        let least = seeds.iter().copied().fold(mean, f64::min);
        let most = seeds.iter().copied().fold(mean, f64::max);
        Self {
            task,
            degrees: each_row(&degree),
            inverse_degrees: each_row(&|row| {
                if degree(row) > 0.0 { degree(row).recip() } else { 0.0 }
            }),
            sizes: each_row(&|row| sizes[row].into().clamp(least, most) - mean),
            sides,
        }
    }

    /// The row and the weight of each neighbour.
    pub fn of(&self, row: usize) -> impl Iterator<Item = (usize, f64)> {
        self.sides.iter().flat_map(move |arcs| {
            let weight = |arc: usize| arcs.weights().map_or(1.0, |weights| weights[arc]);
            arcs.span(row).map(move |arc| (arcs.targets()[arc] as usize, weight(arc)))
        })
    }

    /// Sets `output` to the means of `input`, pushed away from what it held by `momentum`, and
    /// never below 0. Returns whether any was too small to keep.
    pub fn average(&self, input: &Table<T>, output: &mut Table<T>, momentum: f64) -> Result<bool> {
        let Task { job, settings, .. } = self.task;
        let vectors = Vectors { level: settings.level, lanes: input.lanes() };
        let momentum = T::round_from(momentum);
        let (tasks, mut rest) = (self.sides[0].tasks(), output.values_mut());
        let split = |rows: &Range<usize>| {
            (
                rows.clone(),
                rest.split_off_mut(..rows.len() * input.stride).expect("tasks cover rows"),
            )
        };
        let parts: Vec<_> = tasks.iter().map(split).collect();
        let average = |(rows, output)| {
            job.check().map(|()| {
                vectors.execute(Average { neighbours: self, input, rows, output, momentum })
            })
        };
        let lossy = parts.into_par_iter().map(average).try_reduce(|| false, |a, b| Ok(a | b));
        job.advance(input.classes.div_ceil(8) as u64);
        lossy
    }
}

/// `output` has just these `rows`.
struct Average<'a, T> {
    neighbours: &'a Neighbours<'a, T>,
    input: &'a Table<T>,
    rows: Range<usize>,
    output: &'a mut [T],
    momentum: T,
}

impl<T: Number> RowWork<T> for Average<'_, T> {
    type Output = bool;

    #[inline(always)]
    fn run<S: Simd, V: SimdFloat<S, Element = T>>(mut self, simd: S) -> bool {
        let mut finisher = Finisher::<V>::new(simd);
        let (sides, stride) = (&self.neighbours.sides, self.input.stride);
        let hubs = self.neighbours.task.graph.hub_count();
        if let [arcs] = sides[..]
            && stride == V::LEN
            && (self.rows.start..self.rows.end.min(hubs)).all(|row| arcs.span(row).len() <= PIECE)
        {
            match T::weights(arcs) {
                Some(weights) => self.narrow::<S, V, true>(simd, arcs, weights, &mut finisher),
                None => self.narrow::<S, V, false>(simd, arcs, &[], &mut finisher),
            }
        } else {
            self.general(simd, &mut finisher);
        }
        finisher.lossy_lanes() != 0
    }
}

impl<T: Number> Average<'_, T> {
    /// For rows of one vector on a symmetric graph, where the loop around the sum counts too.
    #[inline(always)]
    fn narrow<S: Simd, V: SimdFloat<S, Element = T>, const WEIGHTED: bool>(
        &mut self,
        simd: S,
        arcs: &Arcs,
        weights: &[T],
        finisher: &mut Finisher<V>,
    ) {
        let (input, all) = (self.input.values(), arcs.padded_targets());
        assert_eq!(input.len(), arcs.row_count() * V::LEN);
        let ahead = if size_of::<V>() > 32 { 2 * AHEAD } else { AHEAD };
        let spans = arcs.offsets()[self.rows.start..=self.rows.end].windows(2);
        let rows = spans.zip(&self.neighbours.inverse_degrees[self.rows.clone()]);
        for ((span, &inverse_degree), output) in rows.zip(self.output.chunks_exact_mut(V::LEN)) {
            let span = span[0] as usize..span[1] as usize;
            let (targets, later) = (&all[span.clone()], &all[span.start + ahead..][..span.len()]);
            prefetch(output, AHEAD / 2 * V::LEN);
            let mut sum = V::splat(simd, T::default());
            for ((&target, &later), arc) in targets.iter().zip(later).zip(span) {
                prefetch(input, later as usize * V::LEN);
                let start = target as usize * V::LEN;
                // SAFETY: `Arcs` keeps every target below its row count, and `input` has that many
                // rows, as asserted above.
                let value =
                    V::from_slice(simd, unsafe { input.get_unchecked(start..start + V::LEN) });
                sum += if WEIGHTED { value * weights[arc] } else { value };
            }
            write(sum * inverse_degree, self.momentum, finisher, output);
        }
    }

    #[inline(always)]
    fn general<S: Simd, V: SimdFloat<S, Element = T>>(
        &mut self,
        simd: S,
        finisher: &mut Finisher<V>,
    ) {
        let (input, stride) = (self.input.values(), self.input.stride);
        for (row, output) in self.rows.clone().zip(self.output.chunks_exact_mut(stride)) {
            for (start, output) in (0..).step_by(V::LEN).zip(output.chunks_exact_mut(V::LEN)) {
                let mut total = V::splat(simd, T::default());
                for arcs in &self.neighbours.sides {
                    let (all, weights) = (arcs.padded_targets(), T::weights(arcs));
                    let Range { start: mut first, end } = arcs.span(row);
                    while first < end {
                        let (piece, mut sum) =
                            (first..end.min(first + PIECE), V::splat(simd, T::default()));
                        first = piece.end;
                        for arc in piece {
                            prefetch(input, all[arc + AHEAD] as usize * stride + start);
                            let value = V::from_slice(
                                simd,
                                &input[all[arc] as usize * stride + start..][..V::LEN],
                            );
                            sum += if let Some(weights) = weights {
                                value * weights[arc]
                            } else {
                                value
                            };
                        }
                        total += sum;
                    }
                }
                write(
                    total * self.neighbours.inverse_degrees[row],
                    self.momentum,
                    finisher,
                    output,
                );
            }
        }
    }
}

#[inline(always)]
fn write<T: Number, S: Simd, V: SimdFloat<S, Element = T>>(
    mean: V,
    momentum: T,
    finisher: &mut Finisher<V>,
    output: &mut [T],
) {
    let value = mean + (mean - V::from_slice(mean.token(), output)) * momentum;
    finisher.finish(value, T::round_from(1.0)).store_slice(output);
}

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
const AHEAD: usize = 32;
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

    /// Sets `output` to the means of `input`. Returns whether any was too small to keep.
    pub fn average(&self, input: &Table<T>, output: &mut Table<T>) -> Result<bool> {
        let Task { job, settings, .. } = self.task;
        let vectors = Vectors { level: settings.level, lanes: input.lanes() };
        let (tasks, mut rest) = (self.sides[0].tasks(), output.values_mut());
        let split = |rows: &Range<usize>| {
            (
                rows.clone(),
                rest.split_off_mut(..rows.len() * input.stride).expect("tasks cover rows"),
            )
        };
        let parts: Vec<_> = tasks.iter().map(split).collect();
        let average = |(rows, output)| {
            job.check().map(|()| vectors.execute(Average { neighbours: self, input, rows, output }))
        };
        let lossy = parts.into_par_iter().map(average).try_reduce(|| false, |a, b| Ok(a | b));
        job.advance(input.classes.div_ceil(8) as u64);
        lossy
    }
}

struct Average<'a, T> {
    neighbours: &'a Neighbours<'a, T>,
    input: &'a Table<T>,
    rows: Range<usize>,
    output: &'a mut [T],
}

impl<T: Number> RowWork<T> for Average<'_, T> {
    type Output = bool;

    #[inline(always)]
    fn run<S: Simd, V: SimdFloat<S, Element = T>>(self, simd: S) -> bool {
        let Neighbours { sides, inverse_degrees, .. } = self.neighbours;
        let (input, stride) = (self.input.values(), self.input.stride);
        let mut finisher = Finisher::new(simd);
        for (row, output) in self.rows.zip(self.output.chunks_exact_mut(stride)) {
            for (tile, output) in output.chunks_exact_mut(V::LEN).enumerate() {
                let input = &input[tile * V::LEN..];
                let mut total = V::splat(simd, T::default());
                for arcs in sides {
                    let Range { mut start, end } = arcs.span(row);
                    while start < end {
                        let piece = start..end.min(start + PIECE);
                        start = piece.end;
                        total += sum::<T, S, V>(simd, arcs, piece, input, stride);
                    }
                }
                finisher.finish(total, inverse_degrees[row]).store_slice(output);
            }
        }
        finisher.lossy_lanes() != 0
    }
}

#[inline(always)]
fn sum<T: Number, S: Simd, V: SimdFloat<S, Element = T>>(
    simd: S,
    arcs: &Arcs,
    span: Range<usize>,
    input: &[T],
    stride: usize,
) -> V {
    let all = arcs.targets();
    let targets = &all[span.clone()];
    let ahead = &all[(span.start + AHEAD).min(all.len() - targets.len())..][..targets.len()];
    let mut sum = V::splat(simd, T::default());
    // A macro, since a closure might not be inlined.
    macro_rules! value {
        ($arc:ident) => {{
            prefetch(input, ahead[$arc] as usize * stride);
            let start = targets[$arc] as usize * stride;
            V::from_slice(simd, &input[start..start + V::LEN])
        }};
    }
    match T::weights(arcs) {
        Some(weights) => {
            for (arc, &weight) in weights[span].iter().enumerate() {
                sum += value!(arc) * weight;
            }
        }
        None => {
            for arc in 0..targets.len() {
                sum += value!(arc);
            }
        }
    }
    sum
}

//! The mean of a table over each row's neighbours. On a directed graph, arcs count both ways: the
//! D-walks already carry the direction, and a link says something about both of its ends.

use std::ops::Range;

use fearless_simd::prelude::*;
use rayon::prelude::*;

use super::table::{Table, update};
use super::{Number, Task};
use crate::error::Result;
use crate::graph::Arcs;
use crate::kernel::lanes::{Finisher, ROW_BYTES, RowWork, Vectors, load, prefetch};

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

/// `output` has just these `rows`.
struct Average<'a, T> {
    neighbours: &'a Neighbours<'a, T>,
    input: &'a Table<T>,
    rows: Range<usize>,
    output: &'a mut [T],
}

impl<T: Number> RowWork<T> for Average<'_, T> {
    type Output = bool;

    #[inline(always)]
    fn run<S: Simd, V: SimdFloat<S, Element = T>>(mut self, simd: S) -> bool {
        self.output.fill(T::default());
        for arcs in &self.neighbours.sides {
            match T::weights(arcs) {
                Some(weights) => self.add::<S, V, true>(simd, arcs, weights),
                None => self.add::<S, V, false>(simd, arcs, &[]),
            }
        }
        let mut finisher = Finisher::<V>::new(simd);
        let inverse_degrees = &self.neighbours.inverse_degrees[self.rows];
        for (sums, &inverse) in self.output.chunks_exact_mut(self.input.stride).zip(inverse_degrees)
        {
            for sums in sums.chunks_exact_mut(V::LEN) {
                finisher.finish(V::from_slice(simd, sums), inverse).store_slice(sums);
            }
        }
        finisher.lossy_lanes() != 0
    }
}

impl<T: Number> Average<'_, T> {
    /// Adds the rows at the ends of `arcs` to the output.
    #[inline(always)]
    fn add<S: Simd, V: SimdFloat<S, Element = T>, const WEIGHTED: bool>(
        &mut self,
        simd: S,
        arcs: &Arcs,
        weights: &[T],
    ) {
        let (input, stride, all) = (self.input.values(), self.input.stride, arcs.padded_targets());
        let spans = arcs.offsets()[self.rows.start..=self.rows.end].windows(2);
        let spans = spans.map(|span| span[0] as usize..span[1] as usize);
        let rows = spans.zip(self.output.chunks_exact_mut(stride));
        let weighed = |value: V, weight: Option<&T>| match weight {
            Some(&weight) if WEIGHTED => value * weight,
            _ => value,
        };
        // Rows go from the busiest down, so the first of a task speaks for the rest.
        if stride == V::LEN && arcs.span(self.rows.start).len() <= PIECE {
            for (span, output) in rows {
                let (targets, later) =
                    (&all[span.clone()], &all[span.start + AHEAD..][..span.len()]);
                let mut sum = V::from_slice(simd, output);
                for ((&target, &later), arc) in targets.iter().zip(later).zip(span) {
                    prefetch(input, later as usize * V::LEN);
                    sum += weighed(load(simd, input, target as usize), weights.get(arc));
                }
                sum.store_slice(output);
            }
            return;
        }
        let line = ROW_BYTES[0] / size_of::<T>();
        let mut piece = vec![T::default(); stride];
        for (span, output) in rows {
            for arc in span.clone() {
                let later = all[arc + AHEAD / 2] as usize * stride;
                (later..later + stride).step_by(line).for_each(|index| prefetch(input, index));
                let row = input[all[arc] as usize * stride..][..stride].chunks_exact(V::LEN);
                for (sum, value) in piece.chunks_exact_mut(V::LEN).zip(row) {
                    let term = weighed(V::from_slice(simd, value), weights.get(arc));
                    (V::from_slice(simd, sum) + term).store_slice(sum);
                }
                if arc + 1 == span.end || (arc + 1 - span.start).is_multiple_of(PIECE) {
                    update(output, &piece, |sum, piece| sum + piece);
                    piece.fill(T::default());
                }
            }
        }
    }
}

//! The mean of a table over each row's neighbours. On a directed graph, arcs count both ways: the
//! D-walks already carry the direction, and a link says something about both of its ends.

use std::ops::Range;

use fearless_simd::prelude::*;
use rayon::prelude::*;

use super::table::Table;
use super::{Number, Task};
use crate::error::Result;
use crate::graph::Arcs;
use crate::kernel::gather::Reader;
use crate::kernel::lanes::{Finisher, RowWork, Vectors, prefetch};

/// How many rows ahead to fetch the output.
const ROWS_AHEAD: usize = 24;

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
            arcs.span(row).map(move |arc| (arcs.targets()[arc] as usize, arcs.weight(arc)))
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
        let lossy = parts
            .into_par_iter()
            .with_max_len(1)
            .map(average)
            .try_reduce(|| false, |a, b| Ok(a | b));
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
    fn run<S: Simd, V: SimdFloat<S, Element = T>>(self, simd: S) -> bool {
        let (sides, stride) = (&self.neighbours.sides[..], self.input.stride);
        // Most rows are short, so the commonest shape gets a copy in which the outer loops vanish.
        match (T::weights(sides[0]), sides) {
            (None, &[arcs]) if stride == V::LEN => {
                self.rows::<S, V, false, 1>(simd, [arcs], V::LEN)
            }
            (Some(_), &[arcs]) if stride == V::LEN => {
                self.rows::<S, V, true, 1>(simd, [arcs], V::LEN)
            }
            (None, &[arcs]) => self.rows::<S, V, false, 1>(simd, [arcs], stride),
            (Some(_), &[arcs]) => self.rows::<S, V, true, 1>(simd, [arcs], stride),
            (None, _) => self.rows::<S, V, false, 2>(simd, [sides[0], sides[1]], stride),
            (Some(_), _) => self.rows::<S, V, true, 2>(simd, [sides[0], sides[1]], stride),
        }
    }
}

impl<T: Number> Average<'_, T> {
    #[inline(always)]
    fn rows<S: Simd, V: SimdFloat<S, Element = T>, const WEIGHTED: bool, const SIDES: usize>(
        self,
        simd: S,
        sides: [&Arcs; SIDES],
        stride: usize,
    ) -> bool {
        let Self { neighbours, input, rows, output, momentum } = self;
        let readers: [Reader<T, WEIGHTED>; SIDES] = sides.map(
            #[inline(always)]
            |arcs| Reader::new(arcs, input.values(), stride),
        );
        let offsets = sides.map(|arcs| &arcs.offsets()[rows.start..=rows.end]);
        let hubs = neighbours.task.graph.hub_count().saturating_sub(rows.start);
        let mut finisher = Finisher::<V>::new(simd);
        let rows = output.chunks_exact_mut(stride).zip(&neighbours.inverse_degrees[rows]);
        for (slot, (output, &inverse_degree)) in rows.enumerate() {
            for (tile, output) in output.chunks_exact_mut(V::LEN).enumerate() {
                prefetch(output, ROWS_AHEAD * stride);
                let mut sum = V::splat(simd, T::default());
                for (reader, offsets) in readers.iter().zip(offsets) {
                    let span = offsets[slot] as usize..offsets[slot + 1] as usize;
                    let (reader, later) = (reader.at(tile * V::LEN), span.start + reader.ahead());
                    sum += if slot < hubs {
                        reader.hub_sum::<S, V>(simd, span, later)
                    } else {
                        reader.sum(simd, span, later)
                    };
                }
                let mean = sum * inverse_degree;
                let value = mean + (mean - V::from_slice(simd, output)) * momentum;
                finisher.finish(value, T::round_from(1.0)).store_slice(output);
            }
        }
        finisher.lossy_lanes() != 0
    }
}

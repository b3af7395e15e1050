//! One direction of the graph, renumbered to rows.

use std::ops::Range;

use bytemuck::Zeroable;
use rayon::prelude::*;

use super::Csr;
use super::csr::row_tasks;
use super::order::Order;
use crate::error::Result;
use crate::runtime::Job;
use crate::runtime::memory::{self, prefetch};

/// Invariant, on which unchecked reads rely: every target is less than the number of rows. The
/// fields are private and never change, and each target was read from `Order::rows`.
pub struct Arcs {
    offsets: Vec<u64>,
    targets: Vec<u32>,
    weights: Option<(Vec<f64>, Vec<f32>)>,
    tasks: Vec<Range<usize>>,
}

impl Arcs {
    pub const PADDING: usize = 128;

    pub(super) fn new(csr: Csr, order: &Order, job: &Job) -> Result<Self> {
        let Csr { offsets: from, targets, weights } = csr;
        let shuffle = Shuffle::new(&from, &order.nodes, job);
        // Each source array is freed before the next copy is made.
        let mut targets = shuffle.apply(&{ targets }, |node| order.rows[node as usize])?;
        targets.extend([0; Self::PADDING]);
        let weights =
            weights.map(|weights| shuffle.apply(&weights, |weight| weight)).transpose()?;
        let weights = weights.map(|double| {
            let single =
                double.par_iter().with_min_len(1 << 16).map(|&weight| weight as f32).collect();
            (double, single)
        });
        Ok(Self { offsets: shuffle.offsets, targets, weights, tasks: shuffle.tasks })
    }

    pub(super) fn to_csr(&self, order: &Order, job: &Job) -> Result<Csr> {
        let shuffle = Shuffle::new(&self.offsets, &order.rows, job);
        let targets = shuffle.apply(self.targets(), |row| order.nodes[row as usize])?;
        let weights = self.weights().map(|weights| shuffle.apply(weights, |weight| weight));
        Ok(Csr { offsets: shuffle.offsets, targets, weights: weights.transpose()? })
    }

    pub(super) fn bytes(&self) -> usize {
        let weights =
            self.weights().map_or(0, size_of_val) + self.single_weights().map_or(0, size_of_val);
        size_of_val(self.offsets()) + size_of_val(self.targets()) + weights
    }

    pub fn row_count(&self) -> usize {
        self.offsets.len() - 1
    }

    #[inline(always)]
    pub fn span(&self, row: usize) -> Range<usize> {
        self.offsets[row] as usize..self.offsets[row + 1] as usize
    }

    /// The rows at the other end of a row's arcs, in ascending order of their nodes.
    #[inline(always)]
    pub fn neighbours(&self, row: usize) -> &[u32] {
        &self.targets[self.span(row)]
    }

    #[inline(always)]
    pub fn offsets(&self) -> &[u64] {
        &self.offsets
    }

    #[inline(always)]
    pub fn targets(&self) -> &[u32] {
        &self.targets[..self.targets.len() - Self::PADDING]
    }

    /// The targets and then `PADDING` zeros, so that a loop may look ahead without a test.
    #[inline(always)]
    pub fn padded_targets(&self) -> &[u32] {
        &self.targets
    }

    /// None when every arc weighs 1.
    pub fn weights(&self) -> Option<&[f64]> {
        self.weights.as_ref().map(|(double, _)| &double[..])
    }

    pub fn single_weights(&self) -> Option<&[f32]> {
        self.weights.as_ref().map(|(_, single)| &single[..])
    }

    /// Consecutive ranges that cover the rows, each about as much work as the next.
    pub fn tasks(&self) -> &[Range<usize>] {
        &self.tasks
    }

    /// The total weight of each row.
    pub fn row_weights(&self) -> Vec<f64> {
        let total = |row| match self.weights() {
            Some(weights) => weights[self.span(row)].iter().sum(),
            None => self.span(row).len() as f64,
        };
        (0..self.row_count()).into_par_iter().with_min_len(1 << 14).map(total).collect()
    }
}

/// Moves the rows of a matrix, so that new row `i` is old row `picks[i]`.
struct Shuffle<'a> {
    from: &'a [u64],
    picks: &'a [u32],
    offsets: Vec<u64>,
    tasks: Vec<Range<usize>>,
    job: &'a Job,
}

impl<'a> Shuffle<'a> {
    fn new(from: &'a [u64], picks: &'a [u32], job: &'a Job) -> Self {
        let mut offsets = vec![0; from.len()];
        for (row, &pick) in picks.iter().enumerate() {
            offsets[row + 1] = offsets[row] + from[pick as usize + 1] - from[pick as usize];
        }
        Self { from, picks, tasks: row_tasks(&offsets), offsets, job }
    }

    fn apply<T: Copy + Zeroable + Send + Sync>(
        &self,
        values: &[T],
        map: impl Fn(T) -> T + Sync,
    ) -> Result<Vec<T>> {
        let mut moved = memory::zeros(values.len() + Arcs::PADDING)?;
        moved.truncate(values.len());
        let mut rest = &mut moved[..];
        let mut parts = Vec::new();
        for rows in &self.tasks {
            let len = (self.offsets[rows.end] - self.offsets[rows.start]) as usize;
            parts.push(rest.split_off_mut(..len).expect("the tasks cover each arc once"));
        }
        parts.into_par_iter().zip(&self.tasks).try_for_each(|(part, rows)| {
            let mut filled = 0;
            let picks = &self.picks[rows.clone()];
            for (index, &pick) in picks.iter().enumerate() {
                if let Some(&later) = picks.get(index + 24) {
                    prefetch(self.from, later as usize);
                    let sooner = self.from[picks[index + 12] as usize] as usize;
                    prefetch(values, sooner);
                    prefetch(values, sooner + 64 / size_of::<T>());
                }
                let row = &values
                    [self.from[pick as usize] as usize..self.from[pick as usize + 1] as usize];
                part[filled..filled + row.len()].copy_from_slice(row);
                filled += row.len();
            }
            // Apart from the copy, so that many of these random reads are in flight at once.
            part.iter_mut().for_each(|value| *value = map(*value));
            self.job.check()
        })?;
        Ok(moved)
    }
}

//! One direction of the graph, renumbered to rows.

use std::ops::Range;
use std::sync::OnceLock;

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
    single_weights: Option<Vec<f32>>,
    /// Where the single weights are exact, these are made only if work in f64 asks for them.
    double_weights: OnceLock<Vec<f64>>,
    tasks: Vec<Range<usize>>,
}

impl Arcs {
    pub const PADDING: usize = 128;

    pub(super) fn new(csr: Csr, order: &Order, job: &Job) -> Result<Self> {
        let Csr { offsets: from, targets, weights } = csr;
        let shuffle = Shuffle::new(&from, &order.nodes, job);
        // Each source array is freed before the next copy is made.
        let (mut single_weights, double_weights) = (None, OnceLock::new());
        if let Some(weights) = weights {
            let tasks = || weights.par_iter().with_min_len(1 << 16);
            single_weights = Some(if tasks().all(|&weight| f64::from(weight as f32) == weight) {
                shuffle.apply(&narrow(weights)?, |weight| weight)?
            } else {
                let double = shuffle.apply(&{ weights }, |weight| weight)?;
                let double = double_weights.get_or_init(|| double).par_iter();
                double.with_min_len(1 << 16).map(|&weight| weight as f32).collect()
            });
        }
        let mut targets = shuffle.apply(&{ targets }, |node| order.rows[node as usize])?;
        targets.extend([0; Self::PADDING]);
        let Shuffle { offsets, tasks, .. } = shuffle;
        Ok(Self { offsets, targets, single_weights, double_weights, tasks })
    }

    pub(super) fn to_csr(&self, order: &Order, job: &Job) -> Result<Csr> {
        let shuffle = Shuffle::new(&self.offsets, &order.rows, job);
        let targets = shuffle.apply(self.targets(), |row| order.nodes[row as usize])?;
        let weights = match (self.double_weights.get(), self.single_weights()) {
            (Some(double), _) => Some(shuffle.apply(double, |weight| weight)?),
            (None, Some(single)) => Some(shuffle.apply(single, f64::from)?),
            (None, None) => None,
        };
        Ok(Csr { offsets: shuffle.offsets, targets, weights })
    }

    pub(super) fn bytes(&self) -> usize {
        let weights = self.double_weights.get().map_or(0, |all| size_of_val(&all[..]))
            + self.single_weights().map_or(0, size_of_val);
        size_of_val(self.offsets()) + size_of_val(self.targets()) + weights
    }

    /// The memory that the first call of `double_weights` would take.
    pub fn widening_bytes(&self) -> usize {
        let missing = self.single_weights().filter(|_| self.double_weights.get().is_none());
        2 * missing.map_or(0, size_of_val)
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
    #[inline(always)]
    pub fn single_weights(&self) -> Option<&[f32]> {
        self.single_weights.as_deref()
    }

    #[inline(always)]
    pub fn double_weights(&self) -> Option<&[f64]> {
        let single = self.single_weights()?;
        // On one thread: a waiting rayon worker might pick up a task that comes back here.
        Some(self.double_weights.get_or_init(|| single.iter().copied().map(f64::from).collect()))
    }

    /// The exact weight of an arc.
    #[inline(always)]
    pub fn weight(&self, arc: usize) -> f64 {
        match self.double_weights.get() {
            Some(double) => double[arc],
            None => self.single_weights().map_or(1.0, |single| single[arc].into()),
        }
    }

    /// Consecutive ranges that cover the rows, each about as much work as the next.
    pub fn tasks(&self) -> &[Range<usize>] {
        &self.tasks
    }

    /// The total weight of each row.
    pub fn row_weights(&self) -> Vec<f64> {
        let total = |row| match self.single_weights {
            Some(_) => self.span(row).map(|arc| self.weight(arc)).sum(),
            None => self.span(row).len() as f64,
        };
        (0..self.row_count()).into_par_iter().with_min_len(1 << 14).map(total).collect()
    }
}

/// Frees the source as it goes, so that the two are never whole at once.
fn narrow(mut double: Vec<f64>) -> Result<Vec<f32>> {
    let mut single = memory::zeros(double.len())?;
    for part in single.rchunks_mut(double.len().div_ceil(8).max(1 << 16)) {
        let start = double.len() - part.len();
        let pairs = part.par_iter_mut().zip(&double[start..]).with_min_len(1 << 15);
        pairs.for_each(|(single, &double)| *single = double as f32);
        double.truncate(start);
        double.shrink_to_fit();
    }
    Ok(single)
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

    fn apply<T: Copy + Sync, U: Zeroable + Send>(
        &self,
        values: &[T],
        map: impl Fn(T) -> U + Sync,
    ) -> Result<Vec<U>> {
        let mut moved = memory::zeros(values.len() + Arcs::PADDING)?;
        moved.truncate(values.len());
        let mut rest = &mut moved[..];
        let mut parts = Vec::new();
        for rows in &self.tasks {
            let len = (self.offsets[rows.end] - self.offsets[rows.start]) as usize;
            parts.push(rest.split_off_mut(..len).expect("the tasks cover each arc once"));
        }
        parts.into_par_iter().zip(&self.tasks).with_max_len(8).try_for_each(|(part, rows)| {
            let mut picked = Vec::with_capacity(part.len());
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
                picked.extend_from_slice(row);
            }
            // Apart from the copy, so that many of these random reads are in flight at once.
            part.iter_mut().zip(picked).for_each(|(slot, value)| *slot = map(value));
            self.job.check()
        })?;
        Ok(moved)
    }
}

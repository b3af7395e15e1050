//! One direction of the graph, renumbered to rows.

use std::ops::Range;
use std::sync::{Arc, OnceLock};

use bytemuck::Pod;
use rayon::prelude::*;

use super::WeightScale;
use super::csr::{Csr, Weight, row_tasks};
use super::derive::Piece;
use super::moves::{Shuffle, padded, transpose};
use super::order::Order;
use crate::error::Result;
use crate::runtime::{Job, memory, parts};

/// Invariant, on which unchecked reads rely: the offsets rise from 0 to the number of targets, and
/// every target is less than the number of rows. The fields are private and never change, the
/// offsets are sums of lengths, and each target is 0 or was read from `Order::rows` or from other arcs.
/// So it holds even if the caller changes the matrix while it is read.
pub struct Arcs {
    offsets: Arc<Vec<u64>>,
    targets: Arc<Vec<u32>>,
    single_weights: Option<Vec<f32>>,
    /// Where the single weights are exact, these are made only if work in f64 asks for them.
    double_weights: OnceLock<Vec<f64>>,
    tasks: Vec<Range<usize>>,
}

impl Arcs {
    /// Enough to hide the wait for memory, for a loop that looks this far ahead.
    pub const PADDING: usize = 288;

    pub(super) fn new<W: Weight>(
        csr: Csr<W>,
        scale: &WeightScale,
        order: &Order,
        job: &Job,
    ) -> Result<Self> {
        let (shuffle, shrink) = (Shuffle::new(&csr.offsets, &order.nodes, job), scale.to_stored());
        let stored = |weight: W| shrink(weight.into());
        let fits_single = |weight| f64::from(stored(weight) as f32) == stored(weight);
        // Each source array is freed before the next copy is made.
        let (single, double) = match csr.weights.filter(|_| scale.spread() > 1.0) {
            Some(all) if parts::all(&all, fits_single) => {
                (Some(shuffle.apply(&all, |weight| stored(weight) as f32)?), None)
            }
            Some(all) => (None, Some(shuffle.apply(&all, stored)?)),
            None => (None, None),
        };
        let targets = shuffle.apply(&{ csr.targets }, |node| order.rows[node as usize])?;
        Ok(Self::from_parts(shuffle.offsets, targets, single, double))
    }

    fn from_parts(
        offsets: Vec<u64>,
        mut targets: Vec<u32>,
        single: Option<Vec<f32>>,
        double: Option<Vec<f64>>,
    ) -> Self {
        targets.extend([0; Self::PADDING]);
        let round = |all: &Vec<f64>| {
            all.par_iter().with_min_len(1 << 16).map(|&exact| exact as f32).collect()
        };
        let single_weights = single.or_else(|| double.as_ref().map(round));
        let double_weights = double.map(OnceLock::from).unwrap_or_default();
        let (tasks, offsets, targets) = (row_tasks(&offsets), offsets.into(), targets.into());
        Self { offsets, targets, single_weights, double_weights, tasks }
    }

    /// The same arcs, which are shared, with a new weight for each old one, or with none.
    pub(super) fn reweighted(&self, new: Option<impl Fn(f64) -> f32 + Sync>) -> Self {
        let all = (0..self.targets().len()).into_par_iter().with_min_len(1 << 16);
        Self {
            offsets: self.offsets.clone(),
            targets: self.targets.clone(),
            single_weights: new.map(|new| all.map(|arc| new(self.weight(arc))).collect()),
            double_weights: OnceLock::new(),
            tasks: self.tasks.clone(),
        }
    }

    /// The same arcs, listed by their targets.
    pub(super) fn reversed(&self, order: &Order, job: &Job) -> Result<Self> {
        Ok(if let Some(double) = self.double_weights.get() {
            let (offsets, targets, double) = transpose(self, double, &order.rows, job)?;
            Self::from_parts(offsets, targets, None, Some(double))
        } else if let Some(single) = self.single_weights() {
            let (offsets, targets, single) = transpose(self, single, &order.rows, job)?;
            Self::from_parts(offsets, targets, Some(single), None)
        } else {
            let none = vec![(); self.targets().len()];
            let (offsets, targets, _) = transpose(self, &none, &order.rows, job)?;
            Self::from_parts(offsets, targets, None, None)
        })
    }

    /// The rows of these pieces, one after another. Their targets come from arcs on as many rows.
    pub(super) fn join(pieces: Vec<Piece>) -> Result<Self> {
        let mut offsets =
            memory::zeros(1 + pieces.iter().map(|piece| piece.ends.len()).sum::<usize>())?;
        let starts = parts::starts(pieces.iter().map(|piece| piece.targets.len()));
        let slots = parts::cut(&mut offsets[1..], pieces.iter().map(|piece| piece.ends.len()));
        Vec::from_iter(slots.zip(&pieces).zip(starts)).into_par_iter().for_each(
            |((slots, piece), start)| {
                slots
                    .iter_mut()
                    .zip(&piece.ends)
                    .for_each(|(slot, &end)| *slot = start + u64::from(end));
            },
        );
        let targets = concatenate(pieces.iter().map(|piece| &piece.targets[..]))?;
        let weights = concatenate(pieces.iter().map(|piece| &piece.weights[..]))?;
        pieces.into_par_iter().for_each(drop);
        Ok(Self::from_parts(offsets, targets, (!weights.is_empty()).then_some(weights), None))
    }

    /// Undoes `new`.
    pub(super) fn to_csr(
        &self,
        scale: &WeightScale,
        order: &Order,
        job: &Job,
    ) -> Result<Csr<'static>> {
        let shuffle = Shuffle::new(&self.offsets, &order.rows, job);
        let targets = shuffle.apply(self.targets(), |row| order.nodes[row as usize])?;
        let (given, unit) = (|weight| scale.to_caller(weight), scale.to_caller(1.0));
        let weights = match (self.double_weights.get(), self.single_weights()) {
            (Some(double), _) => Some(shuffle.apply(double, given)?),
            (None, Some(single)) => Some(shuffle.apply(single, |weight| given(weight.into()))?),
            (None, None) => (unit != 1.0).then(|| vec![unit; targets.len()]),
        };
        Ok(Csr {
            offsets: shuffle.offsets,
            targets: targets.into(),
            weights: weights.map(Vec::into),
        })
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
        // An empty `sum` would be -0.
        let total = |row| match self.single_weights() {
            Some(_) => self.span(row).fold(0.0, |total, arc| total + self.weight(arc)),
            None => self.span(row).len() as f64,
        };
        (0..self.row_count()).into_par_iter().with_min_len(1 << 14).map(total).collect()
    }
}

fn concatenate<'a, T: Pod + Send + Sync>(
    pieces: impl Iterator<Item = &'a [T]> + Clone,
) -> Result<Vec<T>> {
    let mut all = padded(pieces.clone().map(<[T]>::len).sum())?;
    let pairs: Vec<_> = parts::cut(&mut all, pieces.clone().map(<[T]>::len)).zip(pieces).collect();
    pairs.into_par_iter().for_each(|(slots, piece)| slots.copy_from_slice(piece));
    Ok(all)
}

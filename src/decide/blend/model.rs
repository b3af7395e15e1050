//! The model, and the two places where a run's features can go.
//!
//! logit(row, class) = ln prior + Σ weight × feature(row, class) + bias + slope × size(row)
//!
//! The weights are common to all classes. Each class has its own bias and slope.

use ndarray::{Array3, ArrayViewMut2, ArrayViewMut3, Axis};

use super::effort::Effort;
use super::table::{Table, lower_to_zero, update};
use super::{Number, Run};
use crate::error::Result;
use crate::kernel::SeedSets;

/// Added to a ratio before its log is taken: no evidence is then merely a tenth of the usual.
pub const SMOOTHING: f64 = 0.1;
/// Gives a share about the range of the logs, so that one prior suits all the weights.
const SHARE_SCALE: f64 = 6.0;
/// The logit of a class that cannot be chosen.
const RULED_OUT: f64 = -1e9;

/// The features other than the betweenness at each length, which follow these.
#[derive(Clone, Copy)]
pub enum Feature {
    Walks,
    FirstVote,
    LastVote,
    /// `FirstVote` × size: many neighbours are surer than few.
    FirstVoteBySize,
    /// The first vote before its log.
    FirstVoteShare,
}

/// The weights without a fit, and the centre that a fit shrinks to.
const START: [f64; 5] = [0.7, 0.3, 0.4, 0.0, 0.0];

pub struct Model {
    pub weights: Vec<f64>,
    pub biases: Vec<f64>,
    pub slopes: Vec<f64>,
}

impl Model {
    pub fn feature_count(effort: &Effort) -> usize {
        START.len() + effort.lengths.len()
    }

    pub fn start(effort: &Effort, classes: usize) -> Self {
        let mut weights = START.to_vec();
        weights.resize(Self::feature_count(effort), 0.0);
        Self { weights, biases: vec![0.0; classes], slopes: vec![0.0; classes] }
    }

    /// Adds the terms that need no walks, and turns the logits into odds against the best class.
    pub fn finish<T: Number>(&self, run: &Run<T>, logits: &mut Table<T>) -> Result<()> {
        let task = run.task;
        let offset = |class: usize| match task.sets[class].len() {
            0 => RULED_OUT,
            _ => task.priors[class].ln() + self.biases[class],
        };
        let offsets = logits.padded((0..logits.classes).map(offset), RULED_OUT);
        let slopes = logits.padded(self.slopes.iter().copied(), 0.0);
        logits.each_block(
            task,
            #[inline(always)]
            |rows, block, stride| {
                let sizes = &run.neighbours.sizes[rows];
                for (row, &size) in block.chunks_exact_mut(stride).zip(sizes) {
                    update(row, &offsets, |logit, offset| logit + offset);
                    update(row, &slopes, |logit, slope| logit + slope * size);
                    lower_to_zero(row);
                }
                T::exp_all(task.settings.level, block);
            },
        )?;
        Ok(())
    }
}

/// Each class's share of the seeds. A class without any counts as half a seed.
pub fn seed_shares(sets: &SeedSets) -> Vec<f64> {
    let counts = sets.iter().map(|set| (set.len() as f64).max(0.5));
    let total: f64 = counts.clone().sum();
    counts.map(|count| count / total).collect()
}

impl<T> Run<'_, T> {
    /// The index of the feature for the betweenness at this length.
    pub(super) fn length_feature(&self, length: usize) -> usize {
        START.len() + self.task.effort.lengths.partition_point(|&shorter| shorter < length)
    }
}

pub enum Sink<'a, T> {
    /// Keeps the features of some rows, as rows × classes × features.
    Record { rows: &'a [usize], features: &'a mut Array3<f64> },
    /// Adds the weighted features of every row to its logits.
    Apply { model: &'a Model, logits: &'a mut Table<T> },
}

/// A sink's part for the classes of one tile.
pub enum TileSink<'a, T> {
    Record { rows: &'a [usize], features: ArrayViewMut3<'a, f64> },
    Apply { model: &'a Model, logits: ArrayViewMut2<'a, T> },
}

impl<T: Number> Sink<'_, T> {
    /// Takes `table` as `feature`, and as any feature that follows from it.
    pub fn take(&mut self, run: &Run<T>, table: &Table<T>, feature: Feature) -> Result<()> {
        let sizes = &run.neighbours.sizes;
        let by_size = matches!(feature, Feature::FirstVote).then_some(Feature::FirstVoteBySize);
        let scale = if matches!(feature, Feature::FirstVoteShare) { SHARE_SCALE } else { 1.0 };
        match self {
            Self::Record { rows, features } => {
                for (index, &row) in rows.iter().enumerate() {
                    for (class, &value) in table.row(row).iter().enumerate() {
                        features[[index, class, feature as usize]] = scale * value.into();
                        if let Some(by_size) = by_size {
                            features[[index, class, by_size as usize]] =
                                (value * sizes[row]).into();
                        }
                    }
                }
            }
            Self::Apply { model, logits } => {
                let weight =
                    |feature: Feature| T::round_from(scale * model.weights[feature as usize]);
                let (weight, by_size) = (weight(feature), by_size.map_or(T::default(), weight));
                logits.each_block(
                    run.task,
                    #[inline(always)]
                    |rows, block, stride| {
                        let values = table.rows(rows.clone()).chunks_exact(stride);
                        let rows = values.zip(&sizes[rows]);
                        for (logits, (values, &size)) in block.chunks_exact_mut(stride).zip(rows) {
                            update(logits, values, |logit, value| {
                                logit + (weight + by_size * size) * value
                            });
                        }
                    },
                )?;
            }
        }
        Ok(())
    }

    /// The parts for tiles of `width` classes.
    pub fn tiles(&mut self, width: usize) -> Vec<TileSink<'_, T>> {
        match self {
            Self::Record { rows, features } => features
                .axis_chunks_iter_mut(Axis(1), width)
                .map(|features| TileSink::Record { rows, features })
                .collect(),
            Self::Apply { model, logits } => logits
                .view_mut()
                .into_axis_chunks_iter_mut(Axis(1), width)
                .map(|logits| TileSink::Apply { model, logits })
                .collect(),
        }
    }
}

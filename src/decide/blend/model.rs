//! The model and its features.
//!
//! logit(row, class) = ln prior + Σ weight × feature(row, class) + bias + slope × size(row)
//!
//! The weights are common to all classes. Each class has its own bias and slope.

use std::ops::Range;

use super::effort::LENGTHS;
use super::table::{Layout, Table, strip_at};
use super::{Number, Run};
use crate::error::Result;
use crate::graph::reach::NEVER;
use crate::kernel::SeedSets;
use crate::kernel::strips::{HEIGHT, Strip, each_row};

/// Each feature's name, and its weight without a fit, which is also the centre that a fit shrinks to.
pub const FEATURES: [(&str, f64); 5 + LENGTHS.len()] = [
    ("walks", 0.6),
    ("first_vote", 0.3),
    ("first_vote_by_size", 0.0),
    ("first_vote_share", 0.0),
    ("last_vote", 0.5),
    ("length_2", 0.0),
    ("length_4", 0.0),
];
/// The features that come from each table: that many of its [`table_features`].
pub const WALKS: Range<usize> = 0..1;
pub const FIRST_VOTE: Range<usize> = 1..4;
pub const LAST_VOTE: Range<usize> = 4..5;

/// Added to a ratio before its log is taken: no evidence is then merely a tenth of the usual.
const SMOOTHING: f64 = 0.1;
/// Gives a share about the range of the logs, so that one prior suits all the weights.
const SHARE_SCALE: f64 = 6.0;
/// A row is visited at most this many times more than its degree explains, so that no extreme
/// weight can make one feature outvote the rest.
const MAX_LIFT: f64 = 1e5;
/// The logit of a class that cannot be chosen.
const RULED_OUT: f64 = -1e9;

#[inline(always)]
pub fn smoothed_log<T: Number>(ratio: T) -> T {
    (ratio + T::round_from(SMOOTHING)).ln()
}

/// A value's log; that times the row's size, since many neighbours are surer than few; and itself.
#[inline(always)]
pub fn table_features<T: Number>(value: T, factor: T, size: T) -> [T; 3] {
    let log = smoothed_log(value * factor);
    [log, log * size, value * T::round_from(SHARE_SCALE)]
}

/// The feature for a row that has `lift` times the visits that its degree explains. It is 0 at 0.
#[inline(always)]
pub fn lift_feature<T: Number>(lift: T) -> T {
    let lift = lift.at_most(T::round_from(MAX_LIFT));
    (lift * T::round_from(SMOOTHING.recip()) + T::round_from(1.0)).ln()
}

/// The index of that feature for the betweenness at this length.
pub fn length_feature(length: usize) -> usize {
    LAST_VOTE.end + LENGTHS.partition_point(|&shorter| shorter < length)
}

/// Turns logits into odds against the best class. Returns each row's best logit and total odds.
#[inline(always)]
pub fn to_odds<T: Number>(logits: &mut [Strip<T>]) -> (Strip<T>, Strip<T>) {
    let (mut best, mut totals) = (logits[0], [T::default(); HEIGHT]);
    for logits in &logits[1..] {
        each_row(|row| best[row] = best[row].at_least(logits[row]));
    }
    for odds in logits {
        each_row(|row| odds[row] = (odds[row] - best[row]).exp());
        each_row(|row| totals[row] += odds[row]);
    }
    (best, totals)
}

/// Each class's share of the seeds. A class without any counts as half a seed.
pub fn seed_shares(sets: &SeedSets) -> Vec<f64> {
    let counts = sets.iter().map(|set| (set.len() as f64).max(0.5));
    let total: f64 = counts.clone().sum();
    counts.map(|count| count / total).collect()
}

pub struct Model {
    pub weights: Vec<f64>,
    pub biases: Vec<f64>,
    pub slopes: Vec<f64>,
}

impl Model {
    pub fn start(classes: usize) -> Self {
        let weights = FEATURES.iter().map(|feature| feature.1).collect();
        Self { weights, biases: vec![0.0; classes], slopes: vec![0.0; classes] }
    }

    /// Adds the terms that need no walks, and turns the logits into odds against the best class.
    /// A row that no D-walk can visit gets only zeros.
    pub fn finish<T: Number>(&self, run: &Run<T>, logits: &mut Table<T>) -> Result<()> {
        let task = run.task;
        let terms = |class: usize| match task.sets[class].len() {
            0 => [RULED_OUT, 0.0],
            _ => [task.priors[class].ln() + self.biases[class], self.slopes[class]],
        };
        let terms: Vec<_> =
            (0..logits.classes).map(|class| terms(class).map(T::round_from)).collect();
        logits.rewrite(
            task,
            None,
            Layout::Rows,
            #[inline(always)]
            |(): &mut (), first, logits, _| {
                let sizes = strip_at(&run.neighbours.sizes, first);
                for (logits, &[offset, slope]) in logits.iter_mut().zip(&terms) {
                    each_row(|row| logits[row] += offset + slope * sizes[row]);
                }
                to_odds(logits);
                for odds in logits {
                    for (odds, &hops) in odds.iter_mut().zip(&task.hops[first..]) {
                        *odds = if hops == NEVER { T::default() } else { *odds };
                    }
                }
            },
        )?;
        Ok(())
    }
}

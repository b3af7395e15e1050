//! Rounds in which each row makes up its mind and tells its neighbours.
//!
//! Walks are linear in the seeds, so a region that leans slightly one way passes on only that
//! slight lean. A vote sharpens it first, which lets a community agree on a class from few seeds.

use super::evidence::{Role, sum_in_order};
use super::model::{Feature, SMOOTHING, Sink};
use super::number::LEAST_LOGIT;
use super::table::{Table, dot, lower_to_zero, reduce, update};
use super::{Number, Run};
use crate::error::Result;

/// Before a vote, log evidence is scaled to this standard deviation over the classes.
const SHARPNESS: f64 = 2.0;
/// Less variance than this is not magnified further, so that rounding cannot become an opinion.
const LEAST_VARIANCE: f64 = 0.0025;
/// The variance is taken from at least this many rows.
const VARIANCE_SAMPLE: usize = 1 << 13;

impl<T: Number> Run<'_, T> {
    /// Gives `sink` the log of the compared `evidence`, and then the votes that follow from it.
    pub(super) fn vote(
        &self,
        rounds: usize,
        roles: &[Role],
        evidence: &mut Table<T>,
        ballots: &mut Table<T>,
        sink: &mut Sink<T>,
    ) -> Result<()> {
        let mut variance = self.take_logs(roles, evidence, &vec![1.0; evidence.classes])?;
        sink.take(self, evidence, Feature::Walks)?;
        for round in 1..=rounds {
            let volumes = self.make_up_minds(roles, evidence, variance)?;
            std::mem::swap(evidence, ballots);
            self.neighbours.average(ballots, evidence, 0.0)?;
            if round == 1 {
                sink.take(self, evidence, Feature::FirstVoteShare)?;
            }
            // A class that holds more of the graph than of the seeds is discounted, but only by
            // half: fully would force the seeds' proportions on a graph that may not have them.
            let discount =
                |(volume, share): (&f64, &f64)| (volume * share).sqrt().max(1e-9).recip();
            let factors: Vec<f64> = volumes.iter().zip(&self.task.shares).map(discount).collect();
            variance = self.take_logs(roles, evidence, &factors)?;
            if round == 1 {
                sink.take(self, evidence, Feature::FirstVote)?;
            }
            if round == self.task.effort.vote_rounds {
                sink.take(self, evidence, Feature::LastVote)?;
            }
        }
        Ok(())
    }

    /// Replaces each value by ln(value × factor + `SMOOTHING`), and returns the voters' mean
    /// variance over the classes.
    fn take_logs(&self, roles: &[Role], table: &mut Table<T>, factors: &[f64]) -> Result<f64> {
        let classes = table.classes;
        let factors = table.padded(factors.iter().copied(), 0.0);
        let evenly = table.padded(vec![1.0 / classes as f64; classes], 0.0);
        let sampling = (roles.len() / VARIANCE_SAMPLE).clamp(1, 16);
        let smoothing = T::round_from(SMOOTHING);
        let blocks = table.each_block(
            self.task,
            #[inline(always)]
            |rows, block, stride| {
                for row in block.chunks_exact_mut(stride) {
                    update(row, &factors, |value, factor| value * factor + smoothing);
                }
                T::ln_all(self.task.settings.level, block);
                let (mut variances, mut voters) = (0.0, 0.0);
                for (row, role) in block.chunks_exact(stride).zip(&roles[rows]).step_by(sampling) {
                    if *role == Role::Voter {
                        let mean = dot(row, &evenly);
                        let square = |value: T, share: T| (value - mean) * (value - mean) * share;
                        variances +=
                            reduce(row, &evenly, T::default(), square, |a, b| a + b).into();
                        voters += 1.0;
                    }
                }
                vec![variances, voters]
            },
        )?;
        let sums = sum_in_order(blocks);
        Ok(sums[0] / sums[1].max(1.0))
    }

    /// Turns log evidence into each row's probabilities, and returns each class's share of them,
    /// by degree.
    fn make_up_minds(
        &self,
        roles: &[Role],
        table: &mut Table<T>,
        variance: f64,
    ) -> Result<Vec<f64>> {
        let classes = table.classes;
        let gain = T::round_from(SHARPNESS / variance.max(LEAST_VARIANCE).sqrt());
        let log_shares =
            table.padded(self.task.shares.iter().map(|share| share.ln()), 1e3 * LEAST_LOGIT);
        let blocks = table.each_block(
            self.task,
            #[inline(always)]
            |rows, block, stride| {
                for row in block.chunks_exact_mut(stride) {
                    update(row, &log_shares, |value, log_share| value * gain + log_share);
                    lower_to_zero(row);
                }
                T::exp_all(self.task.settings.level, block);
                let mut volumes = vec![0.0; stride];
                let rows = roles[rows.clone()].iter().zip(&self.neighbours.degrees[rows]);
                for (row, (role, &degree)) in block.chunks_exact_mut(stride).zip(rows) {
                    let total = reduce(row, row, T::default(), |value, _| value, |a, b| a + b);
                    let scale = T::round_from(f64::from(*role == Role::Voter)) / total;
                    update(row, &log_shares, |value, _| value * scale);
                    if let Role::Seed(class) = role {
                        row[*class as usize] = T::round_from(1.0);
                    }
                    for (volume, &value) in volumes[..stride].iter_mut().zip(&*row) {
                        *volume += value.into() * degree.into();
                    }
                }
                volumes
            },
        )?;
        let volumes = &sum_in_order(blocks)[..classes];
        let total = volumes.iter().sum::<f64>().max(f64::MIN_POSITIVE);
        Ok(volumes.iter().map(|volume| volume / total).collect())
    }
}

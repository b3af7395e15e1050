//! Rounds in which each row makes up its mind and tells its neighbours.
//!
//! Walks are linear in the seeds, so a region that leans slightly one way passes on only that
//! slight lean. A vote sharpens it first, which lets a community agree on a class from few seeds.

use fearless_simd::dispatch;

use super::model::{self, FIRST_VOTE, WALKS, smoothed_log};
use super::neighbours::Step;
use super::sink::Sink;
use super::table::{Layout, Table, strip_at};
use super::{Number, Run};
use crate::error::Result;
use crate::kernel::strips::{each_row, sum_rows};

/// Before a vote, log evidence is scaled to this standard deviation over the classes.
const SHARPNESS: f64 = 1.75;
/// Less variance than this is not magnified further, so that rounding cannot become an opinion.
const LEAST_VARIANCE: f64 = 0.0025;
/// The variance is taken from up to this many rows.
const VARIANCE_SAMPLE: usize = 200;

/// What a row does in a vote. A seed's role is its class.
pub type Role = u32;
pub const VOTER: Role = Role::MAX;
/// No seed is connected to it.
pub const SILENT: Role = Role::MAX - 1;

impl<T: Number> Run<'_, T> {
    /// Gives `sink` the compared `evidence`, and then the first vote. Leaves the last vote in
    /// `evidence`, and returns the factor by which each class counts in it.
    pub(super) fn vote(
        &self,
        rounds: usize,
        roles: &[Role],
        evidence: &mut Table<T>,
        ballots: &mut Table<T>,
        sink: &mut Sink<T>,
    ) -> Result<Vec<T>> {
        let voters = || (0..roles.len()).filter(|&row| roles[row] == VOTER);
        let spacing = voters().count().div_ceil(VARIANCE_SAMPLE).max(1);
        let sample: Vec<usize> = voters().skip(spacing / 2).step_by(spacing).collect();
        let mut factors = vec![T::round_from(1.0); evidence.classes];
        sink.take(self, WALKS, evidence, &factors)?;
        for round in 1..=rounds {
            let variance = self.variance(&sample, evidence, &factors);
            let volumes = self.make_up_minds(roles, evidence, &factors, variance)?;
            std::mem::swap(evidence, ballots);
            self.neighbours.each_plane([ballots, evidence], |_, ballots, means| {
                self.neighbours.average(ballots, means, Step { gain: 1.0, drag: 0.0 })
            })?;
            // A class that holds more of the graph than of the seeds is discounted, but only by
            // half: fully would force the seeds' proportions on a graph that may not have them.
            for ((factor, volume), share) in factors.iter_mut().zip(volumes).zip(&self.task.shares)
            {
                *factor = T::round_from((volume * share).sqrt().max(1e-9).recip());
            }
            if round == 1 {
                sink.take(self, FIRST_VOTE, evidence, &factors)?;
            }
        }
        Ok(factors)
    }

    /// The mean variance of these rows' log evidence over the classes.
    fn variance(&self, rows: &[usize], evidence: &Table<T>, factors: &[T]) -> f64 {
        let mut logs = Vec::with_capacity(rows.len() * factors.len());
        for &row in rows {
            logs.extend(evidence.row(row).zip(factors).map(|(value, &factor)| value * factor));
        }
        dispatch!(self.task.settings.level, _ => for log in &mut logs { *log = smoothed_log(*log) });
        let squares = |row: &[T]| {
            let mean = row.iter().map(|&log| log.into()).sum::<f64>() / row.len() as f64;
            row.iter().map(|&log| (log.into() - mean).powi(2)).sum::<f64>()
        };
        logs.chunks(factors.len()).map(squares).sum::<f64>() / logs.len().max(1) as f64
    }

    /// Turns evidence into each row's probabilities, and returns each class's share of them, by
    /// degree.
    fn make_up_minds(
        &self,
        roles: &[Role],
        table: &mut Table<T>,
        factors: &[T],
        variance: f64,
    ) -> Result<Vec<f64>> {
        let gain = T::round_from(SHARPNESS / variance.max(LEAST_VARIANCE).sqrt());
        let log_shares: Vec<T> =
            self.task.shares.iter().map(|share| T::round_from(share.ln())).collect();
        let parts = table.rewrite(
            self.task,
            None,
            Layout::Rows,
            #[inline(always)]
            |volumes: &mut Vec<f64>, first, strips, _| {
                for ((strip, &factor), &log_share) in
                    strips.iter_mut().zip(factors).zip(&log_shares)
                {
                    each_row(|row| {
                        strip[row] = smoothed_log(strip[row] * factor) * gain + log_share
                    });
                }
                let (zero, one) = (T::default(), T::round_from(1.0));
                let (mut scales, roles) = (model::to_odds(strips).1, strip_at(roles, first));
                each_row(|row| {
                    scales[row] = if roles[row] == VOTER { one / scales[row] } else { zero }
                });
                let degrees = strip_at(&self.neighbours.degrees, first);
                volumes.resize(strips.len(), 0.0);
                for ((class, strip), volume) in (0..).zip(strips).zip(volumes) {
                    each_row(|row| {
                        strip[row] =
                            if roles[row] == class { one } else { strip[row] * scales[row] }
                    });
                    *volume += sum_rows(|row| strip[row] * degrees[row]).into();
                }
            },
        )?;
        let volume = |class: usize| parts.iter().map(|part| part[class]).sum::<f64>();
        let volumes: Vec<f64> = (0..factors.len()).map(volume).collect();
        let total = volumes.iter().sum::<f64>().max(f64::MIN_POSITIVE);
        Ok(volumes.iter().map(|volume| volume / total).collect())
    }
}

//! What the walks say about each row and class, before any vote.
//!
//! Two kinds of walk are added up. D-walks must come back, so they are sharp near the seeds. Free
//! walks from the seeds (the diffusion) see twice as far, and cannot get lost in another class's
//! territory and count the same node again and again on the way home. Each kind is scaled to the
//! same total for every class, and taken per unit of a row's degree.

use ndarray::{ArrayViewMut2, Axis};
use rayon::prelude::*;

use super::effort::Effort;
use super::model::{SMOOTHING, Sink, TileSink};
use super::table::{Table, dot, update};
use super::{Number, Run, Tables, Task};
use crate::error::Result;
use crate::graph::reach;
use crate::kernel::lanes::{floor, unit};
use crate::kernel::{Part, Plan, SeedSets, Visits};

/// The total of the longest D-walks, against 1 for the diffusion.
const BETWEENNESS_SHARE: f64 = 0.5;
/// A row is visited at most this many times more than its degree explains, so that no extreme
/// weight can make one feature outvote the rest.
const MAX_LIFT: f64 = 1e6;
/// A row's evidence must be this many times what underflow may have dropped in one step.
const TRUST: f64 = 1e6;
const ROWS_PER_TASK: usize = 1 << 10;

/// What a row does in a vote.
#[derive(Clone, Copy, PartialEq)]
pub enum Role {
    Seed(u32),
    Voter,
    /// No seed is connected to it.
    Silent,
}

impl<T: Number> Run<'_, T> {
    /// Sums the steps of free walks from each set, by Horner's rule.
    pub(super) fn diffuse(&self, sets: &SeedSets, tables: &mut Tables<T>) -> Result<()> {
        let Effort { diffusion_steps: steps, momentum, .. } = self.task.effort;
        let inverse_degrees = &self.neighbours.inverse_degrees;
        // What the steps make of one walker released at each of them.
        let step = |(older, old): (f64, f64), _| (old, old + momentum * (old - older) + 1.0);
        let total = (0..steps).fold((0.0, 1.0), step).1 - 1.0;
        let starts: Vec<T> = sets
            .iter()
            .map(|set| {
                let walkers =
                    set.iter().filter(|&&row| inverse_degrees[row as usize] > T::default());
                T::round_from(unit::<T>() / (walkers.count().max(1) as f64 * total))
            })
            .collect();
        let release = |table: &mut Table<T>| {
            for (class, set) in sets.iter().enumerate() {
                for row in set.iter().map(|&row| row as usize) {
                    let value = &mut table.row_mut(row)[class];
                    *value += starts[class] * inverse_degrees[row];
                }
            }
        };
        let Tables { diffusion, spare: [next, _], lossy } = tables;
        diffusion.assign(None);
        next.assign(None);
        release(diffusion);
        *lossy = false;
        for _ in 0..steps {
            *lossy |= self.neighbours.average(diffusion, next, momentum)?;
            std::mem::swap(diffusion, next);
            release(diffusion);
        }
        Ok(())
    }

    /// Gives `sink` the betweenness at each length, and adds the longest to `evidence`. Returns
    /// false if a class's walks were lost to underflow.
    pub(super) fn add_betweenness(
        &self,
        sets: &SeedSets,
        evidence: &mut Table<T>,
        sink: &mut Sink<T>,
    ) -> Result<bool> {
        let Task { graph, effort, settings, job, .. } = self.task;
        let plan = Plan::<T>::new(graph, sets, &effort.lengths, *settings, self.reserved)?;
        let volume: f64 = graph.degrees().iter().sum();
        let mut evidence = evidence.view_mut();
        let width = plan.tile_width();
        let tiles = evidence.axis_chunks_iter_mut(Axis(1), width).zip(sink.tiles(width));
        job.retract((effort.longest() * sets.len().div_ceil(8)) as u64);
        let columns = plan.run(job, tiles, |(evidence, sink), visits| {
            let totals = self.totals(visits);
            let over_totals = |top: f64| -> Vec<f64> {
                let factor =
                    |&total: &f64| if total > 0.0 { (top / total).min(f64::MAX) } else { 0.0 };
                totals.iter().map(factor).collect()
            };
            if visits.length == effort.longest() {
                let factors = over_totals(BETWEENNESS_SHARE * unit::<T>());
                self.add_visits(
                    visits,
                    evidence,
                    |column, visits| visits * factors[column],
                    |_| (),
                )?;
            }
            let factors = over_totals(volume / SMOOTHING);
            let smoothed_lift =
                |column: usize, visits: f64| 1.0 + (visits * factors[column]).min(MAX_LIFT);
            let feature = self.length_feature(visits.length);
            match sink {
                TileSink::Record { rows, features } => {
                    for (index, &row) in rows.iter().enumerate() {
                        for (column, visits) in visits.row(row).enumerate() {
                            features[[index, column, feature]] =
                                smoothed_lift(column, visits.into()).ln();
                        }
                    }
                    Ok(())
                }
                TileSink::Apply { model, logits } => {
                    let weight = T::round_from(model.weights[feature]);
                    self.add_visits(visits, logits, smoothed_lift, |lifts| {
                        T::ln_all(settings.level, lifts);
                        lifts.iter_mut().for_each(|lift| *lift *= weight);
                    })
                }
            }
        })?;
        let lost: Vec<usize> = (0..sets.len()).filter(|&class| columns[class].lost).collect();
        Ok(!reach::any_walk_within(graph, &sets.select(&lost), effort.longest(), job)?)
    }

    /// Each column's sum of visits × degree.
    fn totals(&self, visits: &Visits<T>) -> Vec<f64> {
        let degrees = self.task.graph.degrees();
        let task_totals = |task| {
            let (mut totals, rows) = (vec![0.0; visits.columns.len()], visited(visits, task));
            for row in (0..rows.len()).map(|index| rows.row(index)) {
                let terms = totals.iter_mut().zip(visits.row(row));
                terms.for_each(|(total, visits)| *total += visits.into() * degrees[row]);
            }
            totals
        };
        let tasks = (0..degrees.len().div_ceil(ROWS_PER_TASK)).into_par_iter().with_min_len(16);
        sum_in_order(tasks.map(task_totals).collect())
    }

    /// Adds `finish(value(column, visits))` to `out`, where `finish` takes many values at once.
    /// That must come to 0 for no visits, since such rows may be skipped.
    fn add_visits(
        &self,
        visits: &Visits<T>,
        out: &mut ArrayViewMut2<T>,
        value: impl Fn(usize, f64) -> f64 + Sync,
        finish: impl Fn(&mut [T]) + Sync,
    ) -> Result<()> {
        let width = visits.columns.len();
        let tasks =
            out.axis_chunks_iter_mut(Axis(0), ROWS_PER_TASK).into_par_iter().with_min_len(8);
        tasks.enumerate().try_for_each(|(task, mut out)| {
            let rows = visited(visits, task);
            let mut values = vec![T::default(); rows.len() * width];
            for (index, values) in values.chunks_exact_mut(width).enumerate() {
                for (column, (slot, visits)) in
                    values.iter_mut().zip(visits.row(rows.row(index))).enumerate()
                {
                    *slot = T::round_from(value(column, visits.into()));
                }
            }
            finish(&mut values);
            for (index, values) in values.chunks_exact(width).enumerate() {
                let out = out.row_mut(rows.row(index) - rows.range.start);
                let out = out.into_slice().expect("the table is row-major");
                out.iter_mut().zip(values).for_each(|(sum, &value)| *sum += value);
            }
            self.task.job.check()
        })
    }

    /// Scales each row so that its mean over the classes, by their shares, is 1. Returns None if
    /// underflow may have taken a row's evidence and f64 could do better.
    pub(super) fn compare_classes(
        &self,
        sets: &SeedSets,
        evidence: &mut Table<T>,
        lossy: bool,
    ) -> Result<Option<Vec<Role>>> {
        let shares = evidence.padded(self.task.shares.iter().copied(), 0.0);
        let faint = T::round_from(if lossy { TRUST * floor::<T>() } else { 0.0 });
        let blocks = evidence.each_block(
            self.task,
            #[inline(always)]
            |rows, block, stride| {
                let mut roles = vec![Role::Silent; rows.len()];
                for (row, role) in block.chunks_exact_mut(stride).zip(&mut roles) {
                    let (mean, mut scale) = (dot(row, &shares), T::default());
                    if mean > faint {
                        (*role, scale) = (Role::Voter, T::round_from(1.0) / mean);
                    }
                    update(row, &shares, |value, _| value * scale);
                }
                roles
            },
        )?;
        let mut roles = blocks.concat();
        let extended = self.extend(evidence, &mut roles)?;
        if extended && lossy && size_of::<T>() < size_of::<f64>() {
            return Ok(None);
        }
        for (class, set) in sets.iter().enumerate() {
            set.iter().for_each(|&row| roles[row as usize] = Role::Seed(class as u32));
        }
        Ok(Some(roles))
    }

    /// Rows beyond the walks take the mean of their neighbours nearer in, ring by ring. Returns
    /// whether there were any.
    fn extend(&self, evidence: &mut Table<T>, roles: &mut [Role]) -> Result<bool> {
        let borders = |&row: &usize| {
            roles[row] == Role::Silent
                && self.neighbours.of(row).any(|(other, _)| roles[other] == Role::Voter)
        };
        let mut ring: Vec<usize> =
            (0..roles.len()).into_par_iter().with_min_len(1 << 15).filter(borders).collect();
        let extended = !ring.is_empty();
        let mut sums = vec![0.0; evidence.classes];
        while !ring.is_empty() {
            let mut next = Vec::new();
            for &row in &ring {
                self.task.job.check()?;
                sums.fill(0.0);
                let mut total = 0.0;
                for (other, weight) in self.neighbours.of(row) {
                    if roles[other] == Role::Silent {
                        next.push(other);
                        continue;
                    }
                    total += weight;
                    sums.iter_mut()
                        .zip(evidence.row(other))
                        .for_each(|(sum, &value)| *sum += weight * value.into());
                }
                for (value, sum) in evidence.row_mut(row).iter_mut().zip(&sums) {
                    *value = T::round_from(sum / total);
                }
            }
            ring.iter().for_each(|&row| roles[row] = Role::Voter);
            next.retain(|&row| roles[row] == Role::Silent);
            next.sort_unstable();
            next.dedup();
            ring = next;
        }
        Ok(extended)
    }
}

/// The rows of a task that may have visits.
fn visited<'a, T: Number>(visits: &'a Visits<T>, task: usize) -> Part<'a> {
    let end = visits.rows().range.end.min((task + 1) * ROWS_PER_TASK);
    visits.rows_within(task * ROWS_PER_TASK..end)
}

/// Adds up equally long lists, in an order that does not depend on the threads that made them.
pub fn sum_in_order(parts: Vec<Vec<f64>>) -> Vec<f64> {
    let add = |mut sums: Vec<f64>, part: Vec<f64>| {
        sums.iter_mut().zip(part).for_each(|(sum, value)| *sum += value);
        sums
    };
    parts.into_iter().reduce(add).unwrap_or_default()
}

//! What the walks say about each row and class, before any vote.
//!
//! Two kinds of walk are added up. D-walks must come back, so they are sharp near the seeds. Free
//! walks from the seeds (the diffusion) see further, and cannot get lost in another class's
//! territory and count the same node again and again on the way home. Each kind is scaled to the
//! same total for every class, and taken per unit of a row's degree.

use rayon::prelude::*;

use super::effort::{LENGTHS, LONGEST};
use super::neighbours::Step;
use super::sink::{Sink, each_visited};
use super::table::{Layout, Table};
use super::votes::{Role, SILENT, VOTER};
use super::{Number, Run, Task};
use crate::error::Result;
use crate::graph::reach;
use crate::kernel::lanes::{floor, unit};
use crate::kernel::strips::{HEIGHT, each_row};
use crate::kernel::{Plan, SeedSets};

/// The share of its last change that the diffusion repeats, which makes few steps act as many.
const MOMENTUM: f64 = 0.5;
/// A row's evidence must be this many times what underflow may have dropped in one step.
const TRUST: f64 = 1e6;

impl<T: Number> Run<'_, T> {
    /// Sums the steps of free walks from each set, by Horner's rule. Returns whether any value was
    /// lost to underflow.
    pub(super) fn diffuse(
        &self,
        sets: &SeedSets,
        diffusion: &mut Table<T>,
        scratch: &mut Table<T>,
    ) -> Result<bool> {
        let (steps, lanes) = (self.task.effort.diffusion_steps, diffusion.lanes);
        let inverse_degrees = &self.neighbours.inverse_degrees;
        // What the steps make of one walker released at each of them.
        let step = |(older, old): (f64, f64), _| (old, old + MOMENTUM * (old - older) + 1.0);
        let total = (0..steps).fold((0.0, 1.0), step).1 - 1.0;
        let start = |set: &Vec<u32>| {
            let walkers = set.iter().filter(|&&row| inverse_degrees[row as usize] > T::default());
            T::round_from(unit::<T>() / (walkers.count().max(1) as f64 * total))
        };
        let starts: Vec<T> = sets.iter().map(start).collect();

        diffusion.clear();
        let lossy = self.neighbours.each_plane([diffusion, scratch], |first, plane, spare| {
            let release = |plane: &mut [T]| {
                for (lane, (set, &start)) in (0..lanes).zip(sets.iter().zip(&starts).skip(first)) {
                    for &row in set {
                        plane[row as usize * lanes + lane] += start * inverse_degrees[row as usize];
                    }
                }
            };
            let (mut old, mut older, mut lossy) = (plane, spare, false);
            release(old);
            for step in 0..steps {
                let drag = if step == 0 { 0.0 } else { MOMENTUM };
                lossy |=
                    self.neighbours.average(old, older, Step { gain: 1.0 + MOMENTUM, drag })?;
                (old, older) = (older, old);
                release(old);
            }
            Ok(lossy)
        })?;
        if steps % 2 == 1 {
            std::mem::swap(diffusion, scratch);
        }
        Ok(lossy)
    }

    /// Sets `evidence` from the diffusion and the D-walks, and returns each row's role in a vote, or
    /// None if underflow has spoilt some evidence.
    pub(super) fn gather_evidence(
        &self,
        sets: &SeedSets,
        evidence: &mut Table<T>,
        diffusion: &Table<T>,
        lossy: bool,
        sink: &mut Sink<T>,
    ) -> Result<Option<Vec<Role>>> {
        if !self.walk(sets, evidence, sink)? {
            return Ok(None);
        }
        let mut roles = self.compare_classes(evidence, diffusion, lossy)?;
        let extended = self.extend(evidence, &mut roles)?;
        for (class, set) in sets.iter().enumerate() {
            set.iter().for_each(|&row| roles[row as usize] = class as Role);
        }
        let needs_double = extended && lossy && size_of::<T>() < size_of::<f64>();
        Ok((!needs_double).then_some(roles))
    }

    /// Gives `sink` the betweenness at each length, and sets `evidence` to the longest. Returns
    /// false if a class's walks were lost to underflow.
    fn walk(&self, sets: &SeedSets, evidence: &mut Table<T>, sink: &mut Sink<T>) -> Result<bool> {
        let Task { graph, settings, job, .. } = self.task;
        let plan = Plan::<T>::new(graph, sets, &LENGTHS, *settings, self.reserved)?;
        job.retract((LONGEST * Table::<T>::plane_count(sets.len())) as u64);
        let tiles = evidence.tiles(plan.tile_width()).zip(sink.tiles(plan.tile_width()));
        let columns = plan.run(job, tiles, |(evidence, sink), visits| {
            let totals = visits.totals(graph.degrees());
            if visits.length == LONGEST {
                let factors = over::<T>(unit::<T>(), &totals);
                each_visited(
                    self.task,
                    visits,
                    evidence,
                    #[inline(always)]
                    |column, out, visits| match visits {
                        Some(visits) => each_row(|row| out[row] = visits[row] * factors[column]),
                        None => out.fill(T::default()),
                    },
                )?;
            }
            sink.take(self.task, visits, &over(self.task.volume, &totals))
        })?;
        let lost: Vec<usize> = (0..sets.len()).filter(|&class| columns[class].lost).collect();
        Ok(!reach::any_walk_within(graph, &sets.select(&lost), LONGEST, job)?)
    }

    /// Adds `diffusion` to `evidence`, and scales each row so that its mean over the classes, by
    /// their shares, is 1. A row with too little to trust is silent.
    fn compare_classes(
        &self,
        evidence: &mut Table<T>,
        diffusion: &Table<T>,
        lossy: bool,
    ) -> Result<Vec<Role>> {
        let shares: Vec<T> = self.task.shares.iter().copied().map(T::round_from).collect();
        let faint = T::round_from(if lossy { TRUST * floor::<T>() } else { 0.0 });
        let parts = evidence.rewrite(
            self.task,
            Some(diffusion),
            Layout::Rows,
            #[inline(always)]
            |roles: &mut Vec<Role>, _, evidence, diffusion| {
                let (mut means, one) = ([T::default(); HEIGHT], T::round_from(1.0));
                for ((evidence, diffusion), &share) in
                    evidence.iter_mut().zip(diffusion).zip(&shares)
                {
                    each_row(|row| evidence[row] += diffusion[row]);
                    each_row(|row| means[row] += evidence[row] * share);
                }
                roles.extend(means.iter().map(|&mean| if mean > faint { VOTER } else { SILENT }));
                let mut scales = [T::default(); HEIGHT];
                each_row(|row| {
                    scales[row] = if means[row] > faint { one / means[row] } else { T::default() }
                });
                for evidence in evidence {
                    each_row(|row| evidence[row] *= scales[row]);
                }
            },
        )?;
        let mut roles = parts.concat();
        roles[self.task.graph.node_count()..].fill(SILENT);
        Ok(roles)
    }

    /// Rows beyond the walks take the mean of their neighbours nearer in, ring by ring. Returns
    /// whether there were any.
    fn extend(&self, evidence: &mut Table<T>, roles: &mut [Role]) -> Result<bool> {
        let borders = |&row: &usize| {
            roles[row] == SILENT && self.neighbours.of(row).any(|(other, _)| roles[other] == VOTER)
        };
        let rows = (0..self.task.graph.node_count()).into_par_iter().with_min_len(1 << 15);
        let mut ring: Vec<usize> = rows.filter(borders).collect();
        let extended = !ring.is_empty();
        let mut sums = vec![0.0; evidence.classes];
        while !ring.is_empty() {
            let mut next = Vec::new();
            for &row in &ring {
                self.task.job.check()?;
                let mut total = 0.0;
                self.neighbours.of(row).for_each(|(other, weight)| {
                    if roles[other] == SILENT {
                        return next.push(other);
                    }
                    total += weight;
                    let terms = sums.iter_mut().zip(evidence.row(other));
                    terms.for_each(|(sum, value)| *sum += weight * value.into());
                });
                for (class, sum) in sums.iter_mut().enumerate() {
                    evidence.set(row, class, T::round_from(std::mem::take(sum) / total));
                }
            }
            ring.iter().for_each(|&row| roles[row] = VOTER);
            next.retain(|&row| roles[row] == SILENT);
            next.sort_unstable();
            next.dedup();
            ring = next;
        }
        Ok(extended)
    }
}

/// The factors that would bring each of `totals` to `wanted`.
fn over<T: Number>(wanted: f64, totals: &[f64]) -> Vec<T> {
    let factor = |&total: &f64| if total > 0.0 { wanted / total } else { 0.0 };
    totals.iter().map(|total| T::round_from(factor(total)).at_most(T::MAX)).collect()
}

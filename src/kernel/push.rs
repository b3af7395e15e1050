//! The sparse step: the few rows that hold a value add it to their neighbours.
//!
//! Senders go in ascending order of node, which is the order in which `pull` adds a row's arcs.
//! Adding a zero changes nothing, so the two give the same bits.

use fearless_simd::prelude::*;

use super::lanes::{Finisher, HubSum, Real, RowWork, load, prefetch, store};
use super::plane::Marks;
use super::pull::Source;
use crate::error::Result;
use crate::runtime::Job;

/// How many arcs, senders or rows ahead to fetch.
const AHEAD: usize = 16;

pub struct Push<'a, T> {
    /// Its arcs lead from a sender to the rows that read it.
    pub source: Source<'a, T>,
    pub senders: &'a [u32],
    /// All zero.
    pub output: &'a mut [T],
    /// Rows to list even if they get nothing. Left empty.
    pub marks: &'a mut Marks,
    /// One for each hub, zero before and after.
    pub hub_sums: &'a mut [HubSum],
    pub job: &'a Job,
}

impl<T: Real> RowWork<T> for Push<'_, T> {
    /// The rows written, and the lanes that lost a value.
    type Output = Result<(Vec<u32>, u64)>;

    #[inline(always)]
    fn run<S: Simd, V: SimdFloat<S, Element = T>>(self, simd: S) -> Self::Output {
        let Source { arcs, input, inverse_degrees, .. } = self.source;
        let weights = T::weights(arcs);
        for (index, &sender) in self.senders.iter().enumerate() {
            self.job.check()?;
            if let Some(&later) = self.senders.get(index + AHEAD / 2) {
                prefetch(input, later as usize * V::LEN);
                prefetch(arcs.targets(), arcs.span(later as usize).start);
            }
            if let Some(&next) = self.senders.get(index + 2) {
                for &target in arcs.neighbours(next as usize).iter().take(AHEAD) {
                    prefetch(self.output, target as usize * V::LEN);
                }
            }
            let value: V = load(simd, input, sender as usize);
            let span = arcs.span(sender as usize);
            let targets = &arcs.targets()[span.clone()];
            for (arc, &target) in targets.iter().enumerate() {
                if let Some(&later) = targets.get(arc + AHEAD) {
                    prefetch(self.output, later as usize * V::LEN);
                }
                self.marks.mark(target);
                let row = target as usize;
                let term = match weights {
                    Some(weights) => value * weights[span.start + arc],
                    None => value,
                };
                match self.hub_sums.get_mut(row) {
                    Some(sum) => sum.add(term),
                    None => store(load::<S, V>(simd, self.output, row) + term, self.output, row),
                }
            }
        }

        let rows = self.marks.drain();
        let mut finisher = Finisher::new(simd);
        for (index, &row) in rows.iter().enumerate() {
            if let Some(&later) = rows.get(index + AHEAD) {
                prefetch(self.output, later as usize * V::LEN);
            }
            let row = row as usize;
            let sum: V = match self.hub_sums.get_mut(row) {
                Some(sum) => std::mem::take(sum).round(simd),
                None => load(simd, self.output, row),
            };
            store(finisher.finish(sum, inverse_degrees[row]), self.output, row);
        }
        Ok((rows, finisher.lossy_lanes()))
    }
}

//! The dense step: each row sums its neighbours' rows. This loop is where the time goes.
//!
//! Its limit is the rate of random cache-line reads, so each arc starts to fetch the row of an arc
//! further on. A row has one accumulator and adds its arcs in their stored order, which `push`
//! can match bit for bit.

use fearless_simd::prelude::*;

use super::lanes::{Finisher, HubSum, Real, RowWork, load, prefetch, store};
use super::plane::Part;
use crate::graph::Arcs;

/// How many arcs ahead to fetch.
const AHEAD: usize = 40;

/// What a step reads.
#[derive(Clone, Copy)]
pub struct Source<'a, T> {
    pub arcs: &'a Arcs,
    pub input: &'a [T],
    pub inverse_degrees: &'a [T],
    pub hub_count: usize,
}

/// Computes the rows of `part`. `output` and `visits` begin at the start of its range.
pub struct Pull<'a, T> {
    pub source: Source<'a, T>,
    pub part: Part<'a>,
    pub output: &'a mut [T],
    /// If given, `output` holds the layer that this one is to be multiplied with, and the products
    /// are added here before it is overwritten.
    pub visits: Option<&'a mut [T]>,
    pub mirrored: bool,
}

impl<T: Real> RowWork<T> for Pull<'_, T> {
    /// The lanes that lost a value.
    type Output = u64;

    #[inline(always)]
    fn run<S: Simd, V: SimdFloat<S, Element = T>>(self, simd: S) -> u64 {
        match T::weights(self.source.arcs) {
            Some(weights) => self.rows::<S, V, true>(simd, weights),
            None => self.rows::<S, V, false>(simd, &[]),
        }
    }
}

impl<T: Real> Pull<'_, T> {
    #[inline(always)]
    fn rows<S: Simd, V: SimdFloat<S, Element = T>, const WEIGHTED: bool>(
        mut self,
        simd: S,
        weights: &[T],
    ) -> u64 {
        let Source { arcs, input, inverse_degrees, hub_count } = self.source;
        assert_eq!(input.len(), arcs.row_count() * V::LEN);
        let mut finisher = Finisher::new(simd);
        for index in 0..self.part.len() {
            let row = self.part.row(index);
            let span = arcs.span(row);
            let targets = &arcs.targets()[span.clone()];
            let weights = if WEIGHTED { &weights[span.clone()] } else { &[] };
            let ahead = self.arc_ahead(index, span.start, targets.len());
            let ahead =
                &arcs.targets()[ahead.min(arcs.targets().len() - targets.len())..][..targets.len()];

            // A macro, since a closure might not be inlined.
            macro_rules! term {
                ($arc:ident) => {{
                    prefetch(input, ahead[$arc] as usize * V::LEN);
                    let start = targets[$arc] as usize * V::LEN;
                    // SAFETY: `Arcs` keeps every target below its row count, and `input` has that
                    // many rows, as asserted above.
                    let value =
                        V::from_slice(simd, unsafe { input.get_unchecked(start..start + V::LEN) });
                    if WEIGHTED { value * weights[$arc] } else { value }
                }};
            }
            let sum = if row < hub_count {
                let mut sum = HubSum::default();
                for arc in 0..targets.len() {
                    sum.add(term!(arc));
                }
                sum.round(simd)
            } else {
                let mut sum = V::splat(simd, T::default());
                for arc in 0..targets.len() {
                    sum += term!(arc);
                }
                sum
            };

            let value = finisher.finish(sum, inverse_degrees[row]);
            let slot = row - self.part.range.start;
            if let Some(visits) = &mut self.visits {
                let product = meet(value, load(simd, self.output, slot), self.mirrored);
                store(load::<S, V>(simd, visits, slot) + product, visits, slot);
            }
            store(value, self.output, slot);
        }
        finisher.lossy_lanes()
    }

    /// The arc that will be read about `AHEAD` arcs after `start`. Among listed rows it is found by
    /// counting rows, since neighbouring rows are about equally long.
    #[inline(always)]
    fn arc_ahead(&self, index: usize, start: usize, len: usize) -> usize {
        if self.part.listed.is_none() || len > 4 * AHEAD {
            return start + AHEAD;
        }
        let later = index + 1 + usize::from(AHEAD as u8 / (len as u8 + 1));
        self.source.arcs.span(self.part.row(later.min(self.part.len() - 1))).start
    }
}

/// Forward values times backward values. A mirrored row has both: forward values from the first
/// lane up, and backward values from the last lane down.
#[inline(always)]
fn meet<S: Simd, V: SimdFloat<S>>(late: V, early: V, mirrored: bool) -> V {
    late * if mirrored { early.reverse() } else { early }
}

/// Sets `visits` to the sum of products of planes that are already stored.
pub struct Meet<'a, T> {
    /// A late plane, an early plane and a factor.
    pub terms: &'a [(&'a [T], &'a [T], T)],
    pub part: Part<'a>,
    pub visits: &'a mut [T],
    pub mirrored: bool,
}

impl<T: Real> RowWork<T> for Meet<'_, T> {
    type Output = ();

    #[inline(always)]
    fn run<S: Simd, V: SimdFloat<S, Element = T>>(self, simd: S) {
        for index in 0..self.part.len() {
            let row = self.part.row(index);
            let mut sum = V::splat(simd, T::default());
            for &(late, early, factor) in self.terms {
                sum += meet::<S, V>(load(simd, late, row), load(simd, early, row), self.mirrored)
                    * factor;
            }
            store(sum, self.visits, row - self.part.range.start);
        }
    }
}

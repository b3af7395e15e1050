//! The innermost loop: the sum of the rows at the ends of some arcs.

use std::ops::Range;

use fearless_simd::prelude::*;

use super::lanes::{HubSum, Real, prefetch};
use crate::graph::Arcs;

/// Input of up to this many bytes stays in the cache, where fetching far ahead only crowds it.
const CACHED_BYTES: usize = 4 << 20;

/// Invariant: `input` has a row of `stride` values for each of `targets`, and `first <= stride`.
#[derive(Clone, Copy)]
pub struct Reader<'a, T, const WEIGHTED: bool> {
    targets: &'a [u32],
    weights: &'a [T],
    input: &'a [T],
    stride: usize,
    first: usize,
}

impl<'a, T: Real, const WEIGHTED: bool> Reader<'a, T, WEIGHTED> {
    #[inline(always)]
    pub fn new(arcs: &'a Arcs, input: &'a [T], stride: usize) -> Self {
        assert_eq!(arcs.row_count().checked_mul(stride), Some(input.len()));
        let weights = T::weights(arcs).unwrap_or_default();
        Self { targets: arcs.padded_targets(), weights, input, stride, first: 0 }
    }

    /// How many arcs ahead to fetch a neighbour; at most `Arcs::PADDING`.
    #[inline(always)]
    pub fn ahead(&self) -> usize {
        if size_of_val(self.input) <= CACHED_BYTES { 32 } else { 112 }
    }

    /// For rows of several vectors: reads the one that begins at this place in each.
    #[inline(always)]
    pub fn at(self, first: usize) -> Self {
        assert!(first <= self.stride);
        Self { first, ..self }
    }

    #[inline(always)]
    pub fn sum<S: Simd, V: SimdFloat<S, Element = T>>(
        &self,
        simd: S,
        arcs: Range<usize>,
        later: usize,
    ) -> V {
        let mut sum = V::splat(simd, T::default());
        self.for_each_term(
            simd,
            arcs,
            later,
            #[inline(always)]
            |term: V| sum += term,
        );
        sum
    }

    #[inline(always)]
    pub fn hub_sum<S: Simd, V: SimdFloat<S, Element = T>>(
        &self,
        simd: S,
        arcs: Range<usize>,
        later: usize,
    ) -> V {
        let mut sum = HubSum::default();
        self.for_each_term(
            simd,
            arcs,
            later,
            #[inline(always)]
            |term: V| sum.add(term),
        );
        sum.round(simd)
    }

    /// Adds the rows at the ends of `arcs`, and fetches those of as many arcs from `later` on.
    #[inline(always)]
    fn for_each_term<S: Simd, V: SimdFloat<S, Element = T>>(
        &self,
        simd: S,
        arcs: Range<usize>,
        later: usize,
        mut add: impl FnMut(V),
    ) {
        assert!(V::LEN <= self.stride - self.first);
        let targets = &self.targets[arcs.clone()];
        let later = &self.targets[later..][..targets.len()];
        let weights = if WEIGHTED { &self.weights[arcs] } else { &[] };
        for arc in 0..targets.len() {
            prefetch(self.input, later[arc] as usize * self.stride + self.first);
            let start = targets[arc] as usize * self.stride + self.first;
            // SAFETY: `Arcs` keeps every target below its row count, `input` has that many rows,
            // and the vector ends within its row, as asserted above.
            let value =
                V::from_slice(simd, unsafe { self.input.get_unchecked(start..start + V::LEN) });
            add(if WEIGHTED { value * weights[arc] } else { value });
        }
    }
}

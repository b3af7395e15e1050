//! Work that has been cut into parts, each about as large as the next.

use std::ops::BitOr;

use rayon::prelude::*;

use crate::error::Result;

/// Consecutive pieces of these lengths.
pub fn cut<T>(
    mut values: &mut [T],
    lengths: impl Iterator<Item = usize>,
) -> impl Iterator<Item = &mut [T]> {
    lengths.map(move |len| values.split_off_mut(..len).expect("the pieces fit the whole"))
}

/// Does `work` on each part, on several threads if `is_shared`, and ORs the results.
pub fn fold<P: Send, R: Default + BitOr<Output = R> + Send>(
    parts: Vec<P>,
    is_shared: bool,
    work: impl Fn(P) -> Result<R> + Sync,
) -> Result<R> {
    if !is_shared {
        return parts.into_iter().try_fold(R::default(), |all, part| Ok(all | work(part)?));
    }
    // Left to itself, rayon cuts a few long runs of parts, and one thread ends up waiting.
    parts.into_par_iter().with_max_len(1).map(&work).try_reduce(R::default, |a, b| Ok(a | b))
}

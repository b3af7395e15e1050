//! Work that has been cut into parts, each about as large as the next.

use std::ops::Range;

use bytemuck::Zeroable;
use rayon::prelude::*;

use super::{Job, memory};
use crate::error::Result;

/// Consecutive pieces of these lengths.
pub fn cut<T>(
    mut values: &mut [T],
    lengths: impl Iterator<Item = usize>,
) -> impl Iterator<Item = &mut [T]> {
    lengths.map(move |len| values.split_off_mut(..len).expect("the pieces fit the whole"))
}

/// Where each of consecutive pieces of these lengths starts.
pub fn starts(lengths: impl Iterator<Item = usize>) -> impl Iterator<Item = u64> {
    lengths.scan(0, |end, len| Some(std::mem::replace(end, *end + len as u64)))
}

/// Whether all values pass. Within a part there is no early exit, so that the test vectorises.
pub fn all<T: Copy + Sync>(values: &[T], test: impl Fn(T) -> bool + Sync) -> bool {
    values.par_chunks(1 << 15).all(|part| part.iter().fold(true, |all, &value| all & test(value)))
}

/// A stable counting sort of `items(0..len)` into `groups`. Also returns the size of each group.
pub fn sort_into_groups<T: Zeroable + Send, I: Iterator<Item = T>>(
    len: usize,
    items: impl Fn(Range<usize>) -> I + Sync,
    groups: usize,
    group: impl Fn(&T) -> usize + Sync,
    job: &Job,
) -> Result<(Vec<T>, Vec<usize>)> {
    let size = len.div_ceil(8 * rayon::current_num_threads()).clamp(1 << 13, 1 << 21);
    let part = |index: usize| items(index * size..len.min((index + 1) * size));
    let count = |index| {
        let mut counts = vec![0; groups];
        part(index).for_each(|item| counts[group(&item)] += 1);
        job.check().map(|()| counts)
    };
    let counts: Vec<_> =
        (0..len.div_ceil(size)).into_par_iter().map(count).collect::<Result<_>>()?;
    let shares = |group: usize| counts.iter().map(move |counts| counts[group]);
    let sizes: Vec<usize> = (0..groups).map(|group| shares(group).sum()).collect();

    let mut sorted = memory::zeros(sizes.iter().sum())?;
    let mut places: Vec<_> = counts.iter().map(|_| Vec::with_capacity(groups)).collect();
    let owners = (0..counts.len()).cycle();
    for (share, owner) in cut(&mut sorted, (0..groups).flat_map(shares)).zip(owners) {
        places[owner].push(share.iter_mut());
    }
    places.into_par_iter().enumerate().with_max_len(1).try_for_each(|(index, mut places)| {
        part(index).for_each(|item| {
            let places = &mut places[group(&item)];
            memory::prefetch(places.as_slice(), 16);
            *places.next().expect("each item was counted") = item;
        });
        job.check()
    })?;
    Ok((sorted, sizes))
}

/// Does `work` on each part, on several threads if `is_shared`.
pub fn map<P: Send, R: Send>(
    parts: Vec<P>,
    is_shared: bool,
    work: impl Fn(P) -> Result<R> + Sync,
) -> Result<Vec<R>> {
    if !is_shared {
        return parts.into_iter().map(work).collect();
    }
    // Left to itself, rayon cuts a few long runs of parts, and one thread ends up waiting.
    let outcomes: Vec<_> = parts.into_par_iter().with_max_len(1).map(&work).collect();
    outcomes.into_iter().collect()
}

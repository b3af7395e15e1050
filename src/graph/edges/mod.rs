//! Turns a list of edges into a canonical matrix.
//!
//! Writing each arc straight to its row would miss the cache every time. So arcs are first dealt
//! into bands of rows that fit the cache, and each band is then sorted and merged in place. Both
//! steps keep repeats in the order of the list, so their sum has the same bits in both directions
//! and on any number of threads.

mod band;
mod deal;

use num_traits::AsPrimitive;
use rayon::prelude::*;

use super::csr::{Csr, check_size, copy_weights};
use crate::error::Result;
use crate::refuse;
use crate::runtime::{Job, memory, parts::cut};
use band::Share;
use deal::{Band, Dealer};

/// Nodes are in range, and weights are finite and not negative.
#[derive(Default)]
pub struct EdgeList {
    pub sources: Vec<u32>,
    pub targets: Vec<u32>,
    pub weights: Option<Vec<f64>>,
}

impl EdgeList {
    /// Copies and checks the weights of edges whose nodes are in range.
    pub fn new<W: AsPrimitive<f64> + Sync>(
        sources: Vec<u32>,
        targets: Vec<u32>,
        weights: Option<&[W]>,
    ) -> Result<Self> {
        if targets.len() != sources.len() || weights.is_some_and(|all| all.len() != sources.len()) {
            refuse!("sources, targets and weights must be equally long");
        }
        Ok(Self { sources, targets, weights: copy_weights(weights)? })
    }
}

/// Repeated edges add up. Unless `directed`, a pair weighs the larger of its two directions.
pub fn to_csr(node_count: usize, list: EdgeList, directed: bool, job: &Job) -> Result<Csr> {
    let EdgeList { sources, targets, weights } = list;
    check_size(node_count, sources.len() * if directed { 1 } else { 2 })?;
    let node_bits = bit_width(node_count.saturating_sub(1) as u64);
    let dealer = Dealer::new(&sources, &targets, node_count, directed, job)?;
    // One array at a time, each freed as soon as it is dealt, to keep the peak low.
    let weights = weights.map(|all| dealer.deal(|edge, _, _, _| all[edge])).transpose()?;
    let mut weights = weights.unwrap_or_default();
    let mut keys = dealer.deal(|_, row, column, reversed| {
        (u64::from(row) << node_bits | u64::from(column)) << 1 | u64::from(reversed)
    })?;
    let Dealer { bands, .. } = dealer;
    drop((sources, targets));

    let mut offsets: Vec<u64> = memory::zeros(node_count + 1)?;
    let mut targets: Vec<u32> = memory::zeros(keys.len())?;
    let (arcs, weighted) =
        (|| bands.iter().map(|band| band.arcs), usize::from(!weights.is_empty()));
    let shares = (bands.iter().zip(cut(&mut offsets[1..], bands.iter().map(|band| band.rows))))
        .zip(cut(&mut keys, arcs()).zip(cut(&mut targets, arcs())))
        .zip(cut(&mut weights, arcs().map(|count| count * weighted)))
        .map(|(((band, ends), (keys, targets)), weights)| Share {
            first_row: band.first_row,
            ends,
            keys,
            weights,
            targets,
        });
    let merged = shares.collect::<Vec<_>>().into_par_iter().with_max_len(4).map(|mut share| {
        share.sort(node_bits, job)?;
        Ok(share.merge(node_bits))
    });
    let (kept, all_ones): (Vec<usize>, Vec<bool>) = merged.collect::<Result<_>>()?;
    drop(weights);

    let mut end = 0;
    for band in &bands {
        let start = end;
        for offset in &mut offsets[band.first_row + 1..][..band.rows] {
            end = end.max(start + *offset);
            *offset = end;
        }
    }
    let weights = all_ones.contains(&false).then_some(keys);
    let (targets, weights) = rayon::join(
        || close_gaps(targets, &bands, &kept, job),
        || weights.map(|bits| close_gaps(bits, &bands, &kept, job)).transpose(),
    );
    Ok(Csr { offsets, targets: targets?, weights: weights?.map(bytemuck::cast_vec) })
}

/// Removes the arcs that weigh less than `min_weight`.
pub fn drop_lighter(csr: &mut Csr, min_weight: f64, job: &Job) -> Result<()> {
    let (mut start, mut kept) = (0, 0);
    for end in &mut csr.offsets[1..] {
        job.check()?;
        for arc in start..*end as usize {
            let weight = csr.weights.as_ref().map_or(1.0, |weights| weights[arc]);
            csr.targets[kept] = csr.targets[arc];
            csr.weights.iter_mut().for_each(|weights| weights[kept] = weight);
            kept += usize::from(weight >= min_weight);
        }
        start = std::mem::replace(end, kept as u64) as usize;
    }
    csr.targets.truncate(kept);
    csr.weights.iter_mut().for_each(|weights| weights.truncate(kept));
    Ok(())
}

/// Joins up the first `kept` values of each band.
fn close_gaps<T: Copy>(
    mut values: Vec<T>,
    bands: &[Band],
    kept: &[usize],
    job: &Job,
) -> Result<Vec<T>> {
    let (mut from, mut to) = (0, 0);
    for (band, &kept) in bands.iter().zip(kept) {
        if from != to {
            values.copy_within(from..from + kept, to);
            job.check()?;
        }
        (from, to) = (from + band.arcs, to + kept);
    }
    values.truncate(to);
    values.shrink_to_fit();
    Ok(values)
}

fn bit_width(number: u64) -> u32 {
    u64::BITS - number.leading_zeros()
}

#[cfg(test)]
mod tests;

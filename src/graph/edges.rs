//! Turns a list of edges into a canonical matrix.
//!
//! Writing each arc straight to its row would miss the cache every time. So arcs are first dealt
//! into bands of rows that fit the cache, and each band is then sorted and merged in place. Both
//! steps keep repeats in the order of the list, so their sum has the same bits in both directions
//! and on any number of threads.

use bytemuck::Zeroable;
use rayon::prelude::*;

use super::{Csr, check_size};
use crate::error::Result;
use crate::runtime::{Job, memory};

/// Nodes are in range, and weights are finite and not negative.
#[derive(Default)]
pub struct EdgeList {
    pub sources: Vec<u32>,
    pub targets: Vec<u32>,
    pub weights: Option<Vec<f64>>,
}

/// Bands are made of bins of rows; there are at most this many bits in a bin's number.
const BIN_BITS: u32 = 14;
const BAND_ARCS: usize = 1 << 14;
/// With more bands than this, dealing would itself miss the cache.
const MAX_BANDS: usize = 1024;
const MIN_CHUNK_EDGES: usize = 1 << 17;
const MAX_CHUNKS: usize = 256;
const MAX_DIGIT_BITS: u32 = 11;
const DIGITS: usize = 1 << MAX_DIGIT_BITS;

/// Repeated edges add up. Unless `directed`, a pair weighs the larger of its two directions.
pub fn to_csr(node_count: usize, list: EdgeList, directed: bool, job: &Job) -> Result<Csr> {
    let EdgeList { sources, targets, weights } = list;
    check_size(node_count, sources.len() * if directed { 1 } else { 2 })?;
    let node_bits = bit_width(node_count.saturating_sub(1) as u64);
    let dealer = Dealer::new(&sources, &targets, node_count, directed, job)?;
    // One array at a time, each freed as soon as it is dealt, to keep the peak low.
    let mut weights = weights.map(|all| dealer.deal(|edge, _, _, _| all[edge])).transpose()?;
    let mut keys = dealer.deal(|_, row, column, reversed| {
        (u64::from(row) << node_bits | u64::from(column)) << 1 | u64::from(reversed)
    })?;
    let Dealer { bands, .. } = dealer;
    drop((sources, targets));

    let mut offsets: Vec<u64> = memory::zeros(node_count + 1)?;
    let mut targets: Vec<u32> = memory::zeros(keys.len())?;
    let mut rest = (&mut offsets[1..], &mut keys[..], weights.as_deref_mut(), &mut targets[..]);
    let parts = bands.iter().map(|band| Part {
        first_row: band.first_row,
        degrees: cut(&mut rest.0, band.rows),
        keys: cut(&mut rest.1, band.arcs),
        weights: rest.2.as_mut().map(|weights| cut(weights, band.arcs)),
        targets: cut(&mut rest.3, band.arcs),
    });
    let merged = parts.collect::<Vec<_>>().into_par_iter().map(|mut part| {
        part.sort(node_bits, job)?;
        Ok(part.merge(node_bits))
    });
    let (kept, all_ones): (Vec<usize>, Vec<bool>) = merged.collect::<Result<_>>()?;
    drop(weights);

    (1..offsets.len()).for_each(|node| offsets[node] += offsets[node - 1]);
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

#[derive(Default)]
struct Band {
    first_row: usize,
    rows: usize,
    arcs: usize,
}

/// Knows where in its band each arc goes, so that chunks of the list can be dealt in parallel.
struct Dealer<'a> {
    sources: &'a [u32],
    targets: &'a [u32],
    directed: bool,
    job: &'a Job,
    chunk_len: usize,
    bin_shift: u32,
    band_of_bin: Vec<u16>,
    bands: Vec<Band>,
    /// For each chunk, its arcs in each band.
    shares: Vec<Vec<usize>>,
}

impl<'a> Dealer<'a> {
    fn new(
        sources: &'a [u32],
        targets: &'a [u32],
        node_count: usize,
        directed: bool,
        job: &'a Job,
    ) -> Result<Self> {
        let chunk_len = sources.len().div_ceil(MAX_CHUNKS).max(MIN_CHUNK_EDGES);
        let bin_shift = bit_width(node_count as u64).saturating_sub(BIN_BITS);
        let bin_count = node_count.div_ceil(1 << bin_shift);
        let count = |(sources, targets): (&[u32], &[u32])| {
            let mut bins = vec![0u32; bin_count];
            for rows in [sources, if directed { &[] } else { targets }] {
                rows.iter().for_each(|&row| bins[(row >> bin_shift) as usize] += 1);
            }
            job.check().map(|()| bins)
        };
        let chunks = sources.par_chunks(chunk_len).zip(targets.par_chunks(chunk_len));
        let counts: Vec<Vec<u32>> = chunks.map(count).collect::<Result<_>>()?;

        let band_arcs = BAND_ARCS.max(2 * sources.len() / MAX_BANDS);
        let (mut bands, mut band_of_bin) = (Vec::<Band>::new(), Vec::new());
        let mut shares = vec![Vec::new(); counts.len()];
        for bin in 0..bin_count {
            let first_row = bin << bin_shift;
            if bands.last().is_none_or(|band| band.arcs >= band_arcs) {
                bands.push(Band { first_row, ..Band::default() });
                shares.iter_mut().for_each(|share| share.push(0));
            }
            let band = bands.len() - 1;
            band_of_bin.push(band as u16);
            bands[band].rows += (node_count - first_row).min(1 << bin_shift);
            for (share, bins) in shares.iter_mut().zip(&counts) {
                share[band] += bins[bin] as usize;
                bands[band].arcs += bins[bin] as usize;
            }
        }
        Ok(Self {
            sources,
            targets,
            directed,
            job,
            chunk_len,
            bin_shift,
            band_of_bin,
            bands,
            shares,
        })
    }

    /// `value(edge, row, column, reversed)` for each arc, band by band.
    fn deal<T: Zeroable + Send>(
        &self,
        value: impl Fn(usize, u32, u32, bool) -> T + Sync,
    ) -> Result<Vec<T>> {
        let mut values = memory::zeros(self.bands.iter().map(|band| band.arcs).sum())?;
        let mut rest = &mut values[..];
        let mut places: Vec<Vec<_>> = self.shares.iter().map(|_| Vec::new()).collect();
        for band in 0..self.bands.len() {
            for (places, share) in places.iter_mut().zip(&self.shares) {
                places.push(cut(&mut rest, share[band]).iter_mut());
            }
        }
        places.into_par_iter().enumerate().try_for_each(|(chunk, mut places)| {
            let start = chunk * self.chunk_len;
            let mut put = |edge, row: u32, column, reversed| {
                let band = self.band_of_bin[(row >> self.bin_shift) as usize];
                let places = &mut places[usize::from(band)];
                memory::prefetch(places.as_slice(), 16);
                *places.next().expect("each arc was counted") = value(edge, row, column, reversed);
            };
            for edge in start..self.sources.len().min(start + self.chunk_len) {
                put(edge, self.sources[edge], self.targets[edge], false);
                if !self.directed {
                    put(edge, self.targets[edge], self.sources[edge], true);
                }
            }
            self.job.check()
        })?;
        Ok(values)
    }
}

/// One band's share of each array.
struct Part<'a> {
    first_row: usize,
    degrees: &'a mut [u64],
    /// Row, column, and a last bit that is set if the list had the arc the other way round.
    keys: &'a mut [u64],
    weights: Option<&'a mut [f64]>,
    targets: &'a mut [u32],
}

impl Part<'_> {
    /// A stable radix sort by row and column.
    fn sort(&mut self, node_bits: u32, job: &Job) -> Result<()> {
        if self.keys.is_sorted_by_key(|key| key >> 1) {
            return job.check();
        }
        let base = (self.first_row as u64) << (node_bits + 1);
        let bits = node_bits + bit_width(self.degrees.len() as u64 - 1);
        let passes = bits.div_ceil(MAX_DIGIT_BITS);
        let digit_bits = bits.div_ceil(passes);
        let mut spare_keys = memory::zeros(self.keys.len())?;
        let mut spare_weights = memory::zeros(self.weights.as_ref().map_or(0, |all| all.len()))?;
        let mut from = (&mut *self.keys, self.weights.as_deref_mut().unwrap_or_default());
        let mut to = (&mut spare_keys[..], &mut spare_weights[..]);
        let digit = |key: u64, pass: u32| {
            ((key - base) >> (1 + pass * digit_bits) & ((1 << digit_bits) - 1)) as usize % DIGITS
        };
        let mut counts = [0usize; DIGITS];
        from.0.iter().for_each(|&key| counts[digit(key, 0)] += 1);
        for pass in 0..passes {
            let mut next = std::mem::replace(&mut counts, [0; DIGITS]);
            next.iter_mut().fold(0, |start, count| start + std::mem::replace(count, start));
            for (arc, &key) in from.0.iter().enumerate() {
                let place = next[digit(key, pass)];
                next[digit(key, pass)] += 1;
                if pass + 1 < passes {
                    counts[digit(key, pass + 1)] += 1;
                }
                to.0[place] = key;
                if let Some(&weight) = from.1.get(arc) {
                    to.1[place] = weight;
                }
            }
            (from, to) = (to, from);
            job.check()?;
        }
        if passes % 2 == 1 {
            to.0.copy_from_slice(from.0);
            to.1.copy_from_slice(from.1);
        }
        Ok(())
    }

    /// Leaves one arc per pair at the front, with its weight's bits in place of its key. Returns
    /// how many there are, and whether all weigh 1.
    fn merge(self, node_bits: u32) -> (usize, bool) {
        let Self { first_row, degrees, keys, weights, targets } = self;
        let weight_of = |arc: usize| weights.as_ref().map_or(1.0, |weights| weights[arc]);
        let (mut arc, mut kept, mut all_ones) = (0, 0, true);
        while arc < keys.len() {
            let pair = keys[arc] >> 1;
            let repeats = keys[arc + 1..].iter().take_while(|&key| key >> 1 == pair).count();
            let mut weight = weight_of(arc);
            if repeats > 0 {
                let mut sums = [0.0f64; 2];
                (arc..=arc + repeats)
                    .for_each(|arc| sums[keys[arc] as usize & 1] += weight_of(arc));
                weight = sums[0].max(sums[1]);
            }
            arc += 1 + repeats;
            if weight > 0.0 {
                degrees[(pair >> node_bits) as usize - first_row] += 1;
                targets[kept] = (pair & ((1 << node_bits) - 1)) as u32;
                keys[kept] = weight.to_bits();
                all_ones &= weight == 1.0;
                kept += 1;
            }
        }
        (kept, all_ones)
    }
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

fn cut<'a, T>(rest: &mut &'a mut [T], len: usize) -> &'a mut [T] {
    rest.split_off_mut(..len).expect("the bands cover each row and arc once")
}

fn bit_width(number: u64) -> u32 {
    u64::BITS - number.leading_zeros()
}

#[cfg(test)]
mod tests;

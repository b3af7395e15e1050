//! What the published rule says about a few rows at each of several lengths, from one pass.
//!
//! It takes the lattice's steps, but keeps only those rows of each layer. So two layers serve for
//! any length, and they are likelier to stay in the cache. Several *groups* of classes, such as the
//! folds of a cross-validation, can share the pass. Each has its own seed sets, priors and rows.

use std::cmp::Reverse;
use std::sync::Mutex;

use ndarray::Array2;

use super::lanes::Real;
use super::layers::Layers;
use super::plan::{Plan, Settings};
use super::seeds::SeedSets;
use super::visits::Column;
use crate::error::Result;
use crate::graph::Graph;
use crate::limits::check_length;
use crate::refuse;
use crate::runtime::Job;

pub struct Probe<'a> {
    pub graph: &'a Graph,
    /// Equally many for each group, one group after another.
    pub sets: &'a SeedSets,
    pub priors: &'a [f64],
    /// The rows to watch for each group.
    pub groups: &'a [Vec<u32>],
    pub lengths: &'a [usize],
}

/// A score to six digits, and its class. Of level scores, the first class is the greatest.
pub type Leader = (u32, Reverse<i32>);

pub struct Choices {
    /// For each group, lengths × rows. The class is -1 where no walk visits the row.
    pub leaders: Vec<Array2<Leader>>,
    /// For each length, each set's Z.
    pub returned: Vec<Vec<f64>>,
    has_underflow: bool,
}

impl Probe<'_> {
    /// In precision `T`, or in f64 if that loses anything.
    pub fn choices<T: Real>(&self, settings: Settings, job: &Job) -> Result<Choices> {
        let Self { graph, sets, priors, groups, lengths } = *self;
        lengths.iter().copied().try_for_each(check_length)?;
        let is_even = priors.len() == sets.len() && sets.len().is_multiple_of(groups.len());
        if sets.is_empty() || !is_even || !lengths.is_sorted_by(|a, b| a < b) {
            refuse!("the groups need equally many classes with priors, and lengths that ascend");
        }
        if Plan::<T>::precisions(graph).next() == Some(false)
            && let found = self.attempt::<T>(settings, job)?
            && !found.has_underflow
        {
            return Ok(found);
        }
        self.attempt::<f64>(settings, job)
    }

    fn attempt<T: Real>(&self, settings: Settings, job: &Job) -> Result<Choices> {
        let Self { graph, sets, groups, lengths, .. } = *self;
        let (longest, sizes) = (lengths.last().copied().unwrap_or(0), groups.iter().map(Vec::len));
        let column_bytes = 2 * longest * sizes.clone().max().unwrap_or(0) * size_of::<T>();
        let reserved = 12 * lengths.len() * sizes.clone().sum::<usize>();
        let plan = Plan::<T>::new(graph, sets, 2, Settings { column_bytes, ..settings }, reserved)?;
        let blank = |rows| Array2::from_elem((lengths.len(), rows), (0, Reverse(-1)));
        let found = Mutex::new(Choices {
            leaders: sizes.map(blank).collect(),
            returned: vec![vec![0.0; sets.len()]; lengths.len()],
            has_underflow: false,
        });
        plan.each_tile(job, longest, std::iter::repeat(()), |layers, first, ()| {
            self.walk(layers, first, longest, &found)
        })?;
        Ok(found.into_inner().expect("no worker panics with the lock"))
    }

    fn walk<T: Real>(
        &self,
        layers: &mut Layers<T>,
        first: usize,
        longest: usize,
        found: &Mutex<Choices>,
    ) -> Result<()> {
        let (lanes, classes) = (layers.tile.lanes, self.sets.len() / self.groups.len());
        // For each column, the forward and the backward values of its rows, step after step.
        let mut histories = vec![[Vec::new(), Vec::new()]; layers.tile.sets.len()];
        let mut layer = layers.start();
        for step in 1..=longest {
            layers.advance(&mut layer)?;
            if let Ok(length) = self.lengths.binary_search(&step) {
                for (column, z) in layers.tile.returned(&layer.planes).into_iter().enumerate() {
                    let (set, group) = (first + column, (first + column) / classes);
                    let totals = Column::new::<T>(self.graph, step, z, layers.is_lossy(column));
                    let visits = meet(&histories[column], self.groups[group].len());
                    let mut found = found.lock().expect("no worker panics with the lock");
                    found.returned[length][set] = z;
                    found.has_underflow |= totals.lost || totals.doubt > 0.0;
                    for (best, visits) in
                        found.leaders[group].row_mut(length).iter_mut().zip(visits)
                    {
                        let score = visits * totals.scale * self.priors[set];
                        let rounded = ((score.to_bits() + (1 << 31)) >> 32) as u32;
                        *best = (rounded, Reverse((set % classes) as i32)).max(*best);
                    }
                }
            }
            layers.tile.mask(&mut layer.planes);
            let planes = [&layer.planes[0], &layer.planes[layer.planes.len() - 1]];
            for (column, history) in histories.iter_mut().enumerate() {
                let rows = &self.groups[(first + column) / classes];
                for (side, lane) in [(0, column), (1, layers.tile.backward_lane(column))] {
                    let value = |&row: &u32| planes[side].values[row as usize * lanes + lane];
                    history[side].push(rows.iter().map(value).collect());
                }
            }
        }
        layers.release(layer.planes);
        Ok(())
    }
}

/// Σ_t forward_t · backward_(L-t) for each of `count` rows, from their values at steps 1 to L - 1.
fn meet<T: Real>([forward, backward]: &[Vec<Vec<T>>; 2], count: usize) -> Vec<f64> {
    let mut visits = vec![0.0; count];
    for (forward, backward) in forward.iter().zip(backward.iter().rev()) {
        for (sum, (&forward, &backward)) in visits.iter_mut().zip(forward.iter().zip(backward)) {
            *sum += forward.into() * backward.into();
        }
    }
    visits
}

//! How far to walk and how many seeds to hide: generous on a small graph, lean on a large one.
//! Nothing here depends on the machine, so neither does the answer.

use crate::graph::Graph;
use crate::graph::reach::NEVER;
use crate::kernel::SeedSets;

/// Sizes count arcs, and each node as four.
const SMALL: usize = 500_000;
/// A sparse graph may be small by size, and yet have seeds enough for fewer runs.
const SMALL_NODES: usize = 30_000;
const LARGE: usize = 1_200_000;
/// The most steps of a walk. Nodes further out take after their neighbours nearer in.
const MAX_STEPS: usize = 1024;
/// With fewer seeds to hide, a fit is noise.
const MIN_HIDDEN: usize = 10;
/// More hidden seeds than this no longer improve the fit.
const ENOUGH_HIDDEN: usize = 4000;
/// The most pairs of a hidden seed and a class, which bounds the time of the fit.
const MAX_PAIRS: usize = 400_000;
const MOMENTUM: f64 = 0.4;

pub struct Effort {
    /// The lengths of the D-walks: 2, 4, 8, …
    pub lengths: Vec<usize>,
    pub diffusion_steps: usize,
    /// The share of its last change that the diffusion repeats, which makes few steps act as many.
    pub momentum: f64,
    pub vote_rounds: usize,
    /// The seeds are dealt into `parts`, and the first `folds` of those are hidden in turn.
    pub parts: usize,
    pub folds: usize,
    /// Whether so few seeds are hidden that the final run can reuse the diffusion and the last vote
    /// that were made without them.
    pub reuses_fold: bool,
}

impl Effort {
    /// `hops` has each row's distance from the seeds.
    pub fn new(graph: &Graph, sets: &SeedSets, hops: &[u32]) -> Self {
        let size = (graph.arc_count() + 4 * graph.node_count()).max(1);
        let is_small = size <= SMALL && graph.node_count() <= SMALL_NODES;
        let seeds = sets.iter().map(Vec::len).sum::<usize>().max(1);
        let distances = Distances::new(hops);
        // A walk covers a distance that grows with the root of its length, so sparser seeds need
        // longer walks. Where paths are long, it must also get there and back.
        let spacing = (4.0 * (distances.count as f64 / seeds as f64).sqrt()) as usize;
        let wanted = spacing.clamp(8, 64).max(2 * distances.quantile(0.99)).next_power_of_two();

        let most_hidden = (MAX_PAIRS / sets.len()).clamp(100, ENOUGH_HIDDEN);
        let (length, diffusion_steps, parts, folds);
        if is_small {
            length = wanted.min((32 * SMALL / size).next_power_of_two()).min(MAX_STEPS);
            diffusion_steps = wanted.min(2 * length).min(MAX_STEPS);
            let runs = (6 * SMALL / size).min(10);
            parts = seeds.div_ceil(most_hidden).max(if runs < 10 && seeds < 2000 { 5 } else { 10 });
            folds = (most_hidden * parts / seeds).clamp(1, runs.min(parts));
        } else if size <= LARGE {
            length = 8;
            diffusion_steps = (wanted / 2).clamp(8, 16).max(distances.quantile(0.9)).min(64);
            parts = seeds.div_ceil(most_hidden).max(if seeds < 5000 { 5 } else { 10 });
            folds = (500 * parts).div_ceil(seeds).min(2);
        } else {
            length = 4;
            diffusion_steps = distances.quantile(0.9).clamp(if spacing < 32 { 5 } else { 6 }, 64);
            parts = (seeds / (seeds / 20).clamp(300, 2000).min(most_hidden)).max(5);
            folds = 1;
        }
        let hideable: usize = sets.iter().map(Vec::len).filter(|&seeds| seeds > 1).sum();
        let fits = sets.len() > 1 && hideable * folds / parts >= MIN_HIDDEN;
        Self {
            lengths: (1..=length.ilog2()).map(|power| 1 << power).collect(),
            diffusion_steps,
            momentum: if is_small { 0.0 } else { MOMENTUM },
            vote_rounds: if size <= LARGE { 4 } else { 3 },
            parts,
            folds: if fits { folds } else { 0 },
            reuses_fold: size > LARGE && parts > 6 && fits,
        }
    }

    /// An upper bound.
    pub fn hidden_seeds(&self, sets: &SeedSets) -> usize {
        sets.iter().map(Vec::len).sum::<usize>().div_ceil(self.parts) * self.folds
    }

    /// The steps of all the runs, for the progress bar.
    pub fn steps(&self) -> usize {
        let run = self.longest() + self.diffusion_steps + self.vote_rounds;
        self.folds * run + if self.reuses_fold { self.longest() + 1 } else { run }
    }

    pub fn longest(&self) -> usize {
        self.lengths[self.lengths.len() - 1]
    }
}

/// How many of the reachable rows lie at each distance from the seeds.
struct Distances {
    histogram: Vec<usize>,
    count: usize,
}

impl Distances {
    fn new(hops: &[u32]) -> Self {
        let mut histogram = vec![0; MAX_STEPS + 1];
        for &hops in hops.iter().filter(|&&hops| hops != NEVER) {
            histogram[MAX_STEPS.min(hops as usize)] += 1;
        }
        Self { count: histogram.iter().sum(), histogram }
    }

    fn quantile(&self, share: f64) -> usize {
        let mut within = 0;
        let is_enough = |rows: &usize| {
            within += rows;
            within as f64 >= share * self.count as f64
        };
        self.histogram.iter().position(is_enough).unwrap_or(MAX_STEPS)
    }
}

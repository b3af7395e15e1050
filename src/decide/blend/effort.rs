//! How far to walk and how many seeds to hide. Nothing here depends on the machine, so neither does
//! the answer.

use crate::graph::Graph;
use crate::graph::reach::NEVER;
use crate::kernel::SeedSets;

/// The lengths of the D-walks. Longer ones add next to nothing to the diffusion, and cost more.
pub const LENGTHS: [usize; 2] = [2, 4];
pub const LONGEST: usize = LENGTHS[LENGTHS.len() - 1];

/// Sizes count arcs, and each node as four.
const SMALL: usize = 500_000;
/// A sparse graph may be small by size, and yet have seeds enough for fewer runs.
const SMALL_NODES: usize = 30_000;
const TINY_NODES: usize = 10_000;
const LARGE: usize = 1_200_000;
/// Bounds on the steps of the diffusion. Nodes further out take after their neighbours nearer in.
const LEAST_STEPS: usize = 5;
const MAX_STEPS: usize = 24;
/// With fewer seeds to hide, a fit is noise.
const MIN_HIDDEN: usize = 10;
/// A large graph hides at least this many, if it has them.
const FEW_HIDDEN: usize = 400;
/// More hidden seeds than this no longer improve the fit.
const ENOUGH_HIDDEN: usize = 2000;
/// The most pairs of a hidden seed and a class, which bounds the time of the fit.
const MAX_PAIRS: usize = 400_000;
/// Hiding more than one part in this many would change too much of what the walks see.
const LEAST_PARTS: usize = 4;

pub struct Effort {
    pub diffusion_steps: usize,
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
        let size = graph.arc_count() + 4 * graph.node_count();
        let is_small = size <= SMALL && graph.node_count() <= SMALL_NODES;
        let seeds = sets.iter().map(Vec::len).sum::<usize>().max(1);
        let (reached, usual_hops) = count_and_ninth_decile(hops);
        // A walk covers a distance that grows with the root of its length, so sparser seeds need
        // longer walks.
        let wanted_steps = (1.5 * (reached as f64 / seeds as f64).sqrt()) as usize;
        let enough = (MAX_PAIRS / sets.len()).clamp(100, ENOUGH_HIDDEN);
        let in_one_fold = (seeds / 10).max(FEW_HIDDEN).min(enough);
        let hides_all = graph.node_count() <= TINY_NODES && seeds < 2 * enough;
        // Folds go in pairs, so that two threads can take one each.
        let (affordable_steps, parts, folds) = match size {
            _ if is_small => (MAX_STEPS, 2 * seeds / enough, if hides_all { 4 } else { 2 }),
            ..=LARGE => (12, seeds / in_one_fold, if seeds < 2 * FEW_HIDDEN { 2 } else { 1 }),
            _ => (6, seeds / in_one_fold, 1),
        };
        let parts = parts.max(LEAST_PARTS);
        let hideable: usize = sets.iter().map(Vec::len).filter(|&seeds| seeds > 1).sum();
        let fits = sets.len() > 1 && hideable * folds / parts >= MIN_HIDDEN;
        Self {
            diffusion_steps: wanted_steps.min(affordable_steps).max(usual_hops).max(LEAST_STEPS),
            vote_rounds: if size > LARGE { 3 } else { 4 },
            parts,
            folds: if fits { folds } else { 0 },
            reuses_fold: folds == 1 && parts > 6 && fits,
        }
    }

    /// The steps of all the runs, for the progress bar.
    pub fn steps(&self) -> usize {
        let run = LONGEST + self.diffusion_steps + self.vote_rounds;
        self.folds * run + if self.reuses_fold { LONGEST + 1 } else { run }
    }
}

/// The number of reachable rows, and the hops within which nine in ten lie, up to `MAX_STEPS`.
fn count_and_ninth_decile(hops: &[u32]) -> (usize, usize) {
    let mut counts = [0; MAX_STEPS + 1];
    for &hops in hops.iter().filter(|&&hops| hops != NEVER) {
        counts[MAX_STEPS.min(hops as usize)] += 1;
    }
    let reached = counts.iter().sum();
    let is_enough = |&hops: &usize| 10 * counts[..=hops].iter().sum::<usize>() >= 9 * reached;
    (reached, (0..MAX_STEPS).find(is_enough).unwrap_or(MAX_STEPS))
}

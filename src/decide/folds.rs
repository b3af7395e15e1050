//! Deals the seeds into parts for cross-validation, each class evenly.

use rayon::prelude::*;

use crate::graph::{Graph, mix};
use crate::kernel::SeedSets;

/// For each set, the part of each of its seeds.
pub struct Folds(Vec<Vec<u32>>);

impl Folds {
    pub fn deal(graph: &Graph, sets: &SeedSets, parts: usize, random_state: u64) -> Self {
        let salt = mix(random_state.wrapping_add(1));
        // Each class starts where the last one stopped, so that small classes do not share a part.
        let count =
            |dealt: &mut usize, set: &Vec<u32>| Some(std::mem::replace(dealt, *dealt + set.len()));
        let firsts: Vec<usize> = sets.iter().scan(0, count).collect();
        let deal = |(set, first): (&Vec<u32>, usize)| {
            let key = |row: &u32| mix(salt ^ u64::from(graph.nodes()[*row as usize]));
            let mut order: Vec<(u64, usize)> = set.iter().map(key).zip(0..).collect();
            order.sort_unstable();
            let mut dealt = vec![0; set.len()];
            for (turn, (_, seed)) in (first..).zip(order) {
                dealt[seed] = (turn % parts) as u32;
            }
            dealt
        };
        Self(sets.par_iter().zip(firsts).map(deal).collect())
    }

    /// The sets without this part, and the row and set of each seed that was taken out. A set's
    /// only seed stays, since nothing could be learnt from it.
    pub fn split(&self, sets: &SeedSets, part: usize) -> (SeedSets, Vec<(u32, usize)>) {
        let (mut kept, mut hidden) = (vec![Vec::new(); sets.len()], Vec::new());
        for (class, (set, parts)) in sets.iter().zip(&self.0).enumerate() {
            for (&row, &dealt) in set.iter().zip(parts) {
                if dealt as usize == part && set.len() > 1 {
                    hidden.push((row, class));
                } else {
                    kept[class].push(row);
                }
            }
        }
        (SeedSets::from_rows(kept), hidden)
    }

    /// The part of each node, or -1 for one that is no seed.
    pub fn by_node(&self, graph: &Graph, sets: &SeedSets) -> Vec<i32> {
        let mut parts = vec![-1; graph.node_count()];
        for (&row, &part) in sets.iter().flatten().zip(self.0.iter().flatten()) {
            parts[graph.nodes()[row as usize] as usize] = part as i32;
        }
        parts
    }
}

//! The shortest D-walk through a node, by breadth-first searches that meet in the middle.

use super::ball::Ball;
use crate::error::Result;
use crate::graph::{Arcs, Graph};
use crate::kernel::SeedSets;
use crate::runtime::Job;

pub struct Nearest {
    /// The nodes of a shortest D-walk of any class, if there is one.
    pub walk: Option<Vec<u32>>,
    /// Whether a path leads from any seed to the node.
    pub from_seed: bool,
    /// Whether a path leads from the node to any seed.
    pub to_seed: bool,
}

/// For a node that is in none of the sets.
pub fn nearest(graph: &Graph, sets: &SeedSets, node: usize, job: &Job) -> Result<Nearest> {
    let row = graph.row(node)?;
    let mut inbound = Side::new(graph.incoming(), graph.outgoing(), row);
    let mut outbound = Side::new(graph.outgoing(), graph.incoming(), row);
    let there = inbound.shortest(sets.concat(), 1, job)?;
    let back = if graph.is_symmetric() {
        there.clone()
    } else {
        outbound.shortest(sets.concat(), 1, job)?
    };
    let (from_seed, to_seed) = (there.is_some(), back.is_some());

    let mut walk = join(there, back);
    let class = |seed: Option<&u32>| {
        sets.iter().position(|set| seed.is_some_and(|seed| set.contains(seed)))
    };
    // On a directed graph, the two nearest seeds may be of different classes.
    if let Some(pooled) = walk.take_if(|walk| class(walk.first()) != class(walk.last())) {
        for set in sets.iter() {
            let there = inbound.shortest(set.clone(), sets.len(), job)?;
            let back = outbound.shortest(set.clone(), sets.len(), job)?;
            walk = walk.into_iter().chain(join(there, back)).min_by_key(Vec::len);
            if walk.as_ref().is_some_and(|walk| walk.len() == pooled.len()) {
                break;
            }
        }
    }
    walk.iter_mut().flatten().for_each(|row| *row = graph.nodes()[*row as usize]);
    Ok(Nearest { walk, from_seed, to_seed })
}

fn join(there: Option<Vec<u32>>, back: Option<Vec<u32>>) -> Option<Vec<u32>> {
    Some(there?.into_iter().rev().chain(back?.into_iter().skip(1)).collect())
}

/// The search from the node in one direction, which serves one set after another.
struct Side<'a> {
    onward: &'a Arcs,
    back: &'a Arcs,
    near: Ball<'a>,
    near_work: usize,
}

impl<'a> Side<'a> {
    fn new(onward: &'a Arcs, back: &'a Arcs, row: u32) -> Self {
        let near = Ball::new(onward, vec![row]);
        Self { onward, back, near_work: near.work(), near }
    }

    /// A shortest path from the node to a seed. `uses` is how many sets will share this side.
    fn shortest(&mut self, seeds: Vec<u32>, uses: usize, job: &Job) -> Result<Option<Vec<u32>>> {
        let mut far = Ball::new(self.back, seeds);
        let (mut far_work, mut middle) = (far.work(), meeting(&far, &self.near));
        while middle.is_none() && self.near_work > 0 && far_work > 0 {
            if self.near_work <= far_work.saturating_mul(uses) {
                self.near.grow(job)?;
                (self.near_work, middle) = (self.near.work(), meeting(&self.near, &far));
            } else {
                far.grow(job)?;
                (far_work, middle) = (far.work(), meeting(&far, &self.near));
            }
        }
        let legs = |row| (self.near.descend(row, self.back), far.descend(row, self.onward));
        Ok(middle.map(legs).and_then(|(there, beyond)| join(Some(there), Some(beyond))))
    }
}

/// The row on one ball's frontier that lies deepest within the other.
fn meeting(grown: &Ball, other: &Ball) -> Option<u32> {
    let shared = grown.frontier().iter().filter_map(|&row| Some((other.hops(row)?, row)));
    shared.min().map(|(_, row)| row)
}

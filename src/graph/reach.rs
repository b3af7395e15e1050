//! Which rows D-walks can reach, by counting hops alone, so that no underflow can hide one.
//!
//! The shortest D-walk through a row goes from the nearest seed of a set to the row, and on to the
//! nearest seed of the same set. Being shortest, neither leg passes another seed of that set.

use std::collections::LinkedList;
use std::sync::atomic::{AtomicU32, Ordering::Relaxed};

use rayon::prelude::*;

use super::{Arcs, Graph};
use crate::error::Result;
use crate::runtime::Job;

/// The distance of a row that cannot be reached.
pub const NEVER: u32 = u32::MAX;
const TASK_ROWS: usize = 1 << 13;

/// A breadth-first search that grows a level at a time, so that it can be stopped.
pub struct BreadthFirst<'a> {
    arcs: &'a Arcs,
    reversed: &'a Arcs,
    hops: Vec<AtomicU32>,
    /// In the pieces that the threads found.
    frontier: LinkedList<Vec<u32>>,
    depth: u32,
    work: usize,
}

impl<'a> BreadthFirst<'a> {
    /// Along `arcs`, whose reverse is `reversed`.
    pub fn new<'s>(
        arcs: &'a Arcs,
        reversed: &'a Arcs,
        sources: impl IntoIterator<Item = &'s u32>,
    ) -> Self {
        let hops = rows_of(arcs).map(|_| NEVER.into()).collect();
        let mut search =
            Self { arcs, reversed, hops, frontier: LinkedList::new(), depth: 0, work: 0 };
        let sources = Vec::from_iter(sources.into_iter().copied());
        (search.frontier, search.work) =
            search.claim(sources.into_par_iter().with_min_len(TASK_ROWS));
        search
    }

    /// The rows and arcs of the frontier. There are none once the search is over.
    pub fn work(&self) -> usize {
        self.work
    }

    pub fn grow(&mut self, job: &Job) -> Result<()> {
        self.depth += 1;
        let (arcs, hops) = (self.arcs, |row: &u32| self.hops[*row as usize].load(Relaxed));
        (self.frontier, self.work) = if 32 * self.work > arcs.targets().len() + arcs.row_count() {
            // Against a large frontier, most rows that are left find a parent among their first arcs.
            let has_parent = |row: &u32| {
                let mut parents = self.reversed.neighbours(*row as usize).iter();
                job.check().is_ok() && parents.any(|parent| hops(parent) < self.depth)
            };
            self.claim(rows_of(arcs).filter(|row| hops(row) == NEVER && has_parent(row)))
        } else {
            let rows = Vec::from_iter(self.frontier.iter().flatten().copied());
            let rows = rows.into_par_iter().with_min_len(TASK_ROWS / 16);
            let ends = rows.flat_map_iter(|row| arcs.neighbours(row as usize).iter().copied());
            let is_first = |&row: &u32| self.hops[row as usize].swap(self.depth, Relaxed) == NEVER;
            self.claim(ends.filter(|row| hops(row) == NEVER && is_first(row)))
        };
        job.check()
    }

    /// No row is fewer hops from the sources than this says. It is exact for those that were seen.
    pub fn fewest_hops(&self, row: u32) -> u32 {
        self.hops[row as usize].load(Relaxed).min(if self.work == 0 {
            NEVER
        } else {
            self.depth + 1
        })
    }

    pub fn bytes(&self) -> usize {
        2 * size_of_val(&self.hops[..])
    }

    /// Makes these rows a level. Returns them, and their work.
    fn claim(&self, rows: impl ParallelIterator<Item = u32>) -> (LinkedList<Vec<u32>>, usize) {
        let level = rows.inspect(|&row| self.hops[row as usize].store(self.depth, Relaxed));
        let level = level.collect_vec_list();
        let work = |rows: &Vec<u32>| {
            rows.iter().map(|&row| self.arcs.span(row as usize).len() + 1).sum::<usize>()
        };
        let work = level.par_iter().map(work).sum();
        (level, work)
    }
}

fn rows_of(arcs: &Arcs) -> impl IndexedParallelIterator<Item = u32> {
    (0..arcs.row_count() as u32).into_par_iter().with_min_len(TASK_ROWS).with_max_len(4 * TASK_ROWS)
}

/// The hops from the nearest of `sources` to each row, along `arcs`, whose reverse is `reversed`.
pub fn hops<'a>(
    arcs: &Arcs,
    reversed: &Arcs,
    sources: impl IntoIterator<Item = &'a u32>,
    job: &Job,
) -> Result<Vec<u32>> {
    let mut search = BreadthFirst::new(arcs, reversed, sources);
    while search.work > 0 {
        search.grow(job)?;
    }
    Ok(search.hops.into_iter().map(AtomicU32::into_inner).collect())
}

/// For each of `rows`, which must be in no set, the length of the shortest D-walk through it.
pub fn shortest_walks(
    graph: &Graph,
    sets: &[Vec<u32>],
    rows: &[u32],
    job: &Job,
) -> Result<Vec<u32>> {
    let mut is_asked = vec![false; graph.node_count()];
    rows.iter().for_each(|&row| is_asked[row as usize] = true);
    // A walk would have to enter these rows from another, and go on.
    let is_entrance = |&row: &u32| {
        !graph.outgoing().span(row as usize).is_empty()
            && graph
                .incoming()
                .neighbours(row as usize)
                .iter()
                .any(|&from| !is_asked[from as usize])
    };
    if !rows.par_iter().any(is_entrance) {
        return Ok(vec![NEVER; rows.len()]);
    }
    // Pooling the sets is exact on a symmetric graph, and a lower bound on a directed one.
    let pooled = round_trips(graph, sets.iter().flatten(), rows, job)?;
    if graph.is_symmetric() || sets.len() == 1 {
        return Ok(pooled);
    }
    let mut shortest = vec![NEVER; rows.len()];
    for set in sets {
        if shortest != pooled {
            let trips = round_trips(graph, set.iter(), rows, job)?;
            shortest.iter_mut().zip(trips).for_each(|(least, trip)| *least = trip.min(*least));
        }
    }
    Ok(shortest)
}

/// Whether any set has a D-walk of at most `length` steps through a row outside it.
pub fn any_walk_within(graph: &Graph, sets: &[Vec<u32>], length: usize, job: &Job) -> Result<bool> {
    for set in sets {
        let rows: Vec<u32> = (0..graph.node_count() as u32).collect();
        let trips = round_trips(graph, set.iter(), &rows, job)?;
        if trips.iter().any(|&trip| (1..=length).contains(&(trip as usize))) {
            return Ok(true);
        }
    }
    Ok(false)
}

fn round_trips<'a>(
    graph: &Graph,
    seeds: impl Iterator<Item = &'a u32> + Clone,
    rows: &[u32],
    job: &Job,
) -> Result<Vec<u32>> {
    let (outgoing, incoming) = (graph.outgoing(), graph.incoming());
    let there = hops(outgoing, incoming, seeds.clone(), job)?;
    let back =
        if graph.is_symmetric() { None } else { Some(hops(incoming, outgoing, seeds, job)?) };
    let back = back.as_ref().unwrap_or(&there);
    Ok(rows.iter().map(|&row| there[row as usize].saturating_add(back[row as usize])).collect())
}

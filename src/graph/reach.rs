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

/// The hops from the nearest of `sources` to each row, along `arcs`, whose reverse is `reversed`.
pub fn hops<'a>(
    arcs: &Arcs,
    reversed: &Arcs,
    sources: impl IntoIterator<Item = &'a u32>,
    job: &Job,
) -> Result<Vec<u32>> {
    let rows = (0..arcs.row_count() as u32).into_par_iter();
    let rows = rows.with_min_len(TASK_ROWS).with_max_len(4 * TASK_ROWS);
    let cells: Vec<AtomicU32> = rows.clone().map(|_| NEVER.into()).collect();
    let hops = |row: &u32| cells[*row as usize].load(Relaxed);
    let set = |row: &u32, depth| cells[*row as usize].store(depth, Relaxed);
    // It stays in the pieces that the threads found.
    let mut frontier = LinkedList::from([Vec::from_iter(sources.into_iter().copied())]);
    frontier.iter().flatten().for_each(|row| set(row, 0));
    for depth in 1.. {
        let size = |row: &u32| arcs.span(*row as usize).len() + 1;
        let pieces = Vec::from_iter(&frontier);
        let work: usize = pieces.par_iter().map(|rows| rows.iter().map(size).sum::<usize>()).sum();
        if work == 0 {
            break;
        }
        frontier = if 32 * work > arcs.targets().len() + arcs.row_count() {
            // Against a large frontier, most rows that are left find a parent among their first arcs.
            let has_parent = |row: &u32| {
                let mut parents = reversed.neighbours(*row as usize).iter();
                job.check().is_ok() && parents.any(|parent| hops(parent) < depth)
            };
            let next = rows.clone().filter(|row| hops(row) == NEVER && has_parent(row));
            next.inspect(|row| set(row, depth)).collect_vec_list()
        } else {
            // Two threads may both take a row, which only repeats a little work.
            let rows = pieces.par_iter().flat_map(|rows| rows.par_iter().with_min_len(512));
            let ends = rows.flat_map_iter(|&row| arcs.neighbours(row as usize).iter().copied());
            ends.filter(|row| hops(row) == NEVER).inspect(|row| set(row, depth)).collect_vec_list()
        };
        job.check()?;
    }
    Ok(cells.into_iter().map(AtomicU32::into_inner).collect())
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

//! Which rows get a label: as at a fixed length, those that some D-walk can visit.

use crate::error::Result;
use crate::graph::Graph;
use crate::graph::reach::{NEVER, hops, shortest_walks};
use crate::kernel::SeedSets;
use crate::runtime::Job;

/// For each row, the hops from the nearest seed, or `NEVER` if no D-walk can visit it.
pub fn hops_on_walks(graph: &Graph, sets: &SeedSets, job: &Job) -> Result<Vec<u32>> {
    let (outgoing, incoming) = (graph.outgoing(), graph.incoming());
    let mut there = hops(outgoing, incoming, sets.iter().flatten(), job)?;
    if graph.is_symmetric() {
        return Ok(there);
    }
    let back = hops(incoming, outgoing, sets.iter().flatten(), job)?;
    there
        .iter_mut()
        .zip(back)
        .filter(|(_, back)| *back == NEVER)
        .for_each(|(there, _)| *there = NEVER);
    // A walk must end in the class where it began. One class usually settles nearly every row.
    let mut open: Vec<u32> = (0..)
        .zip(&there)
        .filter(|(_, hops)| (1..NEVER).contains(hops))
        .map(|(row, _)| row)
        .collect();
    for set in sets.chunks(1) {
        let mut trips = shortest_walks(graph, set, &open, job)?.into_iter();
        open.retain(|_| trips.next() == Some(NEVER));
    }
    open.into_iter().for_each(|row| there[row as usize] = NEVER);
    Ok(there)
}

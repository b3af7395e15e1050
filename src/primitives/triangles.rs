//! Returns the number of triangles at each row of a symmetric graph without self-loops.
//!
//! A row counts the edges among its neighbours. Each edge is listed only at its end of lower
//! degree, so no list is longer than the root of the number of arcs, even at a hub.

use rayon::prelude::*;

use crate::error::Result;
use crate::graph::Graph;
use crate::runtime::Job;

pub fn triangles(graph: &Graph, job: &Job) -> Result<Vec<u64>> {
    let (arcs, rows) = (graph.outgoing(), graph.node_count());
    let rank = |row: u32| (arcs.span(row as usize).len(), row);
    let list = |row: usize| {
        let mut ends = arcs.neighbours(row).to_vec();
        ends.retain(|&end| rank(end) > rank(row as u32));
        ends
    };
    let higher: Vec<Vec<u32>> = (0..rows).into_par_iter().map(list).collect();
    let count = |is_near: &mut Vec<bool>, row: usize| {
        let near = || arcs.neighbours(row).iter().map(|&end| end as usize);
        near().for_each(|end| is_near[end] = true);
        let ends = near().flat_map(|end| &higher[end]);
        let found = ends.map(|&end: &u32| u64::from(is_near[end as usize])).sum();
        near().for_each(|end| is_near[end] = false);
        job.check().map(|()| found)
    };
    (0..rows).into_par_iter().with_min_len(64).map_init(|| vec![false; rows], count).collect()
}

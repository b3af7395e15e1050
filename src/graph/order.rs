//! Gives each node a row: hubs first, then community by community, and in each from the busiest
//! node down. Nodes that tie keep their order, and any locality that the caller's numbering had.
//!
//! Z is summed over the seeds in this order, so a change to it changes the last bit of answers.

use std::sync::atomic::{AtomicU32, Ordering::Relaxed};

use rayon::prelude::*;

use super::{Csr, Weight, communities};
use crate::error::Result;
use crate::runtime::{Job, parts};

/// From this degree on a node is a hub. A float32 sum of fewer terms is off by under 3e-5.
const HUB_DEGREE: usize = 1024;

pub struct Order {
    /// The node in each row.
    pub nodes: Vec<u32>,
    /// The row of each node.
    pub rows: Vec<u32>,
    pub hub_count: usize,
}

impl Order {
    pub fn new(csr: &Csr<impl Weight>, is_symmetric: bool, job: &Job) -> Result<Self> {
        let (count, in_degrees) = (csr.node_count(), (!is_symmetric).then(|| csr.in_degrees()));
        let degrees = |node: usize| {
            let inward = in_degrees.as_ref().map_or(0, |all| all[node] as usize);
            let [inward, outward] =
                [inward, csr.span(node).len()].map(|all| all.min(HUB_DEGREE) as u16);
            [inward.max(outward), outward, inward]
        };
        let degrees: Vec<_> = (0..count).into_par_iter().map(degrees).collect();
        let mut nodes: Vec<u32> = (0..count as u32).into_par_iter().collect();
        for kind in (0..if is_symmetric { 1 } else { 3 }).rev() {
            nodes = sort_descending(&nodes, |node| degrees[node][kind].into(), job)?;
        }
        let hub_count =
            nodes.partition_point(|&node| usize::from(degrees[node as usize][0]) == HUB_DEGREE);
        if let Some(communities) = communities::find(csr, &nodes, job)? {
            let grouped =
                sort_descending(&nodes[hub_count..], |node| communities[node].into(), job)?;
            nodes[hub_count..].copy_from_slice(&grouped);
        }
        let rows: Vec<AtomicU32> = nodes.par_iter().map(|_| 0.into()).collect();
        let places = nodes.par_iter().enumerate().with_min_len(1 << 15);
        places.for_each(|(row, &node)| rows[node as usize].store(row as u32, Relaxed));
        let rows = rows.into_iter().map(AtomicU32::into_inner).collect();
        Ok(Self { nodes, rows, hub_count })
    }
}

/// A stable sort, for keys up to `HUB_DEGREE`.
fn sort_descending(
    nodes: &[u32],
    key: impl Fn(usize) -> usize + Sync,
    job: &Job,
) -> Result<Vec<u32>> {
    let items = |part: std::ops::Range<usize>| nodes[part].iter().copied();
    let group = |&node: &u32| HUB_DEGREE - key(node as usize);
    Ok(parts::sort_into_groups(nodes.len(), items, HUB_DEGREE + 1, group, job)?.0)
}

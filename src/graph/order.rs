//! Gives each node a row: hubs first, then community by community, and in each from the busiest
//! node down. Nodes that tie keep their order, and any locality that the caller's numbering had.

use rayon::prelude::*;

use super::{Csr, communities};
use crate::error::Result;
use crate::runtime::Job;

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
    pub fn new(outgoing: &Csr, in_degrees: Option<&[u32]>, job: &Job) -> Result<Self> {
        let out_degree = |node: u32| outgoing.span(node as usize).len().min(HUB_DEGREE);
        let in_degree =
            |node: u32| in_degrees.map_or(0, |all| HUB_DEGREE.min(all[node as usize] as usize));
        let larger_degree = |node| out_degree(node).max(in_degree(node));
        let mut nodes: Vec<u32> = (0..outgoing.node_count() as u32).collect();
        if in_degrees.is_some() {
            nodes = sort_descending(&sort_descending(&nodes, in_degree), out_degree);
        }
        nodes = sort_descending(&nodes, larger_degree);
        let hub_count = nodes.partition_point(|&node| larger_degree(node) == HUB_DEGREE);
        if let Some(communities) = communities::find(outgoing, &nodes, job)? {
            let grouped =
                sort_descending(&nodes[hub_count..], |node| communities[node as usize].into());
            nodes[hub_count..].copy_from_slice(&grouped);
        }
        let mut rows = vec![0; nodes.len()];
        for (row, &node) in nodes.iter().enumerate() {
            rows[node as usize] = row as u32;
        }
        Ok(Self { nodes, rows, hub_count })
    }
}

/// A stable counting sort, for keys up to `HUB_DEGREE`.
fn sort_descending(nodes: &[u32], key: impl Fn(u32) -> usize + Sync) -> Vec<u32> {
    let keys: Vec<u16> =
        nodes.par_iter().with_min_len(1 << 15).map(|&node| key(node) as u16).collect();
    let mut next = [0; HUB_DEGREE + 1];
    keys.iter().for_each(|&key| next[usize::from(key)] += 1);
    let mut start = 0;
    for count in next.iter_mut().rev() {
        start += std::mem::replace(count, start);
    }
    let mut sorted = vec![0; nodes.len()];
    for (&node, key) in nodes.iter().zip(keys) {
        let slot = &mut next[usize::from(key)];
        sorted[*slot] = node;
        *slot += 1;
    }
    sorted
}

//! Gives each node a row: hubs first, then community by community, and in each from the busiest
//! node down. Nodes that tie keep their order, and any locality that the caller's numbering had.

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
    pub fn new(outgoing: &Csr, incoming: Option<&Csr>, job: &Job) -> Result<Self> {
        let degree = |csr: &Csr, node: u32| csr.span(node as usize).len().min(HUB_DEGREE);
        let larger_degree =
            |node| degree(outgoing, node).max(incoming.map_or(0, |csr| degree(csr, node)));
        let mut nodes: Vec<u32> = (0..outgoing.node_count() as u32).collect();
        if let Some(incoming) = incoming {
            nodes = sort_descending(&nodes, |node| degree(incoming, node));
            nodes = sort_descending(&nodes, |node| degree(outgoing, node));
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
fn sort_descending(nodes: &[u32], key: impl Fn(u32) -> usize) -> Vec<u32> {
    let mut next = [0; HUB_DEGREE + 1];
    nodes.iter().for_each(|&node| next[key(node)] += 1);
    let mut start = 0;
    for count in next.iter_mut().rev() {
        start += std::mem::replace(count, start);
    }
    let mut sorted = vec![0; nodes.len()];
    for &node in nodes {
        let slot = &mut next[key(node)];
        sorted[*slot] = node;
        *slot += 1;
    }
    sorted
}

//! Gives each node a row, busiest first. Nodes of equal degree keep their order, and with it any
//! locality that the caller's numbering had.

use super::Csr;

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
    pub fn by_degree(outgoing: &Csr, incoming: Option<&Csr>) -> Self {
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
        let mut rows = vec![0; nodes.len()];
        for (row, &node) in nodes.iter().enumerate() {
            rows[node as usize] = row as u32;
        }
        Self { nodes, rows, hub_count }
    }
}

/// A stable counting sort, for degrees up to `HUB_DEGREE`.
fn sort_descending(nodes: &[u32], degree: impl Fn(u32) -> usize) -> Vec<u32> {
    let mut next = [0; HUB_DEGREE + 1];
    nodes.iter().for_each(|&node| next[degree(node)] += 1);
    let mut start = 0;
    for count in next.iter_mut().rev() {
        start += std::mem::replace(count, start);
    }
    let mut sorted = vec![0; nodes.len()];
    for &node in nodes {
        let slot = &mut next[degree(node)];
        sorted[*slot] = node;
        *slot += 1;
    }
    sorted
}

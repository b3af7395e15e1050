//! The legs between the seeds and the node, from the most probable on: an A* search from the seeds.
//!
//! A cost is minus the logarithm of a probability. The trace has added up all the ways between the
//! node and each row, and no one way is likelier than their sum: that is the heuristic. Of the paths
//! that reach a row, one goes on only if fewer than k have arrived that are as cheap and as short;
//! and if any has, it waits until a leg is known to pass there. Most rows are so left just once.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use foldhash::HashMap;

use crate::graph::Graph;
use crate::kernel::Traffic;

/// Costs that differ by less than this count as equal.
pub const TIE: f64 = 1e-10;

/// A path from a seed: its last row, and the path that it extends.
#[derive(Clone, Copy)]
pub struct Path {
    pub cost: f64,
    pub steps: u32,
    row: u32,
    parent: usize,
    /// Whether it ends here, at the node.
    is_leg: bool,
}

/// The least cost, in `TIE`s, and the fewest steps of any leg that begins with a path; and its index.
type Candidate = (Reverse<u64>, Reverse<u32>, usize);

/// The way in to the node's first visit, or the way out from there, which is searched backwards.
#[derive(Clone, Copy)]
pub struct Side<'a> {
    pub graph: &'a Graph,
    pub seeds: &'a [u32],
    pub traffic: &'a Traffic,
    pub inbound: bool,
}

/// What has happened at a row.
#[derive(Default)]
struct Junction {
    /// The cost and the steps of each path that has gone on from it.
    passed: Vec<(f64, u32)>,
    waiting: Vec<Candidate>,
    is_on_leg: bool,
}

pub struct Legs<'a> {
    side: Side<'a>,
    k: usize,
    max_steps: u32,
    paths: Vec<Path>,
    queue: BinaryHeap<Candidate>,
    junctions: HashMap<u32, Junction>,
    /// The steps of the k shortest legs so far.
    shortest: BinaryHeap<u32>,
    /// The legs so far, in ascending order of cost.
    pub found: Vec<Path>,
}

impl<'a> Legs<'a> {
    pub fn new(side: Side<'a>, k: usize, max_steps: u32) -> Self {
        let (paths, queue, junctions, shortest, found) = Default::default();
        let mut legs = Self { side, k, max_steps, paths, queue, junctions, shortest, found };
        for &row in side.seeds.iter().rev() {
            legs.offer(Path { cost: 0.0, steps: 0, row, parent: 0, is_leg: false });
        }
        legs
    }

    /// No leg that is still to be found costs less.
    pub fn next_cost(&self) -> f64 {
        self.queue.peek().map_or(f64::INFINITY, |(cost, ..)| cost.0 as f64 * TIE)
    }

    /// No leg at all costs less.
    pub fn least_cost(&self) -> f64 {
        self.found.first().map_or(self.next_cost(), |leg| leg.cost)
    }

    /// Takes the most promising path, and returns it if it is a leg.
    pub fn advance(&mut self) -> Option<Path> {
        let candidate = self.queue.pop().filter(|(_, steps, _)| steps.0 <= self.max_steps)?;
        let path = self.paths[candidate.2];
        if !path.is_leg {
            let junction = self.junctions.entry(path.row).or_default();
            let is_as_good =
                |other: &&(f64, u32)| other.0 <= path.cost + TIE && other.1 <= path.steps;
            let allowed = if junction.is_on_leg { self.k } else { 1 };
            if junction.passed.iter().filter(is_as_good).nth(allowed - 1).is_none() {
                junction.passed.push((path.cost, path.steps));
                self.extend(candidate.2);
            } else if !junction.is_on_leg {
                junction.waiting.push(candidate);
            }
            return None;
        }
        for row in self.rows(path).into_iter().skip(1) {
            let junction = self.junctions.entry(row).or_default();
            junction.is_on_leg = true;
            self.queue.extend(junction.waiting.drain(..));
        }
        self.found.push(path);
        // Later legs cost more, so they are of use only if they are shorter than one of k.
        self.shortest.push(path.steps);
        if self.shortest.len() == self.k {
            self.max_steps = self.shortest.pop()? - 1;
        }
        Some(path)
    }

    /// The rows of a leg, from the node to its seed.
    pub fn rows(&self, leg: Path) -> Vec<u32> {
        let parent = |path: &Path| (path.steps > 0).then(|| self.paths[path.parent]);
        std::iter::successors(Some(leg), parent).map(|path| path.row).collect()
    }

    pub fn bytes(&self) -> usize {
        self.paths.capacity() * (size_of::<Path>() + size_of::<Candidate>())
            + 3 * size_of::<Junction>() * self.junctions.capacity()
    }

    fn extend(&mut self, parent: usize) {
        let Side { graph, seeds, traffic, inbound } = self.side;
        let Path { cost, steps, row: near, .. } = self.paths[parent];
        let arcs = if inbound { graph.outgoing() } else { graph.incoming() };
        for (arc, &row) in arcs.span(near as usize).zip(arcs.neighbours(near as usize)) {
            let is_leg = row == traffic.origin;
            let is_in_reach = traffic.fewest_steps(row, inbound) < self.max_steps - steps;
            let goes_on = is_in_reach && !(is_leg && inbound) && seeds.binary_search(&row).is_err();
            if is_leg || goes_on {
                let degree = graph.degrees()[if inbound { near } else { row } as usize];
                let cost = cost + (degree.ln() - arcs.weight(arc).ln());
                let path = Path { cost, steps: steps + 1, row, parent, is_leg };
                if is_leg {
                    self.offer(path);
                }
                if goes_on {
                    self.offer(Path { is_leg: false, ..path });
                }
            }
        }
    }

    fn offer(&mut self, path: Path) {
        let Side { graph, traffic, inbound, .. } = self.side;
        let (mut cost, mut steps) = (path.cost, path.steps);
        if !path.is_leg {
            steps = steps.saturating_add(traffic.fewest_steps(path.row, inbound));
            if steps > self.max_steps {
                return;
            }
            cost += traffic.least_cost(graph, path.row, inbound);
        }
        self.queue.push((Reverse((cost / TIE) as u64), Reverse(steps), self.paths.len()));
        self.paths.push(path);
    }
}

//! A breadth-first search that grows a level at a time, and costs only what it has seen.

use fixedbitset::FixedBitSet;
use foldhash::HashMap;

use crate::error::Result;
use crate::graph::Arcs;
use crate::graph::reach::NEVER;
use crate::runtime::Job;

pub struct Ball<'a> {
    arcs: &'a Arcs,
    sources: FixedBitSet,
    seen: FixedBitSet,
    /// Of the rows between the sources and the frontier. Those two hold by far the most.
    hops: HashMap<u32, u32>,
    frontier: Vec<u32>,
    depth: u32,
}

impl<'a> Ball<'a> {
    pub fn new(arcs: &'a Arcs, sources: Vec<u32>) -> Self {
        let mut seen = FixedBitSet::with_capacity(arcs.row_count());
        sources.iter().for_each(|&row| seen.insert(row as usize));
        let (hops, frontier) = (HashMap::default(), sources);
        Self { arcs, sources: seen.clone(), seen, hops, frontier, depth: 0 }
    }

    /// The rows of the last level. There are none once the search is over.
    pub fn frontier(&self) -> &[u32] {
        &self.frontier
    }

    /// The rows and arcs that `grow` would read.
    pub fn work(&self) -> usize {
        self.frontier.iter().map(|&row| self.arcs.span(row as usize).len() + 1).sum()
    }

    pub fn grow(&mut self, job: &Job) -> Result<()> {
        if self.depth > 0 {
            self.hops.extend(self.frontier.iter().map(|&row| (row, self.depth)));
        }
        self.depth += 1;
        for row in std::mem::take(&mut self.frontier) {
            let neighbours = self.arcs.neighbours(row as usize).iter();
            self.frontier.extend(neighbours.filter(|&&next| !self.seen.put(next as usize)));
            job.check()?;
        }
        Ok(())
    }

    pub fn is_source(&self, row: u32) -> bool {
        self.sources.contains(row as usize)
    }

    pub fn hops(&self, row: u32) -> Option<u32> {
        let beyond = || self.hops.get(&row).copied().unwrap_or(self.depth);
        self.seen.contains(row as usize).then(|| if self.is_source(row) { 0 } else { beyond() })
    }

    /// No row is fewer hops from the sources than this says.
    pub fn fewest_hops(&self, row: u32) -> u32 {
        self.hops(row).unwrap_or(if self.frontier.is_empty() { NEVER } else { self.depth + 1 })
    }

    /// A shortest path from a row that has been seen back to a source, along the reversed arcs.
    pub fn descend(&self, row: u32, reversed: &Arcs) -> Vec<u32> {
        let nearer = |&row: &u32| {
            let hops = self.hops(row)?.checked_sub(1)?;
            let mut neighbours = reversed.neighbours(row as usize).iter().copied();
            neighbours.find(|&next| self.hops(next) == Some(hops))
        };
        std::iter::successors(Some(row), nearer).collect()
    }

    pub fn bytes(&self) -> usize {
        self.seen.len() / 4 + 9 * self.hops.capacity() + 4 * self.frontier.capacity()
    }
}

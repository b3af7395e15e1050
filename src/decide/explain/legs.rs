//! The legs between the node and the seeds, from the most probable on: an A* search.
//!
//! Of the paths that reach a row, one goes on only if fewer than k have arrived that are as cheap
//! and as short. So a row is left at most k times for each length, however many paths tie. Its
//! exits are listed once, and the queue holds just one of them for each path.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use foldhash::HashMap;

use super::guide::Guide;
use super::way::{Cost, ENDLESS};

/// A path from the node: its last row, and the path that it extends.
#[derive(Clone, Copy)]
pub struct Path {
    pub cost: Cost,
    pub steps: u32,
    row: u32,
    parent: usize,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Exit {
    /// With the guide's bound for the rest of the way.
    promised_cost: Cost,
    steps_beyond: u32,
    row: u32,
    cost: Cost,
}

/// A path with one of its exits. Among ties, the shortest and then the latest goes first.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct Candidate {
    promised_cost: Reverse<Cost>,
    promised_steps: Reverse<u32>,
    path: usize,
    exit: usize,
}

/// The k fewest steps among paths that arrive in ascending order of cost.
#[derive(Default)]
struct Fewest(BinaryHeap<u32>);

impl Fewest {
    /// The most steps that a later path may have and still be of use.
    fn limit(&self, k: usize) -> u32 {
        self.0.peek().filter(|_| self.0.len() == k).map_or(u32::MAX, |most| most.saturating_sub(1))
    }

    fn add(&mut self, steps: u32, k: usize) {
        if self.0.len() == k {
            self.0.pop();
        }
        self.0.push(steps);
    }
}

struct Junction {
    exits: Vec<Exit>,
    /// How many of the exits are in their final order. Few of a hub's are ever wanted.
    sorted: usize,
    arrived: Fewest,
}

impl Junction {
    /// The exit of this rank, which is at most one past the last that was asked for.
    fn exit(&mut self, rank: usize) -> Exit {
        if rank == self.sorted {
            let rest = &mut self.exits[rank..];
            let batch = (8 * rank + 32).min(rest.len());
            rest.select_nth_unstable(batch - 1);
            rest[..batch].sort_unstable();
            self.sorted += batch;
        }
        self.exits[rank]
    }
}

pub struct Legs<'a> {
    guide: &'a Guide<'a>,
    k: usize,
    max_steps: u32,
    /// The arcs and paths that may still be looked at. None once that was too few.
    budget: Option<usize>,
    paths: Vec<Path>,
    junctions: HashMap<u32, Junction>,
    queue: BinaryHeap<Candidate>,
    finished: Fewest,
    /// The legs so far, in ascending order of cost.
    pub found: Vec<Path>,
}

impl<'a> Legs<'a> {
    pub fn new(guide: &'a Guide, k: usize, max_steps: u32, budget: usize) -> Self {
        let mut legs = Self {
            guide,
            k,
            max_steps,
            budget: Some(budget + Self::work_at(guide, guide.way.origin)),
            paths: Vec::new(),
            junctions: HashMap::default(),
            queue: BinaryHeap::new(),
            finished: Fewest::default(),
            found: Vec::new(),
        };
        legs.enter(Path { cost: 0, steps: 0, row: guide.way.origin, parent: 0 });
        legs
    }

    /// What it takes to list a row's exits, in the guide's unit of an arc that is hashed and queued.
    pub fn work_at(guide: &Guide, row: u32) -> usize {
        2 + guide.way.onward().span(row as usize).len() / 4
    }

    /// Whether the budget has run out, after which the search says nothing more.
    pub fn has_given_up(&self) -> bool {
        self.budget.is_none()
    }

    /// No leg that is still to be found costs less.
    pub fn next_cost(&self) -> Cost {
        self.queue.peek().map_or(ENDLESS, |next| next.promised_cost.0)
    }

    /// No leg at all costs less.
    pub fn least_cost(&self) -> Cost {
        self.found.first().map_or(self.next_cost(), |leg| leg.cost)
    }

    /// Extends the most promising path, and returns it if that makes it a leg.
    pub fn advance(&mut self) -> Option<Path> {
        let Candidate { path: parent, exit: index, .. } = self.queue.pop()?;
        self.offer(parent, index + 1);
        let Path { cost, steps, row, .. } = self.paths[parent];
        let exit = self.junctions[&row].exits[index];
        let path = Path { cost: cost + exit.cost, steps: steps + 1, row: exit.row, parent };
        if path.steps + exit.steps_beyond > self.max_steps {
            return None;
        }
        if exit.steps_beyond > 0 {
            self.enter(path);
            return None;
        }
        self.finished.add(path.steps, self.k);
        self.max_steps = self.max_steps.min(self.finished.limit(self.k));
        self.found.push(path);
        Some(path)
    }

    /// The rows of a leg, from its seed back to the node.
    pub fn rows(&self, leg: Path) -> Vec<u32> {
        let parent = |path: &Path| (path.steps > 0).then(|| self.paths[path.parent]);
        std::iter::successors(Some(leg), parent).map(|path| path.row).collect()
    }

    pub fn bytes(&self) -> usize {
        let exits: usize = self.junctions.values().map(|junction| junction.exits.capacity()).sum();
        exits * size_of::<Exit>()
            + self.junctions.capacity() * size_of::<(u32, Junction)>()
            + self.paths.capacity() * (size_of::<Path>() + size_of::<Candidate>())
    }

    fn spend(&mut self, work: usize) -> bool {
        self.budget = self.budget.and_then(|left| left.checked_sub(work));
        self.budget.is_some()
    }

    fn enter(&mut self, path: Path) {
        if !self.junctions.contains_key(&path.row) {
            if !self.spend(Self::work_at(self.guide, path.row)) {
                return;
            }
            let junction =
                Junction { exits: self.exits(path.row), sorted: 0, arrived: Fewest::default() };
            self.junctions.insert(path.row, junction);
        }
        if let Some(Junction { arrived, .. }) = self.junctions.get_mut(&path.row)
            && path.steps <= arrived.limit(self.k)
        {
            arrived.add(path.steps, self.k);
            self.paths.push(path);
            self.offer(self.paths.len() - 1, 0);
        }
    }

    fn exits(&self, near: u32) -> Vec<Exit> {
        let (guide, way, arcs) = (self.guide, self.guide.way, self.guide.way.onward());
        let steps_left = self.max_steps.saturating_sub(u32::from(near != way.origin));
        let exit = |(arc, &row): (usize, &u32)| {
            let steps_beyond = guide.fewest_steps(row);
            if steps_beyond >= steps_left || !way.admits(row) {
                return None;
            }
            let is_seed = steps_beyond == 0;
            let cost = way.fare(arcs, arc, near, row) + way.toll(row, is_seed);
            let promised_cost = cost + if is_seed { 0 } else { guide.least_cost(row) };
            (promised_cost < ENDLESS).then_some(Exit { promised_cost, steps_beyond, row, cost })
        };
        let neighbours = arcs.span(near as usize).zip(arcs.neighbours(near as usize));
        neighbours.filter_map(exit).collect()
    }

    /// Queues the first exit, from this one on, by which a path can reach a seed in time.
    fn offer(&mut self, path: usize, first: usize) {
        let Path { cost, steps, row, .. } = self.paths[path];
        let junction = self.junctions.get_mut(&row).expect("a path's row has been entered");
        let count = junction.exits.len();
        let mut exits = (first..count).map(|rank| (rank, junction.exit(rank)));
        let usable = exits.find(|(_, exit)| steps + exit.steps_beyond < self.max_steps);
        if let Some((rank, exit)) = usable {
            self.queue.push(Candidate {
                promised_cost: Reverse(cost + exit.promised_cost),
                promised_steps: Reverse(steps + exit.steps_beyond),
                path,
                exit: rank,
            });
        }
        // Skipping an exit is far quicker than reading an arc.
        self.spend(1 + (usable.map_or(count, |(rank, _)| rank) - first) / 32);
    }
}

//! Lower bounds on the cost and the steps that part a row from the seeds.
//!
//! They come from Dijkstra's and a breadth-first search out of the seeds, each stopped when its
//! budget is spent. They are exact near the seeds, and elsewhere say "at least this far".

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use foldhash::HashMap;

use super::ball::Ball;
use super::way::{Cost, ENDLESS, Way};
use crate::error::Result;
use crate::runtime::Job;

/// Counting hops along an arc is about this many times as quick as weighing it.
const BALL_SPEED: usize = 16;

/// A row's cost with its own toll, the row, and its cost without.
type Candidate = Reverse<(Cost, u32, Cost)>;

pub struct Guide<'a> {
    pub way: Way<'a>,
    ball: Ball<'a>,
    /// The least cost yet found from each row, without its own toll.
    rests: HashMap<u32, Cost>,
    /// None until a budget has been large enough to list the seeds.
    queue: Option<BinaryHeap<Candidate>>,
    /// Any way that is not in `rests` costs at least this.
    radius: Cost,
}

impl<'a> Guide<'a> {
    pub fn new(way: Way<'a>) -> Self {
        let ball = Ball::new(way.back(), way.seeds.to_vec());
        Self { way, ball, rests: HashMap::default(), queue: None, radius: 0 }
    }

    /// It is 0 for the seeds alone.
    pub fn fewest_steps(&self, row: u32) -> u32 {
        self.ball.fewest_hops(row)
    }

    /// For a row that is no seed. No step lowers this by more than the step costs.
    pub fn least_cost(&self, row: u32) -> Cost {
        self.rests.get(&row).map_or(self.radius, |&rest| rest.min(self.radius))
    }

    /// Tightens the bounds, each for about the time that it takes to weigh `budget` arcs.
    pub fn extend(&mut self, budget: usize, job: &Job) -> Result<()> {
        let mut left = budget.saturating_mul(BALL_SPEED);
        while (1..=left).contains(&self.ball.frontier().len())
            && let Some(rest) = left.checked_sub(self.ball.work())
        {
            left = rest;
            self.ball.grow(job)?;
        }
        if self.way.seeds.len() <= budget { self.settle(budget, job) } else { Ok(()) }
    }

    fn settle(&mut self, mut left: usize, job: &Job) -> Result<()> {
        let (way, arcs) = (self.way, self.way.back());
        let start = |&seed: &u32| Reverse((way.toll(seed, true), seed, 0));
        let queue = self.queue.get_or_insert_with(|| way.seeds.iter().map(start).collect());
        while let Some(&Reverse((cost, far, rest))) = queue.peek() {
            if self.rests.get(&far).is_some_and(|&best| best < rest) {
                queue.pop();
                continue;
            }
            let span = arcs.span(far as usize);
            let Some(rest) = left.checked_sub(span.len() + 1) else { break };
            left = rest;
            queue.pop();
            for (arc, &near) in span.zip(arcs.neighbours(far as usize)) {
                if self.ball.is_source(near) || !way.admits(near) {
                    continue;
                }
                let best = self.rests.entry(near).or_insert(ENDLESS);
                // A fare is slow to work out, and cannot lower a cost.
                if cost < *best
                    && let rest = cost + way.fare(arcs, arc, near, far)
                    && rest < *best
                {
                    *best = rest;
                    queue.push(Reverse((rest + way.toll(near, false), near, rest)));
                }
            }
            job.check()?;
        }
        self.radius = queue.peek().map_or(ENDLESS, |next| next.0.0);
        Ok(())
    }

    pub fn bytes(&self) -> usize {
        let queued = self.queue.as_ref().map_or(0, BinaryHeap::capacity);
        self.ball.bytes() + 17 * self.rests.capacity() + queued * size_of::<Candidate>()
    }
}

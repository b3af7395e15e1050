//! Makes each layer of one tile from the layer before.
//!
//! On a symmetric graph a layer is one *mirrored* plane, so that one pass over the arcs moves both
//! directions. On a directed graph it is two planes: forward, then backward.

use std::sync::Arc;

use rayon::prelude::*;

use super::lanes::{HubSum, Real, Vectors, unit};
use super::plan::Plan;
use super::plane::{Marks, Part, Plane, Rows};
use super::pull::{Meet, Pull, Source};
use super::push::Push;
use crate::error::Result;
use crate::graph::{Arcs, Graph};
use crate::runtime::Job;

/// Pushing along an arc takes about this many times as long as pulling along it.
const PUSH_COST: usize = 4;
/// Below this many rows and arcs, waking another thread costs more than it saves.
const SERIAL_WORK: usize = 1 << 16;

pub struct Layer<T> {
    pub step: usize,
    pub planes: Vec<Plane<T>>,
}

/// One worker's buffers, which it reuses from tile to tile.
pub struct Layers<'a, T> {
    plan: &'a Plan<'a, T>,
    graph: &'a Graph,
    job: &'a Job,
    vectors: Vectors,
    sets: &'a [Vec<u32>],
    seed_rows: Arc<Vec<u32>>,
    spare: Vec<Plane<T>>,
    marks: Marks,
    hub_sums: Vec<HubSum>,
    lossy_lanes: u64,
}

impl<'a, T: Real> Layers<'a, T> {
    pub fn new(plan: &'a Plan<'a, T>, job: &'a Job) -> Self {
        let graph = plan.graph;
        Self {
            plan,
            graph,
            job,
            vectors: plan.vectors(0),
            sets: &[],
            seed_rows: Arc::default(),
            spare: Vec::new(),
            marks: Marks::new(graph.node_count()),
            hub_sums: vec![HubSum::default(); graph.hub_count()],
            lossy_lanes: 0,
        }
    }

    /// Turns to a tile that is no wider than the last.
    pub fn begin(&mut self, sets: &'a [Vec<u32>]) {
        self.vectors = self.plan.vectors(sets.len());
        self.spare.iter_mut().for_each(|plane| plane.narrow(self.vectors.lanes));
        sets.iter().flatten().for_each(|&row| self.marks.mark(row));
        (self.sets, self.seed_rows, self.lossy_lanes) = (sets, self.marks.drain().into(), 0);
    }

    pub fn lanes(&self) -> usize {
        self.vectors.lanes
    }

    pub fn release(&mut self, planes: impl IntoIterator<Item = Plane<T>>) {
        self.spare.extend(planes);
    }

    /// Whether a value of this column has fallen below the floor.
    pub fn is_lossy(&self, column: usize) -> bool {
        self.lossy_lanes & (1 << column | 1 << self.backward_lane(column)) != 0
    }

    /// Layer 0: the seeds.
    pub fn start(&mut self) -> Result<Layer<T>> {
        let mut layer = Layer { step: 0, planes: Vec::new() };
        for _ in self.sides() {
            let mut plane = self.plane()?;
            plane.clear(Rows::Listed(self.seed_rows.clone()));
            layer.planes.push(plane);
        }
        let inverse_degrees = &self.plan.inverse_degrees;
        self.set_seeds(&mut layer, |row, size| {
            unit::<T>() / size as f64 * inverse_degrees[row].into()
        });
        Ok(layer)
    }

    /// The layer after `layer`, with its seeds not yet masked.
    pub fn grow(&mut self, layer: &Layer<T>) -> Result<Layer<T>> {
        let mut planes = Vec::new();
        for (input, (pulled, pushed)) in layer.planes.iter().zip(self.sides()) {
            let mut output = self.plane()?;
            match &input.rows {
                Rows::Listed(rows) if self.is_worth_pushing(pushed, rows) => {
                    self.push(pushed, input, rows, &mut output)?;
                }
                _ => {
                    output.prepare(Rows::All);
                    self.pull(pulled, input, &mut output, None)?;
                }
            }
            planes.push(output);
        }
        Ok(Layer { step: layer.step + 1, planes })
    }

    /// The layer after `layer`, written over `early` as its products with that are added to
    /// `visits`. Only rows where `early` has a value are computed: no product needs the others.
    pub fn consume(
        &mut self,
        layer: &Layer<T>,
        mut early: Layer<T>,
        visits: &mut Plane<T>,
    ) -> Result<Layer<T>> {
        early.planes.reverse();
        for ((input, output), (pulled, _)) in
            layer.planes.iter().zip(&mut early.planes).zip(self.sides())
        {
            self.pull(pulled, input, output, Some(visits))?;
        }
        Ok(Layer { step: layer.step + 1, planes: early.planes })
    }

    /// The backward values after `layer` at the seeds alone, which is all that Z needs.
    pub fn close(&mut self, layer: &Layer<T>) -> Result<Layer<T>> {
        let mut output = self.plane()?;
        let stale = std::mem::replace(&mut output.rows, Rows::Listed(self.seed_rows.clone()));
        self.pull(self.graph.outgoing(), &layer.planes[layer.planes.len() - 1], &mut output, None)?;
        output.rows = output.rows.union(&stale, &mut self.marks);
        Ok(Layer { step: layer.step + 1, planes: vec![output] })
    }

    /// The sum of the products of these pairs of a late and an early layer. The first pair's early
    /// layer must be the latest early one.
    pub fn meet(&mut self, pairs: &[(&Layer<T>, &Layer<T>)]) -> Result<Plane<T>> {
        let mut terms = Vec::new();
        for (late, early) in pairs {
            // A layer that meets itself would be counted from both sides.
            let factor = T::round_from(if late.step == early.step { 0.5 } else { 1.0 });
            for (late, early) in late.planes.iter().zip(early.planes.iter().rev()) {
                terms.push((late.values(), early.values(), factor));
            }
        }
        let widest = &pairs[0].1.planes;
        let rows = widest[0].rows.union(&widest[widest.len() - 1].rows, &mut self.marks);
        let mut visits = self.plane()?;
        visits.prepare(rows.clone());
        let (tasks, mirrored) = (self.graph.outgoing().tasks(), self.graph.is_symmetric());
        let parts = tasks.iter().map(|task| rows.part(task.clone())).zip(visits.split(tasks));
        self.share(parts, |part, visits| {
            self.vectors.execute(Meet { terms: &terms, part, visits, mirrored });
            0
        })?;
        Ok(visits)
    }

    /// For each set, the mean backward value of its seeds in a layer that is not yet masked.
    pub fn returned(&self, layer: &Layer<T>) -> Vec<f64> {
        let backward = layer.planes[layer.planes.len() - 1].values();
        let mean = |(column, set): (usize, &Vec<u32>)| {
            let value = |&row: &u32| {
                backward[row as usize * self.lanes() + self.backward_lane(column)].into()
            };
            set.iter().map(value).sum::<f64>() / unit::<T>() / set.len().max(1) as f64
        };
        self.sets.iter().enumerate().map(mean).collect()
    }

    /// Stops each set's walks at its own seeds.
    pub fn mask(&self, layer: &mut Layer<T>) {
        self.set_seeds(layer, |_, _| 0.0);
    }

    /// Forgets the visits of each set to its own seeds.
    pub fn mask_visits(&self, visits: &mut Plane<T>) {
        for (column, set) in self.sets.iter().enumerate() {
            for row in set.iter().map(|&row| row as usize * self.lanes()) {
                visits.values_mut()[row + column] = T::default();
                visits.values_mut()[row + self.backward_lane(column)] = T::default();
            }
        }
    }

    /// Gives seeds the backward value 1, and the forward value `forward(row, size of the set)`.
    fn set_seeds(&self, layer: &mut Layer<T>, forward: impl Fn(usize, usize) -> f64) {
        let last = layer.planes.len() - 1;
        for (column, set) in self.sets.iter().enumerate() {
            let backward_lane = self.backward_lane(column);
            for row in set.iter().map(|&row| row as usize) {
                layer.planes[0].values_mut()[row * self.lanes() + column] =
                    T::round_from(forward(row, set.len()));
                layer.planes[last].values_mut()[row * self.lanes() + backward_lane] =
                    T::round_from(unit::<T>());
            }
        }
    }

    fn backward_lane(&self, column: usize) -> usize {
        if self.graph.is_symmetric() { self.lanes() - 1 - column } else { column }
    }

    /// For each plane of a layer, the arcs to pull along and those to push along.
    fn sides(&self) -> impl Iterator<Item = (&'a Arcs, &'a Arcs)> + use<'a, T> {
        let (outgoing, incoming) = (self.graph.outgoing(), self.graph.incoming());
        [(incoming, outgoing), (outgoing, incoming)]
            .into_iter()
            .skip(self.graph.is_symmetric().into())
    }

    fn plane(&mut self) -> Result<Plane<T>> {
        self.spare.pop().map_or_else(|| Plane::new(self.graph.node_count(), self.lanes()), Ok)
    }

    fn source<'b>(&self, arcs: &'b Arcs, input: &'b Plane<T>) -> Source<'b, T>
    where
        'a: 'b,
    {
        let inverse_degrees = &self.plan.inverse_degrees;
        Source { arcs, input: input.values(), inverse_degrees, hub_count: self.graph.hub_count() }
    }

    fn is_worth_pushing(&self, arcs: &Arcs, senders: &[u32]) -> bool {
        let dense_work = arcs.targets().len() + arcs.row_count();
        let affordable = dense_work / (PUSH_COST * self.plan.threads_per_worker());
        let spend = |left: usize, &row: &u32| left.checked_sub(arcs.span(row as usize).len() + 2);
        senders.iter().try_fold(affordable, spend).is_some()
    }

    fn push(
        &mut self,
        arcs: &Arcs,
        input: &Plane<T>,
        rows: &[u32],
        output: &mut Plane<T>,
    ) -> Result<()> {
        rows.iter().for_each(|&row| self.marks.mark(self.graph.nodes()[row as usize]));
        let mut senders = self.marks.drain();
        senders.iter_mut().for_each(|node| *node = self.graph.rows()[*node as usize]);
        self.seed_rows.iter().for_each(|&row| self.marks.mark(row));
        output.clear(Rows::All);
        let (written, lossy_lanes) = self.vectors.execute(Push {
            source: self.source(arcs, input),
            senders: &senders,
            output: output.values_mut(),
            marks: &mut self.marks,
            hub_sums: &mut self.hub_sums,
            job: self.job,
        })?;
        output.rows = Rows::Listed(written.into());
        self.lossy_lanes |= lossy_lanes;
        Ok(())
    }

    /// Computes `output.rows`.
    fn pull(
        &mut self,
        arcs: &Arcs,
        input: &Plane<T>,
        output: &mut Plane<T>,
        visits: Option<&mut Plane<T>>,
    ) -> Result<()> {
        let (source, mirrored) = (self.source(arcs, input), self.graph.is_symmetric());
        let (rows, tasks) = (output.rows.clone(), arcs.tasks());
        let mut visits = visits.map(|visits| visits.split(tasks));
        let outputs =
            output.split(tasks).map(|output| (output, visits.as_mut().and_then(Iterator::next)));
        let parts = tasks.iter().map(|task| rows.part(task.clone())).zip(outputs);
        self.lossy_lanes |= self.share(parts, |part, (output, visits)| {
            self.vectors.execute(Pull { source, part, output, visits, mirrored })
        })?;
        Ok(())
    }

    /// Does `work` on each part, on several threads if that pays, and ORs the results.
    fn share<'p, O: Send>(
        &self,
        parts: impl Iterator<Item = (Part<'p>, O)>,
        work: impl Fn(Part<'p>, O) -> u64 + Sync,
    ) -> Result<u64> {
        let parts: Vec<_> = parts.filter(|(part, _)| part.len() > 0).collect();
        let arcs = self.graph.outgoing();
        let size = |(part, _): &(Part, O)| part.len() * (arcs.span(part.row(0)).len() + 4);
        let checked = |(part, output)| self.job.check().map(|()| work(part, output));
        if self.plan.threads_per_worker() == 1
            || parts.iter().map(size).sum::<usize>() < SERIAL_WORK
        {
            parts.into_iter().try_fold(0, |all, part| Ok(all | checked(part)?))
        } else {
            parts.into_par_iter().map(checked).try_reduce(|| 0, |a, b| Ok(a | b))
        }
    }
}

//! The rule behind `length="auto"`: a softmax over evidence from walks of several lengths, whose
//! weights are fitted on seeds that were hidden from those walks.
//!
//! A *run* turns seed sets into features, one table of nodes × classes at a time: `evidence` has
//! the walks, and `votes` lets neighbours pass on what they conclude. The features go to a `sink`.
//! A run with hidden seeds records them at those seeds, and `fit` finds the weights. The run with
//! all seeds adds each feature to the logits as it is made, so three tables serve any number of
//! features. `effort` says how long and how often to run.

mod effort;
mod evidence;
mod fit;
mod likelihood;
mod model;
mod neighbours;
mod number;
mod sink;
mod table;
mod votes;

pub use number::Number;

use ndarray::Array4;
use rayon::prelude::*;

use super::classify::check_priors;
use super::folds::Folds;
use super::verdict::Verdict;
use crate::error::Result;
use crate::graph::{Graph, reach};
use crate::kernel::strips::HEIGHT;
use crate::kernel::{Plan, SeedSets, Settings, Tiling};
use crate::refuse;
use crate::runtime::Job;
use effort::{Effort, LENGTHS};
use likelihood::Examples;
use model::{FEATURES, LAST_VOTE};
use neighbours::Neighbours;
use sink::Sink;
use table::Table;

pub struct Blended<T> {
    pub verdict: Verdict<T>,
    pub tuning: Tuning,
}

/// What was chosen.
pub struct Tuning {
    pub lengths: Vec<usize>,
    pub diffusion_steps: usize,
    pub hidden_seeds: usize,
    /// By the name of their feature.
    pub weights: Vec<(&'static str, f64)>,
}

/// `sets` has each class's seeds, and `priors` a positive number for each class.
pub fn classify<O: Number>(
    graph: &Graph,
    sets: &SeedSets,
    priors: &[f64],
    random_state: u64,
    settings: Settings,
    job: &Job,
) -> Result<Blended<O>> {
    check_priors(sets, priors)?;
    let hops = reach::hops_on_walks(graph, sets, job)?;
    let effort = Effort::new(graph, sets, &hops);
    let folds = Folds::deal(graph, sets, effort.parts, random_state);
    let (shares, volume) = (model::seed_shares(sets), graph.degrees().iter().sum());
    let settings = Settings { tiling: Tiling::Widest, ..settings };
    let task = Task { graph, sets, priors, shares, volume, hops, effort, folds, settings, job };
    if size_of::<O>() < size_of::<f64>()
        && Plan::<O>::suits(graph)
        && let Some(blended) = task.attempt::<O, O>()?
    {
        return Ok(blended);
    }
    match task.attempt::<f64, O>()? {
        Some(blended) => Ok(blended),
        None => refuse!(
            "the walks of a class are too unlikely for float64; use weights that differ less"
        ),
    }
}

struct Task<'a> {
    graph: &'a Graph,
    sets: &'a SeedSets,
    priors: &'a [f64],
    /// Each class's share of the seeds. The fit assumes these, whatever `priors` are.
    shares: Vec<f64>,
    /// The sum of the degrees.
    volume: f64,
    /// For each row, the hops from the nearest seed, or `NEVER` if no D-walk can visit it.
    hops: Vec<u32>,
    effort: Effort,
    folds: Folds,
    settings: Settings,
    job: &'a Job,
}

/// What the runs of one precision share.
struct Run<'a, T> {
    task: &'a Task<'a>,
    neighbours: Neighbours<'a, T>,
    /// The bytes that the lattice must leave alone.
    reserved: usize,
}

/// The tables of one run.
struct Tables<T> {
    diffusion: Table<T>,
    /// Whether `diffusion` lost values to underflow.
    lossy: bool,
    /// At the end of a run, the last vote, and the factor by which each class counts in it.
    evidence: Table<T>,
    factors: Vec<T>,
    spare: Table<T>,
}

impl Task<'_> {
    /// Works in precision `T`, and returns None if that loses evidence.
    fn attempt<T: Number, O: Number>(&self) -> Result<Option<Blended<O>>> {
        let Self { graph, sets, effort, job, .. } = self;
        let (rows, classes) = (graph.node_count(), sets.len());
        let seeds: usize = sets.iter().map(Vec::len).sum();
        let hidden = seeds.div_ceil(effort.parts).next_multiple_of(HEIGHT) * effort.folds;
        let reserved = Table::<T>::bytes(rows, classes)
            .saturating_mul(3)
            .saturating_add(Verdict::<T>::bytes(rows, 0) + rows * (8 + 4 * size_of::<T>()))
            .saturating_add(2 * hidden * classes * FEATURES.len() * size_of::<T>());
        // Refuses a job that cannot fit before any work is done.
        Plan::<T>::new(graph, sets, &LENGTHS, self.settings, reserved)?;
        job.expect((effort.steps() * Table::<T>::plane_count(classes)) as u64);
        let run = Run::<T> { task: self, neighbours: Neighbours::new(self), reserved };
        let mut tables = run.tables()?;
        let Some(examples) = run.examples(&mut tables)? else { return Ok(None) };
        let Tables { mut diffusion, lossy, mut evidence, factors, spare: mut logits } = tables;
        let (model, lossy) = rayon::join(
            || fit::fit(self, &examples),
            || match effort.reuses_fold {
                true => Ok(lossy),
                false => run.diffuse(sets, &mut diffusion, &mut evidence),
            },
        );
        let (model, lossy) = (model?, lossy?);
        logits.clear();
        let sink = &mut Sink::Apply { model: &model, logits: &mut logits };
        if effort.reuses_fold {
            sink.take(&run, LAST_VOTE, &evidence, &factors)?;
        }
        let Some(roles) = run.gather_evidence(sets, &mut evidence, &diffusion, lossy, sink)? else {
            return Ok(None);
        };
        let rounds = if effort.reuses_fold { 1 } else { effort.vote_rounds };
        let factors = run.vote(rounds, &roles, &mut evidence, &mut diffusion, sink)?;
        if !effort.reuses_fold {
            sink.take(&run, LAST_VOTE, &evidence, &factors)?;
        }
        drop(diffusion);
        model.finish(&run, &mut logits)?;
        let tuning = Tuning {
            lengths: LENGTHS.into(),
            diffusion_steps: effort.diffusion_steps,
            hidden_seeds: examples.iter().map(|strip| strip.classes.len()).sum(),
            weights: FEATURES.iter().map(|feature| feature.0).zip(model.weights).collect(),
        };
        Ok(Some(Blended { verdict: self.decide(logits, evidence)?.round(), tuning }))
    }

    /// The verdict takes the memory of `spare`.
    fn decide<T: Number>(&self, odds: Table<T>, spare: Table<T>) -> Result<Verdict<T>> {
        const AHEAD: usize = 16;
        let Self { graph, sets, priors, job, .. } = *self;
        let (steps, proba) = (self.effort.diffusion_steps, spare.recycle(graph.node_count()));
        Verdict::label(graph, sets, priors, steps, proba, job, |node, _, weights| {
            graph.rows().get(node + AHEAD).inspect(|&&later| odds.prefetch(later as usize));
            let odds = weights.iter_mut().zip(odds.row(graph.rows()[node] as usize));
            odds.fold(false, |is_reached, (weight, odds)| {
                *weight = odds.into();
                is_reached | (*weight > 0.0)
            })
        })
    }
}

impl<T: Number> Run<'_, T> {
    fn tables(&self) -> Result<Tables<T>> {
        let table = || Table::new(self.task.graph.node_count(), self.task.sets.len());
        let (diffusion, evidence, spare) = (table()?, table()?, table()?);
        Ok(Tables { diffusion, lossy: false, evidence, factors: Vec::new(), spare })
    }

    /// The features of the hidden seeds, each from a run that knew nothing of its fold.
    fn examples(&self, tables: &mut Tables<T>) -> Result<Option<Vec<Examples<T>>>> {
        let Task { effort, settings, .. } = self.task;
        // One small graph cannot keep several threads busy, and its tables cost little.
        let is_small = self.reserved.saturating_mul(effort.folds) < 1 << 27;
        let folds: Option<Vec<_>> = if effort.folds > 1 && is_small && settings.max_memory.is_none()
        {
            let fold = |fold| self.hold_out(fold, &mut self.tables()?);
            (0..effort.folds).into_par_iter().map(fold).collect::<Result<_>>()?
        } else {
            (0..effort.folds).map(|fold| self.hold_out(fold, tables)).collect::<Result<_>>()?
        };
        Ok(folds.map(|folds| folds.into_iter().flatten().collect()))
    }

    fn hold_out(&self, fold: usize, tables: &mut Tables<T>) -> Result<Option<Vec<Examples<T>>>> {
        let Task { folds, sets, effort, .. } = self.task;
        let Tables { diffusion, lossy, evidence, factors, spare } = tables;
        let (kept, hidden) = folds.split(sets, fold);
        let rows: Vec<usize> = hidden.iter().map(|seed| seed.0 as usize).collect();
        let shape = (rows.len().div_ceil(HEIGHT), sets.len(), FEATURES.len(), HEIGHT);
        let mut features = Array4::default(shape);
        let sink = &mut Sink::Record { rows: &rows, features: &mut features };

        *lossy = self.diffuse(&kept, diffusion, evidence)?;
        let Some(roles) = self.gather_evidence(&kept, evidence, diffusion, *lossy, sink)? else {
            return Ok(None);
        };
        *factors = self.vote(effort.vote_rounds, &roles, evidence, spare, sink)?;
        sink.take(self, LAST_VOTE, evidence, factors)?;

        let features = features.as_slice().expect("the array is row-major");
        let features = features.as_chunks().0.as_chunks().0.chunks(sets.len());
        let size = |seed: &(u32, usize)| self.neighbours.sizes[seed.0 as usize];
        let strips = features.zip(hidden.chunks(HEIGHT)).map(|(features, seeds)| Examples {
            features: features.to_vec(),
            classes: seeds.iter().map(|seed| seed.1).collect(),
            sizes: std::array::from_fn(|row| seeds.get(row).map(size).unwrap_or_default()),
        });
        Ok(Some(strips.collect()))
    }
}

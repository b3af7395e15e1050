//! The rule behind `length="auto"`: a softmax over evidence from walks of several lengths, whose
//! weights are fitted on seeds that were hidden from those walks.
//!
//! A *run* turns seed sets into features, one table of nodes × classes at a time: `evidence` has
//! the walks, and `votes` lets neighbours pass on what they conclude. The features go to a `Sink`.
//! A run with hidden seeds records them at those seeds, and `fit` finds the weights. The run with
//! all seeds adds each feature to the logits as it is made, so three tables serve any number of
//! features. `effort` says how long and how often to run.

mod effort;
mod evidence;
mod fit;
mod model;
mod neighbours;
mod number;
mod reached;
mod table;
mod votes;

pub use number::Number;

use ndarray::{Array2, Array3, Axis, concatenate};
use rayon::prelude::*;

use super::classify::check_priors;
use super::folds::Folds;
use super::verdict::Verdict;
use crate::error::Result;
use crate::graph::{Graph, reach};
use crate::kernel::{Plan, SeedSets, Settings, Tiling};
use crate::refuse;
use crate::runtime::{Job, memory};
use effort::Effort;
use fit::Examples;
use model::{Feature, Model, Sink};
use neighbours::Neighbours;
use table::Table;

/// Past this many steps, the far end of a path is below the range of f32.
const SINGLE_PRECISION_STEPS: usize = 64;

pub struct Blended<T> {
    pub verdict: Verdict<T>,
    pub tuning: Tuning,
}

/// What was chosen.
pub struct Tuning {
    pub lengths: Vec<usize>,
    pub diffusion_steps: usize,
    pub hidden_seeds: usize,
    /// In the order of `model::Feature`, and then one for each of `lengths`.
    pub weights: Vec<f64>,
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
    let reached = reached::hops_on_walks(graph, sets, job)?;
    let effort = Effort::new(graph, sets, &reached);
    let folds = Folds::deal(graph, sets, effort.parts, random_state);
    let shares = model::seed_shares(sets);
    let settings = Settings { tiling: Tiling::Widest, ..settings };
    let task = Task { graph, sets, priors, shares, reached, effort, folds, settings, job };
    if size_of::<O>() < size_of::<f64>()
        && Plan::<O>::suits(graph)
        && task.effort.diffusion_steps <= SINGLE_PRECISION_STEPS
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
    /// For each row, the hops from the nearest seed, or `NEVER` if no D-walk can visit it.
    reached: Vec<u32>,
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
    spare: [Table<T>; 2],
    /// Whether `diffusion` lost values to underflow.
    lossy: bool,
}

impl Task<'_> {
    /// Works in precision `T`, and returns None if that loses evidence.
    fn attempt<T: Number, O: Number>(&self) -> Result<Option<Blended<O>>> {
        let Self { graph, sets, effort, job, .. } = self;
        let (rows, classes) = (graph.node_count(), sets.len());
        let examples = effort.hidden_seeds(sets) * classes * Model::feature_count(effort);
        let reserved = Table::<T>::bytes(rows, classes)
            .saturating_mul(3)
            .saturating_add(Verdict::<T>::bytes(rows, 0) + rows * (8 + 4 * size_of::<T>()))
            .saturating_add(2 * examples * size_of::<f64>());
        // Refuses a job that cannot fit before any work is done.
        Plan::<T>::new(graph, sets, &effort.lengths, self.settings, reserved)?;
        job.expect((effort.steps() * classes.div_ceil(8)) as u64);

        let run = Run::<T> { task: self, neighbours: Neighbours::new(self), reserved };
        let mut tables = run.tables()?;
        let Some(examples) = run.examples(&mut tables)? else { return Ok(None) };
        let model = fit::fit(Model::start(effort, classes), &examples, sets, job)?;
        if !effort.reuses_fold {
            run.diffuse(sets, &mut tables)?;
        }
        let Tables { diffusion: mut evidence, spare: [mut scratch, mut logits], lossy } = tables;
        logits.assign(None);
        let mut rounds = effort.vote_rounds;
        if effort.reuses_fold {
            // The fold left its last vote in `scratch`.
            Sink::Apply { model: &model, logits: &mut logits }.take(
                &run,
                &scratch,
                Feature::LastVote,
            )?;
            rounds = 1;
        }
        let mut sink = Sink::Apply { model: &model, logits: &mut logits };
        if !run.observe(sets, &mut evidence, &mut scratch, lossy, rounds, &mut sink)? {
            return Ok(None);
        }
        drop(evidence);
        model.finish(&run, &mut logits)?;
        let tuning = Tuning {
            lengths: effort.lengths.clone(),
            diffusion_steps: effort.diffusion_steps,
            hidden_seeds: examples.classes.len(),
            weights: model.weights,
        };
        let verdict = self.decide(logits.reorder(graph.rows(), scratch, job)?)?;
        Ok(Some(Blended { verdict: verdict.round(), tuning }))
    }

    fn decide<T: Number>(&self, odds: Array2<T>) -> Result<Verdict<T>> {
        let Self { graph, sets, priors, job, .. } = *self;
        let steps = self.effort.diffusion_steps;
        Verdict::label(graph, sets, priors, steps, odds, job, |node, odds: &[T], weights| {
            weights.iter_mut().zip(odds).for_each(|(weight, &odds)| *weight = odds.into());
            self.reached[graph.rows()[node] as usize] != reach::NEVER
        })
    }
}

impl<T: Number> Run<'_, T> {
    fn tables(&self) -> Result<Tables<T>> {
        let table = || Table::new(self.task.graph.node_count(), self.task.sets.len());
        Ok(Tables { diffusion: table()?, spare: [table()?, table()?], lossy: false })
    }

    /// Hands the features to `sink`, starting from the diffusion in `evidence` and leaving the
    /// latest vote there. Returns false if underflow has spoilt one.
    fn observe(
        &self,
        sets: &SeedSets,
        evidence: &mut Table<T>,
        scratch: &mut Table<T>,
        lossy: bool,
        rounds: usize,
        sink: &mut Sink<T>,
    ) -> Result<bool> {
        if !self.add_betweenness(sets, evidence, sink)? {
            return Ok(false);
        }
        let Some(roles) = self.compare_classes(sets, evidence, lossy)? else { return Ok(false) };
        self.vote(rounds, &roles, evidence, scratch, sink)?;
        Ok(true)
    }

    /// The features of the hidden seeds, each from a run that knew nothing of its fold.
    fn examples(&self, tables: &mut Tables<T>) -> Result<Option<Examples>> {
        let Task { effort, settings, sets, .. } = self.task;
        // One small graph cannot keep several threads busy, and its tables cost little.
        let is_small = self.reserved.saturating_mul(rayon::current_num_threads()) < 1 << 27;
        let folds: Option<Vec<_>> = if effort.folds > 1 && is_small && settings.max_memory.is_none()
        {
            let fold = |fold| self.hold_out(fold, &mut self.tables()?);
            (0..effort.folds).into_par_iter().map(fold).collect::<Result<_>>()?
        } else {
            (0..effort.folds).map(|fold| self.hold_out(fold, tables)).collect::<Result<_>>()?
        };
        let Some(folds) = folds else { return Ok(None) };
        let none = Array3::zeros((0, sets.len(), Model::feature_count(effort)));
        let features: Vec<_> = folds.iter().map(|(_, features)| features).chain([&none]).collect();
        let features: Vec<_> = features.iter().map(|features| features.view()).collect();
        let hidden = || folds.iter().flat_map(|(hidden, _)| hidden);
        Ok(Some(Examples {
            features: concatenate(Axis(0), &features).expect("folds have the same features"),
            classes: hidden().map(|seed| seed.1).collect(),
            sizes: hidden().map(|seed| self.neighbours.sizes[seed.0 as usize].into()).collect(),
        }))
    }

    fn hold_out(&self, fold: usize, tables: &mut Tables<T>) -> Result<Option<HeldOut>> {
        let Task { folds, sets, effort, .. } = self.task;
        let (kept, hidden) = folds.split(sets, fold);
        self.diffuse(&kept, tables)?;
        let Tables { diffusion, spare: [evidence, scratch], lossy } = tables;
        evidence.assign(Some(diffusion));

        let shape = (hidden.len(), sets.len(), Model::feature_count(effort));
        let zeros = memory::zeros(shape.0 * shape.1 * shape.2)?;
        let mut features = Array3::from_shape_vec(shape, zeros).expect("the shape fits");
        let rows: Vec<usize> = hidden.iter().map(|seed| seed.0 as usize).collect();
        let mut sink = Sink::Record { rows: &rows, features: &mut features };
        let trusted =
            self.observe(&kept, evidence, scratch, *lossy, effort.vote_rounds, &mut sink)?;
        Ok(trusted.then_some((hidden, features)))
    }
}

/// The row and class of each hidden seed, and its features.
type HeldOut = (Vec<(u32, usize)>, Array3<f64>);

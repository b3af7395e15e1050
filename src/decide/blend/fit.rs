//! Fits the model to the hidden seeds: a softmax regression with a Gaussian prior, by Newton's
//! method.
//!
//! The prior is centred on the starting weights. It is wide along them, which only sets how sure
//! the answers are, and narrow in every other direction: the narrower, the fewer seeds a class has.

use fearless_simd::{Level, dispatch};
use ndarray::{Array1, Array2, ArrayView1, s};
use rayon::prelude::*;

use super::likelihood::{Examples, SHARED, Slope};
use super::model::Model;
use super::{Number, Task};
use crate::error::Result;
use crate::runtime::Job;

/// The prior's variances: of a factor on all the weights, of each weight, and of each class's terms.
const SCALE_VARIANCE: f64 = 0.3;
const WEIGHT_VARIANCE: f64 = 0.6;
const CLASS_VARIANCE: f64 = 0.4;
/// With this many seeds in a typical class, the last two variances are halved.
const HALF_TRUST: f64 = 15.0;
/// Hiding a seed weakens its own class, so among this many it counts for half, and among fewer for less.
const HALF_COUNT: f64 = 3.0;
/// With fewer seeds in a typical class, only the factor is kept, and within these bounds.
const FEW_SEEDS: f64 = 5.0;
const FACTOR_BOUNDS: (f64, f64) = (0.25, 2.5);
/// With more classes, they have no terms of their own: the cost is cubic in their number.
const MAX_OWN_TERMS: usize = 64;
const MAX_ITERATIONS: usize = 25;
/// A step that promises to gain less log-likelihood than this is the last.
const TOLERANCE: f64 = 0.05;
/// The pairs of a strip of seeds and a class that are worth another thread.
const STRIPS_PER_TASK: usize = 64;

pub fn fit<T: Number>(task: &Task, examples: &[Examples<T>]) -> Result<Model> {
    let Task { sets, shares, settings, job, .. } = task;
    let mut model = Model::start(sets.len());
    if examples.is_empty() {
        return Ok(model);
    }
    // The size of the class of a random seed.
    let typical: f64 = sets.iter().zip(shares).map(|(set, share)| set.len() as f64 * share).sum();
    let saturating = |half: f64| 1.0 / (1.0 + (half / typical).powi(2));
    let own = if sets.len() <= MAX_OWN_TERMS && typical >= FEW_SEEDS { sets.len() } else { 0 };

    let mut start = Array1::zeros(SHARED + 2 * own);
    start.slice_mut(s![..SHARED]).assign(&ArrayView1::from(&model.weights));
    let problem = Problem {
        examples,
        log_shares: shares.iter().map(|share| T::round_from(share.ln())).collect(),
        level: settings.level,
        example_weight: saturating(HALF_COUNT),
        precision: prior_precision(&start, saturating(HALF_TRUST)),
        start,
    };
    let best = problem.minimise(job)?;

    if typical < FEW_SEEDS {
        let factor = best.dot(&problem.start) / problem.start.dot(&problem.start);
        let factor = factor.clamp(FACTOR_BOUNDS.0, FACTOR_BOUNDS.1);
        model.weights.iter_mut().for_each(|weight| *weight *= factor);
    } else {
        model.weights = best.slice(s![..SHARED]).to_vec();
    }
    for class in 0..own {
        model.biases[class] = best[SHARED + 2 * class];
        model.slopes[class] = best[SHARED + 2 * class + 1];
    }
    Ok(model)
}

/// The inverse of the prior's covariance, by the Sherman–Morrison formula.
fn prior_precision(start: &Array1<f64>, trust: f64) -> Array2<f64> {
    let variance = |index| trust * if index < SHARED { WEIGHT_VARIANCE } else { CLASS_VARIANCE };
    let along = SCALE_VARIANCE / (variance(0) + SCALE_VARIANCE * start.dot(start));
    Array2::from_shape_fn((start.len(), start.len()), |(i, j)| {
        (f64::from(i == j) - along * start[i] * start[j]) / variance(i)
    })
}

struct Problem<'a, T> {
    examples: &'a [Examples<T>],
    log_shares: Vec<T>,
    level: Level,
    example_weight: f64,
    start: Array1<f64>,
    precision: Array2<f64>,
}

impl<T: Number> Problem<'_, T> {
    fn minimise(&self, job: &Job) -> Result<Array1<f64>> {
        let mut best = self.start.clone();
        let mut here = self.slope(&best, job)?;
        let mut step = solve(&here.hessian, &here.gradient);
        for _ in 0..MAX_ITERATIONS {
            let next = &best - &step;
            if step.dot(&here.gradient) < 2.0 * TOLERANCE {
                return Ok(next);
            }
            let there = self.slope(&next, job)?;
            if there.loss < here.loss {
                step = solve(&there.hessian, &there.gradient);
                (best, here) = (next, there);
            } else {
                step /= 4.0;
            }
        }
        Ok(best)
    }

    fn slope(&self, at: &Array1<f64>, job: &Job) -> Result<Slope> {
        let offset = at - &self.start;
        let gradient = self.precision.dot(&offset);
        let mut slope =
            Slope { loss: offset.dot(&gradient) / 2.0, gradient, hessian: self.precision.clone() };
        let at: Vec<T> = at.iter().copied().map(T::round_from).collect();
        let tasks = self.examples.par_chunks(STRIPS_PER_TASK.div_ceil(self.log_shares.len()));
        let parts = tasks.map(|strips| {
            let mut part = Slope::zero(at.len());
            dispatch!(self.level, _ => for strip in strips {
                strip.add_to(&mut part, &at, &self.log_shares);
            });
            job.check().map(|()| part)
        });
        for part in parts.collect::<Result<Vec<_>>>()? {
            slope.loss += self.example_weight * part.loss;
            slope.gradient.scaled_add(self.example_weight, &part.gradient);
            slope.hessian.scaled_add(self.example_weight, &part.hessian);
        }
        Ok(slope)
    }
}

/// Solves `matrix` · x = `right` by Cholesky's method, from a positive definite lower triangle.
fn solve(matrix: &Array2<f64>, right: &Array1<f64>) -> Array1<f64> {
    let dot = |a: &[f64], b: &[f64]| a.iter().zip(b).map(|(a, b)| a * b).sum::<f64>();
    let (mut factor, mut x) = (Vec::<Vec<f64>>::new(), right.to_vec());
    for i in 0..x.len() {
        let mut row = Vec::with_capacity(i + 1);
        for (j, earlier) in factor.iter().enumerate() {
            row.push((matrix[[i, j]] - dot(&row, earlier)) / earlier[j]);
        }
        row.push((matrix[[i, i]] - dot(&row, &row)).sqrt());
        x[i] = (x[i] - dot(&row, &x[..i])) / row[i];
        factor.push(row);
    }
    for (i, row) in factor.iter().enumerate().rev() {
        x[i] /= row[i];
        (0..i).for_each(|j| x[j] -= row[j] * x[i]);
    }
    x.into()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_fit_ends_where_no_small_change_lowers_the_loss() {
        let examples: Vec<_> =
            (0..6).map(crate::decide::blend::likelihood::tests::examples).collect();
        let start = Array1::from_shape_fn(SHARED + 6, |index| f64::from(index == 0));
        let problem = Problem {
            examples: &examples,
            log_shares: vec![-1.0, -2.0, -0.5],
            level: Level::new(),
            example_weight: 1.0,
            precision: prior_precision(&start, 1.0),
            start,
        };
        let job = Job::default();
        let best = problem.minimise(&job).unwrap();
        assert!(best[1] > 1.0 && best[0].abs() < 0.4, "only the second feature tells: {best}");
        let loss = |at: &Array1<f64>| problem.slope(at, &job).unwrap().loss;
        for (index, change) in (0..best.len()).flat_map(|index| [(index, 0.02), (index, -0.02)]) {
            let mut moved = best.clone();
            moved[index] += change;
            assert!(loss(&moved) > loss(&best));
        }
    }
}

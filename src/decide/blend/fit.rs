//! Fits the model to the hidden seeds: a softmax regression with a Gaussian prior, by Newton's
//! method.
//!
//! The prior is centred on the starting weights. It is wide along them, which only sets how sure
//! the answers are, and narrow in every other direction: the narrower, the fewer seeds a class has.

use ndarray::{Array1, Array2, Array3, ArrayView1, Axis, s};
use rayon::prelude::*;

use super::model::{Model, seed_shares};
use crate::error::Result;
use crate::kernel::SeedSets;
use crate::runtime::Job;

/// The prior's variances: of a factor on all the weights, of each weight, and of each class's terms.
const SCALE_VARIANCE: f64 = 0.3;
const WEIGHT_VARIANCE: f64 = 0.3;
const CLASS_VARIANCE: f64 = 0.1;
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
/// A class that is less likely than this adds nothing to the curvature.
const NEGLIGIBLE: f64 = 1e-4;
const EXAMPLES_PER_TASK: usize = 128;

/// The hidden seeds.
pub struct Examples {
    /// Seeds × classes × features.
    pub features: Array3<f64>,
    pub classes: Vec<usize>,
    pub sizes: Vec<f64>,
}

pub fn fit(mut model: Model, examples: &Examples, sets: &SeedSets, job: &Job) -> Result<Model> {
    if examples.classes.is_empty() {
        return Ok(model);
    }
    let shares = seed_shares(sets);
    // The size of the class of a random seed.
    let typical: f64 = sets.iter().zip(&shares).map(|(set, share)| set.len() as f64 * share).sum();
    let saturating = |half: f64| 1.0 / (1.0 + (half / typical).powi(2));
    let shared = model.weights.len();
    let own = if sets.len() <= MAX_OWN_TERMS && typical >= FEW_SEEDS { sets.len() } else { 0 };

    let mut start = Array1::zeros(shared + 2 * own);
    start.slice_mut(s![..shared]).assign(&ArrayView1::from(&model.weights));
    let problem = Problem {
        examples,
        log_shares: shares.iter().map(|share| share.ln()).collect(),
        own,
        example_weight: saturating(HALF_COUNT),
        precision: prior_precision(&start, shared, saturating(HALF_TRUST)),
        start,
    };
    let best = problem.minimise(job)?;

    if typical < FEW_SEEDS {
        let factor = best.dot(&problem.start) / problem.start.dot(&problem.start);
        let factor = factor.clamp(FACTOR_BOUNDS.0, FACTOR_BOUNDS.1);
        model.weights.iter_mut().for_each(|weight| *weight *= factor);
    } else {
        model.weights = best.slice(s![..shared]).to_vec();
    }
    for class in 0..own {
        model.biases[class] = best[shared + 2 * class];
        model.slopes[class] = best[shared + 2 * class + 1];
    }
    Ok(model)
}

/// The inverse of the prior's covariance, by the Sherman–Morrison formula.
fn prior_precision(start: &Array1<f64>, shared: usize, trust: f64) -> Array2<f64> {
    let variance = |index| trust * if index < shared { WEIGHT_VARIANCE } else { CLASS_VARIANCE };
    let along = SCALE_VARIANCE / (variance(0) + SCALE_VARIANCE * start.dot(start));
    Array2::from_shape_fn((start.len(), start.len()), |(i, j)| {
        (f64::from(i == j) - along * start[i] * start[j]) / variance(i)
    })
}

/// The parameters are the shared weights, then a bias and a slope for each of `own` classes.
struct Problem<'a> {
    examples: &'a Examples,
    log_shares: Vec<f64>,
    own: usize,
    example_weight: f64,
    start: Array1<f64>,
    precision: Array2<f64>,
}

/// The loss at some parameters, with its derivatives. Only the lower triangle of `hessian` counts.
struct Slope {
    loss: f64,
    gradient: Array1<f64>,
    hessian: Array2<f64>,
}

impl Problem<'_> {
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
        let indices: Vec<usize> = (0..self.examples.classes.len()).collect();
        let tasks = indices.par_chunks(EXAMPLES_PER_TASK);
        let parts = tasks.map(|indices| job.check().map(|()| self.likelihood(at, indices)));
        for part in parts.collect::<Result<Vec<_>>>()? {
            slope.loss += self.example_weight * part.loss;
            slope.gradient.scaled_add(self.example_weight, &part.gradient);
            slope.hessian.scaled_add(self.example_weight, &part.hessian);
        }
        Ok(slope)
    }

    /// Minus the log-likelihood of some examples. With x a class's features, and means taken over
    /// the model's probabilities, each adds mean(x) - x(truth) and mean(x xᵀ) - mean(x) mean(x)ᵀ.
    fn likelihood(&self, at: &Array1<f64>, indices: &[usize]) -> Slope {
        let Examples { features, classes, sizes } = self.examples;
        let (count, shared) = (at.len(), features.len_of(Axis(2)));
        let (mut loss, mut gradient, mut hessian) =
            (0.0, Array1::zeros(count), vec![0.0; count * count]);
        let (mut odds, mut mean) = (self.log_shares.clone(), vec![0.0; count]);
        let at = at.as_slice().expect("parameters are contiguous");
        for &index in indices {
            let values =
                features.index_axis(Axis(0), index).to_slice().expect("features are row-major");
            let own_values = [1.0, sizes[index]];
            // Each feature of a class, with the index of its parameter.
            let terms = |class: usize| {
                let own =
                    (shared + 2 * class..).zip(&own_values[..if class < self.own { 2 } else { 0 }]);
                values[class * shared..][..shared].iter().enumerate().chain(own)
            };
            for (class, logit) in odds.iter_mut().enumerate() {
                *logit = terms(class).fold(self.log_shares[class], |sum, (i, x)| sum + at[i] * x);
            }
            let largest = odds.iter().copied().fold(f64::MIN, f64::max);
            loss += largest - odds[classes[index]];
            odds.iter_mut().for_each(|logit| *logit = (*logit - largest).exp());
            let total: f64 = odds.iter().sum();
            loss += total.ln();

            terms(classes[index]).for_each(|(i, x)| gradient[i] -= x);
            mean.fill(0.0);
            for (class, odds) in odds.iter().enumerate() {
                let probability = odds / total;
                terms(class).for_each(|(i, x)| gradient[i] += probability * x);
                if probability < NEGLIGIBLE {
                    continue;
                }
                terms(class).for_each(|(i, x)| {
                    mean[i] += probability * x;
                    let row = &mut hessian[i * count..][..count];
                    terms(class).for_each(|(j, y)| row[j] += probability * x * y);
                });
            }
            for (i, &x) in mean.iter().enumerate().filter(|(_, x)| **x != 0.0) {
                let row = &mut hessian[i * count..][..=i];
                row.iter_mut().zip(&mean).for_each(|(entry, y)| *entry -= x * y);
            }
        }
        let hessian = Array2::from_shape_vec((count, count), hessian).expect("it is square");
        Slope { loss, gradient, hessian }
    }
}

/// Solves `matrix` · x = `right` by Cholesky's method, from a positive definite lower triangle.
fn solve(matrix: &Array2<f64>, right: &Array1<f64>) -> Array1<f64> {
    let (mut factor, mut x) = (matrix.clone(), right.clone());
    for i in 0..x.len() {
        for j in 0..=i {
            let rest = factor[[i, j]] - factor.slice(s![i, ..j]).dot(&factor.slice(s![j, ..j]));
            factor[[i, j]] = if i == j { rest.sqrt() } else { rest / factor[[j, j]] };
        }
        x[i] = (x[i] - factor.slice(s![i, ..i]).dot(&x.slice(s![..i]))) / factor[[i, i]];
    }
    for i in (0..x.len()).rev() {
        x[i] = (x[i] - factor.slice(s![i + 1.., i]).dot(&x.slice(s![i + 1..]))) / factor[[i, i]];
    }
    x
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_fit_ends_where_no_small_change_lowers_the_loss() {
        let wave = |number: usize| (number as f64 * 12.9898).sin();
        let classes: Vec<usize> = (0..300).map(|seed| seed % 3).collect();
        let features = Array3::from_shape_fn((300, 3, 2), |(seed, class, feature)| {
            f64::from(class == classes[seed] && feature == 1)
                + wave((seed * 6 + class * 2 + feature).pow(2))
        });
        let examples = Examples { features, classes, sizes: (0..300).map(wave).collect() };
        let start = Array1::from(vec![1.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0]);
        let problem = Problem {
            examples: &examples,
            log_shares: vec![-1.0, -2.0, -0.5],
            own: 3,
            example_weight: 1.0,
            precision: prior_precision(&start, 2, 1.0),
            start,
        };
        let job = Job::default();
        let best = problem.minimise(&job).unwrap();
        assert!(best[1] > 1.0 && best[0].abs() < 0.4, "only the second feature tells: {best}");
        let loss = |at: &Array1<f64>| problem.slope(at, &job).unwrap().loss;
        for (index, change) in (0..8).flat_map(|index| [(index, 0.02), (index, -0.02)]) {
            let mut moved = best.clone();
            moved[index] += change;
            assert!(loss(&moved) > loss(&best));
        }
    }
}

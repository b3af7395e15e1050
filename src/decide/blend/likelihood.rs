//! How badly some parameters explain the hidden seeds, with the first two derivatives.
//!
//! The parameters are the shared weights, and then a bias and a slope for each of `own` classes.
//! With p a class's probability and x̃ its features less their mean over the classes by p, a seed
//! adds -x̃(its class) to the gradient and Σ p x̃ x̃ᵀ to the Hessian.

use ndarray::{Array1, Array2};

use super::Number;
use super::model::{FEATURES, to_odds};
use crate::kernel::strips::{HEIGHT, Strip, each_row, sum_rows};

pub const SHARED: usize = FEATURES.len();

/// Up to a strip of hidden seeds.
pub struct Examples<T> {
    /// For each class.
    pub features: Vec<[Strip<T>; SHARED]>,
    pub classes: Vec<usize>,
    pub sizes: Strip<T>,
}

/// The loss at some parameters, with its derivatives. Only the lower triangle of `hessian` counts.
pub struct Slope {
    pub loss: f64,
    pub gradient: Array1<f64>,
    pub hessian: Array2<f64>,
}

impl Slope {
    pub fn zero(count: usize) -> Self {
        Self { loss: 0.0, gradient: Array1::zeros(count), hessian: Array2::zeros((count, count)) }
    }
}

impl<T: Number> Examples<T> {
    /// Adds minus the log-likelihood of these seeds, for logits that start from `log_shares`.
    #[inline(always)]
    pub fn add_to(&self, slope: &mut Slope, at: &[T], log_shares: &[T]) {
        let (weights, (own_terms, _)) = (&at[..SHARED], at[SHARED..].as_chunks::<2>());
        let zeros = [T::default(); HEIGHT];
        let mut chances = vec![zeros; log_shares.len()];
        for (class, (logits, features)) in chances.iter_mut().zip(&self.features).enumerate() {
            let [bias, slope] = own_terms.get(class).copied().unwrap_or_default();
            each_row(|row| logits[row] = log_shares[class] + bias + slope * self.sizes[row]);
            for (feature, &weight) in features.iter().zip(weights) {
                each_row(|row| logits[row] += weight * feature[row]);
            }
        }
        let truths = self.classes.iter().enumerate();
        let true_logits: f64 = truths.clone().map(|(row, &class)| chances[class][row].into()).sum();
        let (best, totals) = to_odds(&mut chances);
        let mut scales = zeros;
        for row in 0..self.classes.len() {
            slope.loss += (best[row] + totals[row].ln()).into();
            scales[row] = T::round_from(1.0) / totals[row];
        }
        slope.loss -= true_logits;

        let mut means = [zeros; SHARED];
        for (chances, features) in chances.iter_mut().zip(&self.features) {
            each_row(|row| chances[row] *= scales[row]);
            for (mean, feature) in means.iter_mut().zip(features) {
                each_row(|row| mean[row] += chances[row] * feature[row]);
            }
        }
        for (row, &class) in truths {
            for (index, (mean, feature)) in means.iter().zip(&self.features[class]).enumerate() {
                slope.gradient[index] += (mean[row] - feature[row]).into();
            }
            if class < own_terms.len() {
                slope.gradient[SHARED + 2 * class] -= 1.0;
                slope.gradient[SHARED + 2 * class + 1] -= self.sizes[row].into();
            }
        }
        for (class, chances) in chances.iter().enumerate() {
            self.add_shared(slope, class, chances, &means, class < own_terms.len());
        }
        self.add_own(slope, &chances[..own_terms.len()]);
    }

    /// One class's part of the Hessian's columns for the shared weights.
    #[inline(always)]
    fn add_shared(
        &self,
        slope: &mut Slope,
        class: usize,
        chances: &Strip<T>,
        means: &[Strip<T>; SHARED],
        has_own: bool,
    ) {
        let (mut centred, mut weighted) = (self.features[class], *chances);
        for i in 0..SHARED {
            each_row(|row| centred[i][row] -= means[i][row]);
            each_row(|row| weighted[row] = chances[row] * centred[i][row]);
            for (j, other) in centred[..=i].iter().enumerate() {
                slope.hessian[[i, j]] += dot(&weighted, other);
            }
            if has_own {
                slope.hessian[[SHARED + 2 * class, i]] += sum_rows(|row| weighted[row]).into();
                slope.hessian[[SHARED + 2 * class + 1, i]] += dot(&weighted, &self.sizes);
            }
        }
    }

    /// The derivatives by the classes' own terms alone.
    #[inline(always)]
    fn add_own(&self, slope: &mut Slope, chances: &[Strip<T>]) {
        for (class, own) in chances.iter().enumerate() {
            let i = SHARED + 2 * class;
            slope.gradient[i] += sum_rows(|row| own[row]).into();
            slope.gradient[i + 1] += dot(own, &self.sizes);
            for (other, others) in chances[..=class].iter().enumerate() {
                let (j, same) = (SHARED + 2 * other, T::round_from(f64::from(other == class)));
                let (mut plain, mut sized) = (*own, self.sizes);
                each_row(|row| plain[row] *= same - others[row]);
                each_row(|row| sized[row] *= plain[row]);
                let mixed: f64 = sum_rows(|row| sized[row]).into();
                slope.hessian[[i, j]] += sum_rows(|row| plain[row]).into();
                slope.hessian[[i, j + 1]] += mixed;
                slope.hessian[[i + 1, j]] += mixed;
                slope.hessian[[i + 1, j + 1]] += dot(&sized, &self.sizes);
            }
        }
    }
}

#[inline(always)]
fn dot<T: Number>(a: &Strip<T>, b: &Strip<T>) -> f64 {
    sum_rows(|row| a[row] * b[row]).into()
}

#[cfg(test)]
pub mod tests {
    use super::*;

    /// Fifty seeds of three classes. Only the second feature tells them apart.
    pub fn examples(salt: usize) -> Examples<f64> {
        let wave = |number: usize| ((number * 7 + salt).pow(2) as f64 * 12.9898).sin();
        let feature = |class: usize, feature: usize| {
            std::array::from_fn(|seed| {
                f64::from(class == seed % 3 && feature == 1)
                    + wave((seed * 3 + class) * 8 + feature)
            })
        };
        Examples {
            features: (0..3).map(|class| std::array::from_fn(|at| feature(class, at))).collect(),
            classes: (0..50).map(|seed| seed % 3).collect(),
            sizes: std::array::from_fn(wave),
        }
    }

    #[test]
    fn the_derivatives_match_small_changes() {
        const CHANGE: f64 = 1e-6;
        let slope_at = |at: &[f64]| {
            let mut slope = Slope::zero(at.len());
            examples(0).add_to(&mut slope, at, &[-1.0, -2.0, -0.5]);
            slope
        };
        let at: Vec<f64> = (0..SHARED + 6).map(|index| (index as f64).cos() / 2.0).collect();
        let here = slope_at(&at);
        for i in 0..at.len() {
            let mut moved = at.clone();
            moved[i] += CHANGE;
            let there = slope_at(&moved);
            assert!(((there.loss - here.loss) / CHANGE - here.gradient[i]).abs() < 1e-3);
            for j in 0..=i {
                let change = (there.gradient[j] - here.gradient[j]) / CHANGE;
                assert!((change - here.hessian[[i, j]]).abs() < 1e-3, "{i}, {j}");
            }
        }
    }
}

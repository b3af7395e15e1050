//! Takes one tile of seed sets through its layers, and returns Σ_t forward_t · backward_(L-t).
//!
//! The two directions meet in the middle. The first half of the layers is stored. Each layer t of
//! the second half is multiplied with layer L - t as it is made, and takes that one's place, so L
//! steps need L / 2 layers. Where even those do not fit, `storage` says which to make again.

use super::lanes::Real;
use super::layers::{Layer, Layers};
use super::plane::Plane;
use super::storage::Storage;
use crate::error::Result;
use crate::runtime::Job;

/// Calls `report(layers, length, visits, returned)` at each of the ascending `lengths`.
pub fn run<'a, T: Real>(
    layers: &mut Layers<'a, T>,
    lengths: &[usize],
    storage: Storage,
    job: &Job,
    mut report: impl FnMut(&Layers<'a, T>, usize, &Plane<'a, T>, Vec<f64>) -> Result<()>,
) -> Result<()> {
    let mut finish = |layers: &mut Layers<'a, T>, length, mut visits, returned| {
        layers.tile.erase(std::slice::from_mut(&mut visits));
        report(layers, length, &visits, returned)?;
        layers.release([visits]);
        Result::Ok(())
    };
    let longest = lengths[lengths.len() - 1];

    let mut stored = Vec::new();
    for step in 1..=storage.middle {
        let returned =
            extend(layers, &mut stored, |step| storage.keeps(step), lengths.contains(&step))?;
        if let Some(returned) = returned {
            let visits = meet_stored(layers, &stored, step)?;
            finish(layers, step, visits, returned)?;
        }
        job.advance(1);
    }

    let mut visits = meet_stored(layers, &stored, longest)?;
    let mut layer = stored.pop().expect("the middle layer is stored");
    for step in storage.middle + 1..longest {
        let early = take(layers, &mut stored, longest - step)?;
        let mut next = layers.consume(&layer, early, &mut visits)?;
        layers.tile.mask(&mut next.planes);
        layers.release(std::mem::replace(&mut layer, next).planes);
        job.advance(1);
    }
    layers.release(stored.into_iter().flat_map(|layer| layer.planes));
    let last = layers.close(&layer)?;
    let returned = layers.tile.returned(&last.planes);
    layers.release(layer.planes.into_iter().chain(last.planes));
    job.advance(1);
    finish(layers, longest, visits, returned)
}

/// Stores the next layer, and lets the one before go unless it is kept. Returns Z if asked.
fn extend<'a, T: Real>(
    layers: &mut Layers<'a, T>,
    stored: &mut Vec<Layer<'a, T>>,
    keeps: impl Fn(usize) -> bool,
    wants_returned: bool,
) -> Result<Option<Vec<f64>>> {
    let previous = stored.pop().unwrap_or_else(|| layers.start());
    let mut next = layers.grow(&previous)?;
    let returned = wants_returned.then(|| layers.tile.returned(&next.planes));
    layers.tile.mask(&mut next.planes);
    if keeps(previous.step) {
        stored.push(previous)
    } else {
        layers.release(previous.planes)
    }
    stored.push(next);
    Ok(returned)
}

/// Takes out the layer of this step, making it again if need be. Later ones are dropped.
fn take<'a, T: Real>(
    layers: &mut Layers<'a, T>,
    stored: &mut Vec<Layer<'a, T>>,
    step: usize,
) -> Result<Layer<'a, T>> {
    loop {
        match stored.pop_if(|layer| layer.step >= step) {
            Some(layer) if layer.step == step => return Ok(layer),
            Some(layer) => layers.release(layer.planes),
            None => drop(extend(layers, stored, |step| step > 0, false)?),
        }
    }
}

/// The terms of the sum for `length` whose two layers are both stored, from the middle outwards.
fn meet_stored<'a, T: Real>(
    layers: &mut Layers<'a, T>,
    stored: &[Layer<'a, T>],
    length: usize,
) -> Result<Plane<'a, T>> {
    let latest = stored[stored.len() - 1].step;
    let at = |step: usize| &stored[stored.len() - 1 - (latest - step)];
    let steps = length.div_ceil(2)..=latest.min(length - 1);
    layers.meet(&steps.map(|step| (at(step), at(length - step))).collect::<Vec<_>>())
}

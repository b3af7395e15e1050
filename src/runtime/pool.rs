//! Our own thread pools. Rayon's global pool would hang in a forked child, which has no threads.

use std::sync::Mutex;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use rayon::{ThreadPool, ThreadPoolBuilder};

use crate::error::Result;
use crate::limits::MAX_THREADS;
use crate::refuse;

/// The last pool used, with the process that started its threads.
static IDLE: Mutex<Option<(u32, ThreadPool)>> = Mutex::new(None);

/// Lends `use_pool` a pool that no other call is using.
pub fn borrow<T>(threads: Option<usize>, use_pool: impl FnOnce(&ThreadPool) -> T) -> Result<T> {
    let threads = threads.unwrap_or_else(cores);
    if !(1..=MAX_THREADS).contains(&threads) {
        refuse!("threads must be from 1 to {MAX_THREADS}, not {threads}");
    }
    let pool = match swap_idle(None) {
        Some(pool) if pool.current_num_threads() == threads => pool,
        _ => {
            ThreadPoolBuilder::new().num_threads(threads).build().map_err(std::io::Error::other)?
        }
    };
    let outcome = use_pool(&pool);
    swap_idle(Some(pool));
    Ok(outcome)
}

fn swap_idle(pool: Option<ThreadPool>) -> Option<ThreadPool> {
    let process = std::process::id();
    // Never wait: a fork may have copied the lock while another thread held it.
    let mut idle = IDLE.try_lock().ok()?;
    let (owner, previous) = std::mem::replace(&mut *idle, pool.map(|pool| (process, pool)))?;
    if owner != process {
        // Dropping it would signal threads that exist only in the parent.
        std::mem::forget(previous);
        return None;
    }
    Some(previous)
}

/// Cached, since asking reads cgroup files and would dominate a small call.
fn cores() -> usize {
    static CORES: AtomicUsize = AtomicUsize::new(0);
    if CORES.load(Relaxed) == 0 {
        let cores = std::thread::available_parallelism().map_or(1, usize::from);
        CORES.store(cores.min(MAX_THREADS), Relaxed);
    }
    CORES.load(Relaxed)
}

//! The members of a zip archive, such as an `.npz` file, checked and inflated in parallel.

use std::io::Read;

use flate2::{Crc, bufread::DeflateDecoder};
use rayon::prelude::*;

use crate::error::Result;
use crate::refuse;
use crate::runtime::{Job, memory};

const TASK_BYTES: usize = 1 << 22;
/// Deflate cannot shrink anything further.
const BEST_RATIO: usize = 1032;

/// A member's bytes, and what the archive's directory claims about them.
pub struct Member<'a> {
    pub bytes: &'a [u8],
    pub is_deflated: bool,
    pub size: usize,
    pub crc: u32,
}

/// Each deflated member's contents. For a stored one None, since its bytes are its contents.
pub fn unpack(members: &[Member], job: &Job) -> Result<Vec<Option<Vec<u8>>>> {
    let possible = |member: &Member| match member.is_deflated {
        true => member.size / BEST_RATIO <= member.bytes.len(),
        false => member.size == member.bytes.len(),
    };
    if !members.iter().all(possible) {
        refuse!("the file is damaged: an array is shorter than it claims to be");
    }
    let inflated = members.iter().filter(|member| member.is_deflated).map(|member| member.size);
    memory::require(inflated.sum(), None, "unpacking the file")?;
    let unpack_one = |member: &Member| {
        let inflated = member.is_deflated.then(|| inflate(member, job)).transpose()?;
        if checksum(inflated.as_deref().unwrap_or(member.bytes), job)? != member.crc {
            refuse!("the file is damaged: an array does not match its checksum");
        }
        Ok(inflated)
    };
    members.par_iter().with_max_len(1).map(unpack_one).collect()
}

fn inflate(member: &Member, job: &Job) -> Result<Vec<u8>> {
    let (mut contents, mut decoder) =
        (memory::zeros(member.size)?, DeflateDecoder::new(member.bytes));
    for part in contents.chunks_mut(TASK_BYTES) {
        job.check()?;
        if decoder.read_exact(part).is_err() {
            refuse!("the file is damaged: an array does not decompress");
        }
    }
    Ok(contents)
}

fn checksum(bytes: &[u8], job: &Job) -> Result<u32> {
    let of_part = |part| {
        let mut crc = Crc::new();
        crc.update(part);
        job.check().map(|()| crc)
    };
    let join = |mut first: Crc, second: Crc| {
        first.combine(&second);
        first
    };
    let parts = bytes.par_chunks(TASK_BYTES).map(of_part).collect::<Result<Vec<_>>>()?;
    Ok(parts.into_iter().fold(Crc::new(), join).sum())
}

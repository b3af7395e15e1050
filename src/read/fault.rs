//! An error on a line. Blocks are parsed before it is known how many lines come before them.

use crate::error::Error;

#[derive(Clone, Debug)]
pub struct Fault {
    /// Counted from 1 at the start of the block.
    pub line: u64,
    pub message: String,
}

impl Fault {
    pub fn at(text: &[u8], offset: usize, message: String) -> Self {
        Self { line: 1 + count_line_ends(&text[..offset]), message }
    }

    pub fn after(self, lines_before: u64) -> Error {
        Error::Input(format!("line {}: {}", lines_before + self.line, self.message))
    }
}

impl From<Fault> for Error {
    fn from(fault: Fault) -> Self {
        fault.after(0)
    }
}

pub fn count_line_ends(text: &[u8]) -> u64 {
    let is_half_of_crlf = |at: usize| text[at..].starts_with(b"\r\n");
    memchr::memchr2_iter(b'\n', b'\r', text).filter(|&at| !is_half_of_crlf(at)).count() as u64
}

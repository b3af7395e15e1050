//! Text as a cell that any reader gets back whole.

use crate::escape::needs_escape;

/// The text, in quotes and escaped if need be.
pub fn as_cell(text: &[u8], escape: bool) -> Vec<u8> {
    // Unquoted, these would read as a missing value, a comment, padding (also no-break
    // spaces) or a byte-order mark.
    let quoted = matches!(text, [] | [b'#' | b'%' | b' ', ..] | [.., b' '])
        || matches!(text, [0xc2, 0xa0, ..] | [.., 0xc2, 0xa0] | [0xef, 0xbb, 0xbf, ..])
        || has_cell_end(text);
    let mut cell = Vec::with_capacity(text.len() + 3);
    cell.extend(quoted.then_some(b'"'));
    cell.extend((escape && needs_escape(text)).then_some(b'\''));
    for part in text.split_inclusive(|&byte| byte == b'"') {
        cell.extend_from_slice(part);
        cell.extend(part.ends_with(b"\"").then_some(b'"'));
    }
    cell.extend(quoted.then_some(b'"'));
    cell
}

/// A quick test that passes most ids, and no text without a cell end that `as_cell` would change.
#[inline(always)]
pub fn has_plain_edges(text: &[u8]) -> bool {
    text.first()
        .is_some_and(|&first| first.is_ascii_alphanumeric() || (0xc3..0xef).contains(&first))
        && text.last().is_some_and(|last| ![b' ', 0xa0].contains(last))
}

/// Whether it has a byte that some reader would take for the end of a cell, whatever its separator.
pub fn has_cell_end(text: &[u8]) -> bool {
    memchr::memchr3(b',', b';', b'\t', text).or(memchr::memchr3(b'"', b'\r', b'\n', text)).is_some()
}

//! One cell as text.

use crate::escape::needs_escape;

/// Bytes that some reader would take for the end of a cell, whichever separator it assumes.
const ENDS_CELL: [bool; 256] = {
    let (mut table, mut rest): (_, &[u8]) = ([false; 256], b",;\t\"\r\n");
    while let [byte, others @ ..] = rest {
        (table[*byte as usize], rest) = (true, others);
    }
    table
};

#[inline]
pub fn push_text(out: &mut Vec<u8>, text: &[u8], escape: bool) {
    // Unquoted, these would read as a missing value, a comment, padding (also no-break
    // spaces) or a byte-order mark.
    let quoted = matches!(text, [] | [b'#' | b'%' | b' ', ..] | [.., b' '])
        || matches!(text, [0xc2, 0xa0, ..] | [.., 0xc2, 0xa0] | [0xef, 0xbb, 0xbf, ..])
        || text.iter().fold(false, |found, &byte| found | ENDS_CELL[usize::from(byte)]);
    if quoted {
        out.push(b'"');
    }
    if escape && needs_escape(text) {
        out.push(b'\'');
    }
    if !quoted {
        return out.extend_from_slice(text);
    }
    for &byte in text {
        out.extend(std::iter::repeat_n(byte, if byte == b'"' { 2 } else { 1 }));
    }
    out.push(b'"');
}

#[inline]
pub fn push_integer(out: &mut Vec<u8>, number: impl itoa::Integer) {
    out.extend_from_slice(itoa::Buffer::new().format(number).as_bytes());
}

/// The shortest text that reads back as the same number. NaN is an empty cell.
#[inline]
pub fn push_float(out: &mut Vec<u8>, number: impl zmij::Float + num_traits::Float) {
    if number.is_zero() {
        // Most scores of a short walk.
        out.extend_from_slice(b"0.0");
    } else if !number.is_nan() {
        out.extend_from_slice(zmij::Buffer::new().format(number).as_bytes());
    }
}

//! Keeps a spreadsheet from running a cell as a formula, in a way that our readers can undo.
//!
//! A cell that starts with `=`, `+`, `-`, `@`, a tab or a carriage return, and is not a plain
//! number, is written with a leading `'`. So is one that only looks escaped already, such as `'=1`.

/// Whether a writer must put `'` before this cell.
pub fn needs_escape(cell: &[u8]) -> bool {
    let bare = &cell[cell.iter().take_while(|&&byte| byte == b'\'').count()..];
    match bare {
        [b'=' | b'@' | b'\t' | b'\r', ..] => true,
        [b'+' | b'-', number @ ..] => !is_unsigned_number(number),
        _ => false,
    }
}

/// The cell as it was before a writer escaped it.
#[inline]
pub fn unescape(cell: &[u8]) -> &[u8] {
    match cell {
        [b'\'', rest @ ..] if needs_escape(rest) => rest,
        _ => cell,
    }
}

fn is_unsigned_number(text: &[u8]) -> bool {
    // The first byte rules out a second sign, `inf` and `nan`.
    matches!(text, [b'0'..=b'9' | b'.', ..]) && fast_float2::parse::<f64, _>(text).is_ok()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn formulas_are_escaped_and_come_back() {
        for cell in ["=1+1", "+x", "-", "-1+1", "--1", "-inf", "@a", "\tx", "\rx", "'=1", "''-x"] {
            assert!(needs_escape(cell.as_bytes()), "{cell}");
            assert_eq!(unescape(format!("'{cell}").as_bytes()), cell.as_bytes());
        }
    }

    #[test]
    fn other_cells_are_left_alone() {
        for cell in ["", "a=b", "-1", "+1.5", "-.5e-3", "'", "'tis", "'-1"] {
            assert!(!needs_escape(cell.as_bytes()), "{cell}");
            assert_eq!(unescape(cell.as_bytes()), cell.as_bytes());
        }
    }
}

//! The text reader on jumbled input, in blocks of every size.

mod reader_checks;

use reader_checks::check;

#[test]
fn the_ends_of_blocks_change_nothing() {
    const CELLS: [&str; 16] = [
        "a",
        "b",
        "7",
        "007",
        "1.5",
        "é",
        "#x",
        "# x",
        "'=1",
        " c ",
        "\"q\"",
        "\"two\nlines\"",
        "\"a\"\"\r\n,\"",
        "an id longer than a slot",
        "\"",
        "",
    ];
    let mut state = 1u64;
    let mut draw = |bound: usize| {
        state = state.wrapping_mul(6364136223846793005).wrapping_add(1442695040888963407);
        (state >> 33) as usize % bound
    };
    let mut accepted = 0;
    for _ in 0..1500 {
        let (separator, mut text) = ([",", ";", "\t", " "][draw(4)], String::new());
        for _ in 0..1 + draw(8) {
            let line_end = ["\n", "\r\n", "\r", "\n\n"][draw(4)];
            text.extend([CELLS[draw(14)], separator, CELLS[draw(16)], line_end]);
        }
        accepted += usize::from(check(text.as_bytes(), draw(4) as u8, 1 + draw(20)));
    }
    assert!(accepted > 300, "only {accepted} texts were accepted");
}

/// Found by the fuzzer: half a character at the end was an id's end or an error, by block size.
#[test]
fn cut_off_utf16_is_refused() {
    for block_bytes in 1..9 {
        assert!(!check(b"\xff\xfea\0,\0b\0c", 0, block_bytes));
        assert!(check(b"\xff\xfea\0,\0\x0e\xe7", 0, block_bytes));
    }
}

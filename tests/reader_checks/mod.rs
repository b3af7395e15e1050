//! What must hold for any bytes at all. The fuzzer and `reader.rs` both run it.

use std::collections::HashSet;

use dwalks::graph::edges::to_csr;
use dwalks::ids::Texts;
use dwalks::read::columns::Picks;
use dwalks::read::{PairFormat, Source, TextOptions, read_edges, read_pairs};
use dwalks::runtime::Job;

/// Reading gives an error or a sound result, and the same wherever the blocks end. The bits of
/// `choices` set the options. Returns whether the text was accepted.
pub fn check(text: &[u8], choices: u8, block_bytes: usize) -> bool {
    let pick = |name: &str| Some(name.to_string());
    let mut options = TextOptions::default();
    match choices >> 2 & 15 {
        1 => options.header = Some(true),
        2 => options.header = Some(false),
        3 => options.separator = pick(","),
        4 => options.separator = pick(" "),
        5 => options.decimal = Some(','),
        6 => options.encoding = pick("shift_jis"),
        7 => options.picks.weight = pick("none"),
        8 => options.picks.weight = pick("3"),
        9 => options.picks.first = pick("2"),
        10 => options.picks.second = pick("label"),
        11 => options.picks = Picks { first: pick("3"), second: pick("1"), weight: pick("w") },
        _ => {}
    }
    let in_pieces = TextOptions { block_bytes: Some(block_bytes), ..options.clone() };
    let read = |options| match choices & 3 {
        0 | 1 => edges(text, options),
        2 => pairs(text, PairFormat::Labels, options),
        _ => pairs(text, if choices < 128 { PairFormat::Sets } else { PairFormat::Gmt }, options),
    };
    let whole = read(&options);
    assert_eq!(whole, read(&in_pieces), "{:?}", String::from_utf8_lossy(text));
    whole.is_some()
}

fn edges(text: &[u8], options: &TextOptions) -> Option<String> {
    let job = Job::default();
    let file = read_edges(Source::Bytes(text.into()), options, &job).ok()?;
    // A few bytes of Matrix Market can ask for millions of nodes.
    if file.ids.len() > 10_000 {
        return Some(file.ids.len().to_string());
    }
    check_ids(&file.ids, file.list.sources.iter().chain(&file.list.targets));
    assert!(file.ids.iter().all(|id| !id.is_empty()));
    assert!(file.list.weights.iter().flatten().all(|weight| weight.is_finite() && *weight >= 0.0));
    let csr = to_csr(file.ids.len(), file.list, false, &job).unwrap();
    assert!(csr.is_symmetric());
    Some(format!("{:?} {csr:?} {}", file.ids, file.description))
}

fn pairs(text: &[u8], format: PairFormat, options: &TextOptions) -> Option<String> {
    let file = read_pairs(Source::Bytes(text.into()), format, options, &Job::default()).ok()?;
    check_ids(&file.nodes, file.node_codes.iter());
    check_ids(&file.classes, file.class_codes.iter());
    assert!(file.lines.is_sorted());
    assert_eq!([file.node_codes.len(), file.class_codes.len()], [file.lines.len(); 2]);
    Some(format!("{:?}", (file.nodes, file.classes, file.node_codes, file.class_codes, file.lines)))
}

fn check_ids<'a>(ids: &Texts, mut codes: impl Iterator<Item = &'a u32>) {
    assert!(codes.all(|&code| (code as usize) < ids.len()));
    assert!(ids.iter().all(|id| str::from_utf8(id).is_ok()));
    assert_eq!(ids.iter().collect::<HashSet<_>>().len(), ids.len());
}

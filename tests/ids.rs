//! The table of ids.

use dwalks::ids::{ABSENT, Lookup, TextIds, Texts};

#[test]
fn ids_of_every_length_keep_their_first_position() {
    let mut names: Vec<String> = (0..40).map(|len| "0".repeat(len)).collect();
    names.extend((1..5000).map(|number| format!("{number:0width$}", width = number % 23)));
    let names: Vec<_> = names.iter().map(String::as_bytes).collect();
    let (mut ids, mut found) = (TextIds::default(), Lookup::default());
    ids.look_up(&names.repeat(2), &mut found).unwrap();
    let once: Vec<u32> = (0..names.len() as u32).collect();
    assert_eq!(ids.complete(found).unwrap(), once.repeat(2));

    let (ids, mut positions) = (TextIds::new(ids.texts().clone()), Vec::new());
    let strangers = ["x", "0\0", "a stranger with a long name"].map(str::as_bytes);
    ids.find(&[&names[..], &strangers].concat(), &mut positions).unwrap();
    assert_eq!(positions, [once, vec![ABSENT; 3]].concat());
}

#[test]
fn only_plain_numbers_are_found_as_numbers() {
    let ids = TextIds::new((0..1000).map(|number| number.to_string()).collect());
    let find = |id: &str| {
        let mut positions = Vec::new();
        ids.find(&[id.as_bytes()], &mut positions).unwrap();
        positions[0]
    };
    assert_eq!(["0", "7", "10", "905"].map(find), [0, 7, 10, 905]);
    for id in ["", "07", "1:", "/1", "12a45", "1 23", "12é", "1\0", "1000", "123456789"] {
        assert_eq!(find(id), ABSENT, "{id}");
    }
}

#[test]
fn only_positions_with_a_text_can_be_picked() {
    let texts = Texts::from_iter(["a", "bc"]);
    assert_eq!(texts.pick(&[1, 0, 1]).unwrap(), Texts::from_iter(["bc", "a", "bc"]));
    assert!(texts.pick(&[-1]).is_err() && texts.pick(&[2]).is_err());
}

#[test]
fn corrupt_arrays_are_refused() {
    for offsets in [vec![], vec![1, 3], vec![0, 2], vec![0, 9, 3], vec![0, 2, 3]] {
        assert!(Texts::from_parts("aé".into(), offsets).is_err());
    }
    assert_eq!(Texts::from_parts("aé".into(), vec![0, 1, 3]).unwrap().get(1), "é".as_bytes());
}

#[test]
fn numbers_keep_their_positions_as_they_move_into_the_array() {
    let names: Vec<String> = (0..20_000).map(|at| (at * 7919 % 30_011).to_string()).collect();
    let names: Vec<_> = names.iter().map(String::as_bytes).chain([&b"x"[..]]).collect();
    let (mut ids, mut positions) = (TextIds::default(), Vec::new());
    for part in names.repeat(2).chunks(777) {
        let mut found = Lookup::default();
        ids.look_up(part, &mut found).unwrap();
        positions.extend(ids.complete(found).unwrap());
    }
    assert_eq!(positions, Vec::from_iter(0..names.len() as u32).repeat(2));
}

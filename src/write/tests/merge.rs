//! The three-way merge. Each letter is a line.

use fastrand::Rng;

use crate::note::Block;
use crate::write::compare::words;
use crate::write::merge::reversed;
use crate::write::{content, markdown};

fn lines(letters: &str) -> Vec<Block> {
    letters
        .chars()
        .map(|letter| content::line(&letter.to_string()))
        .collect()
}

fn undone(before: &str, after: &str, current: &str) -> Option<String> {
    let merged = reversed(&lines(before), &lines(after), &lines(current), true);
    merged.ok().map(|blocks| blocks.iter().map(words).collect())
}

#[test]
fn typing_beside_a_change_stays_and_typing_over_it_is_a_conflict() {
    for (before, after, current, wanted) in [
        ("ab", "abN", "abNu", Some("abu")),
        ("ab", "aN", "uaNv", Some("uabv")),
        ("ab", "aN", "uN", Some("ub")),
        ("abc", "ac", "acu", Some("abcu")),
        // The change never arrived, or the user has undone it.
        ("ab", "aN", "abu", Some("abu")),
        ("abc", "ac", "abc", Some("abc")),
        ("ab", "abN", "abu", Some("abu")),
        ("ab", "aN", "au", None),
        ("abcd", "aNcd", "acdN", None),
    ] {
        assert_eq!(
            undone(before, after, current).as_deref(),
            wanted,
            "{before} {after} {current}"
        );
    }
}

#[test]
fn rows_merge_one_by_one_and_a_tick_of_the_user_s_is_not_undone() {
    let merged = |before: &str, after: &str, current: &str| {
        let [before, after, current] = [before, after, current].map(markdown::parse);
        reversed(&before, &after, &current, true).ok()
    };
    let table = |rows: &str| format!("| a |\n| --- |\n{rows}");
    assert_eq!(
        merged(&table("| 1 |"), &table("| 2 |"), &table("| 2 |\n| typed |")),
        Some(markdown::parse(&table("| 1 |\n| typed |")))
    );
    assert_eq!(
        merged("- [ ] a\n- [ ] b", "- [x] a\n- [ ] b", "- [x] a\n- [x] b"),
        Some(markdown::parse("- [ ] a\n- [x] b"))
    );
    assert_eq!(merged("- [ ] a", "- [ ] b", "- [x] b"), None);
}

#[test]
fn whatever_is_changed_and_then_typed_the_undo_gives_the_first_lines_and_the_typed_ones() {
    for seed in 0..2000 {
        let mut random = Rng::with_seed(seed);
        let mut changed = |from: &str, new: &str, may_remove: bool| {
            let mut text = from.to_owned();
            for letter in new.chars().take(random.usize(..4)) {
                let at = random.usize(..=text.len());
                let end = (at + random.usize(..=usize::from(may_remove))).min(text.len());
                let inserted = if may_remove && random.bool() {
                    String::new()
                } else {
                    letter.into()
                };
                text.replace_range(at..end, &inserted);
            }
            text
        };
        let before = "abcdef";
        let after = changed(before, "NOP", true);
        let current = changed(&after, "123", false);
        let merged = undone(before, &after, &current).unwrap();
        let only =
            |text: &str, test: fn(&char) -> bool| text.chars().filter(test).collect::<String>();
        assert_eq!(
            only(&merged, char::is_ascii_alphabetic),
            before,
            "{after} {current}"
        );
        assert_eq!(
            only(&merged, char::is_ascii_digit),
            only(&current, char::is_ascii_digit)
        );
    }
}

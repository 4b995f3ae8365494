use itertools::Itertools;

use crate::discover::support;

#[test]
fn each_kind_of_unsupported_sentence_is_named() {
    let sources = [
        "The Solo plan costs 12 euros.".to_owned(),
        "Dr. Weber moved to Graz.".to_owned(),
    ];
    let answer = "Solo costs 12 euros, and Dr. Weber is in Graz [1, 2]. Solo costs 15 euros [1]. Solo costs euros [2].\nSolo costs euros. Weber moved [0][3].";
    let problems = support::check(answer, &sources, &[])
        .into_iter()
        .map(|sentence| sentence.problem.unwrap_or("fine"))
        .collect_vec();
    assert_eq!(problems.len(), 5);
    for (problem, word) in
        problems
            .iter()
            .zip(["fine", "number", "words", "no source", "does not exist"])
    {
        assert!(problem.contains(word), "{problem}");
    }
}

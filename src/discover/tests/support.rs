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

#[test]
fn ranges_headings_and_labels_are_not_flagged() {
    let sources = ["Solo costs 12 euros.", "Other.", "Studio costs 29."].map(str::to_owned);
    let answer = "**Summary:**\n## Prices\n- **In short:** Solo costs 12 euros and Studio 29. [1-3]\n1. Solo costs 12 [1, 2].";
    let sentences = support::check(answer, &sources, &[]);
    assert!(
        sentences.iter().all(|sentence| sentence.supported),
        "{sentences:?}"
    );
    assert_eq!(sentences[2].citations, [1, 2, 3]);
}

#[test]
fn saying_that_the_notes_do_not_answer_is_not_flagged_and_a_denial_is() {
    let is_fine = |answer| support::check(answer, &[], &[])[0].supported;
    assert!(is_fine("The passages do not mention your rent."));
    assert!(is_fine("Unfortunately, there is no information on that."));
    assert!(!is_fine("The notes do not say, but the rent is 900."));
    assert!(!is_fine("Your landlord does not provide heating."));
}

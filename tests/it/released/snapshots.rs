//! Exactly what the binary says today. After a deliberate change, run these tests with
//! `INSTA_UPDATE=always` and read the diff.

use std::collections::BTreeMap;
use std::fmt::Write;

use insta::{Comparator, Snapshot};
use itertools::Itertools;
use regex::Regex;
use serde_json::Value;

use super::{recorded, today};

#[test]
fn tools_list() {
    let tools = today::TOOLS.iter().map(|tool| in_lines(tool, 3)).join("\n");
    assert_snapshot("tools", &tools);
}

#[test]
fn help() {
    let global_options = Regex::new(r"(?s)Global options:\n.*?(\n\n\S|\z)").unwrap();
    let mut shown = Vec::new();
    let mut text = String::new();
    for help in today::HELP.iter() {
        let options = global_options.find(&help.answer).unwrap().as_str();
        // Every command repeats these.
        let answer = if shown.contains(&options) {
            help.answer.replace(options, "[global options, as above]\n")
        } else {
            help.answer.clone()
        };
        shown.push(options);
        writeln!(text, "$ {}\n{answer}", help.asked).unwrap();
    }
    assert_snapshot("help", &text);
}

#[test]
fn results() {
    let mut text = String::new();
    for result in &today::SAMPLE.results {
        let answer = in_lines(&result.answer, 2);
        writeln!(text, "> {}\n{answer}\n", result.asked).unwrap();
    }
    // The map's layout magnifies rounding errors, and a picture's bytes are the encoder's affair.
    let unstable = Regex::new(r#""(x|y|base64)":[^,}]+"#).unwrap();
    assert_snapshot(
        "results",
        &unstable.replace_all(&text, r#""$1":"[varies]""#),
    );
}

#[test]
fn terminal() {
    let mut text = String::new();
    for printed in &today::SAMPLE.terminal {
        writeln!(text, "$ {}\n{}", printed.asked, printed.answer).unwrap();
    }
    assert_snapshot("terminal", &text);
}

fn assert_snapshot(name: &str, text: &str) {
    let mut settings = insta::Settings::clone_current();
    settings.set_snapshot_path(recorded().join("snapshots"));
    settings.set_prepend_module_to_snapshot(false);
    settings.set_omit_expression(true);
    settings.set_comparator(Box::new(CloseScores));
    settings.bind(|| insta::assert_snapshot!(name, text));
}

/// JSON with sorted keys, which goes onto one line from `depth` down.
pub fn in_lines(value: &Value, depth: usize) -> String {
    let (open, parts, close): (_, Vec<String>, _) = match value {
        Value::Array(items) if depth > 0 && !items.is_empty() => (
            '[',
            items.iter().map(|item| in_lines(item, depth - 1)).collect(),
            ']',
        ),
        Value::Object(fields) if depth > 0 && !fields.is_empty() => {
            let sorted: BTreeMap<_, _> = fields.iter().collect();
            let line = |(name, field)| format!("{name:?}: {}", in_lines(field, depth - 1));
            ('{', sorted.into_iter().map(line).collect(), '}')
        }
        _ => {
            let mut sorted = value.clone();
            sorted.sort_all_objects();
            return sorted.to_string();
        }
    };
    format!(
        "{open}\n {}\n{close}",
        parts.join(",\n").replace('\n', "\n ")
    )
}

/// Another CPU adds in another order, which can tip a score's last digit.
struct CloseScores;

impl Comparator for CloseScores {
    fn matches(&self, reference: &Snapshot, test: &Snapshot) -> bool {
        let text = |snapshot: &Snapshot| snapshot.as_text().unwrap().to_string();
        has_close_scores(&text(reference), &text(test))
    }

    fn dyn_clone(&self) -> Box<dyn Comparator> {
        Box::new(Self)
    }
}

fn has_close_scores(reference: &str, test: &str) -> bool {
    const TOLERANCE: f64 = 0.011;
    let fraction = Regex::new(r"\d+\.\d+").unwrap();
    let number = |found: regex::Match| found.as_str().parse::<f64>().unwrap();
    let has_same_words = fraction.split(reference).eq(fraction.split(test));
    let mut pairs = fraction.find_iter(reference).zip(fraction.find_iter(test));
    has_same_words && pairs.all(|(ours, theirs)| (number(ours) - number(theirs)).abs() < TOLERANCE)
}

#[test]
fn only_the_last_digit_of_a_score_may_differ() {
    assert!(has_close_scores("Bread 0.49", "Bread 0.5"));
    assert!(!has_close_scores("Bread 0.49", "Bread 0.51"));
    assert!(!has_close_scores("Bread 0.49", "Broad 0.49"));
    assert!(!has_close_scores("2 notes", "3 notes"));
}

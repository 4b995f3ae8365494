//! Asks the person at the terminal.

use super::printout::Printout;

/// Return alone gives the usual answer, and the end of input is a no.
pub fn ask(question: &str, usual: bool) -> bool {
    say(&format!(
        "{question} {} ",
        if usual { "[Y/n]" } else { "[y/N]" }
    ));
    match std::io::stdin().lines().next() {
        Some(Ok(answer)) if answer.trim().is_empty() => usual,
        Some(Ok(answer)) => answer.trim().to_lowercase().starts_with('y'),
        _ => false,
    }
}

pub fn say(text: &str) {
    Printout::from(text.to_owned()).print();
}

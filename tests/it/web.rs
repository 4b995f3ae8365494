use std::fs;
use std::process::Command;

use itertools::Itertools;

use crate::harness::{Home, Serving, binary};
use crate::{deadline, fixture};

const MARKUP: &str = "<img src=x onerror=alert(1)> Quokka\n\
    <script>alert(2)</script><style>*{display:none}</style> & \"quotes\" <iframe src=//example.invalid></iframe>\n\
    [trap](javascript:alert`3`) [page](https://example.invalid/a\"onmouseover=\"alert`4`) {#<b}\n\
    I met Mercedes Okafor about the <svg onload=alert(5)> sourdough loaf, with rye flour and a starter.\n\
    [x] <input autofocus onfocus=alert(6)>\n\
    | <td>cell | <img src=https://example.invalid/a.png> |";

fn add(home: &Home, folder: &str, source: &str) {
    let title = source.lines().next().unwrap();
    home.store
        .add(title, folder, "2024-01-01T00:00Z".parse().unwrap(), source)
        .unwrap();
}

fn lines(count: usize) -> String {
    (0..count)
        .map(|line| format!("Item {line} was noted without a vote."))
        .join("\n")
}

/// The sample library, and a note for each thing that the reader must show.
fn sample() -> Home {
    let home = Home::with(&[]);
    fixture::write_sample(&home.store).unwrap();
    home.store
        .add("markup", "<i>Folder", jiff::Timestamp::now(), MARKUP)
        .unwrap();
    add(&home, "Archive/Work", "Old plan\nIt was shelved.");
    home.add(&format!(
        "Minutes\n{}\nWe pay the man who tunes the harpsichord.\n{}",
        lines(80),
        lines(40)
    ));
    home.add("Styles\n## Heading\n### Subheading\n- dashed\n    indented\n^ centred");
    let attach = |note: &str, id: &str, uti: &str, content: &[u8]| {
        fs::write(
            home.store
                .attach(note, id, uti, &id.replace('-', " "))
                .unwrap(),
            content,
        )
        .unwrap();
    };

    home.add("Letter\n@letter.rtf");
    attach(
        "Letter",
        "letter.rtf",
        "public.rtf",
        br"{\rtf1 Your zeppelin has been serviced.}",
    );

    let pictures = (0..45)
        .map(|number| format!("picture-{number}.png"))
        .collect_vec();
    home.add(&format!("Album\n@{}", pictures.join("\n@")));
    for id in &pictures {
        attach("Album", id, "public.png", &fixture::png(40, 4));
    }

    home.add("Papers\n@scan");
    let note = home.store.row("Papers").unwrap();
    let scan = home
        .store
        .insert(
            5,
            "scan",
            &[("ZNOTE", &note), ("ZTYPEUTI", &"com.apple.notes.gallery")],
        )
        .unwrap();
    for (page, width, text) in [
        ("first.png", 100, "Cover sheet"),
        ("second.png", 200, "Guarantee certificate"),
    ] {
        attach("Papers", page, "public.png", &fixture::png(width, 50));
        home.store
            .set(
                page,
                &[("ZPARENTATTACHMENT", &scan), ("ZOCRSUMMARY", &text)],
            )
            .unwrap();
    }
    home
}

/// One person in 210 notes, and 70 more in three each.
fn crowd() -> Home {
    let home = Home::with(&[]);
    let starts = [
        "Bal", "Cor", "Del", "Fen", "Gal", "Hol", "Jor", "Kel", "Lor", "Mar",
    ];
    let names = starts
        .iter()
        .cartesian_product(["ando", "etta", "ick", "iona", "uin", "ova", "ith"]);
    for (number, (start, end)) in names.cycle().take(210).enumerate() {
        home.add(&format!(
            "Day {number}\nI met Priya, and {start}{end} said hello."
        ));
    }
    home
}

/// Notes that tests/web/live.test.js changes.
fn changing() -> Home {
    let home = Home::with(&[
        "Diary\nI saw a quokka.",
        "Draft\nAbout a wombat.",
        "Spare\nNothing much.",
        "Compost\nThe allotment needs compost before the spring.",
        "Seeds\nOrder bean seeds for the allotment.",
        &format!("Log\n{}", lines(80)),
        &format!("Longer log\n{}\nA new last line", lines(80)),
    ]);
    add(&home, "Private", "Salary\nOne numbat a month.");
    add(&home, "Work", "New plan\nShip it.");
    add(&home, "Archive/Work", "Old plan\nIt was shelved.");
    home
}

#[test]
#[ignore = "needs Chromium: make check-web"]
fn every_view_works_in_a_browser() {
    let homes = [sample(), crowd(), Home::with(&[]), changing()];
    for home in &homes {
        home.text(&["index"]);
    }
    let [served @ .., live] = &homes;
    let servers = served.each_ref().map(|home| Serving::start(home, &[]));
    let fails = |file: &&str| {
        let node = Command::new("node")
            .arg("--test")
            .arg(format!(
                "{}/tests/web/{file}.test.js",
                env!("CARGO_MANIFEST_DIR")
            ))
            .envs(
                ["SAMPLE_URL", "CROWD_URL", "EMPTY_URL"]
                    .into_iter()
                    .zip(servers.iter().map(Serving::url)),
            )
            .envs([("BINARY", binary()), ("LIVE_HOME", live.path(""))])
            .spawn()
            .unwrap();
        !deadline::finish(node).status.success()
    };
    let failed = ["app", "reader", "lists", "live"].into_iter().filter(fails);
    assert_eq!(failed.collect_vec(), [""; 0]);
}

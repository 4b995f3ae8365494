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

/// Scraps, lists and facts that change, for tests/web/everyday.test.js and place.test.js.
fn everyday() -> Home {
    let line_49 = format!("{}\nbuy a theremin for the shed\n{}", lines(47), lines(251));
    let home = Home::with(&[
        &format!("Jottings\n{line_49}"),
        &format!("More jottings\n{}{line_49}", "A line above.\n".repeat(30)),
        &format!("Fewer jottings\n{}", lines(300)),
        &format!(
            "Outing\n{}\n@photo.png\nWe saw a capercaillie.\n{}",
            lines(40),
            lines(40)
        ),
        "Manual\nFor the dishwasher.\n@manual.pdf",
        "Spare\nNothing much.",
        "Late\nLeek and potato soup with cream.",
        "Bike lock\nIt hangs behind the mangle.",
        "Dye\n~ madder red\nplain again",
        &format!(
            "Chores\n[ ] {}\n[x] Eggs",
            "sweep the yard and the steps ".repeat(8)
        ),
        "Sizes\n| Who | Shoe |\n| Lena | 31 |",
        "Dal\nFry the onions and garlic, add lentils and stock, and simmer for twenty minutes.",
        "Risotto\nFry the onion in butter, stir in the rice, and add the stock slowly while it simmers.",
        "Debts\nI owe Simon twenty for the taxi.",
        "Guests\nSimon\nJulia",
        "Van\nring simon about the tyres",
        "Sweepstake\nSimon Sweden",
    ]);
    let written = |day: &str, folder: &str, source: &str| {
        let (id, time) = (source.replace('\n', " "), format!("{day}T12:00Z"));
        home.store
            .add(&id, folder, time.parse().unwrap(), source)
            .unwrap();
    };
    written(
        "2021-03-01",
        "Notes",
        "Bins tuesday\nthe bins go out on Tuesday night",
    );
    written(
        "2025-02-01",
        "Notes",
        "Bins now Friday\nchanged: the bins go out on Friday from now on",
    );
    for (day, extra) in [("01", "rice"), ("02", "tea"), ("03", "soap"), ("04", "jam")] {
        written(
            &format!("2024-05-{day}"),
            "Notes",
            &format!("Shopping\nmilk\neggs\nbread\n{extra}\napples"),
        );
    }
    for dish in ["Minestrone", "Stew", "Curry"] {
        written(
            "2023-01-01",
            "Recipes",
            &format!(
                "{dish}\nFry the onions, add the vegetables and the stock, and simmer until soft."
            ),
        );
    }
    let manual = fixture::pdf(&[
        "Contents",
        &format!("{}\nRefill the rinse aid monthly.", lines(35)),
        "Index",
    ]);
    for (note, id, uti, bytes) in [
        ("Outing", "photo.png", "public.png", fixture::png(600, 900)),
        ("Manual", "manual.pdf", "com.adobe.pdf", manual),
    ] {
        fs::write(home.store.attach(note, id, uti, id).unwrap(), bytes).unwrap();
    }
    for hidden in ["More jottings", "Fewer jottings", "Late"] {
        home.store
            .set(hidden, &[("ZMARKEDFORDELETION", &1)])
            .unwrap();
    }
    home
}

/// Thirty PDFs, and no index yet.
fn unread() -> Home {
    let home = Home::with(&[]);
    for number in 0..30 {
        let (note, file) = (format!("Scan {number}"), format!("{number}.pdf"));
        home.add(&format!("{note}\n@{file}"));
        let path = home
            .store
            .attach(&note, &file, "com.adobe.pdf", &file)
            .unwrap();
        fs::write(path, fixture::pdf(&[&lines(20)])).unwrap();
    }
    home
}

#[test]
#[ignore = "needs Chromium: make check-web"]
fn every_view_works_in_a_browser() {
    let homes = [sample(), crowd(), Home::with(&[]), changing(), everyday()];
    let unread = unread();
    for home in &homes {
        home.text(&["index"]);
    }
    let [served @ .., live, everyday] = &homes;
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
            .envs([
                ("EVERYDAY_HOME", everyday.path("")),
                ("UNREAD_HOME", unread.path("")),
            ])
            .spawn()
            .unwrap();
        !deadline::finish(node).status.success()
    };
    let failed = ["app", "reader", "lists", "live", "everyday", "place"]
        .into_iter()
        .filter(fails);
    assert_eq!(failed.collect_vec(), [""; 0]);
}

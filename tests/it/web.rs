use std::process::Command;

use crate::harness::{Home, Serving};
use crate::{deadline, fixture};

const MARKUP: &str = "<img src=x onerror=alert(1)> Quokka\n\
    <script>alert(2)</script><style>*{display:none}</style> & \"quotes\" <iframe src=//example.invalid></iframe>\n\
    [trap](javascript:alert`3`) [page](https://example.invalid/a\"onmouseover=\"alert`4`) {#<b}\n\
    I met Mercedes Okafor about the <svg onload=alert(5)> sourdough loaf, with rye flour and a starter.\n\
    [x] <input autofocus onfocus=alert(6)>\n\
    | <td>cell | <img src=https://example.invalid/a.png> |";

#[test]
#[ignore = "needs Chromium: make check-web"]
fn every_view_works_in_a_browser() {
    let home = Home::with(&[]);
    fixture::write_sample(&home.store).unwrap();
    home.store
        .add("markup", "<i>Folder", jiff::Timestamp::now(), MARKUP)
        .unwrap();
    home.json(&["index"]);
    let (serving, empty_home) = (Serving::start(&home, &[]), Home::with(&[]));
    let empty = Serving::start(&empty_home, &[]);
    let node = Command::new("node")
        .args([
            "--test",
            concat!(env!("CARGO_MANIFEST_DIR"), "/tests/web/app.test.js"),
        ])
        .envs([("SAMPLE_URL", serving.url()), ("EMPTY_URL", empty.url())])
        .spawn()
        .unwrap();
    assert!(deadline::finish(node).status.success());
}

use super::*;

const PILE: &str = "stuff
ring the landlord about the back door
new tape, the matt one
car makes a noise when braking
[ ] watch takes an SR626SW cell
birthday ideas: kite, paints
the good bakery shuts on Mondays
lend the drill to Sam";

#[test]
fn a_snippet_leads_with_the_line_that_answers_and_loses_none() {
    let world = everyday_and(&[PILE]);
    for (query, mode) in [("wristwatch battery", "hybrid"), ("cell", "keyword")] {
        let found = world.call("search-notes", json!({ "query": query, "mode": mode }));
        let hit = &found["results"][0];
        assert_eq!(
            hit["snippet"],
            "[ ] watch takes an SR626SW cell\nbirthday ideas: kite, paints\n\
             the good bakery shuts on Mondays\nlend the drill to Sam\n[above]\n\
             ring the landlord about the back door\nnew tape, the matt one\n\
             car makes a noise when braking"
        );
        let at = PILE.find("[ ]").unwrap();
        assert_eq!(json!([hit["line"], hit["at"]]), json!([5, at]));
    }
}

#[test]
fn a_note_that_is_asked_for_by_its_title_keeps_its_order() {
    let world = everyday_and(&["Camping\ntent\nstove\nmatches\ncamping chairs\ntorch"]);
    let hit = &world.search("camping")["results"][0];
    assert_eq!(
        hit["snippet"],
        "tent\nstove\nmatches\ncamping chairs\ntorch"
    );
    assert_eq!(world.search("camping chairs")["results"][0]["line"], 5);
}

#[test]
fn a_line_of_tags_never_leads() {
    let world = everyday_and(&["Saturday\ntent\nstove\nmatches\ntorch\n#camping #gear"]);
    let hit = &world.search("camping gear")["results"][0];
    assert_eq!(hit["title"], "Saturday");
    assert!(!hit["snippet"].as_str().unwrap().starts_with('#'), "{hit}");
}

#[test]
fn a_short_note_keeps_its_order() {
    let world = everyday_and(&["Codes\nside gate 4471\nbike shed 9020"]);
    let hit = &world.search("bike shed")["results"][0];
    assert_eq!(hit["snippet"], "side gate [secret]\nbike shed [secret]");
    assert!(hit["line"].is_null());
}

#[test]
fn lines_have_vectors_unless_the_text_is_wrapped() {
    assert_eq!(World::with(&[PILE]).index()["embedded"], 1 + 7);
    let wrapped = "Mail
Thank you for your letter of last week, which reached us only yesterday,
and which we have now passed on to the colleague who deals with all such
matters in the department. You should hear from her within a fortnight or
so.";
    assert_eq!(World::with(&[wrapped]).index()["embedded"], 1);
}

#[test]
fn a_list_of_single_words_leads_with_the_word() {
    let world = everyday_and(&["Shopping\nmilk\neggs\nrice\nsaffron\nlemons\nsoap"]);
    let hit = &world.search("saffron")["results"][0];
    assert_eq!(hit["line"], 5);
    assert!(hit["snippet"].as_str().unwrap().starts_with("saffron\n"));
}

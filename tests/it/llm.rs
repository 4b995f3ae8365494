use crate::harness::Home;

#[test]
#[ignore = "needs an OpenAI-compatible server: make check-llm"]
fn a_real_server_writes_an_answer() {
    let [url, model] = ["LLM_URL", "LLM_MODEL"].map(|name| std::env::var(name).expect(name));
    let home = Home::with(&[
        "Pricing\nThe Solo plan costs 12 euros a month.",
        "Bread\nFlour and water.",
    ]);
    home.configure(&format!(
        "llm_url = {url:?}\nllm_model = {model:?}\nllm_timeout_seconds = 120"
    ));
    home.text(&["index"]);

    let written = home.json(&["synthesize", "What does the Solo plan cost?"]);
    println!("{}", written["sentences"]);
    assert!(written["llmError"].is_null(), "{written}");
    assert!(written["answer"].as_str().unwrap().contains("12"));
}

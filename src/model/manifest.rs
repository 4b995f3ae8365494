//! The models that we know, each described by a file in `models/`.

use std::sync::LazyLock;

use serde::Deserialize;

#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Manifest {
    /// The value of the `model` setting.
    pub name: String,
    pub repository: String,
    pub revision: String,
    pub architecture: Architecture,
    pub pooling: Pooling,
    /// What the names of its tensors start with.
    #[serde(default)]
    pub prefix: String,
    pub max_tokens: usize,
    /// The writing systems that it understands. Empty means all.
    scripts: Vec<String>,
    pub dimensions: usize,
    pub layers: usize,
    pub heads: usize,
    pub norm_epsilon: f32,
    pub tokenizer: ModelFile,
    pub weights: ModelFile,
    /// An embedder's vectors, from another implementation.
    #[serde(default)]
    pub references: Vec<Reference>,
    /// A reranker's logits, from another implementation.
    #[serde(default)]
    pub reference_pairs: Vec<ReferencePair>,
}

#[derive(Clone, Copy, Debug, PartialEq, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Architecture {
    Bert,
    /// A BERT without token types, whose attention also weighs how far apart two tokens are.
    Mpnet,
}

/// How the vectors of a text's tokens become one.
#[derive(Clone, Copy, Debug, PartialEq, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Pooling {
    /// Their sum, which points the same way as their mean.
    Mean,
    /// That of the start token.
    First,
}

#[derive(Debug, Deserialize)]
pub struct ModelFile {
    pub name: String,
    pub bytes: u64,
    pub sha256: String,
}

#[derive(Debug, Deserialize)]
pub struct Reference {
    pub text: String,
    pub vector: Vec<f32>,
}

#[derive(Debug, Deserialize)]
#[cfg_attr(not(test), expect(dead_code, reason = "only tests compare them"))]
pub struct ReferencePair {
    pub query: String,
    pub passage: String,
    pub logit: f32,
}

/// The default comes first.
const EMBEDDERS: &[&str] = &[
    include_str!("../../models/english.toml"),
    include_str!("../../models/multilingual.toml"),
];

fn parse(source: &str) -> Manifest {
    toml::from_str(source).expect("a valid manifest")
}

impl Manifest {
    pub fn embedders() -> &'static [Self] {
        static PARSED: LazyLock<Vec<Manifest>> =
            LazyLock::new(|| EMBEDDERS.iter().copied().map(parse).collect());
        &PARSED
    }

    pub fn reranker() -> &'static Self {
        static PARSED: LazyLock<Manifest> =
            LazyLock::new(|| parse(include_str!("../../models/reranker.toml")));
        &PARSED
    }

    /// The larger embedder, whose cosine is a second opinion for the scorer.
    pub fn deep() -> &'static Self {
        static PARSED: LazyLock<Manifest> =
            LazyLock::new(|| parse(include_str!("../../models/deep.toml")));
        &PARSED
    }

    pub fn is_deep(&self) -> bool {
        self.name == Self::deep().name
    }

    pub fn is_reranker(&self) -> bool {
        !self.reference_pairs.is_empty()
    }

    pub fn named(name: &str) -> Option<&'static Self> {
        let name = name.trim();
        Self::embedders().iter().find(|model| {
            [&model.name, model.title(), &model.repository]
                .iter()
                .any(|known| known.eq_ignore_ascii_case(name))
        })
    }

    pub fn title(&self) -> &str {
        self.repository.rsplit('/').next().unwrap_or_default()
    }

    /// Vectors of two models never mix, since each has a folder of this name.
    pub fn id(&self) -> String {
        format!("{}-{}", self.title(), &self.revision[..8])
    }

    pub fn is_multilingual(&self) -> bool {
        self.scripts.is_empty()
    }

    /// Whether most of the text's words are in a script that the model knows.
    pub fn can_read(&self, text: &str) -> bool {
        let is_known =
            |script: &whatlang::Script| self.scripts.iter().any(|known| known == script.name());
        let (mut known, mut unknown) = (0, 0);
        for word in text.split_whitespace() {
            match whatlang::detect_script(word) {
                Some(script) if is_known(&script) => known += 1,
                // Scripts without spaces pack many words into one.
                Some(_) => unknown += word.chars().count().div_ceil(4),
                None => {}
            }
        }
        self.is_multilingual() || known >= unknown
    }
}

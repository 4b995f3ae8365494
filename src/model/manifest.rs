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
    #[serde(rename = "pooling")]
    _pooling: Pooling,
    pub max_tokens: usize,
    /// The writing systems that it understands. Empty means all.
    scripts: Vec<String>,
    pub dimensions: usize,
    pub layers: usize,
    pub heads: usize,
    pub norm_epsilon: f32,
    pub tokenizer: ModelFile,
    pub weights: ModelFile,
    /// Vectors from another implementation.
    pub references: Vec<Reference>,
}

/// A manifest that asks for any other pooling does not load.
#[derive(Debug, Deserialize)]
#[serde(rename_all = "lowercase")]
enum Pooling {
    Mean,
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

static MANIFESTS: LazyLock<Vec<Manifest>> = LazyLock::new(|| {
    [
        include_str!("../../models/english.toml"),
        include_str!("../../models/multilingual.toml"),
    ]
    .iter()
    .map(|source| toml::from_str(source).expect("a valid manifest"))
    .collect()
});

impl Manifest {
    /// The default comes first.
    pub fn all() -> &'static [Self] {
        &MANIFESTS
    }

    pub fn named(name: &str) -> Option<&'static Self> {
        let name = name.trim();
        Self::all().iter().find(|model| {
            [&model.name, model.title(), &model.repository]
                .iter()
                .any(|known| known.eq_ignore_ascii_case(name))
        })
    }

    pub fn title(&self) -> &str {
        hf_hub::split_id(&self.repository).1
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

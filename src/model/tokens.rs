//! One input of a BERT.

#[derive(Clone, Debug)]
pub struct Tokens {
    /// With the start and end tokens.
    pub ids: Vec<u32>,
    /// How many of them belong to the first text. The rest are the second text of a pair.
    pub first_text: usize,
}

impl Tokens {
    pub fn single(ids: Vec<u32>) -> Self {
        Self {
            first_text: ids.len(),
            ids,
        }
    }

    pub fn len(&self) -> usize {
        self.ids.len()
    }

    pub fn token_type(&self, position: usize) -> usize {
        usize::from(position >= self.first_text)
    }
}

//! How far a value stands from the others.

pub struct Spread {
    mean: f32,
    deviation: f32,
}

impl Spread {
    pub fn of(values: &[f32]) -> Self {
        let count = values.len() as f32;
        let mean = values.iter().sum::<f32>() / count;
        let squares = values.iter().map(|value| (value - mean).powi(2));
        // Equal values must not divide by zero.
        let deviation = (squares.sum::<f32>() / count).sqrt().max(1e-4);
        Self { mean, deviation }
    }

    pub fn z_score(&self, value: f32) -> f32 {
        (value - self.mean) / self.deviation
    }
}

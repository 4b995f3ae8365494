//! A small fitted model: named features to the log-odds of an event.

use serde::Deserialize;

/// A feature's name, and its value unless that is missing.
pub type Feature = (&'static str, Option<f32>);

/// A logistic regression, corrected by one layer of units.
#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Network {
    /// One for each unit. The first unit is the regression, and the others pass through tanh.
    biases: Vec<f32>,
    /// The weight of each unit in the result.
    outputs: Vec<f32>,
    /// In the order of the features. One that was added since the fit has none, and so no say.
    inputs: Vec<Input>,
}

#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
struct Input {
    name: String,
    /// What each unit takes of the value.
    weights: Vec<f32>,
    /// What each unit takes instead, if there is no value.
    missing: Vec<f32>,
}

/// Beyond this a probability would round to 1, and reach into the next tier.
const SUREST: f32 = 14.0;

impl Network {
    pub fn odds(&self, features: &[Feature]) -> f64 {
        let mut units = self.biases.clone();
        let mut inputs = self.inputs.iter().peekable();
        for (name, value) in features {
            let Some(input) = inputs.next_if(|input| input.name == *name) else {
                continue;
            };
            let (weights, value) = match value {
                Some(value) => (&input.weights, *value),
                None => (&input.missing, 1.0),
            };
            for (unit, weight) in units.iter_mut().zip(weights) {
                *unit += weight * value;
            }
        }
        debug_assert!(inputs.peek().is_none(), "a weight has no feature");
        units[1..].iter_mut().for_each(|unit| *unit = unit.tanh());
        let weighted = units
            .iter()
            .zip(&self.outputs)
            .map(|(unit, weight)| unit * weight);
        f64::from(weighted.sum::<f32>().min(SUREST)).exp()
    }
}

"""Fits the small networks of `src/math/network.rs`."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray
from scipy.optimize import minimize

Array = NDArray[np.floating]
# Each is a name and its value, unless that is missing.
Features = list[tuple[str, float | None]]
STEPS = 250


@dataclass
class Choice:
    """Candidates of which one, several or none are right. The loss is a softmax over them and "none"."""

    # A row for each candidate, with NaN for what is missing.
    values: Array
    right: list[bool]
    weight: float = 1


def as_values(candidates: list[Features]) -> Array:
    return np.array([[value for _, value in features] for features in candidates], dtype=np.float32)


def names_of(features: Features) -> list[str]:
    return [name for name, _ in features]


@dataclass
class Network:
    names: list[str]
    means: Array
    deviations: Array
    # Rows: each feature's standard score, each feature's being missing, and the bias. A column for each unit.
    weights: Array
    outputs: Array

    def inputs(self, values: Array) -> Array:
        scores = np.nan_to_num((values - self.means) / self.deviations)
        return np.hstack([scores, np.isnan(values), np.ones((len(values), 1))], dtype=np.float32)

    def units(self, inputs: Array) -> Array:
        units = inputs @ self.weights
        units[:, 1:] = np.tanh(units[:, 1:])
        return units

    @classmethod
    def unfitted(cls, names: list[str], values: Array, hidden: int) -> "Network":
        deviations = np.nanstd(values, axis=0)
        # A feature that never varied gets no say.
        deviations[deviations == 0] = np.inf
        weights = np.zeros((2 * len(names) + 1, 1 + hidden))
        return cls(names, np.nanmean(values, axis=0), deviations, weights, np.ones(1 + hidden))

    def odds(self, values: Array) -> Array:
        return np.exp(self.units(self.inputs(values)) @ self.outputs, dtype=np.float64)

    def probabilities(self, values: Array) -> Array:
        """Of candidates that compete."""
        odds = self.odds(values)
        return odds / (1 + float(odds.sum()))

    def likelihood(self, choice: Choice) -> float:
        odds = self.odds(choice.values)
        return float((odds[choice.right].sum() if any(choice.right) else 1) / (1 + odds.sum()))

    def as_toml(self, table: str) -> str:
        """The standard scores are folded into the weights, so that the product needs none."""

        def listed(numbers: Array) -> str:
            return "[" + ", ".join(f"{number:.4f}" for number in numbers) + "]"

        count = len(self.names)
        slopes = self.weights[:count] / self.deviations[:, None]
        shifts = slopes * self.means[:, None]
        missing = self.weights[count:-1] + shifts
        biases = self.weights[-1] - shifts.sum(axis=0)
        lines = [f"[{table}]", f"biases = {listed(biases)}", f"outputs = {listed(self.outputs)}", "inputs = ["]
        for name, slope, absent in zip(self.names, slopes, missing, strict=True):
            lines.append(f'  {{ name = "{name}", weights = {listed(slope)}, missing = {listed(absent)} }},')
        return "\n".join([*lines, "]\n"])


def fit(choices: list[Choice], names: list[str], hidden: int, penalty: float) -> Network:
    """With no hidden units it is a logistic regression. `penalty` weighs the squares of the weights."""
    values = np.vstack([choice.values for choice in choices])
    sizes = [len(choice.right) for choice in choices]
    starts, owner = np.cumsum([0, *sizes[:-1]]), np.repeat(np.arange(len(choices)), sizes)
    right = np.concatenate([choice.right for choice in choices])
    has_none = ~np.logical_or.reduceat(right, starts)
    importance = np.array([choice.weight for choice in choices], dtype=np.float64)
    importance /= importance.sum()

    network = Network.unfitted(names, values, hidden)
    inputs, shape = network.inputs(values), network.weights.shape
    # The regression's own bias is free.
    penalties = np.full(shape[0] * shape[1] + hidden, penalty)
    penalties[(shape[0] - 1) * shape[1]] = 0

    def take(parameters: Array) -> None:
        weights, outputs = np.split(parameters.astype(np.float32), [shape[0] * shape[1]])
        network.weights, network.outputs = weights.reshape(shape), np.insert(outputs, 0, 1)

    def loss(parameters: Array) -> tuple[float, Array]:
        take(parameters)
        units = network.units(inputs)
        odds = np.exp(np.clip(units @ network.outputs, -50, 50), dtype=np.float64)
        total = 1 + np.add.reduceat(odds, starts)
        wanted = has_none + np.add.reduceat(odds * right, starts)
        by_score = (importance[owner] * odds * (1 / total[owner] - right / wanted[owner])).astype(np.float32)
        by_unit = by_score[:, None] * network.outputs
        by_unit[:, 1:] *= 1 - units[:, 1:] ** 2
        gradient = np.concatenate([(inputs.T @ by_unit).ravel(), by_score @ units[:, 1:]])
        value = importance @ np.log(total / wanted) + penalties @ parameters**2
        return value, gradient + 2 * penalties * parameters

    start = np.random.default_rng(0).normal(0, 0.05, len(penalties))
    take(minimize(loss, start, jac=True, method="L-BFGS-B", options={"maxiter": STEPS}).x)
    return network


def fit_mixture(cases: list[Features], likelihoods: Array, importance: Array) -> Network:
    """A regression for the share that the first of two opinions gets. Each case has a likelihood under either."""
    values = as_values(cases)
    network = Network.unfitted(names_of(cases[0]), values, hidden=0)
    inputs = network.inputs(values).astype(np.float64)

    def loss(weights: Array) -> float:
        share = 1 / (1 + np.exp(-inputs @ weights))
        mixed = share * likelihoods[:, 0] + (1 - share) * likelihoods[:, 1]
        return float(-np.average(np.log(mixed + 1e-6), weights=importance) + 1e-5 * weights @ weights)

    network.weights = minimize(loss, np.zeros(inputs.shape[1])).x[:, None]
    return network

"""Fits models/secrets.toml: a network on a value's shape and its words, then a probe of its vector on top.

It never sees `pocket`, `campus` or `held-out`, on which masking.py reports.
"""

import json
import subprocess
from dataclasses import dataclass
from pathlib import Path

import network
import notestore
import numpy as np
import planted
from common import BINARY, print_row
from network import Array, Choice, Features, Network, as_values
from scipy.optimize import minimize

WEIGHTS = Path(__file__).parent.parent / "models/secrets.toml"
# Prose and code have few secrets, and many numbers. Every so many of their notes are taken as having none.
SETS = {"fitting": 1, "allotment": 1, "workshop": 1, "til": 6, "locomo": 4, "squad": 8}
HIDDEN_UNITS, PENALTY, PROBE_PENALTY = 12, 0.001, 0.3
FOLDS = 5
# The share of the fitted secrets that may be missed, each judged with weights that did not see it.
MISSED, MISSED_WITHOUT_VECTOR = 0.10, 0.06


@dataclass
class Candidate:
    fold: int
    value: str
    features: Features
    vector: list[float]
    is_secret: bool


def candidates(name: str, step: int = 1) -> list[Candidate]:
    notes = {notestore.identifier(note.id): (at, note) for at, note in enumerate(planted.notes(name)[::step])}
    *_, store, _, data = planted.indexed(name)
    found = []
    for row in json.loads(subprocess.check_output([BINARY.parent / "examples/internals", "secrets", store, data])):
        if row["id"] in notes:
            (at, note), value = notes[row["id"]], row["value"]
            is_secret = any(secret in value or value in secret for secret in note.secrets)
            found.append(Candidate(at % FOLDS, value, row["features"], row["vector"], is_secret))
    return found


def fit_text(cases: list[Candidate]) -> Network:
    choices = [Choice(as_values([case.features]), [case.is_secret]) for case in cases]
    return network.fit(choices, network.names_of(cases[0].features), HIDDEN_UNITS, PENALTY)


def text_logits(by_text: Network, cases: list[Candidate]) -> Array:
    return np.log(by_text.odds(as_values([case.features for case in cases])))


def fit_probe(vectors: Array, logits: Array, is_secret: Array) -> Array:
    """A logistic regression for what the logits leave unexplained. The last weight is its bias."""

    def loss(weights: Array) -> tuple[float, Array]:
        sums = logits + vectors @ weights
        errors = 1 / (1 + np.exp(-sums)) - is_secret
        value = np.logaddexp(0, sums).sum() - sums @ is_secret + PROBE_PENALTY * weights @ weights
        return value, vectors.T @ errors + 2 * PROBE_PENALTY * weights

    probe: Array = minimize(loss, np.zeros(vectors.shape[1]), jac=True, method="L-BFGS-B").x
    return probe


def fitted(cases: list[Candidate]) -> str:
    """The text of a file of weights."""
    folds = np.array([case.fold for case in cases])
    is_secret = np.array([case.is_secret for case in cases], dtype=np.float64)
    vectors = np.array([[*case.vector, 1] for case in cases])
    by_text, with_vector = np.zeros(len(cases)), np.zeros(len(cases))
    for fold in range(FOLDS):
        others = fit_text([case for case in cases if case.fold != fold])
        by_text[folds == fold] = text_logits(others, [case for case in cases if case.fold == fold])
    for fold in range(FOLDS):
        own = folds == fold
        probe = fit_probe(vectors[~own], by_text[~own], is_secret[~own])
        with_vector[own] = by_text[own] + vectors[own] @ probe

    thresholds = []
    print_row("Cross-validated", "Threshold", "Secrets missed", "Other values masked")
    for label, logits, missed in (("With", with_vector, MISSED), ("Without", by_text, MISSED_WITHOUT_VECTOR)):
        thresholds.append(np.quantile(logits[is_secret == 1], missed))
        masked = np.mean(logits[is_secret == 0] >= thresholds[-1])
        print_row(f"{label} a vector", f"{thresholds[-1]:.2f}", f"{missed:.0%}", f"{masked:.1%}")
    *weights, bias = fit_probe(vectors, by_text, is_secret)
    return "\n".join(
        [
            "# Written by benches/fit_secrets.py.",
            f"secret_from = {thresholds[0]:.2f}",
            f"secret_without_vector_from = {thresholds[1]:.2f}\n",
            fit_text(cases).as_toml("by_text"),
            f"[by_vector.english]\nbias = {bias:.3f}",
            "weights = [" + ", ".join(f"{weight:.3f}" for weight in weights) + "]\n",
        ]
    )


if __name__ == "__main__":
    WEIGHTS.write_text(fitted([case for name, step in SETS.items() for case in candidates(name, step)]))

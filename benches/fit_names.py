"""Fits models/names.toml: for each model a probe of a word's vector, then the weights of how the notes use a name.

It never sees `pocket`, `campus` or people.tsv, on which people.py reports.
"""

import json
import re
import subprocess
import zlib
from collections import Counter
from pathlib import Path
from typing import Any

import notestore
import numpy as np
import sets
from common import BINARY, command, empty_folder, print_row
from network import Array
from scipy.optimize import minimize
from scipy.special import log_softmax, softmax

HERE = Path(__file__).parent
WEIGHTS = HERE.parent / "models/names.toml"
CLASSES = ["person", "organisation", "place", "name", "word"]
MODELS = ["english", "multilingual"]
# Candidates are labelled in each library from this many notes on.
LIBRARIES = {"scraps": 1, "allotment": 1, "workshop": 1, "locomo": 3, "til": 8}
PROBE_PENALTY, PENALTY, NEIGHBOUR_PENALTY = 0.2, 0.2, 0.4
# A neighbouring word gets weights if it stands beside this many candidates, and keeps them if one is this large.
FEWEST_USES, LEAST_WEIGHT = 3, 0.5
# The weight of each case's copy without its vector, which stands for a model that is not downloaded yet.
WITHOUT_MODEL = 0.3
TWO_MEANINGS = 8
FOLDS = 5

Features = dict[str, float]


def sections(name: str) -> dict[str, list[str]]:
    _, *parts = re.split(r"^\[(.+)\]$", (HERE / "names" / name).read_text("utf-8"), flags=re.MULTILINE)
    return {title: re.split(r", |\n", text.strip()) for title, text in zip(parts[::2], parts[1::2], strict=True)}


def run(job: str, store: str, data: str, given: str, *config: Path) -> Any:
    arguments: list[str | Path] = [BINARY.parent / "examples/internals", job, store, data, *config]
    return json.loads(subprocess.check_output(arguments, input=given, text=True))


def vectors(model: str, words: list[str]) -> Array:
    """With a last column of ones, for the bias."""
    folder = empty_folder("names")
    (folder / "config.toml").write_text(f'model = "{model}"')
    rows = run("words", str(folder / "none"), str(folder), "\n".join(words), folder / "config.toml")
    return np.array([[*row, 1] for row in rows])


def regression(inputs: Array, classes: list[int], weights: Array, penalty: Array | float) -> Array:
    """A multinomial logistic regression: a row for each input, and a column for each class."""
    wanted = np.eye(len(CLASSES))[classes] * weights[:, None]

    def loss(flat: Array) -> tuple[float, Array]:
        own = flat.reshape(-1, len(CLASSES))
        logs = log_softmax(inputs @ own, axis=1)
        slope = inputs.T @ (np.exp(logs) * weights[:, None] - wanted) + 2 * penalty * own
        return -(wanted * logs).sum() + (penalty * own**2).sum(), slope.ravel()

    start = np.zeros(inputs.shape[1] * len(CLASSES))
    found: Array = minimize(loss, start, jac=True, method="L-BFGS-B").x.reshape(-1, len(CLASSES))
    return found


def fit_probe(inputs: Array, cases: list[tuple[str, int]]) -> Array:
    """Ordinary words are most of the cases, and count less. Words with two meanings are few, and count more."""
    counts, meanings = Counter(kind for _, kind in cases), Counter(word for word, _ in cases)
    weights = [TWO_MEANINGS if meanings[word] > 1 else (counts[0] / counts[kind]) ** 0.5 for word, kind in cases]
    return regression(inputs, [kind for _, kind in cases], np.array(weights), PROBE_PENALTY)


def found(pattern: str, *names: str) -> set[str]:
    return {word.lower() for name in names for note in sets.notes(name) for word in re.findall(pattern, note["text"])}


def probe_cases() -> list[tuple[str, int]]:
    listed = [(word, CLASSES.index(kind)) for kind, words in sections("words.txt").items() for word in words]
    for title, words in sections("libraries.txt").items():
        listed += [(word, CLASSES.index(title.split()[1])) for word in words]
    ordinary = found(r"\b[a-z]{3,}\b", "allotment", "workshop") | set(sorted(found(r"\b[a-z]{3,}\b", "squad"))[::3])
    ordinary |= found(r"\b(?:eine[mnrs]?|im|zum|zur|das|den) ([A-ZÄÖÜ]\w+)", "xquad-de")
    ordinary -= {word for word, _ in listed}
    return sorted({*listed, *((word, CLASSES.index("word")) for word in ordinary)})


def as_toml(probes: dict[str, Array], features: dict[str, Array]) -> str:
    def row(values: Array) -> str:
        return "[" + ", ".join(f"{value:.2f}" for value in values) + "]"

    lines = [f"# Written by benches/fit_names.py. The classes are: {', '.join(CLASSES)}.", "", "[probes]"]
    for model, probe in probes.items():
        lines += [f"{model} = [", *(f"  {row(own)}," for own in probe.T), "]"]
    lines += ["", "[features]", *(f'"{name}" = {row(own)}' for name, own in features.items())]
    return "\n".join(lines) + "\n"


def candidates(library: str, weights: str) -> list[dict[str, Any]]:
    """Each with the features of its use, without those of its sense."""
    if library == "scraps":
        folder, lines = empty_folder("scraps"), sets.own_lines("names/scraps.txt")
        notestore.build(folder, [{"id": text, "title": "Note", "text": text} for text in lines]).db.close()
        command(folder, "index")
        return list(run("names", str(folder / "NoteStore.sqlite"), str(folder / "data"), weights))
    _, store, _, data, *_ = sets.indexed(library, deep=False)
    return [row for row in run("names", store, data, weights) if row["notes"] >= LIBRARIES.get(library, 1)]


def fold_of(word: str) -> int:
    return zlib.crc32(word.encode()) % FOLDS


def unseen_senses(cases: list[tuple[str, int]], inputs: Array, names: list[str]) -> Array:
    """Each name's chances, by a probe that did not see it."""
    own, senses = vectors(MODELS[0], names), np.zeros((len(names), len(CLASSES)))
    for fold in range(FOLDS):
        others = [at for at, (word, _) in enumerate(cases) if fold_of(word) != fold]
        probe = fit_probe(inputs[others], [cases[at] for at in others])
        chosen = np.array([fold_of(name) == fold for name in names])
        senses[chosen] = softmax(own[chosen] @ probe, axis=1)
    return senses


def with_sense(usage: Features, chances: Array) -> Features:
    """As `Senses::add_to` in src/discover/entities/kinds.rs."""
    senses = {f"sense {at}": chance**0.5 for at, chance in enumerate(chances)}
    return usage | senses | {"in lower case": usage["in lower case"] * chances[-1]}


def fit_features(usages: list[Features], senses: Array, classes: list[int]) -> dict[str, Array]:
    rows = [with_sense(own, sense) for own, sense in zip(usages, senses, strict=True)]
    rows += [own | {"no sense": 1} for own in usages]
    weights = np.repeat([1, WITHOUT_MODEL], len(usages))

    def fit(names: list[str]) -> dict[str, Array]:
        inputs = np.array([[row.get(name, 0) for name in names] for row in rows])
        penalty = np.array([[NEIGHBOUR_PENALTY if "“" in name else PENALTY] for name in names])
        fitted = regression(inputs, classes * 2, weights, penalty)
        right = (inputs @ fitted).argmax(axis=1) == classes * 2
        print_row(len(names), *(f"{half.mean():.3f}" for half in np.split(right, 2)))
        return dict(zip(names, fitted, strict=True))

    print_row("Features", "Right", "Right without a model")
    uses = Counter(name for row in rows for name in row)
    first = fit(sorted(name for name, count in uses.items() if count >= 2 * FEWEST_USES))
    return fit([name for name, own in first.items() if "“" not in name or abs(own).max() >= LEAST_WEIGHT])


def main() -> None:
    cases, labels = probe_cases(), sections("libraries.txt")
    inputs = {model: vectors(model, [word for word, _ in cases]) for model in MODELS}
    probes = {model: fit_probe(own, cases) for model, own in inputs.items()}
    names, usages, classes = [], [], []
    for library in LIBRARIES:
        kinds = {name: at for at, kind in enumerate(CLASSES) for name in labels.get(f"{library} {kind}", [])}
        for row in candidates(library, as_toml(probes, {})):
            names.append(row["name"])
            usages.append(row["features"])
            classes.append(kinds.get(row["name"], CLASSES.index("word")))
    senses = unseen_senses(cases, inputs[MODELS[0]], names)
    WEIGHTS.write_text(as_toml(probes, fit_features(usages, senses, classes)))


if __name__ == "__main__":
    main()

"""loom on real cohorts: what each part of the model adds, and whether its best pairs replicate."""

from __future__ import annotations

from dataclasses import replace
from typing import Any

import common
import numpy as np

import baselines
import metrics
import simulate
from checks import COHORTS
from product import run
from study import cohort

TOP = 500
DRAWS = 4
ABLATIONS: dict[str, list[object]] = {
    "The whole model": [],
    "Without whitening": ["--without", "whitening"],
    "Without freeing families of each other": ["--overlap", 0],
    "Without each family's own share": ["--without", "activity"],
    "Without site scores": ["--without", "scores"],
    "Without the joint fit": ["--without", "joint"],
    "Without heavy tails": ["--without", "tails"],
    "Without clipping": ["--without", "clipping"],
    "Without pooling": ["--no-pooling"],
}


def loom_scores(study: Any, *options: object) -> Any:
    return study.per_family(run(study, "--method", "loom", *options).column("score", -np.inf))


def pearson_scores(study: Any) -> Any:
    return study.per_family(baselines.pearson(study.adjusted()))


def ablation(cohorts: list[Any], rng: np.random.Generator) -> None:
    common.row("Model", "Planted: average precision", f"Decoy test: net real in the top {TOP}, summed")
    common.row(*["---"] * 3)
    planted = [simulate.planted(real, rng) for real in cohorts]
    contests = [(real, simulate.contest(real, rng)) for real in cohorts for _ in range(DRAWS)]
    for name, options in [*ABLATIONS.items(), ("Pearson", None)]:

        def scores(study: Any) -> Any:
            return pearson_scores(study) if options is None else loom_scores(study, *options)

        precision = [metrics.average_precision(scores(s), s.per_family(effects != 0), rng) for s, effects in planted]
        net = [
            np.where(mixed.per_family(real.candidates), 1, -1)[metrics.best_first(scores(mixed), rng)[:TOP]].sum()
            for real, mixed in contests
        ]
        common.row(name, f"{np.mean(precision):.3f}", f"{np.sum(net) / DRAWS:.0f}")


def overlap(study: Any, halves: list[Any], rng: np.random.Generator) -> Any:
    """How many of the best pairs two halves of the samples share, for loom, loom without scores, and Pearson."""
    parts = [
        replace(
            study,
            mirna=study.mirna.iloc[:, half],
            mrna=study.mrna.iloc[:, half],
            samples=None if study.samples is None else study.samples.iloc[half],
        )
        for half in halves
    ]
    rankings = [[loom_scores(part), loom_scores(part, "--without", "scores"), pearson_scores(part)] for part in parts]
    best = [[set(metrics.best_first(scores, rng)[:TOP]) for scores in ranking] for ranking in rankings]
    return np.array([len(first & second) for first, second in zip(*best)])


def replication(cohorts: list[Any], rng: np.random.Generator) -> None:
    common.row("Cohort", "loom", "loom without site scores", "Pearson")
    common.row(*["---"] * 4)
    for name, real in zip(COHORTS, cohorts):
        draws = []
        for _ in range(DRAWS):
            halves = np.array_split(rng.permutation(real.mrna.shape[1]), 2)
            draws.append([overlap(study, halves, rng) for study in (real, simulate.decoys(real, rng))])
        sites, decoys = np.mean(draws, 0)
        common.row(name, *(f"{a:.0f} - {b:.0f} = {a - b:.0f}" for a, b in zip(sites, decoys)))


if __name__ == "__main__":
    studies = [cohort(name) for name in COHORTS]
    replication(studies, np.random.default_rng(1))
    print()
    ablation(studies, np.random.default_rng(1))

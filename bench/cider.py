"""What knowledge adds to CIDER on its paper's simulation, over all pairs and over those that were not given."""

from __future__ import annotations

import tempfile
from pathlib import Path

import numpy as np
import pandas as pd
from common import inputs, mirloom, row

NETWORKS = 5
SHARES = (0, 0.1, 0.2, 0.3, 0.4, 0.5)
KINDS = {"miRNA to gene": ["known"], "TF to miRNA": ["tf_mirna"], "Both": ["known", "tf_mirna"]}


def pairs(path: Path) -> pd.Index:
    table = pd.read_csv(path, sep="\t", usecols=["mirna", "gene"])
    return pd.Index(table.mirna + " " + table.gene)


def f_score(ranking: pd.Index, truth: pd.Index) -> float:
    """Of as many of the best pairs as there are true ones, where it equals both precision and recall."""
    return float(ranking[: len(truth)].isin(truth).mean())


def scores(scratch: Path, samples: int, share: float, seed: int) -> list[float]:
    study, result = scratch / "study", scratch / "result"
    mirloom(study, "simulate", "cider", "--samples", samples, "--seed", seed, "--known-share", max(SHARES))
    truth, ever_given = pairs(study / "truth_edges.tsv"), pairs(study / "known.tsv")
    mirloom(
        study, "simulate", "cider", "--samples", samples, "--seed", seed, "--known-share", share, "--tf-share", share
    )
    found = []
    for files in KINDS.values():
        given = [word for name in files if share for word in (f"--{name.replace('_', '-')}", study / f"{name}.tsv")]
        mirloom(result, "run", "--method", "cider", "--transform", "none", *inputs(study, "mirna", "mrna"), *given)
        ranking = pairs(result / "edges.tsv")
        found.append(f_score(ranking, truth))
    return [*found, f_score(ranking[~ranking.isin(ever_given)], truth.difference(ever_given))]


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as name:
        row("Samples", "Known", *KINDS, "Both, on pairs never given")
        row(*["---"] * 6)
        for count in (250, 500):
            for known in SHARES:
                means = np.mean([scores(Path(name), count, known, seed + 1) for seed in range(NETWORKS)], 0)
                row(count, f"{known:.0%}", *(f"{mean:.3f}" for mean in means))

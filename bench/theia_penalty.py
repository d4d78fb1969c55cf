"""How well Theia's effects predict held-out samples, with the paper's lambda3 and with the default."""

from __future__ import annotations

from dataclasses import replace

import common
import numpy as np

from product import run
from study import cohort

if __name__ == "__main__":
    common.row("Cohort", "lambda3 = 0.25", "The default")
    common.row(*["---"] * 3)
    for name in ("tcga_acc_79", "tcga_brca_144", "tcga_pan9_994"):
        whole = replace(cohort(name, with_ppi=True), samples=None)
        held_out = np.arange(whole.mrna.shape[1]) % 4 == 0
        training = replace(whole, mirna=whole.mirna.loc[:, ~held_out], mrna=whole.mrna.loc[:, ~held_out])
        x, y = (
            t.values[:, held_out] - t.values[:, ~held_out].mean(1, keepdims=True) for t in (whole.mirna, whole.mrna)
        )
        weights = whole.candidates.any(0)[:, None] / whole.mrna.values.var(1, keepdims=True)
        effects = [run(training, "--method", "theia", "--lambda3", value).column("effect") for value in (0.25, "auto")]
        common.row(name, *(f"{1 - (weights * (y - e.T @ x) ** 2).sum() / (weights * y**2).sum():.2f}" for e in effects))

"""Times each method from files to files, beside its peer in the same run. Prints docs/benchmarks.md's speed table."""

from __future__ import annotations

import os
import re
import subprocess
import tempfile
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd
from common import COHORTS, KNOWLEDGE, inputs, mirloom, row, timed
from scipy import sparse

BENCH = Path(__file__).parent
PEERS = os.environ.get("PEERS")  # a conda environment with pytorch-cpu, r-bnlearn and causal-learn
PATIENCE = 60

# Every pair's correlation, each miRNA's 500 most negative, and their p-values, without q-values.
R_PEARSON = """library(data.table); a <- commandArgs(TRUE)
read <- function(path) { m <- as.matrix(fread(path), rownames = 1); m <- m - rowMeans(m); m / sqrt(rowSums(m^2)) }
x <- read(a[1]); y <- read(a[2]); r <- tcrossprod(y, x); df <- ncol(x) - 2
best <- apply(r, 2, function(v) order(v)[1:500]); own <- rep(seq_len(nrow(x)), each = 500)
out <- data.table(mirna = rownames(x)[own], gene = rownames(y)[best], r = r[cbind(c(best), own)])[order(r)]
fwrite(out[, p := 2 * pt(-abs(r) * sqrt(df / (1 - r^2)), df)], a[3], sep = "\\t")"""

R_PREPARE = """library(data.table); suppressMessages(library(edgeR)); a <- commandArgs(TRUE)
for (path in a[1:2]) { d <- DGEList(as.matrix(fread(path), rownames = 1))
  d <- calcNormFactors(d[rowMeans(cpm(d) >= 1) >= 0.2, , keep.lib.sizes = FALSE])
  fwrite(as.data.table(signif(cpm(d, log = TRUE), 7), keep.rownames = TRUE), a[3], sep = "\\t") }"""


def numpy_theia(folder: Path, modules: int) -> float:
    """The baseline's fit alone, without reading or writing, extrapolated from ten of its steps."""
    import baselines
    from study import Study

    mirna, mrna = (pd.read_csv(folder / f"{name}.tsv", sep="\t", index_col=0) for name in ("mirna", "mrna"))
    targets, ppi = (pd.read_csv(folder / f"{name}.tsv", sep="\t") for name in ("targets", "ppi"))
    study = Study(mirna, mrna, np.empty(0))
    study.candidates = study.pairs(targets.mirna, targets.gene) > 0
    ends = tuple(mrna.index.get_indexer(ppi[side]) for side in ("gene_a", "gene_b"))
    half = sparse.csr_matrix((np.ones(len(ppi), np.float32), ends), (len(mrna),) * 2)
    study.ppi = half + half.T
    marks = []
    for steps in (1, 2, 12):
        baselines.theia(study, modules, steps)
        marks.append(time.perf_counter())
    return float(np.diff(marks, 2)[0] / 10 * baselines.THEIA_STEPS)


def reported(*command: object) -> float:
    """The seconds that a peer prints, as it extrapolates from part of the work."""
    return float(subprocess.run([str(word) for word in command], check=True, stdout=subprocess.PIPE).stdout)


def faster_pc(folder: Path) -> float:
    """The seconds of the faster peer's PC search. Each is stopped after PATIENCE, which then stands for its time."""
    times = []
    for program, script in (("Rscript", "pc_bnlearn.R"), ("python", "pc_causal_learn.py")):
        try:
            times.append(timed("timeout", PATIENCE, f"{PEERS}/bin/{program}", BENCH / script, folder, folder / "graph"))
        except subprocess.CalledProcessError as failure:
            if failure.returncode != 124:
                raise
    return min(times, default=PATIENCE)


def main(scratch: Path) -> None:
    def compare(job: str, words: list[object], peer: str = "", run_peer: Callable[[], float] | None = None) -> None:
        if not re.search(os.environ.get("ONLY", ""), job):
            return
        ours = mirloom(scratch / "out", *words, repeats=5)
        theirs = run_peer() if run_peer and peer else 0
        row(
            job,
            f"{ours.seconds:.2f} s",
            f"{ours.megabytes:.0f} MB",
            f"{peer}, {theirs:.1f} s" if peer else "",
            f"{theirs / ours.seconds:.1f}x" if peer else "",
        )

    def in_r(script: str, folder: Path) -> float:
        return timed("Rscript", "-e", script, folder / "mirna.tsv", folder / "mrna.tsv", scratch / "r.tsv")

    small, large, dense, real, counts = (scratch / name for name in ("small", "large", "dense", "real", "counts"))
    paper_size = ["simulate", "theia", "--samples", 1161, "--mirnas", 979, "--genes", 19258]
    mirloom(small, "simulate", "theia")
    mirloom(large, *paper_size)
    mirloom(dense, *paper_size, "--false-rate", 10)
    acc: list[object] = [
        "--mirna",
        COHORTS / "tcga_acc_79/mirna.tsv.gz",
        "--mrna",
        COHORTS / "tcga_acc_79/mrna.tsv.gz",
        "--targets",
        KNOWLEDGE / "targetscan.tsv.gz",
        "--ppi",
        KNOWLEDGE / "ppi.tsv.gz",
    ]
    mirloom(real, "prepare", *acc)
    counts.mkdir()
    for name in ("mirna", "mrna"):
        table = pd.read_csv(large / f"{name}.tsv", sep="\t", index_col=0)
        np.exp2(table).round().astype(int).to_csv(counts / f"{name}.tsv", sep="\t")

    everything = ("mirna", "mrna", "targets", "ppi")
    theia: list[object] = ["run", "--method", "theia"]
    row("Job", "mirloom", "Peak memory", "Peer", "Ratio")
    row(*["---"] * 5)
    compare("theia, small", theia + inputs(small, *everything), "NumPy", lambda: numpy_theia(small, 10))
    compare("theia, TCGA ACC", theia + acc, "NumPy", lambda: numpy_theia(real, 78))
    compare("theia, large", theia + inputs(large, *everything), "NumPy", lambda: numpy_theia(large, 195))
    compare("theia, large, one thread", theia + inputs(large, *everything) + ["--threads", 1])
    compare(
        "theia, large, 10% of pairs candidates",
        theia + inputs(dense, *everything),
        "NumPy",
        lambda: numpy_theia(dense, 195),
    )
    compare("loom, small", ["run", *inputs(small, *everything)])
    compare("loom, TCGA ACC", ["run", *acc])
    compare(
        "loom, large, 10% of pairs candidates",
        ["run", *inputs(dense, *everything)],
        "theia",
        lambda: mirloom(scratch / "out", *theia, *inputs(dense, *everything), repeats=5).seconds,
    )
    compare("loom, large, all pairs", ["run", *inputs(large, "mirna", "mrna")])
    compare(
        "talasso, TCGA ACC, leave-one-out",
        ["run", "--method", "talasso", *acc],
        "glmnet",
        lambda: reported("Rscript", BENCH / "talasso_glmnet.R", real),
    )
    compare("talasso, large, 10 folds", ["run", "--method", "talasso", *inputs(large, *everything)])
    mirloom(scratch / "paper", "simulate", "tiresias")
    for size, folder in (("its paper's simulation", scratch / "paper"), ("TCGA ACC", real), ("large", large)):
        words = ["run", "--method", "tiresias", "--transform", "none", *inputs(folder, "mirna", "mrna", "targets")]
        in_torch = partial(reported, f"{PEERS}/bin/python", BENCH / "tiresias_torch.py", folder)
        compare(f"tiresias, {size}", words, "PyTorch" if PEERS else "", in_torch)
    emt = scratch / "emt"
    mirloom(
        emt, "prepare", *(w for name in ("mirna", "mrna") for w in (f"--{name}", COHORTS / f"nci60_emt/{name}.tsv.gz"))
    )
    words = ["run", "--method", "ida", "--max-depth", 10, "--transform", "none", *inputs(emt, "mirna", "mrna")]
    compare("ida, NCI-60 EMT, depth 10", words, "bnlearn or causal-learn" if PEERS else "", partial(faster_pc, emt))
    known = ["--known", KNOWLEDGE / "mirtarbase.tsv.gz", "--tf-mirna", KNOWLEDGE / "transmir.tsv.gz"]
    compare("cider, TCGA ACC, with miRTarBase and TransmiR", ["run", "--method", "cider", *acc, *known])
    compare("rules, TCGA ACC", ["run", "--method", "rules", *acc])
    compare(
        "pearson, large, all pairs",
        ["run", "--method", "pearson", *inputs(large, "mirna", "mrna")],
        "R with data.table",
        lambda: in_r(R_PEARSON, large),
    )
    compare(
        "prepare, large counts",
        ["prepare", *inputs(counts, "mirna", "mrna")],
        "edgeR with data.table",
        lambda: in_r(R_PREPARE, counts),
    )


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as name:
        main(Path(name))

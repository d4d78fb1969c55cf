import json

import numpy as np
import pytest
from conftest import assert_same_table, frame

# calcNormFactors(made_up_counts()) in edgeR 3.40.2
EDGER = [
    0.8933547,
    1.0891706,
    1.1154424,
    0.7784390,
    1.1395891,
    1.0876328,
    0.7857129,
    1.1054860,
    1.0744414,
    0.8245095,
    1.1066188,
    1.1214613,
]


def made_up_counts():
    """The same on every machine: skewed counts with zeros, ties, unequal depths and a few dominant genes."""
    gene, sample = np.ogrid[:400, :12]
    noise = (gene * 7919 + sample * 104729 + gene * sample * 31 + gene * gene * (sample + 3)) % 101
    counts = (20 + (gene % 37) ** 2) * (50 + noise) * (1 + sample % 4) // 150
    counts = np.where((gene < 12) & (sample % 3 == 0), counts * 90, np.where(noise < 3, 0, counts))
    return frame(counts, [f"G{n:03}" for n in range(400)])


def transformed(mirloom, small, table, **options):
    result = mirloom("run", method="pearson", top=1, mirna=small["mirna"], mrna=table, **options)
    state = json.loads(result.bytes("model/transform.json"))["mrna"]
    return state, frame(np.load(result.path / "study/mrna.npy"), result.table("study/genes").name)


def test_counts_become_log_cpm_with_edger_s_factors(mirloom, small):
    counts = made_up_counts()
    state, values = transformed(mirloom, small, counts)
    np.testing.assert_allclose(state["library_sizes"] / counts.sum(), EDGER, rtol=1e-5)
    expected = np.log2(counts / (counts.sum() * EDGER) * 1e6 + 1e6 / counts.sum().mean())
    np.testing.assert_allclose(values, expected, atol=1e-4)


def test_a_sample_s_depth_does_not_show(mirloom, small, rng):
    linear = frame(rng.lognormal(5, 2, (300, 1)) * rng.lognormal(0, 0.2, (300, 12)), [f"G{n:03}" for n in range(300)])
    plain, deeper = (transformed(mirloom, small, table)[1] for table in (linear, linear * rng.uniform(1, 9, 12)))
    np.testing.assert_allclose(plain, deeper, atol=0.02)


@pytest.mark.parametrize(
    "change, scale",
    [
        (lambda t: t, "counts"),
        (lambda t: t.where(t % 5 > 0, t + 0.37), "counts"),
        (lambda t: t / t.sum() * 1e6, "linear"),
        (lambda t: t / t.sum(), "linear"),
        (lambda t: t * 1.01 - 30, "linear"),
        (lambda t: np.log2(t + 1), "log"),
        (lambda t: np.log2(t / 1000 + 0.001), "log"),
        (lambda t: (t - t.mean()) / t.std(), "log"),
    ],
)
def test_the_scale_is_told_from_the_values(mirloom, small, change, scale):
    table = change(made_up_counts())
    state, values = transformed(mirloom, small, table)
    assert state["scale"] == scale and np.isfinite(values.values).all()
    if scale == "log":
        np.testing.assert_allclose(values, table, rtol=1e-6, atol=1e-7)


def test_the_scale_can_be_named(mirloom, small):
    assert transformed(mirloom, small, made_up_counts(), mrna_scale="log")[0]["scale"] == "log"


def test_what_is_dropped_and_filled(mirloom, small):
    table = made_up_counts().astype(float)
    table.loc["RARE"] = [0] * 10 + [500, 600]
    table.loc["FAINT"] = [1, 2] * 6
    table.loc["FLAT"] = 0
    table.loc["HOLES"] = [np.nan] * 3 + [100] * 8 + [200]
    table.iloc[0, :2] = np.nan
    auto = mirloom("prepare", mirna=small["mirna"], mrna=table)
    faint, holes = "is barely expressed", "lacks over 20% of its values"
    assert auto.dropped() == {"RARE": faint, "FAINT": faint, "FLAT": faint, "HOLES": holes}
    first = auto.matrix("mrna").loc["G000"]
    np.testing.assert_allclose(first[:2], first[2:].mean(), rtol=1e-6)

    none = mirloom("prepare", **dict(small, mrna=table))
    assert none.dropped() == {"FLAT": "is constant", "HOLES": holes}
    assert_same_table(
        none.matrix("mrna"), table.drop(["FLAT", "HOLES"]).apply(lambda row: row.fillna(row.mean()), axis=1)
    )


def test_a_step_that_reaches_zero_says_so(mirloom, small):
    assert "is constant" in mirloom.fails("prepare", **dict(small, mrna=small["mrna"] * 0 + 1))
    sparse = frame(np.eye(12) * 500, list("ABCDEFGHIJKL"))
    assert "--transform none" in mirloom.fails("prepare", mirna=small["mirna"], mrna=sparse)


def test_prepared_files_give_the_same_result(mirloom, small):
    raw = {"mirna": small["mirna"], "mrna": made_up_counts(), "targets": "hsa-mir-21\tg001\t-0.5\nmiR-155\tG002\t-1\n"}
    prepared = mirloom("prepare", **raw)
    again = {name: prepared.path / f"{name}.tsv" for name in raw}
    results = [mirloom("run", method="pearson", **raw), mirloom("run", method="pearson", transform="none", **again)]
    assert results[0].bytes("edges.tsv") == results[1].bytes("edges.tsv")

import numpy as np
import pandas as pd
import pytest
from conftest import frame, q_values
from scipy import stats


@pytest.fixture
def study(rng):
    x = rng.normal(size=(9, 40))
    y = rng.normal(size=(150, 40)) + (rng.normal(size=(150, 9)) * (rng.random((150, 9)) < 0.1)) @ x
    return {
        "mirna": frame(x + 1000, [f"hsa-miR-{n}" for n in range(1, 10)]).astype("f4"),
        "mrna": frame(y * 1e6, [f"G{n}" for n in range(150)]).astype("f4"),
        "transform": "none",
    }


def expected_tests(study, design):
    """Each pair's regression with the design, done the long way."""
    rows = []
    for mirna, x in study["mirna"].astype(float).iterrows():
        predictors = np.column_stack([x, design])
        coefficients, squares = np.linalg.lstsq(predictors, study["mrna"].values.T.astype(float), rcond=None)[:2]
        freedom = len(x) - predictors.shape[1]
        t = coefficients[0] / np.sqrt(squares / freedom * np.linalg.inv(predictors.T @ predictors)[0, 0])
        rows.append(
            pd.DataFrame(
                {
                    "mirna": mirna,
                    "gene": study["mrna"].index,
                    "r": t / np.sqrt(t**2 + freedom),
                    "slope": coefficients[0],
                    "p": 2 * stats.t.sf(abs(t), freedom),
                }
            )
        )
    return pd.concat(rows, ignore_index=True)


def check(edges, expected):
    both = edges.merge(expected.assign(q=q_values(expected.p.values)))
    assert len(both) == len(edges) and edges.score.is_monotonic_decreasing
    np.testing.assert_allclose(both.score, -both.r, atol=1e-6)
    np.testing.assert_allclose(both.effect, both.slope, rtol=1e-4, atol=2)
    np.testing.assert_allclose(both.p_value, both.p, rtol=1e-3)
    np.testing.assert_allclose(both.q_value, both.q, rtol=1e-3)
    assert list(both.called) == list((both.q <= 0.1) & (both.r < 0)) and both.called.any()


@pytest.mark.parametrize("share", [0.1, 0.7])
def test_candidates_with_covariates(mirloom, study, rng, share):
    samples = pd.DataFrame({"sample": study["mrna"].columns, "age": rng.normal(size=40), "group": list("abcd") * 10})
    design = np.column_stack([samples.age, pd.get_dummies(samples.group)]).astype(float)
    expected = expected_tests(study, design).sample(frac=share, random_state=1).reset_index(drop=True)
    edges = mirloom(
        "run", method="pearson", targets=expected[["mirna", "gene"]], samples=samples, covariates="age,group", **study
    ).table("edges")
    assert len(edges) == len(expected)
    check(edges, expected)


def test_without_candidates_the_best_are_listed_and_all_are_counted(mirloom, study):
    expected = expected_tests(study, np.ones(40))
    edges = mirloom("run", method="pearson", top=20, **study).table("edges")
    check(edges, expected)
    best = expected.sort_values("r").groupby("mirna").head(20)
    assert set(zip(edges.mirna, edges.gene)) == set(zip(best.mirna, best.gene))


def test_directions(mirloom, study):
    both, up = (mirloom("run", method="pearson", direction=way, **study).table("edges") for way in ("both", "up"))
    assert (both.score >= 0).all() and list(both.called) == list(both.q_value <= 0.1)
    assert up.called.sum() == ((both.effect > 0) & both.called).sum() and up.effect[0] > 0

import numpy as np
import pandas as pd
import pytest
from conftest import SEED, inputs_in, q_values
from scipy import sparse, stats


def scores(mirloom, result, study):
    rows = mirloom.call("evaluate", result.path, truth=study.path).stdout.splitlines()[1:]
    return {name: float(value) for name, value in map(str.split, rows)}


@pytest.fixture
def study(mirloom):
    return mirloom("simulate", "theia", samples=200, mirnas=30, genes=200, signal=0.4, false_rate=1.5, seed=SEED)


def theia(mirloom, study, **options):
    return mirloom("run", method="theia", **{**inputs_in(study.path), "transform": "none", **options})


def test_modules_and_signs_are_recovered(mirloom, study):
    result = theia(mirloom, study)
    found = scores(mirloom, result, study)
    assert found["modules"] == 6 and found["omega"] > 0.95 and found["f1"] > 0.95
    called = result.table("edges").query("called == 1")
    assert abs(called.effect.abs().median() - 0.4) < 0.05 and 0.1 < (called.effect > 0).mean() < 0.3
    assert result.table("modules").member.duplicated().any(), "modules overlap"
    assert result.record["converged"] and "converged after" in result.stderr


def test_without_a_protein_network(mirloom):
    study = mirloom("simulate", "theia", samples=200, mirnas=100, genes=800, signal=0.4, false_rate=0.5, seed=SEED)
    assert scores(mirloom, theia(mirloom, study, ppi=None), study)["f1"] > 0.93


def test_the_reported_cost_is_the_paper_s(mirloom, study):
    result = theia(mirloom, study, lambda1=0.4, lambda2=0.7, lambda3=3, beta=1.5)
    x, y, u, v, w = (
        np.load(result.path / f"{name}.npy").astype(float)
        for name in ("study/mirna", "study/mrna", "model/u", "model/v", "model/w")
    )

    def dense(name, values, columns):
        starts, indices = (np.load(result.path / f"study/{name}_{part}.npy") for part in ("indptr", "indices"))
        matrix = np.zeros((len(y), columns))
        matrix[np.repeat(np.arange(len(y)), np.diff(starts)), indices] = values
        return matrix

    p, q, weights = dense("candidates", 1, len(x)), dense("ppi", 1, len(y)), dense("candidates", w[0], len(x))
    edges = weights / (1 + np.exp(-1.5 * (2 * v @ u.T - 1)))
    residual = stats.zscore(y, axis=1) - edges @ stats.zscore(x, axis=1)
    cost = (
        np.linalg.norm(residual) / np.sqrt(x.shape[1])
        + 0.4 * np.linalg.norm(p - v @ u.T)
        + 0.7 * np.linalg.norm((q - v @ v.T) * (1 - np.eye(len(q))))
        + 3 * abs(weights).mean()
    )
    assert result.record["fit"]["cost"] == pytest.approx(cost, rel=1e-5) and min(u.min(), v.min()) >= 0

    parts = tuple(np.load(result.path / f"model/effects_{part}.npy") for part in ("data", "indices", "indptr"))
    predicted = np.load(result.path / "model/intercepts.npy").T + sparse.csr_matrix(parts, (len(y), len(x))) @ x
    np.testing.assert_allclose(predicted, y - residual * y.std(1, keepdims=True), atol=1e-4)


def test_without_a_penalty_effects_and_p_values_are_least_squares(mirloom, study, rng):
    x, y = study.matrix("mirna"), study.matrix("mrna")
    samples = pd.DataFrame({"sample": x.columns, "age": x.values[0] + rng.normal(size=200)})
    edges = theia(mirloom, study, lambda3=0, samples=samples, covariates="age").table("edges")
    for gene, own in list(edges.groupby("gene"))[:40]:
        predictors = np.column_stack([x.loc[own.mirna].T, samples.age, np.ones(200)])
        coefficients, squares = np.linalg.lstsq(predictors, y.loc[gene], rcond=None)[:2]
        freedom = 200 - predictors.shape[1]
        t = coefficients / np.sqrt(squares / freedom * np.diag(np.linalg.inv(predictors.T @ predictors)))
        np.testing.assert_allclose(own.effect, coefficients[:-2], atol=2e-5)
        np.testing.assert_allclose(own.p_value, 2 * stats.t.sf(abs(t[:-2]), freedom), rtol=2e-3)
    np.testing.assert_allclose(edges.q_value, q_values(edges.p_value.values), rtol=1e-5)


@pytest.mark.parametrize("batches", [1, 40])
def test_the_module_test_keeps_its_error_rate(mirloom, study, rng, batches):
    """With the samples shuffled, also where covariates take many degrees of freedom and the gates pull hard."""
    x = study.matrix("mirna")
    samples = pd.DataFrame({"sample": x.columns, "batch": [f"b{n % batches}" for n in range(200)]})
    summaries = [
        theia(
            mirloom,
            study,
            mirna=x.set_axis(rng.permutation(x.columns), axis=1),
            samples=samples,
            covariates="batch",
            lambda3=200,
        ).table("module_summary")
        for _ in range(12)
    ]
    assert sum(summary.supported.any() for summary in summaries) <= 3
    assert 0.3 < pd.concat(summaries).p_value.mean() < 0.8


def test_the_paper_s_calling_rule(mirloom, study):
    edges = theia(mirloom, study, edge_threshold=0.001, lambda3=0.25).table("edges")
    assert list(edges.called) == list(edges.score > 0.001) and edges.called.mean() > 0.9


def test_stopping_short_is_said_even_when_quiet(mirloom, study):
    result = theia(mirloom, study, max_iterations=1, quiet=True)
    assert "did not converge" in result.stderr and not result.record["converged"]


def test_thresholds_choose_the_members(mirloom, study):
    modules = theia(mirloom, study, mirna_threshold=0.9, gene_threshold=0.7, modules=4).table("modules")
    least = modules.groupby("kind").weight.min()
    assert least["mirna"] > 0.9 and least["gene"] > 0.7 and modules.module.max() <= 4

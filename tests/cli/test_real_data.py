"""Real cohorts and publishers' files, which are other people's and so are read from a folder beside the project."""

import subprocess

import numpy as np
import pytest
from conftest import ROOT

SHARED = ROOT.parent / "shared"
COHORTS, KNOWLEDGE, FORMATS = SHARED / "data/cohorts", SHARED / "data/knowledge", SHARED / "formats"
NAME_TABLES = {
    "mirbase": [KNOWLEDGE / "raw/hsa.gff3.gz", KNOWLEDGE / "mirbase_aliases_rebuilt.txt.gz"],
    "gene_ids": KNOWLEDGE / "gene_ids.tsv.gz",
}
pytestmark = pytest.mark.skipif(not COHORTS.exists(), reason="the shared data is absent")


def cohort(name):
    return {kind: COHORTS / name / f"{kind}.tsv.gz" for kind in ("mirna", "mrna")}


@pytest.mark.parametrize("name", sorted(path.name for path in COHORTS.glob("[!m]*")) + ["mcc_89"])
def test_each_human_cohort_runs_as_it_is(mirloom, name):
    needs_tables = name in ("tcga_ov_364", "tcga_brca_sponge_train96")
    result = mirloom(
        "run",
        method="pearson",
        targets=KNOWLEDGE / "targetscan.tsv.gz",
        **cohort(name),
        **(NAME_TABLES if needs_tables else {}),
    )
    edges = result.table("edges")
    assert edges.mirna.nunique() > (200 if name == "tcga_acc_79" else 20) and edges.score.notna().all()


def test_the_mouse_cohort_is_told_that_the_prior_is_human(mirloom):
    message = mirloom.fails("prepare", targets=KNOWLEDGE / "targetscan.tsv.gz", **cohort("mouse_stategra_12"))
    assert "the file is human and the study mouse" in message


def test_targetscan_s_own_files_equal_the_tidy_table(mirloom):
    tidy = mirloom("prepare", targets=KNOWLEDGE / "targetscan.tsv.gz", **cohort("mcc_89"))
    raw = mirloom(
        "prepare",
        targets=KNOWLEDGE / "raw/targetscan_Summary_Counts.human_conserved.txt.gz",
        mirbase=KNOWLEDGE / "raw/targetscan_miR_Family_Info.txt.gz",
        **cohort("mcc_89"),
    )
    assert raw.bytes("targets.tsv") == tidy.bytes("targets.tsv")


def test_theia_finds_modules_in_a_real_cohort(mirloom):
    result = mirloom(
        "run",
        method="theia",
        targets=KNOWLEDGE / "targetscan.tsv.gz",
        ppi=KNOWLEDGE / "ppi.tsv.gz",
        **cohort("tcga_pan9_994"),
    )
    assert result.record["converged"] and result.table("module_summary").supported.sum() >= 20


@pytest.mark.parametrize(
    "name, samples, rows",
    [
        ("Leukemia_hgu95av2.gct", 48, 20),
        ("counts_versioned_ids.v13.gct", 6, 10),
        ("data_mirna.txt", 12, 40),
        ("data_mrna_cbioportal.txt", 12, 6),
        ("featureCounts.txt", 6, 9),
        ("salmon.merged.gene_counts.tsv", 5, 12),
        ("write.csv_GSE19536_mirna.csv", 12, 20),
        ("write.table_EBV_mRNA.txt", 25, 20),
        ("write.table_EBV_miRNA.txt", 26, 20),
    ],
)
def test_expression_excerpts(mirloom, name, samples, rows):
    steps = mirloom("prepare", mirna=FORMATS / name, mrna=FORMATS / name, transform="none").table("steps")
    first = steps.groupby("what").kept.first()
    assert (first["samples"], first["genes"]) == (samples, rows)


@pytest.mark.parametrize(
    "option, name, rows",
    [
        ("targets", "Predicted_Targets_Context_Scores.default_predictions.txt", 40),
        ("targets", "miRTarBase_MTI.xlsx", 10),
        ("targets", "miRTarBase_SE_WR.csv", 33),
        ("targets", "miRWalk_miRNA_Targets.csv", 39),
        ("targets", "Toygroundtruth.csv", 14),
        ("ppi", "BIOGRID.tab2.txt", 7),
        ("tf-mirna", "TransmiR_pairs.csv", 20),
    ],
)
def test_knowledge_excerpts(mirloom, option, name, rows):
    result = mirloom(
        "run",
        method="pearson",
        top=1,
        no_study=True,
        **{option: FORMATS / name},
        gene_ids=[FORMATS / "gene_info", FORMATS / "hgnc_complete_set.txt"],
        mirbase=[FORMATS / "hsa.gff3", FORMATS / "mature.fa"],
        **cohort("tcga_prad_normal_52"),
    )
    assert result.table("study/steps").query("what == @option").kept.iloc[0] == rows


LIMMA = """a <- commandArgs(TRUE); read <- function(name) read.delim(file.path(a[1], name), row.names = 1)
cancer <- read("samples.tsv")$group == "Cancer"
for (name in c("mirna.tsv", "mrna.tsv")) {
  fit <- limma::eBayes(limma::lmFit(as.matrix(read(name)), model.matrix(~cancer)))
  write(t(cbind(fit$coefficients[, 2], fit$t[, 2], fit$p.value[, 2])), "", 3) }"""


def test_diff_equals_limma(mirloom):
    if subprocess.run("Rscript -e 'library(limma)'", shell=True, capture_output=True).returncode:
        pytest.skip("limma is absent")
    study = dict(cohort("tcga_brca_144"), samples=COHORTS / "tcga_brca_144/samples.tsv")
    prepared = mirloom("prepare", **study, covariates="group")
    printed = subprocess.run(["Rscript", "-e", LIMMA, prepared.path], capture_output=True, text=True, check=True).stdout
    fold, t, p_value = np.array(printed.split(), float).reshape(-1, 3).T
    ours = mirloom("diff", **study, group="group").table("diff")
    np.testing.assert_allclose(ours[["log2_fold_change", "t"]], np.column_stack([fold, t]), atol=1e-3)
    np.testing.assert_allclose(ours.p_value, p_value, rtol=1e-3)

"""`make bench`: the product beside its peers, in one run. `make bench PARTS="sampling fit"` runs some parts."""

import compileall
import json
import os
import shutil
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from statistics import median

import at_limits
import numpy as np
import problems
import yaml
from arviz_stats.base import array_stats

import analysis
from analysis.inference.blas import single_threaded_blas
from analysis.inference.cluster_sampler import ClusterSampler
from analysis.inference.diagnostics import diagnose
from analysis.inference.likelihood import Binomial, collapse
from analysis.report.site import fragments
from analysis.report.site.bundled import bundled_report
from analysis.report.site.pictures import Pictures
from analysis.report.site.placement import read_placements
from analysis.report.site.project import write_project
from analysis.report.site.study_report import study_report

PEER = [problems.ROOT / ".venv-bench" / "bin" / "python", Path(__file__).with_name("peer.py")]
YARDSTICK = [sys.executable, Path(__file__).with_name("yardstick.py")]
SKEPTIC = Path(sys.executable).with_name("skeptic")
AXES = {"chain_axis": 0, "draw_axis": 1}
# Measured from a small parent, because a child's peak memory starts from its parent's.
MEASURE = (
    "import resource, subprocess as s, sys; code = s.call(sys.argv[1:], stdout=s.DEVNULL); "
    "print(resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss); sys.exit(code)"
)


def process(*command, runs=1, status=0, cwd=None):
    """The median seconds of a whole process, and its peak memory in GB."""
    seconds = []
    for _ in range(runs):
        start = time.perf_counter()
        done = subprocess.run(
            [sys.executable, "-S", "-c", MEASURE, *map(str, command)], capture_output=True, text=True, cwd=cwd
        )
        seconds.append(time.perf_counter() - start)
        if done.returncode != status:
            sys.exit(f"{command} failed:\n{done.stderr[-2_000:]}")
    return median(seconds), int(done.stdout) / (1e9 if sys.platform == "darwin" else 1e6)


def timed(work, *arguments, **options):
    start = time.perf_counter()
    return work(*arguments, **options), time.perf_counter() - start


def table(*headings):
    print("\n| " + " | ".join(headings) + " |\n|" + "---|" * len(headings), flush=True)
    return lambda *cells: print("| " + " | ".join(cells) + " |", flush=True)


def least_ess(draws):
    return min(
        array_stats.ess(draws, **AXES).min(), array_stats.ess(draws, method="tail", prob=(0.05, 0.95), **AXES).min()
    )


def race(folder, name, shape, ours, row, adaptations=("low_rank",), **arrays):
    """Three seeds each. The peer draws about as many as it needs for the product's own target of 10,000 ESS."""
    runs, best = [timed(ours, seed) for seed in (1, 2, 3)], 0
    for adaptation in adaptations:
        np.savez(folder / "in.npz", draws=6_000, adaptation=adaptation, **arrays)
        process(*PEER, "sample", folder / "in.npz", folder / "out.npz")
        peer = np.load(folder / "out.npz")
        best = max(best, median(least_ess(peer[f"draws{seed}"]) / peer[f"seconds{seed}"] for seed in (1, 2, 3)))
    both = runs[0][0], peer["draws1"]
    error = np.hypot(*(array_stats.mcse(draws, method="mean", **AXES) for draws in both))
    gap = np.abs((both[0].mean(axis=(0, 1)) - both[1].mean(axis=(0, 1))) / error).max()
    if gap > 5:
        sys.exit(f"{name}: the posterior means differ from nutpie's by {gap:.1f} standard errors")
    rate = median(least_ess(draws) / seconds for draws, seconds in runs)
    checks = timed(diagnose, np.ascontiguousarray(both[0].transpose(2, 0, 1)))[1]
    row(
        f"{name}, {shape}",
        f"{rate:,.0f}",
        f"{best:,.0f}",
        f"{rate / best:.0f}×",
        f"{median(s for _, s in runs):.2f}",
        f"{checks:.2f}",
        f"{gap:.1f}",
    )


def sampling(folder):
    row = table(
        "Problem, cases × columns", "ESS/s", "nutpie", "Ratio", "Call (s)", "Diagnostics (s)", "Largest gap (SEs)"
    )
    for name, (X, y, sd) in problems.sampling_problems(folder):
        counts = collapse(Binomial(X, y, np.ones(len(y))))

        def ours(seed, X=X, y=y, sd=sd):
            return analysis.sample_logistic(X, y, sd, seed=seed)

        race(folder, name, f"{len(X):,} × {len(sd)}", ours, row, sd=sd, **vars(counts))
    if problems.MISSISSIPPI.is_dir():
        model = problems.model_of(
            problems.relocated(problems.MISSISSIPPI / "study.yml", folder, "clusters", problems.clustered), "main"
        )
        sd = model.design.prior_sd

        def clustered(seed):
            with single_threaded_blas():
                draws = ClusterSampler(
                    model.data, model.effects(model.values), model.clusters, sd, np.random.default_rng(seed)
                ).draw(500)
            return np.concatenate([draws.coefficients, draws.cluster_sds]).transpose(1, 2, 0)

        groups = {"cluster": model.clusters.index, "level": model.values["race"].astype(int)}
        race(
            folder,
            "Mississippi, clustered",
            f"{model.clusters.count} trials",
            clustered,
            row,
            ("diag", "low_rank"),
            sd=sd,
            **vars(model.data),
            **groups,
        )


def fit(folder):
    study = problems.relocated(
        problems.LOS_ANGELES, folder, "race", lambda study: {"race": {"terms": study["analyses"]["race"]["terms"]}}
    )
    ours, _ = process(SKEPTIC, "fit", study, "--trust", "--json", folder / "ours.json", runs=5)
    theirs, _ = process(*PEER, "tables", problems.LOS_ANGELES.with_name("cases.csv"), folder / "theirs.json", runs=5)
    peer = json.loads((folder / "theirs.json").read_text())
    cells = analysis.load(folder / "ours.json").estimates.query(
        "quantity == 'probability' and method == 'sampled' and term == 'VICRACE:DEFRACE'"
    )
    if (np.abs(cells.estimate - peer["probabilities"]) > 5 * cells.sd * np.sqrt(2 / 10_000)).any():
        sys.exit("the probabilities differ from the nutpie script's")
    row = table("Whole process", "Seconds", "Against")
    row(
        "`skeptic fit`, race analysis",
        f"{ours:.2f}",
        f"{theirs / ours:.1f}× faster than a nutpie script ({theirs:.1f} s, ESS {peer['ess']:,.0f})",
    )
    (folder / "bad.yml").write_text("titel: x\n")
    row("`skeptic --help`", f"{process(SKEPTIC, '--help', runs=5)[0]:.2f}", "")
    row("An error in the study file", f"{process(SKEPTIC, 'fit', folder / 'bad.yml', runs=5, status=2)[0]:.2f}", "")


def quarto_alone(report, project):
    """One `quarto render` of both formats, on pages whose fragments and figures are finished."""
    placements = read_placements(report)
    write_project(report, project, "html")
    write_project(report, project.with_suffix(".pdf"), "pdf")
    documents = [name for name in ("report.qmd", "brief.qmd") if (project.with_suffix(".pdf") / name).exists()]
    for name in documents:
        shutil.copy(project.with_suffix(".pdf") / name, project)
    settings = yaml.safe_load((project / "_quarto.yml").read_text())
    settings["project"]["render"].extend(documents)
    (project / "_quarto.yml").write_text(yaml.safe_dump(settings))
    fragments.write_fragments(report, placements, project, ["html", "pdf"])
    Pictures(report, placements, ["html", "pdf"]).write_for_pages(project)
    return process(SKEPTIC, "quarto", "render", cwd=project, runs=3)[0]


def render(folder):
    row = table("Report", "`skeptic render` (s)", "Of which fitting (s)", "Quarto alone (s)", "Ratio")
    study = (
        problems.MISSISSIPPI / "study.yml"
        if problems.MISSISSIPPI.is_dir()
        else problems.ROOT / "data" / "florida" / "study.yml"
    )
    results, fitting = timed(analysis.fit, study)
    alone = quarto_alone(study_report(results), folder / "own")
    whole, _ = process(SKEPTIC, "render", study, "--out", folder / "site", runs=3)
    row(
        study.parent.name.title(),
        f"{whole:.1f}",
        f"{fitting:.1f}",
        f"{alone:.1f}",
        f"{(whole - fitting) / alone:.2f}, fitting aside",
    )
    report, fitting = timed(bundled_report)
    alone, (whole, _) = (
        quarto_alone(report, folder / "bundled"),
        process(SKEPTIC, "render", "--out", folder / "site", runs=3),
    )
    row("Bundled", f"{whole:.1f}", f"{fitting:.1f}", f"{alone:.1f}", f"{whole / alone:.2f}, in all")


def report_on(jobs):
    row = table("Input", "Seconds", "Peak GB")
    for name, *arguments in jobs:
        seconds, memory = process(SKEPTIC, *arguments)
        row(name, f"{seconds:.1f}", f"{memory:.2f}")


def yardstick(folder):
    row = table("Study", "`skeptic fit` (s)", "The script (s)", "Ratio", "Target", "Peak GB")
    forty = [*(f"x{n}" for n in range(10)), *(f"b{n}" for n in range(22)), "group", "region"]
    small, million = folder / "small-3000.csv", folder / "cases-1000000.csv"
    six = ["group", "region", "prior", "armed", "age"]
    for name, study, file, terms, target, runs in [
        ("Eight counts", problems.counts_study(folder, 1), folder / "counts-1.csv", ["group", "flag"], 1, 5),
        ("3,000 cases, four controls", problems.small_study(folder, 3_000), small, six, 1, 5),
        ("The same, in 40 clusters", problems.small_study(folder, 3_000, cluster="court"), small, six, 2, 3),
        ("A million cases × 40 columns, no focus", problems.large_study(folder, 10**6), million, forty, 1.5, 3),
        ("The same, with a focus", problems.large_study(folder, 10**6, True), million, forty, 4, 1),
    ]:
        ours, memory = process(SKEPTIC, "fit", study, runs=runs)
        theirs = process(*YARDSTICK, file, "y", *terms, runs=max(3, runs))[0]
        row(name, f"{ours:.2f}", f"{theirs:.2f}", f"{ours / theirs:.1f}×", f"{target}×", f"{memory:.2f}")


def growth(folder):
    report_on(
        [
            *((f"5,000 cases, {n} controls", "fit", problems.controls_study(folder, n)) for n in (10, 100)),
            ("40 trials of 200 jurors in three groups, by majority", "fit", at_limits.juries(folder, trials=40)),
            ("20,000 cases, 1,000 columns", "fit", at_limits.cells_by_columns(folder, rows=20_000)),
            ("20,000 cases, 5,000 clusters", "fit", at_limits.clusters_of_two_groups(folder)),
        ]
    )


def questions(folder):
    """Through the command, and through Python with the imports done."""
    row = table("Question", "Cases", "Command (s)", "Python (s)", "Peak GB")
    for rows in (3_000, 100_000):
        for name, study in problems.question_studies(folder, rows).items():
            seconds, memory = process(SKEPTIC, "fit", study)
            row(name, f"{rows:,}", f"{seconds:.1f}", f"{timed(analysis.fit, study)[1]:.1f}", f"{memory:.2f}")
        annex = ["--case", "7", "--out", folder / "annex.xlsx"]
        seconds, memory = process(SKEPTIC, "similar", problems.small_study(folder, rows), *annex)
        row("`similar`", f"{rows:,}", f"{seconds:.1f}", "", f"{memory:.2f}")


def others(folder):
    jobs = [
        ("Eight counts, each × 10,000,000, with a focus", "fit", problems.counts_study(folder, 10**7)),
        ("100,000 cases × 40 columns, with a focus", "fit", problems.large_study(folder, 100_000, True)),
    ]
    if problems.MISSISSIPPI.is_dir():
        study, results = problems.MISSISSIPPI / "study.yml", folder / "results.json"
        jobs += [
            ("Mississippi, three analyses with all checks", "fit", study, "--json", results),
            ("Mississippi, `verify`", "verify", study, results),
            ("Mississippi, `diff`", "diff", results, results),
            (
                "Mississippi, clustered, with all checks",
                "fit",
                problems.relocated(study, folder, "clusters", problems.clustered),
                "--trust",
            ),
        ]
    jobs += [
        (f"500 trials of {groups} groups, 11 votes of 12", "fit", problems.jury_study(folder, groups))
        for groups in (2, 3)
    ]
    jobs += [
        ("A focus of 50 levels", "fit", problems.wide_study(folder, 50, "county")),
        ("A control of 300 levels, with a focus", "fit", problems.wide_study(folder, 300, "flag")),
        ("A workbook of 20,000 cases × 40 columns", "fit", problems.large_study(folder, 20_000, suffix="xlsx")),
    ]
    report_on(
        [
            *jobs,
            (
                "`init` on 100,000 cases",
                "init",
                folder / "cases-100000.csv",
                "--outcome",
                "y",
                "--event",
                "1",
                "--out",
                folder / "new.yml",
            ),
        ]
    )


def limits(folder):
    report_on((name, "fit", study(folder)) for name, study in at_limits.STUDIES.items())


if __name__ == "__main__":
    usual = (yardstick, sampling, fit, render, growth, questions, others)
    parts = {part.__name__: part for part in (*usual, limits)}
    print(f"{os.cpu_count()} cores")
    # As pip does for an installed package, and has done for the peers.
    compileall.compile_dir(Path(analysis.__file__).parent, quiet=1)
    with tempfile.TemporaryDirectory() as scratch:
        for name in sys.argv[1:] or [part.__name__ for part in usual]:
            parts[name](Path(scratch))

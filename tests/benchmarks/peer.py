"""nutpie, tuned as well as we know how. It runs in the peers' own environment.

peer.py sample IN.npz OUT.npz    warm-up and sampling are timed, and compilation is not
peer.py tables CASES.csv OUT.json    what an expert's script for the race analysis would do
"""

import inspect
import itertools
import json
import sys
import time
from pathlib import Path

import arviz
import numpy as np
import nutpie
import pandas as pd
import pymc as pm
from scipy.special import expit

STRONG = ["VICTOTMO", "PREPLAN", "STRANGR", "PRIRMDR", "OTHFLNY"]


def compiled(X, events, trials, sd, cluster=None, level=None):
    with pm.Model() as model:
        eta = pm.math.dot(X, pm.Normal("beta", 0, sd, shape=len(sd)))
        if cluster is not None:
            sigma, count = pm.HalfNormal("sigma", 1, shape=2), int(cluster.max()) + 1
            eta += (
                sigma[0] * pm.Normal("u", shape=count)[cluster]
                + sigma[1] * pm.Normal("v", shape=(count, 2))[cluster, level]
            )
        pm.Potential("likelihood", (events * eta - trials * pm.math.log1pexp(eta)).sum())
    return nutpie.compile_pymc_model(model)


def sample(model, draws, seed, adaptation="low_rank"):
    options = {"chains": 2, "cores": 2, "progress_bar": False, "save_warmup": False}
    if adaptation == "low_rank":
        # The option was renamed after the last release for Python 3.11.
        renamed = "adaptation" in inspect.signature(nutpie.sample).parameters
        options |= {"adaptation": "low_rank"} if renamed else {"low_rank_modified_mass_matrix": True}
    return nutpie.sample(model, draws=draws, seed=seed, **options).posterior


def timed_runs(source, target):
    arrays = dict(np.load(source))
    draws, adaptation = int(arrays.pop("draws")), str(arrays.pop("adaptation"))
    model, found = compiled(**arrays), {}
    sample(model, 10, 0, adaptation)
    for seed in (1, 2, 3):
        start = time.perf_counter()
        posterior = sample(model, draws, seed, adaptation)
        found[f"seconds{seed}"] = time.perf_counter() - start
        found[f"draws{seed}"] = np.concatenate(
            [posterior[name].values for name in ("beta", "sigma") if name in posterior], axis=2
        )
    np.savez(target, **found)


def tables(source, target):
    cases = pd.read_csv(source)[["DPE", *STRONG, "VICRACE", "DEFRACE"]].dropna()
    cells = cases.groupby([*STRONG, "VICRACE", "DEFRACE"]).DPE.agg(["sum", "size"]).reset_index()
    races = sorted(cells.VICRACE.unique())

    def race_columns(victim, defendant):
        return np.hstack([np.eye(3)[victim], np.eye(3)[defendant], np.eye(9)[3 * victim + defendant]])

    codes = [cells[name].map(races.index).to_numpy() for name in ("VICRACE", "DEFRACE")]
    X = np.c_[np.ones(len(cells)), cells[STRONG], race_columns(*codes)]
    model = compiled(X, cells["sum"].to_numpy(), cells["size"].to_numpy(), np.r_[50, [10] * 5, [2] * 6, [1] * 9])
    posterior = sample(model, 8_000, 1)
    summary = arviz.summary(posterior, var_names="beta")
    beta = posterior["beta"].values.reshape(-1, X.shape[1])
    eta = {cell: beta[:, 0] + beta[:, 6:] @ race_columns(*cell) for cell in itertools.product(range(3), repeat=2)}
    found = {"ess": float(summary[["ess_bulk", "ess_tail"]].min().min())}
    found["probabilities"] = [float(expit(values).mean()) for values in eta.values()]
    found["odds_ratios"] = [
        np.exp(np.quantile(eta[one] - eta[other], [0.025, 0.5, 0.975])).tolist()
        for one, other in itertools.permutations(eta, 2)
        if one[0] == other[0] or one[1] == other[1]
    ]
    Path(target).write_text(json.dumps(found))


if __name__ == "__main__":
    {"sample": timed_runs, "tables": tables}[sys.argv[1]](*sys.argv[2:])

"""Simulated defendants in place of the Los Angeles case file, which is not public.

Covariates are dealt out by quota. Outcomes are drawn from a logistic model, and a few are then changed
until the sample's score is near zero, so that the estimates sit at the settings whatever the seed.
Agreement with the paper therefore comes from calibration, and replicates nothing.
"""

import csv
import io
from importlib.resources import files
from pathlib import Path
from typing import Any

import numpy as np
import yaml
from scipy.optimize import brentq
from scipy.special import expit

from analysis.inference.likelihood import Array


def bundled_folder(study: str) -> Path:
    return Path(str(files("analysis.data"))) / study


def bundled_yaml(study: str, name: str) -> Any:
    return yaml.safe_load((bundled_folder(study) / name).read_bytes())


def intercept_for(rate: float, eta: Array) -> float:
    return float(brentq(lambda shift: expit(eta + shift).mean() - rate, -30, 30))


def _complete(blocks: list[dict[str, Any]], size: int, rng: np.random.Generator) -> Array:
    """For each block of variables, the cases that have all of them. The first block is in every analysis."""
    masks = np.ones((len(blocks), size), bool)
    for mask, block in zip(masks, blocks, strict=True):
        pool = np.flatnonzero(masks[0])
        mask[rng.choice(pool, len(pool) - block["complete"]["value"], replace=False)] = False
    return masks


def _by_quota(shares: list[float], strata: Array, rng: np.random.Generator) -> Array:
    positions = np.empty(len(strata))
    for stratum in np.unique(strata):
        members = np.flatnonzero(strata == stratum)
        positions[members] = (rng.permutation(len(members)) + rng.random()) / len(members)
    return np.searchsorted(np.cumsum(shares)[:-1], positions)


def _balanced(outcome: Array, chance: Array, columns: Array) -> Array:
    """Change one outcome at a time while that shrinks the standardised score. The first column counts most."""
    spread, axes = np.linalg.eigh(columns.T @ (columns * (chance * (1 - chance))[:, None]))
    kept = spread > 1e-6
    features = np.column_stack([columns[:, 0], columns @ axes[:, kept] / np.sqrt(spread[kept])])
    score = features.T @ (outcome - chance)
    for total_weight in (0.0, 1.0):
        weights = np.concatenate([[total_weight], np.ones(kept.sum())])
        lengths = features**2 @ weights
        while True:
            signs = 1 - 2 * outcome
            change = (2 * signs * (features @ (weights * score)) + lengths).round(9)
            best = int(np.argmin(change))
            if change[best] >= 0:
                break
            score, outcome[best] = score + signs[best] * features[best], 1 - outcome[best]
    return outcome


def simulate(settings: dict[str, Any]) -> str:
    """The case file, as CSV text."""
    rng, size, blocks = (np.random.default_rng(settings["seed"]), settings["defendants"]["value"], settings["blocks"])
    masks = _complete(blocks, size, rng)
    strata, analysed = 2 ** np.arange(len(blocks)) @ masks, masks[1:] & masks[0]
    eta, design = np.zeros(size), [np.ones((size, 1))]
    cells: dict[str, Array] = {}
    for block, complete in zip(blocks, masks, strict=True):
        texts: dict[str, Array] = {}
        for name, variable in block["variables"].items():
            values = _by_quota(variable["shares"], strata, rng)
            design.append(np.eye(len(variable["levels"]))[values] if "levels" in variable else values[:, None])
            eta += design[-1] @ np.atleast_1d(variable["effect"])
            labels = variable.get("levels") or map(str, range(len(variable["shares"])))
            parts = np.array([label.split(":") for label in labels], object)[values]
            texts |= dict(zip(name.split(":"), parts.T, strict=True))
        lacking = rng.integers(len(texts), size=size)
        cells |= {name: np.where(~complete & (lacking == i), "", text) for i, (name, text) in enumerate(texts.items())}
    chance = expit(eta + intercept_for(settings["charged"]["value"], eta[analysed[0]]))
    columns = np.hstack([np.hstack(design) * cases[:, None] for cases in np.vstack([analysed, masks.all(axis=0)])])
    outcome = _balanced((rng.random(size) < chance).astype(int), chance, columns)

    text = io.StringIO()
    writer = csv.writer(text, lineterminator="\n")
    writer.writerow(["data", "DPE", *cells])
    writer.writerows(zip(["simulated"] * size, outcome, *cells.values(), strict=True))
    return text.getvalue()


if __name__ == "__main__":
    cases = simulate(bundled_yaml("los-angeles", "simulation.yml"))
    (bundled_folder("los-angeles") / "cases.csv").write_bytes(cases.encode())

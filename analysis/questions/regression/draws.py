"""A posterior's draws with their labels, for users of xarray and ArviZ."""

from typing import TYPE_CHECKING, Any

from analysis.fits.sampled import SampledFit

if TYPE_CHECKING:
    import xarray as xr


def labelled_draws(posterior: SampledFit) -> "xr.Dataset":
    """By chain and draw, with one variable for each term of a stated model."""
    import xarray as xr

    variables, (_, chains, length) = {}, posterior.coefficients.shape
    coordinates: dict[str, Any] = {"chain": range(chains), "draw": range(length)}
    for term, columns in posterior.model.design.layout.items():
        levels = {f"{category.variable}_level": list(category.levels) for category in term.categories}
        block = posterior.coefficients[columns].transpose(1, 2, 0).reshape(chains, length, *map(len, levels.values()))
        name = f"{term.name}_coefficient" if term.name in ("chain", "draw") else term.name
        variables[name], coordinates = (["chain", "draw", *levels], block), coordinates | levels
    for name, sd in posterior.cluster_sds.items():
        variables[f"cluster_sd_{name}"] = (["chain", "draw"], sd)
    return xr.Dataset(variables, coordinates)

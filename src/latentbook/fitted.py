"""What `latentbook.fit` returns."""

from collections.abc import Hashable, Iterator
from dataclasses import dataclass
from functools import cached_property
from html import escape
from pathlib import Path

import numpy as np
import pandas as pd
import xarray as xr

from latentbook import checks, convergence, new_rows, posterior, storage
from latentbook.design import Design
from latentbook.diagnostics import Diagnostics
from latentbook.families import Normal
from latentbook.families.base import Arrays
from latentbook.rotation import Rotation, transforms
from latentbook.summaries import SAMPLE, intervals, shared_covariance

REPLICATES = 200
BATCH_CELLS = 5_000_000  # simulated at once


@dataclass(frozen=True, eq=False, repr=False)
class Fit:
    """A fitted joint model. Every interval is 95% and equal-tailed.

    Attributes
    ----------
    table : DataFrame
        A copy of the table that was fitted.
    idata : DataTree
        The groups ``posterior``, ``sample_stats`` and ``scores``.
    """

    table: pd.DataFrame
    design: Design
    idata: xr.DataTree

    @property
    def diagnostics(self) -> Diagnostics:
        """The checks, on all that rotation cannot change."""
        return Diagnostics.recorded(self.idata)

    @cached_property
    def advice(self) -> str:
        """Whether to trust the fit and, if not, what to try."""
        if not self.diagnostics.ok:
            return convergence.advice(self.idata, self.design, self.diagnostics)
        if self.at_floor:
            return (
                f"The fit passes its checks. The noise of {self.at_floor} is at its "
                "floor, so the true noise may be smaller. Does one of these columns "
                "repeat another?"
            )
        return "The fit passes its checks."

    @property
    def at_floor(self) -> list[Hashable]:
        """The measurements whose noise is as small as the model allows."""
        columns = zip(self.design.families.items(), self._by_column, strict=True)
        return [
            name
            for (name, family), own in columns
            if isinstance(family, Normal)
            and np.median(own["sigma"]) < 1.5 * family.noise_floor
        ]

    @cached_property
    def codes(self) -> tuple[np.ndarray, np.ndarray]:
        """The modelled columns and the predictors as numbers, with rows last."""
        return self.design.encode(self.table)

    def loadings(self, rotation: Rotation = "principal") -> pd.DataFrame:
        """Return standardised loadings, by column and factor.

        Each is the change in a column, in sds on its link scale, per sd of a factor.
        ``rotation`` is ``"principal"``, ``"varimax"``, or the oblique ``"promax"``.
        """
        draws = self._standardised
        return intervals(draws.copy(data=draws.to_numpy() @ self._transforms(rotation)))

    def factor_correlations(self, rotation: Rotation = "promax") -> pd.DataFrame:
        """Return the correlation of each pair of rotated factors."""
        turns, factors = (
            self._transforms(rotation),
            self._draws["factor"].to_numpy(),
        )
        draws = xr.DataArray(
            np.linalg.inv(turns.mT @ turns),
            dims=(*SAMPLE, "factor", "other_factor"),
            coords={"factor": factors, "other_factor": factors},
        )
        return intervals(draws)

    def slopes(self) -> pd.DataFrame:
        """Return slopes by column and predictor, per unit of the covariate.

        They are in the column's own units, or on its log or logit scale if it has one.
        """
        return intervals(self._draws["slopes"])

    def scores(
        self,
        rows: pd.DataFrame | None = None,
        *,
        rotation: Rotation = "principal",
        seed: int = 1,
    ) -> pd.DataFrame:
        """Return the scores of the fitted rows, or of new ones, under their own index.

        Columns are pairs such as ``("mean", 1)``, so ``fit.scores()["mean"]`` is N × K.
        """
        draws = self.score_draws(rows, rotation=rotation, seed=seed)
        index = (self.table if rows is None else rows).index
        wide = (
            intervals(draws).unstack("factor")
            if draws.size
            else pd.DataFrame(index=index)
        )
        return wide.set_axis(index)

    def score_draws(
        self,
        rows: pd.DataFrame | None = None,
        *,
        rotation: Rotation = "principal",
        seed: int = 1,
    ) -> xr.DataArray:
        """Return draws of the scores over chain, draw, row (by position) and factor."""
        stored = self.idata["scores"]["scores"]
        values = stored.to_numpy()
        if rows is not None:
            y, x = self.design.encode(rows)
            shape = (*values.shape[:2], len(rows), stored.sizes["factor"])
            values = np.empty(shape)
            if values.size:
                families = list(self.design.families.values())
                values = new_rows.draw_scores(
                    families, self._by_column, y, x, seed
                ).reshape(shape)
        turns = self._transforms(rotation)[:, stored["draw"]]
        turned = values @ np.linalg.inv(turns).mT.astype(np.float32)
        return xr.DataArray(turned, stored.coords, stored.dims, "scores")

    def variance_explained(self) -> pd.DataFrame:
        """Return the shares of variance, on the link scale, by column and source.

        The sources are the covariates, each principal factor, and noise. The last rows
        give the average over all columns.
        """
        draws = self._draws
        by_factor = self._standardised**2
        noise = draws["noise_variance"] / draws["total_variance"]
        shares = {
            f"factor {k}": by_factor.sel(factor=k, drop=True)
            for k in draws["factor"].to_numpy()
        }
        if self.design.covariates:
            shares = {"covariates": 1 - noise - by_factor.sum("factor"), **shares}
        sources = xr.Dataset({**shares, "noise": noise}).to_dataarray("source")
        overall = pd.concat({"all columns": intervals(sources.mean("column"))})
        return pd.concat(
            [intervals(sources.transpose(..., "column", "source")), overall]
        ).rename_axis(["column", "source"])

    def residual_correlations(self) -> pd.DataFrame:
        """Return the link-scale correlations that remain given the covariates.

        These are what the factors stand for; `check_correlations` shows what they miss.
        """
        draws = self._draws.sel(draw=self.idata["scores"]["draw"])
        variance = (draws["loadings"] ** 2).sum("factor") + draws["noise_variance"]
        correlations = shared_covariance(draws["loadings"] / variance**0.5)
        apart = correlations["column"] != correlations["other_column"]
        return intervals(correlations.where(apart, 1))

    def check_columns(self, seed: int = 1) -> pd.DataFrame:
        """Compare each column's shares, spread and extremes with simulated tables'."""
        return checks.column_checks(self.design, self.codes[0], self._replicates(seed))

    def check_correlations(self, seed: int = 1) -> pd.DataFrame:
        """Compare each pair's rank correlation with simulated tables'."""
        return checks.correlation_checks(
            self.design, self.codes[0], self._replicates(seed)
        )

    def impute(self, count: int = 20, *, seed: int = 1) -> list[pd.DataFrame]:
        """Return copies of the table with the modelled columns' holes filled in.

        Each copy comes from its own posterior draw, and keeps the index, the columns,
        the labels and every observed cell. Analyse each, then `latentbook.pool`.
        """
        available = len(self._by_column[0]["W"])
        if not 1 <= count <= available:
            raise ValueError(f"Ask for 1 to {available} imputations, not {count}.")
        rng = np.random.default_rng(seed)
        picks = rng.choice(available, count, replace=False)
        scores = posterior.joined_scores(self.idata)
        return [
            self.design.fill(self.table, self._simulate(pick, scores[pick], rng)[0])
            for pick in picks[:, np.newaxis]
        ]

    def save(self, path: str | Path) -> None:
        """Write the fit, with its whole table, to a netCDF file for `load`."""
        storage.write(Path(path), self.table, self.design, self.idata)

    def __repr__(self) -> str:
        parts = [f"{title}\n{table.to_string()}" for title, table in self._tables()]
        return "\n\n".join([self._headline(), *parts])

    def _repr_html_(self) -> str:
        parts = [
            f"<p><strong>{title}</strong></p>{table.to_html()}"
            for title, table in self._tables()
        ]
        headline = escape(self._headline()).replace("\n", "<br>")
        body = f"<p>{headline}</p>{''.join(parts)}"
        return f'<div class="tex2jax_ignore mathjax_ignore">{body}</div>'

    def _headline(self) -> str:
        y, checks = self.codes[0], self.diagnostics
        return (
            f"{y.shape[1]:,} rows, {len(y)} columns, "
            f"{np.isnan(y).sum():,} missing cells, "
            f"K = {self._draws.sizes['factor']}.\n{self.advice}\n{checks}"
        )

    def _tables(self) -> Iterator[tuple[str, pd.DataFrame]]:
        means = self._standardised.mean(SAMPLE).to_pandas().add_prefix("factor ")
        families = [
            type(family).__name__ + (", log" if getattr(family, "log", False) else "")
            for family in self.design.families.values()
        ]
        means.insert(0, "missing", np.isnan(self.codes[0]).sum(axis=1))
        means.insert(0, "family", families)
        title = "Standardised loadings (posterior means, principal axes)"
        yield title, means.round(2).rename_axis(index=None, columns=None)
        if self.design.covariates:
            yield "Slopes", self.slopes().map("{:.3g}".format)

    @property
    def _draws(self) -> xr.Dataset:
        return self.idata["posterior"].to_dataset()

    @cached_property
    def _by_column(self) -> list[Arrays]:
        return posterior.by_column(self.idata, self.design)

    @property
    def _standardised(self) -> xr.DataArray:
        draws = self._draws
        return draws["loadings"] / draws["total_variance"] ** 0.5

    def _transforms(self, rotation: Rotation) -> np.ndarray:
        if rotation not in self._rotations:
            found = transforms(self._standardised.to_numpy(), rotation)
            self._rotations[rotation] = found
        return self._rotations[rotation]

    @cached_property
    def _rotations(self) -> dict[Rotation, np.ndarray]:
        return {}

    def _simulate(
        self, picks: np.ndarray, scores: np.ndarray, rng: np.random.Generator
    ) -> np.ndarray:
        """Return codes over pick, column and row, given each pick's scores."""
        codes = np.empty((len(picks), *self.codes[0].shape))
        families = list(self.design.families.values())
        for position in self.design.sorted_positions:
            own = {
                key: value[picks] for key, value in self._by_column[position].items()
            }
            eta = posterior.linear_predictor(own, scores, self.codes[1])
            codes[:, position] = families[position].simulate(eta, own, rng)
        return codes

    def _replicates(self, seed: int) -> Iterator[np.ndarray]:
        """Yield batches of tables with fresh scores: fitted ones would flatter."""
        rng = np.random.default_rng(seed)
        picks = rng.choice(len(self._by_column[0]["W"]), REPLICATES)
        size = max(1, BATCH_CELLS // self.codes[0].size)
        for batch in np.split(picks, range(size, REPLICATES, size)):
            shape = (len(batch), *self.idata["scores"]["scores"].shape[2:])
            yield self._simulate(batch, rng.normal(size=shape), rng)


def load(path: str | Path) -> Fit:
    """Read a fit written by `Fit.save`."""
    return Fit(*storage.read(Path(path)))

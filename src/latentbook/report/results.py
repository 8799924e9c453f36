"""The quantities that a report shows, each computed once."""

from collections.abc import Iterable
from functools import cached_property

import numpy as np
import pandas as pd

from latentbook.correlations import most_factors, parallel_analysis
from latentbook.figures.theme import shortened
from latentbook.fitted import Fit
from latentbook.report.record import Record
from latentbook.spelling import spelling
from latentbook.summaries import INTERVAL_PROBABILITY, intervals

CLEAR_LOADING = 0.3
FEWEST_MARKS = 3  # clear loadings, below which a factor is poorly determined
# With many rows even a trivial miss is beyond chance, so it must also be this large.
CORRELATION_MISS, SHARE_MISS, RELATIVE_MISS = 0.1, 0.03, 0.1
GROSS_MISS = 0.15  # of a correlation, beyond the end of its interval


class Results:
    """A fit made by `latentbook report`, with its factors rotated and named."""

    def __init__(self, fit: Fit) -> None:
        self.fit, self.record = fit, Record.of(fit.idata)
        self.rotation = self.record.rotation
        self.columns = [str(name) for name in fit.design.columns]
        self.covariates = [str(each.name) for each in fit.design.covariates]
        self.y, self.x = fit.codes
        self.most_factors = most_factors(len(self.columns))
        self.holes = np.isnan(self.y)
        self.draws = fit.idata["posterior"].to_dataset()
        numbers = range(1, self.draws.sizes["factor"] + 1)
        names = self.record.factor_names or [f"Factor {k}" for k in numbers]
        self.factors = dict(zip(numbers, names, strict=True))

    def worded(self, name: str) -> str:
        """Return a column's name, with the last part of its question if it has one."""
        if name not in self.record.questions:
            return name
        item = self.record.questions[name].rpartition(" - ")[2].removesuffix(".")
        return name if spelling(item) == spelling(name) else f"{name}: {item}"

    @cached_property
    def labels(self) -> dict[str, str]:
        """Each modelled column's wording, short enough for a sentence."""
        short = shortened([self.worded(name) for name in self.columns], 60)
        return dict(zip(self.columns, short, strict=True))

    def quoted(self, names: Iterable[str], side: int | None = None) -> list[str]:
        """Quote columns' labels, with answer number ``side`` of any that has two."""
        texts = []
        for name in names:
            texts.append(f"“{self.labels[name]}”")
            match getattr(self.fit.design.families[name], "levels", None):
                case (str(), str()) as pair if side is not None:
                    texts[-1] += f" (towards {pair[side]})"
        return texts

    @cached_property
    def loadings(self) -> pd.DataFrame:
        return self.fit.loadings(self.rotation)

    @cached_property
    def grouped_loadings(self) -> pd.DataFrame:
        """The loadings under the factors' names, with columns by their main factor."""
        sizes = self.loadings["mean"].unstack("factor").abs()
        order = sizes.index[np.lexsort([-sizes.max(axis=1), sizes.idxmax(axis=1)])]
        return self.loadings.loc[order.tolist()].rename(self.factors, level="factor")

    @cached_property
    def clear_loadings(self) -> pd.Series:
        """The loadings that are sizeable and of a sure sign, largest first."""
        table = self.loadings
        is_clear = (table["mean"].abs() >= CLEAR_LOADING) & excludes_zero(table)
        return table["mean"][is_clear].sort_values(key=abs, ascending=False)

    def marks_of(self, factor: int) -> pd.Series:
        """Return one factor's clear loadings, by column."""
        clear = self.clear_loadings
        return clear[clear.index.get_level_values("factor") == factor].droplevel(
            "factor"
        )

    @property
    def thin_factors(self) -> list[str]:
        named = self.factors.items()
        return [name for k, name in named if len(self.marks_of(k)) < FEWEST_MARKS]

    @property
    def unrelated(self) -> list[str]:
        marked = self.clear_loadings.index.unique("column")
        return [name for name in self.columns if name not in marked]

    @cached_property
    def shares(self) -> dict[str, pd.Series]:
        """The average column's share of variance from each source, with an interval."""
        total = self.draws["total_variance"]
        factors = ((self.draws["loadings"] ** 2).sum("factor") / total).mean("column")
        noise = (self.draws["noise_variance"] / total).mean("column")
        parts = {"factors": factors, "covariates": 1 - factors - noise}
        return {k: intervals(v.expand_dims("all")).iloc[0] for k, v in parts.items()}

    @cached_property
    def factor_shares(self) -> pd.Series:
        """Each rotated factor's part of that share."""
        means = self.loadings["mean"].unstack("factor")
        correlations = self.fit.factor_correlations(self.rotation)["mean"].unstack()
        sizes = (means * (means @ correlations.to_numpy()).to_numpy()).sum()
        return self.shares["factors"]["mean"] * sizes / sizes.sum()

    @cached_property
    def scores(self) -> pd.DataFrame:
        return self.fit.scores(rotation=self.rotation)

    @cached_property
    def effects(self) -> pd.DataFrame:
        """Slopes in sds of the column, per sd of a number or between two groups."""
        design = self.fit.design
        steps = [s if c.levels else 1 for c in design.covariates for s in c.spreads]
        slopes = self.draws["slopes"] / (design.slope_units * steps)
        return intervals(slopes / self.draws["total_variance"] ** 0.5)

    def clear_effects(self, predictor: str) -> pd.DataFrame:
        """Return one predictor's effects that are of a sure sign, largest first."""
        own = self.effects.xs(predictor, level="predictor")
        return own[excludes_zero(own)].sort_values("mean", key=abs, ascending=False)

    @cached_property
    def scree(self) -> pd.DataFrame:
        return parallel_analysis(self.y, self.x, self.record.seed)

    @cached_property
    def pair_checks(self) -> pd.DataFrame:
        if len(self.columns) < 2:
            return pd.DataFrame(columns=["gap", "missed"]).astype({"missed": bool})
        table = self.fit.check_correlations(self.record.seed).dropna()
        gap = (table["observed"] - table["predicted"]).abs()
        return table.assign(gap=gap, missed=table["outside"] & (gap > CORRELATION_MISS))

    @property
    def missed_pairs(self) -> pd.DataFrame:
        return self.pair_checks.query("missed").sort_values("gap", ascending=False)

    @property
    def misses_correlations(self) -> bool:
        """Whether more pairs are missed than by chance, or any is missed badly."""
        if self.missed_pairs.empty:
            return False
        is_common = self.pair_checks["missed"].mean() > 1 - INTERVAL_PROBABILITY
        return bool(is_common or _beyond(self.pair_checks).max() > GROSS_MISS)

    @cached_property
    def shape_checks(self) -> pd.DataFrame:
        table = self.fit.check_columns(self.record.seed)
        statistics = table.index.get_level_values("statistic")
        is_share = statistics.str.startswith("share")
        sds = (
            table["observed"]
            .where(statistics == "sd")
            .groupby("column")
            .transform("max")
        )
        matters = np.where(is_share, SHARE_MISS, RELATIVE_MISS * sds)
        # There are many statistics, so a few fall just outside by chance.
        by_chance = (table["upper"] - table["lower"]) / 4
        missed = _beyond(table) > np.maximum(matters, by_chance)
        return table.assign(is_share=is_share, missed=missed)

    @property
    def misshapen(self) -> list[str]:
        missed = self.shape_checks["missed"]
        return missed.index[missed].unique("column").tolist()


def _beyond(checks: pd.DataFrame) -> pd.Series:
    """Return how far outside its simulated interval each observed statistic lies."""
    observed = checks["observed"]
    return (observed - observed.clip(checks["lower"], checks["upper"])).abs()


def excludes_zero(table: pd.DataFrame) -> pd.Series:
    """Return which intervals lie wholly on one side of zero."""
    return table["lower"] * table["upper"] > 0

"""Run nutpie's sampler on the joint model, a chain to a thread."""

import contextlib
import ctypes
import itertools
import math
import threading
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from operator import itemgetter
from typing import Any

import jax
import numpy as np
import nutpie
from nutpie.compiled_pyfunc import from_pyfunc
from tqdm import tqdm

from latentbook import runs
from latentbook.compiled import Compiled, Frame, Gradient
from latentbook.density import Model
from latentbook.families.base import Arrays
from latentbook.orientation import Orientation
from latentbook.stretching import Stretch

STATISTICS = ["diverging", "energy", "n_steps", "step_size"]
# A short run finds the posterior's bulk. It is repeated while its energy falls by more
# than this many sds, as it does when rows are very many.
SCOUTING: dict[str, Any] = {"tune": 50, "draws": 10, "maxdepth": 5}
STILL_FALLING, MOST_SCOUTS = 5, 10

type Place = tuple[np.ndarray, Frame]


@dataclass(frozen=True)
class Chains:
    """The draws of one run; every array begins with the axes chain and draw."""

    named: list[Arrays]  # for each block
    statistics: Arrays
    scores: np.ndarray  # then factor and row; of every `stride`-th draw
    ends: Sequence[Place]  # where each chain stopped


@dataclass(frozen=True)
class _Progress:
    tick: Callable[[], object]
    stopped: threading.Event


def sample(
    model: Model,
    seed: int,
    *,
    tune: int,
    draws: int,
    stride: int,
    chains: int = runs.CHAINS,
    starts: Sequence[Place] | None = None,
    **settings: Any,
) -> Chains:
    """Run chains, keeping the scores of every ``stride``-th draw.

    They start at random, or from the ``ends`` of an earlier run. Further settings are
    nutpie's.
    """
    compiled = Compiled(model)
    scores = np.empty(
        (chains, len(range(0, draws, stride)), *model.score_shape), dtype=np.float32
    )
    each = tune + draws + (starts is None) * (SCOUTING["tune"] + SCOUTING["draws"])
    bar = tqdm(
        total=chains * each,
        desc="Sampling",
        unit=" draws",
        leave=False,
        disable=not runs.progress_wanted(),
    )
    progress = _Progress(bar.update, threading.Event())

    def chain(number: int) -> tuple[list[Arrays], Arrays, Place]:
        rng = np.random.default_rng([seed, number])
        position, frame = (
            _scout(compiled, rng, progress) if starts is None else starts[number]
        )
        # nutpie would store every draw of every score, which for a survey is gigabytes.
        parameters, whites = np.empty((draws, model.n_parameters)), scores[number]

        def record(draw: int, latest: np.ndarray) -> None:
            parameters[draw] = latest[: model.n_parameters]
            if model.samples_scores and draw % stride == 0:
                whites[draw // stride].flat = latest[model.n_parameters :]

        gradient = compiled.gradient(frame)
        position, statistics = _run(
            gradient,
            position,
            rng,
            progress,
            record,
            tune=tune,
            draws=draws,
            **settings,
        )
        if not model.samples_scores:
            rng.standard_normal(dtype=np.float32, out=whites)
        named = compiled.named(parameters, frame)
        for place, white in enumerate(whites):
            white[:] = compiled.scores(
                jax.tree.map(itemgetter(place * stride), named), white
            )
        return named, statistics, (position, frame)

    with bar, ThreadPoolExecutor(runs.cores()) as pool:
        try:
            list(pool.map(lambda warm_up: warm_up(), compiled.first_calls(draws)))
            named, statistics, ends = zip(*pool.map(chain, range(chains)), strict=True)
        finally:
            progress.stopped.set()  # after Ctrl-C, which only this thread hears
    both = zip(named, statistics, strict=True)
    all_named, all_statistics = jax.tree.map(lambda *own: np.stack(own), *both)
    return Chains(all_named, all_statistics, scores, ends)


def _scout(compiled: Compiled, rng: np.random.Generator, progress: _Progress) -> Place:
    """Start at random, find the posterior's bulk, and choose a frame that suits it."""
    model = compiled.model
    position, frame = model.start(rng), Frame.plain(model)
    free = compiled.gradient(frame)
    size, shape = math.prod(model.loading_shape), model.loading_shape
    slopes = np.empty((SCOUTING["draws"], *shape))

    def record(draw: int, latest: np.ndarray) -> None:
        slopes[draw] = free(latest)[1][:size].reshape(shape)

    for _ in range(MOST_SCOUTS):
        position, statistics = _run(free, position, rng, progress, record, **SCOUTING)
        first, *_, last = statistics["energy"]
        if first - last < STILL_FALLING * math.sqrt(len(position)):
            break

    parameters, white = np.split(position, [model.n_parameters])
    if model.n_factors > 1:
        loadings = parameters[:size].reshape(shape)
        orientation, coordinates = Orientation.near(loadings, slopes)
        frame = frame._replace(orientation=orientation)
        parameters = np.append(coordinates, parameters[size:])
        white = rng.normal(size=len(white))  # they belonged to the old orientation
    held = compiled.gradient(frame)

    def slope(at: np.ndarray) -> np.ndarray:
        if progress.stopped.is_set():
            raise InterruptedError
        return held(np.append(at, white))[1][: len(at)].copy()

    stretch = Stretch.near(parameters, slope)
    return np.append(parameters, white), frame._replace(stretch=stretch)


def _run(
    gradient: Gradient,
    start: np.ndarray,
    rng: np.random.Generator,
    progress: _Progress,
    record: Callable[[int, np.ndarray], None],
    *,
    tune: int,
    draws: int,
    **settings: Any,
) -> tuple[np.ndarray, Arrays]:
    """Run one chain, passing its draws to ``record``; return its end and statistics."""
    numbers, last, held = itertools.count(-tune), start.copy(), []

    def visit(position: np.ndarray) -> Arrays:
        progress.tick()
        # nutpie's thread is not Python's, so each call would build and free a thread
        # state, which costs as much as a small gradient. Hold one for the whole run.
        if (number := next(numbers)) == -tune:
            held.append(ctypes.pythonapi.PyGILState_Ensure())
        if number >= 0:
            record(number, position)
        if number == draws - 1:
            last[:] = position
            ctypes.pythonapi.PyGILState_Release(held.pop())
        return {}

    target = from_pyfunc(
        len(start),
        lambda: gradient,
        lambda *_: visit,
        [],
        [],
        [],
        make_initial_point_fn=lambda _: start.copy(),
    )
    sampler = nutpie.sample(
        target,
        seed=int(rng.integers(2**31)),
        tune=tune,
        draws=draws,
        chains=1,
        cores=1,
        progress_bar=False,
        return_raw_trace=True,
        blocking=False,  # or nutpie would answer Ctrl-C with half a chain
        **settings,
    )
    trace = None
    while trace is None:
        if progress.stopped.is_set():
            sampler.cancel()
            raise InterruptedError
        with contextlib.suppress(TimeoutError):
            trace = sampler.wait(timeout=0.1)
    _, (table,) = trace.get_arrow_trace()
    return last, {name: np.array(table[name].to_pylist()[tune:]) for name in STATISTICS}

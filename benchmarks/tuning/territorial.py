"""Tunes Territorial's evaluation and shortlist: each position learns from the searches that follow it (TD(λ)).

FOLDER keeps the positions and the unrounded network, so a run goes on where the last one stopped. An empty one starts
from a new network, with games of the engine as it is. The package's weights are replaced after each generation.
"""

from pathlib import Path
from typing import Any

import click
import numpy as np

from benchmarks.tuning.shortlist import fit_shortlist
from benchmarks.tuning.territorial_games import RULE_SETS, Array, play, work_for
from benchmarks.tuning.territorial_network import Network
from benchmarks.tuning.training import FOLDER

CHECKED_POSITIONS, SHORTLIST_POSITIONS = 100_000, 120_000


def save(path: Path, arrays: dict[str, Array]) -> None:
    """Whole or not at all, in case the run is stopped."""
    partial = path.with_name("partial.npz")
    np.savez_compressed(partial, **arrays)
    partial.replace(path)


def shipped_work(rules: int) -> Any:
    """With the weights as they are now on disk, or none if they do not fit the network's shape."""
    work = work_for(rules)
    for name in ("territorial", "shortlist"):
        arrays = dict(np.load(FOLDER / f"{name}.npz"))
        if all(work[field].shape == values.shape for field, values in arrays.items()):
            for field, values in arrays.items():
                work[field] = values
    return work


def latest_positions(folder: Path, count: int) -> Array:
    """The newest come first."""
    batches: list[Array] = []
    for path in sorted(folder.glob("positions-*.npy"), reverse=True):
        if sum(map(len, batches)) < count:
            batches.append(np.load(path, mmap_mode="r"))
    return np.concatenate(batches)


@click.command(help=__doc__)
@click.argument("folder", type=click.Path(file_okay=False, path_type=Path))
@click.option("--generations", default=10)
@click.option("--positions", default=1_500_000, help="New ones in each generation.")
@click.option("--window", default=8_000_000, help="How many of the latest positions to learn from; 144 bytes each.")
@click.option("--samples", default=12_000_000, help="How many to draw from those, in each generation.")
@click.option("--depth", default=3)
@click.option("--rate", default=0.003)
def main(folder: Path, generations: int, positions: int, window: int, samples: int, depth: int, rate: float) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    checkpoint = folder / "network.npz"
    for _ in range(generations):
        number = len(list(folder.glob("positions-*.npy")))
        rng = np.random.default_rng(number)
        if positions:
            works = [shipped_work(rules) for rules in range(len(RULE_SETS))]
            np.save(folder / "partial.npy", play(works, positions, depth, number))
            (folder / "partial.npy").replace(folder / f"positions-{number:04}.npy")

        known = latest_positions(folder, window)
        network = Network(dict(np.load(checkpoint))) if checkpoint.exists() else Network.untrained(known, rng)
        before = network.errors(rng.choice(known[: positions or None], CHECKED_POSITIONS)).std()
        after = network.fit(known, samples, rate, rng)
        save(checkpoint, network.parts)
        save(FOLDER / "territorial.npz", network.rounded())

        weights, loss = fit_shortlist(shipped_work(0), rng.choice(known, min(len(known), SHORTLIST_POSITIONS)))
        save(FOLDER / "shortlist.npz", {"shortlist_weights": weights})
        print(
            f"batch {number}: an error of {before:.3f} points on the new positions, and {after:.3f} in training;",
            f"a shortlist of three loses {loss:.3f}",
            flush=True,
        )


if __name__ == "__main__":
    main()

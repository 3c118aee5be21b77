"""Trains Territorial's evaluation and move ordering by self-play, with temporal differences (TD(λ)).

FOLDER keeps the positions and the unquantised network, so a run resumes where the last one stopped. With an empty
folder, a new network learns from games of the current engine. The package's weights are replaced after each generation.
Run this after changing the features.
"""

from pathlib import Path
from typing import Any

import click
import numpy as np

from benchmarks.tuning.territorial_games import RULE_SETS, Array, memory_for, play
from benchmarks.tuning.territorial_network import Network
from benchmarks.tuning.territorial_ordering import fit_move_ordering
from benchmarks.tuning.training import FOLDER
from kifu.core.engine.compiled.territorial.searcher import load_network

NETWORK_FILE, ORDERING_FILE = FOLDER / "territorial.npz", FOLDER / "territorial_ordering.npz"
TEST_POSITIONS, ORDERING_POSITIONS = 100_000, 120_000


def save(path: Path, arrays: dict[str, Array]) -> None:
    """Writes the file atomically, in case the run is interrupted."""
    partial = path.with_name("partial.npz")
    np.savez_compressed(partial, **arrays)
    partial.replace(path)


def memory_with_saved_weights(rules: int) -> Any:
    """Returns engine memory with the weights now on disk, leaving out a file whose shapes no longer fit."""
    memory = memory_for(rules)
    ordering = {"ordering_weights": np.load(ORDERING_FILE)["weights"]}
    for arrays in (dict(np.load(NETWORK_FILE)), ordering):
        if all(memory[field].shape == values.shape for field, values in arrays.items()):
            load_network(memory, arrays)
    return memory


def latest_positions(folder: Path, count: int) -> Array:
    """Returns the newest batches of positions, enough to hold `count` if there are so many."""
    batches: list[Array] = []
    for path in sorted(folder.glob("positions-*.npy"), reverse=True):
        if sum(map(len, batches)) < count:
            batches.append(np.load(path, mmap_mode="r"))
    return np.concatenate(batches)


@click.command(help=__doc__)
@click.argument("folder", type=click.Path(file_okay=False, path_type=Path))
@click.option("--generations", default=10)
@click.option("--positions", default=1_500_000, help="The number of new positions in each generation.")
@click.option("--window", default=8_000_000, help="How many of the latest positions to learn from; 144 bytes each.")
@click.option("--samples", default=12_000_000, help="How many of those to sample in each generation.")
@click.option("--depth", default=3)
@click.option("--rate", default=0.003)
def main(folder: Path, generations: int, positions: int, window: int, samples: int, depth: int, rate: float) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    checkpoint = folder / "network.npz"
    for _ in range(generations):
        number = len(list(folder.glob("positions-*.npy")))
        rng = np.random.default_rng(number)
        if positions:
            memories = [memory_with_saved_weights(rules) for rules in range(len(RULE_SETS))]
            np.save(folder / "partial.npy", play(memories, positions, depth, number))
            (folder / "partial.npy").replace(folder / f"positions-{number:04}.npy")

        training_set = latest_positions(folder, window)
        network = Network(dict(np.load(checkpoint))) if checkpoint.exists() else Network.untrained(training_set, rng)
        before = network.errors(rng.choice(training_set[: positions or None], TEST_POSITIONS)).std()
        after = network.fit(training_set, samples, rate, rng)
        save(checkpoint, network.parts)
        save(NETWORK_FILE, network.quantised())

        weights, loss = fit_move_ordering(
            memory_with_saved_weights(0), rng.choice(training_set, min(len(training_set), ORDERING_POSITIONS))
        )
        save(ORDERING_FILE, {"weights": weights})
        print(
            f"batch {number}: an error of {before:.3f} points on the new positions, and {after:.3f} in training;",
            f"trying only the top three moves loses {loss:.3f}",
            flush=True,
        )


if __name__ == "__main__":
    main()

"""Where the tuning scripts save their weights."""

import json
from pathlib import Path
from typing import Any

import kifu.core.engine

FOLDER = Path(kifu.core.engine.__file__).parent / "weights"


def save(name: str, value: Any) -> None:
    text = json.dumps(value, separators=(",", ":")).replace("],", "],\n")
    (FOLDER / f"{name}.json").write_text(text + "\n")

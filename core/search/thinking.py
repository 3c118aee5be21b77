"""Running a search so that the clock, `stop` and Ctrl-C all act at once."""

import threading
from collections.abc import Iterable
from concurrent.futures import Future, wait

from kifu.core.search.budget import Limits
from kifu.core.search.searcher import Analysis

_BRIEF_NODES = 50_000


def conclude(analyses: Iterable[Analysis], limits: Limits, *, action_only: bool = False) -> Analysis:
    """The last analysis. Compiled code hears no signal, so a search that may be long gets a thread of its own."""

    def drain() -> Analysis:
        for analysis in analyses:
            if action_only and analysis.exact:
                break
        return analysis

    if limits.budget.seconds is None and (limits.nodes <= _BRIEF_NODES or limits.budget.depth == 1):
        return drain()
    last: Future[Analysis] = Future()

    def search() -> None:
        try:
            last.set_result(drain())
        except BaseException as error:
            last.set_exception(error)

    thread = threading.Thread(target=search, daemon=True)
    thread.start()
    try:
        wait([last], limits.seconds_left)
    finally:
        limits.stop()
        thread.join()
    return last.result()

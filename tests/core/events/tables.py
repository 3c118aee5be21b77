from kifu.core.events.results import Result
from kifu.core.events.standings import Standings
from kifu.core.games.registry import Rules

RULES = Rules("Territorial", (), 2)
WINNERS = {"1-0": (0,), "0-1": (1,), "1/2-1/2": (0, 1)}


def ranked(games):
    """The entrants by name, best first. A game is "white black result", and Black may be "bye"."""
    standings = Standings()
    for white, black, result in map(str.split, games):
        if black == "bye":
            standings.add(Result(RULES, (white, None), WINNERS[result], termination="bye"))
        else:
            standings.add(Result(RULES, (white, black), WINNERS[result]))
    return {entrant.name: entrant for entrant in standings.ranked()}

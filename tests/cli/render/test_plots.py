"""What a plot shows, read back from its picture against its own axis."""

import base64
from xml.etree import ElementTree

import pytest

from kifu.cli.render.reports.plots import heat_map, histogram, intervals
from kifu.core.events.estimates import Estimate


def shapes(plot, tag):
    return ElementTree.fromstring(base64.b64decode(plot.address.partition(",")[2])).findall(f"{{*}}{tag}")


def labels(plot, coordinate):
    return {each.text: float(each.get(coordinate)) for each in shapes(plot, "text")}


def test_a_dot_stands_over_its_value_and_a_label_stays_text():
    rows = [("<b>&太郎", Estimate(0.1, -0.2, 0.3)), ("other", Estimate(-0.1, -0.1, -0.1))]
    plot = intervals("Shares", rows, 0, 100)
    places = labels(plot, "x")
    assert [float(dot.get("cx")) for dot in shapes(plot, "circle")] == [places["10"], places["−10"]]
    assert "<b>&太郎" in places


@pytest.mark.parametrize("rows", [[], [("only", Estimate(0, 0, 0))]])
def test_an_axis_needs_no_spread(rows):
    assert "0" in labels(intervals("Nothing", rows, 0), "x")


def test_bars_are_as_high_as_their_games_and_a_wide_range_shares_them():
    plot = histogram("Margins", {0: 10, 1: 20, 60.5: 15})
    _, low, high = shapes(plot, "rect")
    assert float(low.get("height")) == 2 * float(high.get("height"))
    assert float(high.get("x")) <= labels(plot, "x")["60"] <= float(high.get("x")) + float(high.get("width"))


def test_a_histogram_of_one_game_counts_in_whole_numbers():
    assert labels(histogram("Turns", {32: 1}), "x").keys() == {"Turns", "games", "0", "1", "32"}


def test_a_heat_map_puts_each_number_in_its_row_and_column():
    plot = heat_map("Squares", "ab", {"top": [0, 70], "bottom": [35, 5]})
    across, down = labels(plot, "x"), labels(plot, "y")
    assert (across["70"], down["70"], across["35"], down["35"]) == (
        across["b"],
        down["top"],
        across["a"],
        down["bottom"],
    )
    darkness = [float(cell.get("fill-opacity")) for cell in shapes(plot, "rect")[1:]]
    assert darkness[0] < darkness[3] < darkness[2] < darkness[1]

"""From a table to its sets, the comparison of methods and the download."""

import csv
import io

import numpy as np
from playwright.sync_api import expect

from tests.browser import assert_names_stayed_text, fits_the_width
from tests.web.steps import choose_file, downloaded, drawn_plot, follow, pick_target, press, row_of

FLOW, YIELD = "<b>flow</b>", "=cmd()"


def three_grades():
    rng = np.random.default_rng(0)
    inputs = np.repeat([[0, 0], [8, 1], [3, 9]], 30, axis=0) + rng.normal(0, 0.5, (90, 2))
    target = 50 + inputs @ [2, -1] + rng.normal(0, 0.3, 90)
    rows = rng.permutation(np.column_stack([inputs, target]))
    return "\n".join([f"{FLOW},heat,{YIELD}", *(",".join(map(str, row)) for row in rows)])


def test_a_table_is_split_compared_and_downloaded(page, sqlite_server):
    page.goto(sqlite_server.url)
    choose_file(page, three_grades(), "grades.csv")
    follow(page, "Split the rows")
    pick_target(page, YIELD)
    press(page, "Split")

    expect(page.get_by_role("heading", name="Split: k-rank")).to_be_visible()
    expect(row_of(page, "calibration").get_by_role("cell").nth(1)).to_have_text("63")
    sets = drawn_plot(page, "The sets")
    assert sets.evaluate("plot => plot.data.map(set => set.x.length)") == [63, 0, 27]
    expect(sets.locator(".xtitle")).to_have_text(FLOW)
    clusters = drawn_plot(page, "3 clusters")
    assert clusters.evaluate("plot => plot.data.map(cluster => cluster.x.length)") == [30] * 3
    scan = drawn_plot(page, "Silhouette scan").evaluate("plot => plot.data[0]")
    assert scan["x"][np.argmax(scan["y"])] == 3

    expect(page.get_by_text("Recommended:")).to_be_visible()
    page.get_by_role("radio", name="Kennard-Stone").check()
    dots = drawn_plot(page, "test rows of Kennard-Stone").evaluate("plot => plot.data[0]")
    assert len(dots["x"]) == 27
    assert np.abs(np.subtract(dots["x"], dots["y"])).max() < 1.5
    assert_names_stayed_text(page)
    assert fits_the_width(page)

    # The download is the split on the screen, whatever the form has been changed to since.
    page.get_by_label("Test (%)").fill("50")
    name, text = downloaded(page, "Download the table with its split column")
    header, *rows = csv.reader(io.StringIO(text))
    assert (name, header) == ("split-grades.csv", [FLOW, "heat", f"'{YIELD}", "split"])
    tested = {f"row {number}" for number, row in enumerate(rows) if row[-1] == "test"}
    assert tested == set(sets.evaluate("plot => plot.data[2].text"))

    page.get_by_label("Method").select_option("duplex")
    press(page, "Split")
    expect(page.get_by_role("heading", name="Split: duplex")).to_be_visible()
    drawn_plot(page, "Silhouette scan")

    page.get_by_label("Validation (%)").fill("60")
    press(page, "Split")
    expect(page.get_by_role("alert")).to_contain_text("validation_fraction")

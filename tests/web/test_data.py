"""Bringing a file in, checking it, and correcting how it was read."""

from playwright.sync_api import expect

from tests.web.steps import PLANT, choose_file, drawn_plot, follow, press, row_of

AMBIGUOUS = "time;flow\n" + "".join(f"01/02/2026 10:{m:02};{m},5\n" for m in range(30))
DROP = """(zone, text) => {
    const dataTransfer = new DataTransfer();
    dataTransfer.items.add(new File([text], "dropped.csv"));
    zone.dispatchEvent(new DragEvent("drop", { dataTransfer, bubbles: true }));
}"""


def test_a_refusal_leads_to_its_field_and_a_correction_replaces_the_dataset(page, sqlite_server):
    page.goto(sqlite_server.url)
    choose_file(page, AMBIGUOUS, "ambiguous.csv")
    expect(page.get_by_role("alert")).to_contain_text("date_order")
    expect(page.get_by_label("Sheet")).to_be_hidden()
    page.get_by_label("Date order").select_option("mdy")
    press(page, "Read again")
    expect(page.locator(".heading")).to_contain_text("2026-01-02 10:00")
    expect(page.locator(".read")).to_contain_text("separated by semicolon · decimal comma")
    misread = page.url.split("/")[-1]

    page.get_by_text("Correct how it was read").click()
    page.get_by_label("Date order").select_option("dmy")
    page.get_by_label("Time zone").fill("Europe/Berlin")
    page.get_by_label("Numbers that mean missing").fill("0.5; 1.5; 2.5")
    press(page, "Read again")
    expect(page.locator(".heading")).to_contain_text("2026-02-01 10:00")
    expect(row_of(page, "flow")).to_contain_text("10%")
    assert drawn_plot(page, "flow").evaluate("plot => plot.data[0].x[0]") == "2026-02-01T10:00:00"
    assert sqlite_server.client.get(f"/v1/datasets/{misread}").status_code == 404


def test_a_dropped_file_shows_trends_that_zoom_together_and_break_at_holes(page, sqlite_server):
    lines = PLANT.to_csv().splitlines(keepends=True)
    page.goto(sqlite_server.url)
    page.locator(".drop").evaluate(DROP, "".join(lines[:500] + lines[900:]))
    first = drawn_plot(page, "u00")
    assert first.evaluate("plot => plot.data[0].y.indexOf(null)") == 499

    zoomed = ["2026-03-02 01:00", "2026-03-02 02:00"]
    first.evaluate("(plot, range) => Plotly.relayout(plot, {'xaxis.range': range})", zoomed)
    page.get_by_label("Find a tag").fill("Y")
    page.get_by_role("checkbox").check()
    for name in "u01", "y":
        expect(drawn_plot(page, name).locator("g.xtick").first).to_contain_text("01:00")


def test_faults_are_explained_with_a_way_back(page, sqlite_server):
    page.goto(f"{sqlite_server.url}/#/surveys/gone")
    expect(page.get_by_role("alert")).to_contain_text("gone")
    follow(page, "Back to data and surveys")
    choose_file(page, "", "empty.csv")
    expect(page.get_by_role("alert")).to_contain_text("empty.csv was not read.")
    page.context.set_offline(True)
    press(page, "Load the example")
    expect(page.get_by_role("alert")).to_contain_text("The server does not answer.")


def test_the_page_allows_only_its_own_code(sqlite_server):
    policy = sqlite_server.client.get("/").headers["content-security-policy"]
    assert policy.startswith("default-src 'none'; script-src 'self' 'sha256-")
    assert "unsafe" not in policy.replace("style-src-attr 'unsafe-inline'", "")
    script = sqlite_server.client.get("/static/main.js")
    assert script.headers["content-type"].startswith("text/javascript")
    assert script.headers["cache-control"] == "no-cache"


def test_no_axis_title_is_cut_off(page, sqlite_server):
    name = "DRUM_MOTOR_POWER_MW_AVG_2"
    page.goto(sqlite_server.url)
    choose_file(page, f"{name},b\n" + "".join(f"{row % 7},{row % 5}\n" for row in range(30)))
    plot = drawn_plot(page, name)
    assert plot.locator(".ytitle").bounding_box()["y"] >= plot.bounding_box()["y"]

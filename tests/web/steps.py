"""What a user does on the page, and the files that they bring."""

from pathlib import Path

from playwright.sync_api import expect

from tagsift.plants import Family, simulate

PLANT = simulate(Family(drivers=2, noise=0.1), 1, rows=2000, inputs=3)


def choose_file(page, content, name="plant.csv"):
    with page.expect_file_chooser() as chooser:
        press(page, "Choose a file")
    chooser.value.set_files({"name": name, "mimeType": "text/csv", "buffer": content.encode()})


def press(page, name):
    page.get_by_role("button", name=name, exact=True).click()


def follow(page, name):
    page.get_by_role("link", name=name, exact=True).first.click()


def pick_target(page, name):
    page.locator("select[name=target]").select_option(value=name)


def downloaded(page, button):
    """The name and text of the file that a button saves."""
    with page.expect_download() as saving:
        press(page, button)
    return saving.value.suggested_filename, Path(saving.value.path()).read_text("utf-8-sig")


def drawn_report(page):
    frame = page.wait_for_selector("iframe").content_frame()
    frame.wait_for_selector("body[data-drawn]")
    return frame


def drawn_plot(page, caption):
    plot = page.get_by_role("img", name=caption)
    expect(plot.locator(".scatterlayer .trace").first).to_be_attached()
    return plot


def row_of(page, text):
    return page.get_by_role("row").filter(has_text=text).first

"""Drives the playground in Debian's Chromium, as a visitor would. The benchmark uses it too."""

import shutil
from contextlib import contextmanager
from threading import Thread

from playwright.sync_api import expect, sync_playwright

from webnn_spec.playground.server import LOOPBACK, local_server

PATIENCE = 120_000  # milliseconds
KEY_PAUSE = 15


@contextmanager
def served(folder):
    """The address of a folder."""
    with local_server(folder) as server:
        Thread(target=server.serve_forever, daemon=True).start()
        try:
            yield f"http://{LOOPBACK}:{server.server_port}/"
        finally:
            server.shutdown()


@contextmanager
def chromium(*flags):
    path = shutil.which("chromium")
    assert path, "the browser tests need chromium on the PATH: apt-get install chromium"
    expect.set_options(timeout=PATIENCE)
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=path, args=flags)


class Visitor:
    """A fresh browser profile. `complaints` are console errors, and requests that leave `root`."""

    def __init__(self, browser, root, **options):
        self.root, self.complaints = root, []
        self.context = browser.new_context(**{"viewport": {"width": 1440, "height": 900}, **options})
        self.context.set_default_timeout(PATIENCE)
        self.context.on("request", lambda request: self._note_request(request.url))
        self.context.on("console", lambda line: line.type == "error" and self.complaints.append(line.text))
        self.context.on("weberror", lambda error: self.complaints.append(str(error.error)))
        self.page = self.context.new_page()

    def _note_request(self, url):
        if not url.startswith((self.root, "data:")):
            self.complaints.append(f"a request to {url}")

    def go(self, path=""):
        self.page.goto(self.root + path)

    def click(self, name, role="button"):
        self.page.get_by_role(role, name=name).first.click()

    def pick(self, algorithm):
        self.page.get_by_label("Algorithm", exact=True).select_option(algorithm)

    def write(self, editor, text):
        self.page.get_by_role("textbox", name=editor).focus()
        self.page.keyboard.press("Control+A")
        self.page.keyboard.insert_text(text)

    def call(self, code):
        self.write("Call in JavaScript", code)

    def select(self, words):
        """Finds words in the spec's source with the editor's own search."""
        self.page.get_by_role("textbox", name="Spec source").focus()
        self.page.keyboard.press("Control+f")
        self.page.locator("#source [name=search]").fill(words)
        for key in ("End", "Enter", "Escape"):
            self.page.keyboard.press(key)
        assert self.page.evaluate("getSelection().toString()") == words

    def edit(self, old, new):
        self.select(old)
        self.page.keyboard.insert_text(new)

    def type(self, text):
        """Key by key. Enter indents, as it does for a user."""
        self.page.keyboard.type(text, delay=KEY_PAUSE)

    def press(self, *keys):
        for key in keys:
            self.page.keyboard.press(key, delay=KEY_PAUSE)

    def text_of(self, pane):
        """All of an editor's text, which may not all be drawn."""
        content = self.page.locator(f"#{pane} .cm-content")
        return content.evaluate("content => content.cmTile.view.state.doc.toString()")

    def settle(self):
        """Waits until what is shown of the run is up to date."""
        self.expect_in("[role=status]", "Ready")

    def expect_shown(self, algorithm):
        expect(self.page.get_by_label("Algorithm", exact=True)).to_have_value(algorithm)

    def expect_no(self, selector, text=None):
        expect(self.page.locator(selector).filter(has_text=text)).to_have_count(0)

    def open_file(self, path):
        self.click("Open")
        self.page.get_by_label("From disk").set_input_files(path)

    def expect_in(self, selector, text):
        expect(self.page.locator(selector).filter(has_text=text).first).to_be_visible()

    def expect_output(self, description):
        self.expect_in(".tensor.output figcaption", description)

    def output_values(self):
        return self.page.locator(".tensor.output td").evaluate_all("all => all.map(td => td.dataset.value)")

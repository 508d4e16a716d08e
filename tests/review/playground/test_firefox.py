"""The main path in Debian's Firefox, which Playwright cannot drive."""

import shutil

import pytest
from selenium.webdriver import ActionChains, Firefox, FirefoxOptions, FirefoxService, Keys
from selenium.webdriver.common.by import By
from selenium.webdriver.support.wait import WebDriverWait

from tests.review.playground.driving import KEY_PAUSE, PATIENCE, served

pytestmark = pytest.mark.slow

HAS_TEXT = """const [selector, text] = arguments;
return [...document.querySelectorAll(selector)].some((found) => found.textContent.includes(text));"""


@pytest.fixture
def firefox():
    program, driver = shutil.which("firefox-esr"), shutil.which("geckodriver")
    assert program and driver, "this needs firefox-esr (from Debian) and geckodriver (from conda-forge)"
    options = FirefoxOptions()
    options.binary_location = program
    for argument in ("--headless", "--width=1280", "--height=900"):
        options.add_argument(argument)
    with Firefox(options, FirefoxService(driver)) as browser:
        yield browser


def test_a_step_is_typed_run_reviewed_and_kept(playground, firefox):
    def expect_in(selector, text):
        wait = WebDriverWait(firefox, PATIENCE / 1000)
        wait.until(lambda _: firefox.execute_script(HAS_TEXT, selector, text), f"no {text!r} in {selector}")

    def type_keys(keys, control=""):
        actions = ActionChains(firefox)
        if control:
            actions.key_down(Keys.CONTROL).send_keys(control).key_up(Keys.CONTROL)
        for key in keys:
            actions.send_keys(key).pause(KEY_PAUSE / 1000)
        actions.perform()

    with served(playground) as root:
        firefox.get(root)
        expect_in(".output figcaption", "float32 [2, 3]")
        firefox.find_element(By.CSS_SELECTOR, "#source .cm-scroller").click()
        type_keys(f"|outputSizeRoundingExcess|.{Keys.ENTER}{Keys.ESCAPE}2 +", control="f")
        expect_in("#source .remark.problem", "")
        type_keys(" 1.")
        expect_in(".output figcaption", "float32 [5, 5]")
        expect_in("#review .finding", "wrong-shape")
        expect_in("#review .change", "slice now gives another shape")
        firefox.find_element(By.CSS_SELECTOR, "#call .cm-scroller").click()
        type_keys(f"1;{Keys.ENTER}missing()", control="a")
        expect_in(".failure", "ReferenceError on line 2")
        firefox.refresh()
        expect_in("#call", "missing()")
        expect_in("#source .line-edited", "+ 2 + 1.")

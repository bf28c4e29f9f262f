"""The HTML report in a real browser."""

import os
import shutil

import pytest
from selenium import webdriver
from selenium.webdriver.common.by import By
from selenium.webdriver.support.select import Select
from support import hipport, write_files

QUIET = ("--disable-gpu", "--disable-quic", "--disable-background-networking", "--disable-component-update")
FILES = {
    "a.cu": 'void f() { puts("<img src=x onerror=document.title=1>"); cudaOccupancyMaxActiveClusters(); }\n',
    'b "c".cu': "#include <cudnn.h>\nvoid g() { cudaFree(0); cudaOccupancyMaxActiveClusters(); }\n",
    "fine.cu": "void h() { cudaFree(0); }\n",
}


@pytest.fixture
def browser():
    program, driver = shutil.which("chromium"), shutil.which("chromedriver")
    if not (program and driver):
        pytest.skip("needs Debian's chromium and chromium-driver")
    options = webdriver.ChromeOptions()
    options.binary_location = program
    for option in ("--headless", "--window-size=1200,1400", *QUIET, *(["--no-sandbox"] if os.geteuid() == 0 else [])):
        options.add_argument(option)
    with webdriver.Chrome(options, webdriver.ChromeService(driver)) as chrome:
        yield chrome


@pytest.mark.slow
def test_verdict_chart_and_filters(browser, tmp_path):
    hipport("check", "--format", "html", "-o", "report.html", cwd=write_files(tmp_path, FILES))
    browser.get((tmp_path / "report.html").as_uri())

    def find(selector):
        return browser.find_element(By.CSS_SELECTOR, selector)

    def shown():
        return [item.text for item in browser.find_elements(By.CSS_SELECTOR, ".finding:not([hidden]) > code")]

    assert "The port stops at 3 places in 2 files. 1 of 3 files" in find("#verdict").text
    assert shown() == ["a.cu:1", 'b "c".cu:1', 'b "c".cu:2']
    assert "<img src=x" in find(".finding pre").text

    find("#by-file tbody button").click()
    assert shown() == ['b "c".cu:1', 'b "c".cu:2']
    Select(find("select[name=rule]")).select_by_value("unsupported-name")
    assert (shown(), find("#shown").text) == (['b "c".cu:2'], "1 of 3 shown")
    find("#clear").click()
    find("input[name=text]").send_keys("MIOPEN")
    assert shown() == ['b "c".cu:1']

    find(".finding:not([hidden]) a").click()
    assert find("#rule-blocked-library").get_property("open")
    assert browser.get_log("browser") == []

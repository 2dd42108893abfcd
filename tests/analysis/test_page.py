import html
import json
import os
import re
import subprocess

import pytest
from click.testing import CliRunner

from plywise.cli import main

from support import installed_program

MARKUP = "</script><img src=x onerror=alert(1)> & <!--"
GAMES = f"""[White "{MARKUP}"]
[Event "{{{{ 7 * 7 }}}}"]

1. e4 {{ {MARKUP} }} e5 2. Bc4 Nc6 3. Qh5 Nf6 4. Qxf7# 1-0

[White "No moves"]

*
"""
# Uses the page as a reader would, and leaves what it saw in the title.
READER = """<script>
const find = (selector) => document.querySelector(selector), seen = {};
const press = (key) => document.dispatchEvent(new KeyboardEvent("keydown", { key }));
const men = () => document.querySelectorAll("article:not([hidden]) use").length;
press("ArrowRight");
seen.comment = find(".verdict em").textContent;
find("[data-ply='6']").click();
seen.verdict = find(".verdict").textContent;
seen.men = [men()];
[...document.querySelectorAll(".verdict button")].at(-1).click();
seen.men.push(men());
find("#games").selectedIndex = 1;
find("#games").dispatchEvent(new Event("change"));
seen.men.push(men());
seen.images = document.images.length;
document.title = JSON.stringify(seen);
</script>"""


@pytest.fixture
def page(tmp_path):
    (tmp_path / "games.pgn").write_text(GAMES)
    arguments = [tmp_path / "games.pgn", "--depth", 3, "--html", tmp_path / "page.html"]
    CliRunner().invoke(main, ["analyse", *map(str, arguments)], catch_exceptions=False)
    return tmp_path / "page.html"


def test_the_page_needs_nothing_else_and_users_text_stays_text(page):
    text = page.read_text(encoding="utf-8")
    assert "Nf6 allows mate in 1 with Qxf7#." in text and "{{ 7 * 7 }}" in text
    assert html.escape(MARKUP) in text and "<img" not in text
    assert set(re.findall(r"https?://[^\"' ]+", text)) == {"http://www.w3.org/2000/svg"}


def test_the_page_does_not_replace_the_games(page):
    games = page.with_name("games.pgn")
    result = CliRunner().invoke(main, ["analyse", str(games), "--html", str(games)])
    assert "--force" in result.output and games.read_text() == GAMES


def test_the_page_in_a_browser(page, tmp_path):
    page.write_text(page.read_text(encoding="utf-8") + READER, encoding="utf-8")
    flags = ["--headless", "--disable-gpu", "--disable-quic", "--no-first-run", "--disable-sync"]
    flags += ["--disable-background-networking", "--disable-component-update", "--dump-dom"]
    if hasattr(os, "geteuid") and os.geteuid() == 0:
        flags.append("--no-sandbox")
    command = [installed_program("chromium"), *flags, f"--user-data-dir={tmp_path / 'profile'}"]
    shown = subprocess.run([*command, page.as_uri()], capture_output=True, timeout=240).stdout
    seen = json.loads(html.unescape(re.search("<title>(.*)</title>", shown.decode())[1]))
    assert seen["comment"] == MARKUP and seen["images"] == 0
    assert "Nf6?? blunder" in seen["verdict"] and seen["men"] == [32, 31, 32]

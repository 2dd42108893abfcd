import html
import re

import chess
import pytest
from click.testing import CliRunner

from plywise.cli import main

from support.browser import reported_by

MARKUP = "</script><img src=x onerror=alert(1)> & <!--"
# The scores are saved with the game, so the marks depend on no evaluation.
GAMES = f"""[White "{MARKUP}"]
[Event "{{{{ 7 * 7 }}}}"]
[Date "2024.05.01"]
[TimeControl "300+0"]

{{ Preface }} 1. e4! {{ {MARKUP} [%eval 0.2] [%clk 0:05:00] [%cal Gg1f3] }}
(1. d4 {{ Closed }} d5 (1... Nf6 $14 {{ Indian }} 2. c4) 2. c4) 1... e5 {{ [%eval 0.2] }}
({{ Sharper is }} 1... c5 $200) 2. Bc4?! {{ Inaccuracy. Nf3 was best. [%eval -0.5] [%clk 0:04:20] }}
(2. Nf3 Nc6 3. Bb5) 2... Nc6 {{ [%eval -0.5] }} 3. Qh5 {{ [%eval -0.5] }}
3... Nf6?? {{ Blunder. g6 was best. [%eval #1] }} (3... g6 4. Qf3) 4. Qxf7# 1-0

[White "No moves"]
[Orientation "black"]

*
"""
# Uses the page as a reader would, in frames the size of phones too, and reports in the title.
READER = """<!DOCTYPE html><meta charset="utf-8"><body><script>
const until = (target, event) => new Promise((done) => target.addEventListener(event, done));
async function open(address, width, height) {
  const frame = document.createElement("iframe");
  Object.assign(frame, { src: `page.html${address}`, width, height });
  await until(document.body.appendChild(frame), "load");
  return frame.contentWindow;
}
(async () => {
  const seen = { sizes: [] };
  let page = await open("", 1200, 800);
  const find = (selector) => page.document.querySelector(selector);
  const press = (key, target = page.document) => {
    const shiftKey = key === "M", options = { key, shiftKey, bubbles: true, cancelable: true };
    const isLeftAlone = target.dispatchEvent(new page.KeyboardEvent("keydown", options));
    return isLeftAlone ? "left alone" : page.location.hash;
  };
  const square = (piece) => ["x", "y"].map((name) =>
    find(`.shown use[href="#${piece}"]`).getAttribute(name) / 45);
  seen.first = press("ArrowRight");
  seen.comment = find(".verdict .comment").textContent;
  seen.walk = ["v", "ArrowRight", "v", "ArrowRight", "Escape", "Escape"].map((key) => press(key));
  seen.mistakes = ["m", "m", "M", "b", "ArrowRight", "Escape"].map((key) => press(key));
  seen.verdict = find(".verdict").textContent;
  seen.clock = find(".clocks b").textContent;
  find(".verdict .enter").click();
  seen.exit = find(".verdict .enter").hash;
  press("m");
  press("End");
  seen.queen = [square("white-queen")];
  page.history.back();
  await until(page, "hashchange");
  seen.back = page.location.hash;
  seen.queen.push(square("white-queen"));
  seen.flips = ["f", "n", "m", "End", "v", "p"].map((key) => press(key));
  seen.king = square("white-king");
  seen.list = [press("End", find("#games")), press("ArrowDown", find("#games"))];
  seen.images = page.document.images.length;
  for (const [width, height] of [[320, 568], [667, 320]]) {
    page = await open("#1-v2-1b&black", width, height);
    const board = find(".shown .board").getBoundingClientRect();
    const isNarrow = page.document.documentElement.scrollWidth <= width;
    const fits = board.top >= 0 && board.bottom <= height && board.width > 250 && isNarrow;
    seen.sizes.push([fits, find(".shown .dot").offsetWidth >= 40]);
  }
  seen.linked = find(".moves [aria-current]").textContent;
  document.title = JSON.stringify(seen);
})();
</script>"""


def page_of(games, folder):
    (folder / "games.pgn").write_text(games, encoding="utf-8")
    arguments = [folder / "games.pgn", "--html", folder / "page.html"]
    CliRunner().invoke(main, ["analyse", *map(str, arguments)], catch_exceptions=False)
    return folder / "page.html"


@pytest.fixture
def page(tmp_path, monkeypatch):
    monkeypatch.setattr("plywise.cli.analyse.command.DEFAULT_SECONDS", {"pgn": 0.005})
    return page_of(GAMES, tmp_path)


def words_of(page):
    text = re.sub(r"(?s)<(script|style)>.*?</\1>", "", page.read_text(encoding="utf-8"))
    return " ".join(html.unescape(re.sub(r"<i hidden>.*?</i>|<[^>]*>", "", text)).split())


def test_the_page_needs_nothing_else_and_users_text_stays_text(page):
    text = page.read_text(encoding="utf-8")
    assert "{{ 7 * 7 }}" in text and html.escape(MARKUP) in text and "<img" not in text
    assert set(re.findall(r"https?://[^\"' ]+", text)) == {"http://www.w3.org/2000/svg"}


def test_without_scripts_it_has_all_that_the_file_holds_and_one_verdict_a_move(page):
    words = words_of(page)
    for expected in (
        "1. 2024.05.01, ",
        f"Preface 1. e4! 5:00 {MARKUP} 1. d4 Closed 1… d5 1… Nf6 += Indian 2. c4 2. c4 1… e5",
        "Sharper is 1… c5 $200 2. Bc4?! 4:20 Inaccuracy.",
        "Nf6?? Blunder. Nf6 allows mate in 1 with Qxf7#.",
        "Refutation: 4. Qxf7#",
    ):
        assert expected in words
    assert "was best" not in words and words.count("Blunder.") == 1


def test_variations_may_be_nested_as_deeply_as_they_are_read(tmp_path):
    board, opening = chess.Board(), ""
    for san in (["Nf3", "Nf6", "Ng1", "Ng8"] * 25)[:99]:
        opening += f"{'a3' if board.turn else 'a6'} ({board.san_and_push(board.parse_san(san))} "
    games = opening.replace("a3", "a3 {[%eval 0.1]}", 1) + "{ Deepest }" + ")" * 99
    assert "Ng1 Deepest" in words_of(page_of(games, tmp_path))


def test_the_page_does_not_replace_the_games(page):
    games = page.with_name("games.pgn")
    result = CliRunner().invoke(main, ["analyse", str(games), "--html", str(games)])
    assert "--force" in result.output and games.read_text() == GAMES


def test_the_page_in_a_browser(page, tmp_path):
    (reader := tmp_path / "reader.html").write_text(READER, encoding="utf-8")
    seen = reported_by(reader)
    assert (seen["first"], seen["comment"], seen["images"]) == ("#1-1w", MARKUP, 0)
    assert seen["walk"] == ["#1-v1-1w", "#1-v1-1b", "#1-v2-1b", "#1-v2-2w", "#1-v1-1b", "#1-1w"]
    assert [*seen["mistakes"][:3], seen["mistakes"][-1]] == ["#1-2w", "#1-3b", "#1-2w", "#1-2w"]
    assert seen["mistakes"][4].endswith("-2b") and seen["exit"] == "#1-2w"
    assert "4:20 left, took 40 s" in seen["verdict"] and seen["clock"] == "4:20"
    assert seen["back"] == "#1-3b" and seen["queen"] == [[5, 1], [7, 3]]
    assert seen["flips"] == ["#1-3b&black", *["#2&black"] * 4, "#1&black"]
    assert seen["king"] == [3, 0] and seen["list"] == ["left alone"] * 2
    assert seen["sizes"] == [[True, True]] * 2 and seen["linked"] == "1… Nf6 +="

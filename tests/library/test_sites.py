"""Fetching, from a local server that follows the sites' published interfaces."""

import datetime
import hashlib
import http.server
import json
import threading
import urllib.parse

import pytest

from plywise.protocols.sites import client

from support.library import game

NOON = datetime.datetime(2024, 3, 5, 12, tzinfo=datetime.UTC)
MONTHS = "/pub/player/anna/games"


class Site(http.server.BaseHTTPRequestHandler):
    def do_GET(self):
        site, address = self.server, urllib.parse.urlsplit(self.path)
        query = dict(urllib.parse.parse_qsl(address.query))
        site.requests.append((address.path, query, self.headers))
        month = address.path.removeprefix(f"{MONTHS}/")
        if site.refusals:
            self.answer(site.refusals.pop())
        elif address.path == "/api/games/user/anna":
            since, until = int(query.get("since", 0)), int(query.get("until", 2**62))
            games = [text for at, text in sorted(site.games.items()) if since <= at < until]
            site.sent += len(games)
            self.answer(200, "\n".join(reversed(games)))
        elif "/old_name/" in address.path:
            self.answer(301, Location=address.path.replace("old_name", "anna"))
        elif month == "archives":
            self.answer(200, json.dumps({"archives": [f"{MONTHS}/{m}" for m in site.months]}))
        elif isinstance(games := site.months.get(month, 404), int):
            self.answer(games)
        else:
            text = json.dumps({"games": games})
            etag = f'"{hashlib.md5(text.encode()).hexdigest()}"'
            is_known = self.headers["If-None-Match"] == etag
            site.sent += 0 if is_known else len(games)
            self.answer(*((304, "") if is_known else (200, text)), ETag=etag)

    def answer(self, status, text="", **headers):
        body, site = text.encode(), self.server
        self.send_response(status)
        if site.states_length:
            headers["Content-Length"] = str(len(body))
        for name, value in headers.items():
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write(body[: site.breaks_after])

    def log_message(self, *_):
        pass


@pytest.fixture(autouse=True)
def site(monkeypatch):
    server = http.server.HTTPServer(("127.0.0.1", 0), Site)
    server.requests, server.refusals, server.games, server.months = [], [], {}, {}
    server.breaks_after, server.states_length, server.sent, server.pauses = None, True, 0, []
    for name in ("LICHESS", "CHESSCOM"):
        monkeypatch.setenv(f"PLYWISE_{name}_URL", f"http://127.0.0.1:{server.server_port}")
    monkeypatch.setenv("no_proxy", "*")
    monkeypatch.setattr(client, "sleep", server.pauses.append)
    threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
    yield server
    server.shutdown()
    server.server_close()


def play(site, minutes, **tags):
    for minute in minutes:
        start = NOON + datetime.timedelta(minutes=minute)
        times = {"UTCDate": f"{start:%Y.%m.%d}", "UTCTime": f"{start:%H:%M:%S}"}
        text = game("1. e4 { [%clk 0:03:00] } e5", Black=f"b{minute}", **times, **tags)
        site.games[int(start.timestamp()) * 1000 + 500] = text


def month(*rounds):
    return [{"pgn": game(Round=each), "rules": "chess"} for each in rounds]


def test_lichess_sends_only_what_is_new(site, run, find):
    play(site, range(3))
    play(site, [3], Variant="Crazyhouse")
    output = run("library", "add", "lichess:Anna").output
    assert "3 games added" in output
    assert "1 with other rules" in output
    assert site.requests[0][1]["clocks"] == "true"
    play(site, [4])
    run("profile", "--lichess", "anna")
    for _ in range(2):
        run("library", "add")
    assert [each["black"] for each in find()] == ["b4", "b2", "b1", "b0"]
    assert site.sent == 5
    assert "%clk" in run("library", "export").stdout


@pytest.mark.parametrize(("states_length", "extra"), [(True, 0), (True, 30), (False, 30)])
def test_a_broken_stream_leaves_no_gap(site, run, find, states_length, extra):
    play(site, [0])
    run("library", "add", "lichess:anna")
    play(site, range(10, 70))
    site.states_length = states_length
    site.breaks_after = 45 * (len(site.games[max(site.games)]) + 1) + extra
    assert "broke off" in run("library", "add", "lichess:anna", status=1).output
    since = site.requests[-1][1]["since"]
    assert len(find()) == 46
    play(site, [70])
    site.breaks_after, site.sent = None, 0
    run("library", "add", "lichess:anna")
    assert site.requests[2][1]["since"] == since
    assert (len(find()), site.sent) == (62, 17)


def test_a_game_in_progress_is_fetched_when_it_is_over(site, run, find):
    play(site, [0, 2])
    play(site, [1], result="*", Termination="Unterminated")
    assert "1 in progress" in run("library", "add", "lichess:anna").output
    play(site, [1])
    run("library", "add", "lichess:anna")
    assert [each["result"] for each in find()] == ["1-0"] * 3


def test_a_limit_is_waited_out_but_not_for_ever(site, run):
    play(site, [0])
    site.refusals = [429] * 4
    assert "429" in run("library", "add", "lichess:anna", status=1).output
    assert "1 game added" in run("library", "add", "lichess:anna").output
    assert site.pauses == [60] * 3


@pytest.mark.parametrize("name", ["lichess", "chesscom"])
def test_unknown_and_impossible_names(site, run, name):
    assert "no player 'ben'" in run("library", "add", f"{name}:ben", status=1).output
    for account in ("../anna", "anna?max=1", "anna#", "a\nb", ""):
        assert "is no name" in run("library", "add", f"{name}:{account}", status=1).output
    assert len(site.requests) == 1


def test_chesscom_is_asked_only_for_months_that_can_have_grown(site, run, find):
    odd = [{"rules": "chess"}, {"pgn": game(), "rules": "bughouse"}]
    site.months = {"2023/11": month(1) + odd, "2023/12": [], "2024/01": 410, "2024/02": month(2)}
    output = run("library", "add", "chesscom:Anna", "--contact", "anna@example.org").output
    assert "2 games added" in output
    assert "1 with no PGN, 1 with other rules" in output
    assert "anna@example.org" in site.requests[0][2]["User-Agent"]
    site.requests, site.sent = [], 0
    run("library", "add", "chesscom:anna")
    assert [path for path, *_ in site.requests] == [f"{MONTHS}/archives", f"{MONTHS}/2024/02"]
    assert site.sent == 0
    site.months |= {"2024/02": month(2, 3), "2024/03": month(4)}
    run("library", "add", "chesscom:anna")
    assert len(find()) == 4


def test_a_month_that_fails_is_asked_for_again(site, run, find):
    site.months = {"2024/01": month(1), "2024/02": 500, "2024/03": month(3)}
    assert "500" in run("library", "add", "chesscom:old_name", status=1).output
    site.months["2024/02"], site.breaks_after, site.states_length = month(2, 4, 5), 150, False
    assert "truncated" in run("library", "add", "chesscom:old_name", status=1).output
    assert len(find()) == 1
    site.breaks_after = None
    run("library", "add", "chesscom:old_name")
    assert len(find()) == 5

"""A scripted engine for games from the start position. It imports little, so it starts at once.

Arguments are NAME:VALUE. It shuffles a knight, so two of them draw by repetition, unless `line`
gives the game's moves. `fail` says how it fails at its second move, or at the ply `from`; `log`
notes what it is sent. `mistake` is a beginner's: no-uciok, no-flush, no-newline or twice.
"""

import os
import sys
import time

given = dict(argument.split(":", 1) for argument in sys.argv[1:])
LINE = given.get("line", "g1f3,g8f6,f3g1,f6g8").split(",")
MISTAKE = given.get("mistake")
SCORE = int(given.get("score", 0))
FOOLS_MATE = {"f2f3": "e7e5", "e7e5": "g2g4", "g2g4": "d8h4"}
LUCK = (turn * 5 % 12 for turn in range(10**6))
READY = time.monotonic() + float(given.get("compiling", 0))


def say(*lines):
    if MISTAKE == "no-uciok":
        lines = [line for line in lines if line != "uciok"]
    if MISTAKE == "twice" and lines[0].startswith("bestmove"):
        lines *= 2
    sys.stdout.write("\n".join(lines) + ("" if MISTAKE == "no-newline" else "\n"))
    if MISTAKE != "no-flush":
        sys.stdout.flush()


def move_at(ply):
    time.sleep(float(given.get("delay", 0)))
    failure = (
        given.get("fail", os.environ.get("MOCK_FAILS"))
        if ply >= int(given.get("from", 2))
        else None
    )
    if failure == "crash":
        sys.exit("out of cheese")
    if failure == "hang":
        time.sleep(300)
    while failure == "flood":
        sys.stdout.write("x\n" * 10_000)
    if failure == "late":
        sys.stdin.readline()  # which says stop
    return {"illegal": "a1a8", "null": "0000", "san": "Ng1"}.get(failure, LINE[ply % len(LINE)])


def commands():
    for line in sys.stdin:
        if "log" in given:
            with open(given["log"], "a") as log:  # noqa: PTH123
                log.write(f"{os.getpid()} {line}")
                if "cores" in given:
                    log.write(f"{os.getpid()} cores {sorted(os.sched_getaffinity(0))}\n")
        if line.startswith("quit"):
            return
        yield line.split() or [""]


def speak_uci():
    ply, last, pondering, skill = 0, "", False, 20
    for words in commands():
        if words[0] == "uci":
            say(
                f"id name {given.get('id', 'Mock')}",
                "option name Skill Level type spin default 1 min 0 max 20",
            )
            for name in ("MARGIN", "DEPTH", "FIXED") if "PLYWISE_TUNE" in os.environ else ():
                say(f"option name {name} type spin default 4 min 0 max 99")
            say("option name Ponder type check default false", "uciok")
        elif words[0] == "isready":
            time.sleep(float(given.get("lag", 0)))
            say("readyok")
        elif words[:3] == ["setoption", "name", "Skill"]:
            skill = int(words[-1])
        elif words[0] == "go" and "tires" in given and ply > skill // 2:
            say("bestmove 0000")  # so the more skilful one outlasts the other
        elif words[0] == "go" and "blunders" in given and last in FOOLS_MATE:
            say(f"bestmove {FOOLS_MATE[last]}")
        elif words[0] == "go" and "blunders" in given and not ply and next(LUCK) >= skill:
            say("bestmove f2f3")
        elif words[0] == "position":
            last = words[-1]
            ply = len(words) - words.index("moves") - 1 if "moves" in words else 0
        elif words[:3] == ["go", "depth", "6"]:  # the host's way of waiting for Plywise
            time.sleep(max(READY - time.monotonic(), 0))
            say(f"info depth 6 score cp 0 nodes {given.get('bench', 1)}", "bestmove a4a5")
        elif words[:2] == ["go", "ponder"]:
            pondering = True
        elif words[:2] == ["go", "wtime"] and time.monotonic() < READY:
            say("bestmove a1a8")
        elif words[0] == "go" or (pondering and words[0] in ("stop", "ponderhit")):
            pondering = False
            say(given.get("info", f"info depth 7 score cp {SCORE} pv a2a3"))
            say("info depth 7 multipv 2 score cp 999")
            say(f"bestmove {move_at(ply)} ponder {LINE[(ply + 1) % len(LINE)]}")


def speak_xboard():
    ply, playing = 0, False
    for words in commands():
        if words[0] == "uci":
            say("Error (unknown command): uci")
        elif words[0] == "protover":
            say(f"feature reuse={given.get('reuse', 1)}")
            say('feature myname="Old Mock" ping=1 usermove=1 memory=1 done=1')
        elif words[0] == "ping":
            say(f"pong {words[1]}")
        elif words[0] in ("new", "force"):
            ply, playing = ply * (words[0] == "force"), False
        elif words[0] in ("usermove", "go"):
            ply += words[0] == "usermove"
            playing |= words[0] == "go"
            if playing and ply >= 2 and "says" in given:
                say(given["says"].replace("SIDE", "Black" if ply % 2 else "White"))
            elif playing:
                say(f"7 {SCORE} 1 100 a2a3", f"move {move_at(ply)}")
                ply += 1


speak_xboard() if "xboard" in given else speak_uci()

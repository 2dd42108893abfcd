"""A UCI engine whose lines are random, and scored by the material at their end."""

import random
import sys

import chess

VALUES = dict(zip(chess.PIECE_TYPES, (100, 300, 300, 500, 900, 0), strict=True))
board, lines, chance = chess.Board(), 1, random.Random(0)

for command in sys.stdin:
    words = command.split()
    if words[0] == "uci":
        print("id name Material\noption name MultiPV type spin default 1 min 1 max 9\nuciok")
    elif words[0] == "isready":
        print("readyok")
    elif words[0] == "setoption":
        lines = int(words[-1])
    elif words[0] == "position":
        board = chess.Board(" ".join(words[2:]))
    elif words[0] == "go":
        moves = list(board.legal_moves)
        for number, first in enumerate(chance.sample(moves, min(lines, len(moves))), 1):
            end = board.copy()
            end.push(first)
            if replies := list(end.legal_moves):
                end.push(chance.choice(replies))
            men = end.piece_map().values()
            score = sum(VALUES[p.piece_type] * (1 if p.color == board.turn else -1) for p in men)
            line = "a1a1" if "cheat" in sys.argv else " ".join(m.uci() for m in end.move_stack)
            print(f"info depth 1 multipv {number} score cp {score} pv {line}")
        print("bestmove", first)
    sys.stdout.flush()

"""A UCI engine that knows the rules, looks two plies ahead, and has the one flaw it is given."""

import os
import sys
import time

import chess

FLAW = "".join(sys.argv[1:])


def say(*lines):
    print(*lines, sep="\n", flush=True)


def legal(board):
    moves = list(board.legal_moves)
    if FLAW == "no-en-passant":
        return [move for move in moves if not board.is_en_passant(move)]
    if FLAW == "pinned-en-passant":
        return list({*moves, *board.generate_pseudo_legal_ep()})
    if FLAW == "only-queens":
        return [move for move in moves if move.promotion in (None, chess.QUEEN)]
    return list(board.pseudo_legal_moves) if FLAW == "ignores-pins" else moves


def make(board, move):
    before = board.copy(stack=False)
    board.push(move)
    if FLAW == "rook-stays" and before.is_kingside_castling(move):
        corner = move.to_square + 1
        board.set_piece_at(corner, board.remove_piece_at(corner - 2))
    elif FLAW == "pawn-stays" and before.is_en_passant(move):
        board.set_piece_at(move.to_square ^ 8, before.piece_at(move.to_square ^ 8))
    elif FLAW == "always-queens" and move.promotion:
        board.set_piece_at(move.to_square, chess.Piece(chess.QUEEN, before.turn))
    return board


def after(board, move):
    return make(board.copy(stack=False), move)


def perft(board, depth):
    return sum(perft(after(board, move), depth - 1) for move in legal(board)) if depth else 1


def mating(board):
    checks = (move for move in legal(board) if board.gives_check(move))
    return next((move for move in checks if after(board, move).is_checkmate()), None)


def search(board, allowed):
    moves = [move for move in legal(board) if not allowed or move.uci() in allowed]
    if not moves:
        return "bestmove (none)"
    score, line = "cp 0", [moves[0]]
    if mate := mating(board):
        score, line = "mate 1", [mate]
    elif all(mating(after(board, move)) for move in moves):
        score = "mate -2" if FLAW == "mate-in-plies" else "mate -1"
        line.append(mating(after(board, moves[0])))
    words = [move.uci() for move in line] * (2 if FLAW == "illegal-line" else 1)
    nodes = time.monotonic_ns() if FLAW == "restless" else 1
    score = "0.25" if FLAW == "bare-score" else score
    say(f"info depth 1 score {score} nodes {nodes} pv {' '.join(words)}")
    return "\n".join([f"bestmove {words[0]}"] * (2 if FLAW == "twice" else 1))


def main():
    board, held = chess.Board(), None
    sys.stdin.reconfigure(encoding="utf-8", errors="strict" if FLAW == "only-utf-8" else "replace")
    for command, *words in (line.split() or [""] for line in sys.stdin):
        if command == "uci":
            say("id name Flawed", "id author Plywise's tests")
            say("option name Ponder type check default false", "uciok")
        elif command == "isready":
            say("readyok")
        elif command == "position":
            start, _, moves = " ".join(words).partition(" moves ")
            board = chess.Board() if start == "startpos" else chess.Board(start[4:])
            for move in moves.split():
                make(board, chess.Move.from_uci(move))
        elif command == "go" and words[0] == "perft":
            counts = {move: perft(after(board, move), int(words[1]) - 1) for move in legal(board)}
            if FLAW == "miscounts" and words[1] == "2":
                counts[next(iter(counts))] += 1
            say(*(f"{move}: {count}" for move, count in counts.items()))
            say("" if FLAW == "no-total" else f"Nodes searched: {sum(counts.values())}")
        elif command == "go":
            if FLAW == "spends-increment" and "5000" in words:
                time.sleep(1.2)
            held = search(
                board, words[words.index("searchmoves") :] if "searchmoves" in words else []
            )
            if words[0] not in ("infinite", "ponder") or f"ends-{words[0]}" == FLAW:
                held = say(held)
        elif command in ("stop", "ponderhit") and held and FLAW != "deaf":
            held = say(held)
        elif command == "quit" and FLAW != "stays":
            os._exit(0)
        elif command == "xyzzy" and FLAW == "fussy":
            sys.exit("unknown command")


main()

"""The lines that a UCI host or a person reads."""

import chess
import chess.polyglot

from plywise.engine.results import CurrentMove, Evaluation, Result, Score


def info_lines(result: Result, *, show_wdl: bool) -> list[str]:
    if result.move is None:
        return [f"info depth 0 score {_score(result.score)}"]
    effort = (
        f"nodes {result.nodes} nps {result.nodes_per_second} hashfull {result.hash_full} "
        f"tbhits {result.table_hits} time {round(result.seconds * 1000)}"
    )
    lines = []
    for rank, line in enumerate(result.lines, 1):
        wdl = " wdl {} {} {}".format(*line.score.wdl) if show_wdl else ""
        bound = f" {line.bound}bound" if line.bound else ""
        lines.append(
            f"info depth {line.depth} seldepth {line.selective_depth} multipv {rank} "
            f"score {_score(line.score)}{bound}{wdl} {effort} "
            f"pv {' '.join(map(str, line.moves))}"
        )
    return lines


def current_move_line(news: CurrentMove) -> str:
    return f"info depth {news.depth} currmove {news.move} currmovenumber {news.number}"


def bestmove_line(result: Result | None) -> str:
    if result is None or result.move is None:
        return "bestmove (none)"
    return f"bestmove {result.move}" + (f" ponder {result.ponder}" if result.ponder else "")


def board_lines(board: chess.Board) -> list[str]:
    rows = zip(reversed(chess.RANK_NAMES), str(board).splitlines(), strict=True)
    return [
        *(f"{rank}  {row}" for rank, row in rows),
        f"   {' '.join(chess.FILE_NAMES)}",
        "",
        f"Fen: {board.fen()}",
        f"Key: {chess.polyglot.zobrist_hash(board):016X}",
        " ".join(["Checkers:", *map(chess.square_name, board.checkers())]),
    ]


def evaluation_lines(evaluation: Evaluation, mover: chess.Color, model: str) -> list[str]:
    sign = 1 if mover == chess.WHITE else -1
    width = max(map(len, evaluation.terms), default=0)
    total = sign * evaluation.score.centipawns / 100
    return [
        "Terms of the linear evaluation, in pawns for White:",
        *(f"  {name:{width}} {sign * cp / 100:+7.2f}" for name, cp in evaluation.terms.items()),
        f"Final evaluation {total:+.2f} (white side, {model})",
    ]


def _score(score: Score) -> str:
    return f"cp {score.centipawns}" if score.mate is None else f"mate {score.mate}"

"""Compare built tables with Gaviota's: endgame_values.py TABLES GAVIOTA [POSITIONS_EACH]"""

import sys
from pathlib import Path

import chess

from plywise.engine.endgame.dtm.endings import ENDINGS
from plywise.engine.endgame.dtm.library import Library
from plywise.engine.endgame.dtm.values import moves_to_mate

sys.path.insert(0, str(Path(__file__).parents[1]))
from support.endgames import gaviota_value, open_gaviota, random_positions


def main(tables, reference, count=2000):
    library, mismatches = Library([Path(tables)], print), 0
    library.open(ENDINGS)
    for ending in ENDINGS:
        boards = list(random_positions(ending.name, int(count)))
        with open_gaviota(reference) as gaviota:
            wrong = [b.fen() for b in boards if library.value_of(b) != gaviota_value(gaviota, b)]
        print(f"{ending.name}: {len(wrong)} of {len(boards)} differ", *wrong[:3], flush=True)
        mismatches += len(wrong)
    for name in ("longest-mates.epd", "probes.epd"):
        cases = [chess.Board.from_epd(e) for e in Path(reference, name).read_text().splitlines()]
        wrong = [b.fen() for b, known in cases if moves_to_mate(library.value_of(b)) != known["dm"]]
        print(f"{name}: {len(wrong)} of {len(cases)} differ", *wrong[:3])
        mismatches += len(wrong)
    return f"{mismatches} mismatches" if mismatches else 0


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))

"""The kinds of mistake that a review tells apart."""

import enum


class MistakeCause(enum.StrEnum):
    """Each is one word for programs, and a `description` for a list of a player's faults."""

    description: str

    MATED = "mated", "allowing mate"
    MATE = "mate", "missing a mate"
    HANGING = "hanging", "leaving a piece to be taken"
    TACTIC = "tactic", "allowing a tactic"
    MATERIAL = "material", "losing material"
    THREAT = "threat", "overlooking a threat"
    MISSED = "missed", "missing a win of material"
    REPETITION = "repetition", "allowing a draw by repetition"
    FIFTY = "fifty", "allowing a draw by the fifty-move rule"
    STALEMATE = "stalemate", "allowing stalemate"
    ENDING = "ending", "spoiling an ending"
    TRADE = "trade", "making the wrong trade, or missing the right one"
    INITIATIVE = "initiative", "losing time, or missing a forcing move"
    KING = "king", "king safety"
    PASSER = "passer", "passed pawns"
    PAWNS = "pawns", "weak pawns"
    ACTIVITY = "activity", "passive or shut-in pieces"
    BISHOPS = "bishops", "the bishop pair"
    FILE = "file", "open files"
    SQUARE = "square", "giving up a key square"
    DEVELOPMENT = "development", "development"
    CENTRE = "centre", "the centre"
    UNCLEAR = "unclear", "no simple reason"

    def __new__(cls, word: str, description: str = "") -> "MistakeCause":
        cause = str.__new__(cls, word)
        cause._value_, cause.description = word, description
        return cause

"""The one tournament runner, for chess and every other game.

`match.Arena` plays a `tournament.Tournament`. A game gives it three things: that tournament's
settings, a `Host` that plays one game, and a `Journal`. For chess they are `Match`, `ChessHost` and
`ChessJournal`; `any_game/` has those of the general game interface.
"""

"""The classic ways to choose a move, each written once against `game.Game`.

Nothing is imported here, so that using one algorithm does not load the others.
"""

"""The rules of each game, written against `plywise.engine.strategies.game.Game`."""

"""The players and points of Go. Points are numbered row by row, inside a border one point wide."""

BLACK, WHITE = 0, 1
PASS = 0  # a corner of the border, so never a point
MIN_SIZE, MAX_SIZE = 2, 19

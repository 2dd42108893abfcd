"""Every number that shapes the search. Margins are scores, depths are plies.

A `tunable` is its value, and the least and most that tuning may try. Plain numbers are units and
safeguards, which games cannot judge.
"""

from plywise.engine.jit.tuning import Tunable, tunable, tunable_table

SHARE_UNIT = 128

# Aspiration windows
ASPIRATION_DEPTH = tunable(4, 2, 8)
ASPIRATION_WINDOW = tunable(12, 6, 60)
ASPIRATION_SCORE_DIVISOR = tunable(32, 12, 96)
ASPIRATION_GROWTH_PERCENT = tunable(145, 120, 220)
MAX_FAIL_HIGH_SHORTCUT = tunable(3, 0, 5)

# Pruning a whole node
REVERSE_FUTILITY_DEPTH = tunable(9, 5, 14)
REVERSE_FUTILITY_MARGIN = tunable(75, 35, 150)
LEAST_REVERSE_FUTILITY_MARGIN = tunable(20, 0, 70)
REVERSE_FUTILITY_DIVISOR = tunable(3, 1, 6)  # of the lead over beta that is returned
CORRECTION_PER_MARGIN = tunable(2, 1, 6)  # a much corrected evaluation is trusted less
ENDANGERED_MARGIN = tunable(50, 0, 150)  # so is one with a piece in danger
RAZORING_DEPTH = tunable(4, 1, 8)
RAZORING_MARGIN = tunable(330, 150, 600)
NULL_MOVE_LEAD = tunable(165, 0, 350)
NULL_MOVE_LEAD_PER_PLY = tunable(7, 2, 30)
PRINCIPAL_NULL_MOVE_LEAD = tunable(80, 0, 200)
NULL_MOVE_REDUCTION = tunable(5, 2, 6)
NULL_MOVE_DEPTH_DIVISOR = tunable(3, 2, 6)
NULL_MOVE_SURPLUS_PER_PLY = tunable(200, 80, 400)
NULL_MOVE_MAX_SURPLUS_PLIES = tunable(3, 1, 6)
NULL_MOVE_VERIFICATION_DEPTH = tunable(14, 8, 20)
# With this few pieces besides king and pawns, every null move is verified.
ZUGZWANG_PIECES = tunable(1, 0, 3)
PROBCUT_DEPTH = tunable(5, 4, 8)
PROBCUT_MARGIN = tunable(220, 100, 400)
PROBCUT_REDUCTION = tunable(4, 3, 5)
HASH_PROBCUT_MARGIN = tunable(400, 200, 700)
SURPRISE_CHECK_DEPTH = tunable(4, 0, 8)
IMPROVING_LEAD = tunable(80, 0, 250)  # this far above beta, a node counts as improving
INTERNAL_REDUCTION_DEPTH = tunable(2, 2, 8)

# Pruning one move
LATE_MOVE_BASE = tunable(3, 1, 8)
PATIENCE = tunable(90, 40, 140)  # the share of (that + depth²) moves that is tried
IMPROVING_PATIENCE = tunable(170, 80, 260)
HISTORY_PER_PRUNING_UNIT = tunable(10, 3, 20)
FUTILITY_DEPTH = tunable(8, 4, 14)
FUTILITY_BASE = tunable(45, 0, 250)
FUTILITY_MARGIN = tunable(80, 50, 220)
IMPROVING_HOPE = tunable(70, 0, 160)
ESCAPE_HOPE = tunable(80, 0, 200)
IGNORED_THREAT_COST = tunable(60, 0, 160)
HISTORY_PRUNING_DEPTH = tunable(4, 1, 8)
HISTORY_PRUNING_MARGIN = tunable(3500, 1000, 8000)
QUIET_EXCHANGE_MARGIN = tunable(14, 6, 40)  # times depth squared
NOISY_EXCHANGE_MARGIN = tunable(110, 50, 200)  # times depth
NOISY_FUTILITY_DEPTH = tunable(5, 0, 9)
NOISY_FUTILITY_MARGIN = tunable(120, 50, 240)  # times depth, for captures that lose material

# Hunting for mate
MATE_HUNT_LEAD = 700  # from which a hunt is made unasked
MATE_HUNT_SHARE = 64  # of all nodes, at most
MATE_HUNT_PLIES = 13  # where only a mate this short would do, pruning all but stops
MATE_HUNT_PRUNING_DEPTH = 2  # but this near the horizon, only checks are tried

# Extensions
SINGULAR_DEPTH = tunable(6, 4, 10)
SINGULAR_HASH_DEPTH_SLACK = tunable(3, 1, 5)
SINGULAR_MARGIN = tunable(1, 1, 4)  # per ply of depth
EXACT_SINGULAR_DIVISOR = tunable(4, 1, 8)
DOUBLE_EXTENSION_MARGIN = tunable(18, 4, 60)
TRIPLE_EXTENSION_MARGIN = tunable(90, 30, 200)
SHALLOW_SINGULAR_MARGIN = tunable(30, 0, 150)
MAX_DOUBLE_EXTENSIONS = tunable(7, 3, 12)
# Where other moves rival the hash move: the plies that it loses, and a depth to credit their score.
RIVALLED_CUTOFF_REDUCTION = tunable(3, 0, 4)
RIVALLED_MOVE_REDUCTION = tunable(2, 0, 3)
MULTI_CUT_TRUST = tunable(2, 1, 6)

# Late move reductions, in 1024ths of a ply
REDUCTION_UNIT = 1024
REDUCTION_NOISE = 64
REDUCTION_BASE = tunable(910, 300, 1500)
REDUCTION_PER_LOG_PRODUCT = tunable(400, 260, 620)
NOISY_REDUCTION_RELIEF = tunable(300, 0, 2000)
REDUCTION_PER_LAG = tunable(6, 0, 14)
USUAL_LAG, LEAST_LAG, MOST_LAG = 16, -80, 112  # behind alpha; the limits are from the usual
PRINCIPAL_REDUCTION_RELIEF = tunable(1024, 0, 2000)
CHECK_REDUCTION_RELIEF = tunable(1500, 0, 2400)
KILLER_REDUCTION_RELIEF = tunable(700, 0, 1600)
CUT_NODE_REDUCTION = tunable(1500, 500, 2800)
NOT_IMPROVING_REDUCTION = tunable(700, 0, 1600)
EXPECTED_FAILURE_REDUCTION = tunable(450, 0, 1400)
DEEP_HASH_REDUCTION_RELIEF = tunable(600, 0, 1600)
GOOD_MOVE_REDUCTION_DEPTH = tunable(14, 2, 20)
EASY_CUTOFFS_REDUCTION = tunable(800, 0, 1800)
EASY_CUTOFFS = tunable(3, 1, 6)
HISTORY_PER_REDUCTION_UNIT = tunable(8, 5, 20)
NOISY_HISTORY_PER_REDUCTION_UNIT = tunable(10, 3, 16)
REDUCTION_RELIEF_PER_CORRECTION = tunable(3, 0, 16)
DEEPER_SEARCH_MARGIN = tunable(55, 15, 140)
SHALLOWER_SEARCH_MARGIN = tunable(8, 0, 30)
HINDSIGHT_EXTENSION_REDUCTION = tunable(3, 2, 5)  # in whole plies
HINDSIGHT_EXTENSION_LOSS = tunable(40, 10, 160)
HINDSIGHT_REDUCTION_GAIN = tunable(150, 40, 320)

# Quiescence
QUIESCENCE_FUTILITY_MARGIN = tunable(180, 60, 380)
QUIESCENCE_HOPE = tunable(100, 0, 250)
QUIESCENCE_EXCHANGE_FLOOR = tunable(-30, -140, 0)
QUIESCENCE_MOVES = tunable(2, 1, 6)  # beyond these, only recaptures

# Move ordering. The tables are by piece type, then none.
PAWN_VALUE = tunable(100, 60, 160)
MINOR_VALUE = tunable(330, 250, 480)
ROOK_VALUE = tunable(520, 480, 750)
QUEEN_VALUE = tunable(1000, 800, 1400)
EXCHANGE_VALUES = tunable_table(PAWN_VALUE, MINOR_VALUE, MINOR_VALUE, ROOK_VALUE, QUEEN_VALUE, 0, 0)
VICTIM_WEIGHT = tunable(16, 6, 32)
CAPTURE_HISTORY_PER_EXCHANGE_POINT = tunable(64, 24, 128)
WINNING_GAIN = tunable(60, 0, 120)  # less for a capture with more merit
MERIT_PER_EXCHANGE_POINT = tunable(46, 20, 100)
MINOR_ESCAPE = tunable(11000, 2000, 16000)
ROOK_ESCAPE = tunable(16000, 4000, 22000)
QUEEN_ESCAPE = tunable(21000, 6000, 30000)
ESCAPE_MERITS = tunable_table(0, MINOR_ESCAPE, MINOR_ESCAPE, ROOK_ESCAPE, QUEEN_ESCAPE, 0)
SAFE_CHECK_MERIT = tunable(8000, 0, 18000)
MAX_HISTORY = 16384
# The history by route has half the range and twice the weight, so it forgets twice as fast.
MAX_ROUTE_HISTORY, ROUTE_WEIGHT = 8192, 2
HISTORY_BONUS_PER_PLY = tunable(220, 120, 400)
HISTORY_BONUS_OFFSET = tunable(110, 0, 120)
MAX_HISTORY_BONUS = tunable(2000, 1000, 4000)
HISTORY_PENALTY_PER_PLY = tunable(260, 120, 500)
HISTORY_PENALTY_OFFSET = tunable(60, 0, 120)
MAX_HISTORY_PENALTY = tunable(1600, 800, 3500)
UNREWARDED_DEPTH = tunable(3, 0, 6)  # up to which a first move's cutoff is no news
AGEING_DIVISOR = tunable(4, 2, 16)
LATE_REFUTATION_MOVES = tunable(6, 2, 12)
LATE_REFUTATION_SHARE = tunable(50, 0, 200)  # of the bonus, for a move that no reply could meet
SURPRISING_REFUTATION_SHARE = tunable(50, 0, 200)
BONUS_PER_GAIN = tunable(3, 0, 14)  # in the evaluation
TEMPO_BONUS = tunable(150, 0, 800)
MAX_GAIN_BONUS = tunable(450, 300, 2000)
SURPRISE_MARGIN = tunable(70, 20, 180)  # a cutoff by more than this counts as a ply deeper

# The static evaluation, and correcting it
LAZY_MARGIN = tunable(200, 50, 800)
MAX_CORRECTION = 1024
CORRECTION_DEPTH_DIVISOR = tunable(4, 3, 16)
MAX_CORRECTION_STEP = tunable(256, 100, 500)
CORRECTION_UNIT = 512  # of the weights
PAWN_CORRECTION_WEIGHT = tunable(38, 10, 100)
NON_PAWN_CORRECTION_WEIGHT = tunable(28, 10, 80)
MINOR_CORRECTION_WEIGHT = tunable(22, 0, 70)
MAJOR_CORRECTION_WEIGHT = tunable(22, 0, 70)
MOVE_CORRECTION_WEIGHT = tunable(20, 0, 70)
REPLY_CORRECTION_WEIGHT = tunable(36, 10, 100)
CORRECTION_WEIGHTS = tunable_table(
    PAWN_CORRECTION_WEIGHT,
    NON_PAWN_CORRECTION_WEIGHT,
    NON_PAWN_CORRECTION_WEIGHT,
    MINOR_CORRECTION_WEIGHT,
    MAJOR_CORRECTION_WEIGHT,
    MOVE_CORRECTION_WEIGHT,
    REPLY_CORRECTION_WEIGHT,
)
FADING_PLIES = tunable(220, 140, 360)  # the evaluation would reach zero at this fifty-move count
USUAL_PIECES = 20
GROWTH_UNIT = 1024
GROWTH_PER_PIECE = tunable(10, 0, 24)
MOST_THAT_FADES = 1200  # fading all of a crushing score would drown the signs of progress

# Hash table
AGE_PENALTY = tunable(4, 1, 8)  # the depth that an entry loses with each later search
REPLACEMENT_SLACK = tunable(4, 1, 8)
LAST_TRUSTED_HALFMOVE = 90  # past this, a stored score may overlook the fifty-move rule
SYZYGY_DEPTH_CREDIT = 6  # a verdict is stored as if searched this much deeper
MATE_REACH = 24  # how far beyond the iteration's depth a stored mate is believed

# Time. Shares and factors are in hundredths.
RESERVE_SECONDS = 0.12  # against the operating system's hiccups
MOST_IN_RESERVE = 80
# The soft limit's share of the clock, in thousandths. It grows from move to move.
FIRST_MOVE_SHARE = tunable(12, 5, 35)
LATE_MOVE_SHARE = tunable(55, 30, 80)
SHARE_GROWTH_MOVES = tunable(26, 12, 60)
SUDDEN_DEATH_SHARE = tunable(32, 20, 60)  # at most, without an increment
SESSION_SHARE = tunable(75, 45, 100)  # of an equal part of the time until the next control
INCREMENT_SHARE = tunable(70, 40, 100)
HARD_MULTIPLE = tunable(12, 4, 30)  # times the soft limit
MOST_OF_CLOCK = tunable(73, 40, 80)
# Factors on the soft limit, in thousandths: at first, less for each depth that agrees, at least.
NEW_MOVE_FACTOR = tunable(1190, 900, 1800)
STABLE_MOVE_SAVING = tunable(40, 10, 100)
LEAST_MOVE_FACTOR = tunable(660, 450, 900)
NEW_SCORE_FACTOR = tunable(1120, 900, 1500)
STABLE_SCORE_SAVING = tunable(42, 10, 100)
LEAST_SCORE_STABILITY_FACTOR = tunable(760, 500, 900)
STABLE_SCORE_MARGIN = tunable(5, 2, 20)  # from the running average
CHANGE_WEIGHT = tunable(25, 0, 80)  # of a recent change of the best move
NODE_SHARE_BASE = tunable(210, 180, 270)
NODE_SHARE_SLOPE = tunable(145, 90, 175)
SCORE_DROP_TO_DOUBLE = tunable(160, 60, 400)
LEAST_SCORE_FACTOR = tunable(88, 65, 100)
MOST_SCORE_FACTOR = tunable(145, 100, 200)
TIME_SCALING_DEPTH = tunable(6, 4, 9)
MATE_CONFIRMATION_DEPTH = 8  # beyond a mate's own length, after which the clock is spared

TUNABLES = {name: value for name, value in globals().items() if isinstance(value, Tunable)}


def set_tunable(name: str, value: int) -> None:
    """For every search in this process. Kernels follow only under `PLYWISE_TUNE=1`."""
    globals()[name] = TUNABLES[name].turned_to(value)

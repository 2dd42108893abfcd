"""`games tree`, `analyse`, `show`, `compare` and `play --explain`, as a user runs them."""

import json
import re
from pathlib import Path

import pytest

from plywise.engine.games.catalogue import load_game
from plywise.engine.strategies.learners.model import LearnedEvaluation

from support.browser import reported_by
from support.games import games, run_games

DOCS = Path(__file__).parents[3] / "docs"
TOUR = dict(
    re.findall(r"^## (.*)\n(?s:.*?)```\n((?s:.*?))```", (DOCS / "tour.md").read_text("utf-8"), re.M)
)
TEXTBOOK = "tree,branching=3,leaves=3/12/8/2/4/6/14/5/2"
MARKUP = '</script><img src=x onerror=alert(1)>"\\'
MARKED_GAME = f"""
from plywise.engine.games.random_tree import RandomTree
class Marked(RandomTree):
    player_names = ({MARKUP!r}, "\\x1b[2J")
    def action_name(self, state, action): return f"<img/src={{action}}>"
    def render(self, state): return {MARKUP!r}
"""
READER = """<script>
const seen = { stories: [] }, text = id => document.getElementById(id).textContent;
const event = key => new KeyboardEvent("keydown", { key, bubbles: true });
const press = key => document.body.dispatchEvent(event(key));
const count = selector => document.querySelectorAll(selector).length;
Object.assign(seen, { pruned: count("g.pruned"), board: text("board"), images: count("img") });
press("Home");
seen.unseen = count("g.unseen");
do { seen.stories.push(text("story")); press("ArrowRight"); } while (count("g.unseen"));
document.title = JSON.stringify(seen);
</script>"""


@pytest.fixture(autouse=True)
def in_an_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def test_the_tour_has_ten_ideas():
    assert len(TOUR) == 10


@pytest.mark.parametrize("idea", TOUR)
def test_the_tour_shows_what_its_commands_print(idea):
    """Where it learns, less is learned here, so only the words must be the same."""
    *lessons, command = re.findall(r"^\$ plywise games (.*)", TOUR[idea], re.M)
    for lesson in lessons:
        games(re.sub(r"--episodes (\d+)", lambda m: f"--episodes {int(m[1]) // 500}", lesson))
    printed, picture = run_games(command).stdout, TOUR[idea].partition(f"{command}\n")[2]
    if lessons:
        heading = re.search(r"^Move .*", picture, re.M)[0].split()[:2]
        assert heading in [line.split()[:2] for line in printed.splitlines()]
    elif "--html" in command:
        assert "Pruned: 1, 2." in Path(command.split()[-1]).read_text("utf-8")
    else:
        assert printed == picture


def test_the_move_that_the_tour_finds_at_the_horizon_loses_a_man():
    command = re.search(r"games (.*)", TOUR["The horizon"])[1].replace("--top 3", "--json")
    for deeper in "depth=3", "depth=9,quiescence=false":
        moves = json.loads(games(command.replace("depth=3,quiescence=false", deeper)))["moves"]
        assert next(move["value"] for move in moves if move["move"] == "9-14") < -0.2


def test_the_manuals_comparison_is_what_the_command_prints():
    orders, refinements = games("compare --seed 1").split("\n\n")
    assert orders in (DOCS / "watching.md").read_text("utf-8")
    assert len(re.findall(r"-0\.445", refinements)) == 5


def test_each_refinement_saves_nodes_and_is_plotted():
    names = "ordering", "killers", "history", "table"
    options = " ".join(f"--refinement {name}" for name in names)
    output = games(f"compare connect4 --depth 7 {options} --html plot.html")
    rows = re.findall(r"^(\w+)[a-z ]* +7 +\d +(\S+) +([\d,]+)", output, re.M)
    nodes = {name: int(count.replace(",", "")) for name, _, count in rows}
    assert list(nodes) == ["none", *names, "all"] and len({row[1] for row in rows}) == 1
    assert all(nodes["all"] < nodes[name] < nodes["none"] for name in names)
    assert Path("plot.html").read_text("utf-8").count("<circle") == 2 * 6 * 7


def test_rave_is_compared_in_games():
    output = games("compare go,size=5 --games 2 --iterations 8 --seed 1")
    scores = [int(each) for each in re.findall(r"^mcts.*? (\d+)% ", output, re.M)]
    assert [scores[at] + scores[at + 1] for at in (0, 2, 4)] == [100] * 3


def test_explaining_changes_no_move():
    command = "play connect4 alphabeta,depth=3 mcts,iterations=30 --seed 1"
    plain, explained = games(command), games(f"{command} --explain")
    assert re.findall(r"plays \d", plain) == re.findall(r"plays \d", explained)
    assert "no better, because of" in explained and "Visits" in explained
    assert re.search(
        r"Hint: a3\n.*\n.*\n  a3 .* wins at once",
        games("play tictactoe --explain --moves 'a1 b1 a2 b2'", "hint\n"),
    )


def test_values_are_written_on_the_cells_that_the_moves_fill():
    board = games("analyse tictactoe perfect --moves 'b2 b1'").split("\n\n")[0]
    assert [row.split() for row in board.splitlines()] == [
        ["3", "+1.00", "+0.00", "+1.00"],
        ["2", "+1.00", "X", "+1.00"],
        ["1", "+1.00", "O", "+1.00"],
        ["a", "b", "c"],
    ]


def test_analysis_lists_the_moves_that_the_game_leaves_out():
    moves = json.loads(games("analyse connect4 alphabeta,depth=2 --moves 14243 --json"))["moves"]
    assert sorted(move["move"] for move in moves) == list("1234567")
    moves = json.loads(games("analyse connect4 mcts,iterations=9 --moves 12121 --json"))["moves"]
    assert moves[0]["move"] == "1" and {move["source"] for move in moves[1:]} == {"left out"}


def test_a_proven_value_is_the_true_one_and_not_the_mean():
    tree = games(f"tree {TEXTBOOK} mcts --plies 1 --seed 1")
    proven = dict(re.findall(r"─ (\d) .* proven (\S+)  mean", tree))
    assert proven == {"0": "3", "1": "2", "2": "2"}
    assert "proven 3;" in games(f"analyse {TEXTBOOK} mcts --seed 1")


def test_show_names_the_largest_weights_and_plots_the_curve():
    games("learn connect4 model --method td --episodes 2 --depth 1 --seed 1")
    game = load_game("connect4")
    model = LearnedEvaluation.load(game, Path("model"))
    model.weights[0, :], model.weights[0, 13], model.weights[0, 7] = 0, -3, 2
    model.save(Path("model"))
    output = games("show connect4 model --top 2 --html curve.html")
    assert re.search(
        r"rival's: playable threat +-3.000.*\nown: discs in the centre column +\+2", output
    )
    assert Path("curve.html").read_text("utf-8").count("<circle") == len(model.curve) > 1


@pytest.mark.parametrize("name", ["connect4", "connect4-3p", "checkers"])
def test_every_input_has_a_name(name):
    game = load_game(name)
    assert len(set(game.input_names)) == len(game.inputs(game.initial_state(), 0))


def test_an_agents_tree_is_the_moves_that_it_tried():
    Path("peek.py").write_text(
        "class Peek:\n"
        "    def __init__(self, game, rng): self.game = game\n"
        "    def choose(self, state):\n"
        "        self.game.result(self.game.result(state, 1), action=2)\n"
        "        return 0\n"
    )
    root = json.loads(games("tree connect4 peek.py:Peek --json"))
    tried = {child["move"]: [c["move"] for c in child["children"]] for child in root["children"]}
    assert (root["chosen"], tried) == ("1", {"2": ["3"], "1": []})


def test_dot_has_every_node_and_quotes_a_users_text():
    graph = games(f"tree {TEXTBOOK} --dot")
    assert (graph.count("shape="), graph.count(" -> "), graph.count("dashed")) == (13, 12, 4)
    Path("marked.py").write_text(MARKED_GAME)
    graph = games("tree marked.py:Marked,depth=2,branching=2 --dot")
    unquoted = re.sub(r'"(\\.|[^"\\])*"', "", graph)
    assert "img" in graph and "img" not in unquoted and "\x1b" not in graph


def test_a_page_is_replaced_only_by_the_same_command():
    games(f"tree {TEXTBOOK} --html page.html")
    games(f"tree {TEXTBOOK} --html page.html")
    assert "--force" in games(f"tree {TEXTBOOK} minimax --html page.html", status=1)
    games(f"tree {TEXTBOOK} minimax --html page.html --force")
    assert not re.search(r"https?:|src=", Path("page.html").read_text("utf-8"))


@pytest.mark.parametrize(
    "pairing",
    [
        "einstein mcts,iterations=30",
        "einstein flat,depth=2,simulations=1",
        "phantom ismcts,iterations=30",
        "connect4-3p expectiminimax,depth=2",
        "checkers mcts,iterations=9 --moves '11-15 22-18'",
        "checkers flat,simulations=1 --moves '11-15 22-18'",
        "checkers alphabeta,depth=2 --moves '11-15 22-18'",
        "tictactoe flat,seconds=1e-9",
        "tree,depth=2 perfect",
        "tree,leaves=1/2/3/4,turns=max/chance mcts,iterations=9",
        "tree,leaves=7 random",
    ],
)
def test_every_view_takes_every_kind_of_search(pairing):
    assert "chooses" in games(f"tree {pairing} --max-nodes 20")
    assert "Move" in games(f"analyse {pairing}")
    assert json.loads(run_games(f"tree {pairing} --json --html page.html").stdout)["children"]


def test_the_page_steps_through_the_search_in_a_browser(tmp_path):
    Path("marked.py").write_text(MARKED_GAME)
    command = "tree marked.py:Marked,depth=2,branching=3 alphabeta,depth=2 --seed 1"
    pruned = games(command).count("pruned")
    games(f"{command} --html page.html")
    page = tmp_path / "page.html"
    page.write_text(page.read_text("utf-8") + READER, "utf-8")
    seen = reported_by(page)
    assert (seen["board"], seen["images"], seen["unseen"]) == (MARKUP, 0, 12)
    assert seen["pruned"] == pruned > 0
    assert seen["stories"][0].startswith(f"Start at the root. {MARKUP} is to move")


@pytest.mark.parametrize(
    ("leaves", "value"),
    [
        ("3 12 8 2", 3),
        ("[[3 12] [8 2]]", 3),
        ("\N{MINUS SIGN}1/-2/0.5/+7", 0.5),
        ("0/0", 0),
        ("1/2/3/4/5/6/7/8/9/10/11/12/13/14/15/16,depth=2", 13),
        ("1/2/3/4/5/6", 6),
        ("(" * 99 + "5" + ")" * 99, 5),
    ],
)
def test_leaves_can_be_typed_in_many_ways(leaves, value):
    assert json.loads(games(f"tree 'tree,leaves={leaves}' --json"))["value"] == value


@pytest.mark.parametrize(
    ("command", "complaint"),
    [
        ("tree tree,branching=3,leaves=1/2/3/4", "4 leaves do not fill a tree of branching 3"),
        ("tree tree,leaves=1/2,depth=0", "do not fill"),
        ("tree tree,leaves=3,12,8", "write the leaves as 3/12/8"),
        ("tree tree,leaves=", "needs from 1"),
        ("tree tree,leaves=1//2", "no number between"),
        ("tree tree,leaves=1/x", "must be numbers.*'x'"),
        ("tree tree,leaves=1/nan", "must lie within"),
        ("tree tree,leaves=(1/2", "does not close"),
        ("tree tree,leaves=1/2)", "did not open"),
        ("tree tree,leaves=()/2", "nothing in them"),
        ("tree tree,leaves=(1/2)/3,branching=2", "leave out branching"),
        ("tree tree,leaves=" + "(" * 500, "at most 100 levels"),
        ("tree tree,leaves=1:2:3/4", "every leaf needs"),
        ("tree tree,leaves=1/2,turns=chance", "begin with a player"),
        ("tree tree,leaves=1/2,turns=me", "max/min/chance"),
        ("tree tree,leaves=1/2/3/4,odds=1/2", "needs chance"),
        ("tree tree,leaves=1/2/3/4,turns=max/chance alphabeta", "cannot handle chance"),
        ("tree einstein minimax", "cannot handle chance"),
        ("analyse connect4 --moves 1212121", "the game is over"),
        ("show tictactoe missing", "cannot read missing"),
        (f"show tictactoe '{__file__}'", "not a file that games learn"),
        ("compare connect4 --refinement rave", "go would work"),
    ],
    ids=lambda text: text[:40],
)
def test_what_makes_no_sense_is_refused_in_one_line(command, complaint):
    (line,) = games(command, status=1).splitlines()
    assert re.search(complaint, line)


def test_explaining_tells_no_secrets():
    assert "secrets" in games("play phantom --explain", status=2)

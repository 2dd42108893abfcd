import json
import math
import random

import pytest
from click.testing import CliRunner

from plywise.cli import main
from plywise.protocols.arena.tuning.spsa import Parameter, Spsa

from support.arena import logged, mock, openings_file


def tune(*arguments):
    return CliRunner().invoke(main, ["tune", *map(str, arguments)], catch_exceptions=False)


@pytest.mark.parametrize("seed", range(3))
def test_it_climbs_a_noisy_function_to_its_known_best(seed):
    parameters = [
        Parameter("wide", 100, 0, 1000),
        Parameter("narrow", 1, 0, 4),
        Parameter("real", 0.9, -1, 1, is_whole=False),
        Parameter("at its edge", 10, 0, 20),
    ]
    best, chance, spsa = (700, 3, -0.2, 0), random.Random(seed), Spsa(parameters, 3000, seed)

    def misses(values):
        return [
            (v - b) / (p.high - p.low) for p, v, b in zip(parameters, values, best, strict=True)
        ]

    for trial in range(3000):
        first, second = (-400 * math.hypot(*misses(each)) ** 2 for each in spsa.contestants(trial))
        wins = sum(chance.random() < 1 / (1 + 10 ** ((second - first) / 400)) for _ in range(2))
        spsa.learn(trial, 2 * wins - 2)
    assert max(map(abs, misses(spsa.values))) < 0.12
    assert (spsa.path[0], spsa.path[-1]) == ((0, [100, 1, 0.9, 10]), (3000, spsa.values))


def test_whole_settings_stay_in_range_and_are_right_on_average():
    spsa = Spsa([Parameter("a", 7.3, 0, 10), Parameter("b", 1, 0, 1)], 10, seed=1)
    settings = [each for trial in range(2000) for each in spsa.contestants(trial)]
    assert sum(a for a, _ in settings) / len(settings) == pytest.approx(7.3, abs=0.03)
    assert {b for _, b in settings} == {0, 1}


@pytest.mark.parametrize(("flags", "tried"), [([], {"8", "12"}), (["--spread", 0.25], {"5", "15"})])
def test_the_spread_sets_how_far_a_trial_strays(tmp_path, flags, tried):
    log = tmp_path / "log"
    tune(
        mock(f"log:{log}", "proto=uci"),
        "--param",
        "SkillLevel=10",
        "--games",
        2,
        "--depth",
        1,
        *flags,
    )
    assert {line.split()[-1] for line in logged(log)[0] if "Skill" in line} == tried


def test_a_tune_climbs_on_two_running_engines_and_resumes_where_it_was(tmp_path):
    log = tmp_path / "log"
    arguments = [mock("blunders:1", f"log:{log}", "proto=uci"), "--param", "skill level=2,0,12"]
    arguments += ["--openings", openings_file(tmp_path), "--depth", 1, "--seed", 1]
    first = json.loads(tune(*arguments, "--games", 20, "--json").stdout)
    assert len(logged(log)[1]) == 3  # one was asked for its options
    log.unlink()
    later = json.loads(tune("--resume", "--games", 120).stdout)
    assert logged(log)[0].count("ucinewgame") == 2 * 100
    path = later["path"]["values"]["skill level"]
    assert path[:11] == first["path"]["values"]["skill level"]
    assert later["parameters"]["skill level"] >= 4
    title, row, *_ = tune(*arguments, "--games", 120, "--resume").stdout.splitlines()
    assert title.split()[-3:] == ["120", "games", "Tuned"]
    assert row.split()[5::5] == ["2.0", f"{path[-1]:.1f}"]


def test_openbenchs_schedule_ends_at_c_end_and_r_end():
    spsa = Spsa([each := Parameter("a", 50, 0, 100, c_end=4, r_end=0.002)], 100, seed=1)
    assert spsa.shift(each, 1) == pytest.approx(4 * 100**0.101)
    for trial in range(1, 100):
        spsa.learn(trial, 0)
    spsa.learn(100, 2)
    assert abs(spsa.values[0] - 50) == pytest.approx(2 * 4 * 0.002)


@pytest.mark.parametrize(
    "text",
    [
        "Skill Level, int, 2.0, 0.0, 12.0, 3, 0.2",
        "# mine\r\nname,type,value,min,max,c_end,r_end\r\n\r\nSkill Level;INT;2;0;12;3;0,2;",
        '"Skill Level","2","0","12","3","0.2"',
    ],
)
def test_openbenchs_lines_are_read_and_printed(tmp_path, text):
    (path := tmp_path / "spsa.txt").write_text(text)
    arguments = [mock("tires:1", "proto=uci"), "--openings", openings_file(tmp_path), "--depth", 1]
    result = tune(*arguments, "--params", path, "--games", 2, "--seed", 1)
    assert result.stdout.splitlines()[-1] == "Skill Level, int, 3, 0, 12, 3, 0.2"


def test_all_takes_the_numbers_that_plywise_offers_under_its_switch():
    engine = mock("id:Plywise 9", "proto=uci", "option.FIXED=1")
    result = tune(engine, "--all", "--param", "MARGIN=30", "--games", 2, "--depth", 1, "--json")
    path = json.loads(result.stdout)["path"]["values"]
    assert {name: values[0] for name, values in path.items()} == {"MARGIN": 30, "DEPTH": 4}


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ([], "say what to tune"),
        (["--all"], "only Plywise"),
        (["--param", "Hush=1,0,2"], "has no option 'Hush'"),
        (["--param", "Ponder"], "is no number"),
        (["--param", "SkillLevel=1,0,21"], "from 0 to 20, not '21'"),
        (["--param", "SkillLevel=9,0,5"], "START from LOW to HIGH"),
        (["--param", "SkillLevel=nan"], "START from LOW to HIGH"),
        (["--param", "SkillLevel, float, 1, 0, 2, 1, 0.1"], "must be an int"),
        (["--param", "SkillLevel, int, 1, 0, 2, 0, 0.1"], "C_END and R_END above 0"),
        (["--param", "SkillLevel, int, 1, 0"], "is not NAME, int or float"),
        (["--param", "SkillLevel=1,2"], "SkillLevel=START,LOW,HIGH"),
        (["--param", "SkillLevel", "--param", "skill level"], "named twice"),
        (["--param", "SkillLevel", "--rate", "nan"], "rate must be"),
        (["--param", "SkillLevel", "--spread", "0.6"], "spread must be"),
    ],
)
def test_mistakes_are_reported_in_one_line(arguments, message):
    result = tune(mock("proto=uci"), *arguments)
    (line,) = result.output.splitlines()
    assert (result.exit_code, message in line) == (1, True), line

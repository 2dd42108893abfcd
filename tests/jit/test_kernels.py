"""Compiled kernels against the interpreter running the same source, and against NumPy."""

import math
import os
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from plywise.engine import jit
from plywise.engine.jit import (
    F32,
    I8,
    I16,
    I32,
    U8,
    Array,
    Atomic,
    array,
    byte_vectors,
    cache,
    entry,
    kernel,
    machine,
    vectors,
)

WORDS = st.integers(-(2**63), 2**63 - 1)
PRIMES = jit.grid([[2, 3], [5, 7]], U8)


@jit.struct
class Inner:
    small: I16
    flag: bool


@jit.struct
class Outer:
    signal: Atomic
    ratio: float
    inner: Inner
    far: Inner = jit.reference()
    grid: Array[Array[U8]] = array(2, 3)
    items: Array[Inner]


@entry
def mix_bits(word: int, count: int) -> int:
    low = jit.lowest_bit(word) if word else 64
    shifted = jit.shl(word, count) ^ jit.shr(word, count) ^ jit.bit(count)
    return (
        shifted
        ^ jit.mul(word, word)
        ^ jit.without_lowest_bit(word)
        ^ jit.popcount(word) + low + word // 8 % 1024 + word % 7 // 3
    )


@kernel
def fibonacci(n: int) -> int:
    return n if n < 2 else fibonacci(n - 1) + fibonacci(n - 2)


@entry
def touch_everything(outer: Outer, scale: float, negate: bool) -> float:
    outer.signal += fibonacci(10)
    outer.grid[1][2] = PRIMES[1][0]
    outer.inner.small = -7 if negate else 7
    outer.inner.flag = negate
    jit.copy_struct(outer.far, outer.inner)
    rest = jit.skip(outer.items, 1)
    for index in range(len(rest)):
        rest[index].small = min(index, 1) + max(index, 1) + abs(outer.far.small) + int(scale)
    return math.sqrt(outer.ratio) * scale + math.exp(float(outer.grid[0][0]))


@entry
def integer_rows(out: Array[I16], rows: Array[I16], width: int) -> int:
    second, third = jit.skip(rows, width), jit.skip(rows, 2 * width)
    vectors.add_row(out, rows, second, width)
    vectors.add_and_subtract_row(out, out, rows, third, width)
    vectors.add_and_subtract_two_rows(out, out, second, third, rows, width)
    return vectors.squared_clipped_dot(out, rows, 255, width)


@entry
def learning_rows(
    out: Array[I16],
    floats: Array[F32],
    rows: Array[I16],
    starts: Array[I32],
    width: int,
) -> None:
    second, third = jit.skip(out, width), jit.skip(out, 2 * width)
    vectors.change_rows(out, rows, rows, starts, 3, 5, width)
    vectors.copy_row(second, out, width)
    vectors.round_sums(third, floats, jit.skip(floats, width), 1.5, 64.0, width)
    vectors.squared_clipped_slopes(out, floats, jit.skip(floats, 2 * width), 255, 8.0, width)
    vectors.add_weighted_rows(jit.skip(floats, 3 * width), floats, floats, 5, 2, width)
    vectors.add_scaled_rows(jit.skip(floats, width), rows, starts, len(starts), 0.5, width)


@entry
def byte_rows(
    sums: Array[I32], inputs: Array[U8], rows: Array[I16], weights: Array[I8], width: int
) -> None:
    byte_vectors.squared_clipped_bytes(inputs, rows, 255, width)
    byte_vectors.clipped_products(jit.skip(inputs, width), rows, jit.skip(rows, width), width)
    byte_vectors.add_products(jit.skip(sums, 16), sums, inputs, weights, 2 * width)
    byte_vectors.add_sparse_products(jit.skip(sums, 32), sums, inputs, weights, 2 * width)


@given(WORDS, st.integers(0, 63))
def test_bit_operations_match_their_python_twins(word, count):
    assert mix_bits(word, count) == mix_bits.function(word, count)


@pytest.mark.parametrize("run", [touch_everything, touch_everything.function])
def test_every_kind_of_field_is_read_and_written(run):
    outer = jit.new(Outer)
    outer.signal, outer.ratio = 1, 4.0
    outer.far, outer.items = jit.new(Inner), jit.new_array(Inner, 4)
    assert run(outer, 2.5, True) == 6.0
    assert (outer.signal, outer.far.small, outer.far.flag) == (56, -7, True)
    assert jit.view(outer.grid).tolist() == [[0, 0, 0], [0, 0, 5]]
    assert [item.small for item in outer.items] == [0, 10, 11, 12]


@pytest.mark.parametrize("run", [integer_rows, integer_rows.function])
def test_integer_rows_match_numpy(run):
    rows = np.random.default_rng(1).integers(-127, 128, (3, 96), np.int16)
    out = np.zeros(96, np.int16)
    dot = run(jit.wrap(out), jit.wrap(rows), 96)
    assert (out == rows[0] + 2 * rows[1] - 2 * rows[2]).all()
    assert dot == (out.clip(0, 255).astype(int) ** 2) @ rows[0]


@pytest.mark.parametrize("width", [32, 288])
def test_the_learning_operations_match_their_numpy_twins(width):
    def results(run):
        chance = np.random.default_rng(2)
        rows = chance.integers(-127, 128, 4 * width, np.int16)
        out, floats = np.zeros(3 * width, np.int16), chance.normal(size=4 * width).astype("f4")
        starts = chance.integers(0, 3 * width, 37, np.int32)
        run(*map(jit.wrap, (out, floats, rows, starts)), width)
        return out, floats

    compiled, twins = results(learning_rows), results(learning_rows.function)
    assert (compiled[0] == twins[0]).all() and compiled[0].reshape(3, -1).any(axis=1).all()
    assert compiled[1] == pytest.approx(twins[1], rel=1e-5, abs=1e-5)


@pytest.mark.parametrize("run", [byte_rows, byte_rows.function])
@pytest.mark.parametrize(("width", "least"), [(32, -300), (288, -2000), (2048, 299), (64, -9999)])
def test_byte_products_match_numpy(run, width, least):
    chance = np.random.default_rng(3)
    rows, weights = (
        chance.integers(least, 300, 2 * width),
        chance.integers(-128, 128, (16, 2 * width)),
    )
    sums, inputs = np.arange(48, dtype=np.int32), np.zeros(2 * width, np.uint8)
    arrays = sums, inputs, rows.astype(np.int16), byte_vectors.interleaved(weights)
    run(*map(jit.wrap, arrays), width)
    left, right = rows.clip(0, 127).reshape(2, -1)
    assert (inputs == np.append(rows[:width].clip(0, 255) ** 2 // 512, left * right // 128)).all()
    assert (sums[16:].reshape(2, 16) == sums[:16] + weights @ inputs).all()


@pytest.mark.parametrize("features", ["", "+avx2"])
def test_byte_products_are_the_same_with_older_instructions(features):
    if features and features not in machine.description()[2].split(","):
        pytest.skip(f"this processor lacks {features}")
    script = (
        "import jit.test_kernels as t; t.test_byte_products_match_numpy(t.byte_rows, 288, -999)"
    )
    switches = {"NUMBA_CPU_NAME": "generic", "NUMBA_CPU_FEATURES": features}
    subprocess.run(
        [sys.executable, "-c", script],
        env=os.environ | switches,
        cwd=Path(__file__).parents[1],
        check=True,
    )


@entry
def add_small(outer: Outer, inner: Inner) -> int:
    return outer.signal + inner.small


@entry
def call_twice(hook: jit.Hook, inner: Inner) -> int:
    return jit.call_hook(inner, hook) + jit.call_hook(inner, hook)


@pytest.mark.parametrize("run", [call_twice, call_twice.function])
def test_a_hook_calls_an_entry_or_python(run):
    outer, inner, calls = jit.new(Outer), jit.new(Inner), []
    outer.signal, inner.small = 20, 1
    assert run(jit.hook_to_entry(add_small, outer), inner) == 42
    assert run(jit.hook_to_python(lambda: calls.append("called")), inner) == 0
    assert calls == ["called", "called"]


def test_an_array_of_the_wrong_item_is_refused():
    with pytest.raises(TypeError, match="expected an array of"):
        integer_rows(jit.new_array(I32, 32), jit.new_array(I16, 96), 32)


PROGRAM = """
import sys
from pathlib import Path
from plywise.engine.jit import entry, kernel, table
STEPS = table([10, 20])
@kernel
def step(index: int) -> int:
    return STEPS[index] + {constant}
@entry
def answer(index: int) -> int:
    return step(index)
print(answer({index}), "numba" in sys.modules)
"""


def run_program(cache, constant=1, index=0, **environment):
    result = subprocess.run(
        [sys.executable, "-c", PROGRAM.format(constant=constant, index=index)],
        env={**os.environ, "PLYWISE_CACHE_DIR": str(cache), **environment},
        capture_output=True,
        text=True,
    )
    return (result.stdout or result.stderr).splitlines()[-1]


def test_the_cache_is_reused_but_never_when_damaged_or_stale(tmp_path):
    assert run_program(tmp_path) == "11 True"
    assert run_program(tmp_path) == "11 False"
    (stored,) = tmp_path.glob("*.code")
    stored.write_bytes(stored.read_bytes()[:-1] + b"?")
    assert run_program(tmp_path) == "11 True"
    assert run_program(tmp_path, constant=2) == "12 True"


def key_with(constant, expression="CONSTANT[1]"):
    scope = {"CONSTANT": constant, "__name__": "made_up"}
    exec(f"def answer() -> int: return {expression}", scope)
    return cache._fingerprint(entry(scope["answer"]))


def test_the_cache_is_keyed_on_constants_of_any_type():
    constants = [(1, 2), (1, 3), (1, 3.0), (1, (3,)), "13", b"13", np.arange(2000), np.arange(2000)]
    constants[-1][1000] = 0  # where `repr` has dots
    assert len({key_with(each) for each in constants}) == len(constants)
    objects = [object(), object()]
    assert key_with((1, objects[0])) == key_with((1, objects[1]))  # addresses differ on each start
    first, second = (type("Named", (), {"size": size}) for size in (1, 2))
    assert key_with(first, "CONSTANT.size") != key_with(second, "CONSTANT.size")


def test_the_cache_is_keyed_on_numbas_version():
    import numba

    assert any(numba.__version__.encode() in source for source in cache._compiler_sources())


def test_code_that_nobody_has_used_for_months_is_pruned(tmp_path):
    assert run_program(tmp_path) == "11 True"
    (used,) = tmp_path.glob("*.code")
    unused, foreign = tmp_path / f"answer-{'0' * 24}.code", tmp_path / "my.code"
    for path in (used, unused, foreign):
        path.touch()
        os.utime(path, (0, 0))
    assert run_program(tmp_path) == "11 False"
    assert run_program(tmp_path, constant=2) == "12 True"
    assert (used.exists(), unused.exists(), foreign.exists()) == (True, False, True)


def test_an_unwritable_cache_only_costs_a_compile(tmp_path):
    (tmp_path / "file").touch()
    assert run_program(tmp_path / "file" / "cache") == "11 True"


def test_bounds_checks_name_the_kernel(tmp_path):
    complaint = run_program(tmp_path, index=2, NUMBA_BOUNDSCHECK="1")
    assert complaint == "IndexError: index out of range in __main__.step"

"""A few small shards of self-play."""

from concurrent.futures import ThreadPoolExecutor

from plywise.engine.evaluation.weights_file import shipped_model
from plywise.engine.learning.data.generation import generate
from plywise.engine.learning.data.labellers import Recipe, SelfPlay
from plywise.engine.learning.data.shards import find_shards

RECIPE = Recipe(seed=1, shard_size=1500, nodes=100)


def fill(folder, recipe=RECIPE, shards=4):
    with ThreadPoolExecutor(1) as executor:
        generate(folder, recipe, SelfPlay(shipped_model("linear")), shards, executor, 1, print)
    return find_shards([folder])

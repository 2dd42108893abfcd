"""The shards that these tests share."""

import pytest

from support.shards import fill


@pytest.fixture(scope="module")
def shards(tmp_path_factory):
    return fill(tmp_path_factory.mktemp("games"))

import pytest

from plywise.engine.endgame.dtm.building import build
from plywise.engine.endgame.dtm.endings import ending_named


@pytest.fixture(scope="session")
def built_folder(tmp_path_factory):
    """Queen against rook and bishop and knight, with their sequels. Not to be changed."""
    folder = tmp_path_factory.mktemp("built tables")
    list(build(map(ending_named, ["KQvKR", "KBNvK"]), folder, 1, pytest.fail))
    return folder

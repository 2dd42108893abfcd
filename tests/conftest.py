import pytest
from hypothesis import settings

settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
settings.load_profile("seeded")


@pytest.fixture(scope="session", autouse=True)
def keep_away_from_the_users_data(tmp_path_factory):
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("PLYWISE_DATA_DIR", str(tmp_path_factory.mktemp("data")))
        yield

from tests.support.bench import provider_fixture  # noqa: F401

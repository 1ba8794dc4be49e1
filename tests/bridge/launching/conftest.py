from tests.support.launching.crew import crew, stand_ins  # noqa: F401

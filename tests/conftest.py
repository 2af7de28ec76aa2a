pytest_plugins = ["tests.prove.cluster", "tests.postgres"]

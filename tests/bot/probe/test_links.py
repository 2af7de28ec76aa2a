import pytest

from bot.probe.links import ignored


# The outcomes are of: URL to path, path to URL, link to name, name to link, link to another link.
@pytest.mark.parametrize(
    ("by_version", "stores_link", "changes"),
    [
        (["----r"], False, ["url", "to-name", "from-name"]),
        (["---rr"], False, ["url", "to-name"]),
        (["---rr"], True, ["url", "to-name", "from-name"]),
        (["rrrrr"], True, []),
        (["--rrr", "----r"], False, ["url"]),
        (["?????", "---rr"], False, ["url", "to-name"]),
        (["---rr", "--?rr"], False, []),
        (["-----"], False, []),
    ],
)
def test_a_change_is_listed_only_if_each_version_that_answered_ignores_it(by_version, stores_link, changes):
    assert ignored(by_version, stores_link) == changes

from collections import Counter

import pytest

from bot.probe.shipped import shipped
from rules.knowledge.catalog import files, lookup, supplements
from rules.knowledge.catalog.curated import overrides
from rules.manifests.crossplane.kinds import releases

PROVIDERS = ["aws", "azurerm", "google"]


def test_what_is_shipped_is_what_the_rebuild_makes_and_is_small():
    paths = list(files.SHIPPED.glob(f"*{files.SUFFIX}"))
    assert {path.name for path in paths} == {f"{name}-{version}{files.SUFFIX}" for name, version in shipped()}
    assert sum(path.stat().st_size for path in paths) < 5_000_000
    others = shipped("in_part") + shipped("from_source")
    found = {path.name for path in files.SHIPPED.glob(f"*{supplements.SUFFIX}")}
    assert found == {f"{name}-{version}{supplements.SUFFIX}" for name, version in others}


@pytest.mark.parametrize(
    ("family", "field"),
    [("aws", "aws_vpc.cidr_block"), ("azure", "azurerm_subnet.name"), ("gcp", "google_compute_network.name")],
)
def test_what_crossplane_has_embedded_since_v1_is_covered(family, field):
    embedded = {release.embeds for release in releases(family) if release.version >= (1,)}
    assert [version for version in embedded if not lookup(*field.split("."), version).exact] == []


@pytest.mark.parametrize("provider", PROVIDERS)
def test_the_newest_catalog_answers_most_fields(provider):
    catalog = files.catalogs(provider)[-1]
    found = (field for type in catalog.types for field in catalog.fields(type).values())
    verdicts = Counter(field.verdict for field in found if not field.is_fixed)
    assert len(catalog.types) > 1000
    assert verdicts["unknown"] <= 0.15 * verdicts.total()


@pytest.mark.parametrize("provider", [*PROVIDERS, "kubernetes", "vault"])
def test_overrides_name_real_fields_and_agree_with_the_catalogs(provider):
    assert overrides(provider)
    named = ((*name, entry) for name, entries in overrides(provider).items() for entry in entries)
    for type, path, override in named:
        answer = lookup(type, path)
        assert answer.field, (type, path)
        assert override.source.startswith("https://")
        if override.replaces == "never":
            verdicts = {
                verdict for version, verdict in answer.history.items() if override.conditions(version)
            }
            assert verdicts == {"updates"}, (type, path)
            continue
        if override.keeps_empty:
            assert answer.field.shape in ("string", "list"), (type, path)
            continue
        if not override.updates_from:
            assert override.words
            assert any(each.condition is override for each in answer.known) or len(override.fields) > 1, type
            continue
        turn = files.order(override.updates_from)
        earlier = [verdict for version, verdict in answer.history.items() if files.order(version) < turn]
        later = {verdict for version, verdict in answer.history.items() if files.order(version) >= turn}
        assert (earlier[-1], later) == ("replaces", {"updates"}), (type, path)

import pytest

from rules.knowledge.catalog import Indirect, ResourceEdit, lookup
from rules.knowledge.catalog.conditions import FieldEdit
from rules.knowledge.catalog.curated import Override, overrides
from rules.knowledge.catalog.model import Field
from rules.model.values import UNKNOWN

FIELDS = {
    "mode": Field("mode", "string", "uuuu"),
    "engine": Field("engine", "string", "rrr-", computed=True),
    "disk.kind": Field("disk.kind", "string", "uu--", required=True),
}


def decide(clause, before="a", after="b", resource=None, **more):
    condition = Override(fields=(), source="", when=(clause,), **more)
    return FieldEdit(condition, before, after, resource, FIELDS.get).forces()


@pytest.mark.parametrize(
    ("clause", "before", "after", "forces"),
    [
        ("old=HS.* new!=HS.*", "hs_Gen5", "GP_Gen5", True),
        ("old=HS.* new!=HS.*", "HS_Gen5", "HS_S_Gen5", False),
        ("old=HS.* new!=HS.*", UNKNOWN, "GP_Gen5", None),
        ("old=HS.* new!=HS.*", UNKNOWN, "HS_Gen5", False),
        ("old=HS.*", Indirect("a"), "b", None),
        ("new!=(?-i:HS).*", "HS_Gen5", "hs_gen4", True),
        ("old !new", 30, 0, True),
        ("old !new", Indirect("a"), None, True),
        ("removed", {"a": "1"}, {"a": "2"}, False),
        ("removed !more", ["a"], ["b", "c"], False),
        ("removed", [Indirect("a")], [Indirect("b")], None),
        ("added=REQUIRED", '[{"a": 1, "b": 2}]', '[{"b": 2, "a": 1}, {"mode": "REQUIRED"}]', True),
        ("added=mode:REQUIRED", "[]", '[{"description": "REQUIRED"}]', False),
        ("added=mode:REQUIRED", "[]", '[{"mode": "REQUIRED"}]', True),
        ("added!=x|y", [{"name": "z"}], [{"name": "z"}, {"name": "y"}], False),
        ("fewer", '{"a": 1, "b": 2}', '{"c": 3}', True),
        ("fewer", "[not JSON", "{either", False),
        ("!kept", ["a", "b"], ["b"], False),
        ("!extended", ["a"], ["b", "a"], True),
    ],
)
def test_a_clause_is_decided_by_the_fields_own_values(clause, before, after, forces):
    assert decide(clause, before, after) is forces


@pytest.mark.parametrize(
    ("clause", "before", "after", "forces"),
    [
        ("new.mode=fast", {}, {"mode": "fast"}, True),
        ("new.mode=fast", {"mode": "fast"}, {}, False),
        ("new.engine=redis", {}, {}, None),
        ("new.engine=redis", {"engine": "redis"}, {}, True),
        ("new.state=PENDING", {}, {}, None),
        ("changed.engine", {}, {}, False),
        ("changed.mode", {"mode": "projects/p/modes/a"}, {"mode": "a"}, None),
        ("changed.engine", {}, {"engine": "redis"}, None),
        ("changed.mode", {"mode": Indirect("a")}, {"mode": Indirect("a")}, False),
        ("changed.mode", {"mode": Indirect("a")}, {"mode": Indirect("b")}, True),
        ("changed.mode", {"mode": "a"}, {"mode": Indirect("b")}, None),
        ("changed.mode", {"mode": "a"}, {"mode": UNKNOWN}, None),
        ("old=@mode", {}, {"mode": "a"}, True),
        ("old=@mode", {}, {"mode": "."}, False),
        ("new.disk.kind=ssd", {}, {"disk": [{"kind": "hdd"}, {"kind": "ssd"}]}, True),
        ("new.disk.kind=ssd", {}, {"disk": [{"kind": "ssd"}]}, False),
        ("new.disk.kind=ssd", {}, {"disk": "nonsense"}, False),
    ],
)
def test_a_clause_is_decided_by_other_fields(clause, before, after, forces):
    assert decide(clause, resource=ResourceEdit(before, after, ("disk", 1, "size"))) is forces
    assert decide(clause, resource=None) is None


def test_a_default_stands_for_a_field_that_is_left_out():
    assert decide("new.engine=redis", resource=ResourceEdit({}, {}), defaults={"engine": "redis"}) is True


def test_a_doubt_counts_only_where_nothing_is_sure():
    assert decide("new=b", maybe=("old",)) is True
    assert decide("new=c", maybe=("old",)) is None
    assert decide("new=c", maybe=("!old",)) is False


@pytest.mark.parametrize(("version", "forces"), [("3.57.0", True), ("4.35.0", False), ("4.0.0", None)])
def test_each_version_has_its_own_rule(version, forces):
    answer = lookup("azurerm_postgresql_flexible_server", "version", version)
    assert answer.forces("14", "16", ResourceEdit({}, {})) is forces


@pytest.mark.parametrize(("version", "forces"), [("5.82.2", False), ("6.46.0", True)])
def test_a_field_that_the_cloud_fills_in_keeps_its_value_when_removed(version, forces):
    instance = {"user_data_replace_on_change": True}
    answer = lookup("aws_instance", "user_data", version)  # computed until 6.0.0
    assert answer.forces("echo a", None, ResourceEdit(instance, instance)) is forces


def test_an_override_can_take_back_what_the_probe_saw():
    answer = lookup("aws_bedrock_custom_model", "tags", "5.82.2")
    assert (answer.verdict, answer.forces({"team": "a"}, {"team": "b"})) == ("updates", False)


@pytest.mark.parametrize("provider", ["aws", "azurerm", "google"])
def test_every_shipped_clause_can_be_decided(provider):
    entries = {id(entry): entry for each in overrides(provider).values() for entry in each}
    clauses = [clause for entry in entries.values() for clause in entry.when + entry.maybe]
    assert clauses
    for clause in clauses:
        assert decide(clause, "1", "2", ResourceEdit({}, {})) in (True, False, None)

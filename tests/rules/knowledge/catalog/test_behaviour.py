import pytest

from rules.knowledge.catalog import Field, lookup
from rules.knowledge.catalog.behaviour import Behaviour


def field(shape, outcomes, **more):
    return Behaviour("1.0.0", Field("x", shape, outcomes, **more))


@pytest.mark.parametrize(
    ("behaviour", "verdict", "one_way"),
    [
        (field("string", "rrrr"), "replaces", None),
        (field("string", "uuu-"), "updates", None),
        (field("string", "u?uu"), "unknown", None),
        (field("string", "??uu"), "unknown", None),
        (field("string", "ur--"), "conditional", None),
        (field("string", "uuur"), "conditional", "removed"),
        (field("number", "uru-"), "conditional", "shrunk"),
        (field("bool", "urur"), "conditional", "disabled"),
        (field("block", "--ru"), "conditional", "set"),
        (field("block", "--uu"), "updates", None),
    ],
)
def test_outcomes_make_a_verdict(behaviour, verdict, one_way):
    assert (behaviour.verdict, behaviour.one_way) == (verdict, one_way)


@pytest.mark.parametrize(
    ("behaviour", "before", "after", "forces"),
    [
        (field("number", "uru-"), 100, 200, False),
        (field("number", "uru-"), 100, 50, True),
        (field("number", "rrrr"), 100, "100", False),
        (field("number", "u?uu"), 2, 1, None),
        (field("set", "urur"), ["1"], ["2", "1"], False),
        (field("set", "urur"), ["1"], ["2"], True),
        (field("set", "rrrr"), ["1", "2"], ["2", "1"], False),
        (field("list", "rrrr"), ["1", "2"], ["2", "1"], True),
        (field("map", "urur"), {"a": "1"}, {"a": "2"}, True),
        (field("string", "ur--"), "a", "b", None),
        (field("string", "rrr-", computed=True), "a", None, False),
        (field("string", "rrr-", computed=True), None, "a", None),
        (field("string", "rrrr"), None, "a", True),
        (field("string", "rrrr", default="a"), None, "a", False),
        (field("string", "rr--", required=True), None, "a", True),
        (field("string", "rrrr"), None, "None", True),
        (field("string", "rr--", required=True), "a", "", True),
        (field("set", "ur--", required=True), ["a"], [], True),
        (field("list", "rrr-", computed=True), ["a"], [], None),
        (field("string", "rrrr", computed=True), "a", None, None),
        (field("string", "rrrr", default="a"), None, "", True),
        (field("string", "rrru"), "a", "", False),
        (field("string", "rrru")._replace(keeps_empty=True), "a", "", True),
        (field("list", "rrru"), None, [], False),
        (field("list", "rrru")._replace(keeps_empty=True), None, [], None),
        (field("block-set", "--ru"), [{"a": 1}, {"a": 2}], [{"a": 1}], None),
        (field("bool", "rrrr"), None, False, False),
        (field("bool", "rrrr", default=True), None, False, True),
        (field("block", "--ur"), None, {}, False),
        (field("block", "--ur"), [{"a": 1}], [], True),
        (field("block", "rrrr"), [{"a": 1}], {"a": 2}, False),
        (field("block", "rrrr"), [{}], [{}, {}], True),
    ],
)
def test_real_values_decide(behaviour, before, after, forces):
    assert behaviour.forces(before, after) is forces


@pytest.mark.parametrize(
    ("name", "before", "after", "forces"),
    [
        ("azurerm_storage_account.account_replication_type", "LRS", "GRS", False),
        ("azurerm_storage_account.account_replication_type", "lrs", "ZRS", True),
        ("azurerm_storage_account.account_replication_type", "LRS", "NEW", None),
        ("azurerm_redis_cache.sku_name", "Basic", "Premium", False),
        ("azurerm_redis_cache.sku_name", "Premium", "Standard", True),
        ("google_compute_disk.size", 100, 50, True),
        ("google_compute_subnetwork.ip_cidr_range", "10.0.1.0/24", "10.0.0.0/20", False),
        ("google_compute_subnetwork.ip_cidr_range", "10.0.1.0/24", "10.0.2.0/24", True),
        ("google_redis_instance.redis_version", "REDIS_7_2", "REDIS_7_0", True),
        ("aws_msk_cluster.kafka_version", "3.9.0", "3.10.0", False),
        ("aws_elasticache_cluster.engine_version", "6.2", "6.x", False),
        ("aws_elasticache_cluster.engine_version", "6.x", "6.0", None),
        ("aws_msk_cluster.kafka_version", "2.4.1", "2.4.1.1", False),
        ("aws_msk_cluster.kafka_version", "2.4.1.1", "2.4.1", None),
        ("aws_instance.user_data", "a", "b", None),
    ],
)
def test_shipped_conditions(name, before, after, forces):
    assert lookup(*name.split(".", 1)).forces(before, after) is forces

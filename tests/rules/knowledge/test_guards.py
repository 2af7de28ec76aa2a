from fnmatch import filter as matching

import pytest

from rules.knowledge import SAFEGUARD_NAMES, safeguards, table
from rules.knowledge.catalog import files
from rules.knowledge.data import conditions
from rules.knowledge.guards import FEATURES, Origin
from rules.model.text import plain

MANIFEST = Origin("manifest")
CONTAINS = "features.resource_group.prevent_deletion_if_contains_resources"
PERMANENT = "features.log_analytics_workspace.permanently_delete_on_destroy"
CLOUDS = ("aws", "azurerm", "google")


def said(type, before, origin=Origin()):  # noqa: B008
    return " ".join(plain(guard.text) for guard in safeguards(type, before, origin))


@pytest.mark.parametrize(
    ("type", "before", "effects"),
    [
        ("acme_database", {"deletion_protection": True}, {"deletion_protection": "stops"}),
        ("acme_database", {"deletion_protection": False, "deletion_policy": None}, {}),
        ("aws_cognito_user_pool", {"deletion_protection": "ACTIVE"}, {"deletion_protection": "stops"}),
        ("aws_cognito_user_pool", {"deletion_protection": "INACTIVE"}, {}),
        ("aws_db_instance", {"skip_final_snapshot": True}, {"skip_final_snapshot": "worsens"}),
        ("aws_db_instance", {"skip_final_snapshot": False}, {"skip_final_snapshot": "stops"}),
        (
            "aws_db_instance",
            {"skip_final_snapshot": False, "final_snapshot_identifier": "last"},
            {"skip_final_snapshot": "softens"},
        ),
        (
            "aws_db_instance",
            {"skip_final_snapshot": False, "replicate_source_db": "primary"},
            {"skip_final_snapshot": "stops"},
        ),
        ("aws_db_instance", {"skip_final_snapshot": True, "replicate_source_db": "primary"}, {}),
        ("aws_rds_global_cluster", {"force_destroy": True}, {"force_destroy": "softens"}),
        ("aws_cloudfront_distribution", {"retain_on_delete": True}, {"retain_on_delete": "spares"}),
        (
            "google_compute_instance_group_manager",
            {"deletion_policy": "ABANDON"},
            {"deletion_policy": "worsens"},
        ),
        ("aws_s3_bucket", {"force_destroy": True}, {"force_destroy": "worsens"}),
        ("aws_s3_bucket", {"force_destroy": False}, {"force_destroy": "stops"}),
        ("aws_instance", {"force_destroy": False}, {}),
        (
            "aws_instance",
            {"disable_api_termination": True, "force_destroy": True},
            {"force_destroy": "worsens"},
        ),
        (
            "google_storage_bucket",
            {"deletion_policy": "ABANDON", "force_destroy": True},
            {"deletion_policy": "keeps"},
        ),
        (
            "google_sql_database_instance",
            {"settings": [{"deletion_protection_enabled": True}]},
            {"settings.deletion_protection_enabled": "stops"},
        ),
        ("google_sql_database_instance", {"settings": []}, {}),
    ],
)
def test_the_state_says_what_a_destruction_will_do(type, before, effects):
    assert {each.attribute: each.effect for each in safeguards(type, before)} == effects
    assert SAFEGUARD_NAMES.issuperset(before)


@pytest.mark.parametrize(
    ("version", "more", "words"),
    [
        ("4.15.1", {}, "will fail"),
        ("4.16.0", {}, "this version of the provider lifts it"),
        ("6.7.0", {}, "this version of the provider lifts it"),
        ("6.8.0", {}, "will fail"),
        (None, {}, "may not protect it"),
        (None, {"force_destroy": False}, "will fail"),
    ],
)
def test_termination_protection_goes_by_the_version_of_the_provider(version, more, words):
    [guard] = safeguards("aws_instance", {"disable_api_termination": True} | more, Origin(version=version))
    assert words in "".join(guard.text)


def test_a_provider_that_nobody_checked_only_may_fail():
    [guard] = safeguards("acme_database", {"deletion_protection": True})
    assert "may fail" in "".join(guard.text)


def test_a_name_that_nobody_checked_on_a_type_promises_nothing():
    for row in table("safeguards"):
        is_by_name = row["types"].startswith("*")
        assert row["source"].startswith("unchecked") or not is_by_name, row
        if row["source"].startswith("unchecked") and row["effect"]:
            assert "may " in row["sentence"] and row["effect"] not in ("keeps", "spares"), row
    assert "may fail" in said("aws_made_next_year", {"deletion_protection": True})
    assert "may stay" in said("aws_made_next_year", {"skip_destroy": True})


@pytest.mark.parametrize(
    ("type", "features", "version", "words"),
    [
        ("azurerm_resource_group", {}, None, "on by default, in which case the apply will fail"),
        ("azurerm_resource_group", {}, "3.0.1", "on by default"),
        ("azurerm_resource_group", {}, "3.0.0", "off by default"),
        ("azurerm_resource_group", {CONTAINS: True}, "2.99.0", "is on, so the apply will fail"),
        ("azurerm_resource_group", {CONTAINS: False}, "4.74.0", "is off, so resources"),
        ("azurerm_log_analytics_workspace", {}, "3.117.0", "cannot be recovered"),
        ("azurerm_log_analytics_workspace", {}, "4.0.0", "in which case it can be recovered for 14 days."),
        ("azurerm_log_analytics_workspace", {}, None, "in 3.x it is on by default"),
        ("azurerm_log_analytics_workspace", {PERMANENT: False}, "3.117.0", "is off, so it can be recovered"),
        ("azurerm_netapp_volume", {}, "4.10.0", "will fail"),
    ],
)
def test_a_feature_goes_by_its_value_or_else_by_the_default_of_the_version(type, features, version, words):
    assert words in said(type, {}, Origin(version=version, features=features))


def test_nothing_is_said_of_a_feature_that_is_not_known_or_does_not_exist_yet():
    assert not said("azurerm_resource_group", {}, Origin(features={CONTAINS: None}))
    assert not said("azurerm_netapp_volume", {}, Origin(version="4.9.0"))


def test_a_vault_with_purge_protection_is_not_purged():
    assert "is purged" in said("azurerm_key_vault", {"purge_protection_enabled": False})
    assert "is purged" not in said("azurerm_key_vault", {"purge_protection_enabled": True})


def test_a_hidden_attribute_is_not_taken_for_an_empty_one():
    hiding = Origin(is_whole=False)
    assert "will fail" not in said("aws_db_instance", {"skip_final_snapshot": False}, hiding)
    assert not said("azurerm_key_vault", {}, hiding)


def test_a_null_in_the_state_is_off_whatever_a_new_object_would_get():
    assert "will fail here unless it is empty" in said("aws_ecr_repository", {"force_delete": None})
    assert not said("aws_ecr_repository", {})
    assert not said("aws_cloudtrail_event_data_store", {"termination_protection_enabled": None})


def test_a_manifest_has_the_defaults_and_its_own_spelling():
    assert said("aws_rds_cluster", {}, MANIFEST) == (
        "`skipFinalSnapshot` is off by default, in which case the deletion will fail,"
        " because `finalSnapshotIdentifier` is not set."
    )
    assert not said("aws_rds_cluster", {})
    assert not said("aws_rds_cluster", {}, Origin("manifest", is_whole=False))


def test_no_sentence_quotes_a_value():
    assert "hunter2" not in said("aws_elasticache_cluster", {"final_snapshot_identifier": "hunter2"})


def test_every_row_has_a_source_and_names_types_with_its_attributes():
    schemas = {}
    for provider in (*CLOUDS, "docker"):
        for catalog in files.catalogs(provider):
            for type in catalog.types:
                schemas.setdefault(type, []).append(catalog)

    def has(type, paths):
        return any(paths <= catalog.fields(type).keys() for catalog in reversed(schemas[type]))

    for row in table("safeguards"):
        paths = {files.fold(path) for path, _ in conditions(row["when"]) if path not in FEATURES}
        assert row["effect"] in ("stops", "worsens", "keeps", "spares", "softens", "")
        assert bool(row["effect"]) == bool(row["sentence"]) and row["source"]
        for glob in row["types"].split():
            types = matching(schemas, glob) if "*" in glob else [glob]
            assert glob.startswith("kubernetes_") or any(has(type, paths) for type in types), row


def test_termination_protection_does_not_hold_a_spot_instance():
    assert "will not stop" in said("aws_spot_instance_request", {"disable_api_termination": True})


def test_a_broker_configuration_can_be_left_in_place():
    [guard] = safeguards("aws_mq_configuration", {"skip_destroy": True})
    assert guard.effect == "keeps"

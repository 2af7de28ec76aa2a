"""Which spellings of one value a Crossplane provider lets pass."""

import pytest

from tests.rules.manifests.helpers import but, manifest, words
from tests.rules.manifests.managed_resources import FOR, NEWEST, edited, managed, pinned


def test_a_google_link_and_its_name_are_one_value():
    base = managed("compute.gcp", "Subnetwork", network="main", project="p")
    assert not pinned(base, {f"{FOR}.network": "projects/p/global/networks/main"}).findings
    assert pinned(base, {f"{FOR}.network": "projects/p/global/networks/other"}).findings


@pytest.mark.parametrize(
    ("group", "kind", "field", "new"),
    [
        ("memcache.gcp", "Instance", "authorizedNetwork", "main"),
        ("compute.gcp", "Subnetwork", "network", "global/networks/main"),
    ],
)
def test_a_google_link_may_be_refused_unless_the_provider_ignores_its_form(group, kind, field, new):
    base = managed(group, kind, **{field: "projects/p/global/networks/main"})
    (finding,) = pinned(base, {f"{FOR}.{field}": new}).findings
    assert (finding.cause, finding.certain) == ("equivalent-value", False)


NAMED = managed("compute.gcp", "Subnetwork", network="main")
NAMESPACED = but(NAMED, {"apiVersion": "compute.gcp.m.upbound.io/v1beta1", "metadata.namespace": "a"})


def config(project, name="default", group="gcp", kind="ProviderConfig"):
    found = manifest(f"{group}.upbound.io/v1beta1", kind, spec={"projectID": project})
    return but(found, {"metadata.name": name})


def linked(base, owner, *configs):
    others = {f"config-{at}.yaml": each for at, each in enumerate(configs)}
    link = {f"{FOR}.network": f"projects/{owner}/global/networks/main"}
    return edited(base, link, others, crossplane_versions=NEWEST).findings


@pytest.mark.parametrize(
    ("base", "configs"),
    [
        (but(NAMED, {f"{FOR}.project": "app"}), [config("shared-vpc")]),
        (but(NAMED, {f"{FOR}.networkProject": "app", f"{FOR}.project": "shared-vpc"}), []),
        (NAMED | {"status": {"atProvider": {"project": "app"}}}, []),
        (NAMED, [config("app"), config("shared-vpc", "other")]),
        (
            but(NAMED, {"spec.providerConfigRef.name": "other"}),
            [config("shared-vpc"), config("app", "other")],
        ),
        (NAMESPACED, [config("shared-vpc"), config("app", group="gcp.m", kind="ClusterProviderConfig")]),
    ],
    ids=range(6),
)
def test_a_name_is_not_the_link_of_another_project(base, configs):
    assert not linked(base, "app", *configs)
    (finding,) = linked(base, "shared-vpc", *configs)
    assert (finding.cause, finding.certain) == ("immutable-change", True)
    assert "an object in another project" in words(finding)


@pytest.mark.parametrize(
    ("owner", "configs"),
    [("app", []), ("app", [config("${PROJECT}")]), ("123456789012", [config("app")])],
    ids=range(3),
)
def test_a_name_may_not_be_a_link_if_the_projects_cannot_be_compared(owner, configs):
    (finding,) = linked(NAMED, owner, *configs)
    assert (finding.cause, finding.certain) == ("immutable-change", False)
    assert "works only if that is the link's project" in words(finding)


def test_reformatted_json_passes_only_where_the_provider_is_known_to_parse_it():
    tight, loose = '[{"name":"a","image":"b"}]', '[\n  {"image": "b", "name": "a"}\n]\n'
    task = managed("ecs.aws", "TaskDefinition", containerDefinitions=tight)
    assert not pinned(task, {f"{FOR}.containerDefinitions": loose}).findings

    security = managed("emr.aws", "SecurityConfiguration", configuration=tight)
    (finding,) = pinned(security, {f"{FOR}.configuration": loose}).findings
    assert (finding.cause, finding.certain) == ("equivalent-value", False)


def test_letter_case_passes_only_where_the_provider_is_known_to_ignore_it():
    circuit = managed("network.azure", "ExpressRouteCircuit", peeringLocation="London", resourceGroupName="a")
    assert not pinned(circuit, {f"{FOR}.peeringLocation": "LONDON"}).findings
    assert pinned(circuit, {f"{FOR}.resourceGroupName": "A"}).findings


def test_a_block_that_is_written_twice_counts_once_in_a_set():
    mongo, serverless = {"name": "EnableMongo"}, {"name": "EnableServerless"}
    account = managed("cosmosdb.azure", "Account", capabilities=[mongo, serverless])
    assert not pinned(account, {f"{FOR}.capabilities": [mongo, serverless, mongo]}).findings
    assert pinned(account, {f"{FOR}.capabilities": [mongo, mongo]}).findings

"""Passwords that people chose, and GUIDs, which only their place gives away."""

import msgspec
import pytest

from rules import FolderTree, Options, analyze_files
from rules.secrets import Secrets
from tests.rules.secrets.test_planted import run
from tests.rules.terraform.plan.making import Terraform, write

GUID = "408cf6e8-39e1-4489-b247-adccd2d8418b"
STACK = """variable "queue_pass" {}

resource "terraform_data" "queue" {
  triggers_replace = format("%s@%s", var.queue_pass, "queue.internal")
}

resource "terraform_data" "node" {
  triggers_replace = base64encode(templatefile("node.tftpl", { join_with = "PHRASE" }))
}
"""
SECRETS = {
    "base": ("ottercanyon568", "otter-summit-harbor"),
    "head": ("mapletiger230", "pepper-falcon-mango"),
}


@pytest.mark.parametrize(
    ("place", "secret"),
    [
        ('community = "§"', "nutmegrocket707"),
        ("basic_auth: §", "nutmegrocket707"),
        ("lftp -u upload,§ files.example.com", "lanternwalrus772"),
        ("fetch --user ci:§ files.example.com", "lanternwalrus772"),
        ("https://alerts.example.com/20131114/alert/§/ops", GUID),
        ("https://example.com/push?t=§", GUID),
        ("register --activationkey § --org 7", "rhel-live-osprey"),
        ("keytool -storepass § -list", "changeit"),
        ("rootpw=§", "goldmine"),
        ("define( 'DB_PASSWORD', '§' );", "goldmine"),
        ("define('NONCE_SALT', '§');", "a7 k+Qz]w eR,9x Lm{2 vB|p0 sT"),
    ],
)
def test_its_place_gives_it_away(place, secret):
    assert Secrets(Options()).hide(place.replace("§", secret)) == place.replace("§", "(hidden)")


@pytest.mark.parametrize(
    "text",
    [
        'community = "public"',
        "define('DB_PASSWORD', $PASSWORD);",
        "--bypass maintenance --partitionkey customer",
        'resource "aws_vpc" "main"\n',
        "https://example.com/docs/GettingStarted",
        "https://example.com/commit/3fa9c1d2",
        "https://example.com/builds/20240131",
        "user:alice@example.com",
        "nginx:stable@sha256:12",
        "echo user alice >users.txt",
        f"backup-{GUID}",
        "docker run -u 1000:1000 app",
        "docker run --user app:app app",
        f"https://login.microsoftonline.com/{GUID}/v2.0",
        f"https://management.azure.com/subscriptions/{GUID}/resourceGroups/shop",
        f"https://example.com/authorize?client_id={GUID}",
        f"api://{GUID}",
    ],
)
def test_its_neighbours_stay_readable(text):
    assert Secrets(Options()).hide(text) == text


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder, sides = tmp_path_factory.mktemp("chosen"), {}
    for side, (password, phrase) in SECRETS.items():
        sides[side] = {
            "main.tf": STACK.replace("PHRASE", phrase),
            "terraform.tfvars": f'queue_pass = "{password}"\n',
            "node.tftpl": "tier: web\ntoken: ${join_with}\n",
        }
        write(folder / side, sides[side])
    terraform = Terraform(folder / "work")
    terraform.apply(sides["base"])
    for form, content in terraform.plan(sides["head"]).items():
        (folder / form).write_bytes(content)
    return folder


@pytest.mark.parametrize("form", ["text", "stream"])
@pytest.mark.parametrize("sides", [["head"], ["head", "base"]])
def test_the_source_shows_what_a_plan_without_variables_does_not(folder, form, sides):
    analysis = analyze_files([(folder / form, form)], *(FolderTree(folder / side) for side in sides))
    assert len(analysis.findings) == 2
    said = msgspec.json.encode(analysis).decode()
    assert [secret for pair in SECRETS.values() for secret in pair if secret in said] == []


def test_a_text_plan_is_packed_without_the_secrets_of_its_folder(folder):
    run("pack", folder / "text", "--folder", folder / "head", "-o", folder / "packed")
    packed = (folder / "packed").read_text()
    assert "queue.internal" in packed
    assert [password for password, _ in SECRETS.values() if password in packed] == []

"""A word that looks like a chosen password is hidden in every field, and throughout a file."""

import base64
import random

import msgspec
import pytest

from rules import FolderTree, Options, analyze_files
from rules.secrets import Secrets
from rules.secrets.leaving import forget_hidden_edits
from tests.rules.secrets.test_both_languages import planned
from tests.rules.secrets.test_planted import run
from tests.rules.terraform.plan.making import write

CHOSEN = ["WalrusNutmeg4", "Autumn_2021", "otterpickle", "badger123", "W4lrusp1ckl3", "otter-mango-lantern"]
PLACES = [
    "§",
    'kennwort = "§"',
    "unzip -P § /tmp/bundle.zip",
    "(echo §; echo §) | smbpasswd -s -a scanner",
    "sqlplus system/§@//db.example.com:1521/XE",
    "[smtp.example.com]:587 mailer@example.com:§",
    "alice l2tpd § *",
    "app:§",
    "tool setup § now",
    "define('LOGIN', '§');",
    "size = 2 # root / §",
]
READABLE = [
    'bucket = "otterpickle"',
    'sku = "Windows2019"',
    'default = "acme-falcon-prod"',
    'default = "ReadWriteMany"',
    'default = "Standard_NC24ads_A100_v4"',
    'zones = ["europe-west1-b", "westeurope"]',
    'actions = ["elasticfilesystem:ClientMount"]',
    'resources = ["deployments", "storageclasses"]',
    'variable "otterpickle" {',
    "otterpickle = var.walrusnutmeg",
    "# This is deliberately not the otterpickle cluster",
    "cp /opt/otterpickle/run.sh $WALRUSNUTMEG --otterpickle https://otterpickle.example.com/walrusnutmeg",
]


@pytest.mark.parametrize("place", PLACES)
def test_a_chosen_password_is_hidden_with_nothing_to_give_it_away(place):
    secrets = Secrets(Options())
    shown = {secrets.hide_values(place.replace("§", password)) for password in CHOSEN}
    assert shown == {place.replace("§", "(hidden)")}


@pytest.mark.parametrize("text", READABLE)
def test_what_is_vouched_for_stays_readable(text):
    assert Secrets(Options()).hide_values(text) == text


KEY = "q7Zk2XvR9mTb4LwJ8cYd"
STACK = """resource "terraform_data" "command" {
  triggers_replace = { args = ["backup", "ARGUMENT"] }
}

resource "terraform_data" "keyed" {
  for_each         = toset(["walrusnutmeg"])
  triggers_replace = "${each.key} EDIT"
}

resource "terraform_data" "read" {
  triggers_replace = trimspace(file("${path.module}/admin_password.txt"))
}

resource "terraform_data" "client" {
  INSTANCES
}
"""
SIDES = {  # The files hold words that our vocabulary vouches for.
    "base": ("otterpickle", "a", "count = 1", "database"),
    "head": ("BadgerMango7", "b", f'for_each = toset(["{KEY}"])', "firewall"),
}


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    sides = (
        {
            "main.tf": STACK.replace("ARGUMENT", argument).replace("EDIT", edit).replace("INSTANCES", keys),
            "admin_password.txt": f"{password}\n",
        }
        for argument, edit, keys, password in SIDES.values()
    )
    folder = planned(tmp_path_factory.mktemp("unvouched"), *sides)
    run("pack", folder / "plan.json", "--folder", folder / "head", "-o", folder / "packed.json")
    return folder


def analysed(folder, name, sides=SIDES):
    return analyze_files([(folder / name, name)], *(FolderTree(folder / side) for side in sides))


def said(analysis):
    return msgspec.json.encode(analysis).decode()


@pytest.mark.parametrize("name", ["plan.json", "packed.json"])
@pytest.mark.parametrize("sides", [SIDES, ()], ids=["source", "alone"])
def test_an_argument_is_hidden_and_a_name_of_the_plan_is_not(folder, name, sides):
    report = said(analysed(folder, name, sides))
    assert "otterpickle" not in report and "BadgerMango7" not in report
    assert "walrusnutmeg b" in report


def test_the_name_of_a_file_gives_its_text_away(folder):
    for text in (said(analysed(folder, "plan.json")), (folder / "packed.json").read_text()):
        assert "database" not in text and "firewall" not in text


def test_a_secret_key_is_in_the_moved_block_but_not_in_what_is_stored(folder):
    analysis = analysed(folder, "plan.json")
    assert KEY in said(analysis)
    forget_hidden_edits(analysis)
    assert KEY not in said(analysis)


def test_a_manifest_vouches_for_its_own_name(tmp_path):
    job = """apiVersion: batch/v1
kind: Job
metadata: {name: walrusnutmeg}
spec:
  template:
    spec:
      containers:
        - name: main
          args: [walrusnutmeg, %s]
"""
    for side, (argument, *_) in SIDES.items():
        write(tmp_path / side, {"job.yaml": job % argument})
    report = said(analyze_files([], FolderTree(tmp_path / "head"), FolderTree(tmp_path / "base")))
    assert "args: [walrusnutmeg, (hidden)]" in report
    assert "otterpickle" not in report and "BadgerMango7" not in report


def test_a_numbered_key_vouches_for_the_names_that_are_made_of_it(tmp_path):
    stack = """locals {
  hosts = { for pair in setproduct(["spruce4", "worker01"], [2]) : "${pair[0]}-${pair[1]}" => pair }
}

resource "terraform_data" "host" {
  for_each         = local.hosts
  triggers_replace = ["${each.value[0]}${each.value[1]}%s", "%s"]
}
"""
    planned(tmp_path, {"main.tf": stack % ("", "spruce4791")}, {"main.tf": stack % ("a", "Spruce2024")})
    analysis = analysed(tmp_path, "plan.json")
    assert {each.address for each in analysis.findings} == {
        'terraform_data.host["spruce4-2"]',
        'terraform_data.host["worker01-2"]',
    }
    assert "worker012" in said(analysis) and "spruce42a" in said(analysis)
    assert "spruce4791" not in said(analysis) and "Spruce2024" not in said(analysis)


def test_passwords_are_found_on_both_sides_of_a_long_hidden_run():
    encoded = base64.b64encode(random.Random(1).randbytes(6000)).decode()
    hidden = Secrets(Options()).hide_values(f"login WalrusNutmeg4 {encoded} then otterpickle")
    assert hidden == "login (hidden) (hidden) then (hidden)"

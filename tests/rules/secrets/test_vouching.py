"""In free-form text, a word is shown only if something vouches for it."""

import msgspec
import pytest

from rules import FolderTree, Options, analyze_files
from rules.model.tokens import display
from rules.secrets import Secrets
from rules.secrets.leaving import forget_hidden_edits
from rules.secrets.masking import MaskedFile
from rules.secrets.screening import Screen
from rules.terraform.conclude.sources import Excerpts
from rules.terraform.hcl.modules import Source
from tests.rules.manifests.helpers import analyse
from tests.rules.secrets.test_both_languages import planned
from tests.rules.secrets.test_planted import run

GUID = "408cf6e8-39e1-4489-b247-adccd2d8418b"
# None looks random, and most are made of words that the vocabulary has.
SECRETS = [
    "sunset",
    "hunter2",
    "finance1",
    "dashboards4all",
    "Squid&Chips",
    "follow-the-leader",
    "my-little-cluster",
    "ActiveAccess",
    "81030536",
    "a102cae5a6",
    "KGPliDIyMw",
    "red-fox-den",
    "sdk-" + GUID,
]
PLACES = [
    "§",
    "tool -x § -y",
    '"app" "§"\n',
    "svc:§@proxy.corp:3128",
    "user worker on >§ ~* +@all",
    "ci=§",
    "https://beat.example.com/§?status=up",
    "https://example.com/feed?k=§&v=2",
    "/hooks/§",
    '{"upstream": ["§"]}',
    "host = app:§",
]
READABLE = [
    "systemctl restart nginx",
    "kubectl rollout restart deployment --namespace otterpickle",
    "cp /opt/otterpickle/run.sh ./otterpickle $OTTERPICKLE ${otterpickle} --otterpickle",
    "https://otterpickle.example.com/api/v2/health-check?ref=otterpickle",
    "otterpickle: 8443 10.20.0.0/16 v1.29.3 2024-01-31T10:00:00Z 512Mi 1000000 123456789012",
    "eu-central-1 db.r6g.xlarge Standard_D4s_v5 PAY_PER_REQUEST python3.12 IfNotPresent kube-system",
    "hardened-linux-*",
    "git::https://git.example.com/walrus.git https://github.com/otterpickle/walrus",
    "image: ghcr.io/otter/pickle-walrus:bookworm",
    '{"Action": ["elasticloadbalancing:DescribeSSLPolicies"], "bucket": "otterpickle"}',
    f"login --client-id {GUID}",
    "github.com/otterpickle/walrus arn:aws:iam::${local.account}:role/otter-pickle-walrus",
    '["s3:CopyObject", "sqs:ReceiveMessage", "aws:PrincipalOrgID"]',
    "{ ($.otter.pickle != 1) }",
]


def shown(value, path=("triggers_replace",)):
    old, _ = Screen(Secrets(Options())).vouched(value, None, path)
    return display(old)


@pytest.mark.parametrize("place", PLACES)
def test_what_nothing_vouches_for_is_hidden(place):
    assert {shown(place.replace("§", each)) for each in SECRETS} == {place.replace("§", "(hidden)")}


@pytest.mark.parametrize("text", READABLE)
def test_what_is_vouched_for_is_shown(text):
    assert shown(text) == text


@pytest.mark.parametrize(
    "phrase", ["coffee before standup", "branch office tunnel", "gray whale", "aQ(7k]w=x:R2"]
)
def test_a_secret_of_short_pieces_is_hidden_whole(phrase):
    assert shown(f"unlock '{phrase}'") == "unlock '(hidden)'"


@pytest.mark.parametrize(
    ("path", "value", "is_shown"),
    [
        (("network", 0, "purpose"), "sunset", True),
        (("description",), "sunset over the bay", True),
        (("tags", "purpose"), "sunset", False),
        (("tags", "team"), "sunset", True),
        (("endpoint",), "https://example.com/sunset", False),
        (("triggers", "md5"), "peering4ever", False),
        (("triggers", "md5"), "a102cae5a6", True),
        (("triggers_replace",), 81030536, False),
    ],
)
def test_a_field_vouches_only_for_what_it_is_meant_to_hold(path, value, is_shown):
    assert (shown(value, path) == value) == is_shown


def test_source_keeps_its_names_and_separators():
    source = """resource "otter_pickle" "walrus" {
  spare = join(",", [local.otterpickle, "§"]) # was §
  other = { "otterpickle" = lookup(var.a, "walrus", "§"), bucket = "walrus" }
  text  = <<-EOT
    tool -x § -y
  EOT
  password = join(":", var.parts)
}"""
    file = MaskedFile(source.replace("§", "sunset").encode(), Secrets(Options()), True, [], [], is_hcl=True)
    expected = source.replace("was §", "§").replace("§", "(hidden)")
    assert [file.line(number) for number in range(1, 9)] == [each.strip() for each in expected.split("\n")]
    assert not file.secret_lines


def test_in_source_a_providers_field_vouches_for_its_whole_value(tmp_path):
    source = """resource "otter" "walrus" {
  comparison = "sunset"
  rule {
    test = var.a == "§" ? "sunset" : "moonrise-${var.b}" # §
  }
  input   = "§"
  program = ["tool", "§"]
  tags    = { purpose = "§" }
  start   = "tool -x §"
  connection {
    agent = "§"
  }
}
module "badger" {
  comparison = "§"
}"""
    (tmp_path / "main.tf").write_text(source.replace("§", "goldmine"))
    file = Excerpts(Source(FolderTree(tmp_path), Options().limits), Secrets(Options()), True).file("main.tf")
    expected = [each.strip() for each in source.replace("§", "(hidden)").split("\n")]
    assert [file.line(number) for number in range(1, len(expected) + 1)] == expected


STACK = """variable "unused" { default = "goldmine" }
variable "cluster_name" { default = "%s" }

resource "terraform_data" "copied" {
  triggers_replace = "/subscriptions/a/hooks/b?k=%s"
  input            = "dragon7"
}

resource "terraform_data" "named" {
  triggers_replace = var.cluster_name
}

resource "terraform_data" "laid_out" {
  triggers_replace = "{\\"thing\\":%s\\"moonrise\\"}"
}
"""


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    base, head = STACK % ("walrus", "sunset", ""), STACK % ("badger", "SUNSET", " ")
    folder = planned(tmp_path_factory.mktemp("vouching"), {"main.tf": base}, {"main.tf": head})
    run("pack", folder / "plan.json", "-o", folder / "packed.json")
    return folder


@pytest.mark.parametrize("name", ["plan.json", "packed.json"])
def test_hidden_words_are_still_diagnosed(folder, name):
    trees = FolderTree(folder / "head"), FolderTree(folder / "base")
    found = {each.address: each for each in analyze_files([(folder / name, name)], *trees).findings}
    assert found["terraform_data.copied"].cause == "case-only"
    assert found["terraform_data.laid_out"].cause == "equivalent-value"
    (renamed,) = found["terraform_data.named"].differences
    assert (renamed.before, renamed.after) == ("walrus", "badger")
    source = "--source", folder / "head", "--base", folder / "base"
    said = run("explain", folder / name, *source, "--format", "json")
    said += (folder / "packed.json").read_text()
    assert [each for each in ("goldmine", "sunset", "dragon7", "moonrise") if each in said.lower()] == []


def test_a_fix_writes_a_hidden_word_only_if_the_source_has_it(tmp_path):
    """The edits were merged and never applied, so the base is the same as the head."""
    stored = {"in_source": '"sunset"', "in_state": '"moonrise"', "in_tfvars": "var.a"}
    edited = {"in_source": '"database"', "in_state": '"database"', "in_tfvars": "upper(var.a)"}
    block = 'resource "terraform_data" "{}" {{\n  triggers_replace = {}\n}}\n\n'
    rest = 'variable "a" {}\n\nlocals {\n  earlier = "sunset"\n}\n'
    sides = ("".join(block.format(*each) for each in side.items()) + rest for side in (stored, edited))
    planned(tmp_path, *({"main.tf": text, "terraform.tfvars": 'a = "GoldMine"\n'} for text in sides))
    head = FolderTree(tmp_path / "head")
    analysis = analyze_files([(tmp_path / "plan.json", "plan")], head, head)
    fixes = [fix for each in analysis.findings for fix in (each.fix, *each.options) if fix]
    written = " ".join(edit.text for fix in fixes for edit in fix.edits if edit.path == "main.tf").lower()
    words = ["sunset", "moonrise", "goldmine"]
    assert [each for each in words if each in written] == ["sunset"]
    forget_hidden_edits(analysis)
    assert [each for each in words if each in msgspec.json.encode(analysis).decode().lower()] == []


def test_in_a_manifest_what_replaces_a_hidden_word_is_hidden():
    config = "apiVersion: v1\nkind: ConfigMap\nmetadata: {name: a}\nimmutable: true\n"
    config += "data:\n  a: |\n    peer --%s\n"
    (finding,) = analyse({"a.yaml": config % "one sunset7"}, {"a.yaml": config % "two database"}).findings
    said = msgspec.json.encode(finding).decode()
    assert "peer --two (hidden)" in said and "database" not in said and "sunset" not in said


@pytest.mark.parametrize(
    ("key", "value", "is_shown"),
    [
        ("id", "glrt-x7Kq2mVbR9tLw4ZcN8pY", False),
        ("id", "9f86d081884c7d659a2feaa0c55ad015", False),
        ("runner_id", "x7Kq2mVbR9tLw4ZcN8pY", False),
        ("runner_name", "x7Kq2mVbR9tLw4ZcN8pY", False),
        ("id", GUID, True),
        ("id", "i-0a1b2c3d4e5f67890", True),
        ("zone_id", "9f86d081884c7d659a2feaa0c55ad015", True),
        ("runner_name", "OtterPickle2", True),
    ],
)
def test_the_key_of_a_map_does_not_vouch_for_what_looks_like_a_token(key, value, is_shown):
    assert shown(value, ("triggers_replace", key)) == (value if is_shown else "(hidden)")


def test_a_key_that_the_report_shows_vouches_for_itself():
    assert shown("otterpickle up", ("triggers", "otterpickle")) == "otterpickle up"
    assert "otterpickle" not in shown("otterpickle up", ("triggers", "join"))

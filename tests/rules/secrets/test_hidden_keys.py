import msgspec
import pytest

from rules import FolderTree, analyze_files
from rules.model.options import Options
from rules.secrets.screening import Screen
from rules.secrets.sealing import Secrets
from tests.rules.terraform.plan.making import Terraform, write

FED = {  # by the key that feeds it
    "basil3": '"thyme-wren3-heath-${each.key}1"',
    "ottercanyon568": '"${each.key}!"',
    "walrus7": '"${each.key}${local.ending}"',
    "nutmeg4": '{ password = "thyme-wren3-heath-${each.key}1" }',
    "pepper5": '{ auth = "app ${each.key} on the queue of the shop" }',
    "fennel6": "md5(each.key)",
    "sorrel8": "{ password = md5(each.key) }",
}


@pytest.mark.parametrize(("key", "is_stable"), [("q7Zk2XvR9mTb4LwJ8cYd", True), ("x9Kq2Vz7Rm4T", False)])
def test_only_an_unguessable_key_is_hidden_alike_in_every_packed_plan(key, is_stable):
    one, other = (Screen(Secrets(Options(digest_key=each))) for each in (b"one", b"other"))
    hidden = one.key(key)
    assert key not in hidden and (hidden == other.key(key)) == is_stable
    assert other.key(hidden) == hidden  # the App screens what `pack` has screened


def test_a_key_stays_readable_only_as_a_small_part_of_a_guessed_secret(tmp_path):
    blocks = [
        f'resource "terraform_data" "r{at}" {{\n  for_each = toset(["{key}"])\n  input = {value}\n}}\n'
        for at, (key, value) in enumerate(FED.items())
    ]
    base = {"main.tf": 'locals {\n  ending = "42!"\n}\n' + "".join(blocks)}
    head = {"main.tf": ""}
    terraform = Terraform(tmp_path / "work")
    terraform.apply(base)
    (tmp_path / "plan").write_bytes(terraform.plan(head)["json"])
    for side, files in (("head", head), ("base", base)):
        write(tmp_path / side, files)
    trees = (FolderTree(tmp_path / side) for side in ("head", "base"))
    analysis = analyze_files([(tmp_path / "plan", "plan")], *trees)
    said = msgspec.json.encode(analysis).decode()
    assert len(analysis.findings) == len(FED)
    assert [key for key in FED if key in said] == ["basil3", "fennel6"]

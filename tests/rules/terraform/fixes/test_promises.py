"""What a fix may promise, and what it must never hold. Terraform confirms the fixes in tests/planlab."""

import pytest

from rules.model.text import plain
from tests.bot.cli.running import on_case, whyreplace
from tests.rules.cases import analyse, edited, files, fixed
from tests.tools import CASES


def by_address(case, **inputs):
    return {finding.address: finding for finding in analyse(case, **inputs).findings}


def markdown(case, plan):
    return whyreplace("explain", CASES / case / plan, *on_case(case)[1:], "--format", "markdown").stdout


def fixed_code(case, **inputs):
    return fixed(files(case, "head"), analyse(case, **inputs))["main.tf"].decode()


@pytest.mark.parametrize("case", ["followers-of-renamed-parents", "flattened-grants-shift"])
def test_a_stream_promises_nothing(case):
    findings = analyse(case, plan="plan.jsonl").findings
    assert {"renamed", "index-shift"} & {finding.cause for finding in findings}
    assert [finding.address for finding in findings if finding.avoidable] == []


@pytest.mark.parametrize("case", ["followers-of-renamed-parents", "flattened-grants-shift"])
def test_a_text_plan_keeps_what_the_json_keeps(case):
    json, text = (by_address(case, plan=plan) for plan in ("plan.json", "plan.txt"))
    assert {at: each.avoidable for at, each in text.items()} == {
        at: each.avoidable for at, each in json.items()
    }


def test_a_null_that_would_bring_in_a_default_is_no_fix():
    finding = by_address("pet-separator-null")["random_pet.owner"]
    assert [option.edits for option in finding.options] == [()]
    assert "fills in a default" in plain(finding.options[0].summary)


def test_a_key_holds_every_field_that_identifies_the_item():
    assert '"${item.role}/${item.member}" => item' in fixed_code("flattened-grants-shift")


def test_the_items_that_a_text_plan_leaves_out_are_moved_too():
    code = fixed_code("shift-between-unchanged-items", plan="plan.txt")
    assert [index for index in range(4) if f"from = null_resource.grant[{index}]" in code] == [0, 1, 2, 3]


def test_an_option_for_two_fields_edits_both():
    (finding,) = analyse("alias-split-into-qualifier", base=None).findings
    assert not finding.avoidable
    assert len(finding.options[0].edits) == 2


def test_a_removed_item_goes_by_what_sets_it_apart():
    findings = by_address("many-causes-on-aws")
    assert "its item, `arn:aws:iam::aws:policy/A`," in plain(
        findings["aws_iam_role_policy_attachment.p[0]"].headline
    )


def test_a_finding_has_the_address_at_which_its_object_is_wanted():
    assert by_address("followers-of-renamed-parents")["random_pet.host"].moved_to == "random_pet.server"
    shifted = by_address("shift-between-unchanged-items")
    assert shifted["null_resource.grant[1]"].moved_to == "null_resource.grant[2]"


@pytest.mark.parametrize("base", ["base", None])
def test_no_move_reaches_another_region(base):
    findings = by_address("renamed-with-tags-or-region", base=base)
    assert not findings["aws_sns_topic.audit"].avoidable


def test_an_edit_to_the_provider_takes_its_renamed_objects_elsewhere():
    case = "renamed-with-tags-or-region"
    base = edited(files(case, "base"), "main.tf", "eu-west-1", "eu-north-1")
    assert not by_address(case, base=base)["aws_sqs_queue.jobs"].avoidable


def test_a_packed_plan_still_shows_a_taint(tmp_path):
    case, packed = "renamed-but-triggered-or-tainted", tmp_path / "packed.json"
    whyreplace("pack", CASES / case / "plan.json", "--stack", ".", "-o", packed)
    findings = by_address(case, plan=str(packed))
    assert (findings["random_pet.cache"].avoidable, findings["random_pet.db"].avoidable) == (False, True)


def test_no_move_is_promised_to_an_address_that_its_module_already_leads_to():
    name = "module-rekeyed-with-an-old-move-and-a-stranger"
    # A text plan leaves out what stays, so with unknown keys the old instance may still hold something.
    head = edited(files(name, "head"), "main.tf", '["test"]', "provider::stages::all()")
    findings = analyse(name, head, files(name, "base"), "plan.txt").findings
    [worker] = (each for each in findings if each.address.endswith("worker"))
    assert (worker.cause, worker.avoidable) == ("renamed", False)


@pytest.mark.parametrize(("plan", "is_doubted"), [("plan.json", False), ("plan.txt", True)])
def test_the_promise_of_a_move_names_the_taint_that_a_text_plan_would_not_show(plan, is_doubted):
    report = markdown("two-buckets-renamed", plan)
    assert "The next plan should" in report
    assert (", unless an object is tainted" in report) == is_doubted


def test_a_list_in_another_order_is_not_promised_without_a_base():
    findings = by_address("followers-that-a-move-does-not-restore", base=None)
    assert (findings["terraform_data.route"].avoidable, findings["terraform_data.link"].avoidable) == (
        False,
        True,
    )


def test_a_vendored_module_is_not_converted_to_for_each():
    name, licence = "first-subnet-object-deleted", {"vpc/LICENSE": b"MIT"}
    assert "for_each" in repr(analyse(name).findings)
    findings = analyse(name, files(name, "head") | licence, files(name, "base") | licence).findings
    assert not any(each.avoidable for each in findings)
    advice = [plain(option.summary) for each in findings for option in each.options]
    assert any("state mv" in each for each in advice) and not any("for_each" in each for each in advice)


def test_the_line_ends_in_a_fix_are_shown_beside_a_hidden_script():
    assert r'"\r\n", "\n"), "\n", "\r\n")' in markdown("startup-script-line-ends", "plan.json")


def test_no_state_move_is_offered_for_an_object_that_is_replaced_at_its_new_index_too():
    findings = analyse("remote-range-dropped-changes-a-zone").findings
    [option] = next(each.options for each in findings if each.moved_to)
    assert not option.snippet
    assert "subnet[2]`, because this also changes: `separator`" in plain(option.summary)


def test_no_move_restores_a_value_made_of_an_object_that_base_already_drops():
    findings = by_address("followers-of-a-key-dropped-earlier", plan="plan.txt")
    assert [address for address, each in findings.items() if each.avoidable] == [
        'terraform_data.queue["dev"]'
    ]

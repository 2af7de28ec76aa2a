"""`--format json`. Scripts rely on these names: add to them, but never rename one."""

import json
from typing import Any

import msgspec

from bot.policy.rulings import Ruling
from bot.policy.verdict import Verdict
from rules.model.findings import Dependents, Difference, Fix, Stack
from rules.model.text import plain

SCHEMA = 1
Json = dict[str, Any]


def json_report(verdict: Verdict) -> str:
    return dump({"schema": SCHEMA, **verdict_fields(verdict)})


def verdict_fields(verdict: Verdict) -> Json:
    problems = [gap.problem for gap in verdict.gaps]
    return {
        "complete": verdict.plans_are_whole,
        "blocks": verdict.blocks,
        "advisory": verdict.advisory,
        "findings": [_finding(ruling) for ruling in verdict.rulings],
        "problems": [
            {"kind": problem.kind, "subject": problem.subject, "message": plain(problem.message)}
            for problem in problems
        ],
        "stacks": [_stack(stack) for stack in verdict.analysis.stacks],
        "notes": [plain(note) for note in verdict.analysis.notes],
    }


def dump(data: Json) -> str:
    # `json` escapes all that is not ASCII, so nothing can drive a terminal; `msgspec` indents much faster.
    return msgspec.json.format(json.dumps(data), indent=2) + "\n"


def _finding(ruling: Ruling) -> Json:
    finding = ruling.finding
    return {
        "stack": finding.stack,
        "address": finding.address,
        "action": finding.action,
        "cause": finding.cause,
        "attributes": finding.attributes,
        "root": finding.root,
        "avoidable": finding.avoidable,
        "introduced": finding.introduced,
        "location": msgspec.to_builtins(finding.location),
        "line_is_a_guess": finding.is_line_a_guess or bool(finding.location and finding.introduced is None),
        "outcome": ruling.outcome,
        "type": finding.type,
        "deposed": finding.deposed,
        "parent": finding.parent,
        "other_cause": finding.other_cause,
        "moved_to": finding.moved_to,
        "order": finding.order,
        "certain": finding.certain,
        "holds_data": finding.holds_data,
        "routine": finding.routine,
        "summary": f"`{finding.address}` {plain(finding.headline)}",
        "differences": [_difference(difference) for difference in finding.differences],
        "trace": msgspec.to_builtins(finding.trace),
        "explanation": [plain(text) for text in finding.explanation],
        "loss": [plain(text) for text in finding.loss],
        "dependents": msgspec.to_builtins(finding.dependents or Dependents()),
        "details": [plain(text) for text in finding.details],
        "fix": _fix(finding.fix) if finding.fix else None,
        "options": [_fix(option) for option in finding.options],
    }


def _difference(difference: Difference) -> Json:
    return {
        "path": difference.path,
        "member": difference.member,
        "cause": difference.cause,
        "before": difference.before,
        "after": difference.after,
        "trace": msgspec.to_builtins(difference.trace),
    }


def _fix(fix: Fix) -> Json:
    # Hunks, not edits: only hunks are masked.
    return {
        "summary": plain(fix.summary),
        "hunks": msgspec.to_builtins(fix.hunks),
        "snippet": fix.snippet or None,
    }


def _stack(stack: Stack) -> Json:
    return {
        "name": stack.name,
        "folder": stack.folder,
        "origin": stack.origin,
        "format": stack.format,
        "planned_at": stack.planned_at,
        "commit": stack.commit,
        "notes": [plain(note) for note in stack.notes],
    }

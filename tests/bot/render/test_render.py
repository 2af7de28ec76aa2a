"""`whyreplace render`: what it covers, how it fails, and what it keeps to itself."""

import base64
import json
import threading
import zipfile
from functools import partial
from http.server import HTTPServer, SimpleHTTPRequestHandler

import pytest

from tests.bot.cli.running import git, whyreplace
from tests.bot.render.charts import (
    CASES,
    CHART,
    CLAIM,
    CRD,
    EXTRA,
    JOB,
    LIBRARY,
    NEW_TAG,
    PASSWORD,
    PHRASE,
    PROD,
    RELEASE,
    SECRET,
    SHOP,
    UPLOADS,
    VALUES,
    WARNED,
    WITH_CACHE,
    cache,
    depends_on,
    edited,
    explain,
    findings,
    job,
    render,
    sides,
    workload,
)
from tests.rules.terraform.plan.making import write

pytestmark = pytest.mark.usefixtures("programs")
GROWN = edited(SHOP, {PROD: ("10Gi", "20Gi")})
OVERLAY = {
    "base/kustomization.yaml": "resources: [web.yaml]\n",
    "base/web.yaml": workload("Deployment", "web", "app: web").replace("{{ .Chart.AppVersion }}", "1"),
    "prod/kustomization.yaml": """namePrefix: prod-
resources: [../base]
configMapGenerator:
  - name: settings
    envs: [settings.env]
replacements:
  - source: {kind: ConfigMap, fieldPath: data.APP}
    targets:
      - select: {kind: Deployment}
        fieldPaths: [spec.selector.matchLabels.app]
""",
    "prod/settings.env": "COLOUR=red\nAPP=web\n",
}


def said(folder):
    return " ".join(explain(folder).output.split())


def places(folder):
    return [(each["stack"], *(each["location"] or {}).values()) for each in findings(folder)]


def uploaded(folder):
    with zipfile.ZipFile(folder / "rendered.zip") as archive:
        return "".join(archive.read(name).decode() for name in archive.namelist())


def test_each_release_is_judged_with_its_own_values_and_the_note_names_what_was_not_rendered(tmp_path):
    others = {"envs/qa.yaml": SHOP[PROD], "charts/shop/values-eu.yaml": SHOP[PROD]}
    others |= {path.replace("charts/", "old/"): text for path, text in SHOP.items()}
    grown = {VALUES: ("size: 1Gi", "size: 2Gi"), "charts/shop/values-eu.yaml": ("10Gi", "9Gi")}
    grown |= {"envs/qa.yaml": ("10Gi", "9Gi"), "old/shop/values.yaml": grown[VALUES]}
    releases = [RELEASE, RELEASE | {"namespace": "qa", "values": "envs/qa.yaml"}]
    render(tmp_path, SHOP | others, edited(SHOP | others, grown), releases)
    assert places(tmp_path) == [("shop@qa", "envs/qa.yaml", 5)]
    assert "rendered manifests: `charts/shop/values-eu.yaml` and `old/shop/values.yaml`." in said(tmp_path)


def test_a_library_stays_in_the_note_while_another_chart_that_uses_it_is_not_rendered(tmp_path):
    other = {"charts/blog/Chart.yaml": depends_on("lib", "file://../lib")[CHART]}
    render(tmp_path, *(side | other for side in sides(CASES["library"])))
    assert f"rendered manifests: `{LIBRARY}`" in said(tmp_path)


def test_a_pattern_takes_in_new_and_deleted_charts_and_passes_over_unchanged_ones(tmp_path):
    def chart(name):
        return {path.replace("shop", name): SHOP[path] for path in (CHART, VALUES, CLAIM)} | {
            f"charts/{name}/templates/_helpers.tpl": '{{ define "fullname" }}{{ .Release.Name }}{{ end }}'
        }

    ran = render(tmp_path, chart("old") | chart("same"), chart("new") | chart("same"), ["charts/*"])
    assert "charts/same: unchanged" in ran.output
    (finding,) = findings(tmp_path)
    assert (finding["address"], finding["action"]) == ("PersistentVolumeClaim/old-uploads", "delete")
    assert finding["location"] == {"path": "charts/old/Chart.yaml", "line": 1, "side": "base"}


def test_a_release_whose_values_are_all_new_is_not_compared_with_the_defaults(tmp_path):
    assert render(tmp_path, edited(SHOP, {PROD: None}), SHOP).exit_code == 0
    assert "Some edits were not checked" in said(tmp_path) and "new release" in said(tmp_path)


BROKEN = SHOP | {EXTRA: "\n{{ fail (print .Values.auth.password) }}"}


@pytest.mark.parametrize(
    ("base", "head", "releases", "words"),
    [
        (
            SHOP,
            BROKEN,
            [RELEASE],
            "with this change, so it was not checked. The error is at `shop/templates/extra.yaml:2`",
        ),
        (BROKEN, SHOP, [RELEASE], "as it was before this change"),
        (SHOP, edited(SHOP, {PROD: None}), [RELEASE], f"`{PROD}` was not found"),
        (SHOP, SHOP, ["charts/shpo"], "`charts/shpo` was not found"),
        (SHOP, SHOP, ["chart/*"], "`chart/*` was not found"),
        (SHOP, SHOP, [RELEASE | {"value": PROD}], "`releases` could not be rendered"),
        (SHOP, SHOP, [RELEASE, RELEASE], "`releases` could not be rendered"),
        (SHOP, SHOP, [], "`releases` could not be rendered"),
        (OVERLAY, edited(OVERLAY, {"base/web.yaml": None}), ["prod"], "`prod` could not be rendered"),
    ],
)
def test_a_failure_blocks(tmp_path, base, head, releases, words):
    assert render(tmp_path, base, head, releases).exit_code == 1
    assert explain(tmp_path).exit_code == 3 and words in said(tmp_path)
    assert PASSWORD not in uploaded(tmp_path)


def test_a_missing_program_blocks(tmp_path, monkeypatch):
    monkeypatch.setenv("PATH", str(tmp_path))
    assert render(tmp_path, SHOP, GROWN).exit_code == 1
    assert "`helm` was not found" in said(tmp_path)


def test_an_archive_that_lacks_a_side_is_refused(tmp_path):
    render(tmp_path, SHOP, GROWN)
    with zipfile.ZipFile(tmp_path / "rendered.zip") as archive:
        archive.extractall(tmp_path / "cut", [name for name in archive.namelist() if "head" not in name])
    ran = whyreplace("explain", tmp_path / "cut")
    assert ran.exit_code == 1 and "is not whole" in ran.output


def test_no_secret_and_no_copy_of_one_is_uploaded_or_shown(tmp_path):
    private, given = "only in the vault", "given by a flag"
    write(tmp_path, {"private.yaml": f"motto: {private}\n"})
    copies = "{{ dict `a` .Values.greeting `b` .Values.motto `c` .Values.slogan"
    copies += " `d` (b64enc .Values.auth.password) | toJson }}"
    base = SHOP | {JOB: job("migrate", pod_annotations=copies)}
    release = RELEASE | {
        "values": [PROD, str(tmp_path / "private.yaml")],
        "flags": ["--set", f"slogan={given}"],
    }
    ran = render(
        tmp_path, base, edited(edited(base, NEW_TAG), {VALUES: (PHRASE, "other quiet words")}), [release]
    )
    everything = ran.output + uploaded(tmp_path) + explain(tmp_path, "--about", "all").output
    assert "kind: Secret" in everything and "--> charts/shop/values.yaml" in everything
    for secret in (PASSWORD, PHRASE, "other quiet words", private, given):
        assert secret not in everything and base64.b64encode(secret.encode()).decode() not in everything


def test_the_line_that_feeds_a_hidden_variable_is_hidden(tmp_path):
    variable = job("migrate").replace(
        "name: main,", "name: main, env: [{name: A, value: {{ .Values.motto }} }],"
    )
    base = edited(SHOP, {VALUES: ("^", "motto: goldmine\n")}) | {JOB: variable}
    render(tmp_path, base, edited(base, {VALUES: ("goldmine", "keystone")}))
    assert "motto: (hidden)" in said(tmp_path) and "keystone" not in said(tmp_path)


def test_a_finding_is_not_lost_with_the_value_that_shows_it(tmp_path):
    base = edited(SHOP, {CLAIM: ("1Gi", "50Gi")})
    render(tmp_path, base, SHOP, [RELEASE | {"flags": ["--set=quota=50Gi"]}])
    assert explain(tmp_path).exit_code == 1 and f"The change to `{UPLOADS}` is refused" in said(tmp_path)


def test_what_only_the_cluster_knows_is_not_stated(tmp_path):
    asks = {CLAIM: ("^", '{{- $old := lookup "v1" "PersistentVolumeClaim" "prod" "shop-uploads" }}\n')}
    base = edited(SHOP, asks) | {JOB: job("migrate", pod_annotations='{at: "{{ now | unixEpoch }}"}')}
    render(tmp_path, base, edited(base, {VALUES: ("ReadWriteOnce", "ReadWriteMany")}))
    assert [each["address"] for each in findings(tmp_path)] == [UPLOADS]
    assert "may be refused" in said(tmp_path) and "is rendered: `Job.batch/prod/migrate`" in said(tmp_path)


def test_no_line_is_named_if_no_single_edit_can_be_undone(tmp_path):
    head = edited(SHOP, {PROD: ("^", "nameOverride: store\n"), CHART: ("name: shop", "name: store")})
    render(tmp_path, SHOP, head)
    assert places(tmp_path) == [("shop",)] and "No single edit" in said(tmp_path)


def test_a_line_is_found_again_where_the_base_branch_has_moved_it(tmp_path):
    render(tmp_path, SHOP, GROWN)
    write(tmp_path / "head", {PROD: "# Production\n" + GROWN[PROD]})
    assert places(tmp_path) == [("shop", PROD, 6)]


def test_a_renamed_stateful_set_is_said_to_lose_its_volumes(tmp_path):
    render(tmp_path, *sides(CASES["fullname-of-a-kept-claim"]))
    assert "`StatefulSet.apps/prod/store-db`, which starts with new, empty volumes" in said(tmp_path)


@pytest.mark.parametrize("name", WARNED)
def test_an_upgrade_that_fails_on_creating_an_object_is_noted(tmp_path, name):
    case, words = WARNED[name]
    render(tmp_path, *sides(case))
    assert words in said(tmp_path)


def test_what_goes_into_a_hooks_secret_is_hidden_too(tmp_path):
    base, head = sides(CASES["job"])
    hook = {SECRET: ("name: shop", "name: shop\n  annotations: {helm.sh/hook: pre-install}")}
    render(tmp_path, edited(base, hook), edited(head, hook))
    assert "tag: v2" in said(tmp_path) and PHRASE not in said(tmp_path)


def test_crds_count_where_the_deployer_applies_them(tmp_path):
    render(tmp_path, *sides(CASES["crd-is-edited"]), [RELEASE | {"flags": ["--include-crds"]}])
    assert [place[1:] for place in places(tmp_path)] == [(CRD, 7)]


@pytest.fixture
def chart_repository(tmp_path, monkeypatch):
    folder = tmp_path / "served"
    folder.mkdir()
    entries = []
    for version, label in {"1.0.0": "app: {{ .Values.app | default `a` }}", "1.1.0": "name: cache"}.items():
        (folder / f"cache-{version}.tgz").write_bytes(cache(version, label))
        entries.append(
            {"apiVersion": "v2", "name": "cache", "version": version, "urls": [f"cache-{version}.tgz"]}
        )
    (folder / "index.yaml").write_text(json.dumps({"apiVersion": "v1", "entries": {"cache": entries}}))
    for name in ("HELM_CACHE_HOME", "HELM_CONFIG_HOME"):
        monkeypatch.setenv(name, str(tmp_path / "helm"))
    with HTTPServer(("127.0.0.1", 0), partial(SimpleHTTPRequestHandler, directory=folder)) as server:
        threading.Thread(target=server.serve_forever, args=[0.01]).start()
        yield f"http://127.0.0.1:{server.server_port}"
        server.shutdown()


def test_dependencies_are_downloaded_at_each_sides_locked_version(tmp_path, chart_repository):
    lock = "charts/shop/Chart.lock"
    base = SHOP | depends_on("cache", chart_repository, "^1")
    base[lock] = "dependencies:\n- name: cache\n  version: 1.0.0\ndigest: old\n"
    render(tmp_path, base, edited(base, {lock: ("1.0.0\ndigest: old", "1.1.0\ndigest: new")}))
    assert places(tmp_path) == [("shop", lock, 3)]


def test_a_dependency_that_cannot_be_downloaded_blocks(tmp_path, chart_repository):
    ran = render(tmp_path, SHOP, SHOP | depends_on("cache", chart_repository, "9.0.0"))
    assert "cache 9.0.0 could not be downloaded" in ran.output
    assert "`cache 9.0.0` was not found" in said(tmp_path)


def test_a_published_chart_is_rendered_with_the_repositorys_values(tmp_path, chart_repository):
    release = {"path": "cache", "repository": chart_repository, "version": "1.0.0", "values": "values.yaml"}
    render(tmp_path, {"values.yaml": "app: one\n"}, {"values.yaml": "app: two\n"}, [release])
    assert places(tmp_path) == [("cache", "values.yaml", 1)]


def test_an_overlay_is_followed_where_only_kustomize_can(tmp_path):
    render(tmp_path, OVERLAY, edited(OVERLAY, {"prod/settings.env": "COLOUR=blue\nAPP=site\n"}), ["prod"])
    assert places(tmp_path) == [("prod", "prod/settings.env", 2)]


def test_what_the_source_already_shows_is_one_finding(tmp_path):
    base = OVERLAY | {"prod/kustomization.yaml": "namePrefix: prod-\nresources: [../base]\n"}
    render(tmp_path, base, edited(base, {"base/web.yaml": ("app: web", "app: site")}), ["prod"])
    assert places(tmp_path) == [("manifests", "base/web.yaml", 8)]


def test_untracked_values_are_on_both_sides_and_what_git_ignores_is_on_neither(tmp_path):
    write(tmp_path, SHOP | {".gitignore": "extra.yaml\n"})
    for command in (["init"], ["add", "."], ["commit", "-m", "Base"]):
        git(tmp_path, *command)
    write(tmp_path, GROWN | {"decrypted.yaml": "db: {size: 5Gi}\n", EXTRA: "{{ fail `left over` }}"})
    trees = ["--source", tmp_path, "--base", "HEAD"]
    values = ["--values", PROD, "--values", "decrypted.yaml"]
    assert whyreplace("render", "charts/shop", *values, *trees, "-o", tmp_path / "out.zip").exit_code == 0
    assert whyreplace("explain", tmp_path / "out.zip", *trees).exit_code == 0


def test_each_side_has_its_own_copy_of_a_subchart_that_is_packed_again_under_its_version(tmp_path):
    base = SHOP | WITH_CACHE
    render(tmp_path, base, base | {"charts/shop/charts/cache-1.0.0.tgz": cache("1.0.0", "name: cache")})
    assert [each["address"] for each in findings(tmp_path)] == ["Deployment.apps/prod/cache"]


def test_a_template_may_read_a_file_that_is_named_like_other_values(tmp_path):
    read, unread = "charts/shop/files/app-values.yaml", "charts/shop/values-eu.yaml"
    label = '{{ .Files.Get "files/app-values.yaml" | default "app: none" | trim }}'
    base = SHOP | {EXTRA: workload("Deployment", "worker", label), read: "app: a\n", unread: "app: a\n"}
    render(tmp_path, base, base | dict.fromkeys((read, unread), "app: b\n"))
    assert places(tmp_path) == [("shop", read, 1)] and unread in said(tmp_path)


def test_a_pattern_passes_over_a_library_chart(tmp_path):
    ran = render(tmp_path, *sides(CASES["library"]), [{"path": "charts/*", "values": PROD}])
    assert ran.exit_code == 0 and places(tmp_path) == [("charts/shop", LIBRARY, 2)]


@pytest.mark.parametrize(
    "flags",
    [
        ["--set", "motto={first words,WORDS}"],
        ["--set-json", 'motto="WORDS"'],
        ['--set-json={"motto": {"a": ["WORDS"]}}'],
        ["--set-file", "motto=FOLDER/motto.txt"],
        ["--values=FOLDER/motto.yaml"],
        ["-f", "FOLDER/motto.yaml"],
    ],
)
def test_what_a_flag_gives_is_not_uploaded(tmp_path, flags):
    words = "only in the vault"
    write(tmp_path, {"motto.txt": f"{words}\n", "motto.yaml": f"motto: {words}\n"})
    flags = [flag.replace("WORDS", words).replace("FOLDER", str(tmp_path)) for flag in flags]
    base = SHOP | {
        JOB: job("migrate", pod_annotations="{motto: {{ toString .Values.motto | trim | quote }} }")
    }
    ran = render(tmp_path, base, edited(base, NEW_TAG), [RELEASE | {"flags": flags}])
    assert ran.exit_code == 0 and "motto" in uploaded(tmp_path) and words not in uploaded(tmp_path)


def test_untracked_values_that_cannot_be_read_are_not_rendered(tmp_path):
    write(tmp_path, {"private.yaml": "motto: only in the vault\nmore: " + "[" * 500 + "]" * 500})
    base = SHOP | {JOB: job("migrate", pod_annotations="{motto: {{ .Values.motto }} }")}
    release = RELEASE | {"values": [PROD, str(tmp_path / "private.yaml")]}
    assert render(tmp_path, base, edited(base, NEW_TAG), [release]).exit_code == 1
    assert "vault" not in uploaded(tmp_path) and "could not be rendered" in said(tmp_path)


def test_where_two_lines_of_a_hunk_are_guilty_its_innocent_first_line_is_not_named(tmp_path):
    frozen = "apiVersion: v1\nkind: ConfigMap\nmetadata: {name: pay}\nimmutable: true\n"
    frozen += "data: {a: {{ .Values.a }}, b: {{ .Values.b }} }\n"
    base, head = (
        {CHART: SHOP[CHART], EXTRA: frozen, VALUES: f"unused: {each}\na: {each}\nb: {each}\n"}
        for each in ("old", "new")
    )
    render(tmp_path, base, head, ["charts/shop"])
    (finding,) = findings(tmp_path)
    assert finding["location"] == {"path": VALUES, "line": 3}

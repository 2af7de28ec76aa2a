"""The reader of Go source, on a small provider written in the style of azurerm."""

import subprocess

import pytest

from bot.probe.source.checkout import go_files
from bot.probe.source.derive import Probed, derive, differences
from bot.probe.source.go import GoSource
from bot.probe.source.resources import UNNAMED, resources
from rules.knowledge.catalog import files
from rules.knowledge.catalog.model import Field

WIDGET = """package widgets

func registered() map[string]*sdk.Resource {
    return map[string]*sdk.Resource{
        "acme_widget": resourceWidget(),
    }
}

func zone() *sdk.Schema {
    return &sdk.Schema{
        Type:     sdk.TypeString,
        Required: true,
        ForceNew: true, // for now
    }
}

func resourceWidget() *sdk.Resource {
    resource := &sdk.Resource{
        Schema: map[string]*sdk.Schema{
            "zone": zone(),
            "size": {
                Type:     sdk.TypeInt,
                Optional: true,
                // ForceNew: true,
            },
            "tier": {
                Type:     sdk.TypeString,
                Optional: true,
                Default:  "basic",
            },
            "disk": {
                Type:     sdk.TypeList,
                Optional: true,
                Elem: &sdk.Resource{
                    Schema: map[string]*sdk.Schema{
                        "label": {
                            Type:     sdk.TypeString,
                            Required: true,
                        },
                    },
                },
            },
            "status": {
                Type:     sdk.TypeString,
                Computed: true,
            },
        },
        CustomizeDiff: sdk.ForceNewIfChange("size", func(old, new int) bool {
            return new < old
        }),
    }
    if !features.FivePointOh() {
        resource.Schema["tier"].ForceNew = true
    }
    return resource
}
""".replace("    ", "\t").replace(":\t", ":")


def read(text=WIDGET, major=4):
    return resources(GoSource([("internal/widgets/widget.go", text)], major), "acme")


def outcomes(derived):
    return {field.path: field.outcomes for field in derived["acme_widget"]}


@pytest.fixture
def probed(tmp_path):
    """Version 4, in which the probe found what the source does not show of `disk.label`."""
    fields = [
        Field("size", "number", "urur"),
        Field("tier", "string", "rrrr"),
        Field("disk.label", "string", "rr--"),
    ]
    files.write(tmp_path / "acme", files.Header(files.FORMAT, "acme", "4.0.0", 6), {"acme_widget": fields})
    return Probed(files.Catalog(tmp_path / "acme", "4.0.0"), read())


def test_the_source_alone_gives_each_field_that_can_be_set():
    expected = {"zone": "rr--", "size": "cccc", "tier": "rrrr", "disk": "uuuu", "disk.label": "uu--"}
    assert outcomes(derive(read(), [])) == expected


def test_a_probed_answer_is_kept_only_while_the_source_stays_the_same(probed):
    next_major = outcomes(derive(read(major=5), [probed]))
    assert (next_major["size"], next_major["tier"]) == ("urur", "uuuu")
    assert outcomes(derive(read(WIDGET.replace("new < old", "new > old")), [probed]))["size"] == "cccc"


def test_nothing_is_said_where_the_probe_has_proved_the_reader_wrong(probed):
    edited = WIDGET.replace("Required: true,\n\t\t\t\t\t\t}", "Optional: true,\n\t\t\t\t\t\t}")
    entry = outcomes(differences(derive(read(edited), [probed]), probed.catalog))
    assert entry == {"disk": "uuuu", "disk.label": "", "zone": "rr--"}


def test_a_rule_for_a_field_that_is_worked_out_is_still_found():
    assert list(read(WIDGET.replace('IfChange("size"', "IfChange(key"))["acme_widget"].rules) == [UNNAMED]


@pytest.mark.parametrize("can_filter", [True, False])
def test_a_release_is_fetched_by_its_tag(tmp_path, can_filter):
    origin = tmp_path / "origin"
    (origin / "internal").mkdir(parents=True)
    (origin / "internal/widget.go").write_text(WIDGET)
    (origin / "internal/widget_test.go").write_text("package widgets")
    for command in (
        "init -q",
        f"config uploadpack.allowFilter {can_filter}",
        "add .",
        "-c user.name=a -c user.email=a@example.com commit -qm a",
        "tag v4.0.0",
    ):
        subprocess.run(["git", "-C", origin, *command.split()], check=True)

    [(path, text)] = go_files(tmp_path / "clone", origin.as_uri(), "4.0.0", ["internal"])

    assert (path, text.strip()) == ("internal/widget.go", WIDGET.strip())
    listing = ["git", "-C", tmp_path / "clone", "rev-list", "--objects", "--missing=print", "v4.0.0"]
    assert subprocess.check_output(listing, text=True).count("?") == can_filter  # the file that is not read

"""What real modules look like. To teach the generator an idiom or an edit, add a row.

In an expression, <text>, <flag>, <stage>, <list> and <map> stand for another expression of that sort.
"""

from typing import NamedTuple

EXPRESSIONS = {
    "text": [
        "<flag> ? <text> : <text>",
        "<flag> ? <text> : <flag> ? <text> : <text>",
        '<stage> == "prod" ? <text> : <stage> == "dev" ? <text> : <text>',
        '"${<text>}-${<text>}"',
        '"${<text>}%{if <flag>}-ha%{endif}"',
        'format("%s-%s", <text>, <stage>)',
        'join("-", compact([<text>, <flag> ? <text> : ""]))',
        'join("-", <list>)',
        "coalesce(<flag> ? <text> : null, <text>)",
        'try(coalesce(<flag> ? <text> : "", ""), <text>)',
        "lookup(<map>, <stage>, <text>)",
        "try(<map>[<stage>], <text>)",
        'try([<map>["prod"]][0], <text>)',
        'can(<map>["qa"]) ? <text> : <text>',
        "element(<list>, 1)",
        "try(<list>[2], <text>)",
        "coalesce(one([for name, each in <map> : each if name == <stage>]), <text>)",
        "merge({ name = <text> }, <flag> ? { name = <text> } : {}).name",
        'lower(replace(<text>, "/[^a-zA-Z0-9-]/", ""))',
        "substr(md5(<text>), 0, 8)",
        'trimsuffix(substr(<text>, 0, 4), "-")',
    ],
    "flag": [
        "<flag> && <flag>",
        "<flag> || <flag>",
        "!<flag>",
        '<stage> != "dev"',
        'contains(["prod", "qa"], <stage>)',
        "length(<list>) > 2",
        'can(regex("^(prod|dev)", <stage>))',
        "alltrue([<flag>, length(<map>) > 0])",
        "anytrue([for each in [<flag>, <flag>] : each])",
    ],
    "stage": ["lower(<stage>)", '<flag> ? <stage> : "dev"'],
    "list": [
        "distinct(concat(<list>, <list>))",
        "<flag> ? <list> : <list>",
        "compact(<list>)",
        "sort(<list>)",
        "coalescelist(<flag> ? <list> : [], <list>)",
        '[for each in <list> : each if !startswith(each, "b")]',
        '[for each in <list> : "${<text>}-${each}"]',
        "distinct(flatten([<list>, [<text>]]))",
        "keys(<map>)",
    ],
    "map": [
        "merge(<map>, <map>)",
        "merge(<map>, { prod = <text> })",
        "{ for name, each in <map> : name => each if name != <stage> }",
        '{ for name, each in <map> : name => "${each}-${<text>}" }',
        "<flag> ? <map> : <map>",
    ],
}

# Other ways to write the text %s.
EQUAL_REWRITES = ["tostring(%s)", 'format("%%s", %s)', 'join("", [%s])', "(%s)"]

TYPES = {"text": "string", "stage": "string", "flag": "bool", "list": "list(string)", "map": "map(string)"}


class Syntax(NamedTuple):
    """How a literal is written. Each of `list` and `map` is its start, one item, and its end."""

    text: str
    list: tuple
    map: tuple


HCL = Syntax('"%s"', ("[\n", "    %s,\n", "  ]"), ("{\n", "    %s = %s\n", "  }"))
HCL_ONE_LINE = Syntax('"%s"', ("[", "%s, ", "]"), ("{ ", "%s = %s, ", "}"))
YAML = Syntax("%s", ("", "\n  - %s", ""), ("", "\n  %s: %s", ""))
JSON = Syntax(
    '"%s"', ("[\n", "    %s,\n", '    "last"\n  ]'), ("{\n", '    "%s": %s,\n', '    "z": "z"\n  }')
)
CSV = Syntax("%s", ("name,size\n", "%s,1\n", ""), ("name,value\n", "%s,%s\n", ""))


class Shape(NamedTuple):
    """How a block repeats. In `items`, @ is its collection; in `ids` and `paired`, the block's address."""

    repeat: str
    sort: str = ""
    items: tuple = ()
    ids: tuple = ()  # one text that depends on the block
    paired: tuple = ()  # the repeat and the id of a follower with the same keys


_OPTIONAL_IDS = (
    'try(@[0].id, "none")',
    'join("", @[*].id)',
    'coalesce(one(@[*].id), "none")',
    'element(concat(@[*].id, [""]), 0)',
)
_COUNTED = {
    "items": ("@[count.index]", "element(@, count.index)"),
    "ids": ('try(@[0].id, "none")', 'join(",", @[*].id)'),
    "paired": ("count = length(@)", "element(@[*].id, count.index)"),
}
_KEYED = {"ids": ('join(",", [for each in @ : each.id])',), "paired": ("for_each = @", "each.value.id")}
SINGLE = Shape("", ids=("@.id",))
COUNTED = Shape("count = length(@)", "list", **_COUNTED)
SHAPES = [
    SINGLE,
    SINGLE,
    SINGLE,
    Shape("count = <flag> ? 1 : 0", ids=_OPTIONAL_IDS),
    Shape("count = <flag> && length(<list>) > 0 ? 1 : 0", ids=_OPTIONAL_IDS),
    COUNTED,
    COUNTED,
    Shape("count = <flag> ? length(@) : 0", "list", **_COUNTED),
    Shape("for_each = toset(@)", "list", ("each.key", "each.value"), **_KEYED),
    Shape("for_each = @", "map", ("each.value", '"${each.key}-${each.value}"'), **_KEYED),
    Shape("for_each = { for name, each in @ : name => each if <flag> }", "map", ("each.value",), **_KEYED),
    Shape(
        "for_each = { for pair in flatten([for name in @ : [for zone in [1, 2] : "
        '{ name = name, zone = zone }]]) : "${pair.name}-${pair.zone}" => pair }',
        "list",
        ('"${each.value.name}${each.value.zone}"',),
        **_KEYED,
    ),
]

# Earlier seeds use no block whole, and so keep the meaning that they had when they were measured.
FIRST_SEED_WITH_WHOLE_BLOCKS = 12_000
# Texts that read a resource or a module, @, as one value. They hold however the block repeats.
WHOLE_IDS = (
    "md5(jsonencode(@))",
    "substr(sha1(yamlencode({ parent = @ })), 0, 8)",
    'try(lookup(@, "id"), join(",", [for each in @ : each.id]))',
    'try(merge(@, { owner = "platform" }).id, join(",", values(@)[*].id), join(",", @[*].id))',
    'join(",", [for each in flatten([@]) : try(each.id, join("+", values(each)[*].id))])',
)
WHOLE_PAIRED_IDS = {
    "for_each = @": "md5(jsonencode(each.value))",
    "count = length(@)": "md5(jsonencode(@[count.index]))",
}


class Resource(NamedTuple):
    type: str
    forcing: str
    in_place: str = ""


BUILT_IN = [
    Resource("terraform_data", "triggers_replace = %s", "input = %s"),
    Resource("terraform_data", "triggers_replace = [%s]", "input = %s"),
    Resource("terraform_data", "triggers_replace = {\n    name = %s\n  }", "input = %s"),
]
# A plugin triples the cost of a plan, so few configurations have one, and none has two.
PLUGINS = [
    [
        Resource("random_pet", "prefix = %s"),
        Resource("random_id", "byte_length = 4\n  keepers = { name = %s }"),
    ],
    [Resource("null_resource", "triggers = {\n    name = %s\n  }")],
]
FORCING_FIELDS = ("triggers_replace", "triggers", "prefix", "keepers")


class Kind(NamedTuple):
    """How often an edit is made, and the causes that fit when it replaces or deletes an object."""

    weight: int
    replace: tuple = ()
    delete: tuple = ()


_CHANGED = ("immutable-change",)
_SHIFTED = ("immutable-change", "index-shift")
_GONE = ("removed", "renamed")
_GONE_OR_SHIFTED = (*_GONE, "index-shift")
EDITS = {
    "value": Kind(9, _CHANGED, _GONE),
    "flag": Kind(6, _CHANGED, _GONE),
    "override added": Kind(2, _CHANGED, _GONE),
    "item inserted": Kind(4, _SHIFTED, _GONE),
    "item removed": Kind(4, _SHIFTED, _GONE_OR_SHIFTED),
    "key renamed": Kind(3, _SHIFTED, _GONE_OR_SHIFTED),
    "count added": Kind(2, _CHANGED, _GONE),
    "count off": Kind(1, _CHANGED, ("removed",)),
    "block renamed": Kind(3, (), ("renamed",)),
    "moved into a module": Kind(2, (), ("renamed",)),
    "count to for_each": Kind(2, (), ("renamed",)),
    "block removed": Kind(2, (), ("removed",)),
    # Meant to be innocent, as is a value in a branch that is not taken. Terraform says whether they are.
    "renamed with a moved block": Kind(2),
    "shadowed value": Kind(3, _SHIFTED, _GONE_OR_SHIFTED),
    "comment": Kind(2),
    "reformatted": Kind(1),
    "equal rewrite": Kind(3),
    "unused variable": Kind(1),
    "in-place field": Kind(2, _CHANGED),  # it reaches whatever reads the whole resource
}

STAGES = ["dev", "prod", "qa", "uat"]
WORDS = """alder amber aspen basil birch brook cedar clove coral delta dune elm ember fern fjord flint grove
hazel heath iris ivy jade kelp larch lotus maple marsh moss nova oak olive onyx pearl pine quartz reed ridge
sage slate spruce thyme tulip umber vale willow wren yarrow zinc"""
LABELS = "api app bucket cache cluster disk dns gateway logs network queue role router subnet topic worker"
NAMES = {
    "text": "name prefix suffix region team tier project",
    "stage": "environment stage",
    "flag": "create enabled use_prefix private",
    "list": "zones subnets members",
    "map": "sizes names settings",
}

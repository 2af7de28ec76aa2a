"""Random expressions, and the places in which their literals are kept."""

import re
from collections import Counter, defaultdict
from posixpath import join

from tests.challenge import idioms
from tests.challenge.draft import Draft

_HOLE = re.compile(rf"<({'|'.join(idioms.EXPRESSIONS)})>")


class Author:
    """What the modules of one configuration share."""

    def __init__(self, random, uses_whole_blocks):
        self.random, self.draft = random, Draft()
        self.uses_whole_blocks = uses_whole_blocks
        self._used = Counter()

    def chance(self, share):
        return self.random.random() < share

    def takes_it_whole(self):
        return self.uses_whole_blocks and self.chance(0.7)

    def fresh(self, words, joint="_"):
        word = self.random.choice(words.split())
        self._used[word] += 1
        return word if self._used[word] == 1 else f"{word}{joint}{self._used[word]}"

    def word(self):
        return self.fresh(idioms.WORDS, "")

    def literal(self, sort, syntax=idioms.HCL, kind=None):
        """It offers the edits of its sort, or with `kind` calls them all that."""
        if sort == "flag":
            old, new = ("true", "false") if self.chance(0.7) else ("false", "true")
            return self.draft.editable(kind or "flag", old, new)
        if sort in ("text", "stage"):
            words = self.random.sample(idioms.STAGES, 3) if sort == "stage" else [self.word() for _ in "abc"]
            return self.draft.editable(kind or "value", *(syntax.text % word for word in words))
        if syntax is idioms.HCL and self.chance(0.3):
            syntax = idioms.HCL_ONE_LINE
        start, item, end = getattr(syntax, sort)
        *keys, spare_key = self.random.sample(idioms.STAGES, 4)
        body = ""
        for key in keys:
            old, new = self.literal("text", syntax, kind), syntax.text % self.word()
            if sort == "map":
                old = (self.draft.editable(kind or "key renamed", key, self.word()), old)
                new = (spare_key if key == keys[0] else self.word(), new)
            body += self.draft.editable(kind or "item inserted", "", item % new)
            body += self.draft.editable(kind or "item removed", item % old, "")
        return start + body + end


class Module:
    """The root module, or one whose `calls` are the slots for the arguments that `parent` gives it."""

    def __init__(self, author, folder="", parent=None):
        self.author, self.draft, self.random = author, author.draft, author.random
        self.folder, self.parent = folder, parent
        self.calls, self.blocks = [], []
        self.instance = ""  # the variable that tells the instances of a repeated call apart
        self._named = defaultdict(list)
        self._locals = self.draft.slot()
        self.add(self.random.choice(["main.tf", "locals.tf"]), f"locals {{\n{self._locals}}}\n\n")

    def add(self, file, text):
        return self.draft.add(join(self.folder, file), text)

    def comment(self, indent=""):
        return self.draft.editable("comment", "", f"{indent}# Ask the {self.author.word()} team first.\n")

    def fill(self, template, depth=1):
        return _HOLE.sub(lambda hole: self.expression(hole[1], depth), template)

    def expression(self, sort, depth):
        """One that needs no brackets. Names are used again, so that traces meet."""
        if self._named[sort] and self.author.chance(0.35):
            return self.random.choice(self._named[sort])
        if depth > 0 and self.author.chance(0.7 if sort == "text" else 0.35):
            code = self.fill(self.random.choice(idioms.EXPRESSIONS[sort]), depth - 1)
            if sort == "text":
                code = self.draft.editable(
                    "equal rewrite", code, self.random.choice(idioms.EQUAL_REWRITES) % code
                )
            name = self.local(self._name(sort), code)
        else:
            homes = _HOMES_IN_A_MODULE if self.parent else _HOMES_IN_THE_ROOT
            name = self.random.choice(homes)(self, sort, self._name(sort))
        self._named[sort].append(name)
        return name

    def local(self, name, code):
        equals = self.draft.editable("reformatted", " = ", "   = ")
        self.draft.extend(self._locals, self.draft.part(f"{self.comment('  ')}  {name}{equals}{code}\n"))
        return f"local.{name}"

    def variable(self, name, type_, default=None):
        body = f"  type = {type_}\n" + (f"  default = {default}\n" if default else "")
        self.add("variables.tf", f'variable "{name}" {{\n{body}}}\n\n')
        return f"var.{name}"

    def give(self, call, name, code):
        self.draft.extend(call, self.draft.part(f"  {name} = {code}\n"))

    def _name(self, sort):
        return self.author.fresh(idioms.NAMES[sort])


def _local(module, sort, name):
    return module.local(name, module.author.literal(sort))


def _default(module, sort, name):
    author = module.author
    # The new value has no slots of its own, so that no edit depends on another.
    new = {"flag": "false", "text": f'"{author.word()}"', "stage": '"qa"'}.get(sort)
    if new and module.parent:
        module.draft.extend(
            module.calls[0], module.draft.editable("override added", "", f"  {name} = {new}\n")
        )
    elif new:
        module.add("terraform.tfvars", module.draft.editable("override added", "", f"{name} = {new}\n"))
    return module.variable(name, idioms.TYPES[sort], author.literal(sort))


def _shadowed_default(module, sort, name):
    default = module.author.literal(sort, kind="shadowed value") if module.author.chance(0.6) else None
    return module.variable(name, idioms.TYPES[sort], default)


def _tfvars(module, sort, name):
    module.add("terraform.tfvars", f"{module.comment()}{name} = {module.author.literal(sort)}\n")
    return _shadowed_default(module, sort, name)


def _auto_tfvars(module, sort, name):
    module.add("terraform.tfvars", f"{name} = {module.author.literal(sort, kind='shadowed value')}\n")
    module.add("site.auto.tfvars", f"{name} = {module.author.literal(sort)}\n")
    return _shadowed_default(module, sort, name)


def _argument(module, sort, name):
    for call in module.calls:
        is_literal = module.author.chance(0.4)
        module.give(
            call, name, module.author.literal(sort) if is_literal else module.parent.expression(sort, 1)
        )
    return _shadowed_default(module, sort, name)


def _optional(module, sort, name):
    author = module.author
    is_given = author.chance(0.5)
    default = author.literal(sort, idioms.HCL_ONE_LINE, "shadowed value" if is_given else None)
    if is_given and module.parent:
        module.give(module.calls[0], name, f"{{ value = {module.parent.expression(sort, 0)} }}")
    elif is_given:
        module.add("terraform.tfvars", f"{name} = {{\n  value = {author.literal(sort)}\n}}\n")
    type_ = f"object({{\n    value = optional({idioms.TYPES[sort]}, {default})\n  }})"
    return module.variable(name, type_, "{}") + ".value"


def _data_file(module, file, content):
    module.add(file, content)
    return f'"${{path.module}}/{file}"'


def _yaml(module, sort, name):
    content = f"{module.comment()}owner: platform\nvalue: {module.author.literal(sort, idioms.YAML)}\n"
    return module.local(name, f"yamldecode(file({_data_file(module, f'{name}.yaml', content)}))") + ".value"


def _json(module, sort, name):
    content = f'{{\n  "value": {module.author.literal(sort, idioms.JSON)}\n}}\n'
    return module.local(
        name, f'jsondecode(file({_data_file(module, f"data/{name}.json", content)}))["value"]'
    )


def _csv_or_template(module, sort, name):
    if sort == "text":
        content = f"${{name}}-{module.author.literal(sort, idioms.CSV)}\n"
        path = _data_file(module, f"{name}.tftpl", content)
        return module.local(
            name, f"trimspace(templatefile({path}, {{ name = {module.expression(sort, 0)} }}))"
        )
    if sort not in ("list", "map"):
        return _local(module, sort, name)
    rows = f"csvdecode(file({_data_file(module, f'{name}.csv', module.author.literal(sort, idioms.CSV))}))"
    code = f"{rows}[*].name" if sort == "list" else f"{{ for row in {rows} : row.name => row.value }}"
    return module.local(name, code)


_HOMES_IN_THE_ROOT = (
    *(_local, _local, _default, _default, _tfvars, _tfvars),
    *(_auto_tfvars, _optional, _yaml, _json, _csv_or_template),
)
_HOMES_IN_A_MODULE = (_argument, _argument, _argument, _argument, _argument, _default, _optional, _local)

"""Random resources and module calls, and the refactorings that each allows."""

from dataclasses import dataclass, field
from posixpath import relpath

from tests.challenge import idioms
from tests.challenge.values import Module

DEEPEST_MODULE = 2


@dataclass(eq=False)
class Block:
    module: Module
    name: str
    shape: idioms.Shape
    prefix: str  # of its address: a resource type, or `module`
    upstream: list = field(default_factory=list)  # the blocks that it refers to
    paired: bool = False  # each instance follows the one with the same key
    is_followed: bool = False
    is_trigger: bool = False

    def __post_init__(self):
        slot = self.module.draft.slot
        self.new_name = f"{self.name}_main"
        self.label = slot(self.name)
        self.address = slot(f"{self.prefix}.{self.label}")
        self.id = slot(self.module.random.choice(self.shape.ids).replace("@", self.address))
        self.repeat, self.item, self.moved = slot(), slot(), slot()
        self.collection = self.text = self.value = self.in_place = self.resource = ""

    def ancestors(self):
        return [each for block in self.upstream for each in (block, *block.ancestors())]


def write_configuration(author):
    """Returns its resource blocks."""
    resources = idioms.BUILT_IN
    if author.chance(0.08):
        resources = author.random.choice(idioms.PLUGINS)
    root = Module(author)
    blocks = list(_populate(root, resources, 0))
    for block in blocks:
        _offer_refactorings(block)
    unused = f'variable "owner" {{\n  default = "{author.word()}"\n}}\n\n'
    root.add("variables.tf", author.draft.editable("unused variable", "", unused))
    return [block for block in blocks if block.prefix != "module"]


def _populate(module, resources, depth):
    for _ in range(module.random.randint(1, 2) if depth else module.random.randint(2, 4)):
        if depth < DEEPEST_MODULE and module.author.chance(0.25):
            yield from _calls(module, resources, depth)
        else:
            yield _resource(module, module.random.choice(resources))


def _shape(module):
    """Repeats within repeats are rare, because their instances multiply."""
    if module.instance and module.author.chance(0.8):
        return module.random.choice([shape for shape in idioms.SHAPES if not shape.sort])
    return module.random.choice(idioms.SHAPES)


def _start(module, prefix, shape):
    block = Block(module, module.author.fresh(idioms.LABELS), shape, prefix)
    if shape.sort:
        block.collection = module.expression(shape.sort, 1)
        module.draft.extend(block.item, module.random.choice(shape.items).replace("@", block.collection))
    if shape.repeat:
        module.draft.extend(block.repeat, f"  {module.fill(shape.repeat).replace('@', block.collection)}\n\n")
    return block


def _follow(block, leader):
    block.upstream.append(leader)
    leader.is_followed = True


def _resource(module, resource):
    author, random = module.author, module.random
    leader = random.choice(module.blocks) if module.blocks and author.chance(0.45) else None
    lifecycle = ""
    if leader and leader.shape.paired and author.chance(0.7):
        block = Block(module, author.fresh(idioms.LABELS), leader.shape, resource.type, paired=True)
        repeat, leader_id = (code.replace("@", leader.address) for code in leader.shape.paired)
        module.draft.extend(block.repeat, f"  {repeat}\n\n")
        if author.takes_it_whole():
            leader_id = idioms.WHOLE_PAIRED_IDS[leader.shape.paired[0]].replace("@", leader.address)
        pieces = [leader_id]
    else:
        block = _start(module, resource.type, _shape(module))
        pieces = [block.item] if block.collection else []
        if leader and leader.prefix != "module" and author.chance(0.25):
            leader.is_trigger = True
            lifecycle = f"\n  lifecycle {{\n    replace_triggered_by = [{leader.address}]\n  }}\n"
        elif leader:
            pieces.append(_whole_id(block, leader) if author.takes_it_whole() else leader.id)
    if leader:
        _follow(block, leader)
    elif module.parent and module.parent.blocks and author.chance(0.4):
        pieces.append(_id_from_the_caller(block))
    if module.instance:
        pieces.append(module.instance)
    if not pieces or author.chance(0.5):
        pieces.insert(0, module.expression("text", 2))
    _write_resource(block, resource, pieces, lifecycle)
    module.blocks.append(block)
    return block


def _whole_id(block, leader):
    module, whole = block.module, leader.address
    if module.author.chance(0.3):
        whole = module.local(f"{block.name}_parent", whole)
    return module.random.choice(idioms.WHOLE_IDS).replace("@", whole)


def _id_from_the_caller(block):
    module = block.module
    leader = module.random.choice(module.parent.blocks)
    _follow(block, leader)
    if module.author.takes_it_whole():
        for call in module.calls:
            module.give(call, f"{block.name}_parent", leader.address)
        return module.random.choice(idioms.WHOLE_IDS).replace(
            "@", module.variable(f"{block.name}_parent", "any")
        )
    for call in module.calls:
        module.give(call, f"{block.name}_parent_id", leader.id)
    return module.variable(f"{block.name}_parent_id", "string")


def _write_resource(block, resource, pieces, lifecycle):
    module, draft = block.module, block.module.draft
    code = pieces[0] if len(pieces) == 1 else '"' + "-".join(f"${{{piece}}}" for piece in pieces) + '"'
    block.value = draft.editable("equal rewrite", code, module.random.choice(idioms.EQUAL_REWRITES) % code)
    block.resource = resource
    body = f"{block.repeat}{module.comment('  ')}  {resource.forcing % block.value}\n"
    if resource.in_place and module.author.chance(0.6):
        block.in_place = f"  {resource.in_place % module.author.literal('text', kind='in-place field')}\n"
    body += block.in_place
    block.text = module.add(
        "main.tf", f'resource "{resource.type}" "{block.label}" {{\n{body}{lifecycle}}}\n\n'
    )
    module.add("main.tf", block.moved)
    if module.author.chance(0.15):
        module.add("moved.tf", _moved(block, f"{block.name}_legacy", block.name))


def _calls(parent, resources, depth):
    """One or two calls of a new module."""
    author = parent.author
    child = Module(author, f"modules/{author.word()}", parent)
    shape = _shape(parent)
    calls = [_start(parent, "module", shape) for _ in range(2 if author.chance(0.25) else 1)]
    for call in calls:
        child.calls.append(author.draft.slot(f"  instance = {call.item}\n" if shape.sort else ""))
        body = f'  source = "{_source(parent, child.folder)}"\n{call.repeat}{child.calls[-1]}'
        call.text = parent.add("main.tf", f'module "{call.label}" {{\n{body}}}\n\n')
        parent.add("main.tf", call.moved)
    if shape.sort:
        child.instance = child.variable("instance", "string")
    elif parent.instance:
        for arguments in child.calls:
            child.give(arguments, "instance", parent.instance)
        child.instance = child.variable("instance", "string")
    yield from _populate(child, resources, depth + 1)
    shown = child.blocks[-1]
    child.add("outputs.tf", f'output "id" {{\n  value = {shown.id}\n}}\n')
    if author.takes_it_whole():  # only those that read the whole module depend on it
        child.add("outputs.tf", f'output "label" {{\n  value = {child.expression("text", 1)}\n}}\n')
    for call in calls:
        _follow(call, shown)
    parent.blocks += calls
    yield from calls


def _source(caller, folder):
    path = relpath(folder, caller.folder or ".")
    return path if path.startswith("../") else f"./{path}"


def _moved(block, old, new):
    return f"moved {{\n  from = {block.prefix}.{old}\n  to   = {block.prefix}.{new}\n}}\n\n"


def _offer_refactorings(block):
    module, draft = block.module, block.module.draft

    def offer(kind, fills):
        # All fill `moved`, so that a block is refactored once at most.
        draft.offer(kind, {block.moved: ""} | fills)

    offer("block renamed", {block.label: block.new_name})
    moved = _moved(block, block.name, block.new_name)
    offer("renamed with a moved block", {block.label: block.new_name, block.moved: moved})
    if not block.is_followed:
        offer("block removed", {block.text: ""})
    if block.shape is idioms.SINGLE:
        optional = {block.id: f'try({block.address}[0].id, "none")'}
        offer("count added", optional | {block.repeat: module.fill("  count = <flag> ? 1 : 0\n\n", 0)})
        offer("count off", optional | {block.repeat: "  count = 0\n\n"})
    if block.shape is idioms.COUNTED and block.collection and not block.is_followed:
        repeat = f"  for_each = toset({block.collection})\n\n"
        offer("count to for_each", {block.repeat: repeat, block.item: "each.value"})
    if block.resource and not block.is_trigger:
        offer("moved into a module", _into_a_module(block))


def _into_a_module(block):
    draft, type_ = block.module.draft, block.resource.type
    folder = f"modules/{block.name}"
    file = draft.add(f"{folder}/main.tf", "")
    call = f'  source = "{_source(block.module, folder)}"\n{block.repeat}  name = {block.value}\n'
    body = f"  {block.resource.forcing % 'var.name'}\n{block.in_place}"
    return {
        file: (
            'variable "name" {\n  type = string\n}\n\n'
            f'resource "{type_}" "this" {{\n{body}}}\n\n'
            f'output "id" {{\n  value = {type_}.this.id\n}}\n'
        ),
        block.text: f'module "{block.name}" {{\n{call}}}\n\n',
        block.address: f"module.{block.name}",
    }

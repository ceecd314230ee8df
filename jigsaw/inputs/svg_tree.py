"""SVG text as a tree of elements whose attributes include what CSS says of them."""

import math
import re
from collections import Counter
from xml.etree.ElementTree import Element, TreeBuilder
from xml.parsers import expat

from jigsaw.inputs.files import one_line
from jigsaw.inputs.shapes import MAX_ELEMENTS, MAX_NESTING, UnreadableError

_COMMENT = r"<!--.*?-->"
_QUOTED = r""""[^"]*+"|'[^']*+'"""
_PROLOG = re.compile(
    rf"(?:\s++|<\?.*?\?>|{_COMMENT})*+"
    rf"""(?:<!DOCTYPE(?:{_QUOTED}|[^\[>"'])*+(?:\[(?:{_COMMENT}|{_QUOTED}|[^\]"'])*+\]\s*+)?>)?""",
    re.DOTALL,
)
# Illustrator names its namespaces through entities. Their values do not matter here.
_NAMESPACE_ENTITY = re.compile(r"""(xmlns(?::\w{1,40})?|requiredExtensions)=["']&\w{1,40};["']""")
_ENTITIES = "uses XML entities, which are never expanded; save it as plain SVG"
_MOST_CSS_STEPS = 20_000_000
TOO_DEEP = f"nests groups or copies deeper than the limit of {MAX_NESTING}"
TOO_MANY = f"has more than the limit of {MAX_ELEMENTS:,} elements, counting copies"


def parse_tree(text: str) -> Element:
    """SVG's own tags lose their prefix. Namespaces may be undeclared, as scripts often leave them."""
    if text.count("<") - text.count("</") > MAX_ELEMENTS:
        raise UnreadableError(TOO_MANY)
    prolog = _PROLOG.match(text)
    assert prolog is not None
    body = _NAMESPACE_ENTITY.sub(r'\1=""', text[prolog.end() :])
    builder = _Builder()
    parser = expat.ParserCreate()
    parser.buffer_text = True
    parser.StartElementHandler, parser.EndElementHandler = builder.start, builder.end
    parser.CharacterDataHandler = builder.tree.data
    parser.StartDoctypeDeclHandler = builder.refuse_doctype
    try:
        parser.Parse(body, True)
    except expat.ExpatError as error:
        cause = expat.ErrorString(error.code)
        if cause == expat.errors.XML_ERROR_UNDEFINED_ENTITY:
            raise UnreadableError(_ENTITIES) from None
        line = error.lineno + prolog[0].count("\n")
        raise UnreadableError(f"is damaged or cut short: {cause} on line {line}") from None
    root = builder.tree.close()
    _apply_css(root, builder.deepest)
    return root


class _Builder:
    def __init__(self) -> None:
        self.tree = TreeBuilder()
        self.open: list[str] = []
        self.prefix = ""
        self.deepest = 0

    def start(self, tag: str, attributes: dict[str, str]) -> None:
        if not self.open:
            if tag.rpartition(":")[2] != "svg":
                raise UnreadableError(f"is not an SVG drawing: it starts with <{one_line(tag, 30)}>")
            self.prefix = tag.removesuffix("svg")
        if len(self.open) >= MAX_NESTING:
            raise UnreadableError(TOO_DEEP)
        for key in [key for key in attributes if key.endswith(":href")]:
            attributes.setdefault("href", attributes[key])
        self.open.append(tag.removeprefix(self.prefix).removeprefix("svg:"))
        self.deepest = max(self.deepest, len(self.open))
        self.tree.start(self.open[-1], attributes)

    def end(self, _tag: str) -> None:
        self.tree.end(self.open.pop())

    def refuse_doctype(self, *_details: object) -> None:
        raise UnreadableError(_ENTITIES)


def _apply_css(root: Element, depth: int) -> None:
    sheet = "\n".join(style.text or "" for style in root.iter("style"))
    matched = _matched_rules(root, sheet, depth) if sheet.strip() else {}
    for element in root.iter():
        blocks = [*matched.get(element, ()), element.get("style", "")]
        declared = [part.partition(":") for block in blocks for part in _uncommented(block).split(";")]
        for key, colon, value in sorted(declared, key=lambda parts: "!" in parts[2]):
            if colon:
                element.set(key.strip().lower(), value.partition("!")[0].strip())


def _uncommented(block: str) -> str:
    return re.sub(r"/\*.*?(\*/|$)", "", block, flags=re.DOTALL) if "/*" in block else block


def _matched_rules(root: Element, sheet: str, depth: int) -> dict[Element, list[str]]:
    """Each element's declaration blocks, weakest first."""
    import cssselect2
    import tinycss2

    matcher, steps = cssselect2.Matcher(), 0
    tags = Counter(element.tag for element in root.iter())
    classes = Counter(name for element in root.iter() for name in element.get("class", "").split())
    for rule in tinycss2.parse_stylesheet(sheet, skip_comments=True, skip_whitespace=True):
        if rule.type == "qualified-rule":
            try:
                selectors = cssselect2.compile_selector_list(rule.prelude)
            except cssselect2.SelectorError:
                continue  # as CSS prescribes
            # A selector is tried on each element of its class or tag, and `a b c` on each pair of that one's ancestors.
            ancestors = max(len(text.split()) for text in tinycss2.serialize(rule.prelude).split(",")) - 1
            for selector in selectors:
                tried = tags[selector.local_name] if selector.local_name else tags.total()
                tried = 1 if selector.id else classes[selector.class_name] if selector.class_name else tried
                steps += tried * math.comb(depth, min(ancestors, depth // 2))
                if steps > _MOST_CSS_STEPS:
                    raise UnreadableError("has a style sheet that would take minutes to apply; save it as plain SVG")
                matcher.add_selector(selector, tinycss2.serialize(rule.content))
    return {
        wrapper.etree_element: [block for _, _, pseudo, block in matcher.match(wrapper) if not pseudo]
        for wrapper in cssselect2.ElementWrapper.from_xml_root(root).iter_subtree()
    }

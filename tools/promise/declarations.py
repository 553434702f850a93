"""Finds what a header declares, by the indentation that clang-format gives it."""

import re
from collections.abc import Iterator
from dataclasses import dataclass

NAMESPACE = re.compile(r"namespace ([\w:]+) \{")
DECORATION = re.compile(r"\s*//.*|\[\[\w+(?:::\w+)?\]\] |^template <.*?>(?: |$)")
TYPE = re.compile(r"(struct|class|union|enum class|enum) (\w+)")
NAME = re.compile(r"(?:::|~)?\w+(?=\(| =|;|\{|\[|, \w+[;,]| ?$)")
TEMPLATE_ARGUMENTS = re.compile(r"<[^<>]*>")
NOT_A_NAME = re.compile(r"friend |static_assert|namespace |[^({=]*\boperator\b")


@dataclass(frozen=True)
class Declaration:
    namespace: str
    owner: str  # The class or enum that it is a member of, if any.
    name: str
    line: int  # From 0.
    is_internal: bool = False
    is_in_template: bool = False

    def is_public(self) -> bool:
        return self.namespace == "tfgraph_lite" and not self.is_internal


def declared_name(code: str) -> str | None:
    if found := TYPE.match(code):
        return found[2]
    if NOT_A_NAME.match(code):
        return None
    while TEMPLATE_ARGUMENTS.search(code):
        code = TEMPLATE_ARGUMENTS.sub("", code)
    found = NAME.search(code)
    return found[0] if found and found[0][0] not in ":~" else None


def enumerators(code: str) -> list[str]:
    return re.findall(r"(?:^|[{,] ?)([a-z]\w*)(?=,| =| ?\}|$)", code)


def declarations(text: str) -> Iterator[Declaration]:
    """What stands at namespace scope, and the public members of its classes and enums."""
    namespaces: list[str] = []
    owner, keyword = "", ""
    is_open = is_internal = is_template = was_comment = False
    lines = text.splitlines()
    for number, line in enumerate(lines):
        indent, namespace = len(line) - len(line.lstrip()), "::".join(namespaces)
        is_comment = line.lstrip().startswith("//")
        if not line or (is_comment and not was_comment and indent <= 2):
            is_internal = line.lstrip().startswith("/// Internal")
        was_comment, code = is_comment, DECORATION.sub("", line.strip())
        if opened := NAMESPACE.match(line):
            namespaces.append(opened[1])
        elif line.startswith("}  // namespace"):
            namespaces.pop()
        elif line.startswith("}"):
            owner = ""
        elif indent == 1 and code.endswith(":"):
            is_open, is_internal = code == "public:", False
        elif not namespaces or not re.match(r"\w", code):
            continue
        elif indent == 0 and (name := declared_name(code)):
            found = TYPE.match(code)
            if found and "{" not in code and code.endswith(";"):
                continue
            yield Declaration(namespace, "", name, number, is_internal)
            is_internal = False
            if found and found[1].startswith("enum"):
                yield from (
                    Declaration(namespace, name, each, number) for each in enumerators(code.partition("{")[2].strip())
                )
            if found and not code.endswith("};"):
                owner, keyword, is_open = name, found[1], found[1] != "class"
                is_template = any(each.startswith("template") for each in lines[number - 1 : number + 1])
        elif indent == 2 and owner and is_open:
            names = enumerators(code) if keyword.startswith("enum") else filter(None, [declared_name(code)])
            yield from (Declaration(namespace, owner, each, number, is_internal, is_template) for each in names)
            # One comment may cover several members, if they plainly belong to the implementation.
            is_internal = is_internal and "detail::" in lines[number + 1]

"""Links whose meaning depends on the IDL of another section."""

import re
from collections.abc import Collection

_ENUM = re.compile(r"enum\s+(\w+)\s*\{")
_CONSTANT = re.compile(r"const\s+\w[\w ]*\s(\w+)\s*=\s*(-?\d[\w.]{0,40}|true|false)\s*;")
_LINK = re.compile(r'\{\{(?<!"\{\{)(\w+)/([\w-]+)(?:!![\w-]+)?(?:\|[^{}\n]*)?\}\}')
_IDL = re.compile(r"""<(script|pre)\b[^<>]*=["']?idl\b.*?(?:</\1>|\Z)""", re.DOTALL)


def spell_out_links(text: str, enums: Collection[str]) -> str:
    """Bikeshed links to an enum's value with or without its quotes. A link to a constant is its value."""
    idl = "\n".join(block[0] for block in _IDL.finditer(text))
    all_enums, constants = {*enums, *_ENUM.findall(idl)}, set(_CONSTANT.findall(idl))

    def spelled_out(link: re.Match[str]) -> str:
        if link[1] in all_enums:
            return f'{{{{{link[1]}/"{link[2]}"}}}}'
        values = [value for name, value in constants if name == link[2]]
        if len(values) != 1:
            return link[0]
        return str(int(values[0], 16)) if re.fullmatch(r"-?0[xX][\da-fA-F]+", values[0]) else str(values[0])

    return _LINK.sub(spelled_out, text)

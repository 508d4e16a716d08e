"""The part of a worked example that shows what is wrong on one of its lines."""

import re

_DECLARED = re.compile(r"\b(?:const|let|var|function)\s+(\w+)")


def excerpt(code: str, line: int) -> str:
    """The line's paragraph, the first that uses its result, and what those need. Others may throw before."""
    paragraphs = code.split("\n\n")
    own = "\n".join(code.split("\n")[:line]).count("\n\n")
    users = [at for at in range(own + 1, len(paragraphs)) if _uses(paragraphs[at], paragraphs[own])]
    kept = {own, *users[:1]}
    for at in reversed(range(max(kept))):
        is_comment_on_them = at + 1 == min(kept) and not _without_comments(paragraphs[at]).strip()
        if is_comment_on_them or any(
            _uses(paragraphs[later], paragraphs[at]) for later in kept if later > at
        ):
            kept.add(at)
    # An example that is one block cannot be cut.
    text = "\n\n".join(paragraphs[at] for at in sorted(kept))
    return text if text.count("{") == text.count("}") else code


def _uses(user: str, paragraph: str) -> bool:
    return bool({*_DECLARED.findall(paragraph)} & {*re.findall(r"\w+", _without_comments(user))})


def _without_comments(paragraph: str) -> str:
    return re.sub("//.*", "", paragraph)

"""Every rule, by its id."""

from webnn_spec.check import static


def descriptions() -> dict[str, str]:
    from webnn_spec.check import scripts
    from webnn_spec.check.dynamic import running

    return static.RULES | running.RULES | scripts.RULES

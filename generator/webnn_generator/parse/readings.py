"""The two ways in which a sentence can fail to have exactly one reading."""

from webnn_generator.parse.tokens import Token


class NoReading(Exception):
    """The grammar has no reading of the text. `fault` is the token at which it has none, if there is one."""

    def __init__(self, why: str, fault: Token | None = None) -> None:
        super().__init__(why)
        self.fault = fault


class TwoReadings(NoReading):
    """The grammar has more than one reading of the text."""

    def __init__(
        self, why: str = "the sentence has two readings; add a comma or brackets, or split it"
    ) -> None:
        super().__init__(why)

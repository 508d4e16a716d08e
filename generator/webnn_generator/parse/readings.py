"""The two ways in which a sentence can fail to have exactly one reading."""


class NoReading(Exception):
    """The grammar has no reading of the text."""


class TwoReadings(NoReading):
    """The grammar has more than one reading of the text."""

    def __init__(
        self, why: str = "the sentence has two readings; add a comma or brackets, or split it"
    ) -> None:
        super().__init__(why)

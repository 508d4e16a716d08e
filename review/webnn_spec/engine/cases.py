"""Cases: small WebNN programs and what they should do. A case is held as its JSON."""

from typing import Any

Case = dict[str, Any]
Outcome = dict[str, Any]

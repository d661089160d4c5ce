from dataclasses import dataclass
from typing import Literal


@dataclass
class Alert:
    name: str
    severity: Literal["low", "high"]
    log_lines: list[str]

    def tail(self, count: int = 20) -> str:
        """The last lines of the log."""
        return "\n".join(self.log_lines[-count:])


@dataclass
class Triage:
    cluster: str  # The name of the cluster that raised the alerts.
    alerts: list[Alert]

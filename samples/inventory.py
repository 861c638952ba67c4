"""A small stock ledger."""

from dataclasses import dataclass, field


@dataclass
class Inventory:
    counts: dict[str, int] = field(default_factory=dict)

    def add(self, sku: str, amount: int) -> None:
        self.counts[sku] = self.counts.get(sku, 0) + amount

    def remove(self, sku: str, amount: int) -> None:
        self.counts[sku] -= amount
        if self.counts[sku] == 0:
            del self.counts[sku]

    def total(self) -> int:
        return sum(self.counts.values())

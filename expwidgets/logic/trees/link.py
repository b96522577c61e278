"""How a library turns the sums of leaves into predictions."""

from dataclasses import dataclass
from typing import Literal, TypeAlias

import numpy as np

from ...data.arrays import Array, Floats

LinkKind: TypeAlias = Literal["identity", "logistic", "softmax", "exp", "square"]


@dataclass(frozen=True)
class Link:
    """From the sums of the leaves to what the library predicts."""

    kind: LinkKind = "identity"
    divisor: int = 1
    """The number of trees whose mean is taken."""
    slope: float = 1.0
    """The factor on the sum under the logistic function."""
    is_single: bool = False
    """Whether the library adds and predicts in float32."""

    @property
    def dtype(self) -> type[np.float32 | np.float64]:
        return np.float32 if self.is_single else np.float64

    def __call__(self, sums: Floats) -> Floats:
        if self.kind == "identity" and not self.is_single:
            return sums / self.divisor
        dtype = self.dtype

        def exp(powers: Floats) -> Floats:
            # numpy's own float32 exp can be a last digit off from the C library's.
            return np.exp(powers.astype(np.float64)).astype(dtype)

        with np.errstate(over="ignore"):
            scores: Array = (sums / self.divisor).astype(dtype)
            match self.kind:
                case "logistic":
                    scores = 1 / (1 + exp(-self.slope * scores))
                case "softmax":
                    scores = exp(scores - scores.max(axis=-1, keepdims=True))
                    scores /= scores.sum(axis=-1, keepdims=True, dtype=np.float64).astype(dtype)
                case "exp":
                    scores = exp(scores)
                case "square":
                    scores = scores * np.abs(scores)
        return scores.astype(np.float64)

"""The links of the original SORTS, as a translation over this middleware."""

from sorts.middleware.original.dialects import DIALECTS, Dialect
from sorts.middleware.original.link import OriginalLink
from sorts.middleware.original.side import OriginalSide

__all__ = ["DIALECTS", "Dialect", "OriginalLink", "OriginalSide"]

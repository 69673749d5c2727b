"""Recognize the columns of a sample table that identify patients."""

import re

_PATIENT_COLUMN = re.compile(
    r"(bcr)?(patient|case|subject|donor|individual|participant)(submitter)?(id|barcode|no|number)?"
)


def is_patient_column(name: str) -> bool:
    """Return whether `name`, ignoring case and punctuation, denotes a column of patient ids."""
    return _PATIENT_COLUMN.fullmatch(re.sub(r"[\W_]", "", name.casefold())) is not None

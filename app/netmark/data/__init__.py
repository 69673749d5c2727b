"""From a cohort and the user's selection to the `Dataset` that is analyzed."""

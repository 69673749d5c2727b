"""The generated reference pages in docs/."""

from annotationlib import Format, get_annotations

import pytest

from docs import generate_reference


def test_pages_are_current():
    for path, expected in generate_reference.render_pages().items():
        assert path.read_text() == expected, f"{path.name} is stale. Run `make docs`."


@pytest.mark.parametrize("result_class", generate_reference.list_result_classes())
def test_documented_keys_match_annotations(result_class):
    annotations = get_annotations(result_class, format=Format.FORWARDREF)
    assert generate_reference.describe_keys(result_class).keys() == annotations.keys()

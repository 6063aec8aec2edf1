"""A program that was written against a release keeps working."""

from surface import RECORD, surface


def test_no_public_function_flag_route_tool_or_setting_disappears():
    assert sorted(set(RECORD.read_text().splitlines()) - surface()) == []


def test_what_is_added_is_recorded():
    assert sorted(surface() - set(RECORD.read_text().splitlines())) == [], "Run `python tests/surface.py`."

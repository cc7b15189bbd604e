"""Looking at pictures in a browser."""

import itertools

BOXES = """svg => [svg, ...svg.querySelectorAll('text:not([transform*="-45"])')].map(
    node => [node.textContent, node.getBoundingClientRect().toJSON()])"""


def assert_texts_are_whole_and_apart(svg):
    """Returns the texts. Those that slant have boxes that overlap though they do not, so they are left out."""
    (_, frame), *texts = svg.evaluate(BOXES)
    for name, own in texts:
        assert frame["left"] <= own["left"] and own["right"] <= frame["right"], name
        assert frame["top"] <= own["top"] and own["bottom"] <= frame["bottom"], name
    for (name, a), (other, b) in itertools.combinations(texts, 2):
        apart = a["right"] <= b["left"] or b["right"] <= a["left"] or a["bottom"] <= b["top"] or b["bottom"] <= a["top"]
        assert apart, (name, other)
    return [name for name, _ in texts]

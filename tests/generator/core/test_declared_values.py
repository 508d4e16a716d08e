"""Initial values of slots, maps that are dictionaries, and the order of strings."""

import pytest

from tests.generator.support import algorithm, load, proposal
from webnn_runtime.errors import Stuck
from webnn_spec.check.static import check_statically

IDL = """<script type=idl>
dictionary MLPair { long first = 1; required long second; };
partial interface MLGraphBuilder { any probe(); };
</script>
"""


def text_with(steps, slot="", owner="MLGraphBuilder"):
    definition = f"<dl dfn-for={owner}>\n: <dfn>\\[[extra]]</dfn> of type {slot}\n</dl>\n" * bool(slot)
    return (
        IDL
        + definition
        + algorithm("The <dfn method for=MLGraphBuilder>probe()</dfn> method steps are:", steps)
    )


def probed(text):
    module = load(text)
    return module.MLGraphBuilder(module.ml.create_context()).probe()


@pytest.mark.parametrize(
    ("slot", "test"),
    [
        ("[=ordered map=]\n:: Maps names to sizes. It is initially empty.", "is empty"),
        ("{{boolean}}, initially true", "is true"),
        ("{{long}}.\n:: Its initial value is 7.", "is 7"),
    ],
)
def test_a_constructor_sets_the_initial_value(slot, test):
    text = text_with(f"1. Return whether [=this=].{{{{MLGraphBuilder/[[extra]]}}}} {test}.", slot)
    assert probed(text) is True
    assert not any(one.kind == "unread" for one in proposal(text).written.passages if one.span.in_proposal)


def test_each_new_object_has_its_own_initial_value():
    steps = """
        1. Let |a| be a new {{MLGraph}}, and |b| be a new {{MLGraph}}.
        1. Append 1 to |a|.{{MLGraph/[[extra]]}}.
        1. Return whether |b|.{{MLGraph/[[extra]]}} is empty.
    """
    assert probed(text_with(steps, "[=/list=]\n:: It is initially empty.", "MLGraph")) is True


def test_an_initial_value_that_is_no_literal_is_unread():
    model = proposal(text_with("1. Return.", "{{long}}\n:: It is initially |n|.")).written
    assert model.slots[-1].initial is None
    assert [one.kind for one in model.passages if one.span.in_proposal] == ["unread"]


@pytest.mark.parametrize("key", ['"{{MLPair/second}}"', "{{MLPair/second}}"])
def test_keys_that_link_to_members_make_a_dictionary(key):
    text = text_with(f"1. Let |pair| be «[ {key} → 2 ]».\n1. Return |pair|.{{{{MLPair/second}}}}.")
    assert probed(text) == 2
    assert [one for one in check_statically(proposal(text), ["probe"]) if one.rule == "unknown-member"] == []


def test_strings_are_sorted_by_code_units():
    steps = (
        '1. Let |s| be « "\uff5e", "b", "\U0001f600", "B" ».\n1. Sort |s| in ascending order.\n1. Return |s|.'
    )
    assert list(probed(text_with(steps))) == ["B", "b", "\U0001f600", "\uff5e"]


def test_strings_and_numbers_have_no_order_together():
    with pytest.raises(Stuck, match="no order"):
        probed(text_with('1. Return « "a", 1 » sorted in ascending order.'))

"""Printing and parsing again gives the same model."""

from dataclasses import replace

import pytest

from webnn_generator.parse.clauses import parse_clause
from webnn_generator.parse.document import parse_document
from webnn_generator.specs import open_spec, pinned_model
from webnn_generator.syntax.actions import Unparsed
from webnn_generator.syntax.printer.document import print_document
from webnn_generator.syntax.printer.steps import print_clause


@pytest.fixture(scope="module")
def reprinted():
    return parse_document(print_document(pinned_model()))


@pytest.mark.parametrize("part", ["algorithms", "tables", "idl", "pair_tables", "slots"])
def test_every_part_of_the_pin_comes_back(reprinted, part):
    written, again = getattr(pinned_model(), part), getattr(reprinted, part)
    assert len(again) == len(written) > 0
    assert [old for old, new in zip(written, again, strict=True) if old != new] == []


def test_the_corrected_pin_comes_back():
    corrected = open_spec().corrected.model
    assert parse_document(print_document(corrected)) == replace(corrected, scripts=())


def test_idl_keeps_every_detail():
    model = parse_document("""<script type=idl>
        [SecureContext, Exposed=(Window,Worker)] interface MLThing : MLBase {
          constructor(optional (long or sequence<[Clamp] octet>)? size = null);
          readonly attribute record<USVString, FrozenArray<unrestricted double>> _values;
          Promise<undefined> go([EnforceRange] unsigned long long count, optional MLOptions options = {});
        };
        interface mixin MLMixin { attribute boolean on; };
        MLThing includes MLMixin;
        partial dictionary MLOptions { required bigint big; double low = -Infinity; long mask = 0xFF; };
        partial dictionary MLOptions { double tiny = 1e-5; double half = .5; USVString name = "a b"; };
        enum MLSide { "left", "far-right", };
        typedef (bigint or double) MLValue;
        </script>""")
    assert len(model.idl[0].definitions) == 7
    assert parse_document(print_document(model)) == model


@pytest.mark.parametrize("digest", ["1345167a", "00000001", "1e345678", "abcdefab"])
def test_an_unparsed_step_keeps_its_name_whatever_the_hash_looks_like(digest):
    (again,) = parse_clause(print_clause([Unparsed(digest)]))
    assert again.digest == digest

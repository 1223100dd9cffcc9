import pytest
from hypothesis import given
from hypothesis import strategies as st

from captioner_app.images import xmp

EDITORS = b"""<x:xmpmeta xmlns:x="adobe:ns:meta/"><r:RDF
 xmlns:r="http://www.w3.org/1999/02/22-rdf-syntax-ns#">
<r:Description r:about="" xmlns:d="http://darktable.sf.net/" d:history_end="7"
 xmlns:i="http://iptc.org/std/Iptc4xmpCore/1.0/xmlns/"><i:AltTextAccessibility><r:Alt>
<r:li xml:lang="de">Oma im Garten</r:li></r:Alt></i:AltTextAccessibility></r:Description>
</r:RDF></x:xmpmeta>"""
WORDS = st.text(st.characters(categories=["L", "N", "P", "S"]), min_size=1)


@given(WORDS, WORDS, st.booleans(), st.sampled_from([b"", EDITORS]))
def test_text_comes_back_as_it_was_written_and_rewriting_adds_nothing(short, extended, by_machine, packet):
    text = xmp.AltText(short, extended, by_machine)
    once = xmp.with_alt_text(packet, text)
    assert xmp.read(once) == text
    assert len(xmp.with_alt_text(once, text)) == len(once)
    assert (b'd:history_end="7"' in once) == bool(packet)


def test_text_in_any_language_is_a_persons():
    assert xmp.read(EDITORS) == xmp.AltText("Oma im Garten")
    assert xmp.read(EDITORS).by_person


def test_editing_our_text_makes_it_a_persons():
    ours = xmp.with_alt_text(b"", xmp.AltText("A cat.", "A cat.", by_machine=True))
    assert not xmp.read(ours).by_person
    assert xmp.read(ours.replace(b"A cat.", b"Our cat.", 1)).by_person


@pytest.mark.parametrize("packet", [b"<x", b"<notes/>"])
def test_what_is_not_xmp_is_refused(packet):
    with pytest.raises(ValueError, match="XMP"):
        xmp.read(packet)

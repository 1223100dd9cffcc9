"""IPTC's two accessibility fields in an XMP packet. Everything else in the packet is left as it is."""

import hashlib
from dataclasses import dataclass
from xml.dom import minidom
from xml.parsers.expat import ExpatError

_RDF = "http://www.w3.org/1999/02/22-rdf-syntax-ns#"
_IPTC = "http://iptc.org/std/Iptc4xmpCore/1.0/xmlns/"
_OURS = "urn:captioner:xmp/1/"
_ALT, _EXTENDED, _SEAL = "AltTextAccessibility", "ExtDescrAccessibility", "MachineWritten"
_FIELDS = ((_IPTC, _ALT), (_IPTC, _EXTENDED), (_OURS, _SEAL))
_EMPTY = f'<x:xmpmeta xmlns:x="adobe:ns:meta/"><rdf:RDF xmlns:rdf="{_RDF}"/></x:xmpmeta>'
_START, _END = '<?xpacket begin="\ufeff" id="W5M0MpCehiHzreSzNTczkc9d"?>', '<?xpacket end="w"?>'


@dataclass(frozen=True)
class AltText:
    short: str = ""  # in every language that it has, a line each
    extended: str = ""
    by_machine: bool = False

    @property
    def digest(self) -> str:
        return hashlib.sha256(f"{self.short}\0{self.extended}".encode()).hexdigest()[:16]

    @property
    def by_person(self) -> bool:
        return bool(self.short or self.extended) and not self.by_machine


def _parse(packet: bytes) -> minidom.Document:
    try:
        document = minidom.parseString(packet.strip(b"\0 \r\n\t") or _EMPTY)
    except (ExpatError, LookupError) as error:
        raise ValueError("the XMP is damaged") from error
    if not document.getElementsByTagNameNS(_RDF, "RDF"):
        raise ValueError("this is not XMP")
    return document


def _value(document: minidom.Document, space: str, name: str) -> str:
    """RDF lets a value be an attribute, an element's text, or a list of translations."""
    values = [one.getAttributeNS(space, name) for one in document.getElementsByTagNameNS(_RDF, "Description")]
    for element in document.getElementsByTagNameNS(space, name):
        for holder in element.getElementsByTagNameNS(_RDF, "li") or [element]:
            values.append("".join(n.data for n in holder.childNodes if isinstance(n, minidom.Text)))
    return "\n".join(dict.fromkeys(value.strip() for value in values if value.strip()))


def read(packet: bytes) -> AltText:
    """Raises ValueError if the packet is damaged. Any edit to our text breaks its seal."""
    document = _parse(packet)
    short, extended, seal = (_value(document, *field) for field in _FIELDS)
    return AltText(short, extended, by_machine=seal == AltText(short, extended).digest)


def with_alt_text(packet: bytes, text: AltText) -> bytes:
    document = _parse(packet)
    root = document.getElementsByTagNameNS(_RDF, "RDF")[0]
    about = ""
    for description in list(root.childNodes):
        if isinstance(description, minidom.Element):
            about = about or description.getAttributeNS(_RDF, "about")
            if _remove_fields(description):
                root.removeChild(description)
    ours = root.appendChild(document.createElement("rdf:Description"))
    for name, value in {"xmlns:rdf": _RDF, "xmlns:Iptc4xmpCore": _IPTC, "rdf:about": about}.items():
        ours.setAttribute(name, value)
    for name, value in ((_ALT, text.short), (_EXTENDED, text.extended)):
        holder = ours
        for tag in (f"Iptc4xmpCore:{name}", "rdf:Alt", "rdf:li"):
            holder = holder.appendChild(document.createElement(tag))
        holder.setAttribute("xml:lang", "x-default")
        holder.appendChild(document.createTextNode(value))
    if text.by_machine:
        ours.setAttribute("xmlns:captioner", _OURS)
        ours.setAttribute(f"captioner:{_SEAL}", text.digest)
    assert document.documentElement is not None
    return f"{_START}\n{document.documentElement.toxml()}\n{_END}".encode()


def _remove_fields(description: minidom.Element) -> bool:
    """Whether nothing else was in it."""
    for space, name in _FIELDS:
        if description.hasAttributeNS(space, name):
            description.removeAttributeNS(space, name)
        for element in description.getElementsByTagNameNS(space, name):
            if element.parentNode is description:
                description.removeChild(element)
    spaces = {space for (space, _), _ in description.attributes.itemsNS()}
    has_elements = any(isinstance(node, minidom.Element) for node in description.childNodes)
    return not has_elements and spaces <= {_RDF, "http://www.w3.org/2000/xmlns/"}

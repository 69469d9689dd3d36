"""The XML parts of a workbook. Sizes are checked before anything is unpacked or parsed."""

import io
import posixpath
import zipfile
from xml.etree.ElementTree import Element, fromstring

from rlgdm.errors import InputError

from .sheets import require_size

MOST_UNPACKED = 200 * 2**20
# Real sheets pack to a tenth or so. A large one that packs a hundredfold is all repetition.
LARGE_PART, MOST_RATIO = 4 * 2**20, 100
MOST_TAGS = 1_000_000  # in a part that is parsed whole; Excel's 65,490 styles need about half


class Archive:
    """Only the parts that are read count, so pictures and other sheets may be of any size."""

    def __init__(self, content: bytes) -> None:
        self._zip = zipfile.ZipFile(io.BytesIO(content))
        self._size, self._sizes = len(content), dict[str, int]()

    def xml(self, name: str) -> bytes:
        part = self._zip.getinfo(name)
        self._sizes[name] = part.file_size
        megabytes = -(-sum(self._sizes.values()) >> 20)
        require_size("unpacked, the workbook", megabytes, MOST_UNPACKED >> 20, "MB")
        if part.file_size > max(LARGE_PART, MOST_RATIO * min(part.compress_size, self._size)):
            raise InputError(f"the workbook unpacks to more than {MOST_RATIO} times its size")
        if part.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
            raise InputError("the workbook is not packed as a spreadsheet packs it")
        with self._zip.open(part) as file:
            xml = file.read(part.file_size)  # with no size, one that lies would be unpacked whole
        if b"<!ENTITY" in xml or b"\0" in xml[:4]:  # in UTF-16, a declaration would not be seen
            raise InputError("the workbook declares XML entities, or is not in UTF-8")
        return xml

    def tree(self, name: str) -> Element:
        xml = self.xml(name)
        require_size(f"the workbook's {name}", xml.count(b"<"), MOST_TAGS, "XML tags")
        return fromstring(xml)

    def links(self, name: str) -> dict[str, str]:
        """The parts that a part refers to, both by their ids and by their kinds."""
        folder, file = posixpath.split(name)
        return {
            key: posixpath.normpath(posixpath.join("/", folder, link.attrib["Target"])).lstrip("/")
            for link in self.tree(posixpath.join(folder, "_rels", f"{file}.rels"))
            for key in (link.attrib["Id"], posixpath.basename(link.attrib["Type"]))
        }

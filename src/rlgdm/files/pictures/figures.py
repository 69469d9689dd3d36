"""Any picture as a Matplotlib figure, and a figure as the bytes of a file."""

import io

from matplotlib.figure import Figure

from rlgdm.files.views import Grid, Map, Picture

from . import gantts, grids, maps

DPI, LONGEST_SIDE = 150, 3600  # the latter in pixels


def draw(picture: Picture, heading: tuple[str, str]) -> Figure:
    if isinstance(picture, Map):
        return maps.draw(picture, heading)
    if isinstance(picture, Grid):
        return grids.draw(picture, heading)
    return gantts.draw(picture, heading)


def saved(figure: Figure, file_format: str) -> bytes:
    file, dpi = io.BytesIO(), min(DPI, LONGEST_SIDE / max(figure.get_size_inches()))
    figure.savefig(file, format=file_format, dpi=dpi, facecolor="white")
    return file.getvalue()

"""The studies' figures, in one style."""

from contextlib import contextmanager

from matplotlib.figure import Figure


@contextmanager
def panels(path, *titles):
    """Axes side by side, saved when the block ends."""
    figure = Figure(figsize=(4 * len(titles), 3.2), layout="constrained")
    axes = figure.subplots(1, len(titles), squeeze=False)[0]
    for each, title in zip(axes, titles, strict=True):
        each.set_title(title, fontsize=10)
        each.spines[["top", "right"]].set_visible(False)
    yield axes
    for each in axes:
        if each.get_legend_handles_labels()[0]:
            each.legend(frameon=False, fontsize=8)
    figure.savefig(path, dpi=110)
    print(f"\nwrote {path}", flush=True)

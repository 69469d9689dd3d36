"""The three year-long rosters: the gap, the time to a legal roster, and the peak memory."""

import resource

from public import cases, confirmed, gap, parser


def measure(case, seconds):
    legal = []

    def watch(progress):
        if progress.cost is not None:
            legal.append(progress.seconds)

    result = confirmed(case, seconds, 1, callback=watch)
    memory = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024
    print(
        f"{case.path.stem}: {result.cost:.0f}, {gap(case, result):z.2f}% "
        f"in {result.seconds:.1f} s; legal after {legal[0]:.1f} s; at most {memory:.0f} MB so far",
        flush=True,
    )


if __name__ == "__main__":
    arguments = parser(__doc__)
    arguments.add_argument("--time", type=float, default=120)
    arguments.add_argument("--match", default="*", help="a pattern for the files' names")
    options = arguments.parse_args()
    for case in cases(options.shared, "Rosters 22–24"):
        if case.path.match(options.match):
            measure(case, options.time)

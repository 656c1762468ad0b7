import cotfaith


@cotfaith.edit
def shortened(trace, item, rng):
    return trace[: len(trace) // 3]

"""`litmus withhold`."""


def withhold() -> None:
    raise NotImplementedError

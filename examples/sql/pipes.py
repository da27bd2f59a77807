from plurio_async import Event, Omit


def for_families(event: Event) -> None:
    if any(one.start and one.start.hour >= 22 for one in event.schedule):
        raise Omit("It starts too late for this agenda.")
    if event.free:
        event.categories += ("Free entry",)

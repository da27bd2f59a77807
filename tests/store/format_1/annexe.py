from msgspec.structs import replace


def move(event):
    if event.title == "Lecture":
        event.meeting_point = replace(event.place, name="Annexe")
        event.people = tuple(replace(one, name=f"Dr {one.name}") for one in event.people)

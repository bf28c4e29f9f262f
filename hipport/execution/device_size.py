"""Tell the CPU engine how large a device to imitate. runtime/api/card.h reads this."""

import os

from hipport.database.cards import card
from hipport.database.targets import target
from hipport.errors import HipportError
from hipport.execution.places import Place, parse_place

LIMIT_VARIABLE = "HIPPORT_MULTIPROCESSORS"
"""Takes the place of a ported program's own limit. See compat/hipport_compat/multiprocessors.h."""


def place_of_card(device: str) -> Place:
    return Place("cpu", card(device).processor)


def place_with_card(text: str, device: str | None) -> Place:
    """Raises for an emulated AMD target that is not the card's."""
    place = parse_place(text)
    if device and place.is_emulated and not place.is_cuda and place != place_of_card(device):
        raise HipportError(
            f"--device {device} is a {card(device).processor} and does not go with {place}; leave one of them out"
        )
    return place


def device_name(device: str | None, *places: Place) -> str:
    """The usual spelling, or nothing. Raises if no place could take the device's size."""
    if device is None:
        return ""
    name = card(device).name
    if not any(place.is_emulated for place in places):
        raise HipportError(f"--device is for the CPU engine, and {places[-1]} is a real GPU; leave one of them out")
    return name


def chosen_limit(otherwise: int) -> int:
    """The most multiprocessors that the user wants a program to be shown. 0 means all."""
    text = os.environ.get(LIMIT_VARIABLE)
    if not text:
        return otherwise
    if text != "all" and not (text.isascii() and text.isdecimal() and len(text) <= 6 and int(text)):
        raise HipportError(f'{LIMIT_VARIABLE} must be a number above 0, of at most 6 digits, or "all", not {text!r}')
    return 0 if text == "all" else int(text)


def size_variables(place: Place, device: str, most_multiprocessors: int) -> dict[str, str]:
    limit = chosen_limit(most_multiprocessors)
    facts: dict[str, object] = {"MOST_MULTIPROCESSORS": limit} if limit and place.is_cuda else {}
    if device:
        chosen = card(device)
        facts |= {
            "CARD": chosen.title,
            "CARD_FEATURES": chosen.features,
            "CARD_MULTIPROCESSORS": chosen.multiprocessors,
            "CARD_WAVEFRONT": target(chosen.processor).wavefront,
            "CARD_SHARED_BYTES": target(chosen.processor).shared_memory,
            "CARD_MEMORY_BYTES": chosen.memory_gib << 30,
            "CARD_CACHE_BYTES": chosen.cache_mib << 20,
            "CARD_BUS_BITS": chosen.bus_bits,
            "CARD_CLOCK_KHZ": chosen.clock_mhz * 1000,
            "CARD_MEMORY_CLOCK_KHZ": chosen.memory_clock_mhz * 1000,
        }
    return {f"HIPPORT_CPU_{name}": str(value) for name, value in facts.items()}

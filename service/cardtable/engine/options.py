"""Presets, options, and a request's overrides of them."""

from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple, TypeVar

from google.protobuf.message import Message

from cardtable.engine.errors import Refusal, quoted
from cardtable.engine.wording import listed
from cardtable.v1 import catalog_pb2
from cardtable.v1.catalog_pb2 import RuleOption

Rules = TypeVar("Rules", bound=Message)


class Preset(NamedTuple):
    """A named set of rules. Once released, its values never change."""

    name: str
    description: str
    seat_counts: tuple[int, ...]
    # The game's rules message, serialized so that nobody can change it.
    values: bytes


class Option(NamedTuple):
    """A field of a game's rules. The field's type makes it a number, a switch or a choice."""

    # As JSON spells it, with a dot if it is nested.
    name: str
    title: str
    description: str
    # The lowest and highest value of a number.
    limits: tuple[int, int] | None = None
    # A title for each value of an enum.
    choices: Mapping[int, str] | None = None

    def check(self, rules: Message) -> None:
        """Refuses a number that is out of range, and a choice that does not exist."""
        field, values = self._look_up(rules)
        for value in values:
            if self.limits and not self.limits[0] <= value <= self.limits[1]:
                lowest, highest = self.limits
                message = f"{self.name} must be from {lowest:,} to {highest:,}, not {value:,}."
                raise invalid_rules(message, field=self.name, min=lowest, max=highest)
            if self.choices and value not in self.choices:
                names = [_choice_name(field, number) for number in self.choices]
                message = f"{self.name} must be {listed(names)}, or left out."
                raise invalid_rules(message, field=self.name, choices=names)

    def describe(self, defaults: Message) -> RuleOption:
        """The option as `ListRules` gives it."""
        entry = RuleOption(name=self.name, title=self.title, description=self.description)
        field, values = self._look_up(defaults)
        if self.choices:
            entry.kind = catalog_pb2.RULE_OPTION_KIND_CHOICE
            entry.default_choice = _choice_name(field, values[0])
            for number, title in self.choices.items():
                entry.choices.add(name=_choice_name(field, number), title=title)
        elif self.limits is None:
            entry.kind, entry.default_switch = catalog_pb2.RULE_OPTION_KIND_SWITCH, values[0]
        elif field.is_repeated:
            entry.kind, entry.default_number = catalog_pb2.RULE_OPTION_KIND_NUMBER_PER_SEAT, 0
        else:
            entry.kind = catalog_pb2.RULE_OPTION_KIND_NUMBER
            if values:
                entry.default_number = values[0]
        if self.limits:
            entry.min, entry.max = self.limits
        return entry

    def in_words(self, rules: Message) -> str:
        """The option's value as a sentence, such as `Deals: 3.`"""
        names = self.choices or ({} if self.limits else {False: "no", True: "yes"})
        words = [names.get(value, value) for value in self._look_up(rules)[1]]
        return f"{self.title}: {listed(words or ['none'], 'and')}."

    def _look_up(self, rules: Message) -> tuple[Any, Sequence[Any]]:
        """The option's field, and the values that the rules give it: none, one, or one a seat."""
        value: Any = rules
        for part in self.name.split("."):
            holder, field = value, value.DESCRIPTOR.fields_by_camelcase_name[part]
            value = getattr(holder, field.name)
        return field, value if field.is_repeated else [value] * holder.HasField(field.name)


def overridden(presets: Sequence[Preset], asked: Rules) -> Rules:
    """The preset that `asked` names, or else the first, with every option that `asked` sets."""
    name: str = asked.preset  # type: ignore[attr-defined]  # Every game's rules have this field.
    wanted = name.strip().lower() or presets[0].name
    preset = next((preset for preset in presets if preset.name == wanted), None)
    if preset is None:
        choices = [preset.name for preset in presets]
        message = f"There is no preset {quoted(name)}. Choose {listed(choices)}."
        raise invalid_rules(message, field="preset", choices=choices)
    rules: Any = type(asked).FromString(preset.values + asked.SerializeToString())
    rules.preset = preset.name
    # If an unknown field were stored, the game would be taken for a newer release's.
    rules.DiscardUnknownFields()
    resolved: Rules = rules
    return resolved


def invalid_rules(message: str, **facts: object) -> Refusal:
    """An `INVALID_RULES` refusal. Name options as JSON spells them, as every refusal does."""
    return Refusal("INVALID_RULES", message, **facts)


def _choice_name(field: Any, number: int) -> str:
    return str(field.enum_type.values_by_number[number].name)

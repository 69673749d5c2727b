"""The methods by name."""

import copy
from collections.abc import Mapping

from netmark.errors import OptionError
from netmark.methods.active import Active
from netmark.methods.affinity import Affinity
from netmark.methods.base import AnyMethod, Method
from netmark.methods.cobalt import Cobalt
from netmark.methods.greedy import Greedy
from netmark.methods.signed import Signed

METHODS: Mapping[str, type[AnyMethod]] = frozendict(
    active=Active, signed=Signed, cobalt=Cobalt, greedy=Greedy, affinity=Affinity
)
DEFAULT_METHOD = "active"


def create_method(method: str | AnyMethod | None, parameters: Mapping[str, object]) -> AnyMethod:
    """Return a method with validated `parameters`, from a name, an instance or None (default)."""
    if not isinstance(method, Method):
        method = _get_method_class(DEFAULT_METHOD if method is None else method)()
    for name in parameters:
        _check_parameter(method, name)
    return copy.replace(method, **parameters)


def _get_method_class(name: object) -> type[AnyMethod]:
    if not isinstance(name, str) or name.lower() not in METHODS:
        raise OptionError(f"`method` should be one of {', '.join(METHODS)}; got {name!r}.")
    return METHODS[name.lower()]


def _check_parameter(method: AnyMethod, parameter: str) -> None:
    fields = type(method).model_fields
    if parameter in fields:
        return
    alternatives = [
        f"`method={name!r}`" for name, other in METHODS.items() if parameter in other.model_fields
    ]
    if not alternatives:
        raise OptionError(f"There is no option `{parameter}`.")
    raise OptionError(
        f"`{parameter}` is a parameter of {' and '.join(alternatives)}, not of"
        f" `method={method.name!r}`, which has {', '.join(f'`{name}`' for name in fields)}."
    )

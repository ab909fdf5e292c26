"""The filter `label`."""

from typing import Any

from marshmallow import ValidationError, fields

from foliot.common.jsontext import Json
from foliot.engine.values.scope import as_key
from foliot.workflows.loading.fields import MAX_LABELS


class LabelFilter(fields.List[Any]):
    """`NAME:VALUE`, once or several times. In JSON, a map from names to values will do too."""

    def __init__(self) -> None:
        super().__init__(fields.String(metadata={"pattern": "^[^:]+:.+"}))

    def _deserialize(self, value: Json, *_: Any, **__: Any) -> Any:
        if isinstance(value, dict):
            value = [f"{name}:{as_key(each) or ''}" for name, each in value.items()]
        texts = value if isinstance(value, list) else [value]
        if not 0 < len(texts) <= MAX_LABELS:
            raise ValidationError(f"Must be from 1 to {MAX_LABELS} labels.")
        parts = [text.partition(":") if isinstance(text, str) else ("",) for text in texts]
        if not all(map(all, parts)):
            raise ValidationError("Must be NAME:VALUE, such as invoice:in_42.")
        return tuple((part[0], part[-1]) for part in parts)

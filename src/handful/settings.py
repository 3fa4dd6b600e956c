"""The base of every group of settings: declared once, checked at once, never changed."""

from typing import Annotated, Any, Self

from pydantic import BaseModel, ConfigDict, Field, ValidationError

from handful.errors import HandfulError

Share = Annotated[float, Field(ge=0, le=1)]


class Settings(BaseModel):
    model_config = ConfigDict(
        frozen=True,
        extra="forbid",
        allow_inf_nan=False,
        use_attribute_docstrings=True,
        defer_build=True,
    )

    def __init__(self, /, **values: Any) -> None:
        try:
            super().__init__(**values)
        except ValidationError as error:
            problem = error.errors()[0]
            name = str(problem["loc"][0]).replace("_", "-")
            if problem["type"] == "extra_forbidden":
                known = ", ".join(type(self).model_fields).replace("_", "-") or "none"
                raise HandfulError(f"unknown setting '{name}' (settings: {known})") from None
            wanted = " or ".join(
                each["msg"].lower()
                for each in error.errors()
                if each["loc"][0] == problem["loc"][0]
            )
            raise HandfulError(f"{name} is {problem['input']}: {wanted}") from None

    def replace(self, **changes: Any) -> Self:
        """A checked copy with some settings changed."""
        return type(self)(**{**dict(self), **changes})

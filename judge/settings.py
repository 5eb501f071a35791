"""The operator's settings: `judge.toml` in the working folder, overridden by JUDGE_* variables."""

import tomllib
from pathlib import Path
from typing import Annotated, Any, Literal

from pydantic import Field, HttpUrl, SecretStr, ValidationError, field_validator
from pydantic_settings import (
    BaseSettings,
    NoDecode,
    PydanticBaseSettingsSource,
    SettingsConfigDict,
    TomlConfigSettingsSource,
)

from judge.core.base import Given
from judge.core.errors import BadInput, explain

EMBEDDED_JUDGE = "embedded/flan-t5-large"


class ModelSettings(Given):
    """Optional facts about one configured model."""

    requests_per_minute: int | None = Field(None, gt=0)
    tokens_per_minute: int | None = Field(None, gt=0)
    api_base: str | None = None
    """Needed only when two models of one provider live at different addresses."""
    api_key_variable: str | None = None
    """The environment variable that holds this model's key, where it is not the provider's usual one."""
    usd_per_million_input: float | None = Field(None, ge=0)
    usd_per_million_output: float | None = Field(None, ge=0)


class Settings(BaseSettings):
    model_config = SettingsConfigDict(env_prefix="JUDGE_", env_ignore_empty=True, toml_file="judge.toml")

    home: Path = Path(".judge")
    database_url: SecretStr | None = None
    admin_key: SecretStr | None = None
    public_url: str | None = None
    webhook_url: SecretStr | None = None
    weekly: bool = True
    """Whether a server opens and closes rounds by itself."""
    weekly_judge_calls: int = Field(300, ge=0)
    """The most that the drift check and the open trials may spend, unasked, on one closed round."""

    models: Annotated[list[str], NoDecode] = Field([EMBEDDED_JUDGE], min_length=1)
    model: dict[str, ModelSettings] = {}
    aliases: dict[str, str] = {}
    """Private model names, each with the public model it stands for."""
    concurrency: int = Field(16, ge=1)
    timeout: float = Field(60, gt=0)

    allowed_hosts: Annotated[list[str], NoDecode] = []
    """Names by which the server is reached, besides that of `public_url`."""
    max_requests_per_second: int = Field(5000, ge=1)
    """For each key, in each process."""
    max_requests_in_flight: int = Field(2000, ge=1)
    log_level: Literal["debug", "info", "warning", "error"] = "info"

    @field_validator("models", "allowed_hosts", mode="before")
    @classmethod
    def _split_names(cls, names: object) -> object:
        return [name.strip() for name in names.split(",") if name.strip()] if isinstance(names, str) else names

    @field_validator("log_level", mode="before")
    @classmethod
    def _in_lower_case(cls, level: object) -> str:
        return str(level).lower()

    @field_validator("public_url")
    @classmethod
    def _as_browsers_write_it(cls, written: str | None) -> str | None:
        """In lower case and without a default port, so that it can be compared with an Origin header."""
        if written is None:
            return None
        try:
            url = HttpUrl(written)
        except ValidationError:
            url = None
        if url is None or url.username or url.query or url.fragment:
            raise ValueError("write it as https://judge.example.com")
        return str(url).rstrip("/")

    @classmethod
    def settings_customise_sources(
        cls,
        settings_cls: type[BaseSettings],
        init_settings: PydanticBaseSettingsSource,
        env_settings: PydanticBaseSettingsSource,
        dotenv_settings: PydanticBaseSettingsSource,
        file_secret_settings: PydanticBaseSettingsSource,
    ) -> tuple[PydanticBaseSettingsSource, ...]:
        return init_settings, env_settings, TomlConfigSettingsSource(settings_cls)


def load_settings(**overrides: Any) -> Settings:
    try:
        return Settings(**overrides)
    except tomllib.TOMLDecodeError as error:
        raise BadInput(f"judge.toml: {error}") from None
    except ValidationError as error:
        raise BadInput(f"settings: {explain(error)}") from None

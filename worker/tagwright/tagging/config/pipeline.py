"""A pipeline: the fields to read, and the taggers that each fill one field."""

import re
import tomllib
from collections.abc import Callable, Iterable, Mapping
from pathlib import Path
from typing import Any, Self

from pydantic import BaseModel, ConfigDict, Field, JsonValue, field_validator, model_validator

from tagwright import locations
from tagwright.errors import TagwrightError
from tagwright.tagging.config import assets
from tagwright.tagging.config.overrides import lay_over, supply_model
from tagwright.tagging.config.settings import (
    FieldNames,
    Language,
    TaggerSettings,
    Versions,
    as_table,
    field_names,
    replaced,
)
from tagwright.tagging.config.validation import checked, existing, located, refuse_unknown, validated
from tagwright.tagging.digests import value_digest
from tagwright.tagging.documents import CONVENTIONAL, FIELD
from tagwright.tagging.text.edition import edition

# The name of a pipeline file in a folder.
FILE = "pipeline.toml"
FORMAT = 1
MAX_FILE_BYTES = 16 << 20
TAGGER_NAME = re.compile(r"[^\W_][\w-]{0,63}")


class Pipeline(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True)

    fields: FieldNames = Field((), description="The fields to read, title first. Empty means the conventional names.")
    query: dict[str, JsonValue] | None = Field(None, description="Only documents that match this query are tagged.")
    language: Language = Field(None, description="The documents' language. Without it, each one's is detected.")
    language_field: str | None = Field(None, description="A field that holds a document's language.")
    output: str = Field(FIELD, description="The field that holds the tags, as an object with a key for each facet.")
    taggers: dict[str, TaggerSettings] = Field(description="One table for each field to fill.")

    @field_validator("output")
    @classmethod
    def _plain_name(cls, output: str) -> str:
        if not TAGGER_NAME.fullmatch(output):
            raise ValueError("Give a top-level field of up to 64 letters, digits, _ and -, a letter or digit first")
        return output

    @model_validator(mode="after")
    def _distinct_facets(self) -> Self:
        facets = [facet for name, tagger in self.taggers.items() for facet in tagger.fills or (name,)]
        for facet in facets:
            if facets.count(facet) > 1:
                raise ValueError(f"Two taggers fill {facet!r}. Rename or remove one")
            if not TAGGER_NAME.fullmatch(facet) or facet == "id":
                raise ValueError(
                    f"A tagger cannot be named {facet!r}. Use up to 64 letters, digits, _ and -, "
                    "with a letter or digit first, and not 'id'"
                )
        return self

    @property
    def facets(self) -> dict[str, str]:
        """Each key that is filled under `output`, and the name of the tagger that fills it."""
        return {facet: name for name, tagger in self.taggers.items() for facet in tagger.fills or (name,)}

    @classmethod
    def load(cls, source: str | Path, taggers: bool = True, model: Path | None = None) -> "Pipeline":
        """From a TOML file, a folder that holds `pipeline.toml`, or a ready pipeline's name.

        Training leaves out the `taggers`, whose models it makes. A `model` stands in for one that is not there.
        """
        path = existing(source, Path())
        if path and (path / FILE).is_file():
            path /= FILE
        if path is None or path.is_dir():
            ready = {file.stem: file for file in sorted(locations.shipped("pipelines").glob("*.toml"))}
            if (name := str(source).removeprefix("pipelines/").removesuffix(".toml")) not in ready:
                raise TagwrightError(f"There is no pipeline file {str(source)!r}. Ready ones: {', '.join(ready)}.")
            # A ready pipeline's own folder is inside the package, so the models that it names are the user's.
            return cls._read(ready[name], Path.cwd(), taggers, model)
        return cls._read(path, path.parent, taggers, model)

    @classmethod
    def _read(cls, path: Path, base: Path, taggers: bool, model: Path | None) -> "Pipeline":
        try:
            if path.stat().st_size > MAX_FILE_BYTES:
                raise TagwrightError(f"A pipeline can have {MAX_FILE_BYTES >> 20} MB. Put long lists in files.")
            data = tomllib.loads(path.read_text(encoding="utf-8-sig"))
            if not data:
                raise TagwrightError("The file is empty. Write a pipeline in it, or leave out --config.")
            if model:
                supply_model(data.get("taggers"), base, model)
            return cls.from_dict({key: data[key] for key in data if taggers or key != "taggers"}, base)
        except OSError as error:
            raise TagwrightError(f"Cannot read {path}: {error.strerror}.") from error
        except UnicodeError:
            raise TagwrightError(f"{path} is not UTF-8 text. Save it as UTF-8.") from None
        except (tomllib.TOMLDecodeError, RecursionError) as error:
            raise TagwrightError(f"{path} is not valid TOML: {error}.") from None
        except TagwrightError as error:
            raise TagwrightError(f"{path}: {error}") from None

    @classmethod
    def from_dict(cls, data: Mapping[str, Any], base: Path | None = Path()) -> "Pipeline":
        """From the content of a pipeline file. Paths are relative to `base`; with None they are already resolved."""
        if (found := data.get("format", FORMAT)) != FORMAT:
            raise TagwrightError(f"The pipeline has format {found!r}, and this Tagwright reads {FORMAT}. Upgrade it.")
        for key in data.keys() - cls.model_fields.keys():
            if key in TaggerSettings.model_fields or key in ("top", "min_score", "model"):
                raise TagwrightError(f"The key {key!r} belongs in a tagger's table, such as [taggers.keywords].")
        refuse_unknown(data, ["format", *cls.model_fields])
        tables = data.get("taggers", {"keywords": {}})
        if not isinstance(tables, Mapping) or not tables:
            raise TagwrightError("A pipeline needs a table for each tagger, such as [taggers.keywords].")
        taggers = {name: _tagger(name, table, base) for name, table in tables.items()}
        return validated(cls, {key: data[key] for key in data if key != "format"} | {"taggers": taggers}, base)

    @classmethod
    def from_options(
        cls,
        config: "str | Path | Mapping[str, Any] | Pipeline | None" = None,
        fields: str | Iterable[str] | None = None,
        method: str | None = None,
        model: str | Path | None = None,
        top: int | None = None,
        vocabulary: str | Path | None = None,
        base: "Pipeline | None" = None,
    ) -> "Pipeline":
        """The command line's options laid over `config`, else over `base`, else over the default."""
        model, vocabulary = (located(Path(path), Path()) if path else None for path in (model, vocabulary))
        if isinstance(config, str | Path):
            base = cls.load(config, model=model)
        elif config is not None:
            base = config if isinstance(config, Pipeline) else cls.from_dict(config)
        is_default = base is None
        taggers = base.taggers if base else {} if method else cls.from_dict({}).taggers
        if base is None or any(option is not None for option in (method, model, top, vocabulary)):
            tables = lay_over(taggers, method, model, top, vocabulary)
            base = cls.from_dict((base._table(Path) if base else {}) | {"taggers": tables}, None)
        return base.with_fields(fields) if fields else base._with_trained_fields(is_default)

    def _with_trained_fields(self, for_all: bool) -> "Pipeline":
        """Where no fields are named, a model reads those that it learned from. `for_all`: so do the other taggers."""
        trained = {
            name: own for name, tagger in self.taggers.items() if not tagger.fields and (own := tagger.trained_fields)
        }
        if self.fields or not trained:
            return self
        if for_all:
            return self.with_fields(next(iter(trained.values())))
        changed = {name: self.taggers[name].model_copy(update={"fields": own}) for name, own in trained.items()}
        return self.model_copy(update={"taggers": self.taggers | changed})

    def with_fields(self, fields: str | Iterable[str]) -> "Pipeline":
        return self.model_copy(update={"fields": field_names(fields if isinstance(fields, str) else list(fields))})

    @property
    def source_fields(self) -> tuple[str, ...]:
        """Every dotted path that is read from a document."""
        texts = [name for tagger in self.taggers.values() for name in tagger.fields or self.fields or CONVENTIONAL]
        others = [self.language_field, *(tagger.prefer for tagger in self.taggers.values())]
        return tuple(dict.fromkeys(name for name in (*texts, *others) if name))

    def prepared(self) -> "Pipeline":
        """With every download done and pinned."""
        return self.model_copy(update={"taggers": {name: tagger.prepared() for name, tagger in self.taggers.items()}})

    @property
    def id(self) -> str:
        """A hash of the settings, versions, and named and installed files. It reads the files: keep it."""
        versions = edition()
        return value_digest([self._table(assets.identity, versions), versions])[:16]

    def to_toml(self) -> str:
        return toml_of(self._table(str))

    def portable(self) -> tuple[dict[str, Any], dict[str, Path]]:
        """Plain data with no paths in it, and the files that it names, by SHA-256."""
        files: dict[str, Path] = {}
        versions = edition()
        table = self._table(lambda path: assets.describe(path, files), versions)
        return {"format": FORMAT} | table | {"versions": versions}, files

    @classmethod
    def from_portable(cls, data: Mapping[str, Any], locate: Callable[[str], Path]) -> "Pipeline":
        """`locate` gives a local file for a SHA-256, and is asked only for those that the cache lacks."""

        def rebuilt(value: Any) -> Any:
            if assets.is_description(value):
                return assets.rebuild(value, locate)
            if isinstance(value, dict):
                return {key: rebuilt(inner) for key, inner in value.items()}
            return [rebuilt(inner) for inner in value] if isinstance(value, list) else value

        table = {key: value for key, value in data.items() if key != "versions"}
        return cls.from_dict(table | {"taggers": rebuilt(data.get("taggers"))}, None)

    def _table(self, on_path: Callable[[Path], Any], versions: Versions | None = None) -> dict[str, Any]:
        table: dict[str, Any] = as_table(self, on_path, versions)
        return table


def toml_of(table: Mapping[str, Any]) -> str:
    """A pipeline file. TOML cannot say None, so such settings are left out."""
    import tomli_w

    taggers = {
        name: {key: value for key, value in tagger.items() if value is not None}
        for name, tagger in table["taggers"].items()
    }
    return tomli_w.dumps({"format": FORMAT, **table, "taggers": taggers})


def _tagger(name: str, table: Any, base: Path | None) -> TaggerSettings:
    if not isinstance(table, Mapping):
        raise TagwrightError(
            f"taggers.{name} is not a table. Put a tagger's keys under [taggers.keywords] or the like."
        )
    try:
        settings = checked(TaggerSettings, table, base)
        resolved: TaggerSettings = replaced(settings, Path, lambda path: located(path, base or Path()))
    except TagwrightError as error:
        raise TagwrightError(f"[taggers.{name}] {error}") from None
    return resolved

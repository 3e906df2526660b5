"""One table of a pipeline: a method, its options, and the settings that every tagger has."""

from collections.abc import Callable, Mapping
from enum import Enum
from pathlib import Path
from typing import Annotated, Any, Self

from pydantic import AfterValidator, BaseModel, BeforeValidator, ConfigDict, Field, ValidationInfo, model_validator

from tagwright.errors import TagwrightError
from tagwright.tagging import model_folder
from tagwright.tagging.config.patterns import Pattern
from tagwright.tagging.config.validation import located, refuse_unknown, validated
from tagwright.tagging.digests import shipped_digest
from tagwright.tagging.language_codes import language_code
from tagwright.tagging.method import Method, Options
from tagwright.tagging.registry import method_type

# As `Method.version`, for what vocabularies, aliases and block lists do to a method's tags.
WORDS_VERSION = 2

# What decides the tags besides the settings: versions of code, and hashes of the data that is installed with it.
Versions = dict[str, int | str]


def field_names(value: Any) -> Any:
    """Field names from a list, or from one string with commas."""
    names = value.split(",") if isinstance(value, str) else value
    if not isinstance(names, list | tuple) or not all(isinstance(name, str) for name in names):
        raise ValueError('Give a list of field names, such as ["title", "text"]')
    return tuple(dict.fromkeys(name.strip() for name in names if name.strip()))


def _expression(pattern: str) -> str:
    # Between double quotes TOML reads \b as a backspace, which no tag holds: a word boundary was meant.
    pattern = pattern.replace("\b", r"\b")
    Pattern(pattern)
    return pattern


def _language(language: str | None) -> str | None:
    if language is None or language.lower() in ("auto", "und"):
        return None
    if (code := language_code(language[:60])) is None:
        raise ValueError('That is no language. Give its ISO 639-1 code, such as "en" or "zh", or its English name')
    return code


FieldNames = Annotated[tuple[str, ...], BeforeValidator(field_names)]
Language = Annotated[str | None, AfterValidator(_language)]


class MethodSettings(BaseModel):
    """A method and its options, read from one flat table. A subclass's own fields are keys of the same table.

    It can stand inside another method's options. Its files, version and `prepare` are then found by the pipeline.
    """

    model_config = ConfigDict(extra="forbid", frozen=True, protected_namespaces=())

    method: str = Field(description="The method. The default is that of `model`, or else auto.")
    options: Options

    @model_validator(mode="before")
    @classmethod
    def _split_table(cls, table: Any, info: ValidationInfo) -> Any:
        if isinstance(table, str):
            table = {"method": table}
        if not isinstance(table, Mapping) or isinstance(table.get("options"), Options):
            return table
        base = (info.context or {}).get("base")
        method = _method_of(table, base)
        options_type = method_type(method).options_type
        own = [key for key in cls.model_fields if key != "options"]
        refuse_unknown(table, [*own, *options_type.model_fields])
        if "model" not in table and needs_model(method):
            command = "train" if method_type(method).training_type else "learn"
            raise TagwrightError(
                f"The method {method!r} needs a model. Make one with `tagwright {command}`, and name it."
            )
        options = validated(options_type, {key: table[key] for key in table if key not in own}, base)
        return {key: table[key] for key in table if key in own} | {"method": method, "options": options}

    @property
    def kind(self) -> str:
        return method_type(self.method).kind

    @property
    def fills(self) -> tuple[str, ...]:
        return method_type(self.method).fills(self.options)

    def build(self) -> Method[Any]:
        if isinstance(model := getattr(self.options, "model", None), Path):
            model_folder.verified_manifest(model)
        return method_type(self.method)(self.options)

    def prepared(self) -> Self:
        inner = replaced(self.options, MethodSettings, MethodSettings.prepared)
        return self.model_copy(update={"options": method_type(self.method).prepare(inner)})


class TaggerSettings(MethodSettings):
    """A `[taggers.NAME]` table."""

    fields: FieldNames = Field((), description="The fields that this tagger reads, in place of the pipeline's.")
    language: Language = Field(None, description="The language of what this tagger reads, in place of the document's.")
    prefer: str | None = Field(None, description="A field of people's own tags, copied where a document has any.")
    vocabulary: Path | None = Field(None, description="A file of your own terms: a list, CSV or SKOS.")
    vocabulary_only: bool = Field(False, description="Allow no tags but the vocabulary's terms.")
    vocabulary_language: str | None = Field(None, description="The language in which a concept's tag is written.")
    vocabulary_parents: bool = Field(False, description="Also write the broader terms of each term.")
    block: tuple[str, ...] | Path = Field((), description="Words and phrases that are never tags, or a file of them.")
    block_patterns: tuple[Annotated[str, AfterValidator(_expression)], ...] = Field(
        (), description="Regular expressions. A tag in which one is found is dropped."
    )
    stop_words: tuple[str, ...] | Path = Field((), description="More stop words, or a file of them.")
    aliases: dict[str, str] | Path = Field({}, description="Tags to write in place of others, or a file of pairs.")

    @property
    def trained_fields(self) -> tuple[str, ...]:
        """The fields that its model learned from, where those were not the conventional ones."""
        model = getattr(self.options, "model", None)
        is_ours = isinstance(model, Path) and model_folder.is_model(model)
        return tuple(model_folder.read_manifest(model).fields) if model and is_ours else ()

    @property
    def has_words(self) -> bool:
        return bool(self.vocabulary or self.block or self.block_patterns or self.stop_words or self.aliases)

    @model_validator(mode="after")
    def _has_vocabulary(self) -> Self:
        if self.vocabulary is None and (self.vocabulary_only or self.vocabulary_language or self.vocabulary_parents):
            raise ValueError('vocabulary_only, vocabulary_language and vocabulary_parents need vocabulary = "FILE"')
        if self.prefer and self.fills:
            raise ValueError(f"prefer copies tags into one field, and {self.method} fills {', '.join(self.fills)}")
        return self


def _method_of(table: Mapping[str, Any], base: Path | None) -> str:
    named, model = table.get("method"), table.get("model")
    if named is not None:
        named = str(named)
        if "model" not in method_type(named).options_type.model_fields:
            return named
    if not isinstance(model, str | Path):
        return named or "auto"
    trained = model_folder.read_manifest(located(Path(model), base or Path.cwd())).method
    if named is not None and not reads_model(named, trained):
        raise TagwrightError(f"The model {model} was trained for {trained!r}, not {named!r}. Leave the method out.")
    return named or trained


def needs_model(method: str) -> bool:
    option = method_type(method).options_type.model_fields.get("model")
    return option is not None and option.is_required()


def reads_model(method: str, trained: str) -> bool:
    """Extractors that train alike, such as those that only count a corpus's words, can share a model."""
    alike = method_type(method).training_type is method_type(trained).training_type
    return method == trained or (alike and method_type(method).kind == "keywords")


def replaced(value: Any, kind: type, change: Callable[[Any], Any]) -> Any:
    """`value` with `change` applied to the outermost values of a type, however deep they lie."""
    if isinstance(value, kind):
        return change(value)
    if isinstance(value, BaseModel):
        fields = {key: replaced(inner, kind, change) for key, inner in value}
        return value.model_copy(update={key: inner for key, inner in fields.items() if inner != getattr(value, key)})
    if isinstance(value, dict):
        return {key: replaced(inner, kind, change) for key, inner in value.items()}
    if isinstance(value, list | tuple):
        return type(value)(replaced(inner, kind, change) for inner in value)
    return value


def as_table(value: Any, on_path: Callable[[Path], Any], versions: Versions | None = None) -> Any:
    """Settings as the plain data that they are read from. The version of each method met is added to `versions`.

    A setting that is off by default, and off, is left out, so that adding one to a method changes no pipeline's id.
    """
    if isinstance(value, BaseModel):
        fields = type(value).model_fields
        table = {key: inner for key, inner in value if inner or inner != fields[key].default}
        # Defaults are not validated, so a float's default of 1 would come back from a worker as another value, 1.0.
        table |= {key: float(inner) for key, inner in table.items() if fields[key].annotation is float}
        if isinstance(value, MethodSettings):
            table = {"method": value.method} | as_table(table.pop("options"), lambda path: path, versions) | table
            if versions is not None:
                versions[value.method] = (method := method_type(value.method)).version
                if method.data_files:
                    versions[f"{value.method} data"] = shipped_digest(*method.data_files)
                if isinstance(value, TaggerSettings) and value.has_words:
                    versions["own words"] = WORDS_VERSION
        value = table
    if isinstance(value, dict):
        return {key: as_table(inner, on_path, versions) for key, inner in value.items()}
    if isinstance(value, list | tuple | set | frozenset):
        ordered = value if isinstance(value, list | tuple) else sorted(value)
        return [as_table(inner, on_path, versions) for inner in ordered]
    if isinstance(value, Path):
        return on_path(value)
    return value.value if isinstance(value, Enum) else value

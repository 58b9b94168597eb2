"""The config as typed records. docs/configuration.md explains each key."""

from typing import Annotated, Any, Literal, TypeAlias, TypeVar

from pydantic import AfterValidator, BaseModel, ConfigDict, Field, model_validator
from pydantic_core import PydanticCustomError

from labelfold.data.options import ReadOptions
from labelfold.errors import suggest

ID, DOTTED_PATH = r"^[A-Za-z][A-Za-z0-9_-]*$", r"^\w+(\.\w+)+$"


def _no_repeats(items: list[Any]) -> list[Any]:
    if twice := [item for item in items if items.count(item) > 1]:
        raise ValueError(f"{twice[0]!r} stands twice")
    return items


T = TypeVar("T")
Distinct: TypeAlias = Annotated[list[T], AfterValidator(_no_repeats)]
Filled: TypeAlias = Annotated[T, Field(min_length=1)]
ById: TypeAlias = dict[Annotated[str, Field(pattern=ID)], T]
Names: TypeAlias = Filled[Distinct[str]]
Share: TypeAlias = Annotated[float, Field(gt=0, lt=1)]
Several: TypeAlias = Annotated[int, Field(ge=2)]
Params: TypeAlias = dict[str, Any]


class Section(BaseModel):
    """A mapping in the config."""

    model_config = ConfigDict(frozen=True, strict=True, extra="forbid")

    @model_validator(mode="before")
    @classmethod
    def _offer_the_nearest_key(cls, given: Any) -> Any:
        valid = [field.alias or name for name, field in cls.model_fields.items()]
        for key in given if isinstance(given, dict) else ():
            if key not in valid:
                raise PydanticCustomError("key", "", {"key": key, "advice": suggest(key, valid)})
        return given


class Estimator(Section):
    """A class and its constructor's arguments, in which such entries may nest."""

    class_: str = Field(alias="class", pattern=DOTTED_PATH)
    params: Params = {}


class Method(Estimator):
    """An estimator as studies use it."""

    title: str | None = None
    grid: dict[str, Filled[list[Any]]] = {}
    preprocess: list[Estimator] = []
    hidden_count: str | None = None


class LocalDataset(Section, ReadOptions):
    """A file of the user's, with the options of ``read_dataset``."""

    path: str
    description: str = ""


class Budget(Section):
    """Caps on a study's outer splits, inner folds, and candidates per method."""

    splits: int | None = Field(None, ge=1)
    folds: Several | None = None
    candidates: Several | None = None


class Splits(Section):
    """How rows are divided for testing."""

    kind: Literal["random", "kfold", "stratified", "predefined"] = "random"
    repeats: int = Field(default=1, ge=1)
    test_share: Share = 0.2
    folds: Several = 5


class LabelRules(Section):
    """Which labels are used, and which of them are hidden."""

    known_shares: Filled[Distinct[Annotated[float, Field(ge=0.01, le=1)]]] = [1.0]
    hide: Literal["last", "random"] = "last"
    min_positives: int = Field(default=0, ge=0)
    max_imbalance: float | None = Field(default=None, ge=1)
    drop_unlabelled: bool = False


class Tuning(Section):
    """The search on each split's training rows."""

    metric: str
    folds: Several = 5
    candidates: Several | None = None


class Tests(Section):
    """The significance tests."""

    kinds: Distinct[Literal["nemenyi", "bonferroni_dunn", "wilcoxon_holm", "paired_t"]] = [
        "nemenyi"
    ]
    alpha: Share = 0.05
    control: str | None = None


class Published(Section):
    """Figures of a paper, to show beside the results."""

    files: Names
    credit: str


class Axis(Section):
    """The values that a parameter takes."""

    parameter: str
    values: Filled[list[Any]]


class Panel(Axis):
    """One panel of a sweep, with a curve for each value of ``by``."""

    by: Axis | None = None


class StudyEntry(Section):
    """A study as the config states it."""

    datasets: Names
    methods: Names
    metrics: Names
    title: str | None = None
    description: str = ""
    seed: int = 0
    params: dict[str, Params] = {}
    empty_rows: Literal["skip", "count"] = "skip"
    preprocess: list[Estimator] = []
    preprocess_dataset: dict[str, list[Estimator]] = {}
    splits: Splits = Splits()
    labels: LabelRules = LabelRules()
    tuning: Tuning | None = None
    tests: Tests = Tests()
    ceiling: Estimator | None = None
    figures: list[Literal["imbalance_gain", "convergence"]] = []
    published: Published | None = None
    sweep: list[Panel] = []


class Config(Section):
    """The config of labelfold."""

    run: Names
    budget: str
    leave_out: list[str]
    store_models: bool
    mirror: str | None = None
    budgets: ById[Budget]
    datasets: ById[LocalDataset] = {}
    methods: ById[Method]
    studies: ById[StudyEntry]

"""The config as typed records. docs/reference/configuration.md explains each key."""

from typing import Annotated, Any, Literal, Self, TypeAlias, TypeVar

from pydantic import AfterValidator, BaseModel, ConfigDict, Field, FiniteFloat, model_validator
from pydantic_core import PydanticCustomError

from labelfold.data.options import ReadOptions
from labelfold.errors import suggest
from labelfold.metrics.metric import Takes
from labelfold.stats.design import DEFAULT_ROPE, TestKind

ID, DOTTED_PATH = r"^[A-Za-z][A-Za-z0-9_-]*$", r"^\w+(\.\w+)+$"
RESOURCE = r"^[a-z][a-z0-9_]*$"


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
Grid: TypeAlias = dict[str, Filled[list[Any]]]
Width: TypeAlias = Annotated[float, Field(ge=0, allow_inf_nan=False)]
Positive: TypeAlias = Annotated[int, Field(ge=1)]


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


class Variant(Section):
    """What a method does differently on one dataset."""

    params: Params = {}
    grid: Grid = {}


class Recipe(Estimator):
    """All that decides what a method computes."""

    grid: Grid = {}
    preprocess: list[Estimator] = []
    hidden_count: str | None = None
    input: Literal["auto", "terms", "words", "embeddings"] = "auto"


class Method(Recipe):
    """An estimator as studies use it, or else the ``scores`` that another program has computed."""

    class_: str = Field(default="", alias="class", pattern=DOTTED_PATH)
    scores: str | None = None
    held_out_scores: str | None = None
    title: str | None = None
    latex_title: str = ""
    per_dataset: dict[str, Variant] = {}
    depends: list[str] = []
    threads: Positive = 1
    timeout_minutes: float | None = Field(default=None, gt=0, allow_inf_nan=False)
    conda: str | None = None
    resources: dict[Annotated[str, Field(pattern=RESOURCE)], int | str] = {}

    @model_validator(mode="after")
    def _has_one_source(self) -> Self:
        if self.scores is None:
            if not self.class_ or self.held_out_scores:
                raise ValueError(f"the key {'scores' if self.class_ else 'class'!r} is required")
            return self
        stated = {name.rstrip("_") for name in self.model_fields_set if getattr(self, name)}
        allowed = {"scores", "held_out_scores", "params", "title", "latex_title", "depends"}
        for key in sorted(stated - allowed | self.params.keys() - {"threshold"}):
            raise ValueError(f"{key} does not apply to scores from another program")
        if not isinstance(self.params.get("threshold", 0), int | float):
            raise ValueError("the threshold of scores from another program must be a number")
        return self


class OwnMetric(Section):
    """A function of the true labels and a method's output."""

    function: str = Field(pattern=DOTTED_PATH)
    takes: Takes
    better: Literal["higher", "lower"]
    params: Params = {}
    title: str | None = None
    latex_title: str = ""
    depends: list[str] = []


class LocalDataset(Section, ReadOptions):
    """A file of the user's, with the options of ``read_dataset``."""

    path: str | Filled[list[str]]
    description: str = ""
    embed: bool | str = False
    tag_list: str | None = None


class MaxRequest(Section):
    """The most that a job asks of a cluster."""

    memory_mb: Positive = 64_000
    runtime_minutes: Positive = 1440


class Budget(Section):
    """Caps on a study's outer splits, inner folds, and candidates per method."""

    splits: Positive | None = None
    folds: Several | None = None
    candidates: Several | None = None


class Scheme(Section):
    """How rows are divided for testing."""

    kind: Literal["random", "kfold", "stratified", "predefined", "column"] = "random"
    repeats: Positive = 1
    test_share: Share = 0.2
    folds: Several = 5


class Splits(Scheme):
    """A study's scheme, and the keys in which single datasets depart from it."""

    per_dataset: dict[str, Scheme] = {}

    def of(self, dataset: str) -> Scheme:
        """The scheme of one dataset."""
        own = self.per_dataset.get(dataset, Scheme()).model_dump(exclude_unset=True)
        return Scheme(**self.model_dump(exclude={"per_dataset"}) | own)


class LabelRules(Section):
    """Which labels are used, and which of them are hidden."""

    known_shares: Filled[Distinct[Annotated[float, Field(ge=0.01, le=1)]]] = [1.0]
    hide: Literal["last", "random"] = "last"
    min_positives: int = Field(default=0, ge=0)
    max_imbalance: float | None = Field(default=None, ge=1)
    drop_unlabelled: bool = False


class Conditions(Section):
    """The levels of each kind of damage to the training rows."""

    missing_labels: Distinct[Annotated[float, Field(ge=0, lt=1)]] = []
    wrong_labels: Distinct[Annotated[float, Field(ge=0, allow_inf_nan=False)]] = []
    rows: Distinct[Annotated[float, Field(gt=0, le=1)]] = []


class Tuning(Section):
    """The search on each split's training rows."""

    metric: str
    folds: Several = 5
    candidates: Several | None = None


class Tests(Section):
    """The significance tests."""

    kinds: Distinct[TestKind] = ["nemenyi", "corrected_t"]
    alpha: Share = 0.05
    control: str | None = None
    rope: Width | dict[str, Width] = DEFAULT_ROPE


class Tables(Section):
    """The layout of result tables."""

    decimals: int = Field(default=3, ge=0, le=10)
    ranks: bool = False
    methods: Literal["columns", "rows"] | None = None
    wide: bool = False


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
    absent_labels: Literal["skip", "count"] = "skip"
    threshold: Literal["global_f1", "per_label_f1"] | FiniteFloat | None = None
    on_failure: Literal["stop", "mark"] = "stop"
    embed: bool = False
    training: Conditions = Conditions()
    tables: Tables = Tables()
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
    rerun_after_upgrade: bool = False
    max_request: MaxRequest = MaxRequest()
    metrics: ById[OwnMetric] = {}
    budgets: ById[Budget]
    datasets: ById[LocalDataset] = {}
    methods: ById[Method]
    studies: ById[StudyEntry]

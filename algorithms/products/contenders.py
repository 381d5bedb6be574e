"""The methods that `validate` compares, each with its variants."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from itertools import product

from ..errors import RockheadError
from ..geodata.boreholes import Boreholes, Locations
from ..models.distribution import Distribution
from ..models.interface import Method
from ..models.kriging import Kriging
from ..models.nxgboost import NXGBoost
from ..models.rivals import SPACES, InverseDistance, Rival
from ..models.rvm import RVM
from ..progress import Progress
from .fitting import exposed
from .site import Site

MOST_SVM_HOLES = 20_000  # its time grows with their square
_FEWEST_TO_LEARN = 3  # training holes that reached rock, for a method that learns from those alone


@dataclass(frozen=True)
class Contender:
    key: str  # the method's, the same for all its variants
    title: str
    method: Method | Rival | InverseDistance
    smogn: bool = False
    tuned: bool = False

    @property
    def name(self) -> str:
        return self.title + " + SMOGN" * self.smogn + ", tuned" * self.tuned

    @property
    def id(self) -> str:
        return self.key + "_smogn" * self.smogn + "_tuned" * self.tuned

    @property
    def probabilistic(self) -> bool:
        """Whether it gives intervals."""
        return not isinstance(self.method, Rival | InverseDistance)

    @property
    def reads_short_holes(self) -> bool:
        return self.probabilistic and self.key != "published"

    def fit(self, site: Site, seed: int, progress: Progress) -> Callable[[Locations], Distribution]:
        if isinstance(self.method, Rival | InverseDistance):
            estimate = self.method.fit(site.holes, seed, progress)
            return lambda at: Distribution.normal(estimate(at), 0)
        holes = site.holes if self.reads_short_holes else site.holes.subset(site.holes.reached)
        return exposed(self.method.fit(holes, seed, progress).model, site).predict

    def check(self, training: Boreholes) -> None:
        """Refuse, before anything is fitted, a fold that this cannot be trained on."""
        count = int(training.reached.sum())
        if self.key == "svm" and count > MOST_SVM_HOLES:
            raise RockheadError(
                f"The SVM takes at most {MOST_SVM_HOLES:,} training holes, and a fold leaves {count:,}: "
                "remove it from METHODS, or select a part of the site."
            )
        if (
            isinstance(self.method, Rival | NXGBoost)
            and not self.reads_short_holes
            and count < _FEWEST_TO_LEARN
        ):
            raise RockheadError(
                f"{self.title} needs {_FEWEST_TO_LEARN} training holes that reached rock, and a fold leaves "
                f"{count}: remove it from METHODS."
            )


def contenders(titles: Mapping[str, str], smogn: bool, tune: bool, target_level: bool) -> list[Contender]:
    """The methods named by key: plain, and with SMOGN and tuning where these are asked for and apply."""
    methods: dict[str, Method | Rival | InverseDistance] = {
        "nxgboost": NXGBoost(),
        "rvm": RVM(),
        "kriging": Kriging(),
        "published": NXGBoost.published(),
        "idw": InverseDistance(),
        **{learner: Rival(learner, target_level) for learner in SPACES},
    }
    found = []
    for key, title in titles.items():
        if not isinstance(method := methods[key], NXGBoost | Rival):
            found.append(Contender(key, title, method))
            continue
        tunable = isinstance(method, NXGBoost) or bool(SPACES[key])
        for tuned, oversampled in product(sorted({False, tune and tunable}), sorted({False, smogn})):
            variant = replace(method, smogn=oversampled, tune=tuned)
            found.append(Contender(key, title, variant, oversampled, tuned))
    return found

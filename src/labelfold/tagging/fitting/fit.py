"""Fit the models of a project whose table has arrived, and make further fits from a stored one."""

from collections.abc import Callable
from datetime import UTC, datetime

import numpy as np
from scipy import sparse

from labelfold import __version__
from labelfold.features.tokens import shared_tokens
from labelfold.numerics.threads import n_threads
from labelfold.tagging.audit.quality import Audit
from labelfold.tagging.fitting import discoverers, identity
from labelfold.tagging.fitting.arrival import carried
from labelfold.tagging.model.assignments import Source
from labelfold.tagging.model.matching import identify
from labelfold.tagging.model.tags import Tag
from labelfold.tagging.project import Project
from labelfold.tagging.scoring.held_out import HeldOut
from labelfold.tagging.scoring.known import KnownModel, most_frequent
from labelfold.tagging.store.fit import Fit
from labelfold.tagging.store.folder import Folder
from labelfold.tagging.workers import started
from labelfold.typing import Integers

_ROWS_TO_REPAY_A_WORKER = 5000

Progress = Callable[[str], None]


@shared_tokens()
def fit_models(
    project: Project, groups: Integers | None, progress: Progress
) -> tuple[Fit, list[str]]:
    """The fit with its proposals, its model of the known tags and its audit, and advice."""
    settings, rows = project.fit.settings, project.rows
    progress(f"Discovering labels in {len(rows):,} rows with {settings.method}")
    # With spare proposals, one that has slipped a few places can stay on the list.
    is_first = not any(each.proposal for each in project.fit.definitions)
    search = _search(project, 0 if is_first else settings.n_latent or discoverers.N_TO_REVIEW)
    Y, tags, usable = _evidence(project)
    # An embedder and the other methods have threads of their own.
    is_serial = settings.method == discoverers.PHRASES and settings.encoder is None
    beside = tags and is_serial and len(rows) >= _ROWS_TO_REPAY_A_WORKER and n_threads() > 1
    fit = project.fit
    with started(search, bool(beside)) as result:
        if tags:
            progress(f"Checking {len(tags):,} known tags on held-out rows")
            fit = _with_known(fit, Y, tags, usable, groups)
        found = result()
    definitions = identity.renew(project, found.candidates, found.n_wanted)
    return fit.changed(definitions=definitions), found.advice


def _with_known(
    fit: Fit, Y: sparse.csr_array, tags: list[Tag], usable: Integers, groups: Integers | None
) -> Fit:
    rows, groups = fit.rows.take(usable), None if groups is None else groups[usable]
    known, held_out, groups = KnownModel.fit(
        rows, Y, tags, fit.settings.embedder(), fit.settings.seed, groups
    )
    answered = [np.flatnonzero(np.isin(usable, list(tag.answered))) for tag in tags]
    audit = Audit.of(answered, Y, held_out, known.stack.thresholds_, rows, groups)
    return fit.changed(
        known=known, audit=audit.among(usable), held_out=HeldOut(usable, Y, held_out)
    )


def save(folder: Folder, fit: Fit, **facts: object) -> Project:
    """Make a fit the folder's present one. Hold ``folder.fitting``."""
    handles = [each.proposal.handle for each in fit.definitions if each.proposal]
    numbers = [int(handle.removeprefix("new_")) for handle in handles]
    last = max([0, *numbers, *(summary.last_proposal for summary in folder.history())])
    at = datetime.now(UTC).isoformat(timespec="seconds")
    facts = {"at": at, "last_proposal": last, "restores": None, "labelfold": __version__} | facts
    fit = folder.add(fit.summarized(**facts))
    folder.keep_private(folder.decisions.path)
    return Project.reading(folder, fit)


def restore(folder: Folder, present: Project | None, number: int) -> Project:
    """Save a copy of an earlier fit. A proposal that was decided on keeps its present model."""
    fit = folder.load(number)
    if present:
        found = (each for each in present.fit.definitions if each.proposal)
        decided = [each for each in found if present.tagset.by_id[each.id].decided]
        decided = carried(decided, present.fit, fit, identify(fit.rows, present.rows)[1])
        by_id = {each.id: each for each in [*fit.definitions, *decided]}
        fit = fit.changed(definitions=list(by_id.values()))
    return save(folder, fit, restores=number)


def propose_more(project: Project, n_more: int = 10) -> Project:
    """Save a fit with further proposals, which are sought in the light of the decisions."""
    with project.folder.fitting():
        project = project.refreshed()
        listed = [each for each in identity.open_proposals(project) if project.tagset.find(each.id)]
        found = identity.fresh(project, _search(project, n_more + len(listed))().candidates, listed)
        numbered = enumerate(found[:n_more], start=identity.last_number(project) + 1)
        more = [identity.define(each, f"new_{number}") for number, each in numbered]
        if not more:
            return project
        return save(project.folder, project.fit.changed(definitions=project.fit.definitions + more))


def _search(project: Project, spare: int) -> Callable[[], discoverers.Found]:
    Y, tags = most_frequent(sparse.csr_array(project.assigned > 0, dtype=np.int8), project.tags)
    names = [tag.title or tag.name for tag in tags]
    settled = {
        "avoid": identity.settled_scorers(project, "proposed", "merged"),
        "accepted": identity.settled_scorers(project, "active"),
        "rejected": identity.settled_scorers(project, "rejected"),
    }
    return discoverers.label_search(project.fit.settings, project.rows, Y, names, settled, spare)


def _evidence(project: Project) -> tuple[sparse.csr_array, list[Tag], Integers]:
    """What the file and people say of the tags that can be learnt, and of which rows.

    A row whose tags are all predictions that were fed back says nothing. The answers of a check
    measure the model, and so are left out.
    """
    entries = [each for each in project.entries if each.decision.chosen_by != "check"]
    if len(entries) < len(project.entries):
        project = Project(project.folder, project.fit, entries)
    base = project.fit.version.base

    def is_learnt(tag: Tag) -> bool:
        n_own = len(base.rows_of(tag.id, Source.FILE))
        return tag.scorer is None or n_own > len(project.members(tag.root)) / 2

    Y = sparse.csr_array(project.assigned > Source.MODEL, dtype=np.int8)
    support, is_guessed = Y.sum(axis=0), np.zeros(len(project.rows), bool)
    columns = [j for j, t in enumerate(project.tags) if support[j] and any(map(is_learnt, t.group))]
    for tag in (each for j in columns for each in project.tags[j].group if each.scorer is None):
        is_guessed[base.rows_of(tag.id, Source.MODEL)] = True
    usable = np.flatnonzero(~is_guessed | (Y.sum(axis=1) > 0))
    return *most_frequent(Y[usable][:, columns], [project.tags[j] for j in columns]), usable

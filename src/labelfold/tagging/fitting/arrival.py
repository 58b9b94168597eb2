"""A table arrives in a folder: find its rows, trace its tags, and carry the models over to it."""

from collections.abc import Iterator, Mapping
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

import numpy as np
from scipy import sparse

from labelfold.data.dataset import Dataset
from labelfold.data.tables.cells import listed, spelling_key
from labelfold.data.tag_list import TagList
from labelfold.methods.phrase_discovery import TextLabel
from labelfold.tagging.model.assignments import NO_ROWS, Assignments, Source
from labelfold.tagging.model.edits import Traced, trace
from labelfold.tagging.model.matching import identify
from labelfold.tagging.model.origin import file_name, find_origin
from labelfold.tagging.model.resolution import Resolver
from labelfold.tagging.model.rows import Rows
from labelfold.tagging.model.scorers import Description, FeatureLabel, FeatureModel, log_odds
from labelfold.tagging.model.tags import Definition, free_id
from labelfold.tagging.model.tagset import TagSet
from labelfold.tagging.model.versions import Shown, Version
from labelfold.tagging.project import Project
from labelfold.tagging.store.fit import Fit, Kept, Settings, Summary
from labelfold.tagging.store.folder import Folder
from labelfold.typing import Integers

# On fewer rows of the file, a tag that is mostly a model's cannot be learnt from the file.
_MIN_OWN_ROWS = 10
_MAX_ROWS_TO_IMITATE = 20_000


class Arrival(NamedTuple):
    """The project on the new table, which has no model of the known tags yet.

    Attributes
    ----------
    places : ndarray
        The place of each row in the earlier fit, or -1.
    notes : list of str
        Which table it was taken for, and what the user has edited in it.
    """

    project: Project
    places: Integers
    notes: list[str]


def arrive(
    folder: Folder,
    earlier: Project | None,
    data: Dataset,
    settings: Settings,
    tag_list: TagList | None = None,
    based_on: Path | None = None,
) -> Arrival:
    """Nothing is written, and no text is embedded until ``complete`` is called."""
    rows, places = identify(Rows.of(data), earlier.rows if earlier else None)
    versions = folder.versions()
    if earlier is None:
        # The fit is lost, or there was none.
        nothing = rows.take(NO_ROWS)
        tagset, entries, _ = Resolver(TagSet([], nothing), nothing).replay(folder.decisions.read())
        entries = [each for each in entries if each.decision.tags]
    else:
        tagset, entries = earlier.tagset, earlier.entries
        versions = versions or [earlier.fit.version]
    shown, path = _shown(data, rows, earlier, places), str(settings.source)
    empty = Shown([], [], sparse.csr_array((0, 0), dtype=np.int8))
    versions = versions or [Version(empty, {}, Assignments.of([], 0))]
    origin = find_origin(shown, path, versions, folder.relative(based_on) if based_on else None)
    decisions = [each.decision for each in entries if each.decision.label in each.decision.tags]
    traced = trace(shown, rows, origin, tagset, decisions)
    reading = origin.version.reading if path == origin.version.path else {}
    version = replace(traced.version, path=path, reading=reading)
    definitions = _definitions(version, earlier.fit.definitions if earlier else [])
    if earlier:
        definitions |= {each.id: each for each in _now_on_rows(definitions, version, earlier)}
    notes = _notes(traced, origin.version, rows, tagset)
    if tag_list is not None:
        definitions = _with_list(definitions, tag_list, version, tagset)
        notes += _notes_on_list(tag_list, definitions, version, tagset)
    if version.decisions or (path != origin.version.path and any(v.decisions for v in versions)):
        held = f"which already held {len(version.decisions):,} of the decisions"
        notes.insert(0, f"The input stems from {file_name(origin.version)}, {held}.")
    fit = Fit(Summary(settings=settings), rows, version, list(definitions.values()))
    project = Project(folder, fit, entries if earlier else folder.decisions.read())
    return Arrival(project, places, notes)


def complete(arrival: Arrival, earlier: Project | None) -> Project:
    """The project with vectors and scorers that suit its rows, whose tags stay as they were."""
    project, places, _ = arrival
    fit = project.fit
    if earlier and _is_unchanged(fit, earlier.fit):
        vectors = earlier.rows.vectors if fit.settings.encoder else fit.rows.vectors
        fit = fit.changed(rows=replace(fit.rows, vectors=vectors))
    else:
        fit = fit.changed(rows=fit.rows.embedded(fit.settings.embedder()))
    definitions = carried(fit.definitions, earlier.fit, fit, places) if earlier else fit.definitions
    definitions, kept = _with_imitations(definitions, fit)
    project = Project(project.folder, fit.changed(definitions=definitions), project.entries)
    same_vectors = earlier and earlier.fit.settings.vector_source == fit.settings.vector_source
    for tag in project.tagset.by_id.values():
        before = earlier and earlier.tagset.find(tag.id)
        if tag.id in kept:
            kept[tag.id] = kept[tag.id]._replace(signature=project.signature(tag))
        elif not (earlier and before and before.scorer is not None and tag.scorer is not None):
            continue
        # With other vectors, a described tag is wanted to be found anew.
        elif (tag.decided or not tag.proposal) and (
            same_vectors or not isinstance(tag.scorer, Description)
        ):
            had = np.isin(places, earlier.chosen_by_model(before))
            given = np.isin(np.arange(len(places)), fit.version.base.rows_of(tag.id, Source.MODEL))
            given &= places < 0
            members, unseen = np.flatnonzero(had | given), np.flatnonzero((places < 0) & ~given)
            kept[tag.id] = Kept(project.signature(tag), members, unseen)
    return Project(project.folder, project.fit.changed(kept=kept), project.entries)


def carried(
    definitions: list[Definition], before: Fit, fit: Fit, places: Integers
) -> list[Definition]:
    """Definitions from ``before``, able to score the rows of ``fit``.

    Most already are. One whose columns or embedding model are gone is learnt again from its
    members among the rows that both fits have, or else from its name.
    """
    same_columns = before.rows.whole and before.rows.kinds == fit.rows.kinds
    same_vectors = before.settings.vector_source == fit.settings.vector_source

    def works(scorer: object) -> bool:
        if isinstance(scorer, TextLabel):
            return bool(fit.rows.text_names) and (scorer.direction is None or same_vectors)
        return same_columns or not isinstance(scorer, FeatureLabel)

    stale = [each for each in definitions if not works(each.scorer)]
    scorers: dict[Definition, FeatureLabel | Description] = {d: Description(d.name) for d in stale}
    shared = np.flatnonzero(places >= 0)
    if stale and len(shared := shared[:: 1 + len(shared) // _MAX_ROWS_TO_IMITATE]):
        old = [before.teacher.scorer(each.scorer) for each in stale]
        members = log_odds(old, before.rows.take(places[shared])) > 0
        model = FeatureModel.imitating(fit.rows.take(shared), members)
        scorers |= {d: FeatureLabel(model, k) for k, d in enumerate(stale) if members[:, k].any()}
    return [replace(d, scorer=scorers[d]) if d in scorers else d for d in definitions]


def _shown(data: Dataset, rows: Rows, earlier: Project | None, places: Integers) -> Shown:
    given = sparse.csr_array(data.Y, dtype=np.int8)
    guessed = 0 * given if data.from_model is None else sparse.csr_array(data.from_model)
    if earlier and earlier.fit.summary.migrates and any(tag.scored for tag in earlier.tags):
        # The exports of earlier releases do not say which tags a model gave.
        names = np.equal.outer([tag.name for tag in earlier.tags], data.label_names)
        theirs = (earlier.assigned == Source.MODEL)[places].multiply((places >= 0)[:, None])
        guessed = guessed + given.multiply(theirs @ sparse.csr_array(names))
    sources = given * int(Source.FILE) - (guessed > 0) * (Source.FILE - Source.MODEL)
    return Shown(rows.keys, data.label_names, sparse.csr_array(sources, dtype=np.int8))


def _notes(traced: Traced, origin: Version, rows: Rows, tagset: TagSet) -> list[str]:
    notes = []
    if traced.edited:
        notes.append(
            f"Rows whose tags were edited in the file: {len(traced.edited):,}. Those hold."
        )
    if traced.contradicted:
        named = listed(map(rows.handle, sorted(traced.contradicted)))
        notes.append(f"An edit overrules your answer on these rows: {named}.")
    meanings = traced.version.meanings
    is_new = (
        n for n in meanings if n not in origin.meanings and meanings[n][0] not in tagset.by_id
    )
    if again := [repr(name) for name in is_new if free_id("file", name) in origin.retired]:
        notes.append(
            f"These were removed, merged or renamed before the export, and are in the file again "
            f"as new tags: {listed(again)}."
        )
    return notes


def _is_unchanged(fit: Fit, before: Fit) -> bool:
    same_vectors = before.settings.vector_source == fit.settings.vector_source
    return same_vectors and fit.rows.text_names != [] and fit.rows.texts == before.rows.texts


def _definitions(version: Version, earlier: list[Definition]) -> dict[str, Definition]:
    """The tags that the table has, and those of the earlier fit that need no table."""
    ids = [version.meanings[name][0] for name in version.shown.names]
    ids += [tag_id for tag_id, _, source in version.base.statements if source != Source.DENIED]
    before = {each.id: each for each in earlier}
    of_file = {i: before.get(i, Definition(i)) for i in ids if i.startswith("file")}
    return of_file | {each.id: each for each in earlier if each.proposal or each.is_listed}


def _now_on_rows(
    definitions: Mapping[str, Definition], version: Version, earlier: Project
) -> Iterator[Definition]:
    """Listed tags that were found from their wording, and can now be learnt from the file.

    Nobody has taught them, and the table holds none of their guesses.
    """
    shown = Assignments(version.shown.names, version.shown.tags.tocsc())
    for name in shown.ids:
        each = definitions.get(tag_id := version.meanings[name][0])
        tag, n_own = earlier.tagset.find(tag_id), len(version.base.rows_of(tag_id, Source.FILE))
        if not (each and tag and isinstance(each.scorer, Description) and each.is_listed):
            continue
        if each.proposal or tag.shaped_by or not 0 < len(shown.members(name)) == n_own:
            continue
        # A few rows that were typed into a tagged file are examples, and teach it.
        is_many = n_own >= _MIN_OWN_ROWS and 2 * n_own > len(earlier.chosen_by_model(tag))
        if is_many or not earlier.fit.version.shown.names:
            yield replace(each, scorer=None)


def _notes_on_list(
    tag_list: TagList, definitions: Mapping[str, Definition], version: Version, tagset: TagSet
) -> list[str]:
    """Else a misnamed column is lost in silence, and a tag that is spelt otherwise is doubled."""
    n_described = sum(bool(entry.description) for entry in tag_list.values())
    n_children = sum(map(bool, tag_list.parents.values()))
    counts = f"{len(tag_list):,}, {n_described:,} with a description, {n_children:,} with a parent"
    shown = {version.meanings[name][0]: name for name in version.shown.names}
    of_file = [each for each in definitions.values() if not each.proposal]
    of_file = [d for d in of_file if not (tag := tagset.by_id.get(d.id)) or tag.state == "active"]
    kinds = {
        "Listed tags": [counts],
        "Listed but on no row, so a model chooses their rows": [
            each.name for each in of_file if each.scorer is not None and each.id not in shown
        ],
        "On rows but not listed": [
            shown[each.id] for each in of_file if each.id in shown and not each.is_listed
        ],
    }
    return [f"{text}: {listed(names)}." for text, names in kinds.items() if names]


def _with_list(
    definitions: dict[str, Definition], tag_list: TagList, version: Version, tagset: TagSet
) -> dict[str, Definition]:
    """A tag of the list that is on no row is found from what the list says."""
    ids = _listed_ids(tag_list, version, tagset, definitions)
    on_rows = {tag_id for tag_id, _, source in version.base.statements if source != Source.DENIED}
    shown = {version.meanings[name][0] for name in version.shown.names}
    result = {
        tag_id: Definition(tag_id, each.scorer, each.proposal)
        for tag_id, each in definitions.items()
        if each.proposal or tag_id in on_rows | shown
    }
    for tag, entry in tag_list.items():
        tag_id, text = ids[tag], entry.description or ""
        each = result.get(tag_id) or Definition(tag_id)
        is_described = isinstance(each.scorer, Description) or tag_id not in on_rows
        if tag_id.startswith("file") and is_described:
            each = replace(each, scorer=Description(entry.name or each.name, text=text))
        if each.proposal or tag_id.startswith("file"):
            parent, title = entry.parent and ids[entry.parent], entry.name or ""
            result[tag_id] = Definition(
                tag_id, each.scorer, each.proposal, title, text, parent, True
            )
    return result


def _listed_ids(
    tag_list: TagList, version: Version, tagset: TagSet, definitions: Mapping[str, Definition]
) -> dict[str, str]:
    """A list calls the tags by their first or by their present names, whichever fit better."""
    first = {spelling_key(d.name): d.id for d in definitions.values() if d.id.startswith("file")}
    present = {spelling_key(tag.name): tag.id for tag in tagset.with_state("active")}
    shown = {spelling_key(name): ids[0] for name, ids in version.meanings.items()}

    def agreement(ids: dict[str, str]) -> int:
        found = [(tagset.by_id.get(ids.get(spelling_key(t), "")), e) for t, e in tag_list.items()]
        return sum(1 + (tag.description == entry.description) for tag, entry in found if tag)

    ids = shown | (present | first if agreement(first) >= agreement(present) else first | present)
    return {tag: ids.get(spelling_key(tag), free_id("file", tag)) for tag in tag_list}


def _with_imitations(
    definitions: list[Definition], fit: Fit
) -> tuple[list[Definition], dict[str, Kept]]:
    """A tag that came from another folder's model is no evidence. A scorer imitates that model."""
    base = fit.version.base
    own = [s.rows for s in base.statements if s.source == Source.FILE]
    is_tagged = np.isin(np.arange(len(fit.rows)), np.concatenate([NO_ROWS, *own]))
    guessed = {}
    for each in definitions:
        rows, n_own = base.rows_of(each.id, Source.MODEL), len(base.rows_of(each.id, Source.FILE))
        # Predictions that were fed back lie on rows of their own, and spoil no others.
        n_guessed = len(rows) if n_own < _MIN_OWN_ROWS else is_tagged[rows].sum()
        if each.scorer is None and n_guessed > n_own:
            guessed[each.id] = rows
    if not guessed:
        return definitions, {}
    sample = fit.rows.sample(_MAX_ROWS_TO_IMITATE)
    every = (np.union1d(rows, base.rows_of(i, Source.FILE)) for i, rows in guessed.items())
    members = np.column_stack([np.isin(sample, rows) for rows in every])
    model = FeatureModel.imitating(fit.rows.take(sample), members)
    scorers = {tag_id: FeatureLabel(model, k) for k, tag_id in enumerate(guessed)}
    definitions = [replace(d, scorer=scorers[d.id]) if d.id in scorers else d for d in definitions]
    return definitions, {tag_id: Kept("", rows, NO_ROWS) for tag_id, rows in guessed.items()}

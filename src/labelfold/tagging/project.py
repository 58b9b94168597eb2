"""The way in: a folder's fit with its decisions, and which tags each row has, and why."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import cached_property
from itertools import pairwise
from pathlib import Path
from typing import Any, Self

import numpy as np
from pydantic import ValidationError
from scipy import sparse

from labelfold.data.sources import expand
from labelfold.data.tables.cells import listed, spelling_key
from labelfold.errors import ArtifactError, DataError
from labelfold.report.escaping import one_line
from labelfold.tagging.audit.as_given import as_given
from labelfold.tagging.audit.check import Check, check_answers, held_out_scores
from labelfold.tagging.audit.quality import NOT_MEASURED, UNVERIFIED, Quality
from labelfold.tagging.model.assignments import Source, Statement
from labelfold.tagging.model.decisions import Decision, Entry, Kind, first_fault, now
from labelfold.tagging.model.resolution import Resolver, UnresolvedError
from labelfold.tagging.model.tags import PROPOSAL_HANDLE, Answer, Tag, checksum
from labelfold.tagging.model.tagset import TagSet
from labelfold.tagging.model.versions import Shown, Version
from labelfold.tagging.scoring.combiner import Combiner, Scores
from labelfold.tagging.scoring.known import MAX_TAGS
from labelfold.tagging.scoring.predictor import Predictor
from labelfold.tagging.store.fit import Fit, Kept
from labelfold.tagging.store.folder import MODEL, Folder
from labelfold.tagging.store.migration.migrate import migrate
from labelfold.typing import Booleans, Floats, Integers


class Project:
    """A fit after some decisions. It never changes: a decision gives a new project.

    Attributes
    ----------
    entries : list of Entry
        The decisions, with their names resolved.
    tags, proposals : list of Tag
        The active tags, and the proposals that are open.
    problems : list of str
        The decisions that cannot be followed, and why.
    """

    def __init__(self, folder: Folder, fit: Fit, entries: Sequence[Entry]) -> None:
        self.folder, self.fit, self.rows, self.teacher = folder, fit, fit.rows, fit.teacher
        tagset = TagSet(fit.definitions, fit.rows, fit.version.overruled)

        self.tagset, self.entries, self.problems = Resolver(tagset, fit.rows).replay(entries)
        self.tags, self.proposals = tagset.with_state("active"), tagset.with_state("proposed")
        for tag_id, rows, source in fit.version.base.statements:
            # What a person typed into the file teaches a model as an answer does.
            tag = tagset.by_id.get(tag_id)
            if tag and (source == Source.DENIED or (source == Source.FILE and tag.scorer)):
                typed = dict.fromkeys(rows.tolist(), Answer(source == Source.FILE))
                tag.answers = typed | tag.answers

    @classmethod
    def open(cls, path: Path, fit: int | None = None, embed_model: str | None = None) -> Self:
        """The folder's present fit, or the one with this number, after all decisions.

        ``embed_model`` is where the fit's embedding model is now, if it has moved.
        """
        if (project := cls.find(path, fit)) is None:
            raise ArtifactError(
                f"{path} holds no {MODEL}. Run 'labelfold discover FILE --out {path}' first."
            )
        if embed_model is None:
            return project
        return cls(project.folder, project.fit.with_encoder_in(embed_model), project.entries)

    @classmethod
    def find(cls, path: Path, fit: int | None = None) -> Self | None:
        """As ``open``, but None if there is no fit."""
        folder = Folder(path)
        if read_only := migrate(folder):
            return cls(folder, *read_only)
        if (manifest := folder.manifest()) is None:
            return None
        if fit is None or fit == manifest.fit:
            return cls.reading(folder, folder.load(manifest.fit))
        # Names that were typed by hand mean the tags of the present fit.
        earlier, entries = folder.load(fit), folder.decisions.read()
        if any(decision.label not in decision.tags for _, decision in entries):
            with suppress(ArtifactError):
                entries = cls.open(path).entries
        return cls(folder, earlier, entries)

    @classmethod
    def reading(cls, folder: Folder, fit: Fit) -> Self:
        """A fit after the folder's decisions. Those typed by hand get their ids, for good."""
        project = cls(folder, fit, entries := folder.decisions.read())
        if project.entries != entries:
            # In a folder that is read-only, nothing can change what the names mean.
            with suppress(OSError):
                folder.decisions.replace(entries, project.entries)
        return project

    def refreshed(self) -> Self:
        """The project as the folder has it now. It is this one if nothing has changed."""
        manifest, mine = self.folder.manifest(), self.fit.summary
        # A folder that was deleted and fitted anew has another fit under the same number.
        fits = {summary.number: summary.at for summary in self.folder.history()}
        if manifest is None or (manifest.fit, fits.get(manifest.fit)) != (mine.number, mine.at):
            return self.open(self.folder.path)
        is_current = self.folder.decisions.read() == self.entries
        return self if is_current else self.reading(self.folder, self.fit)

    def decision(
        self, kind: Kind, about: Tag | Sequence[Tag] | str, row: int | None = None, **fields: Any
    ) -> Decision:
        """A decision about a tag, some ids of one tag's group, or the name of a tag to add.

        ``into``, ``parent`` and ``synonym`` take tags. ``UnresolvedError`` says what is wrong.
        """
        tags: dict[str, tuple[str, ...]] = {}

        def mention(group: Sequence[Tag]) -> str:
            name = group[0].id if group[0].name in tags else group[0].name
            tags[name] = tuple(tag.id for tag in group)
            return name

        if isinstance(about, str):
            label = self._free_name(about)
        else:
            label = mention(about.group if isinstance(about, Tag) else about)
        if "to" in fields:
            fields["to"] = self._free_name(fields["to"], self.tagset.by_id[tags[label][0]])
        if isinstance(parent := fields.get("parent"), Tag) and about in [parent, *parent.ancestors]:
            raise UnresolvedError(f"{label!r} cannot lie inside itself.")
        fields = {k: mention(v.group) if isinstance(v, Tag) else v for k, v in fields.items()}
        if row is not None:
            handle = self.rows.handle(row)
            fields |= {self.rows.handle_name: handle, "text": self.rows.content(row)}
            fields["rows"] = {handle.strip(): self.rows.keys[row]}
        try:
            decision = Decision(decision=kind, label=label, tags=tags, at=now(), **fields)
        except ValidationError as error:
            raise UnresolvedError(f"{first_fault(error)}.") from None
        return self.after(decision).entries[-1].decision if kind == "add" else decision

    def after(self, decision: Decision) -> Self:
        """The project as it would be after one more decision, which is not saved."""
        return type(self)(self.folder, self.fit, [*self.entries, Entry(0, decision)])

    def decide(self, decision: Decision, line: int | None = None) -> Self:
        """Save a decision. To redo one, pass the ``line`` that it had.

        Hold ``folder.decisions.lock`` from ``refreshed`` on, so that what was checked still holds.
        """
        self.folder.keep_private(self.folder.decisions.path)
        self.folder.decisions.add(decision, line)
        return self.refreshed()

    def sources(self, tags: Sequence[Tag]) -> sparse.csr_array:
        """Rows by tags, holding the ``Source`` of each tag that a row has."""
        group = [each for tag in tags for each in tag.group]
        return Combiner(tags).assign(len(self.rows), self._scores(group), self._statements(group))

    @cached_property
    def assigned(self) -> sparse.csr_array:
        """The ``sources`` of the active tags."""
        return self.sources(self.tags)

    def members(self, tag: Tag) -> Integers:
        """The rows that have a tag, in order."""
        column = self._columns.get(tag)
        matrix = self.sources([tag]).tocsc() if column is None else self._by_tag
        return matrix.indices[slice(*matrix.indptr[column or 0 :][:2])]

    def probabilities(self, tag: Tag) -> Floats:
        """How sure the models of a tag's ``scored`` ids are of each row."""
        return np.max([self.teacher.probabilities(each) for each in tag.scored], axis=0)

    def chosen_by_model(self, tag: Tag) -> Integers:
        """The rows that a model gives one id, before any answer overrules it."""
        alone = Tag(tag.id, tag.name, "active")
        kept = [each for each in self._statements([tag]) if each.source == Source.MODEL]
        return Combiner([alone]).assign(len(self.rows), self._scores([tag]), kept).nonzero()[0]

    def signature(self, tag: Tag) -> str:
        """A checksum of the decisions that shape the model of one id."""
        return checksum([tag.shaped_by, tag.description if tag.proposal is None else ""])

    def predictor(self, with_proposals: bool = False) -> Predictor:
        """What predicts the active tags for which there is a model."""
        if (encoder := self.fit.settings.encoder) and self.rows.vectors is not None:
            encoder.check_against(self.rows.take(np.arange(3)).texts, self.rows.vectors[:3])
        learnt = self.fit.known.output_of if self.fit.known else {}
        tags = [tag for tag in self.tags if tag.scored or any(t.id in learnt for t in tag.group)]
        tags += self.proposals * with_proposals
        checks = {tag: self.check(tag) for tag in tags if check_answers(tag)}
        checked = {tag: check.precision for tag, check in checks.items() if check}
        fit = self.fit
        return Predictor(tags, fit.known, fit.held_out, fit.teacher, fit.abstention, checked)

    def check(self, tag: Tag) -> Check | None:
        """The spot check of a tag, or None if the fit cannot predict it for its own rows."""
        fit, family = self.fit, [tag, *(each for each in self.tags if tag in each.ancestors)]
        learnt = fit.known.output_of if fit.known else {}
        is_learnt = any(each.id in learnt for each in tag.group)
        if fit.held_out is None if is_learnt else not tag.scored:
            return None

        def given(ids: list[Tag]) -> Booleans:
            scores = held_out_scores(ids, fit.known, fit.held_out, fit.teacher)
            return Combiner(family).assign(len(self.rows), scores)[:, [0]].toarray()[:, 0] > 0

        ids = [each for member in family for each in member.group]
        untaught = given([replace(each, answers={}) for each in ids])
        return Check.of(tag, fit.frame, self.rows.originals, given(ids), untaught, family[1:])

    def measured(self, tag: Tag) -> Quality | None:
        """What a check says of a tag, or else what the held-out rows say, if anything."""
        is_measured = self._is_learnt_as_it_is(tag) and not tag.scored
        held_out = self._held_out_quality.get(tag) if is_measured else None
        check = self.check(tag) if check_answers(tag) else None
        return (check and check.judge(len(self.members(tag)), held_out)) or held_out

    @cached_property
    def audited(self) -> list[Tag | None]:
        """The active tag behind each output of the known model, which the audit is about."""
        outputs = self.fit.known.outputs if self.fit.known else []
        found = (self.tagset.find(ids[0]) if ids else None for ids in outputs)
        return [tag.root if tag and tag.root.state == "active" else None for tag in found]

    @cached_property
    def quality(self) -> dict[Tag, Quality]:
        """How well each active tag is predicted, the most frequent first."""
        found = {}
        for tag, (start, end) in zip(self.tags, pairwise(self._by_tag.indptr), strict=True):
            support, guessed = int(end - start), self._by_tag.data[start:end] == Source.MODEL
            verdict = UNVERIFIED if tag.scored or guessed.any() else NOT_MEASURED
            found[tag] = self.measured(tag) or Quality(support, None, None, None, verdict)
        return dict(sorted(found.items(), key=lambda pair: -pair[1].support))

    @property
    def warnings(self) -> list[str]:
        """The problems, and the tags whose removal or merge was undone after the fit."""
        outputs = self.fit.known.outputs if self.fit.known else []
        learnt, stale = self.fit.known.output_of if self.fit.known else {}, []
        for tag in self.tags:
            ids = {each.id for each in tag.group}
            together = {i for each in ids & learnt.keys() for i in outputs[learnt[each]]}
            is_left_out = not together and not tag.scored and len(outputs) < MAX_TAGS
            if not together <= ids or (is_left_out and len(self.members(tag))):
                stale.append(repr(tag.name))
        advice = f"The model is out of date for {listed(stale)}. Run 'labelfold discover' again."
        return self.problems + [advice] * bool(stale)

    def as_exported(self, out: Path | None = None, **reading: Any) -> Version:
        """The version that an export is."""
        return Version(
            Shown(self.rows.keys, [tag.name for tag in self.tags], self.assigned),
            {tag.name: [each.id for each in tag.group] for tag in self.tags},
            self.fit.version.base,
            self.fit.version.overruled,
            sorted({*self.fit.version.retired, *self.tagset.by_id}),
            [decision.token for _, decision in self.entries],
            self.folder.relative(out) if out else "",
            reading,
        )

    @property
    def source(self) -> Path | None:
        """Where the user's file was."""
        relative = self.fit.settings.source
        return (self.folder.path.resolve() / relative).resolve() if relative else None

    @property
    def protected_files(self) -> list[Path]:
        """What no output may replace."""
        files = [self.folder.decisions.path, self.folder.path / MODEL]
        files += self.folder.fits.rglob("*.json")
        # A pattern that no longer fits any file has nothing to protect.
        with suppress(DataError):
            files += expand(self.source) if self.source else []
        return files

    @cached_property
    def _held_out_quality(self) -> dict[Tag | None, Quality | None]:
        fit = self.fit
        found = dict(zip(self.audited, fit.audit.quality, strict=True))
        return found | as_given(found, self.tags, fit.known, fit.held_out, self.chosen_by_model)

    @cached_property
    def _columns(self) -> dict[Tag, int]:
        return {tag: j for j, tag in enumerate(self.tags)}

    @cached_property
    def _by_tag(self) -> sparse.csc_array:
        return self.assigned.tocsc()

    def _is_learnt_as_it_is(self, tag: Tag) -> bool:
        known, ids = self.fit.known, {each.id for each in tag.group}
        outputs = {known.output_of.get(tag_id) for tag_id in ids} if known else {None}
        output = outputs.pop()
        return bool(
            known and output is not None and not outputs and ids == {*known.outputs[output]}
        )

    def _kept(self, tag: Tag) -> Kept | None:
        kept = self.fit.kept.get(tag.id)
        return kept if kept and kept.signature == self.signature(tag) else None

    def _scores(self, group: Sequence[Tag]) -> Iterator[Scores]:
        kept = {tag: self._kept(tag) for tag in group if tag.scorer is not None}
        scored = [tag for tag, rows in kept.items() if rows is None or len(rows.unseen)]
        self.teacher.scoring.prepare(self.teacher.scorer(tag.scorer) for tag in scored)
        for tag in scored:
            probabilities = self.teacher.probabilities(tag)
            if rows := kept[tag]:
                probabilities = probabilities * np.bincount(rows.unseen, minlength=len(self.rows))
            threshold = np.array([self.teacher.model(tag).threshold])
            yield Scores([tag.id], probabilities[:, None], threshold)

    def _statements(self, group: Sequence[Tag]) -> Iterator[Statement]:
        base = self.fit.version.base
        for tag in group:
            if tag.scorer is None:
                yield Statement(tag.id, base.rows_of(tag.id, Source.MODEL), Source.MODEL)
            elif kept := self._kept(tag):
                yield Statement(tag.id, kept.members, Source.MODEL)
            no, yes = (
                np.array([row for row, answer in tag.answers.items() if answer.value == value], int)
                for value in (False, True)
            )
            yield Statement(tag.id, yes, Source.PERSON)
            # After those, since the file's own tags are only audited, and bring no parent.
            yield Statement(tag.id, base.rows_of(tag.id, Source.FILE), Source.FILE)
            yield Statement(tag.id, no, Source.DENIED)

    def _free_name(self, typed: str, tag: Tag | None = None) -> str:
        if not (name := " ".join(one_line(typed).split())):
            raise UnresolvedError("Type a name first.")
        if PROPOSAL_HANDLE.fullmatch(name):
            raise UnresolvedError(f"“{name}” looks like the id of a proposal. Choose another name.")
        rivals = self.tags + self.proposals * bool(tag and tag.state != "active")
        for other in rivals:
            if other is not tag and spelling_key(other.name) == spelling_key(name):
                raise UnresolvedError(
                    f"The name “{name}” belongs to “{other.name}”. "
                    f"Choose another{', or merge the two' if tag else ''}."
                )
        return name

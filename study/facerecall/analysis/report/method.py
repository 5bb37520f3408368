"""A paper's Method, from the settings that sessions stored and from what their logs hold."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from itertools import takewhile
from typing import Any

import pandas as pd

from facerecall.analysis.report.flow import ANALYSED, BEGAN, TRIALS, people_left_out
from facerecall.analysis.results import Results
from facerecall.design.steps.talking import FEATURE
from facerecall.design.tasks import tasks
from facerecall.faces.catalogue import person_key
from facerecall.records.record import Record
from facerecall.records.trials import Construction, Trial
from facerecall.search import ENGINES
from facerecall.settings.factors import dotted
from facerecall.settings.models import Settings

_MEDIA = {"lab": "in the laboratory", "browser": "in a web browser", "paper": "on paper"}
_MODELS = {
    "eigenfaces": "an eigenface space",
    "appearance": "an appearance model of shape and texture",
}
_SEES = {
    "participant": "one participant's composites",
    "condition": "one composite of each target, all from one condition",
    "mixed": "one composite of each target, with the conditions rotated",
    "all": "every composite",
}
_NOT_CONTROLS = ("outer_features", "mugshot_gallery")


def method(results: Results, flows: dict[str, dict[str, int]]) -> list[str]:
    """Its paragraphs. There are none until someone counts."""
    out = {*people_left_out(results)["id"]}
    counted = [record for record in results.records if record.counts and record.id not in out]
    people = [record for record in counted if record.manifest.person.role == "participant"]
    trials = [(record, each) for record in people for each in record.trials if not each.faults]
    if not trials:
        return []
    judges = [record for record in counted if record.manifest.person.role == "judge"]
    parts = [
        ["SIMULATED: no person took part, and the times are modelled."] * results.simulated,
        [
            *_people("participants", people, flows, results),
            *_lost_trials(flows),
            *_design(people, trials, results.setups()),
        ],
        _materials(trials, results),
        _procedure(trials, results),
        [*_people("judges", judges, flows, results), *_judging(judges, results)] if judges else [],
    ]
    return [text for part in parts if (text := " ".join(part))]


def _people(
    name: str, records: Sequence[Record], flows: dict[str, dict[str, int]], results: Results
) -> Iterator[str]:
    flow, media = flows[name], Counter(record.manifest.medium for record in records)
    where = _and(
        f"{_MEDIA[medium]} (n = {count})" if len(media) > 1 else _MEDIA[medium]
        for medium, count in media.items()
    )
    yield f"Data from {flow[ANALYSED]} {name} were analysed."
    if not results.simulated:
        yield f"They took part {where}."
    if lost := _rules(flow):
        yield f"Of the {flow[BEGAN]} who began, the others were left out ({lost})."
    answers = results.tables["answers"]
    answers = answers[answers["id"].isin([record.id for record in records])].dropna(subset="answer")
    answers = answers[answers["is_free_text"] == 0]
    ages = pd.to_numeric(answers[answers["question"] == "age"]["answer"], errors="coerce").dropna()
    if len(ages) > 1:
        yield f"The {len(ages)} who gave their age were {_spread(ages, 'years old')}."
    genders = answers[answers["question"] == "gender"]["answer"]
    if len(genders):
        yield (
            "They gave their gender as "
            f"{_and(f'{word} (n = {n})' for word, n in genders.value_counts().items())}."
        )


def _lost_trials(flows: dict[str, dict[str, int]]) -> Iterator[str]:
    if lost := _rules(flow := flows[TRIALS]):
        yield f"Of their {flow[BEGAN]} trials, {flow[ANALYSED]} were analysed (left out: {lost})."


def _design(
    people: Sequence[Record], trials: Sequence[tuple[Record, Trial]], setups: dict[str, str]
) -> Iterator[str]:
    settings = people[-1].manifest.settings
    for how, factors in (("between", settings.between), ("within", settings.within)):
        for factor, levels in factors.items():
            described = []
            for level, changes in levels.items():
                count = len(
                    {r.id for r, trial in trials if trial.target.levels.get(factor) == level}
                )
                facts = [f"n = {count}", *(_change(*each) for each in dotted(changes).items())]
                described.append(f"{level} ({'; '.join(dict.fromkeys(facts))})")
            yield f"The factor {factor} varied {how} participants: {_and(described)}."
    if settings.between:
        yield "Participants were assigned to groups in balanced random blocks."
    if (count := len({setups[record.id] for record in people})) > 1:
        yield f"They ran under {count} versions of the settings or stimuli, which the report lists."


def _materials(trials: Sequence[tuple[Record, Trial]], results: Results) -> Iterator[str]:
    targets = {person_key(trial.target.person) for _, trial in trials}
    own = sorted({len(record.manifest.person.targets) for record, _ in trials})
    yield (
        f"There were {len(targets)} target faces"
        + f", of which each participant had {_or(map(str, own))}" * (own[0] < len(targets))
        + ", in counterbalanced order" * (own[-1] > 1)
        + "."
    )
    for credit in dict.fromkeys(record.manifest.settings.credit for record, _ in trials):
        yield f"Photographs: {credit}" if credit else "[Credit the photographs here.]"
    built = [
        (r.manifest.at(each.target.levels)) for r, each in trials if isinstance(each, Construction)
    ]
    spaces = [
        results.archive.materials.space(digest)
        for digest in dict.fromkeys(c.space_sha256 for c in built)
    ]
    drawn = (
        f"{_MODELS[s.model]} with {s.dimensions} dimensions, fitted to {len(s.trained_on)} "
        "photographs of other people"
        for s in spaces
    )
    if built:
        yield f"Composites were drawn by {_or(drawn)}."
        yield f"The search was {_or(_search(each.settings) for each in built)}."
        if controls := _and(
            dict.fromkeys(name for each in built for name in _controls(each.settings))
        ):
            yield f"These controls were available: {controls}."
    yield (
        f"The software was facerecall {_or(r.manifest.versions['facerecall'] for r, _ in trials)}."
    )


def _procedure(trials: Sequence[tuple[Record, Trial]], results: Results) -> Iterator[str]:
    records = [*{record.id: record for record, _ in trials}.values()]
    steps = [(record, answer) for record in records for answer in record.answers]
    if any(answer.shown.step == "practice" for _, answer in steps):
        yield "Participants first practised on another face."
    if rounds := [a.shown.round or 0 for _, a in steps if a.shown.step == "learning"]:
        yield f"One target was made familiar in {max(rounds)} showings."
    seen: dict[str, list[float]] = {}
    for _, trial in trials:
        if trial.exposure:
            kind = "video" if trial.target.video else "photograph"
            words = f"a {kind} for {trial.exposure.shown.details['seconds']:g} s"
            seen.setdefault(words, []).append(trial.exposure_seconds or 0)
    if seen:
        measured = (
            words
            if len({*own}) == 1 and words.endswith(f" {own[0]:g} s")
            else f"{words} (measured: {_spread(pd.Series(own), 's', 2)})"
            for words, own in seen.items()
        )
        yield f"Each target was seen in {_or(measured)}."
    if any(answer.shown.label == "knows_target" for _, answer in steps):
        yield "Anyone who said that they knew their target was replaced."
    for words, count in Counter(filter(None, (_description(*each) for each in trials))).items():
        yield f"In {count} trials, a typed description of the target was asked for, {words}."
    for has_built, name in (
        (True, "Before construction"),
        (False, "In control trials, which had no construction"),
    ):
        own = [
            _arithmetic(record, trial)
            for record, trial in trials
            if isinstance(trial, Construction) == has_built
        ]
        if any(own) or (own and not has_built):
            yield (
                f"{name}, participants did arithmetic for {_or(f'{m:g}' for m in sorted(own))} min."
            )
    if visits := [answer for _, answer in steps if answer.shown.step == "return_visit"]:
        asked_back = _or(
            "{:g} to {:g}".format(*(s / 3600 for s in a.shown.details["away"])) for a in visits
        )
        hours = pd.Series([(answer.response.seconds or 0) / 3600 for answer in visits])
        yield (
            f"Return visits (n = {len(visits)}) were due after {asked_back} hours, and came after "
            f"{_spread(hours, 'hours')}."
        )
    for in_view, rows in results.designs():
        yield (
            f"Participants built {len(rows)} composites "
            f"{'with the target in view' if in_view else 'from memory'}, "
            f"from {_spread(rows['choices'], 'screens')} in {_spread(rows['minutes'], 'minutes')}."
        )
    for label, rows in results.lineups.groupby("lineup", sort=False):
        later = _spread(rows["delay_minutes"].astype(float) / 60, "hours")
        when = f"after {later}" if label == "later" else f"{label} construction"
        yield f"Memory was tested {when}, in {_lineups(rows)}."


def _judging(judges: Sequence[Record], results: Results) -> Iterator[str]:
    groups: dict[tuple[str, tuple[str, ...]], list[str]] = {}
    for record in (record for record in judges if record.judge_kind == "composites"):
        judging = record.manifest.settings.judging
        groups.setdefault((judging.sees, judging.tasks), []).append(record.id)
    for (sees, _), ids in groups.items():
        who = f"Of the judges, {len(ids)} each" if len(groups) > 1 else "Each judge"
        yield f"{who} saw {_SEES[sees]}."
        for task in (task for task in tasks().values() if task.method):
            if count := len({*results.tables[task.table]["judge"]}.intersection(ids)):
                yield f"{'They' if count == len(ids) else f'Of these, {count}'} {task.method}."
    if len(rows := results.judgements):
        each = rows.groupby(["participant", "trial"]).size()
        yield (
            f"Judges tried to find each composite's target in {_lineups(rows)}. "
            f"A composite had {_spread(each, 'judges')}."
        )
        inner = {
            record.manifest.at(target.levels).settings.judging.inner_faces
            for record in judges
            for target in record.manifest.person.targets
        }
        if True in inner:
            yield (
                "Only the inner part of each face was "
                f"shown{' in some conditions' * (False in inner)}."
            )
    for table, words in (
        ("mean_face", "saw the mean face in place of composites, as a control"),
        ("mock_witnesses", "were mock witnesses, who tested the lineups' fairness"),
    ):
        if count := results.tables[table]["judge"].nunique():
            yield f"Of the judges, {count} {words}."


def _lineups(rows: pd.DataFrame) -> str:
    kinds = rows[["sequential", "lineup_size"]].drop_duplicates().to_numpy().tolist()
    words = _or(
        f"{'sequential' if one else 'simultaneous'} lineups of {size}"
        for one, size in sorted(kinds)
    )
    absent = int((rows["target_present"] == 0).sum())
    words += (
        f", of which {absent} of {len(rows)} lacked the target"
        if absent
        else " that held the target"
    )
    words += " (some showed the photograph that had been studied)" * bool(
        rows["same_photograph"].any()
    )
    return words + ", each followed by a confidence rating from 0 to 100" * bool(
        rows["confidence"].notna().any()
    )


def _description(record: Record, trial: Trial) -> str:
    """How and when it was asked for, if it was."""
    later = record.answers[trial.exposure.number :] if trial.exposure else []
    own = [answer.shown for answer in takewhile(lambda a: a.shown.step != "exposure", later)]
    ways = {
        "freely" if shown.label == "free_description" else "feature by feature": at
        for at, shown in enumerate(own)
        if shown.label == "free_description" or shown.label.startswith(FEATURE)
    }
    before = {shown.step for shown in own[: min(ways.values(), default=0)]}
    when = (
        "after the delay"
        if before & {"return_visit", "filler_task"}
        else "straight after the exposure"
    )
    return f"{' and then '.join(ways)}, {when}" if ways else ""


def _arithmetic(record: Record, trial: Trial) -> float:
    """Its planned minutes, from this trial's exposure to its construction or the next exposure."""
    later = record.answers[trial.exposure.number :] if trial.exposure else []
    own = takewhile(lambda answer: answer.shown.step not in ("exposure", "construction"), later)
    first = [a.shown for a in own if (a.shown.step, a.shown.round) == ("filler_task", 1)]
    return sum(float(shown.details["planned_seconds"]) for shown in first) / 60


def _change(name: str, value: object) -> str:
    section, _, last = name.rpartition(".")
    if section == "text":
        return "other wording"
    if name == "procedure.builds":
        return "a composite" if value else "no composite"
    words = (section if last == "name" else last).replace("_", " ")
    return (
        f"{'with' if value else 'without'} {words}"
        if isinstance(value, bool)
        else f"{words}: {value}"
    )


def _search(settings: Settings) -> str:
    engine = settings.engine
    idle = engine.idle(ENGINES[engine.name]) if engine.name in ENGINES else []
    own = engine.model_dump(exclude={"name", *idle})
    facts = ", ".join(f"{name.replace('_', ' ')} {value}" for name, value in own.items())
    return f"{engine.name} ({facts})"


def _controls(settings: Settings) -> list[str]:
    return [
        name.replace("_", " ") for name, on in settings.controls if on and name not in _NOT_CONTROLS
    ]


def _spread(values: "pd.Series[Any]", unit: str, decimals: int = 1) -> str:
    if values.nunique() == 1:
        return f"{round(values.iloc[0], decimals):g} {unit}"
    return f"{values.mean():.{decimals}f} {unit} on average (SD {values.std():.{decimals}f})"


def _rules(flow: dict[str, int]) -> str:
    return "; ".join(
        f"{rule}: {count}" for rule, count in flow.items() if rule not in (BEGAN, ANALYSED)
    )


def _and(words: Iterable[str], last: str = "and") -> str:
    *first, final = [*words] or [""]
    return f"{', '.join(first)} {last} {final}" if first else final


def _or(words: Iterable[str]) -> str:
    return _and(dict.fromkeys(words), "or")

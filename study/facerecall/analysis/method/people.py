"""Who took part, and the rules that left people and trials out."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence, Set

import pandas as pd

from facerecall.analysis.method.words import spread
from facerecall.analysis.report.flow import ANALYSED, BEGAN
from facerecall.analysis.results import Results
from facerecall.design.steps.sound import SOUND_CHECK
from facerecall.plumbing.english import counted, duration, either, listed, quoted
from facerecall.records.record import Record
from facerecall.settings.models import Exclusions, Question, Settings

_MEDIA = {"lab": "in the laboratory", "browser": "in a web browser", "paper": "on paper"}


def people(
    role: str, records: Sequence[Record], flow: Mapping[str, int], results: Results
) -> Iterator[str]:
    media = Counter(record.manifest.medium for record in records)
    yield f"Data from {counted(flow[ANALYSED], role)} were analysed."
    if not results.simulated:
        places = (_MEDIA[name] + f" (n = {n})" * (len(media) > 1) for name, n in media.items())
        yield f"They took part {listed(places)}."
    if devices := Counter(filter(None, (record.device for record in records))):
        used = (f"a {name} (n = {n})" for name, n in devices.most_common())
        yield f"In a browser, they used {listed(used)}."
    if checked := sum(any(a.shown.step == SOUND_CHECK for a in r.answers) for r in records):
        who = "All" if checked == len(records) else counted(checked, role).capitalize()
        yield f"{who} first passed a check that they could hear their device's sound."
    if all(any(a.shown.step == "consent" for a in record.answers) for record in records):
        yield "They gave their consent on the first screen."
    answers = results.tables["answers"]
    answers = answers[answers["id"].isin([record.id for record in records])].dropna(subset="answer")
    answers = answers[answers["is_free_text"] == 0]
    ages = pd.to_numeric(answers[answers["question"] == "age"]["answer"], errors="coerce").dropna()
    if len(ages) > 1:
        who = "They" if len(ages) == len(records) else f"The {len(ages)} who gave their age"
        yield f"{who} were aged {spread(ages, 'year')}."
    if len(genders := answers[answers["question"] == "gender"]["answer"]) > 1:
        words = (f"{quoted(str(word))} (n = {n})" for word, n in genders.value_counts().items())
        yield f"They gave their gender as {listed(words)}."
        if silent := len(records) - len(genders):
            yield f"It is not known for {counted(silent, role)}."
    if lost := flow[BEGAN] - flow[ANALYSED]:
        others = "One other" if lost == 1 else f"Another {lost}"
        yield f"{others} began and {'was' if lost == 1 else 'were'} left out ({_rules(flow)})."


def lost_trials(flow: Mapping[str, int]) -> Iterator[str]:
    if lost := flow[BEGAN] - flow[ANALYSED]:
        verb = "was" if lost == 1 else "were"
        yield f"Of their {flow[BEGAN]} trials, {lost} {verb} left out ({_rules(flow)})."


def exclusions(participants: Sequence[Record], judges: Sequence[Record]) -> Iterator[str]:
    yield "Each session kept the rules of exclusion that held when it began."
    for role, records in (("participant", participants), ("judge", judges)):
        if records:
            reasons = (reason for record in records for reason in _for_a_person(record))
            yield f"A {role} was left out if they {either(['did not finish', *reasons])}."
    if reasons_for_trials := either(
        each for record in participants for each in _for_a_trial(record)
    ):
        yield f"A trial was left out if {reasons_for_trials}."


def _for_a_person(record: Record) -> Iterator[str]:
    shown = [each.shown for each in record.answers]
    asked = {each.label.removeprefix("paper_") for each in shown if each.step == "question"}
    steps = {each.step for each in shown} | ({"judgement"} if record.judgements else set())
    yield from rules_for_a_person(record.manifest.settings.exclusions, steps, asked)
    for each in (each for each in shown if each.step == "questionnaire"):
        question = record.manifest.during(each.target).settings.questions.get(each.label)
        if question and question.can_exclude:
            yield excluding_answers(question)


def excluding_answers(question: Question) -> str:
    answers = [*map(quoted, question.excludes)]
    if question.excludes_below is not None:
        answers.append(f"under {question.excludes_below}")
    if question.excludes_above is not None:
        answers.append(f"over {question.excludes_above}")
    return f"answered {either(answers)} to {quoted(question.text)}"


def rules_for_a_person(rules: Exclusions, steps: Set[str], asked: Set[str]) -> Iterator[str]:
    """`asked` has the names of the yes-or-no questions."""
    if "took_part" in asked:
        yield "had taken part before"
    if "knows_target" in asked:
        yield "knew their target"
    if rules.knows_someone and any(name.startswith("knows_anyone") for name in asked):
        yield "knew someone in the photographs"
    if "attention_check" in steps:
        yield "failed an attention check"
    if rules.automation:
        yield "used a browser that a program drove"
    if rules.pasted_text:
        yield "pasted an answer"
    if rules.least_judging_seconds and "judgement" in steps:
        yield f"took a median of under {duration(rules.least_judging_seconds)} over a lineup"
    if rules.least_known_percent and "photograph_naming" in steps:
        yield f"named under {rules.least_known_percent:g}% of the targets' photographs"


def _for_a_trial(record: Record) -> Iterator[str]:
    steps = {each.shown.step for each in record.answers} - {"exposure"}
    for trial in record.trials:
        own = steps | ({"exposure"} if trial.exposure else set())
        yield from rules_for_a_trial(record.manifest.at(trial.target.levels).settings, own)


def rules_for_a_trial(settings: Settings, steps: Set[str]) -> Iterator[str]:
    timing, rules = settings.timing, settings.exclusions
    if "exposure" in steps:
        yield "its exposure was interrupted"
        yield f"its exposure was off by over {duration(timing.exposure_tolerance_seconds)}"
        yield f"its delay ran over by more than {duration(60 * timing.delay_tolerance_minutes)}"
    if rules.least_picks and "construction" in steps:
        yield f"its composite came from fewer than {counted(rules.least_picks, 'pick')}"
    if rules.least_sums_percent and "filler_task" in steps:
        yield f"under {rules.least_sums_percent:g}% of its sums were right"
    if "return_visit" in steps:
        yield "the participant came back late"


def _rules(flow: Mapping[str, int]) -> str:
    return "; ".join(f"{rule}: {n}" for rule, n in flow.items() if rule not in (BEGAN, ANALYSED))

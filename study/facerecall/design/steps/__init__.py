"""The steps that protocols are written in. Each yields screens and receives responses."""

from facerecall.design.context import Context, Step
from facerecall.design.screens import Screen
from facerecall.design.steps.building import construct, explain_building, practise
from facerecall.design.steps.identification import judge_composite
from facerecall.design.steps.judging import judging_tasks
from facerecall.design.steps.likeness import rate_likeness
from facerecall.design.steps.memory import lineup
from facerecall.design.steps.mock_witness import mock_lineup
from facerecall.design.steps.naming import name_composite
from facerecall.design.steps.sound import SOUND_CHECK
from facerecall.design.steps.studying import expose, filler_task, learn, return_visit
from facerecall.design.steps.talking import (
    ask,
    consent,
    debrief,
    describe,
    describe_freely,
    goodbye,
    instruct,
    knows_target,
    questionnaire,
)
from facerecall.design.steps.yoked import VIEWING, view_composite

__all__ = [
    "Context",
    "Procedure",
    "ask",
    "consent",
    "construct",
    "debrief",
    "describe",
    "describe_freely",
    "explain_building",
    "expose",
    "filler_task",
    "goodbye",
    "instruct",
    "judge_composite",
    "judging_tasks",
    "knows_target",
    "learn",
    "lineup",
    "mock_lineup",
    "name_composite",
    "practise",
    "questionnaire",
    "rate_likeness",
    "return_visit",
    "view_composite",
]

Procedure = Step[Screen | None]

PARTICIPANTS_STEPS = frozenset(
    {"consent", "instruction", "questionnaire", "learning", "exposure", "filler_task"}
    | {"return_visit", "description", "control", "construction", "best_choice", "lineup"}
    | {"practice", "practice_best_choice", VIEWING, SOUND_CHECK}
)
"""As the log names them. With the judges' tasks, they are all the steps that have tables."""

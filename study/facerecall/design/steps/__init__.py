"""The kinds of step, and the functions by which a script runs them."""

from facerecall.design.running.context import Context, Step
from facerecall.design.screens import Screen
from facerecall.design.steps.arithmetic import filler_task
from facerecall.design.steps.asking import questionnaire
from facerecall.design.steps.building import construct, explain_building, practise
from facerecall.design.steps.consenting import consent
from facerecall.design.steps.describing import describe, describe_freely
from facerecall.design.steps.ending import debrief, goodbye
from facerecall.design.steps.exposure import expose
from facerecall.design.steps.identification import judge_composite
from facerecall.design.steps.instructions import instruct
from facerecall.design.steps.judging import judging_tasks
from facerecall.design.steps.learning import learn
from facerecall.design.steps.likeness import rate_likeness
from facerecall.design.steps.memory import lineup
from facerecall.design.steps.mock_witness import mock_lineup
from facerecall.design.steps.naming import name_composite
from facerecall.design.steps.returning import return_visit
from facerecall.design.steps.yes_or_no import ask, knows_target
from facerecall.design.steps.yoked import view_composite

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

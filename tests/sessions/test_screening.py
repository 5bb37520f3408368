"""People whom a study is not for are sent away at once, and only counted."""

import itertools
import shutil

import pytest

from facerecall.analysis.results import open_results
from facerecall.analysis.tidy.snapshot import take_snapshot
from facerecall.authoring.templates import TEMPLATES
from facerecall.design.screens import Response
from facerecall.records.archive import Archive
from serving import Server, Visitor, at
from support import append, configure, facerecall, report, set_in, take_part, traces, usual

PROLIFIC = {"panel": "prolific", "panel_id": "5f3a0c1d2e4b6a7988776655", "panel_study": "one"}
PANEL = """
[online.prolific.participants]
finished = "https://panel.example/?cc=PAID"
screened_out = "https://panel.example/?cc=OUT"
"""


def minor(view):
    if "How old" in view.text:
        return Response("typed", 3, text="17")
    return Response("choice.2", 3) if "18 or older" in view.text else usual(view)


@pytest.mark.parametrize("template", [name for name in TEMPLATES if name != "evaluation"])
def test_every_template_takes_adults_only(template, pristine):
    made = (pristine(template).parent / f"{template}.toml").read_text("utf-8")
    assert made.count('questions_before = ["adult"]') + made.count('= ["age", "gender"]') == 2


def test_in_the_lab_a_minor_leaves_only_a_count_and_their_slot(experiment2):
    set_in(experiment2, "procedure", questions_before=["comments", "age"])
    set_in(experiment2, "judging", questions_before=["adult"])

    def chatty(view):
        return Response("typed", 3, text="my secret") if "tell us" in view.text else minor(view)

    take_part(experiment2, "young", until=lambda view: "How old" in view.text, answer=chatty)
    snapshot, _ = take_snapshot(archive := Archive(experiment2, pilot=False))
    assert len(take_part(experiment2, "young", answer=minor).views) == 1
    assert snapshot.read_again(archive) == []  # a report that was under way goes on
    assert take_part(experiment2, "p1").person.slot == 0
    assert len(take_part(experiment2, None, "judge", answer=minor).views) == 1
    assert take_part(experiment2, None, "judge").person.slot == 0

    printed = facerecall("status", experiment2)
    assert "Screened out: 1 participant.\nScreened out: 1 judge." in printed
    report(experiment2)
    assert not traces(experiment2 / "results", "young", "my secret")
    method = (experiment2 / "results/publication/method.txt").read_text("utf-8")
    assert method.count("(screened out: 1)") == 2
    assert "answered under 18 to" in method


def test_a_panels_minor_is_sent_back_at_once_and_cannot_try_another_answer(lineup):
    configure(lineup, participants=2, delay_hours=24)
    append(lineup, PANEL)
    with Server(lineup) as server:
        visitor = Visitor(link := server.look()["panel_link"], panel=PROLIFIC)
        screen = visitor.load()["screen"]
        assert [button["name"] for button in screen["buttons"]] == ["typed"]
        typing = {"token": screen["token"], "choice": "typed", "seconds": 1}
        assert visitor.send("answer", **typing | {"choice": "unanswered"})["screen"] == screen
        assert "from 1 to 110" in visitor.send("answer", **typing, text="170")["screen"]["text"]
        typing["token"] += 1
        assert "from 1 to 110" in visitor.send("answer", **typing, text="3o")["screen"]["text"]
        typing["token"] += 1
        replies = [visitor.send("answer", **typing, text="17 years") for _ in range(2)]
        server.kill()
        server.start()
        for reply in (*replies, Visitor(link, panel=PROLIFIC).load()):
            assert reply["redirect"].endswith("OUT")
            assert "not open to you" in reply["notice"]
        state = server.look()
        assert (state["people"], state["allow_lists"], state["screened_out"]) == ([], [], 1)
    assert not [*lineup.glob("results/sessions/*")]
    assert not traces(lineup, PROLIFIC["panel_id"])


@pytest.mark.parametrize(
    ("question", "answer"),
    [
        ('choices = ["Red", "Blue"]\nexcludes = ["Red"]', {"choice": "choice.1"}),
        ("number = [0, 9]\nexcludes_above = 2", {"choice": "typed", "text": "3"}),
    ],
)
def test_a_check_after_the_work_excludes_and_leaves_the_person_paid(lineup, question, answer):
    configure(lineup, questions_before="[]", questions_after='["check"]')
    append(lineup, f'{PANEL}\n[questions.check]\ntext = "?"\n{question}')
    with Server(lineup) as server:
        (visitor := Visitor(server.look()["panel_link"], panel=PROLIFIC)).load()
        screen = visitor.go(at("questionnaire"))["screen"]
        assert "unanswered" not in [button["name"] for button in screen["buttons"]]
        end = visitor.send("answer", token=screen["token"], seconds=1, **answer)
    assert end["redirect"].endswith("PAID")
    rules = open_results(lineup).tables["left_out"]["rule"].tolist()
    assert rules == ["gave an excluding answer to the question check"]


def test_simulated_people_answer_required_questions_and_pass_them(lineup):
    kinds = [
        "",
        'choices = ["a", "b"]',
        "number = [200, 300]",
        "number = [0, 99]\nexcludes_above = 3",
    ]
    for name, kind in zip(itertools.count(), kinds):
        append(lineup, f'[questions.q{name}]\ntext = "?"\nrequired = true\n{kind}')
    set_in(lineup, "procedure", questions_before=["q0", "q1", "q2", "q3", "adult"])
    facerecall("simulate", lineup, "--participants", 4)
    answers = open_results(lineup, pilot=True).answers
    assert (len(answers), answers["answer"].isna().sum()) == (20, 0)


@pytest.mark.parametrize(
    ("typed", "said"),
    [
        ('choices = ["a"]\nexcludes = ["a"]', "Every choice would exclude"),
        ("number = [0, 9]\nexcludes_below = 10", "Every number would exclude"),
        ("number = [18, 99]\nexcludes_below = 18", "No number that excludes could be typed"),
        ("excludes_below = 18", "Only a question with number"),
    ],
)
def test_a_question_that_nobody_could_pass_is_refused(lineup, typed, said):
    append(lineup, f'[questions.odd]\ntext = "?"\n{typed}')
    assert said in facerecall("check", lineup, code=1)


def test_a_judges_script_that_asks_nothing_first_is_named(experiment2):
    set_in(experiment2, "procedure", questions_before=["adult"])
    set_in(experiment2, "judging", questions_before=["adult"])
    script = experiment2 / "protocols/judging.py"
    script.write_text(script.read_text().replace("judging.questions_before", "[]"))
    assert "judging.questions_before: a script" in facerecall("check", experiment2, code=1)


def test_a_merge_forgets_someone_whom_it_had_brought_in_before_they_answered(lineup, tmp_path):
    other = shutil.copytree(lineup, tmp_path / "other")
    take_part(other, "young", until=lambda view: "How old" in view.text)
    facerecall("merge", lineup, other)
    take_part(other, "young", answer=minor)
    facerecall("merge", lineup, other)
    assert "Screened out: 1 participant." in facerecall("status", lineup)
    assert not traces(lineup / "results", "young")


def test_the_methods_ages_follow_those_whose_ages_they_are(lineup):
    for id, answer in (("p1", usual), ("p2", usual), ("young", minor)):
        take_part(lineup, id, answer=answer)
    report(lineup)
    method = (lineup / "results/publication/method.txt").read_text("utf-8")
    assert method.index("They were aged 30 years.") < method.index("One other began")

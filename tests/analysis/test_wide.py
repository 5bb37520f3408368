"""One row for each participant, judge and target. Expected values are counted from the scripts."""

from facerecall.design.screens import Response
from support import append, configure, facerecall, report, rows, set_in, take_part, usual


def test_a_witnesss_row_has_their_group_their_answers_and_a_column_for_each_own_condition(lineup):
    append(lineup, '[between.wording]\nplain = {}\nkind = { text.lineup_later = "Please pick." }')
    append(lineup, '[within.time]\n"5 s" = { timing.exposure_seconds = 5 }\n"5-s" = {}')
    configure(lineup, targets_per_participant=2, filler_minutes=0, participants=4)
    set_in(lineup, "procedure", questions_after=["comments"])

    def witness(view):
        if view.step == "confidence":
            return Response("40" if exposures[-1] == 5 else "90", 1)
        if view.kind == "exposure":
            exposures.append(view.seconds)
        return Response("typed", 1, text="private") if "tell us" in view.text else usual(view)

    groups = {}
    for id in ("a", "b", "c", "d"):
        exposures = []
        groups[id] = take_part(lineup, id, answer=witness).person.levels["wording"]
    report(lineup)
    people = rows(lineup / "results/tables/wide/participants.csv")
    assert {row["participant"]: row["wording"] for row in people} == groups
    for row in people:
        assert (row["age"], row["confidence_5_s"], row["confidence_5_s_2"]) == (
            "30",
            "40.0",
            "90.0",
        )
        assert "private" not in row.values()
    targets = rows(lineup / "results/tables/wide/targets.csv")
    counts = [int(cell or 0) for row in targets for name, cell in row.items() if "n_conf" in name]
    assert (len(targets), sum(counts)) == (2, 8)
    facerecall("export", lineup)
    shared = rows(lineup / "results/export/wide/participants.csv")
    assert [(row["participant"][0], row["age"]) for row in shared] == [("P", "18 to 110")] * 4


def test_a_judges_naming_counts_only_the_targets_that_they_knew(experiment2):
    set_in(experiment2, "judging", tasks=["naming", "photograph_naming"])
    take_part(experiment2, "p1")
    typed = iter(["right", "wrong", "right", "dk"])

    def judge(view):
        return Response("typed", 1, text=next(typed)) if view.widgets.entry else usual(view)

    take_part(experiment2, "j1", "judge", answer=judge)
    report(experiment2)
    assert not (experiment2 / "results/tables/wide/judges.csv").exists()  # until it is coded
    codes = experiment2 / "results/naming_codes.csv"
    codes.write_text(
        codes.read_text("utf-8-sig").replace("right,", "right,1").replace("wrong,", "wrong,0")
    )
    report(experiment2)
    (row,) = rows(experiment2 / "results/tables/wide/judges.csv")
    assert (row["judge"], row["named"], row["n_named"], row["named_mistakenly"]) == (
        "j1",
        "1.0",
        "1",
        "0.0",
    )

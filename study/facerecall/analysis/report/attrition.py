"""The flow of counts: who began, who was left out by which rule, and who is analysed."""

from collections import Counter
from textwrap import fill

import pandas as pd
from matplotlib.figure import Figure

from facerecall.analysis.figures import plain
from facerecall.analysis.parts import Chart
from facerecall.analysis.results import Results
from facerecall.analysis.tables import Table
from facerecall.analysis.tidy.session_rows import TORN

BEGAN, ANALYSED = "began", "analysed"
TRIALS = "their trials"
"""Of the participants who are analysed."""


def people_left_out(results: Results) -> pd.DataFrame:
    """The rows of left_out that are about a whole person, and not a trial or a torn line."""
    left = results.tables["left_out"]
    return left[(left["target"] == "") & (left["rule"] != TORN)]


def flows(results: Results) -> dict[str, dict[str, int]]:
    """For participants, their trials and judges: began, then each rule's count, then analysed."""
    sessions, people = results.tables["sessions"], people_left_out(results)
    gone, found = results.snapshot.withdrawn, {}
    for role in ("participant", "judge"):
        own = people[people["role"] == role]
        rules = Counter(own["rule"]) + Counter(gone.get(role, {}))
        analysed = len({*sessions[sessions["role"] == role]["id"]} - {*own["id"]})
        found[f"{role}s"] = _flow(rules, analysed)
        if role == "participant":
            trials = [each for record in results.records if record.counts for each in record.trials]
            rules = Counter(each.faults[0].rule for each in trials if each.faults)
            found[TRIALS] = _flow(rules, len(trials) - rules.total())
    return {name: flow for name, flow in found.items() if flow[BEGAN]}


def left_out_by_condition(results: Results) -> pd.DataFrame:
    """Of people who have a session. It is empty unless someone in a condition was left out."""
    sessions = results.tables["sessions"].dropna(subset="condition")
    is_out = sessions["id"].isin(people_left_out(results)["id"])
    people = is_out.groupby([sessions["role"], sessions["condition"]])
    frame = people.agg(["size", "sum"]).set_axis([BEGAN, "left out"], axis=1).reset_index()
    by_role = frame.groupby("role")["left out"]
    frame = frame[(by_role.transform("size") > 1) & (by_role.transform("sum") > 0)]
    return frame.assign(percent=100 * frame["left out"] / frame[BEGAN]).set_index("role")


def flow_table(counts: dict[str, dict[str, int]]) -> Table:
    rows = [(name, *step) for name, flow in counts.items() for step in flow.items()]
    frame = pd.DataFrame(rows, columns=["of", "step", "count"]).set_index("of")
    return Table("The flow of counts", frame, name="flow", folded=True)


def flow_figure(counts: dict[str, dict[str, int]]) -> Figure:
    most = max(len(flow) - 2 for flow in counts.values())
    figure = Chart(
        figsize=(3.3 * len(counts), 1.9 + 0.32 * max(1, most)), dpi=100, layout="constrained"
    )
    figure.set_label("flow")
    figure.caption = "How many began, were left out by each rule, and were analysed."
    figure.alt = "; ".join(
        f"{name}: {flow[BEGAN]} began and {flow[ANALYSED]} analysed"
        for name, flow in counts.items()
    )
    for axes, (name, flow) in zip(
        figure.subplots(1, len(counts), squeeze=False)[0], counts.items(), strict=True
    ):
        rules = [
            plain(fill(f"{rule}: {count}", 34))
            for rule, count in flow.items()
            if rule not in (BEGAN, ANALYSED)
        ]
        heading = "Analysed participants' trials" if name == TRIALS else name.capitalize()
        box = {"boxstyle": "round,pad=0.4", "facecolor": "#e8eef7", "edgecolor": "#2f62a8"}
        axes.text(0.03, 0.92, f"{heading}: {flow[BEGAN]} began", va="center", bbox=box)
        axes.text(0.03, 0.08, f"{flow[ANALYSED]} analysed", va="center", bbox=box)
        axes.annotate("", (0.08, 0.17), (0.08, 0.83), arrowprops={"arrowstyle": "->"})
        axes.text(0.13, 0.5, "\n".join(rules) or "none left out", va="center", fontsize=9)
        axes.set_axis_off()
    return figure


def _flow(rules: Counter[str], analysed: int) -> dict[str, int]:
    return {BEGAN: analysed + rules.total(), **dict(rules.most_common()), ANALYSED: analysed}

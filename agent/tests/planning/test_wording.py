from lineage_agent.planning import wording
from lineage_agent.planning.findings import Break, Edge, Plan, Unanalysed


def test_a_name_steers_neither_the_terminal_nor_the_markdown():
    name = "a\x1b[2J\n````\n# <b>"
    plan = Plan([Edge(name, "+", name)], [Break(name, name, [name])], [Unanalysed(name, name, True)], 1)
    assert all(line.isprintable() for line in wording.lines(plan))
    blocks = wording.markdown(plan).split("\n`````")
    assert len(blocks) == 7
    assert "<b>" not in "".join(blocks[::2])


def test_a_large_plan_is_cut_and_still_counted():
    edges = [Edge("job", "-", f"edge {number}") for number in range(5000)]
    breaks = [Break(f"c{number}", "gone", [f"job {n}" for n in range(99)], number == 0) for number in range(900)]
    plan = Plan(edges, breaks, [], 3)
    assert len(wording.markdown(plan)) < 65_536
    assert "and 4,800 more" in wording.lines(plan)
    assert wording.summary(plan) == "899 breaks, 1 accepted; 0 edges added, 5,000 removed; 3 jobs analysed, 0 not."

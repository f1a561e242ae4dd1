"""Checks that a block's plan is one that the proofs cover, and that it could lose no record.

Hailstone's docs/algorithm.md and docs/descent.md have the proofs. What a rule version needs of its
own constants, its class in a *_rules.py file checks.
"""

from __future__ import annotations

from bounded_rules import BoundedRules, Rules
from evidence_files import Row, require
from path_glide_rules import GlideRules, PathRules
from start_scores import Stairs, height, stairs_of

RULE_VERSIONS = {"exhaustive": 1, "bounded": 1, "census": 2, "path": 3, "glide": 4}
# Besides a campaign's own, the engines that some of its blocks may have.
HELPING_ENGINES = {"bounded": ["exhaustive"], "census": ["exhaustive", "bounded"]}
MOST_K = 54
MOST_COLUMN_STEPS = 60
MOST_DELTA_N = 1024


def check_form(campaign: Row, plan: Row) -> None:
    """What every engine's plan must be."""
    name, engine = f"block {plan['block']}", plan["engine"]
    engines = [campaign["engine"], *HELPING_ENGINES.get(campaign["engine"], [])]
    require(engine in engines, f"{name} belongs to another kind of search")
    require(plan["rule_version"] == RULE_VERSIONS[engine], f"{name} needs a newer checker")
    require(plan["steps"] == campaign["steps"], f"{name} counts other steps")
    has_tasks = 2 <= plan["k"] <= MOST_K and 0 <= plan["task_size"] <= plan["k"]
    if steps := plan.get("column_steps"):
        has_tasks &= engine != "exhaustive" and len(steps) == plan["k"] + 1
        has_tasks &= all(0 <= each <= MOST_COLUMN_STEPS for each in steps)
    require(has_tasks, f"{name} has an impossible geometry")
    require(0 <= plan["delta_n"] <= MOST_DELTA_N, f"{name} has an impossible deltaN")
    if engine == "exhaustive":
        has_rules = plan["lists_witnesses"] and plan.get("halves_after") != 0
        require(not has_rules, f"{name} has no rules to list witnesses by")
    else:
        drops_2 = plan["mod9"] and int(plan["lo"]) <= 2
        require(not drops_2, f"{name} lets the mod 9 rule drop the record 2")


def check_staircase(plan: Row, records: Stairs, known_to: int) -> None:
    name = f"block {plan['block']}"
    stairs, frontier = stairs_of(plan["staircase"]), int(plan["frontier"])
    require(frontier <= known_to, f"{name} leans on records that are not known")
    corners = (n for n, _ in records if n < frontier)
    high_enough = all(height(stairs, n) >= height(records, n) for n in corners)
    require(high_enough, f"{name} has too low a staircase")


def admit_for_delays(campaign: Row, plan: Row, records: Stairs, last_step: int) -> Rules | None:
    name, lo = f"block {plan['block']}", int(plan["lo"])
    assumed_below = int(campaign["assumes"]["frontier"])
    has_gap = assumed_below < int(campaign["from"])
    if campaign["min_delay"] is None:
        wanted = height(records, lo - 1) + 1
    else:
        # Chosen tasks are Knockel's, whose program lists only what its sieves keep.
        sieved = (plan["mod9"] or plan["delta_n"]) and not campaign["chosen_tasks"]
        is_whole = not sieved and not plan["records_only"]
        require(is_whole, f"{name} leaves out starts that a listing needs")
        wanted = campaign["min_delay"]
        if not has_gap and not campaign["chosen_tasks"]:  # It leans on its own records.
            wanted = min(wanted, height(records, lo - 1) + 1)
    require(plan["min_delay"] <= wanted, f"{name} asks for too great a delay")
    if plan["engine"] == "exhaustive":
        return None
    check_staircase(plan, records, assumed_below if has_gap else lo)
    return BoundedRules(plan, last_step)


def admit_for_paths_or_glides(plan: Row, records: Stairs, last_step: int) -> Rules:
    score, rules = ("peak", PathRules) if plan["engine"] == "path" else ("glide", GlideRules)
    # Every record scores at least 1.
    wanted = max(height(records, int(plan["lo"]) - 1), 0) + 1
    require(int(plan["min_score"]) <= wanted, f"block {plan['block']} asks for too great a {score}")
    return rules(plan, last_step)

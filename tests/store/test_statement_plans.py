"""Every compiled statement finds its rows through an index, and sorts no unbounded set.

The plans are made on empty tables and for any values, as those of a new server's writer are.
"""

import pkgutil
import re
from contextlib import closing
from importlib import import_module

import pytest

import foliot.store
from foliot.store.db.transaction import Statement
from foliot.store.models import all_tables
from tests.support.local import Local

SMALL_TABLES = {"alert", "alert_mark", "app", "process"}
"""These do not grow with the work done, so they may be read whole."""

SORTS = {
    "alerts._DUE": "one row for each kind of trouble",
    "bulk_jobs._HEADS": "the jobs that are running",
    "run_counts._OF_EVERY_APP.not_completed": "MOST_COUNTED",
    "run_counts._OF_ONE_APP.not_completed": "MOST_COUNTED",
    "alert_groups._FAILED_RUNS": "the time since the last look",
    "alert_groups._REFUSED_DELIVERIES": "the time since the last look",
    "alert_groups._SKIPPED_TICKS": "the time since the last look",
    "alert_groups._STUCK_RUNS": "the tasks that are stuck",
    "workload._HELD": "the push slots",
    "workload._PAUSED": "the tasks that are paused",
}
"""The statements that sort, and what bounds the set."""

_PARAMETER = re.compile(r"(?<!:):(\w+)")
_TABLES = {table._meta.table_name for table in all_tables()}


def statements():
    """By module and name. Those in a named tuple count too."""
    found = {}
    for module in pkgutil.walk_packages(foliot.store.__path__, "foliot.store."):
        for name, value in vars(import_module(module.name)).items():
            parts = (
                value._asdict() if isinstance(value, tuple) and hasattr(value, "_asdict") else {}
            )
            for part, each in {"": value, **parts}.items():
                if isinstance(each, Statement):
                    found[f"{module.name.rpartition('.')[2]}.{name}.{part}".rstrip(".")] = each.sql
    return found


def sqlite_plan(driver, sql):
    """The tables that are read whole, and whether anything is sorted."""
    plain = re.sub(r" FOR (NO KEY UPDATE|UPDATE|SHARE)\b.*", "", sql)
    values = dict.fromkeys(_PARAMETER.findall(sql))
    lines = [row[3] for row in driver.execute(f"EXPLAIN QUERY PLAN {plain}", values)]
    partial = {
        row[0] for row in driver.execute("SELECT name FROM sqlite_master WHERE sql LIKE '%WHERE%'")
    }
    aliases = {
        alias: table for table in _TABLES for alias in re.findall(rf"\b{table} (?:AS )?(\w+)", sql)
    }
    read_whole = set()
    for line in lines:
        verb, name, *_ = *line.split(), ""
        is_narrowed = verb == "SEARCH" and "USING" in line and "AUTOMATIC" not in line
        if verb in ("SCAN", "SEARCH") and not is_narrowed and line.split()[-1] not in partial:
            read_whole.add(aliases.get(name, name))
    return read_whole & _TABLES, any("TEMP B-TREE" in line for line in lines)


def postgres_plan(driver, sql):
    names = list(dict.fromkeys(_PARAMETER.findall(sql)))
    numbered = _PARAMETER.sub(lambda found: f"${names.index(found[1]) + 1}", sql)
    values = f"({', '.join(['NULL'] * len(names))})" if names else ""
    driver.execute("SET plan_cache_mode = force_generic_plan")
    driver.execute(f"PREPARE examined AS {numbered}")
    [[[explained]]] = driver.execute(f"EXPLAIN (FORMAT JSON) EXECUTE examined{values}").fetchall()
    driver.execute("DEALLOCATE examined")
    nodes = [explained["Plan"]]
    for node in nodes:
        nodes += node.get("Plans", [])
    read_whole = {node["Relation Name"] for node in nodes if node["Node Type"] == "Seq Scan"}
    for node in (node for node in nodes if "Index Name" in node):
        table, first_column, is_partial = driver.execute(
            "SELECT indrelid::regclass::text, pg_get_indexdef(indexrelid, 1, true),"
            " indpred IS NOT NULL FROM pg_index WHERE indexrelid = %s::regclass",
            [node["Index Name"]],
        ).fetchone()
        if not is_partial and not re.search(rf"\({first_column} ", node.get("Index Cond", "")):
            read_whole.add(table)
    return read_whole, any("Sort" in node["Node Type"] for node in nodes)


@pytest.fixture(scope="module")
def plan(make_database):
    with make_database() as environ, closing(Local(environ)) as local:
        driver = local.store.write(lambda tx: tx._db.connection())
        explain = postgres_plan if "FOLIOT_DATABASE_URL" in environ else sqlite_plan
        yield lambda sql: explain(driver, sql)


def test_the_check_notices_a_scan_and_a_sort(plan):
    assert plan("SELECT id FROM run r WHERE version_id = :id") == ({"run"}, False)
    assert plan("SELECT name FROM step WHERE item = :item") == ({"step"}, False)
    assert plan("SELECT id FROM run WHERE app_id = :app_id ORDER BY depth") == (set(), True)


def test_every_statement(plan):
    every = statements()
    assert {"due_work.PUSHES.first_of_line", "run_counts._OF_ONE_APP.cut", *SORTS} <= every.keys()
    faults = []
    for name, sql in every.items():
        read_whole, sorts = plan(sql)
        faults += [f"{name} reads all of {table}" for table in read_whole - SMALL_TABLES]
        faults += [f"{name} sorts, and is not in SORTS"] if sorts and name not in SORTS else []
    assert not faults, "\n".join(faults)

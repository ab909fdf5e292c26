import pytest

from tests.workflows.samples import load, only_fault, refusal, with_steps

ONE_STEP = with_steps("a: ")


def chain(length, first="{}"):
    steps = "".join(f"  s{n}: {{depends_on: [s{n - 1}]}}\n" for n in range(1, length))
    return f"id: w\nsteps:\n  s0: {first}\n{steps}"


def test_the_number_of_steps():
    assert len(load(chain(1000)).steps) == 1000
    assert only_fault(chain(1001)) == "steps must NOT have more than 1000 steps (line 2)"


def test_a_cycle_of_every_step_is_shortened():
    message = only_fault(chain(1000, first="{depends_on: [s999]}"))
    assert "dependency cycle s0 -> s999 -> s998" in message
    assert len(message) < 300


def test_the_size_of_the_file():
    source = (ONE_STEP + "description: ").ljust(256 * 1024, "x")
    assert len(load(source).description) > 255 * 1024
    assert "256 KiB" in only_fault(source + "x")


def test_aliases_count_at_their_full_size():
    def repeated(times):
        return f"{ONE_STEP}x-a: &a {'x' * 1023}\nx-b: [{', '.join(['*a'] * times)}]"

    assert load(repeated(250)).id == "w"
    assert "256 KiB once its aliases are expanded" in only_fault(repeated(256))


@pytest.mark.parametrize("level", ["[*a{0}, *a{0}]", "{{<<: [*a{0}, *a{0}]}}"])
def test_aliases_that_double(level):
    levels = "".join(f"x-{n + 1}: &a{n + 1} {level.format(n)}\n" for n in range(80))
    assert "256 KiB" in only_fault(f"{ONE_STEP}x-0: &a0 {{}}\n{levels}")


@pytest.mark.parametrize("template", [ONE_STEP + "x-a: %s", '{"id":"w","steps":{"a":{}},"x-a":%s}'])
def test_nesting(template):
    assert load(template % ("[" * 99 + "]" * 99)).id == "w"
    for depth in (100, 100_000):
        assert "more than 100 levels" in only_fault(template % ("[" * depth + "]" * depth))


def test_nesting_through_aliases():
    levels = "".join(f"x-{n + 1}: &a{n + 1} [*a{n}]\n" for n in range(200))
    assert "more than 100 levels" in only_fault(f"{ONE_STEP}x-0: &a0 []\n{levels}")


def test_only_the_first_faults_are_shown():
    lines = str(refusal(chain(1000).replace("[s", "[t"))).splitlines()
    assert len(lines) == 26
    assert lines[-1] == "Invalid workflow: and 974 more"


def test_brackets_past_the_limit_are_refused_before_the_rest_is_scanned():
    fault = only_fault(f"{ONE_STEP}\nx-deep: {'[' * 200} @ is a fault too")
    assert "nested more than 100 levels deep" in fault

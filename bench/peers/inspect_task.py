"""The small tasks for Inspect, with no isolation. With BENCH_SCRIPT set, that takes the place of each solution."""
import json
import os

from inspect_ai import Task, task
from inspect_ai.dataset import Sample
from inspect_ai.scorer import Score, mean, scorer
from inspect_ai.solver import solver
from inspect_ai.util import sandbox


@solver
def scripted():
    async def solve(state, generate):
        with open(os.environ["BENCH_STARTS"], "a") as starts:
            starts.write("\n")
        await sandbox().exec(["sh", "-c", os.environ.get("BENCH_SCRIPT") or state.metadata["solution"]])
        return state

    return solve


@scorer(metrics=[mean()])
def checked():
    async def score(state, target):
        await sandbox().write_file("check.sh", state.metadata["check"])
        return Score(value=int((await sandbox().exec(["sh", "check.sh"])).success))

    return score


@task
def small():
    with open(os.environ["BENCH_TASKS"]) as file:
        samples = [
            Sample(id=each["id"], input=each["prompt"], files={"add.sh": each["broken"]}, metadata=each)
            for each in json.load(file)
        ]
    return Task(dataset=samples, solver=scripted(), scorer=checked(), sandbox="local")

"""Harbor's scripted agent. It notes each start, and runs one line of shell."""
import os

from harbor.agents.base import BaseAgent


class Scripted(BaseAgent):
    @staticmethod
    def name():
        return "scripted"

    def version(self):
        return "1"

    async def setup(self, environment):
        pass

    async def run(self, instruction, environment, context):
        with open(os.environ["BENCH_STARTS"], "a") as starts:
            starts.write("\n")
        await environment.exec(command=os.environ["BENCH_SCRIPT"])

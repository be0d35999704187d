"""More compute threads than CPUs."""

from tfdoctor.core.remedies import Advice, Remedy, SetVariable
from tfdoctor.knowledge.causes import finding
from tfdoctor.training.threads import (
    Setting,
    build_evidence,
    cpus_for,
    describe_excess,
    excessive_setting,
)
from tfdoctor.training.watch.history import History
from tfdoctor.training.watch.rules.context import Context, Judgement


def thread_oversubscription(history: History, context: Context) -> Judgement | None:
    threads = history.latest.threads
    cpus = cpus_for(threads, context.cpu_quota)
    setting = excessive_setting(threads, cpus) if cpus else None
    if not setting or not cpus:
        return None
    evidence = [f"threads: {threads.most} in the process", *build_evidence(threads)]
    found = finding(
        "thread-oversubscription",
        describe_excess(setting, threads, cpus),
        evidence,
        [thread_remedy(setting, cpus)],
        location=setting.line,
    )
    return Judgement(found, sure=True)


def thread_remedy(setting: Setting, cpus: int) -> Remedy:
    if setting.line:
        return Advice(f"Set {setting.name} to {cpus} or less on that line.", "program")
    return SetVariable(f"Set {setting.name} to {cpus} or less.", setting.name, str(cpus))

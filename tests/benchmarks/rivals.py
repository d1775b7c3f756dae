"""Other tools on tables with categories, and a file that keeps their answers.

Each rival takes a pandas frame, and gives the seconds of its search and its (a, b, mark) edges.
Rivals are told that text and two-valued columns are categories, and that the rest are numbers.
"""

import json
import multiprocessing
import os
import resource
import shutil
import statistics
import subprocess
import tempfile
import time
import zlib
from functools import partial
from importlib.util import find_spec
from pathlib import Path

import peers
from typed_tables import errors, is_discrete, table

import causalkit as ck

CACHE = Path(os.environ.get("BENCHMARK_CACHE", Path.home() / ".cache/causalkit"), "rivals.jsonl")
RSCRIPT = os.environ.get("RSCRIPT") or shutil.which("Rscript")
# CPU seconds: the most for one run, and the total in a cell after which a rival gets no new seed.
CAP = int(os.environ.get("BENCHMARK_CAP", "600"))
ALLOWANCE = float(os.environ.get("BENCHMARK_ALLOWANCE", "inf"))

TABU_IN_R = """
suppressMessages(library(bnlearn))
given <- commandArgs(TRUE)
rows <- read.csv(given[1], colClasses = strsplit(given[3], ",")[[1]])
invisible(tabu(learning.test[1:100, 1:3]))
start <- Sys.time()
found <- tabu(rows, score = given[2])
cat(as.numeric(Sys.time() - start, units = "secs"), t(arcs(found)))
"""


def categories(frame):
    return [name for name, each in frame.items() if each.dtype == "category" or each.nunique() == 2]


def andrey(algorithm, score, frame, penalty=1.0):
    told = {"categorical": categories(frame)} if "gauss" in score else {}
    start = time.perf_counter()
    output = peers.andrey(
        algorithm, frame, score_func=f"local_score_{score}", lambda_value=penalty, **told
    )
    seconds = time.perf_counter() - start
    name = dict(zip(peers.names(frame.columns), frame, strict=True))
    return seconds, [(name[a], name[b], m) for (a, b), m in peers.andrey_marks(output).items()]


def bnlearn(score, frame):
    """The seconds leave out starting R and reading the rows."""
    factors = categories(frame)
    classes = ",".join("factor" if name in factors else "numeric" for name in frame)
    with tempfile.TemporaryDirectory() as folder:
        frame.to_csv(rows := Path(folder, "rows.csv"), index=False)
        (script := Path(folder, "tabu.R")).write_text(TABU_IN_R)
        command = [RSCRIPT, script, rows, score, classes]
        seconds, *ends = subprocess.check_output(command, text=True).split()
    return float(seconds), [(a, b, "-->") for a, b in zip(ends[::2], ends[1::2], strict=True)]


def miic(frame):
    import pyagrum

    with tempfile.TemporaryDirectory() as folder:
        frame.to_csv(rows := Path(folder, "rows.csv"), index=False)
        learner = pyagrum.BNLearner(str(rows))
    learner.useMIIC()
    learner.setNumberOfThreads(1)
    start = time.perf_counter()
    arcs = learner.learnDAG().arcs()
    seconds = time.perf_counter() - start
    return seconds, [(learner.nameFromId(a), learner.nameFromId(b), "-->") for a, b in arcs]


DISCRETE_RIVALS = {
    "bnlearn tabu BIC": partial(bnlearn, "bic"),
    "bnlearn tabu BDe": partial(bnlearn, "bde"),
    "pyagrum MIIC": miic,
    "andrey GES BDeu": partial(andrey, "ges", "BDeu"),
    "andrey GES BIC": partial(andrey, "ges", "BIC_categorical"),
    "andrey BOSS BDeu": partial(andrey, "boss", "BDeu"),
    "andrey BOSS BIC": partial(andrey, "boss", "BIC_categorical"),
}
MIXED_RIVALS = {
    "bnlearn tabu CG": partial(bnlearn, "bic-cg"),
    "andrey GES DG": partial(andrey, "ges", "degen_gauss"),
    "andrey GES CG": partial(andrey, "ges", "cond_gauss"),
    "andrey BOSS DG": partial(andrey, "boss", "degen_gauss"),
    "andrey BOSS DG, penalty 2": partial(andrey, "boss", "degen_gauss", penalty=2.0),
    "andrey BOSS CG": partial(andrey, "boss", "cond_gauss"),
}
RIVALS = DISCRETE_RIVALS | MIXED_RIVALS


def installed(rival):
    tool = rival.split()[0]
    return bool(RSCRIPT if tool == "bnlearn" else find_spec(tool))


def as_graph(edges, nodes):
    return ck.Graph.from_edges(edges, nodes)


def rival_errors(cell, dag, edges):
    """The fewer errors of a rival's answer and of its class."""
    try:
        its_class = as_graph(edges, dag.nodes).cpdag().edges
    except ck.GraphError:
        its_class = edges
    return min(errors(cell, dag, edges), errors(cell, dag, its_class))


def fingerprint(frame):
    """Changes with the table, so that a new generator does not meet old answers."""
    return zlib.crc32(frame.round(6).to_csv(index=False).encode())


def recorded(cell):
    """{(rival, seed, fingerprint): record}. A run that failed or met its cap has no edges."""
    lines = CACHE.read_text().splitlines() if CACHE.exists() else []
    records = (json.loads(line) for line in lines if line.startswith(f'{{"cell": "{cell}"'))
    return {(each["rival"], each["seed"], each["table"]): each for each in records}


def standings(cell, seeds, run=True, only=""):
    """{rival: {seed: errors}}, and {rival: why it stopped}. With `run`, gaps are filled first."""
    rivals = DISCRETE_RIVALS if is_discrete(cell) else MIXED_RIVALS
    known, scores, stopped = recorded(cell), {name: {} for name in rivals}, {}
    spent = dict.fromkeys(rivals, 0.0)
    for seed in seeds:
        frame, dag = table(cell, seed)
        mark = fingerprint(frame)
        for rival in rivals:
            record = known.get((rival, seed, mark))
            if record is None and rival not in stopped:
                if not (run and only in rival and installed(rival)):
                    stopped[rival] = "not run"
                elif spent[rival] > ALLOWANCE:
                    stopped[rival] = "slow"
                else:
                    record = {"cell": cell, "rival": rival, "seed": seed, "table": mark}
                    record |= capped(rival, frame)
                    CACHE.parent.mkdir(parents=True, exist_ok=True)
                    with CACHE.open("a") as file:
                        file.write(json.dumps(record) + "\n")
            if record and "edges" in record:
                scores[rival][seed] = rival_errors(cell, dag, record["edges"])
                spent[rival] += record["cpu"]
            elif record:
                stopped[rival] = f"no answer after {record['cpu']:.0f} s"
        for rival in far_behind(scores):
            stopped.setdefault(rival, "far behind")
    return scores, stopped


def far_behind(scores):
    """Rivals that make 1.5 times another's errors on two seeds, or 1.3 times on more, plus 2."""
    for rival, own in scores.items():
        others = [each for each in scores.values() if each.keys() >= own.keys()]
        if len(own) >= 2:
            best = min(statistics.fmean(each[seed] for seed in own) for each in others)
            if statistics.fmean(own.values()) > (1.5 if len(own) == 2 else 1.3) * best + 2:
                yield rival


def capped(rival, frame):
    """A rival's run, in a process that is ended after CAP seconds of CPU time."""

    def run():
        resource.setrlimit(resource.RLIMIT_CPU, (CAP, CAP))
        sending.send(dict(zip(("seconds", "edges"), RIVALS[rival](frame), strict=True)))

    if (tool := rival.split()[0]) != "bnlearn":
        __import__(tool)  # once, and not in each process
    context, before = multiprocessing.get_context("fork"), os.times()
    receiving, sending = context.Pipe(duplex=False)
    (process := context.Process(target=run)).start()
    sending.close()
    try:
        answer = receiving.recv()
    except EOFError:
        answer = {}
    process.join()
    return {"cpu": round(sum(os.times()[2:4]) - sum(before[2:4]), 2), **answer}

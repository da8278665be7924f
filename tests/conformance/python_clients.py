"""Makes calls with Debian's urllib3, botocore and tenacity, side by side.

Reads a JSON list of jobs from standard input, and prints a JSON list of what happened.
"""

import collections
import json
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from typing import Any, Callable

import botocore.config
import botocore.exceptions
import botocore.session
import tenacity
import urllib3

Job = dict[str, Any]
Call = Callable[[], object]

FAILURES = (urllib3.exceptions.HTTPError, botocore.exceptions.BotoCoreError,
            botocore.exceptions.ClientError, tenacity.RetryError)
SESSION = botocore.session.Session()


def urllib3_call(job: Job, **options: Any) -> Call:
    if any(clause.startswith("Retry(") for clause in job["clauses"]):
        options["retries"] = urllib3.Retry(total=3, backoff_factor=0.5, status_forcelist=[503])
    pool = urllib3.PoolManager(timeout=1.0)
    body = b"{}" if job["method"] == "POST" else None

    def call() -> None:
        reply = pool.request(job["method"], job["url"], body=body, **options)
        if reply.status != 200:
            raise urllib3.exceptions.HTTPError(reply.status)

    return call


def tenacity_call(job: Job) -> Call:
    known = {
        "stop_after_attempt(3)": ("stop", tenacity.stop_after_attempt(3)),
        "stop_after_delay(2.5)": ("stop", tenacity.stop_after_delay(2.5)),
        "wait_exponential()": ("wait", tenacity.wait_exponential()),
    }
    options = dict(known[clause] for clause in job["clauses"] if clause in known)
    call: Call = tenacity.retry(**options)(urllib3_call(job, retries=False))
    return call


def botocore_call(job: Job) -> Call:
    mode = "legacy" if "mode=legacy" in job["clauses"] else "standard"
    client = SESSION.create_client(
        "lambda" if job["method"] == "GET" else "secretsmanager", region_name="us-east-1",
        endpoint_url=job["url"], aws_access_key_id="dummy", aws_secret_access_key="dummy",
        config=botocore.config.Config(connect_timeout=1, read_timeout=1, proxies={},
                                      retries={"mode": mode}))
    if job["method"] == "GET":
        return lambda: client.list_functions()
    return lambda: client.create_secret(Name="dummy")


def timed(call: Call) -> dict[str, Any]:
    start = time.monotonic()
    try:
        call()
        succeeded = True
    except FAILURES:
        succeeded = False
    return {"seconds": time.monotonic() - start, "succeeded": succeeded}


def main() -> None:
    jobs = json.load(sys.stdin)
    connects: collections.Counter[int] = collections.Counter()

    def count_connects(event: str, details: tuple[Any, ...]) -> None:
        if event == "socket.connect":
            connects[details[1][1]] += 1

    sys.addaudithook(count_connects)
    makers = {"urllib3": urllib3_call, "tenacity": tenacity_call, "botocore": botocore_call}
    calls = [makers[job["client"]](job) for job in jobs]
    with ThreadPoolExecutor(len(calls)) as pool:
        results = list(pool.map(timed, calls))
    json.dump([{**result, "connects": connects[job["port"]]} for job, result in zip(jobs, results)],
              sys.stdout)


if __name__ == "__main__":
    main()

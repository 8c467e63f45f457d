"""A mass expiry on a real server and in the model. It has drained when a hundredth of the keys is left."""
import time

from redis_server import Server

POLLS_A_SECOND, LEFT = 10, 0.01
KEY_SIZE, VALUE_SIZE = 24, 16


def real_drain(binary, keys):
    """Seconds, at the server's default settings."""
    with Server(binary=binary) as server:
        deadline = time.time() + 1 + keys / 70_000
        commands = (("SET", f"{number:0{KEY_SIZE}}", "v" * VALUE_SIZE, "PXAT", round(deadline * 1000))
                    for number in range(keys))
        server.all(commands)
        assert time.time() < deadline, "the keys expired while they were being loaded"
        time.sleep(deadline - time.time())
        while server("DBSIZE") > LEFT * keys:
            time.sleep(1 / POLLS_A_SECOND)
        return time.time() - deadline


def drain_scenario(keys, costs):
    """The polls are in it, as each starts a fast cycle."""
    return {"duration": 10 + keys / 20_000, "sample_every": 1 / POLLS_A_SECOND, "settings": costs, "workload": {
        "dead": {"preload": keys, "ttl": {"at": 1}, "key_size": KEY_SIZE, "value_size": VALUE_SIZE},
        "polls": {"keys": 1, "reads": POLLS_A_SECOND}}}


def modelled_drain(series, keys):
    return next(float(row["time_s"]) for row in series if int(row["keys"]) <= LEFT * keys) - 1

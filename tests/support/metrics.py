import httpx
from prometheus_client.parser import text_string_to_metric_families


def samples(server):
    text = httpx.get(f"{server.http_url}/metrics", trust_env=False, verify=False, timeout=60).text
    return [sample for family in text_string_to_metric_families(text) for sample in family.samples]


def metric(server, name, **labels):
    """The sum of the samples that have this name and these labels."""
    wanted = labels.items()
    return sum(s.value for s in samples(server) if s.name == name and s.labels.items() >= wanted)

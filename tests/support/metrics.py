import httpx
from prometheus_client.parser import text_string_to_metric_families


def scrape(server):
    reply = httpx.get(server.metrics_url, trust_env=False, verify=False, timeout=60)
    return reply.raise_for_status().text


def samples(server):
    families = text_string_to_metric_families(scrape(server))
    return [sample for family in families for sample in family.samples]


def metric(server, name, **labels):
    """The sum of the samples that have this name and these labels."""
    wanted = labels.items()
    return sum(s.value for s in samples(server) if s.name == name and s.labels.items() >= wanted)

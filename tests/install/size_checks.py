"""`make test-installs`: what each light install adds to an empty venv."""

import pytest

from tests.install.environments import CHECKOUT, SDK, SERVER, check_they_play_together, git_url, run

LIMITS_MB = {SDK: 40, SERVER: 100}
SOURCES = {
    "folder": lambda project, _: CHECKOUT / project,
    "git": lambda project, scratch: f"{git_url(scratch)}#subdirectory={project}",
}


def megabytes_on_disk(folder):
    return int(run("du", "-sk", folder).split()[0]) * 1024 / 1e6


@pytest.mark.timeout(600)
@pytest.mark.parametrize("source", SOURCES)
def test_the_light_installs_are_small_and_play_together(source, new_environment, tmp_path):
    environments = {SDK: new_environment("sdk"), SERVER: new_environment("server")}
    for project, environment in environments.items():
        empty = megabytes_on_disk(environment.folder)
        environment.install(SOURCES[source](project, tmp_path / project))
        added = megabytes_on_disk(environment.folder) - empty
        print(f"\n{project} from {source}: {added:.1f} MB")
        assert added < LIMITS_MB[project]
    check_they_play_together(environments[SDK], environments[SERVER])

import tomllib

from cotfaith.config.yaml_file import read_yaml
from cotfaith.home import HOME


def test_the_citation_is_of_this_release():
    project = tomllib.loads((HOME / "pyproject.toml").read_text())["project"]
    citation = read_yaml(HOME / "CITATION.cff")
    assert (citation["version"], citation["license"]) == (project["version"], project["license"])

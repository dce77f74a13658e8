import pytest

from rngcheck.catalog import Catalog, bundled, bundled_names


@pytest.mark.parametrize(
    ("spelling", "entry"),
    [
        ("numpy.random.mtrand.RandomState", "numpy.random.RandomState"),
        ("numpy.random.PCG64.spawn", "numpy.random.BitGenerator.spawn"),
        ("gym.spaces.box.Box.sample", "gymnasium.spaces.Space.sample"),
        ("gymnasium.wrappers.TimeLimit.np_random", "gymnasium.Env.np_random"),
        ("mesa.experimental.cell_space.CellAgent.random", "mesa.Agent.random"),
        ("networkx.generators.random_graphs.gnp_random_graph", "networkx.gnp_random_graph"),
        ("networkx.generators.degree_seq.configuration_model", "networkx.configuration_model"),
        ("networkx.bipartite.configuration_model", "networkx.bipartite.configuration_model"),
        ("networkx.algorithms.approximation.diameter", "networkx.approximation.diameter"),
        ("networkx.algorithms.distance_measures.diameter", "networkx.diameter"),
        ("faker.proxy.Faker.first_name", "faker.Faker.*"),
        ("tqdm.auto.tqdm.write", "tqdm.tqdm.write"),
    ],
)
def test_each_spelling_reaches_its_entry(spelling, entry):
    catalog = Catalog()
    assert catalog.resolve(spelling) == entry
    assert catalog.api(entry)


@pytest.mark.parametrize("name", bundled_names())
def test_no_alias_hides_an_entry(name):
    catalog = Catalog()
    assert [path for path in bundled(name).apis if catalog.resolve(path) != path] == []

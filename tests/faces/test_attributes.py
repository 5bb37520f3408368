import numpy as np
import pytest

from facerecall.faces.attributes import Population


@pytest.fixture(scope="module")
def population():
    """Weight 0 follows sex, weight 1 follows age, and the men are older."""
    random = np.random.default_rng(1)
    male = np.arange(6000) % 2
    age = (30 + 8 * male + random.normal(0, 6, 6000)).round()
    weights = random.normal(size=(6000, 4))
    weights[:, 0] = 0.8 * (2 * male - 1) + 0.6 * weights[:, 0]
    weights[:, 1] = (age - age.mean()) / 10 + 0.69 * weights[:, 1]
    people = [
        {"sex": ("female", "male")[m], "age": f"{a:g}", "badge": "rare" if n < 3 else "usual"}
        for n, (m, a) in enumerate(zip(male, age, strict=True))
    ]
    return Population(weights, tuple(people)), age


def test_a_description_gives_its_groups_mean_and_spread(population):
    weights, attributes = population[0].weights, population[0].attributes
    whitening = np.linalg.inv(np.linalg.cholesky(np.cov(weights.T)))  # as a real space's are
    people = Population(weights @ whitening.T, attributes)
    centre, narrowing = people.start({"sex": "male"})
    men = people.weights[1::2]
    assert centre == pytest.approx(men.mean(axis=0) - people.weights.mean(axis=0))
    assert narrowing @ narrowing == pytest.approx(np.cov(men.T), abs=0.05)
    assert np.linalg.det(
        people.start({"sex": "male", "age": people.questions["age"][0]})[1]
    ) < np.linalg.det(narrowing)


def test_skipping_every_question_leaves_the_search_as_it_is(population):
    centre, narrowing = population[0].start({})
    assert not centre.any()
    assert np.array_equal(narrowing, np.eye(4))


def test_only_answers_that_enough_faces_fit_are_offered(population):
    questions = population[0].questions
    assert list(questions) == ["sex", "age"]
    assert questions["age"][0].split()[0] == f"{population[1].min():g}"


def test_each_scale_holds_the_other_attribute_constant(population):
    people, age = population
    assert people.scales["masculinity"] == pytest.approx([0.8, 0, 0, 0], abs=0.05)
    assert people.scales["age"] == pytest.approx([0, age.std() / 10, 0, 0], abs=0.05)

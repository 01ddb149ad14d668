"""The ranked elitist genetic algorithm of the paper's Table 1, with mutation."""

from dataclasses import dataclass

from ..engine.compiler import helper, kernel
from ..engine.simd import WIDTH, Floats, columns, if_less, load, uniform
from ..engine.state import MOVE, Swarm, bell
from .base import Algorithm, geometric


@helper
def _bring_fittest_to_front(swarm: Swarm, count: int) -> None:
    position, fitness = swarm.position, swarm.fitness
    for rank in range(count):
        fittest = rank
        for i in range(rank + 1, swarm.particles):
            if fitness[i] < fitness[fittest]:
                fittest = i
        fitness[rank], fitness[fittest] = fitness[fittest], fitness[rank]
        for k in range(len(position)):
            position[k, rank], position[k, fittest] = position[k, fittest], position[k, rank]


@kernel(MOVE)
def _move(swarm: Swarm, settings: Floats, progress: float) -> None:
    elite, probability, first, last = settings
    parents, position, generator = int(elite), swarm.position, swarm.generator
    _bring_fittest_to_front(swarm, parents)
    # Each child's mother goes in its own column, and its father in the spare matrix.
    for child in range(parents, swarm.particles):
        draws = uniform(generator)
        mother = int(draws[0] * parents)
        father = (mother + 1 + int(draws[1] * (parents - 1))) % parents
        for k in range(len(position)):
            position[k, child] = position[k, mother]
            swarm.velocity[k, child] = position[k, father]
        swarm.notes[child] = 1.0
    sigma = geometric(first, last, progress)
    for column in range(0, len(swarm.fitness), WIDTH):
        genes, fathers = columns(position, column), columns(swarm.velocity, column)
        is_child = load(swarm.notes, column)
        for k in range(len(position)):
            gene = genes[k] + uniform(generator) * (fathers[k] - genes[k])
            gene += if_less(uniform(generator), probability, sigma * bell(generator), 0.0)
            genes[k] = if_less(0.0, is_child, gene, genes[k])


@dataclass(frozen=True)
class GA(Algorithm):
    name = "ga"
    label = "GA"
    move = _move

    parents: int = 6
    mutation_probability: float = 0.3
    sigma: float = 0.05
    final_sigma: float = 1e-3

    def __post_init__(self) -> None:
        super().__post_init__()
        self.require(self.parents >= 2 and self.parents % 1 == 0, "parents must be 2, 3, 4, …")
        self.require(self.mutation_probability <= 1, "mutation_probability must be at most 1")

    def check_population(self, count: int) -> None:
        self.require(count > self.parents, f"the population must exceed {self.parents:g} parents")

"""A case of the Gaussian discriminant is a list of facts, and nothing else."""

from dataclasses import dataclass

from symbayes.derive.chain import Facts
from symbayes.terms.facts import Define, EqualPriors, Has, Trait
from symbayes.terms.nodes import Diagonal, Identity, Normal, Term, ln
from symbayes.terms.symbols import covariance, deviation, i, k, likelihood, mean, prior, score, x

LOG_JOINT = Define(score(i, x), ln(likelihood(x, i)) + ln(prior(i)), (i, x))
NORMAL_CLASSES = Define(likelihood(x, i), Normal(x, mean(i), covariance(i)), (x, i))


@dataclass(frozen=True)
class Case:
    words: str  # For titles.
    facts: Facts


def _covariance(words: str, matrix: Term, trait: Has) -> Case:
    return Case(words, (Define(covariance(i), matrix, (i,)), trait))


def _spherical(words: str, *indices: Term) -> Case:
    sigma = deviation(*indices)
    return _covariance(words, sigma**2 * Identity("d"), Has(sigma, Trait.POSITIVE))


def _diagonal(words: str, *indices: Term) -> Case:
    sigma = deviation(*indices, k)
    return _covariance(words, Diagonal(k, sigma**2), Has(sigma, Trait.POSITIVE))


COVARIANCES = {
    "spherical": _spherical("shared spherical covariance"),
    "spherical-per-class": _spherical("spherical covariance per class", i),
    "diagonal": _diagonal("shared diagonal covariance"),
    "diagonal-per-class": _diagonal("diagonal covariance per class", i),
    "shared": _covariance(
        "shared covariance", covariance(), Has(covariance(), Trait.POSITIVE_DEFINITE)
    ),
    "general": Case("any covariances", (Has(covariance(i), Trait.POSITIVE_DEFINITE),)),
}

PRIORS = {"general": Case("any priors", ()), "equal": Case("equal priors", (EqualPriors(),))}

from .errors import InputError, PathOverflow, Unresolved, VerifyError
from .estimate import Array, Estimate
from .inference.finding import Finding, Measurement
from .inference.fits import (
    BOUND_FACTOR,
    agreement,
    bound_excess,
    fit_exponential,
    fit_limit,
    fit_line,
    fit_power,
    largest,
    measurement,
    smallest,
)
from .model.cooling import ConstantNoise, Cooling, LogCooling, PlateauCooling, PowerCooling
from .model.files import load_model
from .model.landscape import Landscape, landscape
from .model.model import Model
from .model.needs import (
    above_a_line,
    at_most_planar,
    bounded_sigma,
    coercive,
    constant_sigma,
    convex_at_infinity,
    elliptic_sigma,
    gaussian_model,
    gibbs_correction,
    lipschitz_gradient,
    nondegenerate_minima,
    on_a_line,
    one_well,
    several_wells,
    varying_sigma,
)
from .model.regression import LeastSquares
from .model.requirement import Requirement
from .model.steps import DriftNoise, PowerSteps
from .model.symbolic import residual_size
from .paths.couple import Partner, couple
from .paths.simulate import simulate
from .suite.claim import Budget, Claim, Erratum
from .transport.distance import w1
from .transport.floor import sampling_floor

__all__ = [
    "BOUND_FACTOR",
    "Array",
    "Budget",
    "Claim",
    "ConstantNoise",
    "Cooling",
    "DriftNoise",
    "Erratum",
    "Estimate",
    "Finding",
    "InputError",
    "Landscape",
    "LeastSquares",
    "LogCooling",
    "Measurement",
    "Model",
    "Partner",
    "PathOverflow",
    "PlateauCooling",
    "PowerCooling",
    "PowerSteps",
    "Requirement",
    "Unresolved",
    "VerifyError",
    "above_a_line",
    "agreement",
    "at_most_planar",
    "bound_excess",
    "bounded_sigma",
    "coercive",
    "constant_sigma",
    "convex_at_infinity",
    "couple",
    "elliptic_sigma",
    "fit_exponential",
    "fit_limit",
    "fit_line",
    "fit_power",
    "gaussian_model",
    "gibbs_correction",
    "landscape",
    "largest",
    "lipschitz_gradient",
    "load_model",
    "measurement",
    "nondegenerate_minima",
    "on_a_line",
    "one_well",
    "residual_size",
    "sampling_floor",
    "several_wells",
    "simulate",
    "smallest",
    "varying_sigma",
    "w1",
]

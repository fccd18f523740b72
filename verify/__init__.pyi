from .errors import InputError, PathOverflow, Unresolved, VerifyError
from .estimate import Array, Estimate
from .inference.curves import curve
from .inference.finding import Finding, Measurement
from .inference.fits import fit_exponential, fit_limit, fit_line, fit_power
from .inference.lag_exponent import fit_lag
from .inference.portrait import densities
from .inference.readings import (
    BOUND_FACTOR,
    agreement,
    bound_excess,
    bracket,
    largest,
    measurement,
    smallest,
)
from .laws.chain import euler_laws, euler_stationary_law
from .laws.diffusion import diffusion_laws
from .laws.gaussian import Gaussian
from .laws.gibbs import gibbs, laplace_constant, limit_law, stationary_law, well_masses
from .laws.points import Points
from .laws.spectrum import eyring_kramers_gap, spectral_gap
from .measure.cycles import CycleSearch, sunspot_cycle
from .measure.descent import Descent
from .measure.domino import Domino, one_step_error
from .measure.escape import Trap, excess, excess_probability
from .measure.lags import euler_bias, euler_error, gibbs_lag, limit_lag, start_distance
from .measure.level_change import level_change
from .measure.plateau_schedule import PlateauSchedule
from .measure.plateaus import Plateaus
from .measure.sampled import (
    draw,
    matched_distance,
    path_mean,
    sample_distance,
    w1_lower_bound,
    w1_upper_bound,
)
from .model.exponents import (
    Decay,
    constant_for_exponent,
    predicted_decay,
    predicted_exponent,
)
from .model.files import load_model
from .model.flux import generic_model, gibbs_flux, gibbs_imbalance
from .model.hypotheses.needs import (
    above_a_line,
    at_most_planar,
    bounded_sigma,
    coercive,
    computable_law,
    constant_sigma,
    convex_at_infinity,
    elliptic_sigma,
    gaussian_model,
    gibbs_correction,
    in_the_plane,
    lipschitz_gradient,
    nondegenerate_minima,
    nonzero_correction,
    on_a_line,
    one_well,
    several_minimisers,
    several_wells,
    standing_hypotheses,
    uneven_line,
    varying_sigma,
)
from .model.hypotheses.requirement import Requirement
from .model.model import Model
from .model.regression import LeastSquares
from .model.residual import residual_size
from .model.scales import Scales, law_margin, scales
from .model.schedules.asymptotics import SymbolicSchedule
from .model.schedules.cooling import (
    ConstantNoise,
    Cooling,
    LogCooling,
    PlateauCooling,
    PowerCooling,
)
from .model.schedules.steps import DriftNoise, PowerSteps
from .model.valley import Valley
from .model.wells.landscape import Landscape, landscape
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
    "CycleSearch",
    "Decay",
    "Descent",
    "Domino",
    "DriftNoise",
    "Erratum",
    "Estimate",
    "Finding",
    "Gaussian",
    "InputError",
    "Landscape",
    "LeastSquares",
    "LogCooling",
    "Measurement",
    "Model",
    "Partner",
    "PathOverflow",
    "PlateauCooling",
    "PlateauSchedule",
    "Plateaus",
    "Points",
    "PowerCooling",
    "PowerSteps",
    "Requirement",
    "Scales",
    "SymbolicSchedule",
    "Trap",
    "Unresolved",
    "Valley",
    "VerifyError",
    "above_a_line",
    "agreement",
    "at_most_planar",
    "bound_excess",
    "bounded_sigma",
    "bracket",
    "coercive",
    "computable_law",
    "constant_for_exponent",
    "constant_sigma",
    "convex_at_infinity",
    "couple",
    "curve",
    "densities",
    "diffusion_laws",
    "draw",
    "elliptic_sigma",
    "euler_bias",
    "euler_error",
    "euler_laws",
    "euler_stationary_law",
    "excess",
    "excess_probability",
    "eyring_kramers_gap",
    "fit_exponential",
    "fit_lag",
    "fit_limit",
    "fit_line",
    "fit_power",
    "gaussian_model",
    "generic_model",
    "gibbs",
    "gibbs_correction",
    "gibbs_flux",
    "gibbs_imbalance",
    "gibbs_lag",
    "in_the_plane",
    "landscape",
    "laplace_constant",
    "largest",
    "law_margin",
    "level_change",
    "limit_lag",
    "limit_law",
    "lipschitz_gradient",
    "load_model",
    "matched_distance",
    "measurement",
    "nondegenerate_minima",
    "nonzero_correction",
    "on_a_line",
    "one_step_error",
    "one_well",
    "path_mean",
    "predicted_decay",
    "predicted_exponent",
    "residual_size",
    "sample_distance",
    "sampling_floor",
    "scales",
    "several_minimisers",
    "several_wells",
    "simulate",
    "smallest",
    "spectral_gap",
    "standing_hypotheses",
    "start_distance",
    "stationary_law",
    "sunspot_cycle",
    "uneven_line",
    "varying_sigma",
    "w1",
    "w1_lower_bound",
    "w1_upper_bound",
    "well_masses",
]

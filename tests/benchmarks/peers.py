"""The same computations by other tools, each in the fastest form that we found for it."""

import numba
import numpy as np
import sympy

GAMMA = 0.01


def levels(cooling, steps):
    return cooling(GAMMA * np.arange(steps))


def euler_formulas(model):
    """The arguments (a, x…, z…) and the formulas of one step, with √γ z as the increment."""
    d, a = model.dimension, sympy.Symbol("a")
    z, sigma = sympy.Matrix(sympy.symbols(f"z:{d}")), model.sigma
    push = a * GAMMA**0.5 * z - GAMMA * (sigma.T * model.gradient)
    moved = sympy.Matrix(model.symbols) + GAMMA * a**2 * model.correction + sigma * push
    return [a, *model.symbols, *z], list(moved)


def algebraic(xp):
    """Drift and σ of the first workload, worked by hand: two roots and two divisions."""

    def fields(a, x):
        r = 1 / xp.sqrt(1 + x * x)
        sigma = 1 + 0.5 * x * r
        slope = x - 2 * x / xp.sqrt(x * x + 0.25) + 0.15
        return sigma * (0.5 * a * a * r * r * r - sigma * slope), sigma

    return fields


def transcendental(xp):
    """The two drifts and the three entries of σ of the second workload, worked by hand."""

    def fields(a, x, y):
        sin_x, cos_x, sin_y, cos_y, tanh = xp.sin(x), xp.cos(x), xp.sin(y), xp.cos(y), xp.tanh(y)
        bump, ripple = 2 * xp.exp(-x * x - 0.5 * y * y), 0.3 * (cos_x * cos_y - sin_x * sin_y)
        slope_x, slope_y = x - 2 * x * bump + ripple, y - y * bump + ripple
        p, q, r = 1 + 0.3 * tanh, 0.3 * sin_x, 1 + 0.2 * cos_y
        pull = p * slope_x + q * slope_y
        drift_x = a * a * 0.15 * (1 - tanh * tanh) * q - p * pull
        drift_y = a * a * (0.15 * p * cos_x - 0.2 * r * sin_y) - q * pull - r * r * slope_y
        return drift_x, drift_y, p, q, r

    return fields


def hand_step(workload, wrap=lambda function: function):
    """One step (a, x…, z…) → x… of a workload."""
    fields, root = wrap(workload(np)), GAMMA**0.5

    def on_line(a, x, z):
        drift, sigma = fields(a, x)
        return (x + GAMMA * drift + a * root * sigma * z,)

    def in_plane(a, x, y, z, w):
        u, v, p, q, r = fields(a, x, y)
        return x + GAMMA * u + a * root * p * z, y + GAMMA * v + a * root * (q * z + r * w)

    return wrap(on_line if workload is algebraic else in_plane)


fast = numba.njit(fastmath=True, error_model="numpy", forceinline=True)


def derived_step(model):
    arguments, moved = euler_formulas(model)
    return fast(sympy.lambdify(arguments, tuple(moved), "math", cse=True))


def with_numpy(step, start, a, paths, block=8192):
    """Blocks of paths that stay in the cache."""
    rng, ends = np.random.Generator(np.random.SFC64(0)), []
    z = np.empty((len(start), block))
    for _ in range(paths // block):
        x = [np.full(block, coordinate) for coordinate in start]
        for level in a:
            x = step(level, *x, *rng.standard_normal(out=z))
        ends.append(np.transpose(x))
    return np.concatenate(ends)


NUMBA_LOOP = """
def run(rng, start, a, paths):
    ends, x, z = np.empty((paths, {d})), np.empty({d} * {block}), np.empty({d} * {block})
    for first in range(0, paths, {block}):
        x[:] = start.repeat({block})
        for level in a:
            for i in range({d} * {block}):
                z[i] = rng.standard_normal()
            for i in range({block}):
                {x}, = step(level, {x}, {z})
        ends[first : first + {block}] = x.reshape({d}, {block}).T
    return ends
"""


def numba_loop(step, d, block=256):
    """A buffer of SFC64 normals, then a `fastmath` loop over a block's paths."""
    x, z = (", ".join(f"{name}[{k * block} + i]" for k in range(d)) for name in "xz")
    names = {"np": np, "step": step}
    exec(NUMBA_LOOP.format(d=d, block=block, x=x, z=z), names)
    run = numba.njit(names["run"], fastmath=True, error_model="numpy")
    return lambda start, a, paths: run(_generator(), np.array(start), a, paths)


def _generator():
    return np.random.Generator(np.random.SFC64(0))


def numba_linear_loop(model):
    """For a quadratic V and a constant σ: the same buffer, then one BLAS product for each step."""
    d, origin = model.dimension, np.zeros(model.dimension)
    contraction = np.eye(d) - GAMMA * model.diffusion_at(origin) @ model.hessian_at(origin)
    matrix = np.hstack([contraction, GAMMA**0.5 * model.sigma_at(origin)])

    @numba.njit(fastmath=True)
    def run(rng, matrix, start, a, paths):
        ends, state, moved = np.empty((paths, d)), np.empty((2 * d, 128)), np.empty((d, 128))
        flat, flat_moved = state.reshape(-1), moved.reshape(-1)
        for first in range(0, paths, 128):
            flat[: d * 128] = start.repeat(128)
            for level in a:
                for i in range(d * 128, 2 * d * 128):
                    flat[i] = level * rng.standard_normal()
                np.dot(matrix, state, moved)
                for i in range(d * 128):
                    flat[i] = flat_moved[i]
            ends[first : first + 128] = moved.T
        return ends

    return lambda start, a, paths: run(_generator(), matrix, np.array(start), a, paths)


@numba.njit(fastmath=True, error_model="numpy")
def numba_batches(rng, u, v, batch, start, a, paths):
    """Mini-batch descent with noise on (x sin(yu) − v)²."""
    ends = np.empty((paths, 2))
    for path in range(paths):
        x, y = start
        for level in a:
            slope_x = slope_y = 0.0
            for _ in range(batch):
                row = int(rng.random() * len(u))
                sin, cos = np.sin(y * u[row]), np.cos(y * u[row])
                residual = 2 * (x * sin - v[row])
                slope_x, slope_y = slope_x + residual * sin, slope_y + residual * x * u[row] * cos
            x += level * GAMMA**0.5 * rng.standard_normal() - GAMMA / batch * slope_x
            y += level * GAMMA**0.5 * rng.standard_normal() - GAMMA / batch * slope_y
        ends[path] = x, y
    return ends


def with_diffrax(workload, start, A, steps, paths):
    """A batched state and `UnsafeBrownianPath`, with one term so that drift and σ share work."""
    import diffrax
    import jax
    import jax.numpy as jnp

    fields = workload(jnp)

    def coordinates(x):
        """The plane is held as complex numbers, or XLA computes each sine once per coordinate."""
        return (x,) if len(start) == 1 else (x.real, x.imag)

    class Langevin(diffrax.AbstractTerm):
        brownian: diffrax.UnsafeBrownianPath

        def vf(self, t, x, args):
            a = A / jnp.sqrt(jnp.log(t + jnp.e))
            return a, fields(a, *coordinates(x))

        def contr(self, t0, t1, **options):
            return t1 - t0, self.brownian.evaluate(t0, t1, **options)

        def prod(self, vf, control):
            (a, values), (dt, dw) = vf, control
            if len(start) == 1:
                return values[0] * dt + a * values[1] * dw[0]
            u, v, p, q, r = values
            return jax.lax.complex(u * dt + a * p * dw[0], v * dt + a * (q * dw[0] + r * dw[1]))

    @jax.jit
    def solve(key):
        term = Langevin(diffrax.UnsafeBrownianPath((len(start), paths), key))
        x = jnp.full(paths, start[0] if len(start) == 1 else complex(*start))
        options = {"adjoint": diffrax.ForwardMode(), "max_steps": steps + 1, "throw": False}
        solution = diffrax.diffeqsolve(term, diffrax.Euler(), 0, steps * GAMMA, GAMMA, x, **options)
        return jnp.concatenate(coordinates(solution.ys)).T

    return lambda: np.asarray(solve(jax.random.key(0)))


def fipy_lag(model, cooling, start, times, cells, steps, first_step, reach):
    """W₁(Y_t, ν_a(t)) on a line: Scharfetter–Gummel fluxes and BDF2 on a logarithmic time grid."""
    import fipy

    dx = 2 * reach / cells
    mesh = fipy.Grid1D(nx=cells, dx=dx)
    x = dx * (np.arange(cells) + 0.5) - reach
    potential = model.potential_at(x[:, None])
    diffusion = model.diffusion_at(np.linspace(-reach, reach, cells + 1)[:, None])[:, 0, 0]
    rise = np.pad(np.diff(potential), 1, mode="edge")
    pull = diffusion * rise / dx
    density = fipy.CellVariable(mesh, value=np.maximum(1 - abs(x - start) / dx, 0))
    spread = fipy.FaceVariable(mesh, value=diffusion)
    equation = fipy.TransientTerm() == fipy.DiffusionTerm(
        spread
    ) + fipy.CentralDifferenceConvectionTerm(fipy.FaceVariable(mesh, value=pull[None], rank=1))
    solver = fipy.LinearLUSolver(tolerance=1e-14, iterations=1)

    lags, now, last_step, previous = [], 0.0, np.inf, 0.0
    for time, count in zip(times, steps, strict=True):
        grid = np.geomspace(now or first_step, time, count + 1)
        for then in grid[grid > now]:
            step, current = then - now, density.value.copy()
            ratio = step / last_step
            density.value = ((1 + ratio) ** 2 * current - ratio**2 * previous) / (1 + 2 * ratio)
            spread.value = pull * dx / 2 / np.tanh(rise / cooling(then) ** 2)  # exact on ν_a
            equation.solve(density, dt=step * (1 + ratio) / (1 + 2 * ratio), solver=solver)
            now, last_step, previous = then, step, current
        gibbs = np.exp(-2 * (potential - potential.min()) / cooling(time) ** 2)
        lags.append(dx * np.abs(np.cumsum(density.value - gibbs / gibbs.sum())).sum())
    return np.array(lags)

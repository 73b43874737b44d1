"""The methods that draw real and complex values. Unless they say otherwise, they mean what NumPy's do."""

from typing import Any, Literal

from .._arrays import Array
from ._fills import Fills, Size


class Continuous(Fills):
    def random(self, size: Size = None, dtype: Any = None, out: Array = None, *, like: Array = None) -> Array:
        """Uniform on [0, 1)."""
        return self._draw("uniform", (0.0, 1.0), size, dtype, out, like)

    def uniform(
        self,
        low: Array = 0.0,
        high: Array = 1.0,
        size: Size = None,
        *,
        dtype: Any = None,
        out: Array = None,
        like: Array = None,
    ) -> Array:
        """Uniform on [low, high), which rounding never leaves; or low, if the two are equal."""
        return self._draw("uniform", (low, high), size, dtype, out, like)

    def standard_normal(self, size: Size = None, dtype: Any = None, out: Array = None, *, like: Array = None) -> Array:
        return self._draw("normal", (0.0, 1.0), size, dtype, out, like)

    def normal(
        self,
        loc: Array = 0.0,
        scale: Array = 1.0,
        size: Size = None,
        *,
        dtype: Any = None,
        out: Array = None,
        like: Array = None,
    ) -> Array:
        return self._draw("normal", (loc, scale), size, dtype, out, like)

    def complex_normal(
        self, scale: Array = 1.0, size: Size = None, *, dtype: Any = None, out: Array = None, like: Array = None
    ) -> Array:
        """Circular complex normal values, the mean of whose squared modulus is scale squared."""
        return self._draw("complex_normal", (scale,), size, dtype, out, like)

    def lognormal(
        self,
        mean: Array = 0.0,
        sigma: Array = 1.0,
        size: Size = None,
        *,
        dtype: Any = None,
        out: Array = None,
        like: Array = None,
    ) -> Array:
        """The exponential of a normal value with this mean and sigma."""
        return self._draw("log_normal", (mean, sigma), size, dtype, out, like)

    def standard_exponential(
        self,
        size: Size = None,
        dtype: Any = None,
        method: Literal["zig", "inv"] = "zig",
        out: Array = None,
        *,
        like: Array = None,
    ) -> Array:
        """`method` is NumPy's choice of algorithm, and changes nothing here."""
        return self._draw("exponential", (1.0,), size, dtype, out, like)

    def exponential(
        self, scale: Array = 1.0, size: Size = None, *, dtype: Any = None, out: Array = None, like: Array = None
    ) -> Array:
        return self._draw("exponential", (scale,), size, dtype, out, like)

    def standard_gamma(
        self, shape: Array, size: Size = None, dtype: Any = None, out: Array = None, *, like: Array = None
    ) -> Array:
        return self._draw("gamma", (shape, 1.0), size, dtype, out, like)

    def gamma(
        self,
        shape: Array,
        scale: Array = 1.0,
        size: Size = None,
        *,
        dtype: Any = None,
        out: Array = None,
        like: Array = None,
    ) -> Array:
        return self._draw("gamma", (shape, scale), size, dtype, out, like)

    def chisquare(
        self, df: Array, size: Size = None, *, dtype: Any = None, out: Array = None, like: Array = None
    ) -> Array:
        return self._draw("chi_squared", (df,), size, dtype, out, like)

    def beta(
        self, a: Array, b: Array, size: Size = None, *, dtype: Any = None, out: Array = None, like: Array = None
    ) -> Array:
        return self._draw("beta", (a, b), size, dtype, out, like)

    def standard_t(
        self, df: Array, size: Size = None, *, dtype: Any = None, out: Array = None, like: Array = None
    ) -> Array:
        return self._draw("student_t", (df,), size, dtype, out, like)

    def f(
        self, dfnum: Array, dfden: Array, size: Size = None, *, dtype: Any = None, out: Array = None, like: Array = None
    ) -> Array:
        return self._draw("fisher_f", (dfnum, dfden), size, dtype, out, like)

    def standard_cauchy(self, size: Size = None, *, dtype: Any = None, out: Array = None, like: Array = None) -> Array:
        return self._draw("cauchy", (0.0, 1.0), size, dtype, out, like)

    def gumbel(
        self,
        loc: Array = 0.0,
        scale: Array = 1.0,
        size: Size = None,
        *,
        dtype: Any = None,
        out: Array = None,
        like: Array = None,
    ) -> Array:
        return self._draw("gumbel", (loc, scale), size, dtype, out, like)

    def laplace(
        self,
        loc: Array = 0.0,
        scale: Array = 1.0,
        size: Size = None,
        *,
        dtype: Any = None,
        out: Array = None,
        like: Array = None,
    ) -> Array:
        return self._draw("laplace", (loc, scale), size, dtype, out, like)

    def logistic(
        self,
        loc: Array = 0.0,
        scale: Array = 1.0,
        size: Size = None,
        *,
        dtype: Any = None,
        out: Array = None,
        like: Array = None,
    ) -> Array:
        return self._draw("logistic", (loc, scale), size, dtype, out, like)

    def pareto(self, a: Array, size: Size = None, *, dtype: Any = None, out: Array = None, like: Array = None) -> Array:
        """Pareto values less 1, as in NumPy."""
        return self._draw("pareto", (a,), size, dtype, out, like)

    def power(self, a: Array, size: Size = None, *, dtype: Any = None, out: Array = None, like: Array = None) -> Array:
        return self._draw("power", (a,), size, dtype, out, like)

    def rayleigh(
        self, scale: Array = 1.0, size: Size = None, *, dtype: Any = None, out: Array = None, like: Array = None
    ) -> Array:
        return self._draw("rayleigh", (scale,), size, dtype, out, like)

    def triangular(
        self,
        left: Array,
        mode: Array,
        right: Array,
        size: Size = None,
        *,
        dtype: Any = None,
        out: Array = None,
        like: Array = None,
    ) -> Array:
        return self._draw("triangular", (left, mode, right), size, dtype, out, like)

    def weibull(
        self, a: Array, size: Size = None, *, dtype: Any = None, out: Array = None, like: Array = None
    ) -> Array:
        return self._draw("weibull", (a,), size, dtype, out, like)

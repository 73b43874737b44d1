"""A pytest plug-in that runs SciPy's own tests on Whitecap, and accounts for every call.

pytest -p scipy_backend --pyargs scipy.fft.tests
"""

import collections
import multiprocessing

import numpy as np
import pytest
import scipy.fft
import whitecap.fft

served = collections.Counter()
declined = collections.Counter()
FAIR = {"long double", "Hankel transform", "another backend's plan"}


def reason(name, args, kwargs):
    if name in ("fht", "ifht"):
        return "Hankel transform"
    if kwargs.get("plan") is not None:
        return "another backend's plan"
    long = np.asarray(args[0] if args else kwargs["x"]).dtype in (np.longdouble, np.clongdouble)
    return "long double" if long else f"{name} for no good reason"


class Counting:
    __ua_domain__ = whitecap.fft.__ua_domain__

    @staticmethod
    def __ua_function__(method, args, kwargs):
        result = whitecap.fft.__ua_function__(method, args, kwargs)
        if result is NotImplemented:
            declined[reason(method.__name__, args, kwargs)] += 1
        else:
            served[method.__name__] += 1
        return result


def pytest_collection_finish():
    multiprocessing.set_start_method("fork", force=True)  # So that the tests' worker processes keep the backend.
    scipy.fft.set_global_backend(Counting)
    scipy.fft.register_backend("scipy")


def faults():
    transforms = {name for name in whitecap.fft.__all__ if hasattr(getattr(scipy.fft, name), "arg_extractor")}
    return sorted(transforms - set(served)) + sorted(set(declined) - FAIR)


def pytest_sessionfinish(session):
    if faults() or not served:
        session.exitstatus = pytest.ExitCode.TESTS_FAILED


def pytest_terminal_summary(terminalreporter):
    terminalreporter.write_line(f"Whitecap served {served.total()} calls to {len(served)} functions")
    terminalreporter.write_line(f"Declined: {dict(declined)}")
    if faults():
        terminalreporter.write_line(f"Never served, or declined unfairly: {faults()}")

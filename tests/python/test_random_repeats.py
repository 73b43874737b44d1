"""A call like an earlier one takes a shorter way, which must give what the first call and NumPy's arrays give."""

import weakref

import numpy as np
import pytest
from numpy.testing import assert_array_equal
from whitecap._arrays import framework_of
from whitecap.random import Generator

DRAWS = {
    "normal": lambda generator, x: generator.normal(x, 2.0),
    "normal by its scale": lambda generator, x: generator.normal(2.0, x),
    "poisson": lambda generator, x: generator.poisson(x, (3, 4)),
    "dirichlet": lambda generator, x: generator.dirichlet(x, 5),
    "poisson in several launches": lambda generator, x: generator.poisson(x, (1025, 4)),
    "dirichlet in several launches": lambda generator, x: generator.dirichlet(x, 2**17 + 1),
    "multinomial": lambda generator, x: generator.multinomial(30, x, 5),
    "choice": lambda generator, x: generator.choice(4, 9, p=x),
    "multivariate_normal": lambda generator, x: generator.multivariate_normal(x, np.eye(4), 5),
}
FIRST, SECOND = np.array([0.125, 0.25, 0.125, 0.5]), np.array([0.5, 0.125, 0.25, 0.125])


def from_a_list(draw, x, offset):
    generator = Generator(1)
    generator.offset = offset
    return draw(generator, x.tolist())


@pytest.mark.parametrize("name", DRAWS)
def test_each_call_reads_its_own_parameters_of_any_type_and_strides(package, name):
    generator = Generator(1)
    forms = [package.put, lambda x: package.put(x.astype("f")), lambda x: package.put(x.repeat(2))[::2]]
    for form in 2 * forms:
        for x in (FIRST, SECOND):
            expected = from_a_list(DRAWS[name], x, generator.offset)
            assert_array_equal(package.get(DRAWS[name](generator, form(x))), expected)


@pytest.mark.parametrize("name", DRAWS)
def test_a_bad_parameter_is_refused_after_good_ones(package, name):
    generator = Generator(1)
    for _ in range(2):
        DRAWS[name](generator, package.put(FIRST))
    offset = generator.offset
    with pytest.raises(ValueError, match="nan"):
        DRAWS[name](generator, package.put([0.5, 0.5, np.nan, 0]))
    assert generator.offset == offset


def test_a_parameter_may_be_misaligned_or_byte_swapped_after_one_that_is_not():
    misaligned = np.empty(33, "uint8")[1:].view("float64")
    misaligned[:] = FIRST
    for x in (FIRST, misaligned, FIRST.astype(FIRST.dtype.newbyteorder())):
        for draw in (DRAWS["normal"], DRAWS["dirichlet"]):
            assert_array_equal(draw(Generator(1), x), from_a_list(draw, FIRST, 0))


def test_parameters_on_the_host_may_change_in_place(package):
    generator, twin, p = Generator(1), Generator(1), np.empty(4)
    for n, p[:] in ((30, FIRST), (30, FIRST), (30, SECOND), (31, SECOND), (30, FIRST)):
        found = generator.multinomial(n, p, 5, like=package.like)
        assert_array_equal(package.get(found), twin.multinomial(n, p, 5))


def test_a_parameter_may_be_the_output_of_a_repeated_fill_and_a_refusal_leaves_it(mutable):
    generator, twin, out = Generator(1), Generator(1), mutable.put(FIRST)
    generator.exponential(mutable.put(SECOND), out=out)
    generator.exponential(out, out=out)
    expected = twin.exponential(twin.exponential(SECOND))
    assert_array_equal(mutable.get(out), expected)
    with pytest.raises(ValueError, match="element 0"):
        generator.exponential(mutable.put(-SECOND), out=out)
    assert_array_equal(mutable.get(out), expected)


@pytest.mark.parametrize("name", DRAWS)
def test_a_tensor_that_wants_a_gradient_is_refused_after_one_that_does_not(tensors, name):
    DRAWS[name](Generator(1), tensors.put(FIRST))
    with pytest.raises(ValueError, match="no gradients"):
        DRAWS[name](Generator(1), tensors.put(FIRST).requires_grad_())


def test_a_change_to_an_earlier_calls_parameters_does_not_reach_a_later_call(package):
    earlier = np.array([0.0625, 0.4375, 0.25, 0.25])
    later = earlier.copy()
    Generator(1).dirichlet(earlier, 7, like=package.like)
    earlier[:] = SECOND
    assert_array_equal(
        package.get(Generator(1).dirichlet(later, 7, like=package.like)), Generator(1).dirichlet(later, 7)
    )


def test_a_workspace_is_kept_until_a_package_without_streams_has_waited(package, monkeypatch):
    framework, made, alive = framework_of(package.like), [], []
    allocator, written = framework.allocator, framework.written

    def watched(spec, like):
        def allocate():
            made.append(weakref.ref(array := allocator(spec, like)()))
            return array

        return allocate if spec.dtype == "int32" else allocator(spec, like)

    def wait(*arguments):
        alive.extend(each() is not None for each in made)
        written(*arguments)

    monkeypatch.setattr(framework, "allocator", watched)
    monkeypatch.setattr(framework, "written", wait)
    Generator(1).dirichlet(np.ones(5003), 2, like=package.like)
    assert alive == [True]

"""Seeds, children and forks; the stream as NumPy's bit generator; and draws under compilers and tracers."""

import gc
import pickle
import subprocess
import sys

import numpy as np
import pytest
from scipy import stats
from whitecap.random import BitGenerator, Generator, Sobol


@pytest.mark.parametrize("seed", [2**64, 2**200 + 1, [1, 2, 3], np.arange(4), np.random.SeedSequence(5)])
def test_seeds_are_taken_as_numpy_takes_them(seed):
    generator = Generator(seed)
    words = np.random.default_rng(seed).bit_generator.seed_seq.generate_state(2, np.uint64)
    assert [generator.seed, generator.stream] == words.tolist()
    assert Generator(seed, stream=3).stream == 3 and Generator(seed, ordering="curand").stream == 0


def test_a_64_bit_integer_is_the_seed_itself():
    assert [Generator(seed).seed for seed in (np.uint64(2**64 - 1), np.array(7), 0)] == [2**64 - 1, 7, 0]


def test_children_are_new_at_each_call_and_the_same_in_each_run():
    parent = Generator(1, "xorwow")
    first = parent.spawn(2)
    copy = pickle.loads(pickle.dumps(parent))
    family = [parent, *first, *parent.spawn(2), *first[0].spawn(2), *Generator(1, "xorwow", 1).spawn(2)]
    assert len({each.state for each in family}) == len(family) and "xorwow" in family[5].state and parent.offset == 0
    assert [each.state for each in Generator(1, "xorwow").spawn(4)] == [each.state for each in family[1:5]]
    assert copy.spawn(1)[0].state == family[3].state
    assert first[1].state == Generator(np.random.SeedSequence(1).spawn(2)[1], "xorwow").state


def test_numpy_and_scipy_draw_from_the_same_stream():
    ours = Generator(1)
    theirs = np.random.default_rng(ours.bit_generator)
    gc.collect()
    assert [*theirs.random(3), ours.random(), theirs.random()] == Generator(1).random(5).tolist()
    assert pickle.loads(pickle.dumps(theirs)).random() == theirs.random()
    saved, expected = theirs.bit_generator.state, theirs.zipf(2, 9)
    theirs.bit_generator.state = saved
    assert np.array_equal(theirs.zipf(2, 9), expected)
    assert theirs.spawn(1)[0].random() == Generator(1).spawn(1)[0].random()
    sample = stats.vonmises(2).rvs(5000, random_state=np.random.Generator(BitGenerator(2, "mrg32k3a")))
    assert stats.kstest(sample, stats.vonmises(2).cdf).pvalue > 1e-3


def test_a_failure_under_numpy_is_raised():
    ours = Generator(1)
    ours.offset = 2**64 - 9
    with pytest.raises(ValueError, match="end of the stream"):
        np.random.Generator(ours.bit_generator).standard_gamma(2, 100)


FORKS = """
import os, signal, threading
import numpy as np
import whitecap
from whitecap.random import Generator, Sobol

def in_child(work):
    read, write = os.pipe()
    if (child := os.fork()) == 0:
        signal.alarm(60)
        try:
            os.write(write, repr(work()).encode())
        except whitecap.Error as error:
            os.write(write, str(error).encode())
        os._exit(0)
    os.close(write)
    assert os.waitpid(child, 0)[1] == 0
    return os.read(read, 1000).decode()

restored = Generator()
restored.state = Generator(1).state
for source, repeats in [(Generator(), False), (np.random.Generator(Generator().bit_generator), False),
                        (Sobol(1), False), (Generator(1), True), (restored, True), (Sobol(1, seed=1), True)]:
    assert len({in_child(source.random), in_child(source.random), repr(source.random())}) == (1 if repeats else 3)
parent = Generator()
assert in_child(lambda: parent.spawn(1)) != in_child(lambda: parent.spawn(1))

for source in (Generator(), Sobol(2, bits=64)):
    out, started, stop = np.empty((2**20, 2)), threading.Event(), threading.Event()
    def fill():
        while not stop.is_set():
            source.random(out=out)
            started.set()
    (thread := threading.Thread(target=fill)).start()
    started.wait()
    answers = [in_child(lambda: source.random(2).shape) for _ in range(3)]
    stop.set()
    thread.join()
    assert all(answer.startswith("(2,") or "forked" in answer for answer in answers), answers
"""


def test_forked_children_differ_unless_seeded_and_never_hang():
    subprocess.run([sys.executable, "-W", "ignore", "-c", FORKS], check=True, timeout=200)


def draws(generator, sobol, x):
    counts = generator.poisson(x * 2) + generator.choice(x, 4) + generator.permutation(x)
    return counts + generator.random() + generator.integers(9) + generator.offset + sobol.random(1, like=x)[0]


def test_compiled_draws_give_eagers_values(tensors):
    x, compiled = tensors.put([1.0, 20, 300, 4000]), tensors.module.compile(draws, backend="aot_eager")
    ours, eager = (Generator(1), Sobol(4, seed=1)), (Generator(1), Sobol(4, seed=1))
    for _ in range(3):
        assert np.array_equal(tensors.get(compiled(*ours, x)), tensors.get(draws(*eager, x)))


@pytest.mark.filterwarnings("ignore")
@pytest.mark.parametrize("draw", [lambda g, x: g.random(), lambda g, x: g.normal(x), lambda g, x: g.permutation(2)[0]])
def test_a_traced_draw_is_refused(package, draw):
    generator, x, module = Generator(1), package.put(np.ones((2, 2))), package.module
    if package.name == "jax":
        tracers = [module.jit]
    elif package.name.startswith("torch"):
        from torch.fx.experimental.proxy_tensor import make_fx

        tracers = [make_fx, module.vmap, lambda function: lambda y: module.jit.trace(function, y)]
    else:
        tracers = []
    for tracer in tracers:
        with pytest.raises(TypeError, match="traced"):
            tracer(lambda y: y + draw(generator, x))(x)
    assert generator.offset == 0
    draw(generator, x)
    assert generator.offset > 0


def test_a_parameter_that_needs_a_gradient_is_refused(tensors):
    for scale in (tensors.put(1.0), tensors.put([1.0, 2.0])):
        with pytest.raises(ValueError, match="detach"):
            Generator(1).normal(0, scale.requires_grad_())
